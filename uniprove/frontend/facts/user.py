"""The user's launch facts, and the functions that each applies to."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from weakref import WeakKeyDictionary

from uniprove.errors import InputError, Place
from uniprove.frontend.demangle import matches, spellings
from uniprove.frontend.files import read_source
from uniprove.frontend.host.model import KernelLaunches
from uniprove.ir.launch import Assumption, Shape
from uniprove.ir.model import Function, Module
from uniprove.ir.targets import Family, Target, require_target
from uniprove.options import Facts

_WILDCARD = re.compile(r"(?:^|[(,<:]) *\*|\*[^,)]*$")  # a `*` that cannot end a pointer's type
_NAMES: WeakKeyDictionary[Module, frozenset[str]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Condition:
    text: str
    place: Place | None = None


@dataclass(frozen=True, kw_only=True)
class Promise:
    """The facts of the command line, or of one entry of a launch file. None says nothing."""

    pattern: str | None = None  # None: every function
    is_exact: bool = False  # the pattern is a function's own name, so its `*` is no wildcard
    place: Place | None = None
    waves: tuple[int, ...] | None = None
    target: Target | None = None
    blocks: tuple[Shape, ...] | None = None
    max_threads: int | None = None
    partial_blocks: bool | None = None
    conditions: tuple[Condition, ...] = ()
    found_at: str = ""  # the launches in host code, for facts that were read from there

    def origin(self, flag: str) -> str:
        return f"{self.place.file}:{self.place.line}" if self.place else self.found_at or flag

    def covers(self, function: Function) -> bool:
        if self.pattern is None:
            return True
        if self.is_exact:
            return _unspaced(self.pattern) in _exact_names(function.name)
        names, parameters = spellings(function.name), self.pattern.partition("(")[2]
        if "*" in parameters and not _WILDCARD.search(parameters):
            # Every `*` is a pointer's: `k(int*)` may stand for `k(int const*)`, but not for `k(int*, int*)`.
            names = tuple(name for name in names if _punctuation(name) == _punctuation(self.pattern))
        return matches(names, [self.pattern])


@dataclass(frozen=True)
class UserFacts:
    """Needs no file, so it can be sent to a worker, and its `repr` can be part of a cache key."""

    promises: tuple[Promise, ...] = ()
    host: tuple[KernelLaunches, ...] = ()  # for the kernels of one module
    withheld: tuple[str, ...] = ()  # the texts of assumptions that a proof is to do without

    @property
    def family(self) -> Family | None:
        """Of the first GPU that is named."""
        return next((promise.target.family for promise in self.promises if promise.target), None)

    def within(self, module: Module) -> list[Promise]:
        """The promises as they hold for a module, where an exact name beats a pattern."""
        return [
            replace(promise, is_exact=True)
            if promise.pattern and _unspaced(promise.pattern) in _names(module)
            else promise
            for promise in self.promises
        ]


# For each pattern and condition that was tried on a module: None if it applied to some function, or why not.
# Each is known by its `repr`, since the cache holds only plain data.
FactUses = Mapping[str, InputError | None]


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
    entries = read_launch_file(read_source(facts.launch_file)) if facts.launch_file else ()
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
    uses: dict[str, InputError | None] = {}
    for promise in user.within(module):
        covered = [function for function in module.definitions if promise.covers(function)]
        if covered:
            uses[repr(promise)] = None
        for condition in promise.conditions:
            for function in sorted(covered, key=lambda function: not function.is_kernel):
                outcome = assumptions_for(condition, function)
                if not isinstance(outcome, InputError):
                    uses[repr(condition)] = None
                    break
                uses.setdefault(repr(condition), outcome)
    return uses


def check_facts_apply(user: UserFacts, uses: Iterable[FactUses]) -> None:
    """Refuse a pattern or a condition that applies to nothing in any of a run's modules."""
    faults: dict[str, InputError | None] = {}
    for found in uses:
        for fact, fault in found.items():
            faults[fact] = fault and faults.get(fact, fault)
    for promise in (promise for promise in user.promises if promise.pattern is not None):
        as_pattern, as_name = repr(promise) in faults, repr(replace(promise, is_exact=True)) in faults
        if as_pattern and as_name:
            cause = f"`{promise.pattern}` is a function's name in one module, and a pattern in another"
            raise InputError(f"{cause}; give the mangled name", promise.place)
        if not (as_pattern or as_name):
            raise InputError(f"no function matches `{promise.pattern}`", promise.place)
    for fault in filter(None, faults.values()):
        raise fault


def _names(module: Module) -> frozenset[str]:
    if module not in _NAMES:
        _NAMES[module] = frozenset(name for each in module.definitions for name in _exact_names(each.name))
    return _NAMES[module]


@lru_cache(maxsize=4096)  # each entry of a launch file is held against each function, many times
def _exact_names(name: str) -> frozenset[str]:
    return frozenset(map(_unspaced, spellings(name)))


@lru_cache(maxsize=4096)
def _unspaced(name: str) -> str:
    """So that `k(int *,int)` is `k(int*, int)`."""
    return re.sub(r" ?([*&,()<>]) ?", r"\1", name)


def _punctuation(name: str) -> list[str]:
    return re.findall(r"[*,]", name.partition("(")[2])


@lru_cache(maxsize=256)
def _about_launch(condition: Condition) -> tuple[Assumption, ...]:
    """A condition that needs no arguments is compiled once for all functions."""
    from uniprove.frontend.c.assumptions import compile_assumption

    try:
        return compile_assumption(condition.text, condition.place, [])
    except InputError:
        return ()
