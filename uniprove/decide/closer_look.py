"""A last search for proofs, where the block's shape is known and queries are therefore small.

It unrolls short loops, uses every guard, and asks about each integer that has not been seen to differ.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from uniprove.ir.model import Block, Instruction
from uniprove.options import Effort
from uniprove.prover.dataflow import Dataflow, Propagation
from uniprove.prover.proof import Failure, Proof
from uniprove.prover.queries import Queries
from uniprove.prover.theory import Limits, Tactic
from uniprove.prover.uniformity import Prover
from uniprove.search.budgets import Budget
from uniprove.search.evidence import Evidence
from uniprove.search.lineage import plain_integers
from uniprove.search.triage import first_lone_block

_LIMITS, _TACTIC = Limits(terms=30_000, unrolls=True), Tactic(prefer=None)


class CloserLook:
    """It goes on until a few queries have failed: in most functions, what is left does differ."""

    def __init__(self, evidence: Evidence, budget: Budget, effort: Effort) -> None:
        self._evidence, self._failures_left = evidence, budget.close_failures
        self._queries = Queries(effort, total=0, each=budget.each_query)
        self._allowance = 2 * budget.each_query * effort.budget
        self._failed: set[Instruction] = set()
        self._lone: dict[Block, Proof | None] = {}

    def proofs(self, settled: Dataflow, known: Mapping[Instruction, Proof]) -> dict[Instruction, Proof]:
        """Those of one more pass. `settled` rests on the `known` ones."""
        wanted = plain_integers(settled) - self._evidence.witnesses.keys() - self._failed
        if not (wanted and self._failures_left):
            return {}
        prover = Prover(settled.groundwork, self._queries, limits=_LIMITS, lemmas=known.values())
        proved, spread = dict(known), Propagation(settled.groundwork)
        for instruction in spread.steps(proved):
            if instruction in wanted and (proof := self._attempt(prover, instruction)):
                proved[instruction] = proof
            elif instruction in wanted:
                self._failed.add(instruction)
        return {instruction: proof for instruction, proof in proved.items() if instruction not in known}

    def _attempt(self, prover: Prover, instruction: Instruction) -> Proof | None:
        block = instruction.block
        assert block
        if block not in self._evidence.visitors:
            # If lanes can come here together, no sample says which of its values are worth a query.
            alone = self._runs_alone(prover, first_lone_block(self._evidence, block))
            alone = alone or self._runs_alone(prover, block)
            return prover.by_running_alone(instruction, alone) if alone else None
        if proof := prover.by_bits(instruction):
            return proof
        if not self._failed.isdisjoint(instruction.operands) and instruction.opcode != "phi":
            return None
        return self._ask(partial(prover.by_solver, instruction))

    def _runs_alone(self, prover: Prover, block: Block) -> Proof | None:
        if block not in self._lone:
            self._lone[block] = self._ask(partial(prover.runs_alone, block))
        return self._lone[block]

    def _ask(self, question: Callable[[Tactic], Proof | Failure]) -> Proof | None:
        if not self._failures_left:
            return None
        self._queries.solver.left = self._allowance
        outcome = question(_TACTIC)
        self._failures_left -= isinstance(outcome, Failure)
        return outcome if isinstance(outcome, Proof) else None
