"""The result of `verify` for a function that a pipeline has changed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from uniprove.blame.culprit import first_at_fault
from uniprove.blame.judge import Judge
from uniprove.blame.pair_file import pair_file
from uniprove.blame.reducer import reduce
from uniprove.blame.subject import Subject
from uniprove.blame.whole_module import standing_alone
from uniprove.decide.rewrites import verify_with_witness
from uniprove.errors import InputError
from uniprove.frontend.facts import UserFacts
from uniprove.frontend.opt import Pipeline
from uniprove.frontend.pairs import Pair
from uniprove.options import Effort
from uniprove.results import Blame, RewriteResult


def verify_and_blame(
    pair: Pair, pipeline: Pipeline, user: UserFacts, effort: Effort, *, reducing: bool = False
) -> RewriteResult:
    """If it is `invalid`, it names the pass at fault and, with `reducing`, holds a reduced file's text."""
    result, witness = verify_with_witness(pair, user, effort, passes=pipeline.passes)
    if result.verdict != "invalid":
        return result
    judge = Judge(user, effort, result.rests_on)
    subject = standing_alone(Subject(pair.source_module, pair.name, pipeline), pair, judge, witness)
    if isinstance(subject, str):
        return RewriteResult(result.file, result.name, "unknown", result.place, result.assumptions, subject)
    try:
        culprit = first_at_fault(subject, judge, witness)
    except InputError as error:
        culprit, why = None, error.cause.splitlines()[0].rstrip(":")
    else:
        why = "the time for it ran out" if judge.is_out_of_time else "no single step was shown to be wrong"
    notes = [] if culprit else [f"no pass is blamed: {why}"]
    text = ""
    if reducing:
        # With none of the user's facts, so that the file stands by itself.
        judge = Judge(UserFacts(), effort, result.rests_on)
        text = next(_reduced_files([*(culprit.alone if culprit else ()), subject], judge), "")
        if not text:
            notes.append("no reduced file: the fault was not found again in a file by itself")
        elif judge.is_out_of_time:
            notes.append("the time to reduce it ran out; a longer --timeout gives more")
    blame = Blame(culprit.pass_name if culprit else "", reduced_text=text) if culprit or text else None
    return replace(result, blame=blame, notes=(*result.notes, *notes))


def _reduced_files(subjects: list[Subject], judge: Judge) -> Iterator[str]:
    for subject in subjects:
        found = reduce(subject, judge)
        # The smallest was judged by runs alone, so `verify` may yet disagree.
        for reduced in found[-1:] + found[:-1][:1]:
            with suppress(InputError):
                if text := pair_file(reduced, judge):
                    yield text
        if judge.is_out_of_time:
            return
