"""A wrong hint costs a proof, and never makes one."""

import random

import pytest
from rules.expectations import RULES, stated

from uniprove import Effort, Source
from uniprove.decide.verdicts import uniformity_of
from uniprove.frontend.facts import UserFacts, launch_for
from uniprove.frontend.load import read_module
from uniprove.frontend.pairs import pairs_in_module
from uniprove.prover.dataflow import Groundwork
from uniprove.prover.invariants import Template
from uniprove.prover.proof import HAS_A_MODEL, Proof
from uniprove.prover.queries import Queries
from uniprove.prover.refinement.alignment import Alignment, Pairing, needed_cuts
from uniprove.prover.refinement.rewrite import Rewrite
from uniprove.prover.refinement.simulation import Simulation
from uniprove.prover.theory import Tactic
from uniprove.prover.uniformity import Prover
from uniprove.semantics.effects import Scope
from uniprove.semantics.program import Program
from uniprove.transforms.prepare import prepare

KERNEL = """\
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(i32 %n, ptr addrspace(1) %p, ptr addrspace(4) %q) #0 !reqd_work_group_size !0 {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %start = shl i32 %group, 8
  %id = add i32 %start, %x
  %block = lshr i32 %id, 8
  %wave = lshr i32 %id, 6
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %rank = call i32 @llvm.amdgcn.wave.id()
  %word = load i32, ptr addrspace(1) %p
  %constant = load i32, ptr addrspace(4) %q
  %bound = add i32 %n, %group
  %is_first_wave = icmp ult i32 %x, 64
  %is_lane_zero = icmp eq i32 %lane, 0
  br i1 %is_lane_zero, label %leader, label %loop
leader:
  %own = add i32 %x, 0
  br label %loop
loop:
  %i = phi i32 [ %x, %entry ], [ %x, %leader ], [ %next, %loop ]
  %next = mul i32 %i, 3
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
!0 = !{i32 256, i32 1, i32 1}
"""


def program_of(module, function):
    return Program(prepare(function, module), launch_for(module, function, UserFacts()))


def prover_of(program, *, budget=5e6, exact=False, scope=Scope.WAVE, **hints):
    queries = Queries(Effort(), total=budget, each=budget / 5)
    return Prover(Groundwork(program, exact=exact, scope=scope), queries, **hints)


@pytest.fixture
def kernel():
    module = read_module(Source("k.ll", KERNEL))
    program = program_of(module, module.functions["k"])
    return program, {instruction.name: instruction for instruction in program.operations}


def test_uniformity_has_a_scope(kernel):
    program, values = kernel
    widest = {}
    for scope in (Scope.WAVE, Scope.BLOCK):
        prover = prover_of(program, scope=scope)
        for name, value in values.items():
            if (
                prover.by_data_flow(value)
                or prover.by_bits(value)
                or isinstance(prover.by_solver(value), Proof)
            ):
                widest[name] = scope
    assert widest == {
        **dict.fromkeys(("%group", "%start", "%block", "%constant", "%bound"), Scope.BLOCK),
        **dict.fromkeys(
            ("%wave", "%first", "%votes", "%rank", "%word", "%is_first_wave", "%own"), Scope.WAVE
        ),
    }


def test_one_proof_for_all_values_covers_none_that_data_flow_leaves_open(kernel):
    program, values = kernel
    prover = prover_of(program)
    proofs = prover.all_by_data_flow()
    assert proofs.keys() == set(filter(prover.by_data_flow, program.flow.position))
    assert uniformity_of(values["%bound"], proofs[values["%bound"]]) == "uniform"
    with pytest.raises(ValueError, match="about something else"):
        uniformity_of(values["%x"], proofs[values["%bound"]])


