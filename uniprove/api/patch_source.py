"""`patch --source`: a checked diff of the user's own files."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from uniprove.api.host_launches import with_host_launches
from uniprove.api.inputs import Input
from uniprove.api.modules import Ir, Unit, find_units, read_units
from uniprove.api.patch_delivery import unified_diff
from uniprove.api.report_builder import Exit, ReportBuilder
from uniprove.errors import InputError, Place, Source
from uniprove.frontend.clang import Compiler, host_compilers, is_source
from uniprove.frontend.debug_info import is_library_header
from uniprove.frontend.demangle import demangle
from uniprove.frontend.facts import UserFacts, check_facts_apply, gather_facts
from uniprove.frontend.files import read_bytes
from uniprove.frontend.host.model import KernelLaunches
from uniprove.ir.targets import require_target
from uniprove.options import Effort, Facts
from uniprove.output import Outputs
from uniprove.report.model import Report
from uniprove.results import Edit, KernelPatch, PatchResult, Site
from uniprove.rewrite.source.builds import Build
from uniprove.rewrite.source.choice import Subject
from uniprove.rewrite.source.comments import comment
from uniprove.rewrite.source.plan import Plan, by_file
from uniprove.rewrite.source.survey import Survey, survey
from uniprove.rewrite.source.text import Span
from uniprove.run.execution import Execution
from uniprove.run.progress import progress_bar
from uniprove.run.runner import run_tasks
from uniprove.run.task import Call
from uniprove.tools import find_tool

_Result = TypeVar("_Result")

_OTHER_WAVE = "gfx1100"  # an edit must be right here too, if no GPU is named
_SYSTEM_FLAG = re.compile(r"(?:^|\0)-(?:isystem|idirafter)\0?([^\0]+)")
_SYSTEM_PRAGMA = re.compile(rb"#\s*pragma\s+(?:GCC|clang)\s+system_header")
_NEEDS_BUILD = "give a compile_commands.json whose GPU files all compile"


def patch_source(
    file: Input,
    facts: Facts,
    compiler: Compiler,
    effort: Effort,
    execution: Execution,
    everything: bool,
    llc: str | None,
    refused: Sequence[str],
) -> Report[PatchResult]:
    """`refused` are the options that were given, and that are only for a patch of IR."""
    builder = ReportBuilder[PatchResult](effort, execution)

    def run(work: Sequence[tuple[str, Callable[[], _Result]]]) -> list[_Result | InputError]:
        tasks = [Call(name, b"", "its edits", solve) for name, solve in work]
        # A step covers a whole file, and needs this machine's clang and headers.
        patience = replace(effort, timeout=10 * effort.timeout)
        with progress_bar(len(tasks), execution.progress) as advance:
            outcomes = run_tasks(tasks, Execution(jobs=execution.jobs), patience, advance)
        return [outcome.errors[0] if outcome.errors else outcome.results[0] for outcome in outcomes]

    with builder.catching():
        if refused:
            raise InputError(f"`{refused[0]}` is for a patch of IR; `--source` prints a diff for `git apply`")
        name = file.name if isinstance(file, Source) else os.fspath(file)
        user, llc = gather_facts(facts), llc and find_tool("llc", llc)
        named = _units(file, name, compiler)
        second = [_on(unit, _OTHER_WAVE) for unit in named if not (unit.compiler.mcpu or facts.wave)]
        units = with_host_launches([*named, *filter(None, second)], execution)
        read = read_units(units, execution, Outputs())
        builder.notes += (note for ir in read[: len(named)] if isinstance(ir, Ir) for note in ir.notes)
        is_whole = bool(units[0].database) and all(isinstance(ir, Ir) for ir in read[: len(named)])
        builds = {
            position: _build(unit, ir, user, effort, llc, is_whole, position < len(named))
            for position, (unit, ir) in enumerate(zip(units, read, strict=True))
            if isinstance(ir, Ir) and require_target(ir.gpu.partition(":")[0]).family == "amd"
        }
        found = run([(build.path, partial(survey, build)) for build in builds.values()])
        surveys, failed = dict[int, Survey](), set[str]()
        for position, outcome in (dict(enumerate(read)) | dict(zip(builds, found, strict=True))).items():
            if isinstance(outcome, Survey):
                surveys[position] = outcome
            elif isinstance(outcome, InputError) and position < len(named):
                builder.errors.append(outcome)
                failed.add(os.path.realpath(str(units[position].file)))
            elif isinstance(outcome, InputError):
                builder.notes.append(
                    f"{units[position].file} is not checked for {_OTHER_WAVE}: {outcome.cause}"
                )
        if not (builds or failed):
            raise InputError("patches are for AMD GPUs; name one with --mcpu, such as gfx90a", Place(name))
        if not failed:
            check_facts_apply(user, (each.fact_uses for each in surveys.values()))
        if any(position < len(named) for position in surveys):
            sources = {os.path.realpath(str(unit.file)) for unit in units}
            system = {folder for unit in units for folder in _system_folders(unit.compiler)}
            refusal = partial(_refusal, system, sources, failed, bool(units[0].database))
            plan = Plan([builds[position] for position in surveys], list(surveys.values()), refusal, run)
            plan.make(must_pay=not everything)
            builder.results.append(PatchResult(name, "", "", _diff(plan), tuple(_kernels(plan))))
    return builder.report("patch", lambda result: Exit.HOLDS)


def _units(file: Input, name: str, compiler: Compiler) -> list[Unit]:
    is_listing = name.lower().endswith(".json")
    if isinstance(file, Source) or not (
        is_listing or (is_source(name, compiler) and host_compilers(name, compiler))
    ):
        cause = "`--source` takes a HIP or CUDA file, or a compile_commands.json"
        raise InputError(cause, Place(name))
    units = find_units([file], compiler)
    kept = [u for u in units if not isinstance(u.file, str) or host_compilers(u.file, u.compiler)]
    if not kept:
        raise InputError("it lists no HIP or CUDA file", Place(name))
    return kept


def _on(unit: Unit, gpu: str) -> Unit | None:
    """None unless it is compiled for AMD by default."""
    is_amd = isinstance(unit.file, str) and host_compilers(unit.file, unit.compiler)[0].mcpu
    return replace(unit, compiler=replace(unit.compiler, mcpu=gpu)) if is_amd else None


def _build(
    unit: Unit, ir: Ir, user: UserFacts, effort: Effort, llc: str | None, is_whole: bool, is_measured: bool
) -> Build:
    def trusted(kernel: KernelLaunches) -> KernelLaunches:
        if kernel.is_in_header and not (kernel.is_local or is_whole or kernel.refusal):
            return replace(kernel, refusal=f"a header names it, so other files may launch it; {_NEEDS_BUILD}")
        return kernel

    user, files = replace(user, host=tuple(map(trusted, ir.host))), frozenset(map(os.path.realpath, ir.files))
    return Build(
        str(unit.file),
        unit.compiler,
        ir.gpu,
        ir.data,
        files,
        user,
        effort,
        llc,
        unit.is_host_read,
        is_measured,
    )


def _system_folders(compiler: Compiler) -> Iterator[str]:
    for folder in _SYSTEM_FLAG.findall("\0".join(compiler.flags)):
        yield os.path.realpath(os.path.join(compiler.directory or "", folder))


def _refusal(system: set[str], sources: set[str], failed: set[str], is_listed: bool, path: str) -> str:
    if path in failed:
        return "one of the ways in which its file is compiled could not be checked"
    is_system = is_library_header(path) or any(Path(path).is_relative_to(folder) for folder in system)
    if path not in sources and (is_system or _SYSTEM_PRAGMA.search(read_bytes(path))):
        return "it is in a system header"
    if path not in sources and (failed or not is_listed):
        return f"it is in a header, which other files may use; {_NEEDS_BUILD}"
    if is_listed and os.path.relpath(path).split(os.sep)[0] == os.pardir:
        return "its file is outside the working directory"
    if read_bytes(path).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "git cannot apply a diff to UTF-16 text"
    return ""


def _diff(plan: Plan) -> str:
    def needs(span: Span) -> str:
        names = {name for _, name in plan.homes[span]}
        reading = [subject for subject in plan.proofs if span.file in plan.builds[subject[0]].files]
        subjects = sorted([subject for subject in reading if subject[1] in names] or reading)
        return comment([plan.proofs[each] for each in subjects], (plan.builds[n].gpu for n, _ in subjects))

    diffs = []
    for path, spans in by_file(plan.chosen).items():
        text = plan.text(path)
        sides = text.data, text.edited(spans, {span: needs(span) for span in spans})
        diffs.append(unified_diff(path, *(side.decode(errors="surrogateescape") for side in sides)))
    return "".join(diffs)


def _kernels(plan: Plan) -> Iterator[KernelPatch]:
    spans: dict[Subject, list[Span]] = {}
    for span in sorted({*plan.chosen, *plan.left}):
        for subject in plan.homes.get(span, ()):
            spans.setdefault(subject, []).append(span)
    for number, found in enumerate(plan.surveys):
        for name, facts in found.facts.items():
            subject = number, name
            own, proof, costs = spans.get(subject, []), plan.proofs.get(subject), plan.costs.get(subject)
            edits = tuple(_edit(plan, span) for span in own if span in plan.chosen and proof)
            notes = [_note(plan, span) for span in own if span in plan.left and not edits]
            notes += ["left alone: it has been patched before"] * (name in found.patched)
            notes += (fact for fact in facts if fact.startswith("no facts from host code") and not edits)
            yield KernelPatch(
                name=name,
                demangled=demangle(name),
                assumptions=proof.stated if proof else facts,
                edits=edits,
                costs=dict(zip(("original", "patch"), costs, strict=True))
                if isinstance(costs, tuple)
                else {},
                notes=tuple(dict.fromkeys(notes)),
                premises=proof.premises if proof else (),
            )


def _place(plan: Plan, span: Span) -> Place:
    relative = os.path.relpath(span.file)
    return plan.text(span.file).place(span.file if relative.startswith(os.pardir) else relative, span.start)


def _edit(plan: Plan, span: Span) -> Edit:
    text, place = plan.text(span.file).spelling(span), _place(plan, span)
    return Edit(f"readfirstlane on `{text}`", Site(text, text, place, place), f"{span.macro}({text})")


def _note(plan: Plan, span: Span) -> str:
    place = _place(plan, span)
    return f"{place.file}:{place.line}: `{plan.text(span.file).spelling(span)}` is left: {plan.left[span]}"
