"""Shrinks a module for as long as its passes still get one function wrong.

`llvm-reduce` would start Python for each trial, which takes several times as long as a trial does here.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from uniprove.blame.edits import REDUCTIONS, Reduction, edited
from uniprove.blame.judge import Judge
from uniprove.blame.subject import Subject
from uniprove.errors import InputError

_MAX_TRIALS = 150


def reduce(subject: Subject, judge: Judge) -> list[Subject]:
    """Ever smaller subjects that the judge calls invalid; none if it does not call this one so."""
    with suppress(InputError):
        subject = _for_editing(subject, judge)
        # A file in which all lanes store to one address is smaller, but it shows the fault only by luck.
        for racing in (False, True):
            if (is_refuted := partial(_is_refuted_by_a_run, judge, racing))(subject):
                return _Reducer(subject, judge, is_refuted).run()
        if judge.refutation(subject.pair):
            return _Reducer(subject, judge, lambda trial: judge.refutation(trial.pair) is not None).run()
    return []


def reduce_while(subject: Subject, judge: Judge, shows_fault: Callable[[Subject], bool]) -> Subject:
    """For another kind of fault, such as a crash. The judge only keeps the time."""
    with suppress(InputError):
        if shows_fault(named := _for_editing(subject, judge)):
            return _Reducer(named, judge, shows_fault).run()[-1]
    return subject


def _is_refuted_by_a_run(judge: Judge, racing: bool, subject: Subject) -> bool:
    return judge.run_refutes(subject.pair, racing=racing)


def _for_editing(subject: Subject, judge: Judge) -> Subject:
    subject = replace(subject, pipeline=judge.timed(subject.pipeline)).exported()
    return subject.with_text(subject.module.source.text, "instnamer", "-strip-debug")


class _Reducer:
    def __init__(self, subject: Subject, judge: Judge, shows_fault: Callable[[Subject], bool]) -> None:
        self._found, self._judge, self._shows_fault = [subject], judge, shows_fault
        self._tried: set[tuple[str, str]] = set()

    def run(self) -> list[Subject]:
        known = 0
        while len(self._found) > known:
            known = len(self._found)
            for reduction in REDUCTIONS:
                self._apply(reduction)
        return self._found

    def _apply(self, reduction: Reduction) -> None:
        """Delta debugging: all of its edits at once, then each half, and so on."""
        edits = list(reduction.edits(self._found[-1]))
        size, start = len(edits), 0
        while edits and len(self._tried) < _MAX_TRIALS and not self._judge.is_out_of_time:
            if self._keeps(edited(self._found[-1], edits[start : start + size]), reduction.tidy):
                edits = list(reduction.edits(self._found[-1]))
            else:
                start += size
            if start >= len(edits):
                if size == 1:
                    return
                size, start = (min(size, len(edits)) + 1) // 2, 0

    def _keeps(self, text: str, tidy: str) -> bool:
        if (text, tidy) in self._tried:
            return False
        self._tried.add((text, tidy))
        best = self._found[-1]
        best = replace(best, pipeline=self._judge.timed(best.pipeline))
        with suppress(InputError):
            trial = best.with_text(text, f"function({tidy},instnamer),strip-dead-prototypes")
            if _size(trial) < _size(best) and self._shows_fault(trial):
                self._found.append(trial)
                return True
        return False


def _size(subject: Subject) -> tuple[int, int, int]:
    branches = sum(len(block.successors) for block in subject.function.blocks)
    return subject.module.size, branches, len(subject.module.source.text)
