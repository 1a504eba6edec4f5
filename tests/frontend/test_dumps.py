"""Pass dumps and excerpts: what is read, what is said to be missing, and that no proof rests on a gap."""

import subprocess

import pytest
from programs import needs

import uniprove
from uniprove import Facts, Source
from uniprove.errors import InputError
from uniprove.frontend.load import load_whole_module, read_module

TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'
BANNER = "; *** IR Dump After InstCombinePass on k ***\n"
EXCERPT = """\
define amdgpu_kernel void @k(ptr addrspace(1) %in, i32 %n) #0 !reqd_work_group_size !3 {
  %id = call i32 @llvm.amdgcn.workitem.id.x(), !range !4, !dbg !9
  %wave = lshr i32 %id, 6
  %shared = getelementptr inbounds %struct.Cell, ptr addrspace(1) %in, i32 %n, i32 1
  %own = getelementptr inbounds %struct.Cell, ptr addrspace(1) %in, i32 %id, i32 1
  %field = load i32, ptr addrspace(1) %shared, align 4, !tbaa !5
  %entry = load i32, ptr addrspace(4) @table, align 4
  %called = call i32 @outside(i32 %n) #1
  ret void
}
"""
ONE_CALL = """\
define amdgpu_kernel void @k() #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %id, 5
  call void @wait()
  ret void
}
"""
WHOLE = f"""\
{TRIPLE}%struct.Cell = type {{ i32, i32 }}
@table = addrspace(4) constant i32 7
declare i32 @outside(i32)
define amdgpu_kernel void @k(ptr addrspace(1) %in, i32 %n) #0 {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %invariant = mul i32 %n, %n
  %own = getelementptr %struct.Cell, ptr addrspace(1) %in, i32 %i, i32 1
  %plain = add i32 %id, 0
  %sum = add i32 %plain, %invariant
  store i32 %sum, ptr addrspace(1) %own, !nontemporal !0
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}}
attributes #0 = {{ "target-cpu"="gfx90a" }}
!0 = !{{i32 1}}
"""


def analysed(text, **facts):
    report = uniprove.analyze(Source("dump.ll", text), facts=Facts(**facts))
    assert not report.errors
    return {value.name: value.verdict for value in report.results[-1].values}, "\n".join(report.notes)


def verified(*texts, **options):
    report = uniprove.verify(*(Source(f"{n}.ll", text) for n, text in enumerate(texts)), **options)
    assert not report.errors
    return [result.verdict for result in report.results]


def log_of(program, *options):
    command = [program, "-o", "/dev/null", *options]
    return subprocess.run(command, input=WHOLE, capture_output=True, text=True, check=True).stderr


def test_an_excerpt_is_read_and_each_gap_is_named():
    verdicts, notes = analysed(BANNER + EXCERPT)
    assert [verdicts[name] for name in ("%shared", "%field", "%entry")] == ["uniform"] * 3
    assert [verdicts[name] for name in ("%id", "%wave", "%own")] == ["divergent", "divergent", "unknown"]
    for gap in ("target triple", "#0, #1", "!3, !4, !5", "@outside", "@table", "%struct.Cell"):
        assert gap in notes


def test_a_filter_that_leaves_the_triple_drops_all_of_a_kind():
    assert analysed(TRIPLE + EXCERPT)[0]["%field"] == "uniform"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("declare void @other()", "undefined function '@outside'"),
        ("@other = global i32 0", "undefined global '@table'"),
        ("%other = type { i32 }", "none is named '%struct.Cell'"),
        ("!0 = !{}", "undefined metadata '!3'"),
    ],
)
def test_a_gap_among_others_of_its_kind_is_a_mistake(line, cause):
    with pytest.raises(InputError, match=cause):
        read_module(Source("k.ll", f"{TRIPLE}{line}\n{EXCERPT}"))


def test_the_gpu_gives_the_target_where_nothing_else_does():
    text = "define i32 @f(i32 inreg %a) {\n  %r = add i32 %a, 1\n  ret i32 %r\n}\n"
    assert "--mcpu" in uniprove.analyze(Source("f.ll", text)).errors[0].cause
    assert analysed(text, mcpu="gfx90a")[0] == {"%r": "uniform"}


