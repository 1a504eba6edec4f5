"""An order of blocks in which running the earliest waiting block makes lanes rejoin as soon as they can."""

from graphlib import TopologicalSorter


def schedule(function):
    """Block labels, with `("again", header)` after each loop's blocks: there lanes wait for the next trip.

    Also gives the back edges. The control flow must be reducible.
    """
    successors = {label: block[-1].labels for label, block in function.blocks.items()}
    entry = next(iter(successors))
    reached = _reachable(successors, entry, avoiding=None)
    back_edges = {
        (tail, head)
        for tail in reached
        for head in successors[tail]
        if tail not in _reachable(successors, entry, avoiding=head)
    }
    predecessors = {label: [other for other in reached if label in successors[other]] for label in reached}
    loops = {}
    for tail, head in back_edges:
        loops.setdefault(head, {head}).update(_reachable(predecessors, tail, avoiding=head))

    def ordered(region, header):
        # Each outermost inner loop stands as one node, under its header's name.
        node = {label: label for label in region}
        for head in sorted(region & loops.keys() - {header}, key=lambda head: len(loops[head])):
            node.update(dict.fromkeys(loops[head], head))
        graph = TopologicalSorter()
        for label in sorted(region):
            inside = [node[other] for other in sorted(predecessors[label]) if other in region]
            graph.add(node[label], *(other for other in inside if other != node[label] and label != header))
        for label in graph.static_order():
            if label in loops and label != header:
                yield from ordered(loops[label], label)
                yield "again", label
            else:
                yield label

    return list(ordered(reached, None)), back_edges


def _reachable(edges, start, avoiding):
    seen, pending = set(), [start]
    while pending:
        label = pending.pop()
        if label != avoiding and label not in seen:
            seen.add(label)
            pending += edges[label]
    return seen
