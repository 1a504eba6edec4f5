"""Rewrites of inline assembly, each right one beside the nearest wrong one."""

import pytest
from assembly.statements import AMDGPU, NVPTX
from programs import needs
from rules.expectations import RULES, surprises

import uniprove

PARAMETERS = "i32 noundef %a, i32 noundef %b, i32 %maybe, float noundef %x, ptr %p"


def asm(text, constraints="=r,r,r", operands="i32 %a, i32 %b", *, kind="", after="convergent nounwind"):
    call = f'asm {kind} "{text}", "{constraints}"({operands}) {after}\n'
    return f"%r = call i32 {call}" if constraints.startswith("=") else f"call void {call}"


def volatile(*parts, **more):
    return asm(*parts, kind="sideeffect", **more)


def nvvm(name, operands):
    return f"%r = call i32 @llvm.nvvm.{name}({operands})"


ZERO = "%r = add i32 0, 0\n"
LOAD, STORE = "%r = load i32, ptr %p\n", "store i32 %a, ptr %p\n"
ADD, ADD_MAYBE = asm("add.u32 $0, $1, $2;"), asm("add.u32 $0, $1, 1;", "=r,r", "i32 %maybe")
SHIFT = asm("shl.b32 $0, $1, $2;")
SHUFFLE = volatile("shfl.sync.bfly.b32 $0, $1, $2, 31, -1;")
ROUNDED = asm("cvt.rni.s32.f32 $0, $1;", "=r,f", "float %x")
FLOATING_LOAD = asm("ld.u32 $0, [$1];", "=r,l", "ptr %p", after="memory(none)")
COUNTED = volatile("bar.sync $0, $1;", "r,r,~{memory}") + ZERO
UNUSED_SUM = ADD.replace("%r", "%unused")
CARRY_OUT = asm("add.cc.u32 $0, $1, $2;").replace("%r", "%unused")
CARRY_IN = volatile("addc.u32 $0, 0, 0;", "=r", "")
GUARDED_STORE = (
    "{ .reg .pred p; setp.ne.u32 p, $2, 0; @p st.u32 [$0], $1; }",
    "l,r,r",
    "ptr %p, i32 %a, i32 %b",
)


def barrier(name, operands="i32 %a, i32 %b"):
    return f"call void @llvm.nvvm.barrier.cta.{name}({operands})\n{ZERO}"


def store_if(test):
    branch = f"%c = icmp {test} i32 %b, 0\nbr i1 %c, label %then, label %end\n"
    return f"{branch}then:\n{STORE}br label %end\nend:\n{ZERO}"


OF_PTX = {
    "to an opcode": (ADD, "%r = add i32 %a, %b", "valid"),
    "from an opcode": ("%r = add i32 %a, %b", ADD, "valid"),
    "to one that may not wrap": (ADD, "%r = add nsw i32 %a, %b", "invalid"),
    "operands swapped": (asm("sub.u32 $0, $1, $2;"), asm("sub.u32 $0, $2, $1;"), "invalid"),
    "from a shift": ("%r = shl i32 %a, %b", SHIFT, "valid"),
    "to a shift, which makes poison": (SHIFT, "%r = shl i32 %a, %b", "invalid"),
    "poison may stop at it": (ADD_MAYBE, "%r = add i32 %maybe, 1", "not valid"),
    "poison may pass it": ("%f = freeze i32 %maybe\n%r = add i32 %f, 1", ADD_MAYBE, "not valid"),
    "the same poison": (ADD_MAYBE, ADD_MAYBE, "valid"),
    "a range is added": (ADD, ADD.replace("call i32", "call range(i32 0, 9) i32"), "invalid"),
    "an input is said to be defined": (ADD_MAYBE, ADD_MAYBE.replace("i32 %m", "i32 noundef %m"), "not valid"),
    "the lane": (asm("mov.u32 $0, %laneid;", "=r", ""), nvvm("read.ptx.sreg.laneid", ""), "valid"),
    "the thread": (asm("mov.u32 $0, %laneid;", "=r", ""), nvvm("read.ptx.sreg.tid.x", ""), "invalid"),
    "a shuffle": (SHUFFLE, nvvm("shfl.sync.bfly.i32", "i32 -1, i32 %a, i32 %b, i32 31"), "valid"),
    "another shuffle": (SHUFFLE, nvvm("shfl.sync.down.i32", "i32 -1, i32 %a, i32 %b, i32 31"), "invalid"),
    "a conversion": (ROUNDED, nvvm("f2i.rn", "float %x"), "valid"),
    "another rounding": (ROUNDED, nvvm("f2i.rz", "float %x"), "not valid"),
    "a flushing conversion": (ROUNDED, nvvm("f2i.rn.ftz", "float %x"), "not valid"),
    "an unused statement": (UNUSED_SUM + ZERO, ZERO, "valid"),
    "an unused volatile one": (UNUSED_SUM.replace("asm", "asm sideeffect") + ZERO, ZERO, "unknown"),
    "one whose carry is read": (CARRY_OUT + CARRY_IN, CARRY_IN, "unknown"),
    "one that sets no carry": (UNUSED_SUM + CARRY_IN, CARRY_IN, "valid"),
    "a comment's operand": (*(volatile("// $0", "r", f"i32 {it}") + ZERO for it in ("%a", "%b")), "unknown"),
    "a load over a sum": (UNUSED_SUM + LOAD, LOAD + UNUSED_SUM, "valid"),
    "a load over a clobber": (asm("", "~{memory}", "") + LOAD, LOAD + asm("", "~{memory}", ""), "not valid"),
    "a load that LLVM may move": (STORE + FLOATING_LOAD, STORE + "%r = add i32 %a, 0", "unknown"),
    "a load that stays": (
        STORE + asm("ld.u32 $0, [$1];", "=r,l", "ptr %p"),
        STORE + "%r = add i32 %a, 0",
        "valid",
    ),
    "a load is said to read nothing": (FLOATING_LOAD.replace("memory(none)", ""), FLOATING_LOAD, "not valid"),
    "a guarded store": (asm(*GUARDED_STORE) + ZERO, store_if("ne"), "valid"),
    "the other guard": (asm(*GUARDED_STORE) + ZERO, store_if("eq"), "invalid"),
    "a counted barrier": (COUNTED, barrier("sync.aligned.count"), "valid"),
    "its number for its count": (COUNTED, barrier("sync.aligned.count", "i32 %b, i32 %a"), "not valid"),
    "arriving without waiting": (COUNTED, barrier("arrive.aligned.count"), "not valid"),
    "an unaligned barrier": (
        volatile("barrier.sync 0;", "", "") + ZERO,
        barrier("sync.all", "i32 0"),
        "valid",
    ),
    "to an aligned one": (barrier("sync.all", "i32 0"), volatile("bar.sync 0;", "", "") + ZERO, "not valid"),
    "a weaker fence": (*(volatile(f"membar.{it};", "", "") + ZERO for it in ("gl", "cta")), "unknown"),
    "a relaxed arrival": (
        *(volatile(f"barrier.cluster.arrive{it};", "", "") + ZERO for it in ("", ".relaxed")),
        "unknown",
    ),
}

