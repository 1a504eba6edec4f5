"""Running waves of very many block shapes, and knowing when that shows all that a value can do."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from uniprove.interpreter.batch import PLACE, PLACE_FIELDS, PLACE_NAMES, Batch
from uniprove.interpreter.differences import differing_waves
from uniprove.interpreter.runs import Run
from uniprove.interpreter.samples import argument_leaves, object_address
from uniprove.interpreter.shapes import allowed_shapes, cases
from uniprove.ir.launch import Launch
from uniprove.ir.model import Function, Instruction, Value
from uniprove.prover.dataflow import Dataflow
from uniprove.prover.encoding import Encoding
from uniprove.prover.lane_pair import LanePair
from uniprove.semantics.program import Program
from uniprove.semantics.wave import Elements
from uniprove.terms.arrays import Array, Data
from uniprove.terms.grounding import ground
from uniprove.terms.term import Symbol, Term, subterms

Waves = Data  # a structured array: see `blank_waves`

_U64 = np.uint64
_LANES_AT_ONCE = 1 << 17  # few enough to stay in the processor's cache
_FUEL, _MAX_TERMS = 2000, 100_000


def blank_waves(function: Function, count: int) -> Waves:
    """The fields are those of a `Sample`. Arguments that differ by lane repeat after eight lanes."""
    leaves, lanes = argument_leaves(function), 1 if all(map(function.shares, function.arguments)) else 8
    fields = [*PLACE_FIELDS, ("size", _U64), ("seed", _U64), ("arguments", _U64, (len(leaves), lanes))]
    usual = [object_address(f"argument {n}", leaf) if leaf.kind == "pointer" else 1 for n, leaf in leaves]
    waves = np.zeros(count, fields)
    waves["full_blocks"], waves["arguments"] = 1, np.array(usual, _U64)[:, None]
    return waves


def waves_in_block(waves: Waves) -> Data:
    x, y, z = waves["enqueued"].T
    return (x * y * z + waves["size"] - _U64(1)) // waves["size"]


def shape_code(size: Data, shapes: Data) -> Data:
    """One number for each wave size and shape."""
    x, y, z = shapes.astype(_U64).T
    return _U64(size) << 48 | z << 32 | y << 16 | x


def shape_codes(launch: Launch) -> Data:
    return np.concatenate([shape_code(size, allowed_shapes(launch, size)) for size in launch.waves])


def among(codes: Data, others: Data) -> Data:
    """`np.isin`, at a tenth of its cost."""
    ordered = np.append(np.sort(others), _U64(0))
    return (ordered[found := np.searchsorted(ordered[:-1], codes)] == codes) & (found < len(others))


def batches(launch: Launch, waves: Waves) -> Iterator[tuple[Data, Batch]]:
    """Each with its rows. Those whose size, shape or edge block is beyond the launch's limits are in none."""
    x, y, z = waves["enqueued"].T
    fits = ((x | y | z) < 1 << 16) & (x * y * z <= launch.max_threads)
    if launch.edges != "partial":
        fits &= ~waves["remainder"].any(axis=1)
    for size in launch.waves:
        alike, step = np.flatnonzero(fits & (waves["size"] == size)), _LANES_AT_ONCE // size
        halves = size == 64 and bool(launch.permutes_in_halves)
        for rows in (alike[start : start + step] for start in range(0, len(alike), step)):
            some, places = waves[rows], np.zeros(len(rows), PLACE)
            places[list(PLACE_NAMES)], places["lanes"] = some[list(PLACE_NAMES)], ~_U64(0)
            yield rows, Batch(size, places, some["seed"], some["arguments"], permutes_in_halves=halves)


class Observed(NamedTuple):
    """A flag for each wave. One that is not allowed, or is in doubt, neither differs nor agrees."""

    differs: Data
    agrees: Data
    counted: Data  # some lane computed the value


def observe(
    program: Program, instruction: Instruction, waves: Waves, needed: Container[Value] | None = None
) -> Observed:
    differs, agrees, counted, doubtful = np.zeros((4, len(waves)), bool)

    def watch(run: Run, computed: Instruction, elements: Elements[Array]) -> None:
        if computed is instruction:
            active = run.wave.active.data
            counted[rows] |= run.wave.in_any_lane(active)[:, 0]
            differs[rows] |= differing_waves(run, elements)
            for bits, poison in elements:
                for unsure in (bits.doubt, *((poison.data, poison.doubt) if poison else ())):
                    if unsure is not None:
                        doubtful[rows] |= run.wave.in_any_lane(active & unsure)[:, 0]

    for rows, batch in batches(program.launch, waves):
        run = Run(program, batch, fuel=_FUEL, observer=watch, needed=needed)
        agrees[rows] = run.defined & run.finished & ~differs[rows] & ~doubtful[rows]
        differs[rows] &= run.defined
        counted[rows] &= run.defined
    return Observed(differs, agrees, counted)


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
        read, inputs, grid = symbols_in(grounded.assertions), encoding.inputs, encoding.geometry.axes
        arguments |= {n for n, leaves in enumerate(inputs) if read & symbols_in(it.bits for it in leaves)}
        axes |= {d for d, axis in enumerate(grid) if read & symbols_in([axis.block, axis.full_blocks])}
        # "This lane runs that block" is defined by its axioms, and what those read is in `read` already.
        running = symbols_in(map(encoding.running, program.flow.order))
        known = symbols_in(pair.lanes) | {
            it for it in running if it.width == 1 and it.parameters and it.axioms
        }
        plain &= read <= known | _of_the_shape(encoding) and grounded.size < _MAX_TERMS
    return Reads(arguments, sorted(axes), plain)


def same_function_of_shape(*values: tuple[Encoding, Instruction]) -> bool:
    """Whether values, encoded for one case, are the same terms over thread ids and block sizes."""
    numbers, forms = dict[tuple[object, ...], int](), set[tuple[int | None, ...]]()
    for encoding, value in values:
        assert value.block
        words = [word for element in encoding.value(value, value.block) for word in element]
        known, found = _of_the_shape(encoding), dict[Term | None, int | None]({None: None})
        for term in subterms(filter(None, words)):
            detail = term.symbol.name if term.detail in known else term.detail  # others equal only themselves
            key = (term.op, term.width, detail, *(found[argument] for argument in term.args))
            found[term] = numbers.setdefault(key, len(numbers))
        forms.add(tuple(found[word] for word in words))
    return len(forms) == 1


def _of_the_shape(encoding: Encoding) -> set[Symbol]:
    geometry = encoding.geometry
    return symbols_in(
        [*geometry.thread, encoding.space.wave_index, *(axis.enqueued for axis in geometry.axes)]
    )


def symbols_in(terms: Iterable[Term]) -> set[Symbol]:
    return {term.symbol for term in subterms(terms) if term.op == "apply"}
