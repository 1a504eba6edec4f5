"""Deciding a rewrite: run it, compare it block by block, or encode it whole."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from uniprove.interpreter.comparison import Comparison, Difference
from uniprove.interpreter.samples import Sample
from uniprove.interpreter.shapes import Case, cases
from uniprove.prover.queries import DATA_FLOW
from uniprove.prover.refinement import attributes as promises
from uniprove.prover.refinement.behaviour import Undecided
from uniprove.prover.refinement.forms import same_control_flow
from uniprove.prover.refinement.lockstep import Blockwise, Spelling
from uniprove.prover.refinement.segments import Whole
from uniprove.results import Counterexample, Obligation, Validity
from uniprove.search.baseline import Baseline
from uniprove.search.refutation import Refutation
from uniprove.semantics.program import Program
from uniprove.terms.term import TooManyTermsError

Showing = Callable[[Comparison, Difference], Counterexample]

TRUSTED = (
    "values of the same form, with operands that refine, refine; and by induction so does the whole run",
    DATA_FLOW,
)
_FAILURES_BEFORE_RUNNING = 2
_MODELS_REPLAYED = 6
_UNDEF_INITIALISER = "unmodelled: an undef initialiser"


@dataclass(frozen=True)
class Decision:
    verdict: Validity
    reason: str = ""
    reads_inactive_lane: bool = False
    counterexample: Counterexample | None = None
    proof: tuple[Obligation, ...] = ()


class Refinement:
    def __init__(self, source: Baseline, target: Program, spell: Spelling) -> None:
        self._source, self._old, self._new, self._spell = source, source.program, target, spell
        self._queries = source.queries
        self._refutation = Refutation(source, target)
        self._models: list[Sample | None] = []  # one for each proof that has failed

    def decide(self, show: Showing = Comparison.counterexample) -> Decision:
        if refusal := self._old.refusal or self._new.refusal:
            return Decision("unknown", f"unmodelled: {refusal}")
        reasons, valid = [], None
        for step in (self._blockwise, self._refutation.try_random_inputs, self._whole):
            try:
                valid = step() or valid
            except Undecided as undecided:
                reasons.append(str(undecided))
            except TooManyTermsError:
                reasons.append("budget")
            # A proof by form alone leaves a second solver nothing to check, so look for one that does.
            if valid and (valid.proof or not self._queries.certifies or not self._is_cheap_whole):
                break
            if self._refutation.is_final:
                break
        if valid and not self._refutation.witness:
            return valid
        if not self._refutation.witness:
            return Decision("unknown", "; ".join(dict.fromkeys(sorted(reasons, key=len, reverse=True))))
        if self._old.loads_of_undef:  # a run gives such a load one value, where the source may choose
            return Decision("unknown", _UNDEF_INITIALISER)
        if not (found := self._refutation.smallest()):
            return Decision("unknown", "witness not reproduced")
        return Decision("invalid", "", found[0].reads_inactive(0), show(*found))

    @property
    def _is_cheap_whole(self) -> bool:
        return self._source.is_small and not self._old.flow.loops

    def _cases(self) -> Iterator[Case]:
        return cases(self._old.launch, permutes=self._old.permutes or self._new.permutes)

    def _blockwise(self) -> Decision | None:
        source = self._source
        if not same_control_flow(self._old, self._new):
            if source.is_small:
                return None
            raise Undecided("the control flow differs, and the function is too large to encode whole")
        check = Blockwise(self._old, self._new, source.prover, self._spell, self._after_failed_proof)
        try:
            with source.spending(0.35 if self._is_cheap_whole else 0.7 if source.is_small else 1.0):
                check.check()
        except Undecided:
            self._refutation.try_random_inputs()
            self._refutation.try_models(list(filter(None, self._models[-_MODELS_REPLAYED:])))
            raise
        ruled = check.applied_rule and (not self._is_cheap_whole or self._needs_rule(self._cases()))
        return Decision("valid", reads_inactive_lane=ruled, proof=tuple(check.proof))

    def _after_failed_proof(self, model: Sample | None) -> None:
        """One changed value is usual. With more, running may well settle it sooner than further proofs."""
        self._models.append(model)
        if len(self._models) >= _FAILURES_BEFORE_RUNNING or self._is_cheap_whole:
            self._refutation.try_random_inputs()
            if self._refutation.witness:
                raise Undecided("a counterexample")

    def _whole(self) -> Decision | None:
        if not self._source.is_small:
            return None
        if self._old.loads_of_undef and self._new.loads_of_undef:  # the solver's models would not replay
            raise Undecided(_UNDEF_INITIALISER)
        self._queries.proof.clear()
        refutation, failures, ruled = self._refutation, [], []
        for case in self._cases():
            whole = Whole(self._old, self._new, case, self._queries)
            refutes = partial(refutation.replay_against_choices, whole)
            try:
                if not refutation.witness and whole.check(refutes):
                    ruled += [case] if whole.wave.rule_applied else []
                    continue
            except Undecided as undecided:
                failures.append(undecided)
                refutes(*(s for batch in self._source.batches for s in batch if s.size == case.size))
            if refutation.witness and not refutation.is_final:
                with suppress(Undecided):
                    whole.check(refutation.replay, sparing_inactive=True)
            if refutation.is_final:
                break
        if refutation.witness:
            return None
        if failures:
            raise failures[0]
        if promise := next(promises.beyond_encoding(self._old, self._new), None):
            raise Undecided(f"only the target states {promise}")
        proof = tuple(self._queries.proof)
        return Decision("valid", reads_inactive_lane=self._needs_rule(ruled), proof=proof)

    def _needs_rule(self, among: Iterable[Case]) -> bool:
        """Unless a proof is found in which a read of an inactive lane gives an unknown value, not poison."""
        wholes = (Whole(self._old, self._new, case, self._queries, follows_rule=False) for case in among)
        try:
            with self._source.spending(0.1):
                return not all(whole.check(lambda _: True) for whole in wholes)
        except (Undecided, TooManyTermsError):
            return True
