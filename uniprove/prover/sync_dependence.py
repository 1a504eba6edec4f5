"""Where lanes that part at a branch meet again, and which loops they then leave on different trips."""

from __future__ import annotations

import heapq
from collections.abc import Container, Iterator

from uniprove.ir.flow import Flow, Loop
from uniprove.ir.model import Block

# A loop stands for the point where its back edges meet, after all of its blocks.
Point = Block | Loop


class SyncDependence:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        # Lanes that run a block stay on paths of their own until they leave what it dominates, or its loop.
        self._frontier: dict[Block, dict[Point, None]] = {block: {} for block in flow.order}
        for block in flow.order:
            for successor in flow.successors[block]:
                self._add_to_frontiers(block, self._point(block, successor))

    def after(self, branch: Block, split: Container[Loop]) -> Iterator[tuple[Point, bool]]:
        """Each point that the lanes reach by different edges (False), and each loop that they split (True).

        Loops in `split` have had their consequences followed already.
        """
        paths: dict[Point, object] = {}  # for each point yet to be passed, a label for the lanes that arrive
        labels: dict[object, int] = {}  # how many of those points have each
        queue: list[tuple[tuple[int, int], Point]] = []

        def leave(point: Point) -> object:
            label = paths.pop(point)
            labels[label] -= 1
            if not labels[label]:
                del labels[label]
            return label

        def arrive(point: Point, label: object) -> Iterator[tuple[Point, bool]]:
            if point not in paths:
                heapq.heappush(queue, (self._rank(point), point))
            elif paths[point] in (label, point):
                return
            else:
                leave(point)
                label = point
                yield point, False
            paths[point] = label
            labels[label] = labels.get(label, 0) + 1

        for successor in self._flow.successors[branch]:
            yield from arrive(self._point(branch, successor), (branch, successor))
        while len(labels) > 1:
            _, point = heapq.heappop(queue)
            label = leave(point)
            if isinstance(point, Block):
                for onward in self._frontier[point]:
                    yield from arrive(onward, label)
            elif point in split:
                return
            else:
                # Some lanes go round again while others have left, so any exit may have any lanes.
                yield point, True
                paths.clear()
                labels.clear()
                queue.clear()
                for edge in point.exits:
                    yield from arrive(self._point(*edge), edge)

    def _point(self, origin: Block, destination: Block) -> Point:
        loop = self._flow.headed_by(destination)
        return loop if loop and self._flow.contains(loop, origin) else destination

    def _rank(self, point: Point) -> tuple[int, int]:
        if isinstance(point, Block):
            return self._flow.index[point], -len(self._flow.order)
        return point.stop - 1, -point.start

    def _add_to_frontiers(self, origin: Block, point: Point) -> None:
        flow, block = self._flow, origin
        while point not in self._frontier[block]:
            headed = flow.headed_by(block)
            level = headed.parent if headed else flow.loop_of.get(block)
            if isinstance(point, Loop):
                if point is headed:
                    return
            elif flow.dominates(block, point) and (level is None or flow.contains(level, point)):
                return
            if level is None or flow.contains(level, origin):
                self._frontier[block][point] = None
            block = flow.idom[block]
