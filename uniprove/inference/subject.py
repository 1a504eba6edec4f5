"""The value whose condition is sought, and what has been proved of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from uniprove.interpreter.samples import argument_leaves
from uniprove.ir.launch import Launch
from uniprove.ir.model import Argument, Constant
from uniprove.prover.conditions import ConditionProver
from uniprove.prover.enumeration import observe
from uniprove.prover.proof import Conjuncts, Proof
from uniprove.terms.word import signed


@dataclass(frozen=True)
class Parameter:
    """A shared integer argument, as a condition names it."""

    text: str
    argument: Argument
    signed: bool


class Subject:
    def __init__(self, prover: ConditionProver, read: Callable[[str], Conjuncts], *parameters: Parameter):
        self.prover, self.program, self.read, self.parameters = prover, prover.program, read, parameters
        self.observe = partial(observe, prover.program, prover.instruction)
        self.lemmas: list[Proof] = []

    @cached_property
    def used(self) -> list[Parameter]:
        return [it for it in self.parameters if it.argument.index in self.prover.reads.arguments]

    def launch_assuming(self, condition: str) -> Launch:
        return self.prover.assuming(self.read(condition))

    def column(self, parameter: Parameter) -> int:
        """Its place among the leaves of the arguments."""
        return [index for index, _ in argument_leaves(self.program.function)].index(parameter.argument.index)

    @cached_property
    def constants(self) -> tuple[int, ...]:
        """The magnitudes that the code and the assumptions mention, nearest to the value first."""
        functions = [self.program.function, *(it.function for it in self.program.launch.assumptions)]
        found = (
            abs(signed(element, operand.type.bits))
            for function in functions
            for instruction in reversed(list(function.instructions()))
            for operand in instruction.operands
            if isinstance(operand, Constant) and operand.type.kind == "int" and operand.type.bits <= 64
            for element in operand.elements
            if isinstance(element, int)
        )
        return tuple(dict.fromkeys(number for number in found if number > 1))
