"""The value whose condition is sought, and what it can depend on."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from uniprove.interpreter.samples import argument_leaves
from uniprove.interpreter.shapes import cases
from uniprove.ir.launch import Assumption, Launch
from uniprove.ir.model import Argument, Constant, Instruction
from uniprove.prover.dataflow import Dataflow, Groundwork
from uniprove.prover.encoding import Encoding
from uniprove.prover.lane_pair import LanePair
from uniprove.semantics.program import Program
from uniprove.terms.grounding import ground
from uniprove.terms.term import Symbol, Term, subterms
from uniprove.terms.word import signed

_MAX_TERMS = 100_000


@dataclass(frozen=True)
class Parameter:
    """A shared integer argument, as a condition names it."""

    text: str
    argument: Argument
    signed: bool


@dataclass(frozen=True)
class Reads:
    parameters: tuple[Parameter, ...]
    grid_axes: tuple[int, ...]
    only_the_shape: bool  # so that running each wave of a block once shows all that can happen


@dataclass(frozen=True)
class Subject:
    """`compile` reads a condition just as it would be read from the user."""

    program: Program
    instruction: Instruction
    parameters: tuple[Parameter, ...]
    compile: Callable[[str], tuple[Assumption, ...]]

    def launch_assuming(self, condition: str) -> Launch:
        launch = self.program.launch
        return replace(launch, assumptions=launch.assumptions + self.compile(condition))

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

    @cached_property
    def reads(self) -> Reads:
        program, launch = self.program, self.program.launch
        settled = Dataflow(Groundwork(program, exact=False))
        found = [self._reads_in(Encoding(settled, case)) for case in cases(launch)]
        plain = launch.packed and launch.all_lanes_enter and launch.edges != "partial"
        return Reads(
            tuple(p for p in self.parameters if any(p in reads.parameters for reads in found)),
            tuple(sorted({axis for reads in found for axis in reads.grid_axes})),
            plain and not program.flow.loops and all(reads.only_the_shape for reads in found),
        )

    def _reads_in(self, encoding: Encoding) -> Reads:
        block, geometry = self.instruction.block, encoding.geometry
        assert block
        pair = LanePair(encoding, block)
        goals = [
            pair.first(encoding.reaching(self.instruction)),
            pair.differ(encoding.value(self.instruction, block)),
        ]
        grounded = ground(goals, pair.lanes, thorough=True, limit=_MAX_TERMS)
        read = _symbols(grounded.assertions)
        sizes = (axis.enqueued for axis in geometry.axes)
        of_the_shape = _symbols([*pair.lanes, *geometry.thread, encoding.space.wave_index, *sizes])
        # "This lane runs that block" is defined by its axioms, and what those read is in `read` already.
        running = _symbols(map(encoding.running, self.program.flow.order))
        of_the_shape |= {
            symbol for symbol in running if symbol.width == 1 and symbol.parameters and symbol.axioms
        }
        return Reads(
            tuple(p for p in self.parameters if read & _symbols([encoding.inputs[p.argument.index][0].bits])),
            tuple(
                d for d, axis in enumerate(geometry.axes) if read & _symbols([axis.block, axis.full_blocks])
            ),
            read <= of_the_shape and grounded.size < _MAX_TERMS,
        )


def _symbols(terms: Iterable[Term]) -> set[Symbol]:
    return {term.symbol for term in subterms(terms) if term.op == "apply"}
