"""Deciding a rewrite in which one lane makes an atomic for the whole wave."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from uniprove.decide.refinement import Decision, Refinement
from uniprove.prover.atomics.contraction import Contraction
from uniprove.prover.refinement.rewrite import Rewrite, Undecided
from uniprove.search.aggregations import aggregations, atomics_of, elects_more, may_aggregate
from uniprove.search.baseline import Baseline
from uniprove.search.orders import in_no_order

_ELECTED = "unmodelled: one lane makes an atomic for others, other than by an integer atomicrmw"


def decide_with_atomics(baseline: Baseline, rewrite: Rewrite, plain: Refinement) -> Decision:
    """`plain` pairs each lane's atomics one for one, and decides whatever this does not."""
    source, target = rewrite.source, rewrite.target
    if source.refusal or target.refusal:
        return plain.decide()
    may_run = atomics_of(source) and not plain.unknown_to_runs()
    if not (atomics_of(source) and may_aggregate(source, target)):
        decision = _one_for_one(rewrite, plain)
        found = in_no_order(baseline, target) if may_run and not decision.evidence else None
        return Decision(replay=found) if found else decision
    contraction = Contraction(rewrite)
    with baseline.queries.spending(0.5):
        reasons = list(_contract_all(contraction))
    if contraction.target is not target:
        with baseline.queries.spending(0.7):
            rest = _conclude(baseline, contraction)
        if rest.proof:
            return rest
        reasons += [rest.reason] if rest.reason else []
    if may_run and (found := in_no_order(baseline, target)):
        return Decision(replay=found)
    decision = _one_for_one(rewrite, plain)
    return decision if decision.evidence or not reasons else replace(decision, reason=reasons[0])


def _one_for_one(rewrite: Rewrite, refinement: Refinement) -> Decision:
    if not elects_more(rewrite.source, rewrite.target):
        return refinement.decide()
    # Then no pairing holds, and a solver would take minutes to find that out. A run may still refute it.
    with rewrite.queries.spending(0.0):
        decision = refinement.decide()
    return decision if decision.evidence else Decision(reason=_ELECTED)


def _conclude(baseline: Baseline, contraction: Contraction) -> Decision:
    """A run of the contracted target is no run of the real one, so only a proof counts."""
    rewrite = contraction.rewrite
    rest = _one_for_one(rewrite, Refinement(baseline, rewrite))
    try:
        return Decision(contraction.concluded(rest.proof)) if rest.proof else Decision(reason=rest.reason)
    except Undecided as undecided:
        return Decision(reason=str(undecided))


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
