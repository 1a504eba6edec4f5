"""That a region does what each lane's own atomic would, if the lanes took their turns one after another."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count

from uniprove.ir.model import Block, Instruction, Value, is_local, name_of
from uniprove.prover.atomics.folds import Fold, as_count
from uniprove.prover.atomics.region import Region
from uniprove.prover.atomics.wave import MaskedWave
from uniprove.prover.proof import HAS_A_MODEL
from uniprove.prover.refinement.behaviour import fails_to_refine
from uniprove.prover.refinement.rewrite import Undecided
from uniprove.prover.theory import REASONS
from uniprove.prover.uniformity import Prover
from uniprove.results import Obligation
from uniprove.semantics.atomics import updated
from uniprove.semantics.cross_lane import fetch
from uniprove.semantics.execution import edges, merged
from uniprove.semantics.program import constant_value
from uniprove.semantics.table import execute
from uniprove.semantics.wave import Elements, Scalar, choose, either
from uniprove.semantics.whole_wave import is_marked
from uniprove.terms.term import Term


class Lemma:
    """For one size of wave, and any active set. `prover` is the region's program's."""

    def __init__(self, region: Region, prover: Prover, wave: MaskedWave, *, uniform_operand: bool) -> None:
        self._region, self._prover, self._wave = region, prover, wave
        self._lane, operand = wave.named_lane("lane.a"), region.hint.operand
        self._values: dict[Value, Elements[Term]] = {}
        self._inputs = count()
        if is_local(operand):
            may_be_poison = operand in prover.settled.groundwork.poison
            unknown = self._unknown("operand", operand, per_lane=not uniform_operand)
            self._values[operand] = unknown if may_be_poison else [Scalar(unknown[0].bits)]
        self._fold = Fold(wave, region.fold, self._value(operand)[0])
        self.obligations: list[Obligation] = []

    def check(self) -> None:
        """Raises `Undecided` unless it holds."""
        region, wave, fold, hint = self._region, self._wave, self._fold, self._region.hint
        wave.undefined = wave.terms.false
        [old] = self._values[hint.atomic] = self._unknown("old", hint.atomic, per_lane=False)
        for instruction in region.instructions:
            block = instruction.block
            if block not in region.loops:
                self._values[instruction] = self._recognised(instruction, self._compute(instruction))
            elif block and instruction is block.instructions[0]:
                self._run_loop(block)
        leads, first, last = (
            self._takes(region.head, region.guarded),
            wave.first(wave.active),
            wave.last(wave.active),
        )
        self._require("the code around it is defined", [wave.undefined])
        self._require("just one lane makes it", (leads.ne(wave.terms.lane.eq(it)) for it in (first, last)))
        ends = wave.at(fold.below.bits, first).eq(fold.identity) & wave.at(fold.through.bits, last).eq(
            fold.total.bits
        )
        given = wave.terms.true if fold.is_uniform else ends
        wrong = self._unrefined(fold.total, self._value(hint.atomic.operands[1])[0])
        self._require("its operand is that of all the active lanes", [given & leads & wrong])
        if hint.result:
            # The lanes may take their turns upwards or, where that is as easy to state, downwards.
            before = [fold.below, *[fold.repeated(wave.count - wave.rank - 1)] * fold.is_uniform]
            [got] = self._values[hint.result]
            tickets = [
                Scalar(updated(hint.atomic, old.bits, it.bits), either(old.poison, it.poison))
                for it in before
            ]
            claim = "each lane gets the result of its turn"
            if got.poison and fold.is_uniform and fold.operand.poison:
                claim += f", even if {name_of(hint.operand)} is poison"
            self._require(claim, (given & self._unrefined(ticket, got) for ticket in tickets))

    # Values.

    def _unknown(self, name: str, like: Value, *, per_lane: bool) -> Elements[Term]:
        wave = self._wave
        lane = [wave.terms.lane] * per_lane
        return [
            Scalar(
                wave.function(f"{name}.{n}", leaf.bits, lane, None),
                wave.function(f"{name}.{n}.poison", 1, lane, None),
            )
            for n, leaf in enumerate(like.type.leaves or ())
        ]

    def _value(self, value: Value) -> Elements[Term]:
        """Nothing is known of an input, or of what a loop leaves beside its folds."""
        if not is_local(value):
            return constant_value(self._wave, value)
        if value not in self._values:
            self._values[value] = self._unknown(f"input {next(self._inputs)}", value, per_lane=True)
        return self._values[value]

    def _takes(self, origin: Block, destination: Block) -> Term:
        self._wave.must_be_defined(self._value(origin.terminator.operands[0])[0], "a branch on poison")
        return edges(origin.terminator, self._value, self._wave.terms.true)[destination]

    def _incoming(self, phi: Instruction, origin: Block) -> Elements[Term]:
        return self._value(phi.operands[phi.blocks.index(origin)])

    def _compute(self, instruction: Instruction) -> Elements[Term]:
        region = self._region
        if instruction.opcode == "phi":
            if instruction.flags:
                raise Undecided(f"unmodelled: the flags of {instruction.name}")
            incoming = (self._incoming(instruction, origin) for origin in (region.guarded, region.head))
            return merged(self._takes(region.head, region.guarded), *incoming)
        operands = [self._value(operand) for operand in instruction.operands]
        return execute(self._wave, region.program.operations[instruction], instruction, operands)

    def _recognised(self, instruction: Instruction, elements: Elements[Term]) -> Elements[Term]:
        if instruction.type.kind != "int" or is_marked(instruction):
            return elements
        [(bits, poison)] = elements
        element = Scalar(as_count(self._wave, bits), poison)
        is_convergent = self._region.program.operations[instruction].effects.convergent
        return [self._fold.recognised(element) if is_convergent else element]

    def _run_loop(self, loop: Block) -> None:
        """By induction: each trip takes the lowest lane that is left, and folds in its operand."""
        wave, fold, values, flow = self._wave, self._fold, self._values, self._region.program.flow
        [before], own = flow.entering(loop), wave.terms.lane
        turn, higher = (
            wave.function("turn", own.width, [], None),
            wave.function("higher", wave.mask.width, [], None),
        )
        rest = (higher << 1) << turn.zext(higher.width)
        left = rest | rest.like(1) << turn.zext(rest.width)
        [gathered] = self._unknown("gathered", self._region.hint.atomic, per_lane=False)
        expected: dict[Instruction, Scalar[Term]] = {}  # for each phi, what the trip must hand on
        results: dict[Value, Elements[Term]] = {}
        for n, phi in enumerate(loop.phis()):
            if phi.type.kind != "int":
                raise Undecided(f"%{loop.name} carries more than integers")
            [start], carried = self._incoming(phi, before), phi.operands[phi.blocks.index(loop)]
            is_plain = phi not in self._prover.settled.divergent and not either(start.poison, None)
            if is_plain and phi.type.bits >= left.width and start.bits is wave.mask.zext(phi.type.bits):
                values[phi], expected[phi] = (
                    [Scalar(left.zext(phi.type.bits))],
                    Scalar(rest.zext(phi.type.bits)),
                )
            elif is_plain and start.bits is fold.identity:
                values[phi], results[carried] = [gathered], [fold.total]
                expected[phi] = fold.combined(gathered, fetch(wave, fold.operand, turn))
            elif phi.type.bits == fold.identity.width:
                values[phi], results[carried] = (
                    self._unknown(f"tickets {n}", phi, per_lane=True),
                    [fold.below],
                )
                expected[phi] = choose(own.eq(turn), gathered, values[phi][0])
            else:
                raise Undecided(f"{phi.name} is no part of a scan")
        undefined_before, wave.undefined = wave.undefined, wave.terms.false
        for instruction in loop.instructions[len(expected) : -1]:
            values[instruction] = self._compute(instruction)
        wrong = self._takes(loop, loop).ne(rest.ne(0)) | wave.undefined
        for phi, (bits, poison) in expected.items():
            [found], never = self._incoming(phi, loop), wave.terms.false
            wrong |= found.bits.ne(bits) | (found.poison or never).ne(poison or never)
        self._require(
            f"%{loop.name} folds in one active lane on each trip", [(left & ~wave.mask).eq(0) & wrong]
        )
        for instruction in loop.instructions:
            values.pop(instruction, None)
        values |= {value: found for value, found in results.items() if value in loop.instructions}
        wave.undefined = undefined_before

    # Queries.

    def _unrefined(self, old: Scalar[Term], new: Scalar[Term]) -> Term:
        return fails_to_refine([old], [new]) or self._wave.terms.false

    def _require(self, claim: str, faults: Iterable[Term]) -> None:
        """One of the faults must be in no active lane."""
        wave, queries, reasons = self._wave, self._prover.queries, []
        for fault in faults:
            queries.proof.clear()
            goal = wave.at(wave.active & fault, self._lane)
            answer = queries.decide(
                wave, f"of one lane's atomic, it is false that {claim}", [goal], [self._lane]
            )
            if answer.status == "unsat":
                self.obligations += queries.proof
                return
            reasons.append(REASONS[answer.status])
        raise Undecided(f"no proof that {claim}" if reasons[0] == HAS_A_MODEL else reasons[0])
