"""The result of `lint` for one kernel."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from uniprove.decide.explanations import causes_of, site_of
from uniprove.decide.lint.decisions import Decision
from uniprove.decide.lint.preparation import Kernels
from uniprove.decide.lint.sites import Sites
from uniprove.decide.lint.wave_sizes import compare_wave_sizes
from uniprove.decide.verdicts import compliance_of
from uniprove.errors import Place
from uniprove.frontend.debug_info import Frame, frames, is_library_header, own_places, source_place
from uniprove.frontend.demangle import demangle
from uniprove.ir.launch import Launch
from uniprove.ir.model import Function, Instruction, Module
from uniprove.options import Effort
from uniprove.prover.lint.kernel import Kernel
from uniprove.results import Condition, KernelResult, LintRule, Site, SiteResult, Step
from uniprove.semantics.requirements import Kind, Requirement

_HIP_SYNC = re.compile(r"__(shfl|ballot|any|all|match|reduce)\w*_sync\b")


def lint_kernel(kernels: Kernels, function: Function, launch: Launch, effort: Effort) -> KernelResult:
    module = kernels.module
    heading = module.source.name, function.name, demangle(function.name), launch.stated
    if not kernels.has_sites(function):
        return KernelResult(*heading, ())
    sites = Sites(kernels.prepare(function, launch), effort)
    found, unread = [], set[object]()
    for requirement in sites.kernel.requirements:
        instruction, decision = requirement.instruction, sites.decisions[requirement]
        if instruction.opcode == "unmodelled" and instruction.span in unread:
            continue
        unread.add(instruction.span)
        result = _result(own_site(module, instruction), requirement.rule, requirement, decision)
        callers = callers_of(module, instruction)
        found.append(replace(result, called_from=callers, steps=_steps(module, sites, requirement)))
    proofs = (it.proof for it in sites.decisions.values() if it.proof)
    premises = tuple(dict.fromkeys(premise for proof in proofs for premise in proof.premises))
    return KernelResult(*heading, (*found, *_lost_masks(module, sites.kernel)), premises)


def wave_size_site(
    kernels: Kernels, function: Function, kernel: Kernel | None, other: Kernel | None, effort: Effort
) -> SiteResult:
    module, site = kernels.module, site_of_kernel(kernels.module, function)
    if kernel is None or other is None:
        reason = "it needs HIP or OpenCL source in which both GPUs have this kernel"
        return SiteResult(site, "wave-size", "unknown", reason=reason)
    decision, store = compare_wave_sizes(kernel, other, effort)
    return _result(own_site(module, store) if store else site, "wave-size", kernel, decision)


def site_of_kernel(module: Module, function: Function) -> Site:
    return Site("", f"@{function.name}", module.place(function), source_place(module, function))


def own_site(module: Module, instruction: Instruction) -> Site:
    """At the line that has to change, which may be in one of the user's headers."""
    site = site_of(module, instruction)
    return replace(site, source=next(iter(own_places(module, instruction)), site.source))


def callers_of(module: Module, instruction: Instruction) -> tuple[Place, ...]:
    return tuple(own_places(module, instruction))[1:]


def may_have_lost_masks(module: Module, launch: Launch) -> bool:
    """If so, which sites a kernel has depends on debug information."""
    return launch.counts_work_items and "_sync" in module.source.text


def _result(site: Site, rule: LintRule, subject: Requirement | Kernel, decision: Decision) -> SiteResult:
    found = decision.violation
    return SiteResult(
        site,
        rule,
        compliance_of(subject, decision.proof, conditional=bool(decision.condition), replayed=found),
        found.level if found else None,
        decision.reason,
        Condition(decision.condition, exact=False) if decision.condition else None,
        found.counterexample if found else None,
    )


def _steps(module: Module, sites: Sites, requirement: Requirement) -> tuple[Step, ...]:
    found = sites.decisions[requirement].violation
    if not found:
        return ()
    settled = sites.prover.threads(requirement).prover.settled
    operands = requirement.operands if requirement.kind in (Kind.SCALARS, Kind.MEMBERS) else []
    starts = [found.parting, *operands]
    start = next((it for it in starts if isinstance(it, Instruction) and it in settled.divergent), None)
    chain = list(causes_of(settled, start)) if start else []
    if found.parting:
        chain[: start is found.parting] = [(found.parting, "the two threads part here")]
    return tuple(Step(own_site(module, link), why) for link, why in chain)


def _lost_masks(module: Module, kernel: Kernel) -> Iterator[SiteResult]:
    """AMD's own `_sync` functions drop their mask, so only debug information shows that there was one."""
    if not may_have_lost_masks(module, kernel.launch):
        return
    if any(it.kind is Kind.MEMBERS for it in kernel.requirements):
        return

    def is_sync(frame: Frame) -> bool:
        return bool(_HIP_SYNC.match(frame.function)) and is_library_header(frame.path)

    crossing = (it for it, row in kernel.operations.items() if it.callee and row.effects.crosses_lanes)
    calls = (it for it in crossing if any(map(is_sync, frames(module, it))))
    for call in {source_place(module, it): it for it in calls}.values():
        reason = "these headers leave no trace of the mask; UNIPROVE_HEADERS=stand-in does"
        yield SiteResult(own_site(module, call), "sync-mask", "unknown", reason=reason)
