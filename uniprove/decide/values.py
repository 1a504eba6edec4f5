"""Deciding every value of a function: data flow, then running waves, then the solver for what is left."""

from __future__ import annotations

from uniprove.ir.model import Block, Instruction
from uniprove.options import Effort
from uniprove.prover.dataflow import Dataflow, Groundwork
from uniprove.prover.queries import Queries
from uniprove.prover.uniformity import Depth, Goals, Outcome, Prover
from uniprove.results import Obligation
from uniprove.search.budget import budget_for
from uniprove.search.evidence import Evidence
from uniprove.search.fuzzing import fuzz
from uniprove.search.triage import DROPS_BITS, Triage
from uniprove.semantics.program import Program
from uniprove.semantics.table import UNMODELLED, describe

NO_WITNESS = "no witness found"
REASONS = {"sat": "witness not reproduced", "budget": "budget", "timeout": "timeout"}

_MAX_PASSES = 3
_MAX_REPRIEVES = 2  # queries for wave ids, after others have used up the budget


class Uniformity:
    """Decides on construction. What is not in `final.divergent` is proved uniform."""

    def __init__(self, program: Program, effort: Effort, module_size: int = 0) -> None:
        self.program = program
        self._budget = budget = budget_for(len(program.flow.position), module_size, effort)
        self.queries = Queries(effort, total=budget.solving, each=budget.each_query)
        self.baseline = self.final = Dataflow(Groundwork(program, exact=False))
        watched = (value for value in self.baseline.divergent if isinstance(value, Instruction))
        self.evidence = Evidence(program, watched, self.baseline.groundwork)
        self.proofs: dict[Instruction, tuple[Obligation, ...]] = {}
        self.reasons: dict[Instruction, str] = {}  # why the others are undecided
        self._asked: dict[Instruction, Outcome] = {}
        self._lone: dict[Block, Outcome] = {}
        self._triage: Triage | None = None
        self._reprieves = _MAX_REPRIEVES
        self.prover = self._prover()
        fuzz(self.evidence, budget.running, scale=effort.budget)
        if program.launch.assumptions and program.flow.order[0] not in self.evidence.reached:
            self.prover.require_a_launch(program.launch.place, of=program.function.name)
        for _ in range(_MAX_PASSES):
            if not self._another_pass():
                break

    def _prover(self) -> Prover:
        return Prover(self.final, self.queries, self.evidence.spreads, room=self._budget.terms)

    def _another_pass(self) -> bool:
        """Each pass may use all that the one before has settled. Says whether it was of any use."""
        settled = self.final
        if not any(instruction in settled.divergent for instruction in self.evidence.watched):
            return False
        if not self._budget.searches:
            self._triage = Triage(settled, self.evidence, self._triage.from_ids if self._triage else set())
        self.reasons = {}
        # Most often nothing is proved, and then data flow need not run again.
        open_values = sorted(
            filter(settled.divergent.__contains__, self.evidence.watched),
            key=self.program.flow.position.__getitem__,
        )
        if not any(map(self._rescue, open_values)):
            return False
        self.final = Dataflow(settled.groundwork, self._rescue)
        if len(self.final.divergent) == len(settled.divergent):
            return False
        self.prover = self._prover()
        return True

    def _rescue(self, instruction: Instruction) -> bool:
        if not any(instruction in known for known in (self.evidence.witnesses, self.proofs, self.reasons)):
            outcome = self._attempt(instruction)
            if isinstance(outcome, Outcome) and outcome.status == "unsat":
                self.proofs[instruction] = outcome.proof
            else:
                self.reasons[instruction] = outcome if isinstance(outcome, str) else REASONS[outcome.status]
        return instruction in self.proofs

    def _attempt(self, instruction: Instruction) -> Outcome | str:
        """Ask the solver, or say why that would be of no use."""
        block, evidence, triage = instruction.block, self.evidence, self._triage
        assert block
        operation = self.program.operations.get(instruction)
        if operation is UNMODELLED or instruction.opcode == "unmodelled":
            return f"unmodelled: {describe(instruction)}"
        if (
            triage
            and self._reprieves
            and self.queries.solver.left <= 0
            and triage.looks_like_a_wave_id(instruction)
        ):
            self._reprieves -= 1
            self.queries.solver.left = self._budget.each_query
        may_run_alone = block not in evidence.visitors and (not triage or triage.may_run_alone(instruction))
        if may_run_alone and (lone := self._one_lane_runs(block)).status == "unsat":
            return lone
        own_to_each_lane = operation and not operation.pure and self.program.follows(instruction) is None
        if (
            own_to_each_lane
            and instruction.callee
            and self.final.divergent.keys().isdisjoint(instruction.operands)
        ):
            return f"unmodelled: how {describe(instruction)} may differ by lane for equal operands"
        if own_to_each_lane or instruction in evidence.witnesses:
            return NO_WITNESS
        if reason := self._inherited_reason(instruction):
            return reason
        promising = not triage or triage.is_promising(instruction)
        plain = (
            promising or bool(triage and triage.may_shed_divergence(instruction))
        ) and self.prover.is_plainly_uniform(instruction, block)
        if not (plain or promising):
            return NO_WITNESS
        outcome = self._solve(instruction, block) if self.queries.certifies or not plain else None
        return outcome if outcome and (outcome.status == "unsat" or not plain) else Outcome("unsat")

    def _solve(self, instruction: Instruction, block: Block) -> Outcome:
        depth: Depth = "guarded" if instruction in self.evidence.unguarded_differences else "unguarded"
        title = f"two lanes differ in {instruction.name or 'the branch of ' + block.name}"
        # In a large function, what a later pass has learnt is rarely what an earlier one lacked.
        if self._triage and instruction in self._asked:
            return self._asked[instruction]
        outcome = self._asked[instruction] = self._decide(
            title, block, self.prover.differing(instruction), depth
        )
        if outcome.sample:
            self.evidence.replay(outcome.sample, variations=7)
        return outcome

    def _one_lane_runs(self, block: Block) -> Outcome:
        flow = self.program.flow
        while (above := flow.idom.get(block)) and above not in self.evidence.visitors:
            if any(flow.left(above, block)):
                break  # lanes that were alone on different trips meet here
            block = above
        if block not in self._lone:
            goals = self.prover.reached(block, lanes=2)
            self._lone[block] = self._decide(f"two lanes run {block.name}", block, goals, "guarded")
            if sample := self._lone[block].sample:
                self.evidence.replay(sample, variations=15)
        return self._lone[block]

    def _decide(self, title: str, block: Block, goals: Goals, depth: Depth) -> Outcome:
        solver = self.queries.solver
        before = solver.left
        outcome = self.prover.decide(title, block, goals, depth="model" if self._budget.searches else depth)
        if outcome.status == "unsat":
            # A proof is what the user came for, so one of ordinary cost takes nothing from the next.
            solver.left = min(before, solver.left + self._budget.each_query)
        return outcome

    def _inherited_reason(self, instruction: Instruction) -> str:
        """Downstream of an undecided value there is rarely anything to find, and each try costs as much."""
        undecided = (
            v for v in instruction.operands if v not in self.evidence.witnesses and v not in self.proofs
        )
        reasons = (self.reasons.get(v) for v in undecided if isinstance(v, Instruction))
        reason = next(filter(None, reasons), "")
        if self._triage:
            return "" if instruction.opcode in DROPS_BITS and not reason.startswith("unmodelled") else reason
        may_hide_it = instruction.opcode in ("and", "select", "extractelement")
        return reason if reason.startswith("unmodelled") and not may_hide_it else ""
