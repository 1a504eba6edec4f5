"""NVPTX's barriers, fences and registers, as the PTX ISA defines them."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from operator import mul

from uniprove.ir.model import Instruction
from uniprove.semantics.cross_lane import any_poison, fetch
from uniprove.semantics.effects import Scope, State
from uniprove.semantics.geometry import W
from uniprove.semantics.markers import BARRIER, CHANGES_LANES, FENCE, scalar_register
from uniprove.semantics.operation import Operation
from uniprove.semantics.wave import Elements, Scalar, Wave, choose, either

# Threads may meet at different instructions, or only some may meet, so moving one need not change anything.
_LOOSE_BARRIER = replace(BARRIER, approximate=True)


def _reducing_barrier(kind: str, scope: Scope) -> Operation:
    """Its last operand is a vote. The others name the barrier, and perhaps how many threads it waits for."""

    def run(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
        (answer,), (vote,) = wave.outside(instruction, operands, effect=True), operands[-1]
        others, poison = fetch(wave, answer, wave.first(wave.active))  # the votes that are not cast here
        sizes = (axis.actual.zext(32) for axis in wave.geometry.axes)
        absent = reduce(mul, sizes) - wave.ballot(wave.active).count_ones()
        aye, some_other = vote.bits.ne(0), others.low(1)
        if kind == "popc":
            total = wave.ballot(wave.active & aye).count_ones() + others % (absent + 1)
        elif kind == "or":
            total = wave.any(aye) | some_other & absent.ne(0)
        else:
            total = ~wave.any(~aye) & (some_other | absent.eq(0))
        result = Scalar(total.zext(others.width), either(poison, any_poison(wave, vote)))
        for (named,) in operands[:-1]:
            result = choose(wave.agrees(named.bits), result, answer)
        return [result]

    effects = replace(BARRIER.effects, reads=BARRIER.effects.reads | State.LANES)
    return Operation(run, effects, scope, slice(-1), approximate=True)


def _each(names: str, operation: Operation) -> dict[str, Operation]:
    return {f"llvm.nvvm.{name}": operation for name in names.split()}


OPERATIONS: dict[str, Operation] = {
    **_each("exit", CHANGES_LANES),
    **_each("barrier0 barrier.cta.sync.aligned.all", BARRIER),
    **_each("barrier barrier.n bar.sync barrier.sync barrier.sync.cnt", _LOOSE_BARRIER),  # to LLVM 20
    **_each(
        """bar.warp.sync barrier.cta.sync.all barrier.cta.sync.count barrier.cta.sync.aligned.count
        barrier.cta.arrive.count barrier.cta.arrive.aligned.count barrier.cluster.arrive
        barrier.cluster.arrive.aligned barrier.cluster.arrive.relaxed barrier.cluster.arrive.relaxed.aligned
        barrier.cluster.wait barrier.cluster.wait.aligned""",
        _LOOSE_BARRIER,
    ),
    # A counted barrier takes whole warps, but each group of them has a result of its own.
    **{
        f"llvm.nvvm.barrier.cta.red.{kind}{aligned}.{threads}": _reducing_barrier(kind, scope)
        for kind in ("popc", "and", "or")
        for aligned in ("", ".aligned")
        for threads, scope in (("all", Scope.BLOCK), ("count", Scope.WAVE))
    },
    **{f"llvm.nvvm.barrier0.{kind}": _reducing_barrier(kind, Scope.BLOCK) for kind in ("popc", "and", "or")},
    **_each("membar.cta membar.gl membar.sys fence.sc.cluster", replace(FENCE, approximate=True)),
    **{
        f"llvm.nvvm.read.ptx.sreg.{name}": scalar_register()
        for name in ("warpid", "smid", "nsmid", "nwarpid")
    },
}
