"""`lint`: whether each barrier and cross-lane operation of each kernel gets what it requires."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from uniprove.api.host_launches import with_host_launches
from uniprove.api.inputs import Input
from uniprove.api.lint_task import LintTask
from uniprove.api.modules import Ir, Unit, find_units, read_units
from uniprove.api.report_builder import IN_PROCESS, NO_FACTS, USUAL_EFFORT, Exit, ReportBuilder
from uniprove.api.suppressions import with_suppressions
from uniprove.errors import InputError, Place
from uniprove.frontend.clang import Compiler
from uniprove.frontend.demangle import matches, spellings
from uniprove.frontend.facts import check_facts_apply, gather_facts
from uniprove.ir.targets import target_named
from uniprove.options import Effort, Facts, several
from uniprove.output import Outputs
from uniprove.report.model import Report
from uniprove.results import KernelResult
from uniprove.run.execution import Execution
from uniprove.run.progress import progress_bar

_BATCH = 256  # files whose IR is held in memory at once
_KEEP_MASKS = "-DUNIPROVE_LINT"
_GPU_FOR = {32: "gfx1100", 64: "gfx90a"}


def lint(
    *inputs: Input,
    facts: Facts = NO_FACTS,
    host_launches: bool = True,
    functions: Sequence[str] = (),
    wave_sizes: bool = False,
    strict: bool = False,
    clang: str | None = None,
    clang_flags: Sequence[str] = (),
    effort: Effort = USUAL_EFFORT,
    execution: Execution = IN_PROCESS,
) -> Report[KernelResult]:
    """Prove or refute each barrier, member mask, read of another lane and scalar operand of some kernels.

    It reads what `analyze` does, and `functions` are shell-style patterns. `host_launches` takes facts from
    the source's host code. `wave_sizes` also compares each kernel with itself on a GPU of the other wave
    size. With `strict`, whatever is not proved decides the exit code.
    """
    builder, patterns = ReportBuilder[KernelResult](effort, execution), several(functions)
    caches = execution.cache and not execution.scheduler
    with builder.catching():
        user = gather_facts(facts)
        other_user = gather_facts(replace(facts, mcpu=None, wave=None)) if wave_sizes else None
        units = [
            _keeping_masks(it) for it in find_units(inputs, Compiler(clang, several(clang_flags), facts.mcpu))
        ]
        units = with_host_launches(units, execution) if host_launches else units
        with progress_bar(len(units), execution.progress) as advance:
            for start in range(0, len(units), _BATCH):
                batch = read_units(units[start : start + _BATCH], execution, Outputs())
                builder.notes += (note for ir in batch if isinstance(ir, Ir) for note in ir.notes)
                others: dict[Ir, bytes] = {}
                if wave_sizes:
                    others, errors = _for_other_wave_size(units[start:], batch, execution)
                    builder.errors += errors

                def task(ir: Ir, others: dict[Ir, bytes] = others) -> LintTask | InputError:
                    if ir.is_machine:
                        return InputError(
                            "`lint` reads LLVM IR and source, not machine IR", Place(ir.origin.name)
                        )
                    own, other = replace(user, host=ir.host), other_user and replace(other_user, host=ir.host)
                    return LintTask(
                        ir.origin.name, ir.data, own, effort, patterns, other, others.get(ir), caches
                    )

                builder.run(batch, task, advance, label=Ir.label)
        if not builder.errors:
            check_facts_apply(user, builder.remarks)
            for pattern in patterns:
                if not any(matches(spellings(kernel.name), [pattern]) for kernel in builder.results):
                    raise InputError(f"no kernel matches `{pattern}`")
    builder.results = [with_suppressions(kernel, builder.notes) for kernel in builder.results]
    return builder.report("lint", partial(_judge, strict))


def _keeping_masks(unit: Unit) -> Unit:
    return replace(unit, compiler=replace(unit.compiler, flags=(_KEEP_MASKS, *unit.compiler.flags)))


def _for_other_wave_size(
    units: Sequence[Unit], batch: Sequence[Ir | InputError], execution: Execution
) -> tuple[dict[Ir, bytes], list[InputError]]:
    again: dict[Ir, Unit] = {}
    for unit, ir in zip(units, batch, strict=False):
        if isinstance(ir, Ir) and (target := target_named(ir.gpu)) and target.family == "amd":
            is_wide = target.default_wave == 64 or b"+wavefrontsize64" in ir.data
            flags = tuple(it for it in unit.compiler.flags if not re.fullmatch("-m(no-)?wavefrontsize64", it))
            compiler = replace(unit.compiler, flags=flags, mcpu=_GPU_FOR[32 if is_wide else 64])
            again[ir] = replace(unit, compiler=compiler)
    done = dict(zip(again, read_units(list(again.values()), execution, Outputs()), strict=True))
    errors = [
        InputError(f"for {again[ir].compiler.mcpu} (--wave-sizes): {it.cause}", it.place)
        for ir, it in done.items()
        if isinstance(it, InputError)
    ]
    return {ir: it.data for ir, it in done.items() if isinstance(it, Ir)}, errors


def _judge(strict: bool, kernel: KernelResult) -> Exit:
    sites = [site for site in kernel.sites if not site.allowed]
    if any(site.level == "error" or (strict and site.level) for site in sites):
        return Exit.REFUTED
    is_open = strict and any(site.verdict != "proved" for site in sites)
    return Exit.UNDECIDED if is_open or kernel.failure else Exit.HOLDS
