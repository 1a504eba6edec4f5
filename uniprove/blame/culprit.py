"""Finds the first pass of a pipeline whose output does not refine its input."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from uniprove.blame.judge import Judge
from uniprove.blame.steps import Step, tracings_of
from uniprove.blame.subject import Subject
from uniprove.errors import InputError
from uniprove.frontend.opt import pass_elements
from uniprove.frontend.pairs import Pair, pair_named
from uniprove.interpreter.samples import Sample


@dataclass(frozen=True)
class Culprit:
    pass_name: str
    alone: tuple[Subject, ...]  # that pass by itself on its input, which may or may not go wrong again
    step: Pair | None = None  # its input and its output, unless it is the only pass


def first_at_fault(subject: Subject, judge: Judge, witness: Sample | None = None) -> Culprit | None:
    """For a subject that is invalid, perhaps on `witness`. None if no single step is shown to be."""
    if name := _only_pass(subject):
        return Culprit(name, (subject,))
    timed = replace(subject, pipeline=judge.timed(subject.pipeline))
    return next(filter(None, (_among(steps, subject, judge, witness) for steps in tracings_of(timed))), None)


def _among(steps: Sequence[Step], subject: Subject, judge: Judge, witness: Sample | None) -> Culprit | None:
    def between(first: int, last: int) -> Pair | None:
        """From the input of one step to the output of another."""
        with suppress(InputError):
            before = steps[first - 1].module if first else subject.module
            return pair_named(before, subject.name, steps[last].module)
        return None

    def culprit(index: int, pair: Pair) -> Culprit:
        alone = (Subject(pair.source_module, subject.name, pipeline) for pipeline in steps[index].alone)
        return Culprit(steps[index].pass_name, tuple(alone), pair)

    def is_invalid(pair: Pair | None) -> bool:
        return pair is not None and not judge.is_out_of_time and judge.refutation(pair) is not None

    # Refinement is transitive, so an input on which the whole fails makes some step fail.
    for index in range(len(steps)):
        if judge.is_out_of_time:
            return None
        if (pair := between(index, index)) and judge.run_refutes(pair, witness):
            return culprit(index, pair)
    # Where the source has choices, only the solver can tell, and it is too slow to ask about each step.
    index = bisect_left(range(len(steps) - 1), True, key=lambda last: is_invalid(between(0, last)))
    pair = between(index, index) if steps else None
    return culprit(index, pair) if pair and is_invalid(pair) else None


def _only_pass(subject: Subject) -> str:
    """The name of the pass, if the pipeline has one and that is not a level such as `default<O3>`."""
    elements = pass_elements(subject.pipeline.passes)
    return elements[0].partition("<")[0] if len(elements) == 1 and "<O" not in elements[0] else ""
