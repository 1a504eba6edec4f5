"""Scalar registers, which belong to the wave, in terms of values that belong to lanes.

A register has two views. Its number is what the wave last wrote, and is always exact. A lane's own bit of it
is taken from the number too, unless the bits of lanes that sit out a branch or a loop plainly stay as they
are. Then it is an `i1` that follows the lane, and whose code can move with no ballot in the way.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from uniprove.ir.graph import closure
from uniprove.ir.machine import UnliftableError
from uniprove.ir.model import Block, Constant, Instruction, Value, number_of
from uniprove.semantics.effects import NONE
from uniprove.semantics.machine.arithmetic import Meaning
from uniprove.semantics.machine.builder import BIT, DWORD, Bits, Emitter, constant
from uniprove.semantics.table import operation_of
from uniprove.terms.word import ones
from uniprove.transforms.lift.regions import Arm, DivergentLoop, Region, Regions


@dataclass(eq=False)
class Definition:
    """One write of a scalar register, by the instruction that computes it."""

    block: Block
    words: list[Value]  # empty for a ballot, which is taken where it is wanted
    vote: Value | None = None  # of a ballot: an active lane's bit. The others' are 0
    logic: Meaning | None = None  # of bitwise logic on `inputs`
    choice: Value | None = None  # of a choice between two `inputs`
    inputs: Sequence[Pieces] = ()
    incoming: dict[Block, Pieces] | None = None  # of a phi; a loop's latches are added last
    saved: str = ""  # the name of a mask that only control flow may use
    bit: Value | None = field(default=None, repr=False)


class Piece(NamedTuple):
    definition: Definition
    dword: int


Pieces = tuple[Piece, ...]
# What a mask holds for a lane that sits out a region: a constant, its bit of another mask, or who knows.
_Idle = bool | Pieces | None


class Scalars:
    def __init__(self, regions: Regions, emitter: Emitter, wave: int) -> None:
        self._regions, self._flow, self._at, self.wave = regions, regions.flow, emitter.at, wave
        self.leaving: dict[DivergentLoop, Value] = {}  # whether a lane leaves on this trip
        self.deferred: list[Callable[[], None]] = []  # what needs a loop's latch
        self._idle_bits: dict[tuple[Definition, Region], _Idle] = {}
        self._constants: dict[Value, Piece] = {}
        self._lasts: dict[tuple[Value, DivergentLoop], Value] = {}

    def define(self, definition: Definition) -> Pieces:
        count = len(definition.words) or self.wave // 32
        return tuple(
            self._constant(word) if isinstance(word, Constant) else Piece(definition, n)
            for n, word in enumerate(definition.words or [None] * count)
        )

    def _constant(self, word: Value) -> Piece:
        return self._constants.setdefault(word, Piece(Definition(self._flow.order[0], [word]), 0))

    # Numbers.

    def word(self, piece: Piece, block: Block) -> Value:
        """As the lanes of a block see it."""
        definition, regions = piece.definition, self._regions
        if definition.saved:
            raise UnliftableError(f"the saved mask {definition.saved} is used as data")
        home = block if regions.around[block] == regions.around[definition.block] else definition.block
        if definition.vote:
            builder = self._at(home)
            value = builder.split(builder.ballot(definition.vote, self.wave))[piece.dword]
        else:
            value = definition.words[piece.dword]
        for loop in regions.loops_left(home, block):
            value = self._last(value, loop)
        return value

    def number(self, pieces: Pieces, block: Block) -> Value:
        return self._at(block).join([self.word(piece, block) for piece in pieces])

    def _last(self, value: Value, loop: DivergentLoop) -> Value:
        """A lane keeps the value of its own last trip. The wave has that of the lanes that left last."""
        if (value, loop) not in self._lasts:
            found = value
            if self._varies(value, loop):
                latch, after = self._at(loop.latch), self._at(loop.after)
                staying = latch.ballot((~Bits(latch, self.leaving[loop])).value, self.wave)
                is_last = Bits(latch, staying).compare("eq", 0).value
                kept = after.select(is_last, after.resize(value, 32), constant(0))
                found = after.resize(self.gathered(kept, loop.after), value.type.bits)
            self._lasts[value, loop] = found
        return self._lasts[value, loop]

    def gathered(self, value: Value, block: Block) -> Value:
        """For all lanes, a dword that some of them hold, and for which the others hold 0."""
        return self._at(block).call(DWORD, "llvm.amdgcn.wave.reduce.or.i32", value, constant(0))

    def _varies(self, value: Value, loop: DivergentLoop) -> bool:
        def inside(values: Sequence[Value]) -> list[Instruction]:
            made = (it for it in values if isinstance(it, Instruction))
            return [it for it in made if it.block and self._flow.contains(loop.loop, it.block)]

        made_from = closure(inside([value]), lambda it: inside(it.operands))
        return any(it.opcode == "phi" or operation_of(it).effects != NONE for it in made_from)

    def phi(self, block: Block, incoming: dict[Block, Pieces], label: str) -> Pieces:
        """It takes the way that the wave came by. A header's gets its other operands from `complete`.

        `label` must be its own among the phis of both sides of a rewrite.
        """
        first = next(iter(incoming.values()))
        if not self._flow.headed_by(block) and all(pieces == first for pieces in incoming.values()):
            return first
        origins, words = self._flow.predecessors[block], list[Value]()
        arm = self._regions.joins.get(block)
        for n in range(len(first)):
            taken = {origin: self.word(pieces[n], origin) for origin, pieces in incoming.items()}
            if arm:
                skipped, taken[arm.head] = taken[arm.head], constant(0)
                if not self._is_settled(arm, incoming):
                    skipped = self._at(block).emit(DWORD, "machine.unsettled", [], predicate=f"{label} {n}")
            value: Value = self._at(block).phi(DWORD, origins, [taken.get(it, constant(0)) for it in origins])
            if arm:
                value = self._at(block).select(self._is_taken(arm), self.gathered(value, block), skipped)
            words.append(value)
        return self.define(Definition(block, words, incoming=incoming))

    def _is_settled(self, arm: Arm, incoming: dict[Block, Pieces]) -> bool:
        """Whether it is all one if the wave skips an arm that no lane takes, or runs it with exec = 0.

        `llc` deletes the branch over a short arm.
        """
        skipped = incoming[arm.head]
        others = (pieces for origin, pieces in incoming.items() if origin is not arm.head)
        return _is_undefined(skipped) or all(self._idle(it, arm) == self._idle(skipped, arm) for it in others)

    def complete(self, phi: Pieces, latch: Block, pieces: Pieces) -> None:
        definition = phi[0].definition
        assert definition.incoming is not None
        definition.incoming[latch] = pieces
        for word, piece in zip(definition.words, pieces, strict=True):
            assert isinstance(word, Instruction)
            word.operands[word.blocks.index(latch)] = self.word(piece, latch)

    def skipped(self, arm: Arm) -> Value:
        """At its join: whether a lane has come straight from the branch."""
        origins, shared = self._flow.predecessors[arm.join], self._at(arm.join).emitter.shared
        if arm not in shared:
            shared[arm] = self._at(arm.join).phi(
                BIT, origins, [constant(it is arm.head, 1) for it in origins]
            )
        return shared[arm]

    def _is_taken(self, arm: Arm) -> Value:
        builder = self._at(arm.join)
        lanes = builder.ballot((~Bits(builder, self.skipped(arm))).value, self.wave)
        return Bits(builder, lanes).compare("ne", 0).value

    # Bits.

    def whole(self, mask: Pieces) -> Definition | None:
        """The definition that a mask is all of."""
        definition = mask[0].definition
        count = len(definition.words) or self.wave // 32
        is_all = mask == tuple(Piece(definition, n) for n in range(count))
        return definition if is_all and count == self.wave // 32 and not definition.saved else None

    def is_ballot_of(self, mask: Pieces, block: Block) -> bool:
        """Whether it was taken among just the lanes that run a block."""
        definition, around = self.whole(mask), self._regions.around
        return bool(definition and definition.vote and around[definition.block] == around[block])

    def bit(self, mask: Pieces, block: Block) -> Value:
        """Each lane's own."""
        definition = self.whole(mask)
        if definition and (definition.vote or definition.inputs or definition.incoming):
            loops = self._regions.loops_left(definition.block, block)
            if all(self._is_kept(mask, loop) for loop in loops):
                definition.bit = definition.bit or definition.vote or self._own_bit(definition, mask)
                return definition.bit
        return self._at(block).own_bit(self.number(mask, block))

    def _own_bit(self, definition: Definition, mask: Pieces) -> Value:
        block, builder = definition.block, self._at(definition.block)
        if definition.incoming is None:
            bits = [self.bit(it, block) for it in definition.inputs]
            if definition.choice:
                return builder.select(definition.choice, *bits)
            assert definition.logic
            result: Bits = definition.logic(*(Bits(builder, bit) for bit in bits))
            return result.value
        incoming, origins = definition.incoming, self._flow.predecessors[block]
        arm, idle = self._regions.joins.get(block), None
        if arm:
            found = {self._idle(incoming[it], arm) for it in origins if it is not arm.head}
            if len(found) > 1 or (idle := found.pop()) is None or not self._is_settled(arm, incoming):
                return builder.own_bit(self.number(mask, block))
        phi = builder.phi(BIT, origins)
        self.deferred.append(lambda: phi.operands.extend([self.bit(incoming[it], it) for it in origins]))
        if arm is None or idle is None or idle == self._idle(incoming[arm.head], arm):
            return phi
        written = constant(idle, 1) if isinstance(idle, bool) else self.bit(idle, arm.head)
        return builder.select(builder.binary("and", self.skipped(arm), self._is_taken(arm)), written, phi)

    def _is_kept(self, mask: Pieces, loop: DivergentLoop) -> bool:
        """Whether the trips that a lane sits out leave its bit as it was on its own last."""
        idle = self._idle(mask, loop)
        carrier = self.whole(idle) if isinstance(idle, tuple) else None
        if carrier and carrier.block is loop.loop.header and carrier.incoming:
            return carrier.incoming[loop.latch] == mask
        definition = mask[0].definition
        return not (definition.vote or any(self._varies(word, loop) for word in definition.words))

    def _idle(self, mask: Pieces, region: Region) -> _Idle:
        numbers = {number_of(it.definition.words[0]) if it.definition.words else None for it in mask}
        if numbers in ({0}, {ones(32)}):
            return numbers != {0}
        if not any(self._regions.is_inside(piece.definition.block, region) for piece in mask):
            return mask
        definition = self.whole(mask)
        if definition is None or definition.vote:
            return False if definition else None
        if (
            definition.incoming
            and isinstance(region, DivergentLoop)
            and definition.block is region.loop.header
        ):
            return mask
        if (definition, region) not in self._idle_bits:
            self._idle_bits[definition, region] = self._idle_of(definition, region)
        return self._idle_bits[definition, region]

    def _idle_of(self, definition: Definition, region: Region) -> _Idle:
        if definition.logic:
            return _combined(definition.logic, [self._idle(it, region) for it in definition.inputs])
        incoming, loop = definition.incoming, self._flow.headed_by(definition.block)
        if incoming is None or loop is None:
            found = {self._idle(it, region) for it in (incoming.values() if incoming else definition.inputs)}
            return found.pop() if len(found) == 1 else None
        # By induction over an inner loop's trips. What rests on a wrong hypothesis is forgotten.
        start = {self._idle(incoming[it], region) for it in self._flow.entering(definition.block)}
        known, guess = dict(self._idle_bits), start.pop() if len(start) == 1 else None
        self._idle_bits[definition, region] = guess
        if guess is None or all(self._idle(incoming[it], region) == guess for it in loop.latches):
            return guess
        self._idle_bits = known
        return None


def _is_undefined(pieces: Pieces) -> bool:
    words = (it.definition.words[it.dword] if it.definition.words else None for it in pieces)
    return all(isinstance(word, Instruction) and word.opcode == "machine.undefined.scalar" for word in words)


def _combined(logic: Meaning, inputs: list[_Idle]) -> _Idle:
    """The constant or the input that some logic always gives."""
    unknowns = [n if it is None else it for n, it in enumerate(inputs)]
    atoms = list(dict.fromkeys(it for it in unknowns if not isinstance(it, bool)))
    rows = [dict(zip(atoms, bits, strict=True)) for bits in product((0, 1), repeat=len(atoms))]
    results = [logic(*(int(it) if isinstance(it, bool) else row[it] for it in unknowns)) & 1 for row in rows]
    if len(set(results)) == 1:
        return bool(results[0])
    return next((it for it in atoms if isinstance(it, tuple) and results == [row[it] for row in rows]), None)
