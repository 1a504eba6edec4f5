"""Whole hunts, against an `opt` in which a fault is planted."""

import json
import shlex
from pathlib import Path

import pytest
from hunting.wrappers import PASS, faulty_opt
from programs import needs

import uniprove
from uniprove.api.hunt_driver import HuntDriver
from uniprove.cli import main

pytestmark = needs("opt-22")

OR_FOR_AND = 'text = text.replace("= and ", "= or ")'
TINY = """target triple = "nvptx64-nvidia-cuda"
define i32 @f(i32 noundef %v) {
  %r = call i32 @llvm.bitreverse.i32(i32 %v)
  ret i32 %r
}
"""
UNREVERSED = 'text = text.replace("@llvm.bitreverse", "@llvm.bswap")'


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tiny.ll").write_text(TINY)


def hunt(fault, seeds=(), **options):
    options = {"passes": PASS, "mcpu": "sm_90", "count": 1, "out": "out", **options}
    return uniprove.hunt(seeds, opt=faulty_opt(Path.cwd(), fault), **options)


def files():
    return sorted(str(path) for path in Path("out").rglob("*") if path.is_file())


def test_a_planted_fault_is_reported_once_whatever_the_number_of_jobs(monkeypatch):
    monkeypatch.setattr("uniprove.hunting.rounds._FIRST_ROUND", 6)
    options = {"count": 14, "mcpu": None, "mtriple": "nvptx64"}  # two rounds, of a batch for each of two GPUs
    report = hunt(OR_FOR_AND, **options)
    [result] = report.results
    [finding] = result.miscompiles
    assert (report.exit_code, result.functions, files()) == (1, 14, [finding.file])
    assert (finding.pass_name, finding.removed, finding.added) == (PASS, ("and",), ("or",))
    assert finding.hits > 1 and finding.reproducer.operations == ("and", "ret")

    text = Path(finding.file).read_text()
    assert text.startswith(f"; RUN: opt -passes={PASS} -S %s\n") and "and the target" in text
    assert f"uniprove hunt --passes {PASS} --count 14 --seed 0 --opt " in text
    _, _, _, *check = shlex.split(text.partition("; To check it: ")[2].partition("\n")[0])
    [checked] = uniprove.verify(finding.file, passes=check[1], opt=check[3]).results
    assert checked.miscompile

    assert hunt(OR_FOR_AND, **options, execution=uniprove.Execution(jobs=2)) == report
    assert files() == [finding.file]


def test_a_sound_pass_gives_no_finding(capfd):
    words = f"hunt --passes {PASS} --mcpu sm_90 --count 12 --opt opt-22 --out out -j 0 --format json"
    assert main(words.split()) == 0
    [result] = json.loads(capfd.readouterr().out)["results"]
    assert (result["functions"], result["miscompiles"], result["crashes"], files()) == (12, [], [], [])


def test_a_seed_is_tried_and_the_pass_at_fault_is_named():
    Path("unusable.ll").write_text("not IR")
    report = hunt(UNREVERSED, ".", passes=f"sink,{PASS},mem2reg", out=None)
    assert report.exit_code == 1 and "unusable.ll:1:1: no seed" in report.notes[0]
    [result] = report.results
    [finding] = result.miscompiles
    assert (finding.pass_name, finding.file) == (PASS, "")
    assert finding.reproducer.origin == "function 0 (@f of ./tiny.ll)"
    assert finding.reproducer.operations == ("llvm.bitreverse", "ret")


def test_no_file_in_the_folder_is_lost():
    [path] = (it.file for it in hunt(UNREVERSED, "tiny.ll").results[0].miscompiles)
    Path(path).write_text("; my notes")
    report = hunt(UNREVERSED, "tiny.ll")
    assert files() == [path.replace(".ll", "-2.ll"), path] and Path(path).read_text() == "; my notes"
    assert files()[0] in uniprove.render(report)


