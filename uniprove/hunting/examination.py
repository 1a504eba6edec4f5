"""From a suspect to a reduced file, which is checked again as a user would check it."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import get_args

from uniprove.blame import Judge, Subject, first_at_fault, reduce
from uniprove.blame.pair_file import commented, counterexample_lines
from uniprove.blame.reducer import reduce_while
from uniprove.blame.whole_module import standing_alone
from uniprove.errors import InputError
from uniprove.frontend.facts import UserFacts
from uniprove.frontend.load import read_module
from uniprove.frontend.opt import Pipeline
from uniprove.frontend.opt_catalogue import catalogue_of
from uniprove.frontend.pairs import Pair, pairs_changed_by
from uniprove.hunting.failures import HANG, failure_on
from uniprove.hunting.folds import Fold, essential_fold, operations_in
from uniprove.hunting.model import Question, Reduced, Suspect
from uniprove.results import Reproducer, RewriteResult, Rule

_MAY_BE_POISON = re.compile(r"(?<!noundef)( %[\w.]+[,)])")


def examine(question: Question, suspect: Suspect) -> Reduced | str:
    """Or why it is no finding."""
    candidate = suspect.candidate
    subject = Subject(read_module(candidate.source), candidate.name, question.pipeline)
    if suspect.fold.failure:
        return _crash(question, suspect, subject)
    with suppress(InputError):
        subject = subject.with_text(candidate.text)
        for reduced in _reductions(question, suspect, subject):
            if found := _confirmed(question, suspect, reduced):
                return found
    return "verify does not confirm them by themselves"


def _reductions(question: Question, suspect: Suspect, subject: Subject) -> Iterator[Subject]:
    """The best first. Each is to fail under the whole pipeline, where an earlier pass may hide the fault."""

    def judge() -> Judge:
        return Judge(UserFacts(), question.effort, suspect.rests_on)

    subject = _without_poison(subject, judge())
    culprit = first_at_fault(subject, judge())
    alone = culprit.alone[:1] if culprit else ()
    for start in [*(it for it in alone if it is not subject), subject]:
        found = reduce(start, judge())
        # The smallest was judged by runs alone, so `verify` may yet disagree.
        for reduced in found[-1:] + found[:-1][:1] * (start is subject):
            yield replace(reduced, pipeline=question.pipeline)


def _without_poison(subject: Subject, judge: Judge) -> Subject:
    """With `noundef` arguments, if the fault is still there: the plainest counterexample is the best."""
    text, start = subject.module.source.text, subject.function.span[0]
    end = text.index("\n", start)
    with suppress(InputError):
        trial = subject.with_text(
            text[:start] + _MAY_BE_POISON.sub(r" noundef\1", text[start:end]) + text[end:]
        )
        return trial if judge.run_refutes(trial.pair) else subject
    return subject


def _confirmed(question: Question, suspect: Suspect, subject: Subject) -> Reduced | None:
    pairs = pairs_changed_by(subject.module.source, subject.pipeline).pairs
    pair = next((it for it in pairs if it.name == subject.name), None)
    if not (pair and (result := Judge(UserFacts(), question.effort, get_args(Rule)).refutation(pair))):
        return None
    judge = Judge(UserFacts(), question.effort, result.rests_on)
    if isinstance(standing_alone(subject, pair, judge, None), str):
        return None
    culprit = first_at_fault(subject, judge)
    pass_name, step = (culprit.pass_name, culprit.step or pair) if culprit else ("", pair)
    fold = essential_fold(pass_name, step)
    heading = _heading(question, suspect, _told(question, fold, pair, result))
    reproducer = _reproducer(suspect, subject, heading)
    return Reduced(fold, replace(reproducer, rests_on=result.rests_on, counterexample=result.counterexample))


def _told(question: Question, fold: Fold, pair: Pair, result: RewriteResult) -> Iterator[str]:
    yield f"In {_version(question.pipeline)}, this gives the code below, which does not refine the function."
    if fold.pass_name:
        yield f"The first pass at fault is {fold.pass_name}."
    yield ""
    body = pair.target_module.source.text[slice(*pair.target.span)].splitlines()[1:-1]
    yield from (f"  {line.partition(';')[0]}" for line in body if line)
    yield ""
    yield from counterexample_lines(result, "the source", "the target")
    yield ""
    opt = ["--opt", question.opt] if question.opt else []
    check = ["uniprove", "verify", "FILE", "--passes", question.pipeline.passes, *opt]
    yield f"To check it: {shlex.join(check)}"


def _crash(question: Question, suspect: Suspect, subject: Subject) -> Reduced | str:
    fold = suspect.fold

    def fails_alike(trial: Subject) -> bool:
        return failure_on(trial.module.source, trial.pipeline) == (fold.pass_name, fold.failure)

    if not fails_alike(subject):
        return "opt does not fail on them again"
    if fold.failure != HANG:  # there, each trial that keeps the fault would take the whole time limit
        subject = reduce_while(subject, Judge(UserFacts(), question.effort, ()), fails_alike)
    where = f" in {fold.pass_name}" if fold.pass_name else ""
    told = [f"In {_version(question.pipeline)}, opt fails on this{where}: {fold.failure}"]
    reproducer = _reproducer(suspect, subject, _heading(question, suspect, told))
    return Reduced(replace(fold, among=operations_in(subject.function)), reproducer)


def _heading(question: Question, suspect: Suspect, told: Iterable[str]) -> list[str]:
    run_line = f"RUN: opt {shlex.join(question.pipeline.words)} -S %s"
    return [run_line, "", *told, f"It is reduced from {suspect.candidate.origin} of: {question.command}"]


def _reproducer(suspect: Suspect, subject: Subject, heading: list[str]) -> Reproducer:
    function = subject.function
    text = commented(heading, subject.module.source.text)
    gpu = function.attributes.get("target-cpu", "")
    return Reproducer(text, suspect.candidate.origin, gpu, tuple(sorted(operations_in(function))))


def _version(pipeline: Pipeline) -> str:
    return catalogue_of(pipeline.program).version
