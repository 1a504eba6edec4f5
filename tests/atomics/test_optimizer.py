"""What `amdgpu-atomic-optimizer` emits is proved, and the same with a fault in it is not.

Set UNIPROVE_EXHAUSTIVE to try each operation on each GPU, with its result used and not.
"""

import os
from itertools import product

import pytest
from atomics.optimizer import GPUS, OPERATIONS, STRATEGIES, TRIPLE, edited, one_atomic, optimised, verified
from programs import needs

import uniprove

pytestmark = needs("opt-22")

IS_EXHAUSTIVE = "UNIPROVE_EXHAUSTIVE" in os.environ

both_strategies = pytest.mark.parametrize("strategy", STRATEGIES)


def assert_proved(source, strategy, *then):
    result = verified(source, optimised(source, strategy, *then))
    assert (result.verdict, result.reason) == ("valid", "")


def combinations():
    """Each strategy and a uniform operand, while the operation, the GPU and the use take turns."""
    kinds = [("", strategy) for strategy in STRATEGIES] + [("inreg noundef", "dpp")]
    settings = list(product((True, False), GPUS))
    for (n, operation), (k, kind) in product(enumerate(OPERATIONS), enumerate(kinds)):
        if IS_EXHAUSTIVE:
            yield from ((operation, *kind, *setting) for setting in settings)
        elif n % len(kinds) == k or operation == "add":
            yield operation, *kind, *settings[(n + 3 * k) % len(settings)]


@pytest.mark.parametrize(("operation", "operand", "strategy", "used", "gpu"), list(combinations()))
def test_one_atomic(operation, operand, strategy, used, gpu):
    assert_proved(one_atomic(gpu, operation, operand=operand, used=used), strategy)


@pytest.mark.parametrize(
    ("gpu", "strategy", "used"),
    [("gfx1100-wave32", "dpp", True), ("gfx90a", "iterative", False)],
)
def test_wide_words_in_shared_memory(gpu, strategy, used):
    assert_proved(one_atomic(gpu, "sub", type_="i64", space=3, used=used), strategy)


def test_a_uniform_operand_that_is_poison_spoils_the_first_result():
    """The first lane gets `old + v * 0`, where the source gives it `old`."""
    source = one_atomic("gfx1100-wave32", operand="inreg")
    result = verified(source, optimised(source, "dpp"))
    assert result.verdict == "unknown"
    assert result.reason.endswith("even if %v is poison")
    assert_proved(one_atomic("gfx1100-wave32", operand="inreg", used=False), "dpp")
    assert_proved(one_atomic("gfx1100-wave32", "max", operand="inreg"), "dpp")


QUEUE = f"""{TRIPLE}
define amdgpu_kernel void @k(ptr addrspace(1) %sums, ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) \
{GPUS["gfx1100-wave32"]} {{
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ %t, %entry ], [ %next, %latch ]
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %i
  %size = load i32, ptr addrspace(1) %at
  %wanted = icmp sgt i32 %size, 0
  br i1 %wanted, label %push, label %latch
push:
  %slot = atomicrmw add ptr addrspace(1) %sums, i32 %size monotonic
  %highest = getelementptr i32, ptr addrspace(1) %sums, i32 1
  %was = atomicrmw umax ptr addrspace(1) %highest, i32 %slot monotonic
  %pushes = getelementptr i32, ptr addrspace(1) %sums, i32 2
  %place = atomicrmw add ptr addrspace(1) %pushes, i32 4 seq_cst
  %to = getelementptr i8, ptr addrspace(1) %out, i32 %place
  store i32 %slot, ptr addrspace(1) %to
  %own = atomicrmw or ptr addrspace(1) %at, i32 1 monotonic
  br label %latch
latch:
  %next = add i32 %i, 256
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}}
"""


@both_strategies
def test_several_atomics_on_a_branch_of_a_loop(strategy):
    assert_proved(QUEUE, strategy)


@both_strategies
def test_after_other_passes_have_tidied_up(strategy):
    source = one_atomic("gfx1100-wave32", "umin", operand="noundef")
    assert_proved(source, strategy, "early-cse,sink,simplifycfg")


def test_a_phi_may_stand_for_the_choice_of_a_neutral_element():
    assert_proved(one_atomic("gfx1100-wave32", "umax", operand="inreg"), "dpp", "instcombine")


def test_floats_are_left_undecided():
    source = one_atomic("gfx1100-wave32", "fadd", type_="float")
    result = verified(source, optimised(source, "iterative"))
    assert result.verdict == "unknown"
    assert result.reason.endswith("other than by an integer atomicrmw")


def test_a_second_solver_agrees(tmp_path):
    pytest.importorskip("cvc5")
    source = uniprove.Source("count.ll", one_atomic("gfx1100-wave32"))
    uniprove.verify(source, passes="amdgpu-atomic-optimizer", opt="opt-22", proofs=tmp_path)
    [certificate] = tmp_path.iterdir()
    assert "one straight after another" in certificate.read_text()
    assert uniprove.check(tmp_path).exit_code == 0


@pytest.mark.parametrize(
    ("strategy", "operation", "old", "new"),
    [
        ("dpp", "add", "i32 322, i32 10", "i32 322, i32 8"),  # a row mask
        ("dpp", "xor", "i32 274", "i32 273"),  # a lane counted twice
        ("dpp", "add", "i32 312", "i32 228"),  # an inclusive scan
        ("dpp", "umin", "(i32 %v, i32 -1)", "(i32 %v, i32 0)"),  # the identity
        ("dpp", "max", "icmp sgt", "icmp ugt"),
        ("dpp", "add", "call i32 @llvm.amdgcn.set.inactive.i32(i32 %v, i32 0)", "add i32 %v, 0"),
        ("dpp", "add", "= add i32", "= add nsw i32"),
        ("iterative", "and", "phi i32 [ -1,", "phi i32 [ 0,"),
        ("iterative", "add", "writelane.i32(i32 %Accumulator", "writelane.i32(i32 0"),
        ("iterative", "add", "shl i32 1,", "shl i32 3,"),  # it skips lanes
        ("iterative", "add", "add i32 %Accumulator", "add nuw i32 %Accumulator"),
    ],
)
def test_a_fault(strategy, operation, old, new):
    source = one_atomic("gfx90a" if strategy == "dpp" else "gfx1100-wave32", operation, operand="noundef")
    assert verified(source, edited(optimised(source, strategy), (old, new))).verdict == "invalid"


def test_a_scan_may_not_spread_poison_downwards():
    source = one_atomic("gfx1100-wave32")
    spread = "%none = and i32 %18, 0\n  %spoilt = or i32 %17, %none\n  %20 = icmp"
    edits = ("%20 = icmp", spread), ("wwm.i32(i32 %17)", "wwm.i32(i32 %spoilt)")
    assert verified(source, edited(optimised(source, "dpp"), *edits)).verdict != "valid"
