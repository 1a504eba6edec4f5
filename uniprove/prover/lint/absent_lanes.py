"""Where a value that is read from an absent lane goes, and the lanes in which it would matter."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator, Mapping

from uniprove.ir.model import Block, Instruction, Value
from uniprove.prover.encoding import Encoding
from uniprove.semantics.lane_sources import LaneSource, lane_source
from uniprove.semantics.requirements import Requirement, is_a_shuffle_of_members
from uniprove.terms.term import Term, TooManyTermsError

_MAX_READS = 24  # that a value passes through: each copies its whole condition for another lane


def source_of(encoding: Encoding, read: Instruction) -> LaneSource[Term]:
    block = read.block
    assert block
    return lane_source(encoding.geometry, read, lambda n: encoding.value(read.operands[n], block))


def uses_that_matter(
    encoding: Encoding, read: Instruction, absent: Term, reads: Mapping[Instruction, Requirement]
) -> Iterator[tuple[Block, Term]]:
    """Each place where a lane may act on what it read while `absent` held, and the condition that it does.

    `reads` are the other operations that pass a value from lane to lane.
    """
    flow = encoding.flow
    tainted: dict[Value, Term] = {read: absent}
    queue, queued = list[tuple[int, Instruction]](), set[Instruction]()

    def spread(value: Instruction) -> None:
        for user in flow.users.get(value, ()):
            if user not in queued:
                queued.add(user)
                heapq.heappush(queue, (flow.position[user], user))

    def taint(value: Value, block: Block) -> Term:
        if value not in tainted:
            return encoding.terms.false
        assert isinstance(value, Instruction) and value.block
        return encoding.leave(tainted[value], value.block, block)

    passed = 0
    carried: list[tuple[Instruction, Block]] = []
    spread(read)
    while queue:
        _, user = heapq.heappop(queue)
        block = user.block
        assert block
        if user.opcode == "phi" and flow.headed_by(block):
            carried.append((user, block))
            continue
        passed += user in reads
        if passed > _MAX_READS:
            raise TooManyTermsError
        result, acts = _through(encoding, user, lambda it, at=block: taint(it, at), reads.get(user))  # type: ignore[misc]
        if acts.value != 0:
            yield block, encoding.running(block) & acts
        if result.value != 0:
            tainted[user] = result
            spread(user)
    # Nothing is known of a value on a later trip, so to carry one into a loop or round it counts as a use.
    for phi, header in carried:
        for value, origin in zip(phi.operands, phi.blocks, strict=True):
            if value in tainted:
                yield origin, encoding.running(origin) & encoding.edges(origin)[header] & taint(value, origin)


def _through(
    encoding: Encoding, user: Instruction, taint: Callable[[Value], Term], read: Requirement | None
) -> tuple[Term, Term]:
    """When an instruction's result is tainted, and when it acts on a tainted operand."""
    terms, block, operands = encoding.terms, user.block, user.operands
    assert block
    operation = encoding.program.operations.get(user)

    def truth(value: Value) -> Term:
        return encoding.value(value, block)[0].bits

    if read:
        [moved], source = read.positions, source_of(encoding, user)
        others = terms.any(taint(it) for n, it in enumerate(operands) if n != moved)
        # What an absent source would give is that read's own site.
        return encoding.at(encoding.running(block) & taint(operands[moved]), source.lane), others
    if user.opcode == "phi":
        ways = zip(operands, user.blocks, strict=True)
        return terms.any(_by_way(encoding, taint(it), origin, block) for it, origin in ways), terms.false
    if user.opcode == "select" and not operands[0].type.members:
        chosen = truth(operands[0]).choose(taint(operands[1]), taint(operands[2]))
        return taint(operands[0]) | chosen, terms.false
    if user.opcode in ("and", "or") and user.type.bits == 1:
        a, b = (~taint(it) & truth(it).eq(int(user.opcode == "or")) for it in operands)
        return terms.any(map(taint, operands)) & ~a & ~b, terms.false
    if user.opcode == "extractvalue" and user.indices == (1,) and is_a_shuffle_of_members(operands[0]):
        return terms.false, terms.false  # it says only whether the lane was in range
    some = terms.any(map(taint, operands))
    effects = operation and operation.effects
    if effects and not (effects.is_ordered or effects.convergent or effects.may_be_undefined):
        return some, terms.false
    return terms.false, some


def _by_way(encoding: Encoding, tainted: Term, origin: Block, join: Block) -> Term:
    return tainted if tainted.value == 0 else tainted & encoding.way(origin, join)
