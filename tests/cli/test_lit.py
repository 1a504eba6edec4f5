"""`verify --lit`, from files to the report."""

from pathlib import Path

import pytest
from programs import needs

pytestmark = needs("opt-22")

OPT = "opt -S -mtriple=amdgcn-amd-amdhsa"
FOLD = f"; RUN: {OPT} -passes=instcombine < %s | FileCheck %s\n"
UPPER_HALF = """\
define i32 @upper(i32 %bits, i32 %start) {
  %n = call i32 @llvm.amdgcn.mbcnt.hi(i32 %bits, i32 %start)
  ret i32 %n
}
"""
RIGHT = "define i32 @right(i32 %v) {\n  %r = add i32 %v, 0\n  ret i32 %r\n}\n"
WRONG = """\
define i32 @wrong() convergent {
  %r = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 5, i32 0)
  ret i32 %r
}
"""
UNDECIDED = """\
define i1 @undecided() {
  %q = call i1 @llvm.amdgcn.wqm.vote(i1 true)
  ret i1 %q
}
"""


@pytest.fixture
def lit(cli):
    return lambda *words: cli("verify", "--lit", "--opt", "opt-22", *words)


def rows(done, *keys):
    return [tuple(result[key] for key in keys) for result in done.json["results"]]


def test_each_line_has_its_own_gpu_and_options(lit, write):
    targets = "-mcpu=gfx90a", "-mcpu=gfx1100", "-mcpu=gfx1100 -mattr=+wavefrontsize64", "-mcpu=gfx1030"
    write("t.ll", "".join(FOLD.replace("-S", target) for target in targets) + UPPER_HALF)
    done = lit("t.ll", "--format", "json")
    assert rows(done, "run_line", "gpu", "verdict") == [(2, "gfx1100", "valid"), (4, "gfx1030", "valid")]
    assert rows(done, "place")[0] == ({"file": "t.ll", "line": 5, "column": 1},)
    assert "t.ll:3: instcombine changes no function" in done.json["notes"]


def test_a_tuning_option_reaches_the_pass(lit, write):
    line = f"; RUN: {OPT} -passes=forceattrs %s"
    write("t.ll", f"{line}\n{line} -force-attribute=right:nounwind\n{RIGHT}")
    assert rows(lit("t.ll", "--format", "json"), "run_line", "name") == [(2, "right")]


def test_nothing_else_is_run_and_nothing_is_left_behind(lit, write, tmp_path):
    lines = [
        f"touch {tmp_path}/made",
        f"{OPT} -passes=instcombine %s -o {tmp_path}/out.ll && touch {tmp_path}/made",
        f"{OPT} -passes=instcombine -pass-remarks-output={tmp_path}/remarks %s > {tmp_path}/out.ll",
    ]
    write("t.ll", "".join(f"; RUN: {line}\n" for line in lines) + RIGHT)
    done = lit("t.ll", "--format", "json")
    assert rows(done, "run_line", "verdict") == [(2, "valid"), (3, "valid")]
    assert [path.name for path in tmp_path.iterdir()] == ["t.ll"]


def test_the_summary_counts_verdicts_reasons_and_skipped_lines(lit, write):
    write("tests/a.ll", f"{FOLD}; RUN: llc < %s\n{RIGHT}{WRONG}{UNDECIDED}")
    write("tests/deeper/b.ll", f"; RUN: {OPT} -passes=instsimplify %s\n; RUN: llc %s\n{RIGHT}")
    write("tests/Inputs/c.ll", RIGHT)
    write("d.ll", "; RUN: llc -run-pass=machine-cse %s\n")
    done = lit("tests", "d.ll")
    lines = [line.split() for line in done.out.splitlines()]
    assert done.code == 1
    assert ["instcombine", "1", "1", "1"] in lines and ["instsimplify", "1", "0", "0"] in lines
    _, reasons = done.out.split("reason for unknown")
    assert "wqm.vote" in reasons
    assert "tests/a.ll:2: skipped: it runs llc, not opt" in done.err
    assert "tests/Inputs/c.ll: skipped: it has no RUN line" in done.err
    assert "2 skipped in all: it runs llc, not opt" in done.err
    assert "1 skipped in all: llc -run-pass" in done.err


def test_a_second_opt_is_checked_against_the_output_of_the_first(lit, write):
    write("t.ll", f"; RUN: {OPT} -passes=instsimplify %s | opt -passes=function-attrs\n{WRONG}")
    done = lit("t.ll", "--format", "json")
    assert rows(done, "passes")[1] == ("function-attrs",)
    assert [verdict == "invalid" for (verdict,) in rows(done, "verdict")] == [True, False]


def test_a_target_is_not_guessed_in_silence(lit, write):
    write("plain.ll", f"; RUN: opt -passes=instcombine %s\n{RIGHT}")
    assert "give --mtriple" in lit("plain.ll").err
    assert "1 valid" in lit("plain.ll", "--mtriple", "nvptx64-nvidia-cuda").out
    write("amd.ll", f"; RUN: opt -passes=instcombine %s\n{RIGHT}{UPPER_HALF}")
    assert "the IR is read as amdgcn" in lit("amd.ll").err


def test_a_failing_line_is_an_error_at_its_place_and_the_others_go_on(lit, write):
    write("t.ll", f"; RUN: {OPT} -passes=no-such-pass %s\n{FOLD}{RIGHT}")
    done = lit("t.ll")
    assert done.code == 2 and "1 valid" in done.out
    assert "t.ll:1:3: error:" in done.err and "no-such-pass" in done.err


@pytest.mark.parametrize(
    ("encoding", "ending"),
    [("utf-8-sig", "\n"), ("utf-8", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")],
    ids=str,
)
def test_files_as_editors_save_them(lit, encoding, ending):
    text = f"; RUN: {OPT} \\\n; RUN: -passes=instcombine %s\n; größer\n{RIGHT}"
    Path("mein größer Test.ll").write_bytes(text.replace("\n", ending).encode(encoding))
    assert rows(lit("mein größer Test.ll", "--format", "json"), "run_line", "verdict") == [(1, "valid")]


def test_workers_give_the_same_report(lit, write):
    write("t.ll", f"{FOLD}; RUN: llc %s\n{RIGHT}{WRONG}")
    assert lit("t.ll", "--reduce", "bugs", "--jobs", "1") == lit("t.ll", "--reduce", "bugs")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--lit", "a.ll"], "a.ll: error: it has no RUN line"),
        (["--lit", "a.ll", "--passes=dce"], "not both"),
        (["--lit", "a.ll", "--opt", "no-such-opt"], "no such program"),
        (["a.ll", "a.ll", "a.ll"], "only --lit takes more"),
        (["a.ll", "--reduce", "bugs"], "--reduce needs --passes or --lit"),
    ],
)
def test_bad_usage(cli, write, words, cause):
    write("a.ll", RIGHT)
    done = cli("verify", *words)
    assert done.code == 2 and cause in done.err
