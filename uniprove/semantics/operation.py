"""A row of the table of meanings, and the common way to make one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Any, Generic

from uniprove.ir.launch import Launch
from uniprove.ir.model import Function, Instruction
from uniprove.semantics.effects import NONE, Effects, Scope
from uniprove.semantics.geometry import W
from uniprove.semantics.wave import Elements, Scalar, Wave, either

Meaning = Callable[[Wave[Any], Instruction, list[Elements[Any]]], Elements[Any]]
ScopeRule = Scope | Callable[[Instruction, Function, Launch], Scope]

EVERY_OPERAND, NO_OPERAND, FIRST_OPERAND = slice(None), slice(0), slice(1)

_BITS = attrgetter("bits")


def never(instruction: Instruction) -> bool:
    return False


def maybe(instruction: Instruction) -> bool:
    return True


@dataclass(frozen=True, eq=False)
class Operation:
    """Its result is uniform within `scope` if the operands that it `follows` are.

    A field has a default only where that default is true of any operation.
    """

    run: Meaning
    effects: Effects
    scope: ScopeRule
    follows: slice = field(default_factory=lambda: EVERY_OPERAND)
    makes_poison: Callable[[Instruction], bool] = maybe  # from operands that are not, flags aside
    spreads_poison: bool = False  # poison in any operand is poison in the result
    traps_on_poison: tuple[int, ...] = ()  # the operands in which it is undefined behaviour
    approximate: bool = False  # `run` stands in for a meaning that is not understood
    premise: str = ""  # what the rest of the row takes for granted

    @cached_property
    def is_lanewise(self) -> bool:
        """Whether any threads that agree on its operands agree on its result, whatever the launch."""
        return self.effects == NONE and self.scope is Scope.BLOCK and self.follows == EVERY_OPERAND

    def scope_in(self, instruction: Instruction, function: Function, launch: Launch) -> Scope:
        return self.scope if isinstance(self.scope, Scope) else self.scope(instruction, function, launch)


def in_each_lane(
    run: Meaning, makes_poison: Callable[[Instruction], bool] = maybe, *, spreads_poison: bool = False
) -> Operation:
    """A function of one lane's operands, and of nothing else."""
    return Operation(run, NONE, Scope.BLOCK, makes_poison=makes_poison, spreads_poison=spreads_poison)


def unmodelled(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return wave.unmodelled(instruction, operands, describe(instruction))


def effect(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return wave.outside(instruction, operands, effect=True)


def describe(instruction: Instruction) -> str:
    large = next((value.type for value in (instruction, *instruction.operands) if value.type.excess), None)
    return _named(instruction) + (f" on {large}, which is past the limit of {large.excess}" if large else "")


def _named(instruction: Instruction) -> str:
    if instruction.opcode.startswith("machine.") and instruction.predicate:
        return instruction.predicate.partition(" ")[0]
    if instruction.is_assembly:
        return f"inline assembly with {instruction.predicate}" if instruction.predicate else "inline assembly"
    if instruction.opcode == "call":
        return f"@{instruction.callee}" if instruction.callee else "an indirect call"
    if instruction.opcode.startswith("asm."):
        return f"inline assembly with {instruction.predicate or 'an input'}"
    return instruction.predicate if instruction.opcode in ("unmodelled", "address") else instruction.opcode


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

    return in_each_lane(run, makes_poison, spreads_poison=True)
