"""What a worker does for `lint` with one module."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING

from uniprove.api.lint_glimpses import confirmed, taking_glimpses
from uniprove.api.quotations import quotes_current_lines
from uniprove.errors import InputError
from uniprove.frontend.demangle import demangle, matches, spellings
from uniprove.frontend.facts import UserFacts, fact_uses, launch_for
from uniprove.frontend.load import load_module
from uniprove.ir.launch import Launch
from uniprove.ir.model import KERNEL_CONVENTIONS, Function, Module
from uniprove.options import Effort
from uniprove.results import KernelResult, SiteResult
from uniprove.run.task import Part, Plan, Task

if TYPE_CHECKING:
    from uniprove.api.lint_cache import KernelEntry


@dataclass(frozen=True)
class LintTask(Task[KernelResult]):
    user: UserFacts
    effort: Effort
    functions: tuple[str, ...]
    other_user: UserFacts | None  # given with `wave_sizes`, for the other GPU
    other: bytes | None  # the IR for that
    caches: bool = False  # whether workers keep each kernel's result

    def plan(self) -> Plan[KernelResult]:
        module = load_module(self.name, self.data, family=self.user.family)
        linter = _Linter(self, module)
        kernels = [_as_launched(it) for it in module.definitions if it.convention in KERNEL_CONVENTIONS]
        parts = [
            Part(
                demangle(it.name),
                partial(linter.lint, it),
                partial(linter.unlinted, it),
                partial(linter.recall, it),
            )
            for it in kernels
            if not self.functions or matches(spellings(it.name), self.functions)
        ]
        notes = module.notes if kernels else [*module.notes, f"{self.name} defines no kernel"]
        return Plan(parts, notes, fact_uses(module, self.user))

    def options(self) -> str:
        # Source files are named relative to the working directory.
        directory = os.getcwd() if b"!DIFile" in self.data else ""
        return repr((self.user, self.effort, self.functions, self.other_user, self.other, directory))

    def is_final(self, result: KernelResult) -> bool:
        return not any("timeout" in site.reason for site in result.sites)

    def is_current(self, result: KernelResult) -> bool:
        return quotes_current_lines(result)


class _Linter:
    """For the kernels of one module, in a worker."""

    def __init__(self, task: LintTask, module: Module) -> None:
        from uniprove.api.function_cache import FunctionCache
        from uniprove.decide.lint.preparation import Kernels

        self._task, self._module, self._own = task, module, Kernels(module)
        self._other = Kernels(load_module(task.name, task.other)) if task.other else None
        self._keys = FunctionCache(module, repr(("lint", task.effort)))
        self._launch = cache(partial(launch_for, module, user=task.user))

    def recall(self, function: Function) -> KernelResult | None:
        entry = self._entry(function)
        return entry.load() if entry else None

    def lint(self, function: Function) -> KernelResult:
        from uniprove.decide.lint.kernels import lint_kernel, wave_size_site

        task, own, other, launch = self._task, self._own, self._other, self._launch(function)
        result = lint_kernel(own, function, launch, task.effort)
        if any(site.level for site in result.sites) and (glimpsed := self._glimpsed(function)):
            with suppress(InputError):  # those launches may all be impossible
                result = confirmed(result, lint_kernel(own, function, glimpsed, task.effort))
        if task.is_final(result) and (entry := self._entry(function)):
            entry.store(result)
        if task.other_user is None or not launch.counts_work_items:  # NVIDIA has one size
            return result
        kernel = second = None
        if other and (twin := other.module.functions.get(function.name)):
            twin = _as_launched(twin)
            kernel = own.prepare(function, launch)
            second = other.prepare(twin, launch_for(other.module, twin, task.other_user))
        site = wave_size_site(own, function, kernel, second, task.effort)
        return replace(result, sites=(*result.sites, site))

    def unlinted(self, function: Function, reason: str) -> KernelResult:
        from uniprove.decide.lint.kernels import site_of_kernel

        site = SiteResult(site_of_kernel(self._module, function), "barrier", "unknown", reason=reason)
        heading = self._task.name, function.name, demangle(function.name)
        return KernelResult(*heading, (), (site,), failure=reason)

    def _entry(self, function: Function) -> KernelEntry | None:
        """None where a result depends on more than the kernel's instructions, or costs less than its key."""
        from uniprove.api.lint_cache import KernelEntry
        from uniprove.decide.lint.kernels import may_have_lost_masks

        if not self._task.caches or self._task.other_user or not self._own.has_sites(function):
            return None
        launch = self._launch(function)
        if may_have_lost_masks(self._module, launch):
            return None
        glimpsed = self._glimpsed(function)
        return KernelEntry(self._keys, self._module, function, [launch, glimpsed] if glimpsed else [launch])

    def _glimpsed(self, function: Function) -> Launch | None:
        """The launches that host code is seen to make, where it may make others too."""
        if user := taking_glimpses(self._task.user, function):
            with suppress(InputError):
                launch = launch_for(self._module, function, user)
                return None if launch == self._launch(function) else launch
        return None


def _as_launched(kernel: Function) -> Function:
    """Where another kernel calls it, its sites are that one's too."""
    return replace(kernel, is_called=False) if kernel.is_called else kernel
