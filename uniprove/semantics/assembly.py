"""Rows that only inline assembly is read into."""

from __future__ import annotations

from dataclasses import replace

from uniprove.ir.model import Instruction
from uniprove.semantics.cross_lane import any_poison, crossing
from uniprove.semantics.effects import Scope, State, returning
from uniprove.semantics.geometry import W
from uniprove.semantics.nvptx.floats import named_function
from uniprove.semantics.operation import EVERY_OPERAND, Operation, in_each_lane, lanewise, never, unmodelled
from uniprove.semantics.pointers import LOAD
from uniprove.semantics.wave import Elements, Scalar, UnmodelledError, Wave


def _in_a_register(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    # LLVM does not say whether assembly passes poison on or freezes it, so nothing may rest on either.
    ((bits, poison),) = operands[0]
    if not wave.exact or poison is None:
        return [Scalar(bits, poison)]
    key = [bits, wave.geometry.lane]
    held, stays = wave.function("register", bits.width, key, None), wave.function("register!", 1, key, None)
    return [Scalar(poison.choose(held, bits), poison & stays)]


def _floating_load(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return wave.outside(instruction, operands, effect=False)


def _in_a_scalar_register(
    wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]
) -> Elements[W]:
    # For a value that differs by lane, LLVM may read one lane, or name a vector register instead.
    ((given,),) = operands
    element = Scalar(given.bits, any_poison(wave, given))
    return [wave.unspecified(element, ~wave.agrees(given.bits), [given.bits, wave.geometry.lane])]


def _lane_mask(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    ((vote,),) = operands
    if instruction.type.bits != wave.geometry.size:
        raise UnmodelledError(f"a lane mask of {instruction.type} on wave{wave.geometry.size}")
    return [Scalar(wave.ballot(wave.active & vote.bits), any_poison(wave, vote))]


_IN_ORDER = returning(reads=State.WORLD, writes=State.WORLD, convergent=False, may_be_undefined=False)


OPERATIONS: dict[str, Operation] = {
    "asm.input": in_each_lane(_in_a_register, never),
    "asm.scalar": crossing(_in_a_scalar_register, Scope.WAVE, follows=EVERY_OPERAND),  # an `s` input
    "asm.mask": crossing(_lane_mask, Scope.WAVE, never),
    # Its predicate is the mnemonic.
    "asm.lanewise": replace(
        lanewise(lambda step, *words: named_function(step, step.instruction.predicate, words)),
        approximate=True,
    ),
    # A load that is not ordered with the stores around it.
    "asm.load": replace(LOAD, run=_floating_load, traps_on_poison=(), approximate=True),
    # What a rewrite must leave in place, such as `volatile`. Its predicate says what that is.
    "asm.marker": Operation(unmodelled, _IN_ORDER, Scope.LANE, approximate=True),
}
