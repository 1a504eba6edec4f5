"""From the builds of a program to the edits that are right, pay and are proved in all of them."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any, Protocol, TypeVar

from uniprove.errors import InputError
from uniprove.frontend.demangle import short_name
from uniprove.frontend.files import read_bytes
from uniprove.results import Cost
from uniprove.rewrite.costs import is_no_worse
from uniprove.rewrite.source import checks
from uniprove.rewrite.source.builds import Build
from uniprove.rewrite.source.checks import Proved
from uniprove.rewrite.source.choice import Group, Measured, Subject, groups_of, paying
from uniprove.rewrite.source.probes import Sighting, sightings
from uniprove.rewrite.source.survey import Survey
from uniprove.rewrite.source.text import SourceText, Span

_Result = TypeVar("_Result")


class Runner(Protocol):
    def __call__(self, work: Sequence[tuple[str, Callable[[], _Result]]]) -> list[_Result | InputError]:
        """Runs each piece of work, which is about the file that it names, perhaps in another process."""


class Plan:
    """`refusal` says why a file may not be edited. The builds in `unmeasured` need only be right."""

    def __init__(
        self,
        builds: Sequence[Build],
        surveys: Sequence[Survey],
        unmeasured: Collection[int],
        refusal: Callable[[str], str],
        run: Runner,
    ) -> None:
        self.builds, self._surveys, self._unmeasured = builds, surveys, unmeasured
        self._refusal, self._run = cache(refusal), run
        self.text = cache(lambda path: SourceText(read_bytes(path)))
        self.homes: dict[Span, set[Subject]] = {}  # the functions that hold each expression
        self.left: dict[Span, str] = {}  # those that would help some function, and why they stay as they are
        self.chosen = frozenset[Span]()
        self.costs: Measured = {}
        self.proofs: dict[Subject, Proved] = {}
        self._known: dict[tuple[object, int, frozenset[Span]], Any] = {}
        self._original: dict[Subject, Cost | str] = {}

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
        for expression in (expression for survey in self._surveys for expression in survey.expressions):
            text = self.text(expression.start.file)
            start, stop = (text.offset(end.line, end.column) for end in (expression.start, expression.stop))
            if text.can_wrap(start, stop, ends_in_macro=expression.ends_in_macro):
                widths.setdefault((expression.start.file, start, stop), []).append(expression.bits)
        # A template's own text has no type yet. The probes see any instance whose type is another.
        return sorted(Span(*key, max(bits)) for key, bits in widths.items() if any(bits))

    def _right(self, spans: Sequence[Span]) -> list[Span]:
        """Those that are uniform wherever they are compiled, and that LLVM needs to be told of."""
        numbers = {span: number for number, span in enumerate(spans)}
        seen: dict[Span, list[tuple[int, Sighting]]] = {span: [] for span in spans}
        faults: dict[Span, str] = {}

        def probed(path: str, own: Collection[Span]) -> bytes:
            return self.text(path).probed({span: numbers[span] for span in own})

        # A header that cannot be edited is probed only for the sake of a note, so only where it may help.
        asked = [
            frozenset(
                s
                for s in spans
                if s.file in build.files and (survey.expressions or not self._refusal(s.file))
            )
            for build, survey in zip(self.builds, self._surveys, strict=True)
        ]
        for number, found in self._each(sightings, asked, probed).items():
            if isinstance(found, InputError):
                self.left |= dict.fromkeys(asked[number], f"it cannot be followed: {_first_line(found)}")
                continue
            for sighting in found:
                span, subject = spans[sighting.site], (number, sighting.function)
                seen[span].append((number, sighting))
                self.homes.setdefault(span, set()).add(subject)
                if sighting.function in self._surveys[number].patched:
                    faults[span] = f"{self._name(subject)} shares it, and has been patched before"
                elif not sighting.is_uniform:
                    faults.setdefault(span, f"it is not proved uniform in {self._name(subject)}")
        faults |= {span: refusal for span in spans if (refusal := self._refusal(span.file))} | self.left
        refused = {numbers[span] for span in faults}
        right = []
        for span in spans:
            own = [sighting for number, sighting in seen[span] if number not in self._unmeasured]
            if span in faults and any(sighting.is_first for sighting in own):
                self.left[span] = faults[span]
            # Where an expression before it cannot be edited, as in a shared helper, it is the next best.
            elif span not in faults and any(each.is_first or each.follows & refused for each in own):
                right.append(span)
        return right

    def _measure(self, spans: frozenset[Span]) -> Measured:
        asked = [frozenset() if n in self._unmeasured else own for n, own in enumerate(self._held(spans))]
        after: dict[Subject, Cost | str] = {}
        for number, found in self._each(checks.changed_costs, asked, self._edited).items():
            after |= self._by_subject(number, found, asked[number])
        missing: dict[int, list[str]] = {}
        for number, name in sorted(after.keys() - self._original.keys()):
            if not isinstance(after[number, name], str):
                missing.setdefault(number, []).append(name)
        work = [
            (self.builds[n].path, partial(checks.costs, self.builds[n], names))
            for n, names in missing.items()
        ]
        for (number, names), before in zip(missing.items(), self._run(work), strict=True):
            for name in names:
                self._original[number, name] = (
                    _first_line(before) if isinstance(before, InputError) else before[name]
                )
        return {subject: _paired(self._original.get(subject, new), new) for subject, new in after.items()}

    def _faults(self, must_pay: bool) -> dict[Subject, str]:
        self.costs, self.proofs = self._measure(self.chosen), {}
        faults = {}
        for subject, pair in self.costs.items():
            if isinstance(pair, str) or (must_pay and not is_no_worse(pair[1], pair[0])):
                faults[subject] = pair if isinstance(pair, str) else "the code gets worse"
        # Every build that reads an edited file is compiled, though it may use nothing that has changed.
        asked = (
            [] if faults else [frozenset(s for s in self.chosen if s.file in b.files) for b in self.builds]
        )
        for number, found in self._each(checks.proofs, asked, self._edited).items():
            for subject, proof in self._by_subject(number, found, asked[number]).items():
                if isinstance(proof, str):
                    faults[subject] = proof
                else:
                    self.proofs[subject] = proof
        return faults

    def _behind(self, subject: Subject, groups: Sequence[Group]) -> set[Span]:
        """The edits that may be at fault in a function. There is always one."""
        own = {span for group in groups if subject in group.subjects for span in group.spans} & self.chosen
        return own or {span for span in self.chosen if span.file in self.builds[subject[0]].files}

    def _held(self, spans: frozenset[Span]) -> list[frozenset[Span]]:
        """For each build, those that a function of it holds."""
        holders = {span: {number for number, _ in self.homes[span]} for span in spans}
        return [
            frozenset(span for span in spans if number in holders[span]) for number in range(len(self.builds))
        ]

    def _each(
        self,
        step: Callable[[Build, Mapping[str, bytes]], _Result],
        asked: Sequence[frozenset[Span]],
        write: Callable[[str, Collection[Span]], bytes],
    ) -> dict[int, _Result | InputError]:
        """Runs a step on each build that has spans, unless it has been run with the same ones."""
        keys = [(step, number, spans) for number, spans in enumerate(asked) if spans]
        new = [key for key in keys if key not in self._known]
        work = []
        for _, number, spans in new:
            texts = {path: write(path, own) for path, own in by_file(spans).items()}
            work.append((self.builds[number].path, partial(step, self.builds[number], texts)))
        self._known.update(zip(new, self._run(work), strict=True))
        return {key[1]: self._known[key] for key in keys}

    def _edited(self, path: str, spans: Collection[Span]) -> bytes:
        return self.text(path).edited(spans)

    def _by_subject(
        self, number: int, found: Mapping[str, _Result | str] | InputError, spans: Iterable[Span]
    ) -> dict[Subject, _Result | str]:
        if not isinstance(found, InputError):
            return {(number, name): outcome for name, outcome in found.items()}
        holders = [subject for span in spans for subject in self.homes[span] if subject[0] == number]
        return dict.fromkeys(holders or [(number, "")], _first_line(found))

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
