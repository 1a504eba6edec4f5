"""Asks whether an expression is uniform in every instance, call and unrolled trip that shares its text.

Optimised code does not say which value an expression became. So each is passed to a function that clang
cannot see into, and the question is put to that call's operand.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from uniprove.frontend.load import read_module
from uniprove.frontend.source.headers import SUPPLEMENTS
from uniprove.ir.model import Function, Instruction, Module, Value, number_of
from uniprove.prover.dataflow import Dataflow
from uniprove.rewrite.knowledge import as_llvm_sees
from uniprove.rewrite.source.builds import Build
from uniprove.rewrite.source.survey import uniformity_of

_PROBE = "__uniprove_probe_"


@dataclass(frozen=True)
class Sighting:
    """One expression, in all of its copies in one function."""

    site: int
    function: str
    is_uniform: bool
    is_first: bool  # LLVM would take a copy to differ, though the uniform expressions before it were edited
    follows: frozenset[int] = frozenset()  # if not: those whose edits make that so


def sightings(build: Build, texts: Mapping[str, bytes]) -> list[Sighting]:
    module = read_module(build.compiled(texts, "-include", str(SUPPLEMENTS / "uniprove_probes.h")))
    return [each for function in module.definitions for each in _in_function(build, module, function)]


def _in_function(build: Build, module: Module, function: Function) -> Iterator[Sighting]:
    written = {site for call in function.instructions() if (site := _site(call)) is not None}
    uniformity = uniformity_of(build, module, function) if written else None
    if uniformity is None:
        yield from (Sighting(max(site, ~site), function.name, False, False) for site in written)
        return
    proved, calls = uniformity.final, [i for i in uniformity.program.flow.position if _site(i) is not None]
    groundwork = as_llvm_sees(proved.groundwork)
    copies: dict[int, list[Instruction]] = {}
    for call in calls:
        copies.setdefault(_site(call) or 0, []).append(call)
    read: dict[Value, int] = {}
    plain = known = Dataflow(groundwork)
    for site, own in copies.items():
        is_uniform = [site >= 0 and _holds(proved, call) for call in own]
        hidden = [
            call for call, holds in zip(own, is_uniform, strict=True) if holds and not _holds(plain, call)
        ]
        # One value may be written out twice, and an edit of one text does nothing for the other.
        first = [call for call in hidden if not _holds(known, call) or call.operands[1] in read]
        follows = frozenset(read.values() if hidden and not first else ())
        yield Sighting(max(site, ~site), function.name, all(is_uniform), bool(first), follows)
        if first and all(is_uniform):
            read |= dict.fromkeys((call.operands[1] for call in first), site)
            known = Dataflow(groundwork, {value for value in read if isinstance(value, Instruction)})


def _holds(dataflow: Dataflow, call: Instruction) -> bool:
    assert call.block
    return dataflow.is_uniform_at(call.operands[1], call.block)


def _site(call: Instruction) -> int | None:
    """The complement of its number, where the expression is no integer."""
    number = number_of(call.operands[0]) if call.callee.startswith(_PROBE) else None
    return None if number is None else (number ^ 2**31) - 2**31