def test_a_finding_by_an_own_rule_is_listed_apart():
    seed = Path(uniprove.__file__).parents[1] / "reports" / "miscompiles" / "readlane-of-divisor.ll"
    report = uniprove.hunt(seed, passes="instcombine", count=1, mcpu="gfx90a", opt="opt-22", out="out")
    [finding] = report.results[0].by_own_rules
    assert (report.exit_code, finding.reproducer.rests_on[0]) == (0, "inactive-lane")
    assert files() == [finding.file] and Path(finding.file).parent.name == "own-rules"


def test_a_crash_is_reduced_and_listed_apart_and_its_batch_is_still_checked():
    report = hunt('"= and " in text and os.kill(os.getpid(), signal.SIGKILL)', count=8)
    [result] = report.results
    [crash] = result.crashes
    assert (report.exit_code, result.functions, result.miscompiles) == (0, 8, ())
    assert crash.failure.startswith("it crashed") and Path(crash.file).parent.name == "crashes"
    assert "and" in crash.reproducer.operations and len(crash.reproducer.operations) <= 3


def test_a_seed_with_an_irreducible_cycle_is_checked():
    cycle = """br i1 %c, label %a, label %b
    a: br label %b
    b: switch i32 %v, label %a [ i32 0, label %end ]
    end:"""
    Path("cycle.ll").write_text(TINY.replace("%v) {", f"%v, i1 %c) {{ {cycle}"))
    report = hunt("", "cycle.ll")
    assert (report.exit_code, report.results[0].changed, report.notes) == (0, 1, ())


def test_a_hang_is_listed_with_the_crashes():
    report = hunt('"bitreverse" in text and time.sleep(1000)', "tiny.ll", effort=uniprove.Effort(timeout=16))
    assert [crash.failure for crash in report.results[0].crashes] == ["it does not finish"]


def test_ctrl_c_keeps_the_findings(monkeypatch):
    examine = HuntDriver._examine

    def interrupted(driver):
        examine(driver)
        raise KeyboardInterrupt

    monkeypatch.setattr(HuntDriver, "_examine", interrupted)
    monkeypatch.setattr("uniprove.hunting.rounds._FIRST_ROUND", 1)
    report = hunt(UNREVERSED, "tiny.ll", count=10**6)
    [result] = report.results
    assert (report.exit_code, result.functions) == (130, 1)
    assert files() == [finding.file for finding in result.miscompiles] != []


def test_a_seed_for_a_target_that_lacks_the_pass_is_left_out():
    amd = TINY.replace("nvptx64-nvidia-cuda", "amdgcn-amd-amdhsa")
    seeds = uniprove.Source("nvidia.ll", TINY), uniprove.Source("amd.ll", amd)
    report = uniprove.hunt(seeds, passes="amdgpu-codegenprepare", count=4, opt="opt-22")
    assert report.errors == ()
    assert "nvidia.ll: no seed: opt cannot run these passes for nvptx64-nvidia-cuda" in report.notes


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--passes nonesuch", "unknown pass name 'nonesuch'"),
        ("--passes ''", "--passes is empty"),
        ("--passes sink --count 0", "at least 1"),
        ("--passes sink --mcpu pentium", "unknown GPU"),
        ("--passes sink --mtriple x86_64-linux", "not AMDGPU or NVPTX"),
        ("--passes sink --mtriple nvptx64 --mcpu gfx90a", "gfx90a is not a GPU of nvptx64"),
        ("--passes sink --opt nonesuch", "no such program"),
        ("--passes sink --out tiny.ll", "needs a folder: this is a file"),
        ("--passes sink missing.ll", "missing.ll: error"),
        ("--passes sink broken.ll", "broken.ll:2:"),
        ("--passes sink declares.ll", "defines no function"),
        ("--passes amdgpu-codegenprepare tiny.ll", "tiny.ll: error: cannot run these passes for nvptx64"),
    ],
)
def test_bad_input(words, message, capfd):
    Path("broken.ll").write_text(TINY.replace("define i32", "define i32 i32"))
    Path("declares.ll").write_text(TINY.partition("define")[0] + "declare void @f()\n")
    assert main(["hunt", "--opt", "opt-22", "--out", "out", *shlex.split(words)]) == 2
    assert message in capfd.readouterr().err
    assert not Path("out").exists()
