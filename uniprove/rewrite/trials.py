"""Compiles and checks sets of changes to one function, and settles on those that pass."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from uniprove.decide.rewrites import verify_pair
from uniprove.errors import InputError, Source
from uniprove.frontend.facts import UserFacts
from uniprove.frontend.llvm.module import parse_module
from uniprove.frontend.pairs import Pair
from uniprove.ir.model import Function, Module
from uniprove.options import Effort
from uniprove.results import Cost, RewriteResult
from uniprove.rewrite.assembly import Assembler
from uniprove.rewrite.backend import Backend, BackendError, Machine
from uniprove.rewrite.changes import Change
from uniprove.rewrite.costs import cost_of
from uniprove.rewrite.draft import FIRST_OVERLOADED, has_overloaded_reads
from uniprove.rewrite.search import paying
from uniprove.tools import major_version

_THOROUGH_UP_TO = 500  # instructions, with those of callees; each trial compiles them all


@dataclass(frozen=True)
class Workbench:
    """What the functions of one module share."""

    assembler: Assembler
    backend: Backend
    user: UserFacts
    effort: Effort

    @cached_property
    def overloaded(self) -> bool:
        """Whether lane reads may take any type: both the module and the `llc` must be recent."""
        is_old_llc = self.backend.llc and 0 < major_version(self.backend.llc) < FIRST_OVERLOADED
        return has_overloaded_reads(self.assembler.text) and not is_old_llc

    def parse(self, patched: str) -> Module:
        module = self.assembler.module
        return parse_module(Source(f"{module.source.name} (patched)", patched), module.triple)

    def verify(self, function: Function, patched: Module) -> RewriteResult:
        module = self.assembler.module
        pair = Pair(function.name, module, function, patched, patched.functions[function.name])
        try:
            return verify_pair(pair, self.user, self.effort)
        except InputError as error:  # such as a function that is never defined: it must not cost the others
            place = module.place(function)
            return RewriteResult(module.source.name, function.name, "unknown", place, (), error.cause)


def why_not_valid(result: RewriteResult) -> str:
    if result.verdict == "unknown":
        return f"verify cannot prove it ({result.reason})"
    return "verify finds a counterexample" if result.verdict == "invalid" else ""


class Trials:
    def __init__(self, bench: Workbench, function: Function, machine: Machine) -> None:
        self._bench, self._function, self._machine = bench, function, machine
        self._compiled: dict[frozenset[Change], Cost | str] = {}
        self._verified: dict[frozenset[Change], RewriteResult] = {}
        self.dropped: dict[Change, str] = {}  # with the reason

    def compile(self, changes: Sequence[Change]) -> Cost | str:
        """The cost, or LLVM's complaint."""
        key = frozenset(changes)
        if key not in self._compiled:
            text = self._bench.assembler.excerpt(self._function, changes)
            try:
                assembly = self._bench.backend.assembly(text, self._machine)
                self._compiled[key] = cost_of(assembly, self._function.name)
            except BackendError as error:
                self._compiled[key] = str(error)
        return self._compiled[key]

    def cost(self, changes: Sequence[Change]) -> Cost | None:
        cost = self.compile(changes)
        return cost if isinstance(cost, Cost) else None

    def verify(self, changes: Sequence[Change]) -> RewriteResult:
        key, bench = frozenset(changes), self._bench
        if key not in self._verified:
            patched = bench.parse(bench.assembler.excerpt(self._function, changes))
            self._verified[key] = bench.verify(self._function, patched)
        return self._verified[key]

    def settle(self, candidates: Sequence[Change], *, must_pay: bool) -> list[Change]:
        """What this returns has compiled, and has been proved valid as a whole."""
        compiled = self._bench.assembler.calls.with_callees(self._function)
        is_small = sum(function.size for function in compiled) <= _THOROUGH_UP_TO
        while True:
            chosen = paying(candidates, self.cost, thorough=is_small) if must_pay else list(candidates)
            if not chosen or not self._fault(chosen):
                return chosen
            # Each round drops a change or uses up its one repair, so the loop ends.
            repairs = self._repairs(chosen)
            candidates = [kept for change in candidates if (kept := repairs.get(change, change))]

    def _repairs(self, chosen: Sequence[Change]) -> dict[Change, Change | None]:
        """Build the set up again. A change that spoils it gets a second try with no poison flags."""
        passed: list[Change] = []
        repairs: dict[Change, Change | None] = {}
        for change in chosen:
            if not (fault := self._fault([*passed, change])):
                passed.append(change)
            elif change.flags and not self._fault([*passed, flagless := _without_flags(change)]):
                passed.append(flagless)
                repairs[change] = flagless
            else:
                repairs[change], self.dropped[change] = None, fault
        return repairs

    def _fault(self, changes: Sequence[Change]) -> str:
        if fault := why_not_valid(self.verify(changes)):
            return fault
        cost = self.compile(changes)
        return f"it does not compile ({cost})" if isinstance(cost, str) else ""


def _without_flags(change: Change) -> Change:
    description = f"{change.edit.description}, with the poison flags that lead to it dropped"
    edit = replace(change.edit, description=description)
    return replace(change, edit=edit, splices=change.splices + change.flags, flags=())
