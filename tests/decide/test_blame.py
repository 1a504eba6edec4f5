"""For a pipeline that gets a function wrong: the pass at fault, the rules relied on, and the reduced file."""

import shlex
import sys
from pathlib import Path

import pytest
from programs import installed, needs
from rules.expectations import RULES

import uniprove

pytestmark = needs("opt-22")

MISCOMPILES = RULES.parents[1] / "reports" / "miscompiles"
COMBINE = "amdgpu-uniform-intrinsic-combine"
TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'

# Once the 1 has left its stack slot, LLVM 22 folds the sum over all lanes to 1.
COUNT = f"""{TRIPLE}
@unused = addrspace(1) global i32 7

define i32 @bystander(i32 %v) {{
  ret i32 %v
}}

define amdgpu_kernel void @count(ptr addrspace(1) %out, i32 %n) "target-cpu"="gfx90a" {{
entry:
  %slot = alloca i32, addrspace(5)
  store i32 1, ptr addrspace(5) %slot
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %id, %n
  br i1 %inside, label %body, label %end
body:
  %one = load i32, ptr addrspace(5) %slot
  %lanes = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %one, i32 0)
  %scaled = mul i32 %lanes, 3
  %sum = add i32 %scaled, %id
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %at
  br label %end
end:
  ret void
}}
"""


def results(text, passes, opt="opt-22", **options):
    report = uniprove.verify(uniprove.Source("t.ll", text), passes=passes, opt=opt, **options)
    assert not report.errors
    return {result.name: result for result in report.results}


@pytest.fixture
def faulty_opt(tmp_path):
    """Makes an `opt` that edits the output of each pipeline that holds `lower-atomic`."""

    def make(old, new):
        path = tmp_path / "faulty-opt"
        path.write_text(
            f"""#!{sys.executable}
import subprocess, sys
done = subprocess.run([{installed("opt-22")!r}, *sys.argv[1:]], stdout=subprocess.PIPE, text=True)
is_faulty = any("lower-atomic" in word for word in sys.argv[1:])
print(done.stdout.replace({old!r}, {new!r}) if is_faulty else done.stdout, end="")
sys.exit(done.returncode)
"""
        )
        path.chmod(0o755)
        return str(path)

    return make


@pytest.mark.parametrize(
    ("passes", "culprit"),
    [
        ("mem2reg,instcombine,sccp", "instcombine"),
        ("sccp,mem2reg,sink,instsimplify,sccp", "instsimplify"),
        ("function(mem2reg),cgscc(function(sccp,instsimplify))", "sccp"),
        ("default<O2>", "early-cse"),
    ],
)
def test_the_first_pass_at_fault(passes, culprit):
    result = results(COUNT, passes)["count"]
    assert (result.verdict, result.blame.pass_name) == ("invalid", culprit)
    assert f"The first pass at fault is {culprit}" in uniprove.render(
        uniprove.Report(command="verify", results=(result,), exit_code=1)
    )


def test_old_style_passes_are_blamed_too():
    text = (MISCOMPILES / "and-with-lane-mask.ll").read_text()
    text = text.replace(f"-passes={COMBINE}", f"-amdgpu-annotate-uniform -{COMBINE} -structurizecfg")
    [result] = uniprove.verify(uniprove.Source("t.ll", text), lit=True, opt="opt-22").results
    assert result.blame.pass_name == COMBINE


def test_a_fault_that_needs_a_choice_of_the_source_is_blamed():
    text = (MISCOMPILES / "frozen-poison.ll").read_text().replace("  ret ", "  %dead = add i32 %r, 1\n  ret ")
    assert results(text, f"function(dce,{COMBINE}),function-attrs")["k"].blame.pass_name == COMBINE


def test_the_reduced_file_is_small_and_shows_the_fault_by_itself(tmp_path):
    blame = results(COUNT, "mem2reg,sccp,instcombine", reduce=tmp_path / "bugs")["count"].blame
    [path] = (tmp_path / "bugs").iterdir()
    text = path.read_text()
    assert blame.reduced_file == str(path)
    assert not any(word in text for word in ("bystander", "@unused", "alloca", " mul ", " br ", "workitem"))
    assert "-passes=function(sccp)" in shlex.split(text.splitlines()[0])
    assert "LLVM version 22" in text and "lane 1:" in text
    assert [result.verdict for result in uniprove.verify(path).results] == ["invalid"]
    again = uniprove.verify(path, lit=True, opt="opt-22").results
    assert [(result.name, result.verdict) for result in again] == [("src", "invalid")]


def test_nothing_is_written_for_a_right_pipeline(tmp_path):
    assert results(COUNT, "mem2reg", reduce=tmp_path / "bugs")["count"].blame is None
    assert list(tmp_path.glob("bugs/*")) == []


def test_a_folder_that_cannot_be_made_is_an_error(tmp_path):
    (tmp_path / "file").touch()
    source = uniprove.Source("t.ll", COUNT)
    report = uniprove.verify(source, passes="mem2reg,sccp", opt="opt-22", reduce=tmp_path / "file")
    assert report.exit_code == 2


