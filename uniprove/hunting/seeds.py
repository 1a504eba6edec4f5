"""The functions of the user's files, and mutants of them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from random import Random

from uniprove.blame.subject import exported
from uniprove.errors import InputError, Place
from uniprove.frontend.call_graph import CallGraph
from uniprove.frontend.facts import UserFacts, launch_for
from uniprove.frontend.load import load_module, read_module
from uniprove.frontend.opt import pipeline_for
from uniprove.hunting.gpus import Dialect
from uniprove.hunting.grafts import graft
from uniprove.hunting.mutator import mutate
from uniprove.hunting.vocabulary import Vocabulary
from uniprove.ir.model import Function, Module

_MAX_SIZE = 300  # instructions, with those of its callees

# Not attributes: a false one makes the source undefined in ways that `verify` does not look for.
_FAMILIES = ("globals", "control flow", "effects", "lanes", "peephole")
# For the same reason, a function gives up the promises that an edit could break.
_PROMISE = re.compile(
    r" (?:(?:memory|captures|initializes)\((?:[^()]|\([^()]*\))*\)"
    r'|(?:readonly|writeonly|readnone|noalias|nocapture|returned|nosync|speculatable|willreturn)\b|"amdgpu-no-[\w-]+")'
)
_GROUP = re.compile(r"^attributes (#\d+) = \{(.*) \}$", re.MULTILINE)


@dataclass(frozen=True)
class Seed:
    file: str
    name: str
    text: str  # a module with that function and its callees, which states its target
    dialect: Dialect


def seeds_in(name: str, data: bytes, opt: str | None, triple: str | None, mcpu: str | None) -> list[Seed]:
    written = load_module(name, data, triple)
    naming = pipeline_for(written, "instnamer", opt, mcpu=mcpu)
    module = read_module(naming.apply(written.source, "-strip-debug"), written.triple)
    graph = CallGraph(module.definitions)
    needs = {function: graph.with_callees(function) for function in module.definitions}
    small = [function for function, needed in needs.items() if sum(it.size for it in needed) <= _MAX_SIZE]
    if not small:
        wanted = f"function of at most {_MAX_SIZE} instructions" if needs else "function"
        raise InputError(f"it defines no {wanted} to mutate", Place(name))
    return [Seed(name, it.name, _extracted(module, it, needs[it]), _dialect(module, it)) for it in small]


def _dialect(module: Module, function: Function) -> Dialect:
    return Dialect(module.triple, max(launch_for(module, function, UserFacts()).waves))


def mutant_of(seed: Seed, vocabulary: Vocabulary, rng: Random) -> str:
    """After a few edits, or as it is if none applies."""
    text = seed.text
    for _ in range(rng.choice((1, 1, 2, 3, 4))):
        if rng.random() < 0.3:
            text = graft(text, seed.name, vocabulary, rng) or text
        elif mutant := mutate(text, seed.name, rng, rng.sample(_FAMILIES, 2)):
            text = mutant.text
    return text


def _extracted(module: Module, function: Function, needed: list[Function]) -> str:
    text = module.source.text
    groups = dict(_GROUP.findall(text))
    for other in reversed(module.definitions):
        start, stop = other.span
        heading, _, body = text[start:stop].partition("\n")
        if other is function:
            heading = _PROMISE.sub("", re.sub(r" (#\d+)\b", lambda group: groups.get(group[1], ""), heading))
            kept = exported(f"{heading}\n{body}")
        elif other in needed:
            kept = text[start:stop]
        else:
            kept = _declaration(other) if other.name in module.address_taken else ""
        text = text[:start] + kept + text[stop:]
    return text


def _declaration(function: Function) -> str:
    types = ", ".join(argument.type.text for argument in function.arguments)
    return f'declare {function.return_type} @"{function.name}"({types})'
