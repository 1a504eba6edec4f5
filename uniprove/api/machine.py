"""`analyze` and `verify` for machine IR."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, replace
from functools import partial

from uniprove.api.modules import Ir
from uniprove.api.verify_passes import SKIPPED, PassQuestion, Planner, undecided
from uniprove.errors import InputError, Place, Source
from uniprove.frontend.facts import UserFacts, fact_uses
from uniprove.frontend.files import decode
from uniprove.frontend.lit.machine import llc_runs
from uniprove.frontend.mir.form import StageError
from uniprove.frontend.mir.llc import MachinePasses, require_llc
from uniprove.frontend.mir.reader import read_mir
from uniprove.frontend.opt_catalogue import catalogue_of
from uniprove.frontend.run_lines import RunTarget, run_line_target
from uniprove.ir.machine import MachineModule
from uniprove.ir.model import Module
from uniprove.results import Blame, RewriteResult
from uniprove.run.task import Part, Plan, Task
from uniprove.transforms.lift.function import Purpose
from uniprove.transforms.lift.module import NoGpuError, heading_of, lift_module, wave_of
from uniprove.transforms.lift.pairs import MachinePair, pairs_between_files, pairs_in_file


def load_for_analysis(name: str, data: bytes, user: UserFacts) -> Module:
    machine = read_mir(decode(name, data))
    return lift_module(machine, user, run_line_target(machine.source), Purpose.ANALYSIS)


def machine_task(
    ir: Ir, second: Ir | None, passes: str | None, question: PassQuestion, *, lit: bool, is_named: bool
) -> Task[RewriteResult]:
    if lit:
        return MachineLitTask(ir.origin.name, ir.data, question, is_named)
    if passes is not None:
        return MachinePassesTask(ir.origin.name, ir.data, passes, question)
    return MachineVerifyTask(ir.origin.name, ir.data, second, question)


def _named_target(source: Source, question: PassQuestion) -> RunTarget:
    named = run_line_target(source)
    return replace(named, triple=question.triple or named.triple)


@dataclass(frozen=True)
class MachineVerifyTask(Task[RewriteResult]):
    second: Ir | None
    question: PassQuestion

    def plan(self) -> Plan[RewriteResult]:
        module, user = read_mir(decode(self.name, self.data)), self.question.user
        named = _named_target(module.source, self.question)
        if not self.second:
            pairs = pairs_in_file(module, named)
        elif self.second.is_machine:
            pairs = pairs_between_files(
                module, read_mir(decode(self.second.origin.name, self.second.data)), named
            )
        else:
            raise InputError(f"it is not machine IR, as {self.name} is", Place(self.second.origin.name))
        parts = [
            Part(
                pair.source.name,
                partial(self._verify, pair),
                partial(undecided, _blank(pair.source.name, pair.place)),
            )
            for pair in pairs
        ]
        return Plan(parts, [], fact_uses(heading_of(module, user, named), user))

    def options(self) -> str | None:
        second = self.second and (self.second.origin.name, hashlib.sha256(self.second.data).hexdigest())
        return repr((self.question, second))

    def is_final(self, result: RewriteResult) -> bool:
        return result.verdict != "unknown"

    def _verify(self, pair: MachinePair) -> RewriteResult:
        from uniprove.decide.machine import verify_machine_pair

        return verify_machine_pair(pair, self.question.user, self.question.effort)


@dataclass(frozen=True)
class MachinePassesTask(Task[RewriteResult]):
    """It is never cached, since the answer depends on which `llc` is installed."""

    passes: str
    question: PassQuestion

    def plan(self) -> Plan[RewriteResult]:
        module, planner = read_mir(decode(self.name, self.data)), Planner(self.question)
        target = _named_target(module.source, self.question)
        passes = MachinePasses(require_llc(self.question.llc), tuple(self.passes.split(",")), target)
        if not _add(planner, module, passes, Place(self.name)):
            planner.notes.append(f"{self.passes} changes no function of {self.name}")
        return planner.plan()


@dataclass(frozen=True)
class MachineLitTask(Task[RewriteResult]):
    question: PassQuestion
    must_be_a_test: bool

    def plan(self) -> Plan[RewriteResult]:
        question, planner, source = self.question, Planner(self.question), decode(self.name, self.data)
        found = list(
            llc_runs(source, catalogue_of(require_llc(question.llc)), question.triple, question.mcpu)
        )
        module = None
        for run in planner.runnable(found, self.name, must_be_a_test=self.must_be_a_test):
            try:
                module = module or read_mir(source)
                if not _add(planner, module, run.passes, run.place):
                    planner.note(run.place, f"{run.passes} changes no function")
            except StageError:
                planner.note(run.place, f"{SKIPPED}its machine IR is not selected code in SSA form")
            except NoGpuError:
                planner.note(run.place, f"{SKIPPED}neither it nor the IR names a GPU; give --mcpu")
            except InputError as error:
                planner.fail(InputError(error.cause, run.place))
        return planner.plan()


def _add(planner: Planner, written: MachineModule, passes: MachinePasses, asked: Place) -> bool:
    """Whether the passes change any function. Results point into `written`, the user's text."""
    user = planner.question.user
    heading = heading_of(written, user, passes.target)
    passes = replace(passes, target=_for_llc(heading, planner.question, passes.target))
    before, after = (read_mir(it.apply(written.source)) for it in (passes.first(0), passes))
    planner.take_facts(heading)
    changed = [pair for pair in pairs_between_files(before, after, passes.target) if pair.is_changed]
    for pair in (it for it in changed if it.source.name in heading.functions):
        function = heading.functions[pair.source.name]
        blank = _blank(function.name, heading.place(function))
        blank = replace(blank, passes=str(passes), gpu=function.attributes["target-cpu"], run_line=asked.line)
        check = partial(_verify_passes, planner.question, written.source, pair, passes, blank)
        planner.parts.append(Part(function.name, check, partial(undecided, blank)))
    return bool(changed)


