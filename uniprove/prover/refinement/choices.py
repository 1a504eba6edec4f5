"""Questions about all that a source may choose. They back an `invalid`, and an error for a void source."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from uniprove import premises
from uniprove.interpreter.samples import Sample
from uniprove.interpreter.shapes import Case, cases
from uniprove.ir.types import GLOBAL
from uniprove.prover.models import pinned
from uniprove.prover.proof import Proof, Refines
from uniprove.prover.refinement import undef
from uniprove.prover.refinement.alignment import Alignment, segment_pairs
from uniprove.prover.refinement.attributes import Obligations
from uniprove.prover.refinement.behaviour import fails_to_refine
from uniprove.prover.refinement.relation import Relation
from uniprove.prover.refinement.rewrite import Rewrite, Undecided
from uniprove.prover.refinement.segments import SegmentPair
from uniprove.prover.seal import premises_of, seal
from uniprove.semantics.wave import Scalar
from uniprove.terms.term import Term, TooManyTermsError, subterms


def uncut(rewrite: Rewrite, case: Case) -> SegmentPair:
    """The two functions as one segment each."""
    source, target = rewrite.source, rewrite.target
    alignment = Alignment(cuts={target.flow.order[0]: source.flow.order[0]}, values={})
    [segments] = segment_pairs(source.flow, target.flow, alignment)
    attributes = Obligations(rewrite, loops_end=True)
    return SegmentPair(rewrite, alignment, Relation(rewrite), attributes, segments, case)


def by_undefined_source(rewrite: Rewrite) -> Proof | None:
    """Anything refines a source that is undefined for all inputs, whatever it chooses, before any event."""
    source = rewrite.source
    given = premises_of(source, exact=True)
    try:
        for case in cases(source.launch, permutes=source.permutes):
            pair = uncut(replace(rewrite, target=source), case)
            old, given = pair.old, (*given, *[premises.INACTIVE_LANE_RULE] * pair.wave.rule_applied)
            undefined = old.outlasting[0][1] if old.outlasting and not pair.bounded else old.undefined
            if not pair.is_refuted(
                "the source is defined", [~undefined, pair.in_a_lane(pair.wave.terms.true)]
            ):
                return None
    except (Undecided, TooManyTermsError):
        if not isinstance(rewrite.prover.unreached(source.flow.order[0]), Proof):
            return None
    return None if source.refusal else seal(Refines(rewrite.target), source, tuple(dict.fromkeys(given)))


def no_choice_gives(
    rewrite: Rewrite,
    pair: SegmentPair,
    sample: Sample,
    outputs: Mapping[int, Sequence[int | None]] | None,
    stored: Mapping[int, int],
) -> bool:
    """Whether, on a sample, every choice of the source is defined and unlike what the target gave.

    `outputs` has each lane's returned elements, None for poison, or is None if the target was undefined.
    """
    wave, old = pair.wave, pair.old
    if not (pair.bounded and pair.is_closed and undef.is_one_choice(rewrite.source)):
        return False
    active = [lane for lane in pair.all_lanes if sample.lanes >> lane.upper & 1]

    def may_return(lane: int, numbers: Sequence[int | None]) -> Term:
        given = [
            Scalar(element.bits.like(number or 0), wave.constant(number is None, 1))
            for element, number in zip(old.returned, numbers, strict=True)
        ]
        return ~wave.at(fails_to_refine(old.returned, given) or wave.terms.false, pair.all_lanes[lane])

    def may_leave(address: int, number: int) -> Term:
        given = Scalar(wave.constant(number, 8))
        written, byte = old.byte_at(GLOBAL, old.epoch, wave.constant(address, 64), given, locals_too=False)
        fits = ~(fails_to_refine([byte], [given]) or wave.terms.false)
        untouched = ~wave.terms.any(wave.at(written, lane) for lane in active)
        return untouched | wave.terms.any(wave.at(written & fits, lane) for lane in active)

    excuses = [wave.at(old.undefined, lane) for lane in active]
    if outputs is not None:
        returns = [may_return(lane, numbers) for lane, numbers in outputs.items()]
        excuses.append(wave.terms.all([*returns, *(may_leave(*byte) for byte in stored.items())]))
    goals = [*pinned(wave, sample), *_allocated(pair), wave.terms.any(excuses)]
    return rewrite.queries.decide(wave, "some choice matches", goals, pair.all_lanes).status == "unsat"


def _allocated(pair: SegmentPair) -> Iterator[Term]:
    """That memory is there, as in a run, unless the source could choose an address where it is not."""
    chosen = {choice.detail for choice in (*pair.old.choices, *pair.old.schedules)}
    for fault in pair.old.allocation_faults:
        if not any(term.op == "apply" and term.symbol in chosen for term in subterms([fault])):
            yield ~fault
