"""`analyze`: a verdict for each value of a module, and an audit of each `readfirstlane`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from uniprove.api.command_lines import command_line
from uniprove.api.host_launches import with_host_launches
from uniprove.api.inputs import Input, launch_file
from uniprove.api.modules import Ir, find_units, read_units
from uniprove.api.proofs import ProofFolder
from uniprove.api.report_builder import IN_PROCESS, NO_FACTS, USUAL_EFFORT, Exit, ReportBuilder
from uniprove.api.write_launch import add_launch_file
from uniprove.errors import InputError, Place
from uniprove.frontend.clang import Compiler
from uniprove.frontend.debug_info import line_of
from uniprove.frontend.demangle import demangle, matches, spellings
from uniprove.frontend.facts import UserFacts, check_facts_apply, fact_uses, gather_facts, launch_for
from uniprove.frontend.files import is_mir
from uniprove.frontend.load import is_bitcode, load_module
from uniprove.frontend.opt import llvm_divergent
from uniprove.ir.model import Function, Module
from uniprove.options import Effort, Facts, several
from uniprove.output import Outputs
from uniprove.report.model import OPENCL_COPY, Report
from uniprove.results import Certificate, FunctionResult, LaneRead, ValueResult
from uniprove.run.execution import Execution
from uniprove.run.progress import progress_bar
from uniprove.run.task import Part, Plan, Task
from uniprove.tools import find_tool

if TYPE_CHECKING:
    from uniprove.rewrite.hazards import HazardSearch

_BROADCAST = re.compile(r"(?://|/\*|;).*\buniprove:\s*allow\b(?!\s*\((?![^)]*\breadfirstlane\b))")
_BATCH = 256  # files whose IR is held in memory at once


def analyze(
    *inputs: Input,
    facts: Facts = NO_FACTS,
    host_launches: bool = False,
    functions: Sequence[str] = (),
    explain: Sequence[str] = (),
    witnesses: bool = True,
    infer: bool = False,
    write_launch: str | os.PathLike[str] | None = None,
    compare_llvm: bool = False,
    opt: str | None = None,
    strict: bool = False,
    allow: Sequence[str] = (),
    clang: str | None = None,
    clang_flags: Sequence[str] = (),
    proofs: str | os.PathLike[str] | None = None,
    effort: Effort = USUAL_EFFORT,
    execution: Execution = IN_PROCESS,
) -> Report[FunctionResult]:
    """Analyse LLVM IR, machine IR, kernel source, folders of them, or the files of a `compile_commands.json`.

    `functions` and `allow` are shell-style patterns, and `explain` names values. With `strict`, each
    `readfirstlane` that is not safe and not allowed decides the exit code. `infer` looks for conditions under
    which more is uniform; `write_launch` does too, and writes them to a launch file. `host_launches` takes
    facts from the launches in the source's host code. Without `witnesses` only proofs are sought, and other
    values are `unknown`.
    """
    builder, outputs, notes = ReportBuilder[FunctionResult](effort, execution), Outputs(), []
    with builder.catching():
        outputs.protect(facts.launch_file)
        outputs.reserve("--write-launch", write_launch, replaces_own=True)
        folder = ProofFolder(proofs, outputs)
        question = Question(
            user=gather_facts(facts),
            effort=folder.asking(effort),
            functions=several(functions),
            explain=tuple(f"%{name.removeprefix('%')}" for name in several(explain)),
            witnesses=witnesses,
            infer=infer or write_launch is not None,
            compare_llvm=compare_llvm,
            opt=opt,
            mcpu=facts.mcpu,
        )
        units = list(find_units(inputs, Compiler(clang, several(clang_flags), facts.mcpu)))
        units = with_host_launches(units, execution) if host_launches else units
        with progress_bar(len(units), execution.progress) as advance:
            for start in range(0, len(units), _BATCH):
                batch = read_units(units[start : start + _BATCH], execution, outputs)
                builder.notes += (note for ir in batch if isinstance(ir, Ir) for note in ir.notes)
                done = builder.run(batch, partial(_task, question), advance, label=Ir.label)
                for ir, results in done if proofs is not None else ():
                    words = ["analyze", ir.origin.name]
                    options = [("--host-launches", host_launches), ("--clang", clang)]
                    command = command_line(words, facts, effort, options, ir.clang_flags)
                    builder.notes += folder.write([ir.origin, *launch_file(facts)], _proofs(results), command)
        if not builder.errors:
            check_facts_apply(question.user, builder.remarks)
            _refuse_unmatched(question, builder.results)
            if write_launch is not None:
                notes.append(add_launch_file(outputs, os.fspath(write_launch), builder.results))
        outputs.write()
        builder.notes += notes
    builder.results = [_with_allowed(function, several(allow)) for function in builder.results]
    return builder.report("analyze", partial(_judge, strict))


@dataclass(frozen=True, kw_only=True)
class Question:
    """What is asked of each module."""

    user: UserFacts
    effort: Effort
    functions: tuple[str, ...]
    explain: tuple[str, ...]
    witnesses: bool
    infer: bool
    compare_llvm: bool
    opt: str | None
    mcpu: str | None


@dataclass(frozen=True)
class AnalyzeTask(Task[FunctionResult]):
    question: Question

    def plan(self) -> Plan[FunctionResult]:
        from uniprove.rewrite.hazards import HazardSearch

        question, module = self.question, self._load()
        by_llvm = llvm_divergent(module, question.opt, question.mcpu) if question.compare_llvm else {}
        search = HazardSearch(module, question.opt, question.mcpu)
        parts = [
            Part(
                demangle(function.name),
                partial(self._analyze, module, function, by_llvm.get(function.name), search),
                partial(self._unanalysed, module, function),
            )
            for function in module.definitions
            if not question.functions or matches(spellings(function.name), question.functions)
        ]
        notes = module.notes if module.definitions else [*module.notes, f"{self.name} defines no function"]
        return Plan(parts, [*notes, *search.notes], fact_uses(module, question.user))

    def _load(self) -> Module:
        if not is_mir(self.name, self.data):
            return load_module(self.name, self.data, family=self.question.user.family)
        if self.question.compare_llvm:
            raise InputError("--compare-llvm needs LLVM IR, and this is machine IR", Place(self.name))
        from uniprove.api.machine import load_for_analysis

        return load_for_analysis(self.name, self.data, self.question.user)

    def options(self) -> str | None:
        if self.question.compare_llvm:
            return None  # the answer depends on which `opt` is installed
        may_ask_opt = b"!reqd_work_group_size" in self.data or is_bitcode(self.data)
        opt = may_ask_opt and (self.question.opt or find_tool("opt"))
        # Source files are named relative to the working directory.
        return repr((self.question, opt, os.getcwd() if b"!DIFile" in self.data else ""))

    def is_final(self, result: FunctionResult) -> bool:
        reasons = {value.reason for value in result.values} | {read.reason for read in result.lane_reads}
        return not any("timeout" in reason for reason in reasons)

    def _analyze(
        self, module: Module, function: Function, by_llvm: frozenset[str] | None, search: HazardSearch
    ) -> FunctionResult:
        from uniprove.decide.functions import analyze_function

        question = self.question
        names = {instruction.name for instruction in function.instructions()} if question.explain else set()
        explain = tuple(name for name in question.explain if name in names)
        launch = launch_for(module, function, question.user)
        result = analyze_function(
            module,
            function,
            launch,
            question.effort,
            witnesses=question.witnesses,
            explain=explain,
            llvm_divergent=by_llvm,
        )
        result = replace(result, hazards=search.hazards(function, launch, question.effort))
        if question.infer:
            from uniprove.inference.roots import conditional_roots

            roots = conditional_roots(module, function, launch, result.values, question.effort)
            result = replace(result, conditional_roots=roots)
        return self._as_written(module, result)

    def _as_written(self, module: Module, result: FunctionResult) -> FunctionResult:
        if not module.is_machine:
            return result
        from uniprove.decide.machine import by_register

        return by_register(result)

    def _unanalysed(self, module: Module, function: Function, reason: str) -> FunctionResult:
        values = tuple(ValueResult(i.name, "unknown", reason) for i in function.instructions() if i.name)
        name = function.name
        blank = FunctionResult(
            self.name, name, demangle(name), function.is_kernel, (), values, failure=reason
        )
        return self._as_written(module, blank)


def _task(question: Question, ir: Ir) -> AnalyzeTask:
    return AnalyzeTask(ir.origin.name, ir.data, replace(question, user=replace(question.user, host=ir.host)))


def _refuse_unmatched(question: Question, results: Sequence[FunctionResult]) -> None:
    for pattern in question.functions:
        if not any(matches(spellings(function.name), [pattern]) for function in results):
            raise InputError(f"no function matches `{pattern}`")
    for name in question.explain:
        if not any(value.name == name for function in results for value in function.values):
            raise InputError(f"cannot explain {name}: no function computes a value of that name")


def _proofs(results: Sequence[FunctionResult]) -> Iterator[tuple[str, Certificate | None]]:
    for function in results:
        for root in function.roots:
            yield f"{root.site.name} uniform in {function.name}", root.certificate
        for read in function.lane_reads:
            yield f"{read.site.name} safe in {function.name}", read.certificate


def _with_allowed(function: FunctionResult, patterns: Sequence[str]) -> FunctionResult:
    def allowed(read: LaneRead) -> bool:
        names = [*spellings(function.name), function.name.removeprefix(OPENCL_COPY)]
        places = [place for place in (read.site.place, read.site.source, *read.inlined) if place]
        # The lines are read again, since the cache does not see comments.
        lines = [read.site.place.line_text, *(line_of(place.file, place.line) for place in places[1:])]
        if any(_BROADCAST.search(line) for line in lines):
            return True
        files = [
            (file, place.line) for place in places for file in (place.file, os.path.basename(place.file))
        ]
        return matches(
            [
                *names,
                *(f"{name}:{read.site.name}" for name in names),
                *(spelling for file, line in files for spelling in (file, f"{file}:{line}")),
            ],
            patterns,
        )

    if not function.lane_reads:
        return function
    reads = tuple(
        replace(read, allowed=read.verdict != "safe" and allowed(read)) for read in function.lane_reads
    )
    return replace(function, lane_reads=reads)


def _judge(strict: bool, function: FunctionResult) -> Exit:
    verdicts = {read.verdict for read in function.lane_reads if strict and not read.allowed}
    if "unsafe" in verdicts:
        return Exit.REFUTED
    return Exit.UNDECIDED if "unknown" in verdicts or function.failure else Exit.HOLDS
