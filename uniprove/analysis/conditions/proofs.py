"""Asking the prover whether a condition is sufficient, and whether it is necessary."""

from __future__ import annotations

from uniprove.analysis.conditions.subject import Subject
from uniprove.analysis.dataflow import Dataflow, Groundwork
from uniprove.analysis.encoding import Encoding
from uniprove.analysis.evidence import Evidence
from uniprove.analysis.lane_pair import LanePair
from uniprove.analysis.prover import Outcome, Prover
from uniprove.analysis.queries import Queries
from uniprove.semantics.program import Program
from uniprove.semantics.samples import Sample
from uniprove.terms.term import Term

_WHOLE_FUNCTION = 1_000_000


def sufficiency(subject: Subject, condition: str, queries: Queries) -> Outcome:
    """`unsat` if the value is uniform in every allowed launch that satisfies the condition."""
    prover, instruction = _assuming(subject, condition, queries), subject.instruction
    assert instruction.block
    return prover.decide(f"two lanes differ if {condition}", instruction.block, prover.differing(instruction))


def is_necessary(subject: Subject, condition: str, queries: Queries) -> bool:
    """Whether, in every allowed launch that breaks the condition, the grid's first two threads differ.

    Naming the lanes takes the existential quantifier out of the question, at the price of missing some proofs.
    """
    instruction, launch = subject.instruction, subject.program.launch
    block = instruction.block
    assert block

    def goals(encoding: Encoding, pair: LanePair) -> list[Term]:
        running, (a, b) = encoding.running(block), pair.lanes
        differ = pair.first(running) & pair.second(running) & pair.differ(encoding.value(instruction, block))
        first_wave = [encoding.space.wave_index.eq(0), *(axis.block.eq(0) for axis in encoding.geometry.axes)]
        return [encoding.assumed, *first_wave, a.eq(0), b.eq(1), ~differ]

    if subject.program.flow.loops or not launch.all_lanes_enter:
        return False
    prover = _assuming(subject, f"!({condition})", queries)
    return prover.decide(f"the first two threads agree unless {condition}", block, goals).status == "unsat"


def reproduces(subject: Subject, sample: Sample) -> bool:
    evidence = Evidence(subject.program, [subject.instruction])
    evidence.replay(sample)
    return subject.instruction in evidence.witnesses


def _assuming(subject: Subject, condition: str, queries: Queries) -> Prover:
    program = Program(subject.program.function, subject.launch_assuming(condition))
    return Prover(Dataflow(Groundwork(program, exact=False)), queries, limit=_WHOLE_FUNCTION)
