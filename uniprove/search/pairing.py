"""Guessing which phis of two functions' loops correspond, and which of their changed values."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import chain, zip_longest

from uniprove.ir.flow import Flow, Loop
from uniprove.ir.graph import closure
from uniprove.ir.model import Block, Constant, Instruction, Value, is_local, name_of
from uniprove.ir.types import integer
from uniprove.prover.refinement.alignment import Pairing
from uniprove.prover.refinement.forms import spelled
from uniprove.semantics.table import name_of_callee

_DEPTH = 7


def pairing(source: Flow, target: Flow) -> Pairing:
    return Pairing(phis=dict(_header_phis(source, target)), values=_namesakes(source, target))


def rotations(source: Flow, target: Flow) -> dict[Block, int]:
    """For each loop that only the target leaves from its latch, the turns that bring its first test there."""
    if len(source.loops) != len(target.loops):
        return {}
    olds, news = (sorted(flow.loops, key=lambda loop: loop.start) for flow in (source, target))
    return {
        # A turn leaves an empty header, which takes another.
        old.header: 2 * (min(source.index[origin] for origin, _ in old.exits) - old.start) + 1
        for old, new in zip(olds, news, strict=True)
        if old.exits and _ends_with_a_test(target, new) and not _ends_with_a_test(source, old)
    }


def _ends_with_a_test(flow: Flow, loop: Loop) -> bool:
    last = {
        origin for latch in loop.latches if len(latch.instructions) == 1 for origin in flow.entering(latch)
    }
    return any(origin in (*loop.latches, *(last - {loop.header})) for origin, _ in loop.exits)


def _namesakes(source: Flow, target: Flow) -> dict[Instruction, Instruction]:
    """A number is no name once a pass has renumbered."""
    named = {old.name: old for old in source.position if old.name}
    pairs = {new: named[new.name] for new in target.position if new.name in named}
    numbered = [(new, old) for new, old in pairs.items() if new.name[1:].isdecimal()]
    if all(new.opcode == old.opcode for new, old in numbered):
        return pairs
    return {new: old for new, old in pairs.items() if not new.name[1:].isdecimal()}


def _header_phis(source: Flow, target: Flow) -> Iterator[tuple[Instruction, list[Instruction]]]:
    carried = [list(loop.header.phis()) for loop in source.loops]
    ours, theirs = _Fingerprints(source), _Fingerprints(target)
    for loop in target.loops:
        depth = len(list(target.enclosing(loop.header)))
        peers = [
            phis
            for phis, peer in zip(carried, source.loops, strict=True)
            if len(list(source.enclosing(peer.header))) == depth
        ]
        is_untouched = any(_read_alike(source, it, target, loop) for it in source.loops)
        ranks = {
            (new, old): (
                old.name != new.name or (new.name[1:].isdecimal() and not is_untouched),
                0 if is_untouched else -sum(map(int.__eq__, ours.of(old), theirs.of(new))),
                old.type != new.type,
                abs(n - place),
            )
            for place, new in enumerate(loop.header.phis())
            for phis in peers
            for n, old in enumerate(phis)
            if _may_carry(new, old)
        }
        ranked = sorted(ranks, key=ranks.__getitem__)
        for new, olds in _closest_first(ranked).items():
            yield new, [it for old in olds for it in _forms(source, new, old)]


def _read_alike(source: Flow, old: Loop, target: Flow, new: Loop) -> bool:
    """Then even a number is a name."""

    def lines(flow: Flow, loop: Loop) -> Iterator[object]:
        for it in chain.from_iterable(block.instructions for block in flow.order[loop.start : loop.stop]):
            operands = [name_of(operand) or spelled(operand) for operand in it.operands]
            yield it.name, it.opcode, it.predicate, it.callee, operands, [block.name for block in it.blocks]

    is_namesake = old.header.name == new.header.name
    return is_namesake and all(a == b for a, b in zip_longest(lines(source, old), lines(target, new)))


def _closest_first(ranked: list[tuple[Instruction, Instruction]]) -> dict[Instruction, list[Instruction]]:
    """A phi that another of the same type matches better comes last."""
    owners: dict[Instruction, Instruction] = {}
    found: dict[Instruction, list[Instruction]] = {}
    for new, old in ranked:
        if new.type == old.type and old not in owners and new not in owners.values():
            owners[old] = new
        found.setdefault(new, []).append(old)
    return {new: sorted(olds, key=lambda old: owners.get(old, new) is not new) for new, olds in found.items()}


def _may_carry(new: Instruction, old: Instruction) -> bool:
    return new.type in (old.type, old.type.scalar) or new.type.kind == old.type.kind == "int"


def _forms(source: Flow, new: Instruction, old: Instruction) -> Iterator[Instruction]:
    """The phi itself or, where a pass has widened, narrowed or split it, the conversions of it."""

    def converted(opcode: str, *others: Value) -> Instruction:
        return Instruction(new.type, f"{opcode} {old.name}", opcode, [old, *others], old.block)

    if new.type == old.type:
        yield old
    elif old.type.kind == "vector":
        yield from (converted("extractelement", Constant(integer(32), (n,))) for n in _elements(new, old))
    elif new.type.bits < old.type.bits:
        yield converted("trunc")
    else:
        near = [user for it in source.users.get(old, ()) for user in (it, *source.users.get(it, ()))]
        is_signed = any(it.opcode == "sext" or "nsw" in it.flags for it in near)
        yield from map(converted, ("sext", "zext") if is_signed else ("zext", "sext"))


def _elements(new: Instruction, vector: Instruction) -> list[int]:
    """The one that it receives from a vector, if it does."""
    taken = (
        it.operands[1] for it in new.operands if isinstance(it, Instruction) and it.opcode == "extractelement"
    )
    indices = [n for it in taken if isinstance(it, Constant) for n in it.elements if isinstance(n, int)]
    return indices[:1] or list(range(vector.type.count))


class _Fingerprints:
    """Hashes of ever more of what a header's phi is made from and used for, blind to other phis."""

    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self.of, self._made, self._used = cache(self._of), cache(self._made_of), cache(self._used_by)

    def _of(self, phi: Instruction) -> list[int]:
        return [hash(part(phi, depth)) for depth in range(1, _DEPTH) for part in (self._made, self._used)]

    def _is_transparent(self, value: Instruction) -> bool:
        return value.opcode == "copy" or (
            value.opcode == "phi" and not self._flow.headed_by(value.block or self._flow.order[0])
        )

    def _made_of(self, value: Value, depth: int) -> object:
        if not isinstance(value, Instruction) or not is_local(value):
            return getattr(value, "index", None) if is_local(value) else repr(spelled(value))
        inputs = closure(
            value.operands,
            lambda it: it.operands if isinstance(it, Instruction) and self._is_transparent(it) else (),
        )
        opaque = (it for it in inputs if not (isinstance(it, Instruction) and self._is_transparent(it)))
        return hash((_kind(value), frozenset(self._made(it, depth - 1) for it in opaque) if depth else None))

    def _used_by(self, value: Instruction, depth: int) -> object:
        users = self._flow.users
        found = closure(
            users.get(value, ()), lambda it: users.get(it, ()) if self._is_transparent(it) else ()
        )
        opaque = (it for it in found if not self._is_transparent(it))
        return hash(
            (self._made(value, 1), frozenset(self._used(it, depth - 1) for it in opaque) if depth else None)
        )


def _kind(instruction: Instruction) -> object:
    return instruction.opcode, name_of_callee(instruction)
