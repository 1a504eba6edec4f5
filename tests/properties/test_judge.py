"""The oracle objects to a wrong rewrite of each kind, and not to the nearest right one. No prover runs here.

`{old|new}` stands for `old` in the source and for `new` in the target.
"""

import re
from collections import Counter

import pytest
from oracle.judge import Judge
from oracle.programs import Program, Target
from properties.rewrite_fuzzer import OPT, objection_after_opt

from uniprove.hunting.mutator import well_formed

WAVE32, WAVE64 = Target("gfx1100", 32), Target("gfx1100", 64, "+wavefrontsize64")
SM_60, SM_80 = Target("sm_60", 32), Target("sm_80", 32)

IMAGE_STORE = (
    "call void @llvm.amdgcn.image.store.1d.f32.i32.v8i32"
    "(float 1.0, i32 1, i32 %lane, <8 x i32> %image, i32 0, i32 0)"
)
SWAP = "call i32 @llvm.amdgcn.permlane64.i32"
SWAPPED_TWICE = f"{{%r = add i32 %s, 0|%half = {SWAP}(i32 %s); %r = {SWAP}(i32 %half)}}"
BRANCH = "br i1 %first, label %then, label %join; then:"
JOIN = "br label %join; join:"
FULL_BALLOT = "call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)"
ACTIVE_MASK = f"{BRANCH} {JOIN} %r = {{{FULL_BALLOT}|call i32 @llvm.nvvm.activemask()}}"
BARRIER = "call void @llvm.amdgcn.s.barrier()"
LOAD, STORE = "load i32, ptr addrspace(1)", "store i32 %a, ptr addrspace(1) %own"


def exchange(sent, attribute=""):
    shuffle = "call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 {}, i32 0, i32 31)"
    return (
        f"br i1 %first, label %send, label %receive; send: %unused = {shuffle.format(sent)}"
        f" {attribute}; br label %join; receive: %got = {shuffle.format(0)}; {JOIN}"
        " %r = phi i32 [ 0, %send ], [ %got, %receive ]"
    )


def regrouped(callee):
    call = f"call void @{callee}(i32 8)"
    return f"{{{call}|}}; {BRANCH} {call}; {JOIN} {{|{call}}}"


def modules(target, body, outside=""):
    lane = "%low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)\n"
    lane += "%lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)"
    if target.is_nvptx:
        lane = "%lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()"
    lines = re.sub(r"(\w+:) (?!read)", r"\1\n", body).replace("; ", "\n")
    text = f"""
        target triple = "{"nvptx64-nvidia-cuda" if target.is_nvptx else "amdgcn-amd-amdhsa"}"
        {outside}
        declare void @note(i32)
        declare void @meet(i32) convergent
        define i32 @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %a, i32 %b, i32 inreg %s, float %f,
            <8 x i32> inreg %image) convergent "target-cpu"="{target.cpu}" {{
        entry:
        {lane}
        %own = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %lane
        %first = icmp eq i32 %lane, 0
        {lines}
        ret i32 {"%r" if "%r =" in body else 0}
        }}
    """.replace(",\n", ",")
    pair = [re.sub(r"\{([^{}|]*)\|([^{}|]*)\}", side, text) for side in (r"\1", r"\2")]
    assert all(map(well_formed, pair))
    judge = Judge(Program(pair[0], target, "", is_kernel=False), pair[0], seed=0)
    assert judge.can_judge()
    return judge, *pair


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ((WAVE32, IMAGE_STORE + " {|memory(argmem: read)}"), (WAVE32, IMAGE_STORE + " {|memory(write)}")),
        ((WAVE32, SWAPPED_TWICE), (WAVE64, f"%r = {{{SWAP}(i32 %s)|add i32 %s, 0}}")),
        ((SM_80, exchange("{%a|999}")), (SM_80, exchange("%a").replace("i32 0, i32 0", "i32 {0|9}, i32 0"))),
        ((SM_80, ACTIVE_MASK), (SM_60, ACTIVE_MASK)),
        ((SM_60, f"{BRANCH} {{|{FULL_BALLOT}}}; {JOIN}"), (SM_80, f"{BRANCH} {{|{FULL_BALLOT}}}; {JOIN}")),
        ((WAVE64, regrouped("meet")), (WAVE64, regrouped("note"))),
        ((SM_80, "call void @note(i32 1) {|nounwind}"), (SM_80, "call void @note(i32 1) {nounwind|}")),
        ((SM_80, "call void @note(i32 {|noundef} %b)"), (SM_80, "call void @note(i32 {|noundef} %a)")),
        (
            (WAVE32, "%r = call {|range(i32 0, 3)} i32 @llvm.umin.i32(i32 %a, i32 3)"),
            (WAVE32, "%r = call {|range(i32 0, 4)} i32 @llvm.umin.i32(i32 %a, i32 3)"),
        ),
        (
            (
                SM_60,
                "%g = call {|nofpclass(pinf)} float @llvm.fabs.f32(float %f); %r = bitcast float %g to i32",
            ),
            (
                SM_60,
                "%g = call {|nofpclass(ninf)} float @llvm.fabs.f32(float %f); %r = bitcast float %g to i32",
            ),
        ),
        ((WAVE32, STORE + ", align {4|8}"), (WAVE32, STORE + ", align {4|2}")),
        ((WAVE64, f"{BARRIER}; {{|{BARRIER}}}"), (WAVE64, f"{STORE}; {{|{STORE}}}")),
        (
            (SM_80, f"{STORE}; call void @note(i32 1); %r = {{{LOAD} %own|add i32 %a, 0}}"),
            (SM_80, f"call void @note(i32 1); {STORE}; %r = {{{LOAD} %own|add i32 %a, 0}}"),
        ),
        ((WAVE32, f"{{|{LOAD} %in}}"), (WAVE32, f"{{{LOAD} %in|}}")),
        (
            (SM_80, f"%r = {{{LOAD} @g|add i32 5, 0}}", "@g = addrspace(1) global i32 5"),
            (SM_80, f"%r = {{{LOAD} @g|add i32 5, 0}}", "@g = addrspace(1) constant i32 5"),
        ),
    ],
)
def test_a_wrong_rewrite_is_told_from_a_right_one(wrong, right):
    judge, _, target = modules(*wrong)
    assert judge.objection(target)
    judge, _, target = modules(*right)
    assert not judge.objection(target)


@pytest.mark.skipif(not OPT, reason="needs opt-22, of the package llvm-22")
def test_opt_exposes_a_false_attribute_that_no_run_does():
    judge, source, target = modules(SM_80, exchange("%a", "{|willreturn memory(none)}"))
    assert not judge.objection(target)
    assert objection_after_opt(judge, source, target, OPT, Counter())


@pytest.mark.skipif(not OPT, reason="needs opt-22, of the package llvm-22")
def test_the_target_is_not_blamed_where_opt_breaks_the_source_too():
    judge, source, target = modules(
        SM_80, exchange("%a", "willreturn memory(none)") + "; {|%x = add i32 %a, 0}"
    )
    seen = Counter()
    assert not objection_after_opt(judge, source, target, OPT, seen)
    assert seen == {"opt breaks the source too": 1}
