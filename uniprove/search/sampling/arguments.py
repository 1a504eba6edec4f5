"""Random arguments, drawn so that guards pass, switches take their cases, and loops end."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import numpy as np

from uniprove.interpreter.contents import CORNER_FLOATS, INDEX_BITS, VARIANTS, blend, reals
from uniprove.interpreter.samples import argument_leaves, object_address
from uniprove.interpreter.unwritten import PERIOD
from uniprove.ir.model import Argument, Constant, Instruction, Value
from uniprove.ir.types import Type
from uniprove.semantics.floats import computable, encode
from uniprove.semantics.program import Program
from uniprove.terms.arrays import Data
from uniprove.terms.word import ones

DISTINCT_LANES = 8

_U64 = np.uint64
_SHARE_OF_HINTS = 0.6
_KEEPS_VALUE = frozenset({"trunc", "zext", "sext", "copy", "freeze"})
_MAX_STEPS = 5
_SCATTERED_BITS = 0x9E3779B97F4A7C15

# By row, how often all lanes pass one value: lanes that differ in everything rarely take the same path.
_AGREEMENT = np.array([0.3, 0.9, 0.7, 0.9, 0.0, 0.8, 0.95])


class Arguments:
    """With `corners` it favours what breaks rewrites, and gives each lane values of its own."""

    def __init__(self, program: Program, random: np.random.Generator, *, corners: bool) -> None:
        self._random, self._corners = random, corners
        function, hints = program.function, _hinted_values(program)
        self._leaves = [(function.arguments[index], leaf) for index, leaf in argument_leaves(function)]
        self._hints = {argument: np.array(numbers, _U64) for argument, numbers in hints.items()}
        self._is_shared = np.array([function.shares(argument) for argument, _ in self._leaves], bool)

    def _period(self, size: int) -> int:
        """After how many lanes the values repeat."""
        return 1 if self._is_shared.all() else size if self._corners else DISTINCT_LANES

    def draw(self, size: int, count: int) -> Data:
        """By row, leaf and lane."""
        indices, agree = self._indices((len(self._leaves), count, self._period(size)))
        pooled = indices + (np.arange(count)[:, None] % VARIANTS << INDEX_BITS)
        values = np.empty(indices.shape, _U64)
        for number, (argument, leaf) in enumerate(self._leaves):
            if leaf.kind == "pointer":
                values[number] = object_address(f"argument {argument.index}", leaf) & ones(64)
                if not self._is_shared[number]:
                    values[number] += self._steps(leaf, agree[number], indices.shape[2])
                continue
            values[number] = _pool(leaf, corners=self._corners).take(pooled[number])
            if (hints := self._hints.get(argument)) is not None:
                hinted = np.resize(hints & ones(min(leaf.bits, 64)), 1 << INDEX_BITS).take(indices[number])
                np.copyto(values[number], hinted, where=indices[number] < _SHARE_OF_HINTS * 2**INDEX_BITS)
            elif self._corners and leaf.kind == "float" and computable(leaf):
                # Each corner in turn, since one of them is often the only counterexample.
                turns = np.arange(count // 2)
                corners = CORNER_FLOATS.take(turns + number * (turns // len(CORNER_FLOATS)), mode="wrap")
                values[number, 1::2] = _encoded(corners, leaf)[:, None]
        return values.swapaxes(0, 1)

    def _indices(self, shape: tuple[int, int, int]) -> tuple[Data, Data]:
        """Into the pools, by leaf, row and lane; and by leaf and row, whether the lanes have the same."""
        indices = self._random.integers(0, 1 << INDEX_BITS, shape, np.int16)
        if shape[2] == 1:
            return indices, np.ones(shape[:2], bool)
        share = 0.4 if self._corners else np.resize(_AGREEMENT, shape[1])
        is_float = np.array([[leaf.kind == "float"] for _, leaf in self._leaves])
        agree = (self._random.random(shape[:2]) < share * np.where(is_float, 0.7, 1)) | self._is_shared[
            :, None
        ]
        return np.where(agree[:, :, None], indices[:, :, :1], indices), agree

    def poison(self, shape: tuple[int, int, int]) -> Data | None:
        if not self._corners:
            return None
        count, leaves, _ = shape
        spoilt = self._random.random(shape) < 0.5
        spoilt[:, self._is_shared] = spoilt[:, self._is_shared, :1]
        allowed = np.array([["noundef" not in argument.attributes] for argument, _ in self._leaves], bool)
        return spoilt & (self._random.random((count, leaves, 1)) < 0.15) & allowed.reshape(leaves, 1)

    def _steps(self, pointer: Type, agree: Data, count: int) -> Data:
        """Each lane's distance from the object's start. Lanes that agree find the same contents there."""
        lanes = np.arange(count, dtype=_U64)
        alike = PERIOD if pointer.bits == 64 and not self._corners else 0
        return np.where(agree[:, None], lanes * alike, lanes * 256)


def _encoded(numbers: Data, leaf: Type) -> Data:
    with np.errstate(over="ignore"):
        return encode(numbers, leaf).data


@cache
def _pool(leaf: Type, *, corners: bool) -> Data:
    """Flat, by variant and index."""
    if leaf.kind == "float" and computable(leaf):
        return _encoded(reals(), leaf).ravel()
    random, mask = np.random.default_rng(54010), _U64(ones(min(leaf.bits, 64)))
    noise = random.integers(0, 2**64, 1 << INDEX_BITS, dtype=_U64)
    tiny, middling, large, vast = noise % 5, noise % 40 + 2, noise % 900 + 40, noise % 9000
    extremes = np.array([mask, mask >> 1, (mask >> 1) + 1, 0], _U64)
    wild = blend(random, (0.3, extremes), (0.2, ~tiny), (0.5, noise))
    variants = [
        blend(random, (0.4, tiny), (0.3, middling), (0.3, large)),
        blend(random, (0.8, middling), (0.2, tiny)),
        blend(random, (0.2, tiny), (0.2, middling), (0.6, large)),
        tiny,  # so that all loops end, and each lane's on its own trip
        blend(random, (0.35, tiny), (0.25, large), (0.4, vast)),
        blend(random, (0.55, tiny), (0.45, large)),
        blend(random, (0.2, tiny), (0.2, middling), (0.3, large), (0.3, wild)),
        blend(random, (0.6, tiny), (0.4, middling)),
    ]
    if corners:
        variants[4:7] = (blend(random, (0.4, variant), (0.6, wild)) for variant in variants[4:7])
    return np.concatenate(variants) & mask


def _hinted_values(program: Program) -> dict[Argument, list[int]]:
    """The numbers that a function tests its arguments for, which chance would rarely hit."""
    found: dict[Argument, dict[int, None]] = {}
    for test in program.flow.position:
        if test.opcode in ("icmp", "switch"):
            steps = (0,) if test.predicate in ("", "eq", "ne") else (0, 1, 2)
            numbers = [
                number + step
                for operand in test.operands[1:]
                for number in _numbers(operand)
                for step in steps
            ]
            if numbers and (hint := _traced(test.operands[0], numbers)):
                found.setdefault(hint[0], {}).update(dict.fromkeys(n & ones(64) for n in hint[1]))
    return {argument: list(numbers) for argument, numbers in found.items()}


def _numbers(value: Value) -> Iterator[int]:
    if isinstance(value, Constant):
        yield from (number for number in value.elements if isinstance(number, int))


def _traced(value: Value, numbers: list[int]) -> tuple[Argument, list[int]] | None:
    """The argument from which a value comes, and what it must be for the value to be each of `numbers`."""
    for _ in range(_MAX_STEPS):
        if not isinstance(value, Instruction) or not value.operands:
            break
        other = next(_numbers(value.operands[-1]), None)
        if value.opcode in _KEEPS_VALUE:
            pass
        elif other is None:
            break
        elif value.opcode == "add":
            numbers = [number - other for number in numbers]
        elif value.opcode in ("lshr", "ashr"):
            numbers = [number << min(other, 63) for number in numbers]
        elif value.opcode == "and":
            # The other bits are most often flags of their own, so set none of them, and then some.
            numbers = [*numbers, other]
            numbers += [n | _SCATTERED_BITS * (other + n) >> 32 & ~other for n in numbers]
        else:
            break
        value = value.operands[0]
    return (value, numbers) if isinstance(value, Argument) else None
