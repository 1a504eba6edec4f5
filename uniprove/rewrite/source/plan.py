"""From the builds of a program to the edits that are right, pay and are proved in all of them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Protocol, TypeVar

from uniprove.errors import InputError
from uniprove.frontend.demangle import short_name
from uniprove.frontend.files import read_bytes
from uniprove.results import Cost
from uniprove.rewrite.costs import is_no_worse
from uniprove.rewrite.source.builds import Build
from uniprove.rewrite.source.checks import Proved, Trial, proofs, try_edits
from uniprove.rewrite.source.choice import Group, Measured, Subject, groups_of, paying
from uniprove.rewrite.source.probes import Sighting, sightings
from uniprove.rewrite.source.survey import Survey
from uniprove.rewrite.source.text import SourceText, Span

_Result = TypeVar("_Result")
_Key = tuple[int, frozenset[Span]]  # the number of a build, and the expressions to change in it


class Runner(Protocol):
    def __call__(self, work: Sequence[tuple[str, Callable[[], _Result]]]) -> list[_Result | InputError]:
        """Runs each piece of work, which is about the file that it names, perhaps in another process."""


class Plan:
    """`refusal` says why a file may not be edited."""

    def __init__(
        self,
        builds: Sequence[Build],
        surveys: Sequence[Survey],
        refusal: Callable[[str], str],
        run: Runner,
    ) -> None:
        self.builds, self.surveys = builds, surveys
        self._refusal, self._run = cache(refusal), run
        self.text = cache(lambda path: SourceText(read_bytes(path)))
        self.homes: dict[Span, set[Subject]] = {}  # the functions that hold each expression
        self.left: dict[Span, str] = {}  # those that would help some function, and why they stay as they are
        self.chosen = frozenset[Span]()
        self.costs: Measured = {}
        self.proofs: dict[Subject, Proved] = {}
        # A static kernel of a header is copied into files that never launch it.
        launched = {k.name for build in builds for k in build.user.host if k.launches and k.is_local}
        self._spare = [survey.idle & launched for survey in surveys]
        self._trials: dict[_Key, Trial | InputError] = {}
        self._proved: dict[_Key, dict[str, Proved | str] | InputError] = {}
        self._original: list[dict[str, Cost | str]] = [{} for _ in builds]

    def make(self, *, must_pay: bool) -> None:
        right = self._right(self._spans())
        groups = groups_of({span: self.homes[span] for span in right})
        self.chosen = paying(groups, self._measure) if must_pay else frozenset(right)
        self._leave(set(right) - self.chosen, "an edit does not improve the code; --all makes it anyway")
        # What is left after a round is checked again, so that the last check is of the very patch.
        while faults := self._faults(must_pay):
            for subject, fault in faults.items():
                cause = f"the edit is dropped: in {self._name(subject)}, {fault}"
                self._leave(self._behind(subject, groups), cause)
            self.chosen -= self.left.keys()

    def _spans(self) -> list[Span]:
        widths: dict[tuple[str, int, int], list[int]] = {}
        for expression in (expression for survey in self.surveys for expression in survey.expressions):
            text = self.text(expression.start.file)
            start, stop = (text.offset(end.line, end.column) for end in (expression.start, expression.stop))
            if text.can_wrap(start, stop, ends_in_macro=expression.ends_in_macro):
                widths.setdefault((expression.start.file, start, stop), []).append(expression.bits)
        # A template's own text has no type yet. The probes see any instance whose type is another.
        return sorted(Span(*key, max(bits)) for key, bits in widths.items() if any(bits))

    def _right(self, spans: Sequence[Span]) -> list[Span]:
        """Those that are uniform wherever they are compiled, and that LLVM needs to be told of."""
        numbers = {span: number for number, span in enumerate(spans)}
        seen: dict[Span, list[Sighting]] = {span: [] for span in spans}
        faults: dict[Span, str] = {}

        def probing(key: _Key) -> Callable[[], list[Sighting]]:
            texts = {
                f: self.text(f).probed({s: numbers[s] for s in own}) for f, own in by_file(key[1]).items()
            }
            return partial(sightings, self.builds[key[0]], texts)

        # A header that cannot be edited is probed for the sake of a note, and so only where it may help.
        asked = [
            frozenset(
                s
                for s in spans
                if s.file in build.files and (survey.expressions or not self._refusal(s.file))
            )
            if build.is_measured
            else frozenset()
            for build, survey in zip(self.builds, self.surveys, strict=True)
        ]
        for (number, _), found in self._each({}, enumerate(asked), probing).items():
            if isinstance(found, InputError):
                self.left |= dict.fromkeys(asked[number], f"it cannot be followed: {_first_line(found)}")
                continue
            for sighting in (each for each in found if each.function not in self._spare[number]):
                span, subject = spans[sighting.site], (number, sighting.function)
                seen[span].append(sighting)
                self.homes.setdefault(span, set()).add(subject)
                if sighting.function in self.surveys[number].patched:
                    faults[span] = f"{self._name(subject)} shares it, and has been patched before"
                elif not sighting.is_uniform:
                    faults.setdefault(span, f"it is not proved uniform in {self._name(subject)}")
        faults |= {span: refusal for span in spans if (refusal := self._refusal(span.file))} | self.left
        refused = {numbers[span] for span in faults}
        right = []
        for span in spans:
            own = seen[span]
            if span in faults and any(sighting.is_first for sighting in own):
                self.left[span] = faults[span]
            # Where an expression before it cannot be edited, as in a shared helper, it is the next best.
            elif span not in faults and any(each.is_first or each.follows & refused for each in own):
                right.append(span)
        return right

    def _measure(self, spans: frozenset[Span]) -> Measured:
        found: dict[Subject, tuple[Cost, Cost] | str] = {}
        for (number, own), trial in self._tried(self._held(spans)).items():
            if isinstance(trial, InputError):
                found |= self._blaming(number, own, trial)
                continue
            self._original[number] |= trial.before
            found |= {(number, name): _paired(trial.before[name], new) for name, new in trial.after.items()}
        return {subject: pair for subject, pair in found.items() if subject[1] not in self._spare[subject[0]]}

    def _faults(self, must_pay: bool) -> dict[Subject, str]:
        self.costs, self.proofs = self._measure(self.chosen), {}
        faults = {}
        for subject, pair in self.costs.items():
            if isinstance(pair, str) or (must_pay and not is_no_worse(pair[1], pair[0])):
                faults[subject] = pair if isinstance(pair, str) else "the code gets worse"
        if faults:
            return faults
        # Every build that reads an edited file is compiled, though it may use nothing that has changed.
        trials = self._tried([frozenset(s for s in self.chosen if s.file in b.files) for b in self.builds])
        compiled = {key: trial.ir for key, trial in trials.items() if isinstance(trial, Trial)}
        proved = self._each(
            self._proved,
            compiled,
            lambda key: partial(proofs, self.builds[key[0]], compiled[key], self._spare[key[0]]),
        )
        for (number, own), found in (trials | proved).items():
            outcomes = found.items() if isinstance(found, dict) else ()
            faults |= self._blaming(number, own, found) if isinstance(found, InputError) else {}
            faults |= {(number, name): fault for name, fault in outcomes if isinstance(fault, str)}
            self.proofs |= {(number, name): proof for name, proof in outcomes if isinstance(proof, Proved)}
        return faults

    def _tried(self, asked: Sequence[frozenset[Span]]) -> dict[_Key, Trial | InputError]:
        def work(key: _Key) -> Callable[[], Trial]:
            texts = {path: self.text(path).edited(own) for path, own in by_file(key[1]).items()}
            return partial(try_edits, self.builds[key[0]], texts, self._original[key[0]])

        return self._each(self._trials, enumerate(asked), work)

    def _behind(self, subject: Subject, groups: Sequence[Group]) -> set[Span]:
        """The edits that may be at fault in a function. There is always one."""
        holding = (group for group in groups if subject[1] in {name for _, name in group.subjects})
        read = {span for span in self.chosen if span.file in self.builds[subject[0]].files}
        return {span for group in holding for span in group.spans} & read or read

    def _held(self, spans: frozenset[Span]) -> list[frozenset[Span]]:
        """For each build, those that a function of it holds."""
        holders = {span: {number for number, _ in self.homes[span]} for span in spans}
        return [
            frozenset(span for span in spans if number in holders[span]) for number in range(len(self.builds))
        ]

    def _each(
        self,
        known: dict[_Key, _Result | InputError],
        asked: Iterable[_Key],
        work: Callable[[_Key], Callable[[], _Result]],
    ) -> dict[_Key, _Result | InputError]:
        """Does the work for each build that has spans, unless it has been done for the same ones."""
        keys = [key for key in asked if key[1]]
        new = [key for key in keys if key not in known]
        known.update(zip(new, self._run([(self.builds[key[0]].path, work(key)) for key in new]), strict=True))
        return {key: known[key] for key in keys}

    def _blaming(self, number: int, spans: Iterable[Span], error: InputError) -> dict[Subject, str]:
        holders = [subject for span in spans for subject in self.homes[span] if subject[0] == number]
        return dict.fromkeys(holders or [(number, "")], _first_line(error))

    def _leave(self, spans: Iterable[Span], reason: str) -> None:
        for span in spans:
            self.left.setdefault(span, reason)

    def _name(self, subject: Subject) -> str:
        build = self.builds[subject[0]]
        return f"{short_name(subject[1]) or os.path.relpath(build.path)} on {build.gpu}"


def by_file(spans: Iterable[Span]) -> dict[str, list[Span]]:
    found: dict[str, list[Span]] = {}
    for span in sorted(spans):
        found.setdefault(span.file, []).append(span)
    return found


def _paired(old: Cost | str, new: Cost | str) -> tuple[Cost, Cost] | str:
    return new if isinstance(new, str) else old if isinstance(old, str) else (old, new)


def _first_line(error: InputError) -> str:
    return " ".join(error.cause.splitlines()[:2])
