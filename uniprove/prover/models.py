"""From a solver's model to inputs that the interpreter can run. No proof rests on this."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from uniprove.interpreter.samples import Cell, Sample, argument_leaves, object_address
from uniprove.interpreter.shapes import allowed_shapes
from uniprove.ir.launch import Shape
from uniprove.prover.symbolic import SymbolicWave
from uniprove.terms.term import Symbol, Term, evaluate
from uniprove.terms.word import ones


class Preference(NamedTuple):
    """Which model to give: one that the interpreter can follow and, if `small`, one that is easy to read."""

    small: bool = False
    unsigned: frozenset[int] = frozenset()  # rows of argument leaves

    def objectives(
        self, wave: SymbolicWave, variables: Collection[Term], lanes: Sequence[Term]
    ) -> list[Term]:
        """What to make small, most important first."""
        return _small(wave, variables, lanes, self.unsigned) if self.small else _replayable(wave, variables)


REPLAYABLE = Preference()


def _applications(variables: Collection[Term], like: Term | None) -> list[Term]:
    return [
        term for term in variables if like and like.op == term.op == "apply" and term.symbol is like.symbol
    ]


def _leaves(wave: SymbolicWave) -> Iterator[tuple[Term, Term | None, int | None]]:
    """Each leaf of each argument: its bits, its poison and, for a pointer, where it usually points."""
    scalars = (scalar for elements in wave.inputs for scalar in elements)
    for (index, leaf), (bits, poison) in zip(argument_leaves(wave.signature), scalars, strict=True):
        yield bits, poison, object_address(f"argument {index}", leaf) if leaf.kind == "pointer" else None


def _replayable(wave: SymbolicWave, variables: Collection[Term]) -> list[Term]:
    """Objectives that keep a model where the interpreter can follow: usual addresses, and first trips."""
    terms, usual = wave.terms, dict(wave.usual)
    for bits, _, address in _leaves(wave):
        if address is not None:
            usual |= {term: address for term in _applications(variables, bits) if not term.args}
    moved = terms.any(term.ne(address) for term, address in usual.items() if term in variables)
    late = terms.any(
        term.ne(0) for term in variables if term.op == "apply" and term.symbol.name.startswith("trip.")
    )
    return [objective for objective in (moved, late) if objective.value is None]


def _small(
    wave: SymbolicWave, variables: Collection[Term], lanes: Sequence[Term], unsigned: Collection[int]
) -> list[Term]:
    space, axes = wave.space, wave.geometry.axes[::-1]
    sizes = [axis.enqueued for axis in axes]
    objectives = [*_replayable(wave, variables), space.threads(sizes[::-1]), *sizes[:2]]
    places = [
        *(axis.block for axis in axes),
        *(axis.full_blocks for axis in axes),
        *(axis.offset for axis in axes),
    ]
    objectives += [term for term in [*places, space.wave_index] if term in variables]
    inputs: dict[bool, list[Term]] = {False: [], True: []}
    for row, (bits, _, address) in enumerate(_leaves(wave)):
        for term in _applications(variables, bits) if address is None else ():
            inputs[bits.varies].append(term if row in unsigned else _near_zero(term))
    contents = [_near_zero(term) for term in variables if term.op == "apply" and term.symbol in wave.reads]
    return [
        term for term in [*objectives, *inputs[False], *lanes, *inputs[True], *contents] if term.value is None
    ]


def _near_zero(term: Term) -> Term:
    """Orders 0, 1, -1, 2, -2 and so on."""
    return term.abs().concat(term.negative)


def sample_of(wave: SymbolicWave, model: dict[Term, int]) -> Sample | None:
    """None if the model's launch is not an allowed one, as when the query left its constraints out."""
    space, size = wave.space, wave.geometry.size
    variables, known = list(model), dict(model)

    def by_lane(like: Term | None, default: int | None = None) -> list[int]:
        found = {
            evaluate(term.args[-1], known) if term.args else 0: model[term]
            for term in _applications(variables, like)
        }
        is_shared = like is not None and not like.args
        rest = next(iter(found.values()), 0) if default is None or (found and is_shared) else default
        return [found.get(lane, rest) for lane in range(size)]

    def triple(words: Iterator[Term]) -> Shape:
        x, y, z = (evaluate(word, known) for word in words)
        return x, y, z

    shapes, axes = allowed_shapes(wave.launch, size), wave.geometry.axes
    enqueued = triple(axis.enqueued for axis in axes)
    if 0 in enqueued:
        fitting = shapes[((shapes >= space.case.lowest) & (shapes <= space.case.highest)).all(axis=1)]
        enqueued = tuple(fitting[np.argmax(fitting.prod(axis=1) >= size)].tolist())
    if not (shapes == enqueued).all(axis=1).any():
        return None
    for axis in axes:
        known.setdefault(axis.full_blocks, 1)
    leaves = list(_leaves(wave))
    wide = any(bits.width > 64 for bits, _, _ in leaves)
    arguments = np.array([by_lane(bits, usual) for bits, _, usual in leaves], object if wide else np.uint64)
    present = by_lane(space.present, 0) if space.present.value is None else [1] * size
    return Sample(
        size=size,
        enqueued=enqueued,
        arguments=arguments.reshape(len(leaves), size),
        poison=np.array([by_lane(poison, 0) for _, poison, _ in leaves], bool).reshape(len(leaves), size),
        block=triple(axis.block for axis in axes),
        full_blocks=triple(axis.full_blocks for axis in axes),
        remainder=triple(axis.remainder for axis in axes),
        offset=triple(axis.offset for axis in axes),
        wave_index=0 if space.wave_index.varies else evaluate(space.wave_index, known),
        lanes=sum(bit << lane for lane, bit in enumerate(present)) & ones(size),
        holes=space.case.holes,
        permutes_in_halves=space.case.permutes_in_halves,
        threads=None if wave.launch.packed else np.array([by_lane(word) for word in space.thread], np.uint64),
        memory=tuple(sorted(_cells(wave, model, known), key=lambda cell: cell.poison)),
        fixed={name: model[term] for name, term in wave.fixed.items() if term in model},
    )


