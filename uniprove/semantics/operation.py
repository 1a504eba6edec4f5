"""An entry in the table of meanings, and the common way to make one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Generic

from uniprove.ir.launch import Launch
from uniprove.ir.model import Function, Instruction, Value
from uniprove.semantics.geometry import W
from uniprove.semantics.wave import Elements, Scalar, Wave, either

Run = Callable[[Wave[Any], Instruction, list[Elements[Any]]], Elements[Any]]

# The operands whose uniformity makes the result uniform, or None if nothing does.
Follows = Callable[[Instruction, Function, Launch], Sequence[Value] | None]

_BITS = attrgetter("bits")


def its_operands(instruction: Instruction, function: Function, launch: Launch) -> Sequence[Value]:
    return instruction.operands


def always_uniform(instruction: Instruction, function: Function, launch: Launch) -> Sequence[Value]:
    return ()


def per_lane(instruction: Instruction, function: Function, launch: Launch) -> None:
    return None


def never(instruction: Instruction) -> bool:
    return False


def maybe(instruction: Instruction) -> bool:
    return True


@dataclass(frozen=True)
class Operation:
    run: Run
    follows: Follows = its_operands
    makes_poison: Callable[[Instruction], bool] = maybe  # from operands that are not, flags aside
    pure: bool = True  # touches no memory and has no effect, though it may be undefined
    crosses_lanes: bool = False
    spreads_poison: bool = False  # poison in any operand is poison in the result


class Step(Generic[W]):
    """One element of a lane-wise operation, while it is computed."""

    __slots__ = ("instruction", "operands", "poison", "wave", "width")

    def __init__(self, wave: Wave[W], instruction: Instruction, operands: Sequence[Scalar[W]]) -> None:
        self.wave = wave
        self.instruction = instruction
        self.operands = operands
        self.width = instruction.type.scalar.bits
        self.poison: W | None = None
        for operand in operands:
            if operand.poison is not None:
                self.poison = either(self.poison, operand.poison)

    def has(self, flag: str) -> bool:
        return self.wave.exact and flag in self.instruction.flags

    def poison_if(self, condition: W) -> None:
        if self.wave.may_hold(condition):
            self.poison = either(self.poison, condition)


def lanewise(meaning: Callable[..., Any], makes_poison: Callable[[Instruction], bool] = never) -> Operation:
    """From `meaning(step, *words)`, for one element. A scalar operand serves each element of a vector."""

    def compute(wave: Wave[W], instruction: Instruction, elements: Sequence[Scalar[W]]) -> Scalar[W]:
        step = Step(wave, instruction, elements)
        return Scalar(meaning(step, *map(_BITS, elements)), step.poison)

    def run(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
        if count := instruction.type.count:
            columns = zip(
                *(operand if len(operand) == count else operand * count for operand in operands), strict=True
            )
            return [compute(wave, instruction, elements) for elements in columns]
        return [compute(wave, instruction, [element for (element,) in operands])]

    return Operation(run, makes_poison=makes_poison, spreads_poison=True)
