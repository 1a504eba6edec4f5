"""Which blocks all the threads of a scope run together, and when one thread follows another to a block."""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import cache, cached_property

from uniprove.ir.flow import Flow, Loop
from uniprove.ir.graph import closure, postorder
from uniprove.ir.model import Block, Instruction
from uniprove.prover.dataflow import Dataflow
from uniprove.prover.encoding import Encoding
from uniprove.terms.term import Term


class Regions:
    """For a branch, the blocks that threads run before they have all met again. Loops are taken to end."""

    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.of = cache(self._region)
        self.always_reaches = cache(self._always_reaches)

    def _region(self, branch: Block) -> set[Block]:
        join, successors = self._post_dominators.get(branch), self.flow.successors

        def onward(block: Block) -> list[Block]:
            return [it for it in successors[block] if it is not join]

        return set(closure(onward(branch), onward))

    @cached_property
    def unconditional(self) -> set[Block]:
        """The blocks that every thread runs once, whatever any branch does."""
        after = closure(self.flow.order[:1], lambda it: filter(None, [self._post_dominators.get(it)]))
        return {block for block in after if block not in self.flow.loop_of}

    def _always_reaches(self, origin: Block, destination: Block) -> bool:
        """Whether each thread that runs a block goes on to one that it dominates, in the same trip."""
        flow, found = self.flow, self._post_dominators.get(origin)
        while found and found is not destination:
            found = self._post_dominators.get(found)

        def onward(block: Block) -> list[Block]:
            return [it for it in flow.successors[block] if it is not destination]

        between = closure(onward(origin), onward)
        return found is destination and all(it is not origin and flow.dominates(origin, it) for it in between)

    @cached_property
    def _post_dominators(self) -> dict[Block, Block]:
        """The immediate ones, with back edges, by Cooper, Harvey and Kennedy's iteration."""
        flow, end = self.flow, Block("end")
        last = [block for block in flow.order if not flow.successors[block]]
        # A loop that nothing leaves may be cut short anywhere.
        ending = set(closure(last, flow.predecessors.__getitem__))
        last += (it for loop in flow.loops if loop.header not in ending for it in loop.latches)
        order = postorder([end], lambda block: last if block is end else flow.predecessors[block])
        rank, parent, changed = {block: n for n, block in enumerate(order)}, {end: end}, True
        while changed:
            changed = False
            for block in order[-2::-1]:
                after = (*flow.successors[block], *[end] * (block in last))
                meeting, *others = (it for it in after if it in parent)
                for other in others:
                    while other is not meeting:
                        if rank[other] < rank[meeting]:
                            other = parent[other]
                        else:
                            meeting = parent[meeting]
                changed |= parent.get(block) is not meeting
                parent[block] = meeting
        return {block: above for block, above in parent.items() if above is not end}


class Convergence:
    def __init__(self, settled: Dataflow, regions: Regions) -> None:
        self._settled, self._regions, self._flow = settled, regions, regions.flow
        self._branches = [block for block in self._flow.order if block.terminator in settled.divergent]

    @cached_property
    def apart(self) -> set[Block]:
        """The blocks that some threads of a scope may run while others do not."""
        found = {it for loop in self._settled.split for it in self._flow.order[loop.start : loop.stop]}
        for block in [*found, *self._branches]:
            found |= self._regions.of(block)
        return found

    def deciding(self, block: Block) -> list[Instruction]:
        """The divergent branches at which threads may part on their way to a block."""
        split = [loop for loop in self._flow.enclosing(block) if loop in self._settled.split]
        near = [it for it in self._branches if block in self._regions.of(it)]
        return [it.terminator for it in near] or [self._settled.split[loop] for loop in split]

    def ending_trips(self, loop: Loop) -> list[Block]:
        """The divergent branches of a loop after which threads need not meet again in the same trip."""
        flow = self._flow
        joins = {it: flow.rejoin(it) for it in self._branches if flow.contains(loop, it)}
        return [it for it, join in joins.items() if not (join and flow.contains(loop, join))]

    def loops_in_the_way(self, block: Block, waits: Container[Block] | None) -> list[Loop]:
        """Those that two threads must be shown to go round together, before `follows` says anything."""
        loops = (self._flow.headed_by(it) for it, _ in self._steps(block))
        split = (loop for loop in loops if loop and loop in self._settled.split)
        return [loop for loop in split if not self._only_exit([to for _, to in loop.exits], None, waits)]

    def follows(self, encoding: Encoding, block: Block, waits: Container[Block] | None) -> tuple[Term, Term]:
        """Given that another thread of the scope runs a block: what is known of a thread that has entered,
        and a condition under which it runs the block too.

        With `waits`, it may exit instead, if it runs none of those blocks first.
        """
        comes, top = encoding.terms.true, block
        for below, top in self._steps(block):
            is_sure = top is not self._flow.idom[below]
            if not (is_sure or self._only_exit(self._flow.successors[top], below, waits, top)):
                comes &= encoding.leave(encoding.entry(below), below, block)
        return encoding.leave(encoding.running(top), top, block), comes

    def parting_point(self, block: Block) -> Block | None:
        """The block from which `follows` starts, if that is in the same loop and no other lies between."""
        top = next((top for _, top in reversed(self._steps(block))), None)
        is_level = top and self._flow.loop_of.get(top) is self._flow.loop_of.get(block)
        return top if is_level and top not in self.apart and not self.loops_in_the_way(block, None) else None

    def _steps(self, block: Block) -> list[tuple[Block, Block]]:
        """Up the dominators to one that all threads run, and past each loop that only delays them."""
        steps, flow = [], self._flow
        while block in self.apart and block in flow.idom:
            top = above = flow.idom[block]
            while any(flow.left(above, block)):
                above = flow.idom[above]
            headed = flow.headed_by(block)
            is_level = flow.loop_of.get(above) is (headed.parent if headed else flow.loop_of.get(block))
            if above is not top and is_level and self._regions.always_reaches(above, block):
                top = above
            steps.append((block, top))
            block = top
        return steps

    def _only_exit(
        self,
        starts: Sequence[Block],
        avoided: Block | None,
        waits: Container[Block] | None,
        origin: Block | None = None,
    ) -> bool:
        """Whether a thread that goes on from some blocks, and not to one, neither waits nor comes back."""
        if waits is None:
            return False

        def others(blocks: Sequence[Block]) -> list[Block]:
            return [it for it in blocks if it is not avoided]

        reached = closure(others(starts), lambda it: others(self._flow.successors[it]))
        return not any(it in waits or it is origin for it in reached)
