"""Deciding a rewrite in which one lane makes an atomic for the whole wave."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from uniprove.decide.refinement import Decision, Refinement
from uniprove.prover.atomics.contraction import Contraction
from uniprove.prover.refinement.rewrite import Rewrite, Undecided
from uniprove.search.aggregations import aggregations, atomics_of, may_aggregate
from uniprove.search.baseline import Baseline
from uniprove.search.orders import in_no_order


def decide_with_atomics(baseline: Baseline, rewrite: Rewrite, plain: Refinement) -> Decision:
    """`plain` pairs each lane's atomics one for one, and decides whatever this does not."""
    source, target = rewrite.source, rewrite.target
    if source.refusal or target.refusal or not atomics_of(source):
        return plain.decide()
    reasons: list[str] = []
    if may_aggregate(source, target):
        contraction = Contraction(rewrite)
        with baseline.queries.spending(0.5):
            reasons += _contract_all(contraction)
        if contraction.target is not target:
            # A run of the contracted target is no run of the real one, so only a proof counts.
            with baseline.queries.spending(0.7):
                rest = Refinement(baseline, contraction.rewrite).decide()
            try:
                if rest.proof:
                    return Decision(contraction.concluded(rest.proof))
                reasons += [rest.reason] if rest.reason and not reasons else []
            except Undecided as undecided:
                reasons = [str(undecided)]
        if found := in_no_order(baseline, target):
            return Decision(replay=found)
        decision = plain.decide()
    else:
        decision = plain.decide()
        if not decision.evidence and (found := in_no_order(baseline, target)):
            return Decision(replay=found)
    return decision if decision.evidence or not reasons else replace(decision, reason=reasons[0])


def _contract_all(contraction: Contraction) -> Iterator[str]:
    """Gives the reason for each atomic that stays as it is. Contracting one leaves them in their order."""
    source = contraction.rewrite.source
    for place in range(len(atomics_of(contraction.target))):
        atomic, reasons = atomics_of(contraction.target)[place], []
        for hint in aggregations(source, contraction.target, atomic):
            try:
                contraction.contract(hint)
                break
            except Undecided as undecided:
                reasons.append(f"an atomicrmw {atomic.predicate} that some lanes skip: {undecided}")
        else:
            yield from reasons[:1]
