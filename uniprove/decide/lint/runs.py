"""What runs of whole blocks have shown of a kernel's requirements, shape by shape."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property
from math import prod

import numpy as np

from uniprove.decide.lint.allowance import Allowance
from uniprove.interpreter.blocks.runs import BlockRun
from uniprove.interpreter.blocks.slices import bearing_on_sites
from uniprove.interpreter.blocks.stores import junk_that_matters
from uniprove.interpreter.blocks.violations import Violation, Violations
from uniprove.interpreter.samples import Sample
from uniprove.ir.launch import Shape
from uniprove.ir.model import Value
from uniprove.prover.lint.kernel import Kernel
from uniprove.search.blocks import Blocks, axes_read, reshaped, usual_shapes
from uniprove.semantics.requirements import Kind, Requirement

_TRIES = 3  # of the blocks of one shape that look wrong at one site
_MAX_SUSPECTS = 24
_FEW_THREADS = 256  # the time that a run takes grows with its threads
_TO_REACH = 4  # blocks, in a round that only has to reach the sites
_SHAPES_FOR_A_MODEL = 3
_INPUTS_TO_VARY = 4
_FAR = 2**20  # blocks; from there on, an index may overflow in a larger shape


class Findings:
    def __init__(self, kernel: Kernel, allowance: Allowance, allowed: Sequence[Sample]) -> None:
        """The `allowed` samples meet the launch's assumptions."""
        self._kernel, self._allowance, self._allowed = kernel, allowance, allowed
        self._fuel = allowance.running
        self.violations: dict[Requirement, dict[Shape, Violation]] = {it: {} for it in kernel.requirements}
        self.reached: dict[Requirement, dict[Shape, None]] = {it: {} for it in kernel.requirements}

    def sample(self, sought: Collection[Requirement], models: Sequence[Sample] | None = None) -> None:
        """Run random blocks of the usual shapes and, in a second round, the solver's models."""
        is_thorough = (sought or models is not None) and self._allowance.searches
        count = self._allowance.blocks if is_thorough else _TO_REACH
        for size, shapes in self._shapes.items():
            small = [it for it in shapes if prod(it) <= _FEW_THREADS] or shapes
            drawn = self._blocks.draw(size, [small[n % len(small)] for n in range(count)]) if small else []
            own = [it for it in models or () if it.size == size]
            if self._kernel.launch.blocks is None:
                near = (it for it in own if max(it.block) < _FAR)
                own = [reshaped(it, shape) for it in near for shape in small[:_SHAPES_FOR_A_MODEL]]
            self.run([*drawn, *own], sought)

    def vary_shapes(self, sought: Collection[Requirement]) -> None:
        """Give each shape the inputs that broke a requirement in another."""
        found = (next(iter(self.violations[it].values()), None) for it in sought)
        for sample in list(dict.fromkeys(it.sample for it in found if it))[:_INPUTS_TO_VARY]:
            self.run([reshaped(sample, shape) for shape in self._shapes[sample.size]], sought)

    def good_shapes(self, requirement: Requirement) -> list[Shape]:
        """Those that have reached it and never broken it, and that someone might launch."""
        bad, size = self.violations[requirement], max(self._kernel.launch.waves)
        return [
            shape
            for shape in self.reached[requirement]
            if shape not in bad and not prod(shape) % size and all(shape[axis] > 1 for axis in self._axes)
        ]

    def run(self, blocks: Sequence[Sample], sought: Collection[Requirement]) -> None:
        kernel = self._kernel
        if kernel.refusal or kernel.changes_parameters or not kernel.launch.packed:
            return  # the interpreter would not do what the hardware does
        for size in {block.size for block in blocks}:
            self._run([block for block in blocks if block.size == size], sought)

    def _run(self, blocks: Sequence[Sample], sought: Collection[Requirement]) -> None:
        kernel, suspects = self._kernel, list[tuple[Requirement, Sample, int]]()
        seen = Violations(BlockRun(kernel, kernel.requirements, blocks, fuel=self._fuel, needed=self._needed))
        for requirement, flags in seen.reached.items():
            self.reached[requirement] |= {blocks[n].enqueued: None for n in np.flatnonzero(flags).tolist()}
        for requirement in sought:
            tries: dict[Shape, int] = {}
            for number in seen.suspected(requirement):
                shape = blocks[number].enqueued
                known = self.violations[requirement].get(shape)
                tries[shape] = tries.get(shape, 0) + 1
                if (known and known.level == "error") or tries[shape] > _TRIES:
                    continue
                if requirement.kind is Kind.LANE_READ:
                    suspects.append((requirement, blocks[number], tries[shape]))
                elif found := seen.of(requirement, number):
                    self._keep(requirement, found)
        chosen = [(it, block) for it, block, _ in sorted(suspects, key=lambda it: it[2])[:_MAX_SUSPECTS]]
        for requirement, found in junk_that_matters(kernel, kernel.requirements, chosen, self._fuel):
            self._keep(requirement, found)

    @cached_property
    def _shapes(self) -> dict[int, list[Shape]]:
        return {size: usual_shapes(self._kernel, size) for size in self._kernel.launch.waves}

    @cached_property
    def _axes(self) -> list[int]:
        return axes_read(self._kernel)

    @cached_property
    def _blocks(self) -> Blocks:
        return Blocks(self._kernel, self._allowed)

    @cached_property
    def _needed(self) -> set[Value]:
        return bearing_on_sites(self._kernel, self._kernel.requirements)

    def _keep(self, requirement: Requirement, found: Violation) -> None:
        known = self.violations[requirement].setdefault(found.sample.enqueued, found)
        if (known.level, found.level) == ("warning", "error"):
            self.violations[requirement][found.sample.enqueued] = found