def test_a_missing_group_may_name_the_other_wave_size():
    text = BANNER + EXCERPT.replace("%id, 6", "%id, 5")
    assert analysed(text, mcpu="gfx1100", block="256")[0]["%wave"] == "divergent"
    assert analysed(text, mcpu="gfx1100", block="256", wave=32)[0]["%wave"] == "uniform"


def test_beside_another_gap_an_undefined_group_is_missing_and_not_empty():
    whole = TRIPLE + "declare void @wait() #1\n" + ONE_CALL
    excerpt = whole.replace("id.x()", "id.x(), !range !9")
    for text, verdict, sites in (whole, "uniform", 0), (excerpt, "divergent", 1):
        assert analysed(text, mcpu="gfx1100", block="256")[0]["%wave"] == verdict
        assert len(uniprove.lint(Source("k.ll", text)).results[0].sites) == sites


def test_a_later_function_does_not_get_the_groups_of_an_earlier_module():
    module = f"{BANNER}{TRIPLE}define void @other() #0 {{\n  ret void\n}}\n"
    module += 'attributes #0 = { "target-cpu"="gfx1100" }\n'
    assert analysed(module + BANNER + ONE_CALL, block="256")[0]["%wave"] == "divergent"
    assert analysed(module + "declare void @wait()\n" + ONE_CALL, block="256")[0]["%wave"] == "uniform"


@pytest.mark.parametrize(("group", "verdict"), [("", "invalid"), ("#0", "unknown")])
def test_a_missing_group_may_flush_denormals(group, verdict):
    test = "%low = and i32 %a, 1\n  %tiny = bitcast i32 %low to float\n  %r = fcmp oeq float %tiny, 0.0"
    text = f"define amdgpu_gfx i1 @src(i32 %a) {group} {{\n  {test}\n  ret i1 %r\n}}\n"
    text += f"define amdgpu_gfx i1 @tgt(i32 %a) {group} {{\n  ret i1 true\n}}\n"
    assert verified(BANNER + text) == [verdict]


def test_a_dump_may_leave_out_a_caller():
    text = """\
define amdgpu_kernel void @k() {
  %r = call i32 @helper()
  ret void
}
define internal i32 @helper() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %id, 6
  ret i32 %wave
}
"""
    assert analysed(TRIPLE + text, block="256")[0]["%wave"] == "uniform"
    assert analysed(TRIPLE + BANNER + text, block="256")[0]["%wave"] == "divergent"


@pytest.mark.parametrize("declaration", ["", "declare i32 @outside(i32) #2\n"])
def test_a_call_with_missing_attributes_may_be_a_barrier(declaration):
    [kernel] = uniprove.lint(Source("k.ll", declaration + EXCERPT.replace(" #1", ""))).results
    assert [(site.rule, site.verdict) for site in kernel.sites] == [("barrier", "unknown")]


def loading(name, attached="", group=""):
    body = f"  %v = load i32, ptr addrspace(1) %p, align 4{attached}\n  ret i32 %v\n"
    return f"{BANNER}define amdgpu_gfx i32 @{name}(ptr addrspace(1) %p) {group} {{\n{body}}}\n"


@pytest.mark.parametrize(
    ("source", "target", "verdict"),
    [
        ((", !range !1", "#0"), (", !range !1", "#0"), "valid"),
        (("",), (", !range !1",), "unknown"),
        ((", !range !1",), (", !range !2",), "unknown"),
        (("", "#0"), ("", "#1"), "unknown"),
    ],
)
def test_what_only_the_target_leaves_out_is_an_obligation(source, target, verdict):
    assert verified(loading("src", *source) + loading("tgt", *target)) == [verdict]


def test_two_dumps_may_give_one_number_to_different_nodes():
    before = loading("f", ", !range !1")
    assert verified(before, "\n" + before) == ["unknown"]