def _for_llc(heading: Module, question: PassQuestion, named: RunTarget) -> RunTarget:
    """`llc` must see the GPU and the wave size that the user gave."""
    first, user = next(iter(heading.functions.values())), question.user
    cpu = (question.mcpu or "").lower() or named.cpu or first.attributes["target-cpu"]
    features = [named.features] if named.features and named.cpu in ("", cpu) else []
    if any(promise.waves for promise in user.promises):
        features.append(f"+wavefrontsize{wave_of(heading, first, user)}")
    return RunTarget(named.triple or heading.triple, cpu, ",".join(features))


def _blank(name: str, place: Place) -> RewriteResult:
    return RewriteResult(place.file, name, "unknown", place, ())


def _verify_passes(
    question: PassQuestion, written: Source, pair: MachinePair, passes: MachinePasses, blank: RewriteResult
) -> RewriteResult:
    from uniprove.blame.machine import first_machine_pass_at_fault
    from uniprove.decide.machine import verify_machine_pair

    try:
        result = verify_machine_pair(pair, question.user, question.effort, str(passes))
    except InputError as error:  # its place is in a text that the user does not have
        line = f":\n{error.place.line_text.strip()}" if error.place and error.place.line else ""
        raise InputError(error.cause + line, blank.place) from None
    if result.verdict == "invalid":
        culprit = first_machine_pass_at_fault(written, pair, passes, question.user, question.effort)
        notes = [] if culprit else ["no pass is blamed: no single step was shown to be wrong"]
        notes += ["no reduced file: machine IR is not reduced"] * question.reducing
        result = replace(result, blame=Blame(culprit) if culprit else None, notes=(*result.notes, *notes))
    return replace(
        result, **{key: getattr(blank, key) for key in ("file", "place", "passes", "gpu", "run_line")}
    )
