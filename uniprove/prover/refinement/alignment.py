"""Where two functions are cut, and the check that the cuts are fit for induction.

A lane passes corresponding cuts in the same order on both sides. If those lie in corresponding loops, then
the same lanes run them together.
"""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from uniprove.ir.flow import Flow, Loop
from uniprove.ir.model import Block, Instruction
from uniprove.prover.refinement.rewrite import Undecided


@dataclass(frozen=True, kw_only=True)
class Alignment:
    """A hint. Each mapping leads from the target to the source."""

    cuts: Mapping[Block, Block]  # a loop whose header is no cut is unrolled
    values: Mapping[Instruction, Instruction]  # which may refine which, the phis of the cuts above all
    most_run: int = 200  # instructions in a segment that is run
    follows_rule: bool = True  # otherwise a read of an inactive lane is an unknown value, and not poison


@dataclass(frozen=True, kw_only=True)
class Pairing:
    """A hint for going through both functions in lockstep, which needs no cuts."""

    # For a header's phi, those of the source that it may refine, best first. One may be given as the first
    # operand of an instruction that is in neither function, such as a `sext`.
    phis: Mapping[Instruction, Sequence[Instruction]]
    values: Mapping[Instruction, Instruction]  # for one that is not found by its form


@dataclass(frozen=True)
class Segment:
    """A cut, and the blocks that lanes go on to before they come to another."""

    blocks: list[Block]

    @property
    def head(self) -> Block:
        return self.blocks[0]

    @property
    def instructions(self) -> list[Instruction]:
        return [instruction for block in self.blocks for instruction in block.instructions]


def segment_pairs(source: Flow, target: Flow, alignment: Alignment) -> list[tuple[Segment, Segment]]:
    """The source's and the target's, in the target's order. Raises `Undecided` if the cuts are unfit."""
    cuts = alignment.cuts
    olds, news = _segments(source, set(cuts.values())), _segments(target, cuts)
    if not len(olds) == len(news) == len(cuts) or cuts[target.order[0]] is not source.order[0]:
        raise Undecided("the cuts do not correspond")
    for new, old in cuts.items():
        if [cuts.get(loop.header) for loop in target.enclosing(new)] != [
            loop.header for loop in source.enclosing(old)
        ]:
            raise Undecided(f"%{new.name} and its counterpart are in different loops")
    return [(olds[cuts[head]], segment) for head, segment in news.items()]


def needed_cuts(flow: Flow) -> list[Block]:
    """The fewest with which no loop is unrolled."""
    return list(_cut(flow, {loop.header for loop in flow.loops}))


def _segments(flow: Flow, cuts: Container[Block]) -> dict[Block, Segment]:
    found = _cut(flow, cuts)
    for head in found:
        if head not in cuts or any(loop.header not in cuts for loop in flow.enclosing(head)):
            raise Undecided(f"no segment can start at %{head.name}, or run through it")
    return found


def _cut(flow: Flow, cuts: Container[Block]) -> dict[Block, Segment]:
    """At the cuts, and wherever lanes from another segment or from other trips would join a segment's own."""

    def innermost_cut_loop(block: Block) -> Loop | None:
        return next((loop for loop in flow.enclosing(block) if loop.header in cuts), None)

    found: dict[Block, Segment] = {}
    head_of: dict[Block, Block] = {}
    for block in flow.order:
        head, *others = {head_of[origin] for origin in flow.entering(block)} or {block}
        if others or block in cuts or innermost_cut_loop(block) is not innermost_cut_loop(head):
            head = block
        head_of[block] = head
        found.setdefault(head, Segment([])).blocks.append(block)
    return found
