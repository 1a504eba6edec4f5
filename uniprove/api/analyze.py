"""`analyze`: a verdict for each value of a module, and an audit of each `readfirstlane`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from uniprove.api.analyze_task import AnalyzeTask, Question
from uniprove.api.command_lines import command_line
from uniprove.api.inputs import Input, launch_file
from uniprove.api.modules import Ir, find_units, read_units
from uniprove.api.proofs import ProofFolder
from uniprove.api.report_builder import IN_PROCESS, NO_FACTS, USUAL_EFFORT, Exit, ReportBuilder
from uniprove.api.write_launch import add_launch_file
from uniprove.errors import InputError
from uniprove.frontend.clang import Compiler
from uniprove.frontend.debug_info import line_of
from uniprove.frontend.demangle import matches, spellings
from uniprove.frontend.facts import check_facts_apply, gather_facts
from uniprove.frontend.llvm.names import local_name
from uniprove.options import Effort, Facts, several
from uniprove.output import Outputs
from uniprove.report.model import OPENCL_COPY, Report
from uniprove.results import Certificate, FunctionResult, LaneRead
from uniprove.run.execution import Execution
from uniprove.run.progress import progress_bar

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
    values are `unknown`, unless `explain` or `compare_llvm` needs them.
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
            explain=tuple(local_name(name) for name in several(explain)),
            witnesses=witnesses,
            infer=infer or write_launch is not None,
            compare_llvm=compare_llvm,
            opt=opt,
            mcpu=facts.mcpu,
            caches=execution.cache and not execution.scheduler,
        )
        units = list(find_units(inputs, Compiler(clang, several(clang_flags), facts.mcpu)))
        if host_launches:
            from uniprove.api.host_launches import with_host_launches

            units = with_host_launches(units, execution)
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