def test_addresses_in_a_missing_type_differ_by_their_indices():
    def side(name, field):
        body = f"  %a = getelementptr %T, ptr %p, i32 0, i32 {field}\n  ret ptr %a\n"
        return f"define amdgpu_gfx ptr @{name}(ptr %p) {{\n{body}}}\n"

    assert verified(side("src", 1) + side("tgt", 1)) == ["valid"]
    assert verified(side("src", 1) + side("tgt", 2)) == ["unknown"]
    assert verified(side("src", 1) + side("tgt", 1).replace("%T", "%U")) == ["unknown"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_last_dump_of_each_function_is_read_at_its_own_lines(ending):
    later = EXCERPT.replace("%wave", "%later")
    text = f"warning: chatter\n{BANNER}{EXCERPT}*** IR Pass Wrapper on k ignored ***\n{BANNER}{later}"
    module = read_module(Source("dump.ll", text.replace("\n", ending)))
    [shift] = [i for i in module.functions["k"].instructions() if i.opcode == "lshr"]
    assert (shift.name, module.place(shift).line) == ("%later", 17)
    assert "holds 2 dumps" in module.notes[0]


def test_a_banner_in_a_whole_module_is_only_a_comment():
    module = read_module(Source("k.ll", WHOLE.replace("define", f"{BANNER}define")))
    assert module.functions["k"].attributes["target-cpu"] == "gfx90a"
    assert module.notes == []
    assert BANNER in load_whole_module("k.ll", (BANNER + WHOLE).encode()).source.text


def test_colours_and_a_markdown_fence_are_left_out():
    assert "k" in read_module(Source("k.ll", EXCERPT.replace("define", "\x1b[1;32mdefine\x1b[0m"))).functions
    module = read_module(Source("k.ll", f"\n```llvm\r\n{EXCERPT}```\n"))
    assert module.place(module.functions["k"]).line == 3
    report = uniprove.prove(Source("s.yaml", "```yaml\nclaims:\n  - uniform: blockIdx.x\n```"))
    assert [(result.verdict, result.place.line) for result in report.results] == [("uniform", 3)]


@needs("opt-22")
@pytest.mark.parametrize(
    "options",
    [
        ["-print-after-all"],
        ["-print-before-all", "-print-after-all", "-print-module-scope"],
        ["-print-after-all", "-print-loop-func-scope"],
        ["-print-changed"],
        ["-print-changed=quiet"],
    ],
)
def test_what_opt_prints(options):
    verdicts, _ = analysed(log_of("opt-22", "-passes=loop-mssa(licm),instsimplify", *options))
    assert (verdicts["%invariant"], verdicts["%own"], verdicts["%sum"]) == ("uniform", "uniform", "divergent")
    assert "%plain" not in verdicts


@needs("llc-22")
def test_what_llc_prints():
    verdicts, notes = analysed(log_of("llc-22", "-print-after-all"))
    assert verdicts["%id"] == "divergent"
    assert "machine code" in notes


@needs("opt-22", "llc-22")
@pytest.mark.parametrize(
    ("command", "advice"),
    [
        (["opt-22", "-passes=instsimplify", "-print-changed=diff"], "=quiet"),
        (["opt-22", "-passes=instsimplify", "-print-changed=cdiff-quiet"], "=quiet"),
        (["opt-22", "-passes=loop-mssa(licm)", "-print-after=licm"], "-print-module-scope"),
        (["llc-22", "-print-after=finalize-isel"], "-stop-after"),
    ],
)
def test_a_dump_with_no_function_says_how_to_get_one(command, advice):
    with pytest.raises(InputError, match=advice):
        read_module(Source("dump.ll", log_of(*command)))


@needs("opt-22")
def test_passes_run_on_an_excerpt():
    text = BANNER + EXCERPT.replace("%struct.Cell", "[2 x i32]")
    assert verified(text, passes="dce", opt="opt-22") == ["valid"]


def test_a_patch_needs_the_whole_module():
    [error] = uniprove.patch(Source("dump.ll", BANNER + EXCERPT)).errors
    assert "whole module" in error.cause
