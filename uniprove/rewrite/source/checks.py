"""Compiles edited source, measures each function that changes, and proves it against the original."""

from __future__ import annotations

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace

from uniprove.errors import Source
from uniprove.frontend.facts import launch_for
from uniprove.frontend.load import read_module
from uniprove.frontend.pairs import Pair
from uniprove.ir.launch import Shape
from uniprove.ir.model import Function, Module
from uniprove.results import Cost, RewriteResult
from uniprove.rewrite.assembly import Assembler
from uniprove.rewrite.backend import Backend, BackendError, Machine
from uniprove.rewrite.costs import cost_of
from uniprove.rewrite.source.builds import Build
from uniprove.rewrite.trials import Workbench, why_not_valid

_MAX_CONDITIONS = 10  # with more, a proof is not tried without each
_SPARING = 0.1  # of the budget, for a proof that does without a fact


@dataclass(frozen=True)
class Proved:
    """What a function's proof rests on."""

    stated: tuple[str, ...]
    blocks: tuple[Shape, ...] | None
    conditions: tuple[str, ...]
    premises: tuple[str, ...]


@dataclass(frozen=True)
class Trial:
    ir: Source
    before: Mapping[str, Cost | str]  # of each function that has changed; or why it has no cost
    after: Mapping[str, Cost | str]


def try_edits(build: Build, texts: Mapping[str, bytes], known: Mapping[str, Cost | str]) -> Trial:
    """`known` holds costs of the original."""
    ir = build.compiled(texts)
    if not build.is_measured:
        return Trial(ir, {}, {})
    original, edited, backend = build.original(), read_module(ir), Backend(build.llc)
    machine = Machine(original.triple, build.gpu.partition(":")[0])

    def cost(assembler: Assembler, name: str) -> Cost | str:
        try:
            return cost_of(
                backend.assembly(assembler.excerpt(assembler.module.functions[name], ()), machine), name
            )
        except BackendError as error:
            return f"it does not compile ({error})"

    old, new, names = Assembler(original), Assembler(edited), [f.name for f in _changed(original, edited)]
    return Trial(ir, {n: known.get(n) or cost(old, n) for n in names}, {n: cost(new, n) for n in names})


def proofs(build: Build, ir: Source, spare: Container[str]) -> dict[str, Proved | str]:
    """For each function that the edits change, and each caller of one: its proof, or why there is none."""
    original, edited = build.original(), read_module(ir)
    bench = Workbench(Assembler(original), Backend(build.llc), build.user, build.effort)
    # A function that is gone was inlined, and a new one is reached only through one that has changed.
    affected = bench.assembler.calls.with_callers(*_changed(original, edited))
    found = {
        f.name: _prove(bench, f, edited) for f in affected if _defines(edited, f.name) and f.name not in spare
    }
    lost = (f.name for f in original.definitions if f.is_kernel and not _defines(edited, f.name))
    return found | dict.fromkeys(lost, "the edited source lacks it")


def _defines(module: Module, name: str) -> bool:
    return name in module.functions and bool(module.functions[name].blocks)


def _changed(original: Module, edited: Module) -> list[Function]:
    return [
        function
        for function in original.definitions
        if _defines(edited, function.name)
        and not Pair(function.name, original, function, edited, edited.functions[function.name]).has_same_code
    ]


def _prove(bench: Workbench, function: Function, edited: Module) -> Proved | str:
    """With as few of the conditions on the launch as will do, since the source must keep them true."""
    module = bench.assembler.module

    def without(withheld: list[str], share: float) -> RewriteResult:
        user, effort = replace(bench.user, withheld=tuple(withheld)), bench.effort
        trial = replace(bench, user=user, effort=replace(effort, budget=effort.budget * share))
        return trial.verify(function, edited)

    texts = [assumption.text for assumption in launch_for(module, function, bench.user).assumptions]
    withheld, result = texts, without(texts, _SPARING if texts else 1)
    if texts and result.verdict != "valid":
        withheld, result = [], without([], 1)
        for text in texts if result.verdict == "valid" and len(texts) <= _MAX_CONDITIONS else ():
            if (leaner := without([*withheld, text], _SPARING)).verdict == "valid":
                withheld, result = [*withheld, text], leaner
    if result.verdict != "valid":
        return why_not_valid(result)
    launch = launch_for(module, function, replace(bench.user, withheld=tuple(withheld)))
    conditions = tuple(" ".join(assumption.text.split()) for assumption in launch.assumptions)
    if launch.blocks is None and launch.max_threads < 1024:
        conditions += (f"at most {launch.max_threads} threads in a block",)
    return Proved(launch.stated, launch.blocks, conditions, result.premises)
