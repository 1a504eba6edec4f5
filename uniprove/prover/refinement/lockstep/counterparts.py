"""Which parts of the source are worth holding against the target's. No proof rests on it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from itertools import islice

from uniprove.ir.flow import Loop
from uniprove.ir.model import Block, Instruction, Value, is_local
from uniprove.prover.refinement.forms import operand_orders, shape, spelled
from uniprove.prover.refinement.lockstep.likeness import Likeness
from uniprove.terms.bdd import Bdd

_MAX_ALIKE = 6


class Counterparts:
    def __init__(self, likeness: Likeness, taken: Container[Value]) -> None:
        self._likeness, self._taken, flow = likeness, taken, likeness.source.flow
        self._by_form: dict[object, list[Instruction]] = defaultdict(list)
        self._by_place: dict[tuple[object, Bdd], list[Instruction]] = defaultdict(list)
        self._blocks: dict[tuple[Loop | None, Bdd], list[Block]] = defaultdict(list)
        self._visits = Counter[tuple[Loop | None, Bdd]]()
        for block in flow.order:
            lanes = likeness.old.of[block]
            self._blocks[flow.loop_of.get(block), lanes].append(block)
            for old in reversed(block.instructions[:-1]):
                self._by_form[shape(old), *map(self._name, old.operands)].append(old)
            for old in block.instructions:
                self._by_place[_kind(old), lanes].append(old)

    def alike(self, new: Instruction, lanes: Bdd) -> Iterator[Instruction]:
        """Those with the same operands, and then the next few of its kind that the same lanes run."""
        guards, flow = self._likeness.old.of, self._likeness.source.flow
        for operands in operand_orders(new):
            found = self._by_form.get((shape(new), *map(self._name, operands)), [])
            ranked = sorted(
                found,
                key=lambda old: (
                    guards[old.block or flow.order[0]] is not lanes,
                    old in self._taken,
                    flow.position[old],
                ),
            )
            yield from ranked[:_MAX_ALIKE]
        yield from self.beside(new, lanes)

    def beside(self, new: Instruction, lanes: Bdd) -> list[Instruction]:
        """In order, from the first that follows all that have a counterpart; then those that were passed."""
        olds = self._by_place.get((_kind(new), lanes), [])
        last = max((n for n, old in enumerate(olds) if old in self._taken), default=-1)
        free = (old for old in (*olds[last + 1 : last + 3], *olds[:last]) if old not in self._taken)
        return list(islice(free, _MAX_ALIKE))

    def twins(self, loop: Loop | None, lanes: Bdd) -> list[Block]:
        """The blocks that the same lanes run, the likeliest first. Each call is for the next block."""
        self._visits[loop, lanes] += 1
        return self._blocks.get((loop, lanes), [])[: self._visits[loop, lanes]][::-1]

    def guards_near(self, loop: Loop | None, lanes: Bdd) -> list[Bdd]:
        """Those that the target has yet to meet, and that may be these lanes' in another form."""
        if (loop, lanes) in self._blocks:
            return []
        unmet = (key[1] for key in self._blocks if key[0] is loop and key not in self._visits)
        return list(islice(filter(lanes.__and__, unmet), 3))

    def _name(self, value: Value) -> object:
        refines = self._likeness.relation.refines
        while True:
            value = refines.get(value, value)
            if not (isinstance(value, Instruction) and value.opcode == "copy"):
                return value if is_local(value) else spelled(value)
            value = value.operands[0]


def _kind(instruction: Instruction) -> object:
    """A comparison may be turned round, and a phi may gain or lose an edge."""
    if instruction.opcode in ("icmp", "fcmp", "phi", "switch"):
        return instruction.opcode, instruction.type, instruction.operands[0].type
    return shape(instruction)
