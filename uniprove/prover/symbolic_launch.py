"""A launch as terms: its sizes and ids, and the constraints that tie them to the lane."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, starmap

from uniprove.interpreter.shapes import Case, allowed_shapes
from uniprove.ir.launch import Launch
from uniprove.semantics.effects import Scope
from uniprove.semantics.geometry import Axis, Geometry
from uniprove.terms.lemmas import Justification, carry_facts
from uniprove.terms.packing import WholeWavesRule, is_placed, is_within
from uniprove.terms.polynomial import Packing
from uniprove.terms.term import Term, Terms

_AXES = "xyz"


def _with_axioms(variable: Term, axioms: Callable[[bool], Iterable[Term]]) -> Term:
    if variable.op == "apply":
        variable.symbol.axioms = axioms
    return variable


class SymbolicLaunch:
    """Constraints are axioms of the variables, so a query holds only those that bear on it.

    The formal `terms.lane` names a thread of the scope. In a block, its high bits are the thread's wave.
    """

    def __init__(self, launch: Launch, case: Case, scope: Scope = Scope.WAVE) -> None:
        self.launch, self.case, self.scope = launch, case, scope
        lane_bits, last_wave = case.size.bit_length() - 1, (case.most_threads - 1) // case.size
        wave_bits = (last_wave if launch.packed else case.most_threads).bit_length() * (scope is Scope.BLOCK)
        self.terms = terms = Terms(lane_bits + wave_bits)
        lane = terms.lane.low(lane_bits)
        self._narrow = max(case.most_threads, case.size).bit_length()  # holds any size or linear id
        sizes = [self._size(d) for d in range(3)]
        self.axes = tuple(self._axis(d, size) for d, size in enumerate(sizes))
        self._strides = [axis.enqueued if case.holes else axis.actual for axis in self.axes]
        self.wave_index = (
            terms.lane.extract(lane_bits, wave_bits) if wave_bits else self._bounded("wave.index", last_wave)
        )
        self._linear = self.wave_index.concat(lane)
        self._packing: Packing | None = None
        # Without packing, nothing says which lanes a small block leaves empty.
        is_full = launch.all_lanes_enter and launch.packed
        self.present = terms.true if is_full else terms.fresh("is.active", 1, terms.lane)
        self.thread = self._packed_ids() if launch.packed else [self._loose_id(d) for d in range(3)]
        self.entered = self.present & self._exists() if launch.packed else self.present
        thread = tuple(word.resize(32) for word in self.thread)
        self.geometry = Geometry(case.size, lane, self.axes, thread, case.permutes_in_halves)

    def packings(self, lanes: Iterable[Term]) -> list[Packing]:
        if not (packing := self._packing):
            return []
        at = self.terms.at
        return [
            Packing(tuple(at(word, lane) for word in packing.ids), packing.sizes, at(packing.linear, lane))
            for lane in lanes
        ]

    def wave_facts(
        self, roots: Sequence[Term], lanes: Sequence[Term]
    ) -> tuple[list[Term], list[Justification]]:
        """Lemmas for a query about `roots`, on what two lanes of a wave have in common."""
        size, lane_bits = self.case.size, self.case.size.bit_length() - 1
        facts, rules = carry_facts(roots, lane_bits)
        # Each rule holds for any shape, but is of use only if all the shapes meet its condition.
        x, y, _ = allowed_shapes(self.launch, size).T
        axes = next((n for n, span in enumerate((x, x * y), 1) if not (span & size - 1).any()), None)
        if axes and self._packing:
            rule = WholeWavesRule(axes, lane_bits, self.case.most_threads, self._narrow)
            facts += starmap(rule.instance, combinations(self.packings(lanes), 2))
            rules.append(rule)
        return facts, rules

    def threads(self, sizes: Iterable[Term]) -> Term:
        x, y, z = (size.resize(self._narrow).zext(3 * self._narrow) for size in sizes)
        return x.product(y).product(z)

    def _bounded(self, name: str, upper: int, *parameters: Term) -> Term:
        return self.terms.fresh(name, max(upper.bit_length(), 1), *parameters, upper=upper)

    def _size(self, d: int) -> Term:
        if self.case.lowest[d] == self.case.highest[d]:
            return self.terms.constant(self.case.lowest[d], 16)
        return _with_axioms(
            self._bounded(f"blockDim.{_AXES[d]}", self.case.highest[d]), self._shape_facts
        ).zext(16)

    def _shape_facts(self, thorough: bool) -> Iterable[Term]:
        sizes = [axis.enqueued for axis in self.axes]
        yield from (~size.ult(least) for size, least in zip(sizes, self.case.lowest, strict=True))
        fits, threads = is_within(sizes, self.case.most_threads, self._narrow)
        yield fits
        if self.launch.edges != "smaller":
            yield ~threads.ult(self.launch.min_threads)

    def _axis(self, d: int, size: Term) -> Axis[Term]:
        terms, name, launch = self.terms, _AXES[d], self.launch

        def facts(thorough: bool) -> list[Term]:
            found = [axis.holds_block()]
            if thorough:
                found.append(axis.within_limits(launch, d))
                if launch.code_object < 5 and launch.counts_work_items:
                    found.append(axis.ends_with_block())  # from which code works out the block's real size
            return found

        most, partial = launch.max_grid[d], launch.edges == "partial"
        if launch.counts_work_items:
            most = min(most, -(-(2**32 - 1) // self.case.lowest[d]))
        remainder = self._bounded(f"edgeDim.{name}", size.upper - 1 if partial else 0)
        full_blocks = terms.fresh(f"gridDim.{name}", 32, upper=most)
        block = terms.fresh(f"blockIdx.{name}", 32, upper=most - 1)
        for variable in (remainder, full_blocks, block):
            _with_axioms(variable, facts)
        if remainder.value == 0:
            terms.below.add((block, full_blocks))
        axis = Axis(size, remainder.zext(16), full_blocks, block, terms.fresh(f"globalOffset.{name}", 64))
        return axis

    def _loose_id(self, d: int) -> Term:
        word = self._bounded(f"threadIdx.{_AXES[d]}", self.case.highest[d] - 1, self.terms.lane)
        return _with_axioms(word, lambda _: [word.zext(16).ult(self.axes[d].actual)])

    def _packed_ids(self) -> list[Term]:
        linear, zero = self._linear.resize(self._narrow), self.terms.constant(0, self._narrow)
        spans = [high > 1 for high in self.case.highest]
        across, down, _ = (stride.value for stride in self._strides)
        if sum(spans) < 2:
            return [self._linear if spanned else zero for spanned in spans]
        if across and down:
            return [linear % across, linear // across % down, linear // (across * down) if spans[2] else zero]
        ids = [
            self._bounded(f"threadIdx.{_AXES[d]}", self.case.highest[d] - 1, self.terms.lane)
            for d in range(3)
        ]
        self._packing = packing = Packing(tuple(ids), tuple(self._strides), self._linear)

        def facts(thorough: bool) -> list[Term]:
            placed = is_placed(packing, self._narrow)
            return [self._in_block().implies(placed)]

        return [_with_axioms(word, facts) for word in ids]

    def _in_block(self) -> Term:
        x, y, z = (stride.resize(self._narrow) for stride in self._strides)
        return self._linear.resize(self._narrow).ult(x.product(y).product(z))

    def _exists(self) -> Term:
        inside = (word.resize(16).ult(axis.actual) for word, axis in zip(self.thread, self.axes, strict=True))
        return self._in_block() & self.terms.all(inside) if self.case.holes else self._in_block()
