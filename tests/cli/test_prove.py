import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

import uniprove

HOLDS = "block: 256\nclaims:\n  - uniform: threadIdx.x / 64\n  - divergent: threadIdx.x\n"
REFUTED = "wave: 64\nblock: [65, 2]\nclaims:\n  - uniform: threadIdx.x / 64\n"
BAD = "block: 64\nclaims:\n  - uniform: threadidx.x\n"
FACTORING = """
block: 64
args: {a: unsigned, b: unsigned}
claims:
  - uniform: "(size_t)a * b == 9223372036854775783u ? threadIdx.x : 0"
"""


@pytest.mark.parametrize(
    ("specs", "code"),
    [([HOLDS], 0), ([HOLDS, FACTORING], 3), ([FACTORING, REFUTED], 1), ([REFUTED, BAD, FACTORING], 2)],
)
def test_the_worst_outcome_gives_the_exit_code(cli, write, specs, code):
    for number, spec in enumerate(specs):
        write(f"specs/{number}.yaml", spec)
    assert cli("prove", "specs", "--budget", "0.1").code == code


def test_a_bad_file_is_pointed_at_and_hides_no_other(cli, write):
    done = cli("prove", write("bad.yaml", BAD), "missing.yaml", "--format", "json", write("good.yaml", HOLDS))
    assert [result["verdict"] for result in done.json["results"]] == ["uniform", "divergent"]
    first, line, caret, second = done.err.splitlines()
    assert first.startswith("bad.yaml:3:14: error: ")
    assert line[caret.index("^") :] == "threadidx.x"
    assert second.startswith("missing.yaml: error: cannot read it")


def test_an_empty_folder_is_bad_input(cli, write):
    write("specs/notes.txt", "")
    done = cli("prove", "specs")
    assert (done.code, done.out, done.err) == (2, "", "specs: error: this folder has no .yaml or .yml file\n")


def test_standard_input(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(REFUTED.encode())))
    done = cli("prove", "-")
    assert done.code == 1
    assert "blockDim 65x2x1" in done.out


def test_workers_and_the_cache_change_nothing(cli, write):
    names = write("a.yaml", HOLDS), write("b.yaml", REFUTED), write("c.yaml", BAD)
    alone = cli("prove", *names, "--no-cache")
    assert cli("prove", *names, "--jobs", "2") == alone
    assert cli("prove", *names) == alone
    assert "0 results computed, 3 from the cache" in cli("prove", *names, "--stats").out


def test_an_unknown_is_tried_again(cli, write):
    write("hard.yaml", FACTORING + "  - uniform: a\n")
    cli("prove", "hard.yaml", "--budget", "0.1")
    assert (
        "1 result computed, 1 from the cache" in cli("prove", "hard.yaml", "--budget", "0.1", "--stats").out
    )


def test_proofs_are_confirmed_until_the_spec_changes(cli, write):
    pytest.importorskip("cvc5")
    assert cli("prove", write("a.yaml", HOLDS), "--proofs", "proofs").code == 0
    assert "1 certificate: 1 confirmed." in cli("check", "proofs").out
    write("a.yaml", REFUTED)
    done = cli("check", "proofs", "--format", "json")
    assert (done.code, done.json["results"][0]["verdict"]) == (1, "input changed")


def test_proofs_that_cannot_be_written_do_not_hide_the_verdicts(cli, write):
    done = cli("prove", write("a.yaml", HOLDS), "--proofs", write("a-file", ""))
    assert done.code == 2
    assert "cannot write it" in done.err
    assert "2 claims" in done.out


def test_the_reproducer_is_for_the_refuted_claim(cli, write):
    cli("prove", write("a.yaml", HOLDS), write("b.yaml", REFUTED), "--reproducer", "repro.hip")
    assert "dim3(65u, 2u, 1u)>>>" in Path("repro.hip").read_text()


def test_with_no_counterexample_there_is_no_reproducer(cli, write):
    done = cli("prove", write("a.yaml", "claims: [{uniform: blockIdx.x}]"), "--reproducer", "repro.cu")
    assert (done.code, Path("repro.cu").exists()) == (0, False)
    assert "no claim has a counterexample" in done.err


def test_the_api_takes_text_and_reports_bad_input(cache_folder):
    report = uniprove.prove(uniprove.Source("a.yaml", REFUTED), uniprove.Source("b.yaml", BAD))
    [result], [error] = report.results, report.errors
    assert (result.verdict, result.holds, report.exit_code) == ("divergent", False, 2)
    assert (error.place.file, error.place.line) == ("b.yaml", 3)
    assert not list(cache_folder.iterdir())


def prove_into(stdout):
    command = [sys.executable, "-m", "uniprove", "prove", "-"]
    done = subprocess.run(
        command, input=REFUTED, stdout=stdout, stderr=subprocess.PIPE, text=True, timeout=60
    )
    return done.returncode, done.stderr


def test_a_closed_pipe_is_no_error():
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        assert prove_into(pipe) == (1, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_one_line():
    with open("/dev/full", "wb") as full:
        assert prove_into(full) == (2, "uniprove: error: cannot write the output: No space left on device\n")


def test_ctrl_c_is_quiet(cli, write, monkeypatch):
    def interrupted(spec, effort):
        raise KeyboardInterrupt

    monkeypatch.setattr("uniprove.decide.claims.prove_spec", interrupted)
    done = cli("prove", write("a.yaml", HOLDS))
    assert (done.code, done.out, done.err) == (130, "", "")


def test_a_bug_leaves_a_claim_unknown(cli, write, monkeypatch):
    monkeypatch.setattr("uniprove.decide.claims.prove_spec", lambda spec, effort: 1 / 0)
    done = cli("prove", write("a.yaml", REFUTED))
    assert done.code == 3
    assert "is undecided: internal error: ZeroDivisionError" in done.out
