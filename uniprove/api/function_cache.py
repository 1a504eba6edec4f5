"""Keeps each function's result by what it depends on, so that editing one kernel redoes one."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from uniprove.decide.explanations import site_of, text_of
from uniprove.errors import Place
from uniprove.frontend.debug_info import source_places
from uniprove.ir.fingerprint import Fingerprints
from uniprove.ir.graph import closure
from uniprove.ir.launch import Launch
from uniprove.ir.model import Function, Instruction, Module
from uniprove.results import FunctionResult, LaneRead, Site
from uniprove.run import cache


class FunctionCache:
    """An entry holds no position: each site in it has its instruction's number, and is looked up anew."""

    def __init__(self, module: Module, options: str) -> None:
        self._module, self._options, self._fingerprints = module, options, Fingerprints(module)

    def entry(self, function: Function, launch: Launch) -> Entry:
        return Entry(self._module, *self.identify(function, launch))

    def identify(self, function: Function, launch: Launch) -> tuple[list[Function], str]:
        """It and its callees, and their key. What a function's callers say about it is in its launch."""
        functions = list(closure([function], self._callees))
        conditions = [(it.text, it.with_casts) for it in launch.assumptions]
        facts = replace(launch, assumptions=(), place=None)
        return functions, cache.key_of(self._options, self._fingerprints.of(functions), facts, conditions)

    def _callees(self, function: Function) -> Iterator[Function]:
        return filter(None, (self._module.functions.get(call.callee) for call in function.calls()))


class Entry:
    def __init__(self, module: Module, functions: list[Function], key: str) -> None:
        self._module, self._key = module, key
        self._instructions = [i for function in functions for i in function.instructions()]

    def load(self) -> FunctionResult | None:
        stored = cache.read(self._key)
        if isinstance(stored, FunctionResult) and all(map(self._quotes_current_text, stored.lane_reads)):
            return self._placed(stored)
        return None

    def store(self, result: FunctionResult) -> None:
        numbers: dict[Place, int] = {}

        def numbered(site: Site) -> Site:
            if not numbers:
                numbers.update((self._module.place(i), n) for n, i in enumerate(self._instructions))
            return Site(site.name, "", Place("", numbers.get(site.place, 0)))

        stored = _with_sites(result, lambda part: replace(part, site=numbered(part.site)), numbered)
        if self._placed(stored) == result:
            cache.write(self._key, stored)

    def _quotes_current_text(self, read: LaneRead) -> bool:
        """A summary may start with an instruction, whose `#0` and `!0` no fingerprint sees."""
        summary = read.counterexample.summary if read.counterexample else ""
        quotes = (f"`{text_of(self._module, instruction)}`" for instruction in self._instructions)
        return not summary.startswith("`") or any(map(summary.startswith, quotes))

    def _placed(self, stored: FunctionResult) -> FunctionResult:
        def instruction_at(site: Site) -> Instruction:
            return self._instructions[site.place.line]

        def placed(site: Site) -> Site:
            return replace(site_of(self._module, instruction_at(site)), name=site.name)

        def placed_read(read: LaneRead) -> LaneRead:
            inlined = tuple(source_places(self._module, instruction_at(read.site)))[1:]
            return replace(read, site=placed(read.site), inlined=inlined)

        return replace(_with_sites(stored, placed_read, placed), file=self._module.source.name)


def _with_sites(
    result: FunctionResult, on_read: Callable[[LaneRead], LaneRead], on_site: Callable[[Site], Site]
) -> FunctionResult:
    def changed(item: Any) -> Any:
        if isinstance(item, Site):
            return on_site(item)
        if isinstance(item, LaneRead):
            return on_read(item)
        if isinstance(item, tuple):
            return tuple(map(changed, item))
        if dataclasses.is_dataclass(item) and not isinstance(item, type):
            return replace(item, **{name: changed(part) for name, part in vars(item).items()})
        return item

    moved: FunctionResult = changed(replace(result, values=()))
    return replace(moved, values=result.values)
