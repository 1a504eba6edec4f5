"""Which lanes run each block, as a Boolean function of the conditions that they have computed.

Two blocks in corresponding loops that have one guard are run by the same lanes together, whatever lies around
them. The atoms are independent, so a diagram allows all that can happen, and more.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from uniprove.ir.model import Block, Constant, Instruction, Undefined, Value, number_of
from uniprove.prover.refinement.relation import Atom, Case
from uniprove.prover.refinement.undef import possibly_undef
from uniprove.semantics.program import Program, has_undef
from uniprove.terms.bdd import Bdd, Bdds
from uniprove.terms.word import ones


class Truth(NamedTuple):
    holds: Bdd
    poison: Bdd  # or undef


class Guards:
    """Filled in the order of the program's flow. A value that `refines` one of a `source` has its truth."""

    def __init__(
        self,
        program: Program,
        bdds: Bdds,
        *,
        poison: Container[Value] | None = None,
        source: Guards | None = None,
        refines: Mapping[Value, Value] | None = None,
    ) -> None:
        self.program, self.bdds = program, bdds
        self.of: dict[Block, Bdd] = {}
        self.truths: dict[Value, Truth] = {}
        self._poison, self._source, self._refines = poison, source, {} if refines is None else refines
        self._edges: dict[Block, dict[Block, Bdd]] = {}
        # Each use of these may see another value, so no identity of logic holds of them.
        self._undef = possibly_undef(program)
        switches = (block.terminator for block in program.flow.order if block.terminator.opcode == "switch")
        self._switched: set[Value] = source._switched if source else {it.operands[0] for it in switches}

    def enter(self, block: Block) -> Bdd:
        origins = self.program.flow.entering(block)
        self.of[block] = self.arriving(block, origins) if origins else self.bdds.true
        return self.of[block]

    def arriving(self, block: Block, origins: list[Block]) -> Bdd:
        return self.bdds.any(self.edge(origin, block) for origin in origins)

    def edge(self, origin: Block, destination: Block) -> Bdd:
        return self._edges[origin][destination]

    def leave(self, block: Block) -> None:
        lanes, edges = self.of[block], self._edges.setdefault(block, {})
        for successor, condition in self._ways(block.terminator):
            edges[successor] = edges.get(successor, self.bdds.false) | lanes & condition
            lanes -= condition

    def poisoned_branch(self, block: Block) -> Bdd:
        """Where the lanes of a block would branch on poison."""
        branch = block.terminator
        if branch.opcode not in ("br", "switch") or not branch.operands:
            return self.bdds.false
        return self.truth(branch.operands[0]).poison

    def truth(self, value: Value) -> Truth:
        """Of its lowest bit."""
        if self._source and value in self._refines:
            return self._source.truth(self._refines[value])
        if value not in self.truths:
            self.truths[value] = self._by_logic(value) or self.opaque(value)
        return self.truths[value]

    def may_be_undef(self, value: Value) -> bool:
        return value in self._undef or has_undef(value)

    def opaque(self, value: Value) -> Truth:
        poison = self._poisoned(value)
        return Truth(self.bdds.variable(Atom(value, 0)), poison)

    def cases(self, value: Value) -> list[Case] | None:
        """What a phi, a select or a copy passes on, and where. Elsewhere it is poison, or is not run."""
        if not (isinstance(value, Instruction) and value.block):
            return None
        if value.opcode == "phi" and not self.program.flow.headed_by(value.block):
            return self.incoming(value, self.program.flow.entering(value.block))
        if (
            value.opcode == "select"
            and is_truth(value.operands[0])
            and not self.may_be_undef(value.operands[0])
        ):
            holds, poison = self.truth(value.operands[0])
            return [Case(holds - poison, value.operands[1]), Case(~holds - poison, value.operands[2])]
        return [Case(self.bdds.true, value.operands[0])] if value.opcode == "copy" else None

    def incoming(self, phi: Instruction, origins: list[Block]) -> list[Case]:
        assert phi.block
        values = dict(zip(phi.blocks, phi.operands, strict=True))
        return [Case(self.edge(origin, phi.block), values[origin]) for origin in origins]

    def _ways(self, terminator: Instruction) -> Iterator[tuple[Block, Bdd]]:
        """A lane takes the first whose condition holds."""
        blocks, operands = terminator.blocks, terminator.operands
        if terminator.opcode == "switch":
            for block, case in zip(blocks[1:], operands[1:], strict=True):
                number = number_of(case)
                assert number is not None
                yield block, self._between(operands[0], number, number)
        elif terminator.opcode == "br" and operands:
            yield blocks[0], self.truth(operands[0]).holds
        else:
            old = self._refines.get(terminator, terminator)
            yield from ((block, self.bdds.variable(Atom(old, n))) for n, block in enumerate(blocks[:-1]))
        if blocks:
            yield blocks[0 if terminator.opcode == "switch" else -1], self.bdds.true

    def _poisoned(self, value: Value) -> Bdd:
        if self._source and value in self._refines:
            return self._source._poisoned(self._refines[value])
        is_plain = self._poison is not None and value not in self._poison and value not in self._undef
        return self.bdds.false if is_plain else self.bdds.variable(Atom(value, None))

    def _by_logic(self, value: Value) -> Truth | None:
        true, false = self.bdds.true, self.bdds.false
        if not is_truth(value):
            return None
        if isinstance(value, Constant):
            [bit] = value.elements
            return None if bit is Undefined.UNDEF else Truth(true if bit == 1 else false, self._is(bit))
        if not (isinstance(value, Instruction) and value.block) or value.flags or _has_range(value):
            return None
        if (cases := self.cases(value)) is not None:
            truths = [(lanes, self.truth(passed)) for lanes, passed in cases]
            holds = self.bdds.any(lanes & truth.holds for lanes, truth in truths)
            poison = self.bdds.any(lanes & truth.poison for lanes, truth in truths)
            if value.opcode == "select":
                condition, if_true, if_false = map(self.truth, value.operands)
                return Truth(condition.holds.choose(if_true.holds, if_false.holds), poison | condition.poison)
            # It is used only by lanes that have run it.
            return Truth(holds.given(self.of[value.block]), poison.given(self.of[value.block]))
        if value in self._undef:
            return None
        if value.opcode in ("and", "or", "xor"):
            (a, a_poison), (b, b_poison) = map(self.truth, value.operands)
            holds = a & b if value.opcode == "and" else a | b if value.opcode == "or" else a ^ b
            return Truth(holds, a_poison | b_poison)
        return self._in_range(value) if value.opcode == "icmp" else None

    def _is(self, element: int | Undefined) -> Bdd:
        return self.bdds.true if element is Undefined.POISON else self.bdds.false

    def _in_range(self, test: Instruction) -> Truth | None:
        """A value that is switched on is tested by its bits, so that a tree of comparisons is the same."""
        value, bound, offset = test.operands[0], number_of(test.operands[1]), 0
        match value:
            case Instruction(opcode="add", operands=[base, addend]) if not value.flags:
                if not self._is_switched(value) and (number := number_of(addend)) is not None:
                    value, offset = base, number
        if bound is None or not self._is_switched(value):
            return None
        width, predicate = value.type.bits, test.predicate
        least = (predicate[0] == "s") << (width - 1)
        low, high, is_inside = {
            "eq": (bound, bound, True),
            "ne": (bound, bound, False),
            "le": (least, bound, True),
            "gt": (least, bound, False),
            "ge": (bound, least - 1, True),
            "lt": (bound, least - 1, False),
        }[predicate[-2:]]
        inside = self._between(value, (low - offset) & ones(width), (high - offset) & ones(width))
        return Truth(inside if is_inside else ~inside, self._poisoned(value))

    def _is_switched(self, value: Value) -> bool:
        return self._refines.get(value, value) in self._switched and value.type.bits > 1

    def _between(self, value: Value, low: int, high: int) -> Bdd:
        """Both bounds count, and the range may wrap."""
        value = self._refines.get(value, value) if value.type.bits > 1 else value
        at_least = at_most = self.bdds.true
        for n in range(value.type.bits):
            bit = self.truth(value).holds if is_truth(value) else self.bdds.variable(Atom(value, n))
            at_least = bit & at_least if low >> n & 1 else bit | at_least
            at_most = ~bit | at_most if high >> n & 1 else at_most - bit
        return at_least & at_most if low <= high else at_least | at_most


def is_truth(value: Value) -> bool:
    return value.type.text == "i1"


def _has_range(instruction: Instruction) -> bool:
    return "range" in instruction.attributes or "!range" in instruction.attributes
