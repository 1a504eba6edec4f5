"""Deciding every value of a function: data flow, then running waves, then the solver for what is left."""

from __future__ import annotations

from functools import cached_property

from uniprove.analysis.dataflow import Dataflow, Groundwork
from uniprove.analysis.evidence import Evidence
from uniprove.analysis.prover import Depth, Outcome, Prover
from uniprove.analysis.queries import Queries
from uniprove.errors import InputError
from uniprove.ir.model import Block, Instruction
from uniprove.options import Effort
from uniprove.results import Obligation
from uniprove.semantics.program import Program
from uniprove.semantics.table import UNMODELLED, describe

NO_WITNESS = "no witness found"
REASONS = {"sat": "witness not reproduced", "budget": "budget", "timeout": "timeout"}

# A function's allowance grows with its size, which keeps a run linear. One in a small module gets much more,
# since its user waits only a moment. The solver's units go by at a few million a second.
_SMALL_MODULE = 220  # instructions
_PROOF_FLOOR, _PROOF_EACH_INSTRUCTION, _PROOF_QUERY, _PROOF_BONUS = 400_000, 1000, 300_000, 12_000_000
_RUN_FLOOR, _RUN_BONUS = 300, 30_000  # executed instructions
_ROOM_FLOOR, _ROOM_BONUS = 4000, 200_000  # terms
_MAX_PASSES = 3
_NEAR_BLOCKS = 3

_DROPS_BITS = frozenset({"lshr", "ashr", "udiv", "sdiv"})
_MOVES = frozenset({"freeze", "copy", "extractelement", "extractvalue", "shufflevector", "insertelement"})


def require_a_launch(prover: Prover) -> None:
    """Raise if the facts contradict each other, since everything would then be provable."""
    program = prover.settled.groundwork.program
    entry, launch = program.flow.order[0], program.launch
    if prover.decide("some lane runs", entry, prover.reached(entry, lanes=1)).status == "unsat":
        texts = " && ".join(assumption.text for assumption in launch.assumptions)
        place = next((a.place for a in launch.assumptions if a.place), launch.place)
        raise InputError(f"no launch of {program.function.name} satisfies the assumptions: {texts}", place)


