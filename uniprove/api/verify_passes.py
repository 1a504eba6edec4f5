"""`verify --passes` and `verify --lit`: the functions of a module against what `opt` makes of them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.completion import completed
from uniprove.frontend.facts import UserFacts, fact_uses
from uniprove.frontend.files import decode
from uniprove.frontend.lit import OptRun, Skipped, opt_runs
from uniprove.frontend.llvm.module import suggested_triple
from uniprove.frontend.llvm.names import symbol_name
from uniprove.frontend.llvm.tokens import blank_comments
from uniprove.frontend.load import load_module
from uniprove.frontend.opt import Pipeline, pipeline_for, require_opt
from uniprove.frontend.opt_catalogue import catalogue_of
from uniprove.frontend.pairs import Pair, pairs_changed_by
from uniprove.ir.model import Module
from uniprove.options import Effort
from uniprove.results import RewriteResult
from uniprove.run.task import Part, Plan, Task

SKIPPED = "skipped: "
_Run = TypeVar("_Run")
_NO_RUN_LINE = "it has no RUN line; add one, or name the passes with --passes in place of --lit"


@dataclass(frozen=True)
class PassQuestion:
    """What is asked of each file."""

    user: UserFacts
    effort: Effort
    opt: str | None
    triple: str | None
    mcpu: str | None
    reducing: bool
    llc: str | None = None


@dataclass(frozen=True)
class PassesTask(Task[RewriteResult]):
    """It is never cached, since the answer depends on which `opt` is installed."""

    passes: str
    question: PassQuestion

    def plan(self) -> Plan[RewriteResult]:
        question = self.question
        module = completed(load_module(self.name, self.data, question.triple, family=question.user.family))
        pipeline = pipeline_for(module, self.passes, question.opt, question.triple, question.mcpu)
        planner = Planner(question, notes=list(module.notes))
        if not planner.add(module.source, pipeline, module.source, Place(self.name)):
            planner.notes.append(f"{self.passes} changes no function of {self.name}")
        return planner.plan()


@dataclass(frozen=True)
class LitTask(Task[RewriteResult]):
    question: PassQuestion
    must_be_a_test: bool  # a folder of tests also holds their inputs

    def plan(self) -> Plan[RewriteResult]:
        question, planner = self.question, Planner(self.question)
        source, catalogue = decode(self.name, self.data), catalogue_of(require_opt(question.opt))
        found = list(opt_runs(source, catalogue, question.triple, question.mcpu))
        for run in planner.runnable(found, self.name, must_be_a_test=self.must_be_a_test):
            try:
                _plan_run(run, planner)
            except InputError as error:
                planner.fail(_at_run_line(error, run.place))
        return planner.plan()


def skipped_in_all(notes: Iterable[str]) -> list[str]:
    """The totals by reason, for the notes of many tests."""
    reasons = Counter(filter(None, (note.partition(f": {SKIPPED}")[2] for note in dict.fromkeys(notes))))
    totals = [f"{number:,} skipped in all: {reason}" for reason, number in reasons.most_common()]
    return totals if reasons.total() > 1 else []


def _plan_run(run: OptRun, planner: Planner) -> None:
    triple = run.triple or suggested_triple(blank_comments(run.source.text))
    if not triple:
        planner.note(run.place, f"{SKIPPED}neither it nor the IR names a GPU target; give --mtriple")
        return
    if not run.triple:
        planner.note(run.place, f"no triple is named, so opt gets none; the IR is read as {triple}")
    source = run.source
    for pipeline in run.earlier:
        source = pipeline.apply(source)
    if not planner.add(source, run.pipeline, run.source, run.place, triple):
        planner.note(run.place, f"{run.pipeline.passes} changes no function")


def _at_run_line(error: InputError, line: Place) -> InputError:
    """One in `opt`'s output has a place in a text that the user does not have."""
    if error.place and error.place.line:
        return InputError(f"cannot read opt's output: {error.cause}:\n{error.place.line_text}", line)
    return InputError(error.cause, line)


@dataclass
class Planner:
    question: PassQuestion
    parts: list[Part[RewriteResult]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    remarks: dict[str, InputError | None] = field(default_factory=dict)

    def add(
        self, source: Source, pipeline: Pipeline, written: Source, asked: Place, triple: str | None = None
    ) -> bool:
        """Whether the pipeline changes any function. Results point into `written`, the user's text."""
        changes = pairs_changed_by(source, pipeline, triple)
        for reason in changes.left_out:
            self.note(asked, reason)
        self.take_facts(changes.before)
        for pair in changes.pairs:
            place = _definition(written, pair.name) or asked
            gpu = pair.source.attributes.get("target-cpu", "")
            blank = RewriteResult(
                written.name,
                pair.name,
                "unknown",
                place,
                (),
                passes=pipeline.passes,
                gpu=gpu,
                run_line=asked.line,
            )
            label = f"{pair.name} (RUN line {asked.line})" if asked.line else pair.name
            self.parts.append(
                Part(label, partial(self._verify, pair, pipeline, blank), partial(undecided, blank))
            )
        return bool(changes.pairs or changes.left_out)

    def runnable(
        self, found: Sequence[_Run | Skipped | InputError], name: str, *, must_be_a_test: bool
    ) -> Iterator[_Run]:
        """The commands of a test. Each of its other lines becomes a note or an error."""
        if not found and must_be_a_test:
            raise InputError(_NO_RUN_LINE)
        for run in found or [Skipped(Place(name), "it has no RUN line")]:
            if isinstance(run, Skipped):
                self.note(run.place, SKIPPED + run.reason)
            elif isinstance(run, InputError):
                self.fail(run)
            else:
                yield run

    def take_facts(self, module: Module) -> None:
        for fact, fault in fact_uses(module, self.question.user).items():
            self.remarks[fact] = fault and self.remarks.get(fact, fault)

    def note(self, place: Place, text: str) -> None:
        self.notes.append(f"{replace(place, column=0)}: {text}")

    def fail(self, error: InputError) -> None:
        """As a part, so that the others go on."""

        def fail() -> RewriteResult:
            raise error

        self.parts.append(Part(str(error.place), fail))

    def plan(self) -> Plan[RewriteResult]:
        return Plan(self.parts, self.notes, self.remarks)

    def _verify(self, pair: Pair, pipeline: Pipeline, blank: RewriteResult) -> RewriteResult:
        from uniprove.blame import verify_and_blame

        question = self.question
        try:
            result = verify_and_blame(
                pair, pipeline, question.user, question.effort, reducing=question.reducing
            )
        except InputError as error:
            if error.place and error.place.file == pair.source_module.source.name:
                line = f" (RUN line {blank.run_line})" if blank.run_line else ""
                raise InputError(error.cause + line, blank.place) from None
            raise
        origin = {key: getattr(blank, key) for key in ("file", "place", "passes", "gpu", "run_line")}
        return replace(result, **origin)


def undecided(blank: RewriteResult, reason: str) -> RewriteResult:
    return replace(blank, reason=reason)


def _definition(source: Source, name: str) -> Place | None:
    headers = re.finditer(r'^[ \t]*(define)\b[^@;]*(@"[^"]*"|@[-\w$.]+)', source.text, re.MULTILINE)
    found = next((header for header in headers if symbol_name(header[2]) == name), None)
    return source.place(found.start(1)) if found else None
