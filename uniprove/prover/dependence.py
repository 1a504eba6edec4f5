"""What it can depend on whether the lanes of a wave agree on a value."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from uniprove.interpreter.shapes import cases
from uniprove.ir.model import Instruction, Value
from uniprove.prover.dataflow import Dataflow
from uniprove.prover.encoding import Encoding
from uniprove.prover.lane_pair import LanePair
from uniprove.terms.grounding import ground
from uniprove.terms.term import Symbol, Term, subterms

_MAX_TERMS = 100_000


class Reads(NamedTuple):
    """Of a value and its guards. The first two leave out what flows through memory or round a loop."""

    arguments: set[int]
    grid_axes: list[int]
    only_the_shape: bool  # so that running each wave of a block once shows all that can happen


def reads_of(settled: Dataflow, instruction: Instruction) -> Reads:
    program, block = settled.groundwork.program, instruction.block
    assert block
    arguments, axes = set[int](), set[int]()
    plain = program.launch.edges != "partial" and not (program.flow.loops or program.permutes)
    for encoding in (Encoding(settled, case) for case in cases(program.launch)):
        pair = LanePair(encoding, block)
        goals = [pair.first(encoding.reaching(instruction)), pair.differ(encoding.value(instruction, block))]
        grounded = ground(goals, pair.lanes, thorough=True, limit=_MAX_TERMS)
        read, inputs, grid = _symbols(grounded.assertions), encoding.inputs, encoding.geometry.axes
        arguments |= {n for n, leaves in enumerate(inputs) if read & _symbols(it.bits for it in leaves)}
        axes |= {d for d, axis in enumerate(grid) if read & _symbols([axis.block, axis.full_blocks])}
        # "This lane runs that block" is defined by its axioms, and what those read is in `read` already.
        running = _symbols(map(encoding.running, program.flow.order))
        known = _symbols(pair.lanes) | {it for it in running if it.width == 1 and it.parameters and it.axioms}
        plain &= read <= known | _of_the_shape(encoding) and grounded.size < _MAX_TERMS
    return Reads(arguments, sorted(axes), plain)


def same_function_of_shape(first: tuple[Encoding, Instruction], second: tuple[Encoding, Instruction]) -> bool:
    """Whether two values, each encoded for one case, are the same terms over thread ids and block sizes."""
    numbers: dict[tuple[object, ...], int] = {}

    def form(encoding: Encoding, value: Instruction) -> list[int | None]:
        assert value.block
        words = [word for element in encoding.value(value, value.block) for word in element]
        known, found = _of_the_shape(encoding), dict[Term | None, int | None]({None: None})
        for term in subterms(filter(None, words)):
            detail = term.symbol.name if term.detail in known else term.detail  # others equal only themselves
            key = (term.op, term.width, detail, *(found[argument] for argument in term.args))
            found[term] = numbers.setdefault(key, len(numbers))
        return [found[word] for word in words]

    return form(*first) == form(*second)


def operand_closure(values: Iterable[Value]) -> set[Value]:
    found, pending = set[Value](), list(values)
    while pending:
        if (value := pending.pop()) not in found:
            found.add(value)
            pending += value.operands if isinstance(value, Instruction) else ()
    return found


def without_offsets(settled: Dataflow, value: Value) -> Value:
    """A value in which the same lanes differ: adding one number to all of them changes nothing."""
    while isinstance(value, Instruction) and value.opcode in ("copy", "add", "sub", "xor"):
        varying = [operand for operand in value.operands if operand in settled.divergent]
        if len(varying) != 1 or value in settled.groundwork.poison or settled.split:
            break
        value = varying[0]
    return value


def _of_the_shape(encoding: Encoding) -> set[Symbol]:
    geometry = encoding.geometry
    return _symbols([*geometry.thread, encoding.space.wave_index, *(axis.enqueued for axis in geometry.axes)])


def _symbols(terms: Iterable[Term]) -> set[Symbol]:
    return {term.symbol for term in subterms(terms) if term.op == "apply"}
