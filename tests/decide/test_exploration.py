"""Running waves finds differences behind guards that chance alone rarely passes, and invents none."""

import pytest
from oracle import random_kernel
from oracle.tangles import random_tangle

from uniprove.decide.values import Uniformity
from uniprove.errors import Source
from uniprove.frontend.facts import gather_facts, launch_for
from uniprove.frontend.load import read_module
from uniprove.interpreter.differences import Watch
from uniprove.interpreter.runs import Run
from uniprove.options import Effort, Facts
from uniprove.search.evidence import Evidence
from uniprove.search.fuzzing import fuzz
from uniprove.search.sweeps import sweep
from uniprove.semantics.program import Program
from uniprove.transforms.prepare import prepare

SWAP_NEIGHBOURS = """
  %partner = xor i32 %x, 1
  %byte = shl i32 %partner, 2
  %swapped = call i32 @llvm.amdgcn.ds.bpermute(i32 %byte, i32 %x)
"""


def program_of(text):
    module = read_module(Source("k.ll", text))
    [function] = module.definitions
    return Program(prepare(function, module), launch_for(module, function, gather_facts(Facts())))


def guarded(guard, body="%v = add i32 %x, 1"):
    return program_of(f"""
        target triple = "amdgcn-amd-amdhsa"
        define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %a, i32 %b, float %f)
            #0 !reqd_work_group_size !0 {{
          %x = call i32 @llvm.amdgcn.workitem.id.x()
          {guard}
          br i1 %go, label %inside, label %end
        inside:
          {body}
          br label %end
        end:
          ret void
        }}
        attributes #0 = {{ "target-cpu"="gfx90a" "uniform-work-group-size"="true" }}
        !0 = !{{i32 256, i32 1, i32 1}}
    """)


def on_the_machine(evidence):
    sweep(evidence, evidence.program.flow.position, scale=10)


@pytest.fixture(params=[fuzz, on_the_machine])
def explored(request):
    def explore(program):
        evidence = Evidence(program, (i for i in program.operations if i.name))
        request.param(evidence)
        return evidence

    return explore


@pytest.fixture
def exposed(explored):
    return lambda program: {value.name for value in explored(program).witnesses}


@pytest.mark.parametrize(
    "guard",
    [
        "%go = icmp eq i32 %a, 123456789",
        "%high = lshr i32 %a, 20\n%go = icmp eq i32 %high, 1234",
        "%flags = and i32 %a, 1610612736\n%go = icmp eq i32 %flags, 536870912",
        "%distance = sub i32 %a, %b\n%go = icmp eq i32 %distance, 987654",
        "%w = load i32, ptr addrspace(1) %p\n%go = icmp eq i32 %w, 2147480000",
        "%w = load float, ptr addrspace(1) %p\n%go = fcmp ogt float %w, 131072.0",
        "%go = fcmp uno float %f, 0.0",
    ],
)
def test_a_rare_guard_is_passed(exposed, guard):
    assert "%v" in exposed(guarded(guard))


def test_a_bound_is_moved_into_the_middle_of_a_wave(exposed):
    assert "%go" in exposed(guarded("%far = add i32 %x, 7654321\n%go = icmp ult i32 %far, %a"))


def test_whole_waves_reach_what_lies_behind_a_long_chain_of_guards(exposed):
    steps = (
        f"%c{n} = icmp ne i32 %distance, {n}\nbr i1 %c{n}, label %next{n}, label %end\nnext{n}:"
        for n in range(14)
    )
    guard = "\n".join(["%distance = sub i32 %a, %b", *steps, "%go = icmp eq i32 %distance, 987654"])
    assert "%swapped" in exposed(guarded(guard, SWAP_NEIGHBOURS))


@pytest.mark.parametrize("lane", [5, 22, 41, 60])
def test_no_witness_comes_from_a_wave_in_which_one_lane_divides_by_zero(exposed, lane):
    guard = f"%own = and i32 %x, 63\n%d = xor i32 %own, {lane}\n%q = udiv i32 %a, %d\n%go = icmp ne i32 %a, 0"
    assert "%v" not in exposed(guarded(guard))


def test_no_witness_comes_from_a_wave_that_breaks_a_later_assumption(exposed):
    body = "%v = add i32 %x, 1\ncall void @llvm.assume(i1 false)"
    assert "%v" not in exposed(guarded("%go = icmp ne i32 %a, 0", body))


def test_the_exec_register_holds_the_active_lanes(exposed):
    body = """
      %exec = call i64 @llvm.read_register.i64(metadata !{!"exec"}) convergent
      %lane = zext i32 %x to i64
      %masked = and i64 %lane, 63
      %shifted = lshr i64 %exec, %masked
      %own = and i64 %shifted, 1
    """
    found = exposed(guarded("%odd = and i32 %x, 1\n%go = icmp ne i32 %odd, 0", body))
    assert "%shifted" in found
    assert not {"%exec", "%own"} & found


@pytest.mark.parametrize("generate", [random_kernel, random_tangle])
def test_each_witness_shows_again_when_all_lanes_run_everything(explored, generate):
    checked = 0
    for seed in range(12):
        program = program_of(generate(seed).text)
        witnesses = explored(program).witnesses
        for witness in set(witnesses.values()):
            watch = Watch(value for value, own in witnesses.items() if own == witness)
            expected = set(watch.watched)
            run = Run(program, [witness.sample], observer=watch)
            assert {value for value, _ in watch.differing(run.intended)} == expected, seed
            checked += len(expected)
    assert checked > 50


@pytest.mark.parametrize("padding", [60, 120])
def test_analyze_passes_a_rare_guard_for_one_value_of_a_short_kernel(padding):
    filler = "".join(f"%f{n} = add i32 %a, {n}\n" for n in range(padding))
    program = guarded(f"{filler}%distance = sub i32 %a, %b\n%go = icmp eq i32 %distance, 987654")
    assert "%v" in {value.name for value in Uniformity(program, Effort()).evidence.witnesses}