FIRST_LANE = asm("v_readfirstlane_b32 $0, $1", "=s,v", "i32 %a")
HALVES = "v_pk_add_f16 $0, $1, {}", "=v,v,v", "i32 %a, i32 1"

OF_AMD = {
    "a lane read": (FIRST_LANE, "%r = call i32 @llvm.amdgcn.readfirstlane(i32 %a)", "valid"),
    "to its operand": (FIRST_LANE, "%r = add i32 %a, 0", "invalid"),
    "`convergent` is dropped": (FIRST_LANE, FIRST_LANE.replace("convergent", ""), "not valid"),
    "into a vector register": ("%r = add i32 %a, 0", asm("", "=v,0", "i32 %a"), "valid"),
    "into a scalar register": ("%r = add i32 %a, 0", asm("", "=s,0", "i32 %a"), "not valid"),
    "a literal for a register": (*(asm(HALVES[0].format(it), *HALVES[1:]) for it in ("$2", "1")), "unknown"),
    "a weaker wait": (*(volatile(f"s_waitcnt vmcnt({n})", "", "") + ZERO for n in (0, 1)), "unknown"),
}


def pair(source, target, triple, cpu):
    def function(name, body):
        return (
            f'define i32 @{name}({PARAMETERS}) convergent "target-cpu"="{cpu}" {{\n{body}\nret i32 %r\n}}\n'
        )

    return triple, function("src", source) + function("tgt", target)


@pytest.mark.parametrize(
    ("rules", "name"),
    [pytest.param(rules, name, id=name) for rules in (OF_PTX, OF_AMD) for name in rules],
)
def test_a_rewrite_gets_its_verdict(rules, name):
    source, target, verdict = rules[name]
    triple, functions = pair(source, target, *((NVPTX, "sm_90") if rules is OF_PTX else (AMDGPU, "gfx90a")))
    assert surprises(f"{triple}\n; EXPECT: {verdict}\n{functions}") == []


@pytest.mark.parametrize("target", ["nvptx", "amdgpu"])
def test_every_statement_refines_itself(target):
    path = RULES / "analyze" / f"assembly-{target}.ll"
    results = uniprove.verify(path, path).results
    assert {result.name: result.reason for result in results if result.verdict != "valid"} == {}


@needs("opt-22")
def test_optimising_around_a_statement_is_valid():
    body = f"%sum = add i32 %b, %b\n{SHUFFLE.replace('%b', '%sum')}{UNUSED_SUM}{asm(*GUARDED_STORE)}"
    text = "\n".join(pair(body, ZERO, NVPTX, "sm_90"))
    report = uniprove.verify(uniprove.Source("kernel.ll", text), passes="instcombine")
    assert {result.verdict for result in report.results} == {"valid"}
