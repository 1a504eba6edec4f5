"""What runs of whole blocks have shown of a kernel's requirements, shape by shape."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from uniprove.interpreter.blocks.runs import BlockRun
from uniprove.interpreter.blocks.slices import bearing_on_sites
from uniprove.interpreter.blocks.stores import junk_that_matters
from uniprove.interpreter.blocks.violations import Violation, Violations
from uniprove.interpreter.samples import Sample
from uniprove.ir.launch import Shape
from uniprove.ir.model import Value
from uniprove.prover.lint.kernel import Kernel
from uniprove.semantics.requirements import Kind, Requirement

_TRIES = 3  # of the blocks of one shape that look wrong at one site
_MAX_SUSPECTS = 24


class Findings:
    def __init__(self, kernel: Kernel, fuel: int) -> None:
        self._kernel, self._fuel = kernel, fuel
        self.violations: dict[Requirement, dict[Shape, Violation]] = {it: {} for it in kernel.requirements}
        self.reached: dict[Requirement, dict[Shape, None]] = {it: {} for it in kernel.requirements}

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
    def _needed(self) -> set[Value]:
        return bearing_on_sites(self._kernel, self._kernel.requirements)

    def _keep(self, requirement: Requirement, found: Violation) -> None:
        known = self.violations[requirement].setdefault(found.sample.enqueued, found)
        if (known.level, found.level) == ("warning", "error"):
            self.violations[requirement][found.sample.enqueued] = found
