"""`patch`: the smallest checked edit that moves uniform work to the scalar unit."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, cast

from uniprove.api.command_lines import command_line
from uniprove.api.host_launches import with_host_launches
from uniprove.api.inputs import Content, Input, launch_file, read
from uniprove.api.modules import Ir, find_units, only_unit, read_unit
from uniprove.api.patch_delivery import Delivery
from uniprove.api.proofs import ProofFolder
from uniprove.api.report_builder import IN_PROCESS, NO_FACTS, USUAL_EFFORT, Exit, ReportBuilder
from uniprove.api.specs import SPEC_SUFFIXES
from uniprove.errors import InputError, Place, Source
from uniprove.frontend.clang import Compiler
from uniprove.frontend.demangle import demangle
from uniprove.frontend.facts import UserFacts, check_facts_apply, fact_uses, gather_facts, launch_for
from uniprove.frontend.files import decode
from uniprove.frontend.load import load_whole_module
from uniprove.ir.model import Function
from uniprove.ir.targets import family_of
from uniprove.options import Effort, Facts, several
from uniprove.output import Outputs
from uniprove.report.model import OPENCL_COPY, Report
from uniprove.results import PatchResult
from uniprove.rewrite.assembly import Assembler
from uniprove.rewrite.backend import Backend
from uniprove.rewrite.functions import Proposal, propose, unpatched
from uniprove.rewrite.hazards import HazardSearch
from uniprove.rewrite.lit import lit_test
from uniprove.rewrite.modules import combine
from uniprove.rewrite.trials import Workbench
from uniprove.run.execution import Execution
from uniprove.run.runner import run_tasks
from uniprove.run.task import Call, Part, Plan, R, Task
from uniprove.tools import find_tool

if TYPE_CHECKING:
    from uniprove.rewrite.specs import SpecModule

_Path = str | os.PathLike[str]


def patch(
    file: Input,
    /,
    *,
    facts: Facts = NO_FACTS,
    source: bool = False,
    host_launches: bool = False,
    everything: bool = False,
    llc: str | None = None,
    output: _Path | None = None,
    emit_ir: _Path | None = None,
    emit_test: _Path | None = None,
    clang: str | None = None,
    clang_flags: Sequence[str] = (),
    proofs: _Path | None = None,
    effort: Effort = USUAL_EFFORT,
    execution: Execution = IN_PROCESS,
) -> Report[PatchResult]:
    """Patch one module, source file or spec. The report has one result, unless the input is bad.

    With `everything`, edits that do not improve the generated code are kept too. `output`, `emit_ir` and
    `emit_test` are files for the patched module, the module that the diff applies to, and a lit test.

    With `source`, the diff is of the source itself, or of the files of a `compile_commands.json`.
    That implies `host_launches`.
    """
    if source:
        from uniprove.api.patch_source import patch_source

        for_ir = {"-o": output, "--emit-ir": emit_ir, "--emit-test": emit_test, "--proofs": proofs}
        refused = [option for option, path in for_ir.items() if path is not None]
        compiler = Compiler(clang, several(clang_flags), facts.mcpu)
        return patch_source(file, facts, compiler, effort, execution, everything, llc, refused)
    builder, outputs = ReportBuilder[Proposal](effort, execution), Outputs()
    results: list[PatchResult] = []
    with builder.catching():
        outputs.protect(facts.launch_file)
        for option, path in (("-o", output), ("--emit-ir", emit_ir), ("--emit-test", emit_test)):
            outputs.reserve(option, path)
        folder = ProofFolder(proofs, outputs)
        llc = llc and find_tool("llc", llc)
        question = Question(gather_facts(facts), folder.asking(effort), everything, llc, facts.mcpu)
        compiler = Compiler(clang, several(clang_flags), facts.mcpu)
        ir, spec = _load(file, facts, compiler, effort, execution, outputs, host_launches)
        question = replace(question, user=replace(question.user, host=ir.host))
        name = ir.origin.name
        builder.notes += ir.notes
        builder.run([ir], lambda ir: ProposeTask(name, ir.data, question, spec))
        if not builder.errors:
            check_facts_apply(question.user, builder.remarks)
            combining = partial(_combine, name, ir.data, question, builder.results)
            result = _only_result(Call(name, ir.data, "the patched module", combining), effort, execution)
            paths = (None if path is None else os.fspath(path) for path in (output, emit_ir, emit_test))
            result = Delivery(ir, outputs, *paths).deliver(result, facts, effort)
            certificates = ((f"patch of {kernel.name}", kernel.certificate) for kernel in result.kernels)
            options = [
                ("--all", everything),
                ("--host-launches", host_launches),
                ("--llc", llc),
                ("--clang", clang),
            ]
            command = command_line(["patch", name], facts, effort, options, ir.clang_flags)
            builder.notes += folder.write([ir.origin, *launch_file(facts)], certificates, command)
            outputs.write()
            results.append(result)
    report = builder.report("patch", lambda proposal: Exit.HOLDS)
    return replace(cast("Report[PatchResult]", report), results=tuple(results))


def _load(
    file: Input,
    facts: Facts,
    compiler: Compiler,
    effort: Effort,
    execution: Execution,
    outputs: Outputs,
    host_launches: bool,
) -> tuple[Ir, SpecModule | None]:
    name = file.name if isinstance(file, Source) else os.fspath(file)
    if not isinstance(file, Source) and os.path.isdir(name):
        raise InputError("a patch is for one file, and this is a folder", Place(name))
    if name.lower().endswith(SPEC_SUFFIXES):
        if facts != NO_FACTS:
            raise InputError("a spec states its own launch; put these facts into it", Place(name))
        outputs.protect(None if isinstance(file, Source) else file)
        content = read(file)
        lowering = partial(_spec_module, content, effort)
        spec = _only_result(Call(content.name, content.data, "its kernels", lowering), effort, execution)
        return Ir(content, spec.text.encode()), spec
    units = list(find_units([file], compiler))
    if (unit := only_unit(units)) is None:
        raise InputError(
            f"a patch is for one file, and this lists {len({unit.file for unit in units})}", Place(name)
        )
    if host_launches:
        unit = replace(unit, host=with_host_launches(units, execution)[0].host)
    return read_unit(unit, execution, outputs, in_place=True), None


def _spec_module(content: Content, effort: Effort) -> SpecModule:
    from uniprove.rewrite.specs import spec_module

    return spec_module(decode(content.name, content.data), effort)


def _only_result(task: Task[R], effort: Effort, execution: Execution) -> R:
    [outcome] = run_tasks([task], replace(execution, jobs=min(execution.jobs, 1)), effort)
    if outcome.errors:
        raise outcome.errors[0]
    return outcome.results[0]


@dataclass(frozen=True)
class Question:
    user: UserFacts
    effort: Effort
    everything: bool
    llc: str | None
    mcpu: str | None

    def workbench(self, name: str, data: bytes) -> Workbench:
        module = load_whole_module(name, data)
        if family_of(module.triple) != "amd":
            cause = f"patches are for AMDGPU, and this module is for {module.triple}"
            raise InputError(f"{cause}; `uniprove analyze` reads it", Place(name))
        return Workbench(Assembler(module), Backend(self.llc), self.user, self.effort)


@dataclass(frozen=True)
class ProposeTask(Task[Proposal]):
    question: Question
    spec: SpecModule | None

    def plan(self) -> Plan[Proposal]:
        bench = self.question.workbench(self.name, self.data)
        module, calls = bench.assembler.module, bench.assembler.calls
        search = HazardSearch(module, None, self.question.mcpu)
        parts = [
            Part(
                demangle(function.name),
                partial(self._propose, bench, function, search),
                partial(unpatched, function),
            )
            for function in module.definitions
            if not function.name.startswith(OPENCL_COPY) or len(calls.with_callers(function)) > 1
        ]
        notes = [*module.notes, *search.notes, *(self.spec.notes if self.spec else ())]
        return Plan(parts, notes, fact_uses(module, self.question.user))

    def _propose(self, bench: Workbench, function: Function, search: HazardSearch) -> Proposal:
        if self.spec is None:
            proposal = propose(bench, function, everything=self.question.everything)
        else:
            from uniprove.rewrite.specs import propose_claims

            proposal = propose_claims(bench, function, self.spec)
        launch = launch_for(bench.assembler.module, function, bench.user)
        hazards = search.hazards(function, launch, bench.effort)
        return replace(proposal, kernel=replace(proposal.kernel, hazards=hazards))


def _combine(name: str, data: bytes, question: Question, proposals: Sequence[Proposal]) -> PatchResult:
    bench = question.workbench(name, data)
    patched, proposals = combine(bench, proposals)
    test = lit_test(patched, [(p.kernel, p.machine) for p in proposals if p.changes and p.machine])
    # Each kernel was proved in an excerpt of these.
    sides = ("source", bench.assembler.module.source.digest), ("target", Source("", patched).digest)
    kernels = tuple(
        replace(it, certificate=it.certificate and replace(it.certificate, modules=sides))
        for it in (proposal.kernel for proposal in proposals)
    )
    return PatchResult(name, bench.assembler.text.text, patched, "", kernels, test)
