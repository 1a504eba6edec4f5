"""Guessing where to cut two functions, and which of their values correspond."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from uniprove.ir.flow import Flow
from uniprove.ir.model import Block, Instruction
from uniprove.prover.refinement.alignment import Alignment, needed_cuts


def at_loops(source: Flow, target: Flow) -> Alignment | None:
    """At the loops' headers, and at as few other blocks as that allows."""
    olds, news = needed_cuts(source), needed_cuts(target)
    if not source.loops or len(source.loops) != len(target.loops) or len(olds) != len(news):
        return None
    named = {block.name: block for block in olds}
    if named.keys() == {block.name for block in news}:
        olds = [named[block.name] for block in news]
    return _aligned(source, target, olds, news)


def at_the_entry(source: Flow, target: Flow) -> Alignment:
    return Alignment(cuts={target.order[0]: source.order[0]}, values={}, most_run=1000)


def _aligned(source: Flow, target: Flow, olds: Sequence[Block], news: Sequence[Block]) -> Alignment:
    cuts = dict(zip(news, olds, strict=True))
    named = {instruction.name: instruction for instruction in source.position if instruction.name}
    values = {new: named[new.name] for new in target.position if new.name in named}
    for new, old in cuts.items():
        values |= _phis_by_position(list(old.phis()), list(new.phis()))
    return Alignment(cuts=cuts, values=values)


def _phis_by_position(olds: list[Instruction], news: list[Instruction]) -> Mapping[Instruction, Instruction]:
    """Unless their names say otherwise."""
    if {phi.name for phi in olds} == {phi.name for phi in news} or [p.type for p in olds] != [
        p.type for p in news
    ]:
        return {}
    return dict(zip(news, olds, strict=True))
