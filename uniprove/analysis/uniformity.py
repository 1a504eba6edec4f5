"""Deciding every value of a function: data flow, then running waves, then the solver for what is left."""

from __future__ import annotations

from uniprove.analysis.dataflow import Dataflow, Groundwork
from uniprove.analysis.evidence import Evidence
from uniprove.analysis.prover import Outcome, Prover
from uniprove.analysis.queries import Queries
from uniprove.errors import InputError
from uniprove.ir.model import Block, Instruction
from uniprove.options import Effort
from uniprove.results import Obligation
from uniprove.semantics.program import Program
from uniprove.semantics.table import UNMODELLED, describe

NOT_REPRODUCED = "witness not reproduced"
REASONS = {"sat": NOT_REPRODUCED, "budget": "budget", "timeout": "timeout"}

# In the solver's units. A small function gets the floor, so that it is decided; a large one, linear time.
_FLOOR, _PER_INSTRUCTION, _EACH_QUERY = 3_000_000, 1_500, 2_000_000
_MAX_PASSES = 3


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

    def __init__(self, program: Program, effort: Effort) -> None:
        self.program = program
        size = len(program.flow.position)
        self.queries = Queries(effort, total=_FLOOR + _PER_INSTRUCTION * size, each=_EACH_QUERY)
        self.baseline = self.final = Dataflow(Groundwork(program, exact=False))
        self.evidence = Evidence(program, (v for v in self.baseline.divergent if isinstance(v, Instruction)))
        self.proofs: dict[Instruction, tuple[Obligation, ...]] = {}
        self.reasons: dict[Instruction, str] = {}
        self._lone: dict[Block, Outcome] = {}
        self.prover = Prover(self.baseline, self.queries, self.evidence.spreads)
        self.evidence.explore()
        if program.launch.assumptions and program.flow.order[0] not in self.evidence.reached:
            require_a_launch(self.prover)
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
            self.prover = Prover(self.final, self.queries, self.evidence.spreads)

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
        block, operation = instruction.block, self.program.operations.get(instruction)
        assert block
        if operation is UNMODELLED or instruction.opcode == "unmodelled":
            return f"unmodelled: {describe(instruction)}"
        if block not in self.evidence.visitors and (lone := self._one_lane_runs(block)).status == "unsat":
            return lone
        if instruction in self.evidence.witnesses:
            return NOT_REPRODUCED
        if reason := self._hopeless(instruction):
            return reason
        if not self.queries.certifies and self.prover.is_plainly_uniform(instruction, block):
            return Outcome("unsat")
        title = f"two lanes differ in {instruction.name or 'the branch of ' + block.name}"
        outcome = self.prover.decide(title, block, self.prover.differing(instruction))
        if outcome.sample:
            self.evidence.replay(outcome.sample, variations=7)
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
            self._lone[block] = self.prover.decide(title, block, self.prover.reached(block, lanes=2))
            if sample := self._lone[block].sample:
                self.evidence.replay(sample, variations=15)
        return self._lone[block]

    def _hopeless(self, instruction: Instruction) -> str:
        operands = self.baseline.groundwork.follows[instruction]
        if operands is None and instruction.opcode in ("load", "atomicrmw", "cmpxchg", "addrspacecast"):
            return NOT_REPRODUCED
        # Downstream of an undecided value there is rarely anything to find, and each try costs as much.
        inherited = next(
            (
                self.reasons[v]
                for v in instruction.operands
                if v in self.reasons and v not in self.evidence.witnesses and v not in self.proofs
            ),
            "",
        )
        if inherited and instruction.opcode not in ("lshr", "ashr", "udiv", "sdiv", "and", "extractelement"):
            return inherited
        return ""
