"""What a worker does for `analyze` with one module."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING

from uniprove.api.quotations import quotes_current_lines
from uniprove.errors import InputError, Place
from uniprove.frontend.demangle import demangle, matches, spellings
from uniprove.frontend.facts import UserFacts, fact_uses, launch_for
from uniprove.frontend.files import is_bitcode, is_mir
from uniprove.ir.model import Function, Module
from uniprove.options import Effort
from uniprove.results import FunctionResult, ValueResult
from uniprove.run.task import Part, Plan, Task
from uniprove.tools import find_tool

if TYPE_CHECKING:
    from uniprove.rewrite.hazards import HazardSearch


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
    caches: bool  # whether workers keep each function's result


@dataclass(frozen=True)
class AnalyzeTask(Task[FunctionResult]):
    question: Question

    def plan(self) -> Plan[FunctionResult]:
        from uniprove.frontend.opt import llvm_divergent
        from uniprove.rewrite.hazards import HazardSearch

        question, module = self.question, self._load()
        by_llvm = llvm_divergent(module, question.opt, question.mcpu) if question.compare_llvm else {}
        search = HazardSearch(module, question.opt, question.mcpu)
        functions = _Functions(question, module, by_llvm, search)
        parts = [
            Part(
                demangle(function.name),
                partial(functions.analyze, function),
                partial(functions.unanalysed, function),
                partial(functions.recall, function),
            )
            for function in module.definitions
            if not question.functions or matches(spellings(function.name), question.functions)
        ]
        notes = module.notes if module.definitions else [*module.notes, f"{self.name} defines no function"]
        return Plan(parts, [*notes, *search.notes], fact_uses(module, question.user))

    def _load(self) -> Module:
        from uniprove.frontend.load import load_module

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
        return repr(
            (replace(self.question, caches=True), opt, os.getcwd() if b"!DIFile" in self.data else "")
        )

    def is_final(self, result: FunctionResult) -> bool:
        return _is_final(result)

    def is_current(self, result: FunctionResult) -> bool:
        return quotes_current_lines(replace(result, values=()))


class _Functions:
    """Those of one module, in a worker."""

    def __init__(
        self, question: Question, module: Module, by_llvm: Mapping[str, frozenset[str]], search: HazardSearch
    ) -> None:
        from uniprove.api.function_cache import FunctionCache

        self._question, self._module, self._by_llvm, self._search = question, module, by_llvm, search
        # A certificate names its whole module, and LLVM's own verdicts may depend on any of it.
        of_the_module = question.effort.certificates or question.compare_llvm or module.is_machine
        options = repr((question.effort, question.witnesses, question.explain, question.infer))
        self._cache = FunctionCache(module, options) if question.caches and not of_the_module else None
        self._launch = cache(partial(launch_for, module, user=question.user))

    def recall(self, function: Function) -> FunctionResult | None:
        known = self._cache and self._cache.entry(function, self._launch(function)).load()
        return self._with_hazards(function, known) if known else None

    def analyze(self, function: Function) -> FunctionResult:
        from uniprove.decide.functions import analyze_function

        question, module, launch = self._question, self._module, self._launch(function)
        names = {instruction.name for instruction in function.instructions()} if question.explain else set()
        explained = tuple(name for name in question.explain if name in names)
        result = analyze_function(
            module,
            function,
            launch,
            question.effort,
            witnesses=question.witnesses or question.compare_llvm or bool(explained),  # both show them
            explain=explained,
            llvm_divergent=self._by_llvm.get(function.name),
        )
        if question.infer:
            from uniprove.inference.roots import conditional_roots

            roots = conditional_roots(module, function, launch, result.values, question.effort)
            result = replace(result, conditional_roots=roots)
        if self._cache and _is_final(result):
            self._cache.entry(function, launch).store(result)
        return self._as_written(self._with_hazards(function, result))

    def unanalysed(self, function: Function, reason: str) -> FunctionResult:
        values = tuple(ValueResult(i.name, "unknown", reason) for i in function.instructions() if i.name)
        heading = self._module.source.name, function.name, demangle(function.name), function.is_kernel
        return self._as_written(FunctionResult(*heading, (), values, failure=reason))

    def _with_hazards(self, function: Function, result: FunctionResult) -> FunctionResult:
        hazards = self._search.hazards(function, self._launch(function), self._question.effort)
        return replace(result, hazards=hazards)

    def _as_written(self, result: FunctionResult) -> FunctionResult:
        if not self._module.is_machine:
            return result
        from uniprove.decide.machine import by_register

        return by_register(result)


def _is_final(result: FunctionResult) -> bool:
    reasons = {value.reason for value in result.values} | {read.reason for read in result.lane_reads}
    return not any("timeout" in reason for reason in reasons)