def _cells(wave: SymbolicWave, model: dict[Term, int], known: dict[Term, int]) -> Iterator[Cell]:
    for term, address in wave.usual.items():
        known.setdefault(term, address)
    for bits, _, usual in _leaves(wave):
        if usual is not None and not bits.varies:
            known.setdefault(bits, usual)
    for term, value in model.items():
        read = wave.reads.get(term.detail) if isinstance(term.detail, Symbol) else None
        if read and (value or not read.poison):
            address, *owner = (evaluate(word, known) for word in term.args[read.address :])
            width = 8 if read.poison else term.width
            yield Cell(
                read.space, owner[0] % wave.geometry.size if owner else 0, address, value, width, read.poison
            )


def pinned(wave: SymbolicWave, sample: Sample) -> Iterator[Term]:
    """That the launch and the arguments are a sample's, whose `lanes` must be just those that enter."""
    yield wave.space.wave_index.eq(sample.wave_index)
    yield from (term.eq(address) for term, address in wave.usual.items())
    for d, axis in enumerate(wave.geometry.axes):
        yield axis.enqueued.eq(sample.enqueued[d]) & axis.remainder.eq(sample.remainder[d])
        yield axis.block.eq(sample.block[d]) & axis.full_blocks.eq(sample.full_blocks[d])
    for lane in range(sample.size):
        at, active = partial(wave.at, lane=wave.terms.lane.like(lane)), sample.lanes >> lane & 1
        yield at(wave.space.entered).eq(active)
        for row, (bits, poison, _) in enumerate(_leaves(wave) if active else ()):
            column = lane if bits.varies else 0
            yield at(bits).eq(int(sample.arguments[row, column]))
            if poison:
                yield at(poison).eq(int(sample.poison is not None and sample.poison[row, column]))