@pytest.mark.parametrize("shortcut", ["bounds_first", "needs_guards"])
@pytest.mark.parametrize(("size_offset", "is_uniform"), [(12, True), (14, False)], ids=["x", "y"])
def test_no_shortcut_proves_a_quotient_by_another_axis(shortcut, size_offset, is_uniform):
    text = f"""
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k() "target-cpu"="gfx90a" "uniform-work-group-size"="true" {{
  %arguments = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %place = getelementptr i8, ptr addrspace(4) %arguments, i64 {size_offset}
  %short = load i16, ptr addrspace(4) %place
  %size = zext i16 %short to i32
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %block, %size
  %id = add i32 %first, %x
  %row = udiv i32 %id, %size
  ret void
}}
"""
    module = read_module(Source("k.ll", text))
    program = program_of(module, module.functions["k"])
    outcome = prover_of(program).by_solver(
        [*program.operations][-1], Tactic(depth="guarded", **{shortcut: True})
    )
    assert isinstance(outcome, Proof) if is_uniform else outcome.reason == HAS_A_MODEL


def test_a_lemma_must_fit(kernel):
    program, values = kernel
    lemma = prover_of(program).by_bits(values["%wave"])
    assert prover_of(program, lemmas=[lemma]).by_data_flow(values["%wave"])
    for unfit in ({"scope": Scope.BLOCK}, {"exact": True}):
        with pytest.raises(ValueError, match="a lemma"):
            prover_of(program, lemmas=[lemma], **unfit)


def test_being_alone_in_one_block_says_nothing_of_another(kernel):
    program, values = kernel
    prover = prover_of(program)
    alone = prover.runs_alone(values["%own"].block)
    assert prover.by_running_alone(values["%own"], alone)
    assert prover.by_running_alone(values["%next"], alone) is None


def test_only_a_block_with_no_path_to_it_is_absent():
    module = read_module(Source("k.ll", KERNEL.replace("exit:", "dead:\n  br label %exit\nexit:")))
    written = module.functions["k"]
    absent = prover_of(program_of(module, written)).by_absence(written)
    assert [block.name for block in absent] == ["dead"]


def test_a_false_invariant_is_dropped(kernel):
    program, values = kernel
    everything = {values["%i"]: [(template, low) for template in Template for low in (6, 8)]}
    assert not isinstance(prover_of(program, candidates=everything).by_solver(values["%i"]), Proof)


def random_alignment(rng, source, target):
    def cuts(flow):
        chosen = {flow.order[0], *rng.choice([(), needed_cuts(flow), flow.order, rng.sample(flow.order, 1)])}
        return [block for block in flow.order if block in chosen]

    olds, news = cuts(source), cuts(target)
    if rng.random() < 0.3:
        olds[1:] = rng.sample(olds[1:], len(olds) - 1)
    named = {i.name: i for i in source.position}
    values = {
        i: named.get(i.name) if rng.random() < 0.7 else rng.choice(list(source.position))
        for i in target.position
    }
    return Alignment(cuts=dict(zip(news, olds, strict=False)), values=values)


def random_pairing(rng, source, target):
    phis = [phi for loop in source.loops for phi in loop.header.phis()]
    return Pairing(
        phis={i: rng.sample(phis, len(phis)) for loop in target.loops for i in loop.header.phis()},
        values={i: rng.choice(list(source.position)) for i in target.position},
    )


@pytest.mark.parametrize("hint", [random_alignment, random_pairing])
@pytest.mark.parametrize("name", ["segments", "same-control-flow", "reshaped-control-flow"])
def test_no_hint_proves_a_wrong_rewrite(name, hint):
    text, rng = (RULES / "verify" / f"{name}.ll").read_text(), random.Random(12)
    module, proved = read_module(Source("rule.ll", text)), set()
    for pair in pairs_in_module(module):
        source = program_of(module, pair.source)
        for _ in range(3):
            rewrite = Rewrite.of_pair(prover_of(source, budget=2e5, exact=True), pair, UserFacts())
            *_, last = Simulation(rewrite, hint(rng, source.flow, rewrite.target.flow)).steps()
            proved |= {stated(text)[f"@{pair.name}"]} if isinstance(last, Proof) else set()
    assert proved <= {"valid", "not invalid"}
    assert proved or hint is random_alignment