class Uniformity:
    """Decides on construction. What is not in `final.divergent` is proved uniform."""

    def __init__(self, program: Program, effort: Effort, module_size: int = 0) -> None:
        self.program, size = program, len(program.flow.position)
        plenty = min(1.0, (_SMALL_MODULE / max(module_size, size)) ** 2)
        self._searches = plenty * effort.budget > 0.5  # for models, which costs far more than proofs do
        bonus = plenty * _PROOF_BONUS
        self.queries = Queries(
            effort, total=_PROOF_FLOOR + _PROOF_EACH_INSTRUCTION * size + bonus, each=_PROOF_QUERY + bonus / 4
        )
        self.baseline = self.final = Dataflow(Groundwork(program, exact=False))
        watched = (value for value in self.baseline.divergent if isinstance(value, Instruction))
        self.evidence = Evidence(
            program, watched, int((_RUN_FLOOR + size // 2 + plenty * _RUN_BONUS) * effort.budget)
        )
        self.proofs: dict[Instruction, tuple[Obligation, ...]] = {}
        self.reasons: dict[Instruction, str] = {}
        self._lone: dict[Block, Outcome] = {}
        room = int((_ROOM_FLOOR + 3 * size + plenty * _ROOM_BONUS) * max(effort.budget, 1))
        self.prover = Prover(self.baseline, self.queries, self.evidence.spreads, room=room)
        self.evidence.explore()
        if program.launch.assumptions and program.flow.order[0] not in self.evidence.reached:
            require_a_launch(self.prover)
        if self.evidence.watched and not self._searches:
            self.evidence.ignore_guards(self._from_ids & self.evidence.watched)
        for _ in range(_MAX_PASSES if self.evidence.watched else 0):
            settled = self.final
            self.final = Dataflow(settled.groundwork, self._rescue)
            # Only a loop that no longer splits, or a phi that is now uniform, tells the solver anything new.
            gained = len(self.final.split) < len(settled.split) or any(
                phi in settled.divergent and phi not in self.final.divergent
                for loop in program.flow.loops
                for phi in loop.header.phis()
            )
            if not gained:
                break
            self.prover = Prover(self.final, self.queries, self.evidence.spreads, room=room)

    def _rescue(self, instruction: Instruction) -> bool:
        if instruction in self.proofs:
            return True
        if instruction in self.evidence.witnesses:
            return False
        outcome = self._attempt(instruction)
        if isinstance(outcome, str):
            self.reasons[instruction] = outcome
        elif outcome.status == "unsat":
            self.proofs[instruction] = outcome.proof
        else:
            self.reasons[instruction] = REASONS[outcome.status]
        return instruction in self.proofs

    def _attempt(self, instruction: Instruction) -> Outcome | str:
        """Ask the solver, or say why that would be of no use."""
        block, evidence = instruction.block, self.evidence
        assert block
        if self.program.operations.get(instruction) is UNMODELLED or instruction.opcode == "unmodelled":
            return f"unmodelled: {describe(instruction)}"
        if block not in evidence.visitors and (
            self._searches or (block in evidence.reached and self._is_behind_id_test(block))
        ):
            if (lone := self._one_lane_runs(block)).status == "unsat":
                return lone
        if instruction in evidence.witnesses:
            return NO_WITNESS
        if reason := self._hopeless(instruction):
            return reason
        plain = self.prover.is_plainly_uniform(instruction, block)
        if plain and not self.queries.certifies:
            return Outcome("unsat")
        if not (plain or self._searches or instruction in self._from_ids):
            return NO_WITNESS
        title = f"two lanes differ in {instruction.name or 'the branch of ' + block.name}"
        depth: Depth = (
            "model" if self._searches else "guarded" if instruction in evidence.suspects else "unguarded"
        )
        outcome = self.prover.decide(title, block, self.prover.differing(instruction), depth=depth)
        if outcome.sample:
            evidence.replay(outcome.sample, variations=7)
        return outcome

    def _one_lane_runs(self, block: Block) -> Outcome:
        flow = self.program.flow
        while (
            (above := flow.idom.get(block))
            and above not in self.evidence.visitors
            and not any(flow.left(above, block))
        ):
            block = above
        if block not in self._lone:
            title = f"two lanes run {block.name}"
            self._lone[block] = self.prover.decide(
                title,
                block,
                self.prover.reached(block, lanes=2),
                depth="model" if self._searches else "guarded",
            )
            if sample := self._lone[block].sample:
                self.evidence.replay(sample, variations=15)
        return self._lone[block]

    def _hopeless(self, instruction: Instruction) -> str:
        evidence, operation = self.evidence, self.program.operations.get(instruction)
        if self.baseline.groundwork.follows[instruction] is None and operation and not operation.pure:
            return NO_WITNESS
        undecided = (v for v in instruction.operands if v in self.reasons and v not in evidence.witnesses)
        inherited = next((self.reasons[v] for v in undecided if v not in self.proofs), "")
        if inherited.startswith("unmodelled") and instruction.opcode not in (
            "and",
            "select",
            "extractelement",
        ):
            return inherited
        if self._searches:
            return ""
        if instruction.opcode in _MOVES:
            return inherited
        if instruction not in self._from_ids:
            return NO_WITNESS
        if instruction in evidence.suspects:
            guard_may_help = instruction.block in evidence.visitors and self._is_behind_id_test(
                instruction.block
            )
            return "" if guard_may_help and instruction.opcode in _DROPS_BITS else NO_WITNESS
        # Downstream of an undecided value there is rarely anything to find, and each try costs as much.
        return "" if instruction.opcode in _DROPS_BITS else inherited

    @cached_property
    def _from_ids(self) -> set[Instruction]:
        """Integers whose divergence comes from thread ids alone, and so has a pattern that arithmetic can undo."""
        program, divergent = self.program, self.baseline.divergent
        if not program.launch.packed:
            return set()
        pure = (instruction for instruction, operation in program.operations.items() if operation.pure)
        found = {i for i in pure if i in divergent and i.type.kind in ("int", "pointer")}
        pending = [value for value in divergent if value not in found]
        while pending:
            for user in program.flow.users.get(pending.pop(), ()):
                if user in found:
                    found.remove(user)
                    pending.append(user)
        return found

    def _is_behind_id_test(self, block: Block | None) -> bool:
        """Whether a test such as `id == 0` or `row == n` comes shortly before a block."""
        for _ in range(_NEAR_BLOCKS):
            block = block and self.program.flow.idom.get(block)
            for test in block.terminator.operands[:1] if block else ():
                if (
                    isinstance(test, Instruction)
                    and test.predicate in ("eq", "ne")
                    and test in self._from_ids
                ):
                    return True
        return False
