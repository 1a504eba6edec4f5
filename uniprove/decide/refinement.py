"""Deciding a rewrite: try the prover along each alignment, and replay what its failures suggest."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from uniprove import premises
from uniprove.interpreter.comparison import Comparison, Difference, approximations, float_work
from uniprove.interpreter.samples import Sample
from uniprove.prover.proof import HAS_A_MODEL, Failure, Proof
from uniprove.prover.refinement.alignment import Alignment, Pairing
from uniprove.prover.refinement.rewrite import Rewrite
from uniprove.prover.refinement.simulation import Simulation
from uniprove.results import Certificate
from uniprove.search.alignments import at_loops, at_the_entry
from uniprove.search.baseline import Baseline
from uniprove.search.invariants import candidate_invariants
from uniprove.search.pairing import pairing, rotations
from uniprove.search.refutation import Refutation, outside_launch
from uniprove.semantics.amdgpu.lanes import REDUCTIONS
from uniprove.semantics.floats import UNRELATED_CALLS
from uniprove.semantics.launch_reads import KERNEL_ARGUMENTS, WORK_ITEM_IDS
from uniprove.semantics.operation import describe
from uniprove.semantics.pointers import ATOMIC, LOAD, ORDERED_ACCESSES
from uniprove.semantics.program import Program
from uniprove.semantics.table import stem_of

_FAILURES_BEFORE_RUNNING = 2
_MODELS_REPLAYED = 6
_PEEPHOLE = 20  # instructions


@dataclass(frozen=True)
class Decision:
    proof: Proof | None = None
    replay: tuple[Comparison, Difference] | None = None
    reason: str = ""  # if there is neither

    @property
    def evidence(self) -> Proof | Difference | None:
        return self.replay[1] if self.replay else self.proof

    @property
    def reads_inactive_lane(self) -> bool:
        if self.replay:
            return self.replay[0].reads_inactive(self.replay[1].row)
        return self.proof is not None and premises.INACTIVE_LANE_RULE in self.proof.premises


class Refinement:
    def __init__(self, baseline: Baseline, rewrite: Rewrite) -> None:
        self._baseline, self._rewrite = baseline, rewrite
        self._old, self._new = rewrite.source, rewrite.target
        self._refutation = Refutation(baseline, rewrite)
        self._uncut = at_the_entry(self._old.flow, self._new.flow)
        self._is_cheap = baseline.is_small and not self._old.flow.loops
        self._foreign = sorted(_float_calls(self._new) - _float_calls(self._old))
        # Only a counterexample is likely then, and in more than a peephole the solver is slow to find one.
        self._is_hopeless = bool(self._foreign) and len(self._old.operations) > _PEEPHOLE

    def decide(self) -> Decision:
        if refusal := self._old.refusal or self._new.refusal:
            return Decision(reason=f"unmodelled: {refusal}")
        refutation, reasons = self._refutation, []
        if self._old.flow.loops and _reductions(self._old) != _reductions(self._new):
            refutation.try_random_inputs()  # a model of a reduction names every lane, and is slow to find
        for rewrite, alignment, share in () if refutation.witness else self._hints():
            with self._baseline.queries.spending(share):
                outcome = self._attempt(rewrite, alignment)
            if isinstance(outcome, Proof):
                return Decision(self._without_the_rule(outcome, alignment))
            reasons += outcome.reason.split("; ")
            if refutation.witness:
                break
        refutation.try_random_inputs()
        if self._old.loads_of_undef and (refutation.witness or self._new.loads_of_undef):
            # A run gives such a load one value; the source may choose.
            return Decision(reason="unmodelled: an undef initialiser")
        if self._baseline.is_small and not self._is_hopeless:
            refutation.try_whole_functions()
        if refutation.witness:
            if unknown := self.unknown_to_runs():
                return Decision(reason=f"unmodelled: {unknown}")
            found = refutation.smallest()
            return Decision(replay=found) if found else Decision(reason=HAS_A_MODEL)
        if found := outside_launch(self._baseline, self._rewrite.requires):
            return Decision(replay=found)
        return Decision(reason=self._explained(reasons))

    def certificate(self, proof: Proof, statement: str) -> Certificate | None:
        """A proof by form leaves a second solver nothing to check, so seek another, on a new budget."""
        if not self._baseline.effort.certificates:
            return None
        if not proof.obligations and self._is_cheap:
            apart = replace(self._rewrite, prover=Baseline(self._old, self._baseline.effort).prover)
            for follows_rule in (False, True):
                *_, last = Simulation(apart, replace(self._uncut, follows_rule=follows_rule)).steps()
                if isinstance(last, Proof):
                    return last.certificate(statement)
        return proof.certificate(statement)

    def _hints(self) -> Iterator[tuple[Rewrite, Pairing | Alignment, float]]:
        """Each with its share of the budget that is left."""
        rewrite, flows, is_small = self._rewrite, (self._old.flow, self._new.flow), self._baseline.is_small
        if self._is_hopeless:
            yield rewrite, pairing(*flows), 0.002
            return
        share = 0.35 if is_small else 0.2
        if turns := rotations(*flows):
            rotated = rewrite.with_rotated(turns)
            rotated.prover.suggest(candidate_invariants(rotated.source.flow))
            yield rotated, pairing(rotated.source.flow, self._new.flow), share
        yield rewrite, pairing(*flows), share
        if loops := at_loops(*flows):
            yield rewrite, loops, 0.3 if is_small else 0.1
        is_unrolled = self._baseline.can_unroll and len(self._new.flow.loops) < len(self._old.flow.loops)
        if (is_small or is_unrolled) and not (self._old.loads_of_undef and self._new.loads_of_undef):
            yield rewrite, self._uncut, 1.0

    def _attempt(self, rewrite: Rewrite, alignment: Pairing | Alignment) -> Proof | Failure:
        simulation, refutation = Simulation(rewrite, alignment), self._refutation
        models: list[Sample] = []
        for failures, outcome in enumerate(simulation.steps(), 1):
            if isinstance(outcome, Proof):
                return outcome
            # One changed value is usual. With more, running may well settle it sooner than further proofs.
            if failures >= _FAILURES_BEFORE_RUNNING or self._is_cheap or not outcome.samples:
                refutation.try_random_inputs()
            if simulation.running and not refutation.witness:
                refutation.replay_against_choices(simulation.running, *outcome.samples)
            else:
                models += outcome.samples
            if refutation.witness:
                break
        refutation.try_models(models[-_MODELS_REPLAYED:])
        assert isinstance(outcome, Failure)
        return outcome

    def _without_the_rule(self, proof: Proof, alignment: Pairing | Alignment) -> Proof:
        """A proof in which a read of an inactive lane gives an unknown value, if one is found quickly."""
        if premises.INACTIVE_LANE_RULE in proof.premises and (self._is_cheap or alignment is self._uncut):
            with self._baseline.queries.spending(0.1):
                steps = Simulation(self._rewrite, replace(self._uncut, follows_rule=False)).steps()
                # The first failure says only that segments are to be run, and the second is a model.
                return next((it for it in islice(steps, 2) if isinstance(it, Proof)), proof)
        return proof

    def unknown_to_runs(self) -> str:
        """What LLVM may rely on, though a run need not show it."""
        ours, theirs = (set(side.operations.values()) for side in (self._old, self._new))
        if KERNEL_ARGUMENTS in ours ^ theirs:
            return "the arguments in the kernarg segment"
        if ATOMIC in ours | theirs and _ordered_loads(self._old) != _ordered_loads(self._new):
            return "what an atomic load finds beside an atomic update"
        function, reads_ids = self._old.function, not (ours | theirs).isdisjoint(WORK_ITEM_IDS)
        if reads_ids and "!reqd_work_group_size" in function.attributes and not function.is_kernel:
            return "!reqd_work_group_size on a function that is not a kernel"
        return ""

    def _explained(self, reasons: list[str]) -> str:
        """A model that does not replay rests on some approximation, which is named."""
        if self._is_hopeless:
            return f"unmodelled: no proof without the meaning of {', '.join(self._foreign[:3])}"
        if large := next((i for i in self._new.operations if i.type.excess), None):
            reasons.append(f"unmodelled: {describe(large)}")
        names = sorted({describe(instruction) for instruction in approximations(self._old, self._new)})
        if float_work(self._old) != float_work(self._new):
            names.append("float arithmetic")
        if names and HAS_A_MODEL in reasons:
            reasons[reasons.index(HAS_A_MODEL)] = (
                f"unmodelled: no proof without the meaning of {', '.join(names[:3])}"
            )
        reasons = reasons or ["the control flow differs, and the function is too large to encode whole"]
        return "; ".join(dict.fromkeys(sorted(reasons, key=len, reverse=True)))


def _reductions(program: Program) -> int:
    return sum(row in REDUCTIONS for row in program.operations.values())


def _float_calls(program: Program) -> set[str]:
    return {f"@{stem_of(i.callee)}" for i, row in program.operations.items() if row in UNRELATED_CALLS}


def _ordered_loads(program: Program) -> int:
    return sum(row is ORDERED_ACCESSES[LOAD] for row in program.operations.values())
