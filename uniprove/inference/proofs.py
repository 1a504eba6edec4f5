"""Asking the prover whether a condition is sufficient, and whether it is necessary."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from uniprove.inference.subject import Subject
from uniprove.interpreter.samples import Sample
from uniprove.interpreter.shapes import allowed_shapes
from uniprove.ir.launch import Launch
from uniprove.prover.dataflow import Groundwork
from uniprove.prover.encoding import Encoding
from uniprove.prover.lane_pair import LanePair
from uniprove.prover.proof import BUDGET, Failure
from uniprove.prover.queries import Queries
from uniprove.prover.theory import ALL_GUARDS, Tactic
from uniprove.prover.uniformity import Prover
from uniprove.search.evidence import Evidence
from uniprove.semantics.program import Program
from uniprove.terms.arrays import Data
from uniprove.terms.term import Term

_MAX_CASES = 8
_QUICK_SHARE = 0.12


def sufficiency(
    subject: Subject, condition: str, queries: Queries, *, patient: bool = True
) -> Failure | None:
    """None if the value is uniform in every allowed launch that satisfies the condition.

    If `patient`, a query that is too hard is split into cases.
    """
    launch = subject.launch_assuming(condition)
    for size in launch.waves:
        part = replace(launch, waves=(size,))
        by_size = _cases_by_size(part) if patient else []
        outcome = _differing(subject, part, queries, share=_QUICK_SHARE if by_size else 1)
        if patient and outcome and outcome.reason == BUDGET:
            for case in by_size or _cases_by_alignment(part):
                narrowed = replace(part, assumptions=part.assumptions + subject.compile(case))
                if outcome := _differing(subject, narrowed, queries):
                    break
        if outcome:
            return outcome
    return None


def is_necessary(subject: Subject, condition: str, queries: Queries) -> bool:
    """Whether, in every allowed launch that breaks the condition, the grid's first two threads differ.

    Naming the lanes takes the existential quantifier out of the question, but misses some proofs.
    """
    instruction, launch = subject.instruction, subject.program.launch
    block = instruction.block
    assert block

    def goals(encoding: Encoding, pair: LanePair) -> list[Term]:
        running, (a, b) = encoding.running(block), pair.lanes
        differ = pair.first(running) & pair.second(running) & pair.differ(encoding.value(instruction, block))
        first_wave = [encoding.space.wave_index.eq(0), *(axis.block.eq(0) for axis in encoding.geometry.axes)]
        return [encoding.assumed, *first_wave, a.eq(0), b.eq(1), ~differ]

    if subject.program.flow.loops or not launch.all_lanes_enter:
        return False
    prover = _prover(subject, subject.launch_assuming(f"!({condition})"), queries)
    return not isinstance(
        prover.theory.refute(f"the first two threads agree unless {condition}", block, goals), Failure
    )


def reproduces(subject: Subject, sample: Sample) -> bool:
    evidence = Evidence(subject.program, [subject.instruction])
    evidence.replay(sample)
    return subject.instruction in evidence.witnesses


def _prover(subject: Subject, launch: Launch, queries: Queries) -> Prover:
    program = Program(subject.program.function, launch)
    return Prover(Groundwork(program, exact=False), queries, limits=ALL_GUARDS)


def _differing(subject: Subject, launch: Launch, queries: Queries, *, share: float = 1) -> Failure | None:
    prover, instruction = _prover(subject, launch, queries), subject.instruction
    outcome = prover.by_solver(instruction, Tactic(share=share))
    return outcome if isinstance(outcome, Failure) else None


def _cases_by_size(launch: Launch) -> list[str]:
    """A condition for each value of the block's row, plane or volume, if one of them has few.

    Knowing that number takes a multiplier out of the query. The launch has one wave size.
    """
    shapes = _unlisted_shapes(launch)
    values = {
        " * ".join(f"blockDim.{axis}" for axis in axes): np.unique(shapes[:, : len(axes)].prod(axis=1))
        for axes in ("xyz", "xy", "x")
    }
    few = [extent for extent in values if 1 < len(values[extent]) <= _MAX_CASES]
    extent = min(few, key=lambda extent: len(values[extent]), default=None)
    return [f"{extent} == {value}" for value in values[extent]] if extent else []


def _cases_by_alignment(launch: Launch) -> list[str]:
    """A condition for each power of two that a row can share with the wave size, if there are several."""
    size = launch.waves[0]
    shared = np.unique(np.gcd(_unlisted_shapes(launch)[:, 0], size)).tolist()
    cases = [f"blockDim.x % {min(2 * power, size)} == {power % size}" for power in shared]
    return cases if len(cases) > 1 else []


def _unlisted_shapes(launch: Launch) -> Data:
    """The prover takes listed shapes one by one already."""
    shapes = allowed_shapes(launch, launch.waves[0])
    return shapes if launch.blocks is None or launch.edges == "smaller" else shapes[:0]
