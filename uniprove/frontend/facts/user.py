"""The user's launch facts, and the functions that each applies to."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from uniprove.errors import InputError, Place
from uniprove.frontend.demangle import matches, spellings
from uniprove.frontend.files import read_source
from uniprove.ir.launch import Assumption, Shape
from uniprove.ir.model import Function, Module
from uniprove.ir.targets import Target, require_target
from uniprove.options import Facts


@dataclass(frozen=True)
class Condition:
    text: str
    place: Place | None = None


@dataclass(frozen=True, kw_only=True)
class Promise:
    """The facts of the command line, or of one entry of a launch file. None says nothing."""

    pattern: str | None = None  # None: every function
    place: Place | None = None
    waves: tuple[int, ...] | None = None
    target: Target | None = None
    blocks: tuple[Shape, ...] | None = None
    max_threads: int | None = None
    partial_blocks: bool | None = None
    conditions: tuple[Condition, ...] = ()

    def origin(self, flag: str) -> str:
        return f"{self.place.file}:{self.place.line}" if self.place else flag

    def covers(self, function: Function) -> bool:
        return self.pattern is None or matches(spellings(function.name), [self.pattern])


@dataclass(frozen=True)
class UserFacts:
    """Needs no file, so it can be sent to a worker, and its `repr` can be part of a cache key."""

    promises: tuple[Promise, ...] = ()


# For each pattern and condition that was tried on a module: None if it applied to some function, or why not.
FactUses = Mapping[Promise | Condition, InputError | None]


def gather_facts(facts: Facts) -> UserFacts:
    if facts == Facts():
        return UserFacts()
    # The spec reader brings in YAML and a C parser, which most runs do not need.
    from uniprove.frontend.spec.launch_file import read_launch_file
    from uniprove.frontend.spec.launch_keys import parse_shape

    if facts.wave not in (None, 32, 64):
        raise InputError(f"a wave has 32 or 64 lanes, not {facts.wave}")
    flags = Promise(
        waves=(facts.wave,) if facts.wave else None,
        target=require_target(facts.mcpu) if facts.mcpu else None,
        blocks=None if facts.block in (None, "any") else (parse_shape(facts.block or ""),),
        partial_blocks=facts.partial_blocks,
        conditions=tuple(map(Condition, facts.assume)),
    )
    entries = [
        Promise(
            pattern=entry.kernel,
            place=entry.place,
            waves=entry.waves,
            target=entry.target,
            blocks=entry.blocks,
            max_threads=entry.max_block_threads,
            partial_blocks=entry.partial_blocks,
            conditions=tuple(Condition(snippet.text, snippet.place) for snippet in entry.assume or ()),
        )
        for entry in (read_launch_file(read_source(facts.launch_file)) if facts.launch_file else ())
    ]
    return UserFacts((flags, *entries))


def assumptions_for(condition: Condition, function: Function) -> tuple[Assumption, ...] | InputError:
    """A condition compiled for a function, or why it does not apply there."""
    from uniprove.frontend.c.assumptions import UnknownName, compile_assumption

    if about_launch := _about_launch(condition):
        return about_launch
    try:
        compiled = compile_assumption(condition.text, condition.place, function.arguments)
    except UnknownName as error:
        return InputError(error.cause, error.place)
    named = {argument.name for assumption in compiled for argument in assumption.function.arguments}
    for argument in function.arguments:
        if argument.name in named and not function.shares(argument):
            return InputError(
                f"`{condition.text}` names an argument that may differ by lane", condition.place
            )
    return compiled


def fact_uses(module: Module, user: UserFacts) -> FactUses:
    uses: dict[Promise | Condition, InputError | None] = {}
    for promise in user.promises:
        covered = [function for function in module.definitions if promise.covers(function)]
        if covered:
            uses[promise] = None
        for condition in promise.conditions:
            for function in sorted(covered, key=lambda function: not function.is_kernel):
                outcome = assumptions_for(condition, function)
                if not isinstance(outcome, InputError):
                    uses[condition] = None
                    break
                uses.setdefault(condition, outcome)
    return uses


def check_facts_apply(user: UserFacts, uses: Iterable[FactUses]) -> None:
    """Refuse a pattern or a condition that applies to nothing in any of a run's modules."""
    faults: dict[Promise | Condition, InputError | None] = {
        promise: InputError(f"no function matches `{promise.pattern}`", promise.place)
        for promise in user.promises
        if promise.pattern is not None
    }
    for found in uses:
        for fact, fault in found.items():
            faults[fact] = fault and faults.get(fact, fault)
    for fault in filter(None, faults.values()):
        raise fault


@lru_cache(maxsize=256)
def _about_launch(condition: Condition) -> tuple[Assumption, ...]:
    """A condition that needs no arguments is compiled once for all functions."""
    from uniprove.frontend.c.assumptions import compile_assumption

    try:
        return compile_assumption(condition.text, condition.place, [])
    except InputError:
        return ()
