"""Keeps each kernel's sites by what they depend on, so that editing one kernel redoes one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from uniprove.api.function_cache import FunctionCache
from uniprove.decide.lint.kernels import callers_of, own_site
from uniprove.errors import Place
from uniprove.ir.launch import Launch
from uniprove.ir.model import Function, Module
from uniprove.results import KernelResult, Site, SiteResult
from uniprove.run import cache


class KernelEntry:
    """It holds no position: each site in it has its instruction's number, and is looked up anew."""

    def __init__(
        self, keys: FunctionCache, module: Module, kernel: Function, launches: Sequence[Launch]
    ) -> None:
        identities = [keys.identify(kernel, launch) for launch in launches]
        functions, self._key = identities[0][0], cache.key_of(*(key for _, key in identities))
        self._module = module
        self._instructions = [it for function in functions for it in function.instructions()]

    def load(self) -> KernelResult | None:
        stored = cache.read(self._key)
        return self._placed(stored) if isinstance(stored, KernelResult) else None

    def store(self, result: KernelResult) -> None:
        numbers = {self._module.place(it): number for number, it in enumerate(self._instructions)}

        def numbered(site: Site) -> Site:
            return Site(site.name, "", Place("", numbers.get(site.place, 0)))

        stored = replace(result, sites=tuple(_moved(it, numbered, ()) for it in result.sites))
        if self._placed(stored) == result:
            cache.write(self._key, stored)

    def _placed(self, stored: KernelResult) -> KernelResult:
        module, instructions = self._module, self._instructions

        def placed(site: Site) -> Site:
            return replace(own_site(module, instructions[site.place.line]), name=site.name)

        sites = (
            _moved(it, placed, callers_of(module, instructions[it.site.place.line])) for it in stored.sites
        )
        return replace(stored, file=module.source.name, sites=tuple(sites))


def _moved(result: SiteResult, move: Callable[[Site], Site], callers: tuple[Place, ...]) -> SiteResult:
    steps = tuple(replace(step, site=move(step.site)) for step in result.steps)
    return replace(result, site=move(result.site), steps=steps, called_from=callers)