@pytest.mark.parametrize(
    ("name", "passes", "rules", "sentence"),
    [
        ("bpermute-in-halves", "instcombine", (), "neither of uniprove's own rules"),
        ("ballot-after-loop", COMBINE, (), "neither of uniprove's own rules"),
        ("readlane-of-divisor", "instcombine", ("inactive-lane",), "reading an inactive lane"),
        ("phi-with-poison", COMBINE, ("poison-by-lane",), "each lane has its own poison"),
        ("frozen-poison", COMBINE, ("poison-by-lane",), "each lane has its own poison"),
        ("readfirstlane-of-undef", "instcombine", ("poison-by-lane",), "each lane has its own poison"),
    ],
)
def test_the_rules_that_a_verdict_rests_on(name, passes, rules, sentence, tmp_path):
    report = uniprove.verify(MISCOMPILES / f"{name}.ll", passes=passes, opt="opt-22", reduce=tmp_path)
    assert {result.rests_on for result in report.results} == {rules}
    assert sentence in " ".join(uniprove.render(report).split())
    for result in report.results:
        assert f"rests on: {', '.join(rules) or 'none'}." in Path(result.blame.reduced_file).read_text()


def test_a_fault_in_a_callee_is_reduced_with_its_caller(tmp_path):
    text = f"""{TRIPLE}
define internal i32 @lanes() convergent noinline {{
  %r = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 1, i32 0)
  ret i32 %r
}}
define i32 @caller() convergent {{
  %r = call i32 @lanes()
  %same = add i32 %r, 0
  ret i32 %same
}}
"""
    for result in results(text, "dce,instsimplify", reduce=tmp_path).values():
        assert (result.verdict, result.blame.pass_name) == ("invalid", "instsimplify")
        assert uniprove.verify(result.blame.reduced_file).exit_code == 1


def test_a_pass_may_rely_on_the_callers_of_an_internal_function():
    text = f"""{TRIPLE}
define internal void @put(ptr addrspace(1) %p, i32 %v) noinline {{
  store i32 %v, ptr addrspace(1) %p
  ret void
}}
define void @caller(ptr addrspace(1) %p) {{
  call void @put(ptr addrspace(1) %p, i32 4)
  ret void
}}
"""
    result = results(text, "ipsccp")["put"]
    assert result.verdict == "unknown" and "internal" in result.reason


VARIABLES = f"""{TRIPLE}
@five = internal addrspace(1) global i32 5
@unread = internal addrspace(1) global i32 0
@shared = internal addrspace(3) global [64 x i32] poison

define i32 @reads() {{
  %v = load i32, ptr addrspace(1) @five
  ret i32 %v
}}
define void @writes(i32 %v) {{
  store i32 %v, ptr addrspace(1) @unread
  ret void
}}
define amdgpu_kernel void @kernel(i32 %n) {{
  store i32 %n, ptr addrspace(3) @shared
  ret void
}}
"""


@pytest.mark.parametrize(
    ("passes", "name", "cause"),
    [
        ("ipsccp", "reads", "@five is internal"),
        ("globalopt", "writes", "@unread is internal"),
        ("amdgpu-lower-module-lds", "kernel", "add or remove the variable"),
        ("internalize<preserve-gv=reads>,ipsccp", "reads", "add or remove the variable @five"),
    ],
)
def test_a_pass_may_rely_on_all_uses_of_a_variable(passes, name, cause):
    result = results(VARIABLES, passes)[name]
    assert result.verdict == "unknown" and cause in result.reason


def test_an_internal_variable_does_not_hide_a_fault():
    text = COUNT.replace("@unused =", "@table = internal").replace("(1) %out, i32 %id", "(1) @table, i32 %id")
    assert results(text, "mem2reg,sccp")["count"].blame.pass_name == "sccp"


def test_a_size_that_only_llvm_relies_on_gives_no_counterexample():
    text = f"""{TRIPLE}
define i32 @lane() "target-cpu"="gfx90a" !reqd_work_group_size !0 {{
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %r = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  ret i32 %r
}}
!0 = !{{i32 64, i32 1, i32 1}}
"""
    result = results(text, "amdgpu-codegenprepare")["lane"]
    assert result.verdict == "unknown"
    assert "not a kernel" in result.reason


@pytest.mark.parametrize(
    ("old", "new", "verdicts"),
    [
        ("i32 %v)", "i32 noundef %v)", {"invalid"}),
        ("define i32", "define range(i32 0, 8) i32", {"invalid"}),
        ("%v) {", "%v) memory(none) {", {"invalid", "unknown"}),
        ("%v) {", "%v) nounwind {", {"valid"}),
    ],
)
def test_a_function_whose_attributes_alone_change_is_checked(faulty_opt, old, new, verdicts):
    text = f"{TRIPLE}define i32 @f(ptr %p, i32 %v) {{\n  store i32 0, ptr %p\n  ret i32 %v\n}}\n"
    assert results(text, "lower-atomic", faulty_opt(old, new))["f"].verdict in verdicts


def test_a_function_that_cannot_be_compared_is_named():
    text = f"{TRIPLE}define internal void @gone() {{\n  ret void\n}}\n"
    report = uniprove.verify(uniprove.Source("t.ll", text), passes="globaldce", opt="opt-22")
    assert report.notes == ("t.ll: @gone is not checked: the passes delete or rename it",)
