"""Deciding every value of a function: data flow, then running waves, then the solver for what is left."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from uniprove.decide.closer_look import CloserLook
from uniprove.decide.vacuity import require_a_launch
from uniprove.ir.model import Block, Instruction
from uniprove.options import Effort
from uniprove.prover.dataflow import Dataflow, Groundwork, Propagation
from uniprove.prover.proof import Failure, Proof
from uniprove.prover.queries import Queries
from uniprove.prover.theory import Limits, Tactic
from uniprove.prover.uniformity import Prover
from uniprove.results import Certificate
from uniprove.search.budgets import budget_for
from uniprove.search.evidence import Evidence
from uniprove.search.invariants import candidate_invariants
from uniprove.search.lineage import after_exchanges, divides_by_a_size
from uniprove.search.sweeps import glance, seek_witnesses
from uniprove.search.triage import DROPS_BITS, MAY_SHED_DIVERGENCE, Triage, first_lone_block
from uniprove.semantics.operation import describe
from uniprove.semantics.program import Program
from uniprove.semantics.table import is_understood

NO_WITNESS = "no witness found"
NO_PROOF = "no proof found, and no witness sought"

_NO_WITNESS = Failure(NO_WITNESS)
_FLOAT_ORDER = Failure("unmodelled: what a float operation makes of NaNs and zeros with its operands swapped")
_Question = Callable[[Tactic], Proof | Failure]

_MAX_PASSES = 3
_SCALE_OF_A_CLOSE_LOOK = 4  # a witness costs far less than a query that fails
_MAX_REPRIEVES = 2  # queries for wave ids, after others have used up the budget


class Uniformity:
    """Decides on construction. The last `prover` has a proof by data flow for each value that is uniform.

    Without `witnesses`, waves are run only to spare the solver. With `closely`, a `CloserLook` may follow.
    """

    def __init__(
        self, program: Program, effort: Effort, *, witnesses: bool = True, closely: bool = False
    ) -> None:
        self.program, self._effort = program, effort
        self._budget = budget = budget_for(len(program.flow.position), effort)
        closely = closely and bool(program.launch.blocks and budget.close_failures)
        witnesses = witnesses or closely  # the closer look cannot afford to ask about values that differ
        self.queries = self._new_queries()
        self._groundwork, self._limits = Groundwork(program, exact=False), Limits(terms=budget.terms)
        self.prover = Prover(self._groundwork, self.queries, limits=self._limits)
        self.baseline = self.prover.settled
        self.evidence = Evidence(program, (), self._groundwork)
        self._triage = None if budget.searches else Triage(self.baseline, self.evidence, budget)
        self._after_exchanges = after_exchanges(program)
        self._seeks_all = witnesses or not self._triage
        self._open = program.flow.position.keys() & self.baseline.divergent.keys()
        self._sought = set(self._open) if self._seeks_all else set()
        self.proofs: dict[Instruction, Proof] = {}
        self.reasons: dict[Instruction, str] = {}  # why the others are undecided
        self._lemmas: tuple[Proof, ...] = ()  # those of the current pass
        self._lemmas_of: dict[Instruction, tuple[Proof, ...]] = {}
        self._second_provers: dict[tuple[Proof, ...], Prover] = {}
        self._asked: dict[Instruction, Proof | Failure] = {}
        self._lone: dict[Block, Proof | Failure] = {}
        self._reprieves = _MAX_REPRIEVES
        if self._seeks_all:
            self.evidence.watch(self._sought)
            seek_witnesses(self.evidence, budget, effort.budget * (_SCALE_OF_A_CLOSE_LOOK if closely else 1))
        else:
            self._open = {value for value in self._open if value.opcode in MAY_SHED_DIVERGENCE}
            self._glance_at_roots()
        if self._triage:
            self._triage.examine(self.evidence.watched, witnesses=self._seeks_all)
        self.prover.suggest(candidate_invariants(program.flow, self.evidence.spreads))
        if program.launch.assumptions and program.flow.order[0] not in self.evidence.reached:
            require_a_launch(self.prover, program.launch.place, of=program.function.name)
        for _ in range(_MAX_PASSES):
            if not self._another_pass():
                break
        if closely:
            self._look_closely()
        self.queries.solver.release()

    @property
    def final(self) -> Dataflow:
        return self.prover.settled

    def certificate(self, root: Instruction, statement: str) -> Certificate | None:
        """Bits alone leave a second solver nothing to check, so seek another proof, on a new budget."""
        if not self._effort.certificates:
            return None
        proof = self.proofs[root]
        if not proof.obligations:
            again = self._second_prover(self._lemmas_of[root]).by_solver(root, Tactic(depth="unguarded"))
            proof = again if isinstance(again, Proof) else proof
        return proof.certificate(statement)

    def _new_queries(self) -> Queries:
        return Queries(self._effort, total=self._budget.solving, each=self._budget.each_query)

    def _prover(self, queries: Queries, lemmas: tuple[Proof, ...]) -> Prover:
        candidates = candidate_invariants(self.program.flow, self.evidence.spreads)
        return Prover(self._groundwork, queries, candidates, self._limits, lemmas)

    def _second_prover(self, lemmas: tuple[Proof, ...]) -> Prover:
        if lemmas not in self._second_provers:
            self._second_provers[lemmas] = self._prover(self._new_queries(), lemmas)
        return self._second_provers[lemmas]

    def _glance_at_roots(self) -> None:
        assert self._triage
        totals = self._after_exchanges.intersection(self.final.divergent)
        if roots := (self._triage.possible_roots() | totals) - self._sought:
            self._sought |= roots
            self._open |= roots
            self.evidence.watch(roots)
            glance(self.evidence)

    def _another_pass(self) -> bool:
        """Each pass may use all that the one before has settled. Says whether it was of any use."""
        settled = self.final
        if self._triage and settled is not self.baseline:
            examined, self._triage = self._triage.from_ids, Triage(settled, self.evidence, self._budget)
            if not self._seeks_all:
                self._glance_at_roots()
            fresh = self._triage.from_ids - examined & self.evidence.watched
            self._triage.examine(fresh, witnesses=self._seeks_all)
        self._open = self._open.difference(self.evidence.witnesses).intersection(settled.divergent)
        self.reasons, hopeful = {}, self._open
        if self._triage and not self._seeks_all:
            hopeful = {
                *hopeful & self._sought,
                *filter(self._triage.may_shed_divergence, hopeful - self._sought),
            }
        # Most often nothing is proved, and then data flow need not run again.
        if not any(map(self._decide, sorted(hopeful, key=self.program.flow.position.__getitem__))):
            return False
        for instruction in filter(hopeful.__contains__, Propagation(self._groundwork).steps(self.proofs)):
            self._decide(instruction)
        self._lemmas = tuple(self.proofs.values())
        self.prover = self._prover(self.queries, self._lemmas)
        return len(self.final.divergent) < len(settled.divergent)

    def _look_closely(self) -> None:
        look = CloserLook(self.evidence, self._budget, self._effort)
        for _ in range(_MAX_PASSES):
            if not (found := look.proofs(self.final, self.proofs)):
                return
            self.proofs |= found
            self._lemmas_of |= dict.fromkeys(found, self._lemmas)
            self._lemmas = tuple(self.proofs.values())
            self.prover = self._prover(self.queries, self._lemmas)

    def _decide(self, instruction: Instruction) -> bool:
        if not (
            instruction in self.evidence.witnesses
            or instruction in self.proofs
            or instruction in self.reasons
        ):
            attempt = self._attempt_a_total if instruction in self._after_exchanges else self._attempt
            outcome = attempt(instruction)
            if isinstance(outcome, Proof):
                self.proofs[instruction], self._lemmas_of[instruction] = outcome, self._lemmas
            else:
                self.reasons[instruction] = outcome.reason
        return instruction in self.proofs

    def _attempt_a_total(self, instruction: Instruction) -> Proof | Failure:
        # Where no wave has come, each step of each scan would be tried too, at a cost for every lane.
        is_hinted = self._budget.proves_integers or instruction.block in self.evidence.visitors
        outcome = (is_hinted and self.prover.by_exchange(instruction)) or self._attempt(instruction)
        if isinstance(outcome, Failure) and instruction.type.scalar.kind == "float":
            return _FLOAT_ORDER if self.prover.exchanges.has_swapped_floats else outcome
        return outcome

    def _attempt(self, instruction: Instruction) -> Proof | Failure:
        """Ask the prover, or say why that would be of no use."""
        block, evidence, triage = instruction.block, self.evidence, self._triage
        assert block
        operation = self.program.operations.get(instruction)
        if (operation and not is_understood(operation)) or instruction.opcode == "unmodelled":
            return Failure(f"unmodelled: {describe(instruction)}")
        if triage and instruction not in self._sought:
            return self._by_its_form(triage, instruction)
        if (
            triage
            and self._reprieves
            and self.queries.solver.left <= 0
            and triage.looks_like_a_wave_id(instruction)
        ):
            self._reprieves -= 1
            self.queries.solver.left = self._budget.each_query
        may_run_alone = block not in evidence.visitors and (not triage or triage.may_run_alone(instruction))
        alone = self._runs_alone(block) if may_run_alone else None
        if isinstance(alone, Proof) and (proof := self.prover.by_running_alone(instruction, alone)):
            return proof
        own_to_each_lane = (
            operation and not operation.effects.pure and self.program.follows(instruction) is None
        )
        if (
            own_to_each_lane
            and instruction.callee
            and self.final.divergent.keys().isdisjoint(instruction.operands)
        ):
            return Failure(f"unmodelled: how {describe(instruction)} may differ by lane for equal operands")
        if own_to_each_lane or instruction in evidence.witnesses:
            return _NO_WITNESS
        if reason := self._inherited_reason(instruction):
            return Failure(reason)
        if triage and not triage.is_promising(instruction):
            return self._by_its_form(triage, instruction)
        return self.prover.by_bits(instruction) or self._solve(instruction)

    def _by_its_form(self, triage: Triage, instruction: Instruction) -> Proof | Failure:
        needs_scalars = instruction.opcode in ("freeze", "icmp")
        prove = self.prover.by_bits if needs_scalars else self.prover.by_elements
        return (triage.may_shed_divergence(instruction) and prove(instruction)) or _NO_WITNESS

    def _solve(self, instruction: Instruction) -> Proof | Failure:
        # In a large function, what a later pass has learnt is rarely what an earlier one lacked.
        if not (self._triage and instruction in self._asked):
            ask = partial(self.prover.by_solver, instruction)
            needs_guards = instruction in self.evidence.unguarded_differences
            tactic = replace(self._tactic(needs_guards), bounds_first=divides_by_a_size(instruction))
            self._asked[instruction] = self._ask(ask, tactic, variations=7)
        return self._asked[instruction]

    def _runs_alone(self, block: Block) -> Proof | Failure:
        block = first_lone_block(self.evidence, block)
        if block not in self._lone:
            ask = partial(self.prover.runs_alone, block)
            self._lone[block] = self._ask(ask, self._tactic(needs_guards=True), variations=15)
        return self._lone[block]

    def _tactic(self, needs_guards: bool) -> Tactic:
        if self._budget.searches:
            return Tactic(depth="model")
        return Tactic(depth="guarded" if needs_guards else "unguarded", needs_guards=needs_guards)

    def _ask(self, ask: _Question, tactic: Tactic, *, variations: int) -> Proof | Failure:
        """A failure's samples are run, since they may expose other values too."""
        solver, budget_before = self.queries.solver, self.queries.solver.left
        outcome = ask(tactic)
        if isinstance(outcome, Proof):
            # A proof is what the user came for, so one of ordinary cost takes nothing from the next.
            solver.left = min(budget_before, solver.left + self._budget.each_query)
        for sample in () if isinstance(outcome, Proof) else outcome.samples:
            self.evidence.replay(sample, variations=variations)
        return outcome

    def _inherited_reason(self, instruction: Instruction) -> str:
        """Downstream of an undecided value there is rarely anything to find, and each try costs as much."""
        undecided = (
            v for v in instruction.operands if v not in self.evidence.witnesses and v not in self.proofs
        )
        reasons = (self.reasons.get(v) for v in undecided if isinstance(v, Instruction) and v in self._sought)
        reason = next(filter(None, reasons), "")
        if self._triage:
            return "" if instruction.opcode in DROPS_BITS and not reason.startswith("unmodelled") else reason
        may_hide_it = instruction.opcode in ("and", "select", "extractelement")
        return reason if reason.startswith("unmodelled") and not may_hide_it else ""
