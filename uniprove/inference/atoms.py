"""The comparisons from which conditions are built, each with the rows of a table in which it holds."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

import numpy as np

from uniprove.inference.subject import Parameter
from uniprove.inference.table import Table
from uniprove.terms.arrays import Data

Rows = int  # a set of a table's rows: bit n stands for row n

_RELATIONS: dict[str, Callable[[Data, Data], Data]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
}
_OPPOSITES = {"==": "!=", "!=": "==", "<=": ">", ">": "<=", ">=": "<", "<": ">="}
_MAX_CONSTANTS = 6
_FEW_ROWS = 64


def as_rows(flags: Data) -> Rows:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def as_flags(rows: Rows, count: int) -> Data:
    packed = np.frombuffer(rows.to_bytes(-(-count // 8), "little"), np.uint8)
    return np.unpackbits(packed, count=count, bitorder="little").view(bool)


@dataclass(frozen=True, eq=False)
class Atom:
    left: str
    relation: str
    right: str
    cost: int  # how much it asks of a reader; arbitrary numbers ask more than names
    flags: Data
    is_hard: bool = False  # for the solver

    @property
    def text(self) -> str:
        return f"{self.left} {self.relation} {self.right}"

    @property
    def negated_text(self) -> str:
        return f"{self.left} {_OPPOSITES[self.relation]} {self.right}"

    @cached_property
    def rows(self) -> Rows:
        return as_rows(self.flags)


@dataclass(frozen=True)
class _Quantity:
    """A C expression and its value in each row. A product may stand only where it needs no parentheses."""

    text: str
    values: Data
    cost: int = 2

    def __mul__(self, other: _Quantity) -> _Quantity:
        return _Quantity(f"{self.text} * {other.text}", self.values * other.values, self.cost + other.cost)

    def compared(self, relation: str, other: _Quantity, *, is_hard: bool = False) -> Atom:
        flags = _RELATIONS[relation](self.values, other.values)
        cost = self.cost + other.cost + (relation == "!=")
        return Atom(self.text, relation, other.text, cost, flags, is_hard)

    def leaves(self, remainder: int, divisor: _Quantity) -> Atom:
        text = f"{self.text} % " + (f"({divisor.text})" if " " in divisor.text else divisor.text)
        flags = self.values % divisor.values == remainder
        return Atom(text, "==", str(remainder), self.cost + divisor.cost + 3 * remainder, flags)


def _number(value: int) -> _Quantity:
    return _Quantity(str(value), value, 1 if value in (0, 1) else 3)


def shape_atoms(table: Table) -> list[Atom]:
    return _distinct(_about_shapes(table))


def launch_atoms(table: Table) -> list[Atom]:
    """Those about shapes, and those about the grid and the arguments that the value reads."""
    return _distinct([*_about_shapes(table), *_about_grids(table), *_about_arguments(table)])


def _distinct(atoms: Iterable[Atom]) -> list[Atom]:
    """Cheapest first, and of those that the table cannot tell apart only the first."""
    found: dict[Rows, Atom] = {}
    for atom in sorted(atoms, key=lambda atom: atom.cost):
        if atom.rows and not atom.flags.all():
            found.setdefault(atom.rows, atom)
    return list(found.values())


def _wave_size(table: Table, dtype: type) -> _Quantity:
    return _Quantity("warpSize", table.rows["size"].astype(dtype))


def _extents(table: Table, dtype: type) -> list[_Quantity]:
    """Each dimension of the block, and each product of them."""
    sizes = table.rows["enqueued"].T.astype(dtype, order="C")
    x, y, z = (_Quantity(f"blockDim.{axis}", size) for axis, size in zip("xyz", sizes, strict=True))
    return [x, y, z, x * y, y * z, x * z, x * y * z]


def _about_shapes(table: Table) -> Iterator[Atom]:
    wave, extents = _wave_size(table, np.int32), _extents(table, np.int32)
    most = table.subject.program.launch.max_threads
    mentioned = [number for number in table.subject.constants if number < most][:_MAX_CONSTANTS]
    powers = [1 << exponent for exponent in range(1, most.bit_length() - 1)]
    bounds = {1, 3, *powers, *mentioned, *(number + 1 for number in mentioned)}
    # A few listed shapes can be told apart in many ways, and only the plain ones mean anything.
    is_large = len(table.rows) > _FEW_ROWS
    usual = (2, 4, 8, 16) if is_large else ()
    factors = [_number(n) for n in sorted({*usual, *(n for n in mentioned if n < 32)})]
    for extent in extents:
        yield extent.leaves(0, wave)
        yield wave.leaves(0, extent)
        yield extent.leaves(1, wave)
        yield from (extent.compared(relation, wave) for relation in ("<=", ">=", "=="))
        yield from (extent.compared(relation, _number(1)) for relation in ("==", ">"))
        for factor in factors:
            yield (extent * factor).leaves(0, wave)
            yield extent.leaves(0, factor * wave)
            yield (factor * wave).leaves(0, extent)
            yield extent.compared("<=", factor * wave)
            yield from ((extent * factor).compared(relation, wave) for relation in ("<=", ">="))
        # Besides these, the last value before the first that diverges, which may be any number.
        for bound in map(_number, sorted({*bounds, int(extent.values[table.refuted].min(initial=most)) - 1})):
            yield from (extent.compared(relation, bound) for relation in ("<=", ">=", "=="))
        for divisor in map(_number, sorted({*powers, *mentioned})):
            yield extent.leaves(0, divisor)
            yield divisor.leaves(0, extent)
    x, y, z, plane, rows, *_ = extents
    for stride, count in ((x, y), (x, rows), (plane, z)) if is_large else ():
        last_start = stride * _Quantity(f"({count.text} - 1)", count.values - 1, count.cost + 1)
        yield from (last_start.compared("<", bound) for bound in (wave, *map(_number, mentioned)))
    for first, second in combinations((x, y, z), 2):
        yield from (first.compared(relation, second) for relation in ("<=", ">=", "=="))
    yield from (wave.compared("==", _number(size)) for size in table.subject.program.launch.waves)


def _about_grids(table: Table) -> Iterator[Atom]:
    extents, axes = _extents(table, np.uint64), table.subject.prover.reads.grid_axes
    for axis in axes:
        blocks = _Quantity(f"gridDim.{'xyz'[axis]}", table.rows["full_blocks"][:, axis])
        yield blocks.compared("==", _number(1))
        limits = {1 << exponent for exponent in range(1, 32)}
        for extent in (extents[axis], extents[-1]):
            wide = _Quantity(f"(size_t){blocks.text}", blocks.values) * extent
            yield from (wide.compared("<=", _number(1 << bits), is_hard=True) for bits in (15, 16, 31, 32))
            if len(sizes := np.unique(extent.values).tolist()) <= _MAX_CONSTANTS:
                limits |= {2**bits // size for size in sizes for bits in (31, 32)}
        yield from (blocks.compared("<=", _number(limit)) for limit in sorted(limits))


def _about_arguments(table: Table) -> Iterator[Atom]:
    parameters, wave = table.subject.used, _wave_size(table, np.int64)
    x, y, z, plane, _, _, volume = _extents(table, np.int64)
    mentioned = table.subject.constants[:_MAX_CONSTANTS]
    numbers = sorted({*range(11), *(1 << exponent for exponent in range(4, 31)), *mentioned})
    for parameter in parameters:
        value, converted = _argument(table, parameter)
        if parameter.argument.type.bits == 1:
            yield from (value.compared(relation, _number(0)) for relation in ("==", "!="))
            continue
        yield value.leaves(0, wave)
        yield from (converted.leaves(0, extent) for extent in (x, plane))
        yield (converted * x).leaves(0, wave)
        yield from (value.compared(relation, wave) for relation in ("<=", ">="))
        for extent in (x, y, z, plane, volume):
            yield from (converted.compared(relation, extent) for relation in (">=", "==", "<=", ">"))
        for number in map(_number, numbers):
            yield from (value.compared(relation, number) for relation in (">=", "<=", "==", "<", ">"))
            if 1 < number.values <= 1024:
                yield value.leaves(0, number)
    for first, second in permutations(parameters, 2):
        if first.signed == second.signed:
            a, b = _argument(table, first)[0], _argument(table, second)[0]
            yield from (a.compared(relation, b) for relation in ("<=", "=="))


def _argument(table: Table, parameter: Parameter) -> tuple[_Quantity, _Quantity]:
    """Its own value, and its value once C has converted it to meet an unsigned int."""
    bits = table.rows["arguments"][:, table.subject.column(parameter), 0]
    spare = 64 - parameter.argument.type.bits
    if parameter.signed:
        values = (bits << np.uint64(spare)).view(np.int64) >> spare
    else:  # the few values that do not fit keep their low bits, and stay large
        fitting = np.where(bits >> np.uint64(63), bits ^ np.uint64(2**63) | np.uint64(2**62), bits)
        values = fitting.astype(np.int64)
    return _Quantity(parameter.text, values), _Quantity(parameter.text, values % 2**32 if spare else values)
