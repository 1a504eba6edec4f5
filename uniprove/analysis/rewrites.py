"""The result of `verify` for one pair of functions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from uniprove.analysis.refinement import promises
from uniprove.analysis.refinement.blockwise import Spelling
from uniprove.analysis.refinement.comparison import Comparison, Difference, undefined
from uniprove.analysis.refinement.decision import Decision, Refinement
from uniprove.analysis.refinement.source import Source
from uniprove.errors import InputError
from uniprove.frontend.facts import UserFacts, launch_for
from uniprove.frontend.pairs import Pair
from uniprove.ir.launch import Launch
from uniprove.ir.model import Function, Instruction, Module
from uniprove.ir.prepare import prepare
from uniprove.options import Effort
from uniprove.results import RewriteResult
from uniprove.semantics.program import Program
from uniprove.semantics.samples import ORIGIN, Sample

TRUSTED = (
    "values of the same form, with operands that refine, refine; and by induction so does the whole run",
    "data flow: which loop phis and opaque results are uniform, and which loops lanes leave together",
)
_SHAPES_TRIED = 48
_ALWAYS_UNDEFINED = "the source is undefined for all inputs, or its precondition never holds"


def verify_pair(pair: Pair, user: UserFacts, effort: Effort, *, from_passes: bool = False) -> RewriteResult:
    launch = launch_for(pair.source_module, pair.source, user)
    source = Source(Program(prepare(pair.source, pair.source_module), launch), effort)
    target = Program(prepare(pair.target, pair.target_module), launch)
    place = pair.source_module.place(pair.source)
    result = RewriteResult(pair.source_module.source.name, pair.name, "valid", place, launch.stated)
    if not pair.is_untouched and source.is_always_undefined():
        if not from_passes:
            raise InputError(f"@{pair.name}: {_ALWAYS_UNDEFINED}, so any target would refine it", place)
        return replace(result, notes=(f"{_ALWAYS_UNDEFINED}, so anything refines it",))
    decision = Refinement(source, target, _spelling(pair, source.program)).decide()
    required = launch_for(pair.target_module, pair.target, user)
    if decision.verdict != "invalid" and (promise := next(promises.of_launch(launch, required), None)):
        decision = _outside_launch(source, required, promise)
    certificate = None
    if decision.proof:
        claim = f"@{pair.target.name} refines @{pair.name}"
        certificate = source.queries.certificate(claim, launch, decision.proof, *TRUSTED)
    return replace(
        result,
        verdict=decision.verdict,
        reason=decision.reason,
        reads_inactive_lane=decision.reads_inactive_lane,
        counterexample=decision.counterexample,
        certificate=certificate,
    )


def _spelling(pair: Pair, source: Program) -> Spelling:
    def text(module: Module, item: Instruction | Function) -> str:
        return " ".join(module.source.text[slice(*item.span)].split())

    def spell(instruction: Instruction) -> str:
        ours = instruction in source.flow.position
        module, function = (pair.source_module, pair.source) if ours else (pair.target_module, pair.target)
        if instruction.predicate == "irreducible cycle":  # only the whole body shows what is in it
            return text(module, function).partition("{")[2]
        return text(module, instruction)

    return spell


def _outside_launch(source: Source, required: Launch, promise: str) -> Decision:
    """Look for a launch in which the source is defined and which the target forbids."""
    for batch in source.batches:
        if samples := list(_forbidden(batch, source.program.launch, required)):
            comparison = Comparison(source.program, source.program, samples)
            for row in np.flatnonzero(comparison.old.defined & comparison.old.finished).tolist():
                summary = f"the target is undefined in this launch: only it states {promise}"
                lane = int(comparison.old.entering.data[row].argmax())
                found = comparison.counterexample(Difference(row, lane, summary, target=undefined))
                return Decision("invalid", counterexample=found)
    return Decision("unknown", f"only the target states {promise}")


def _forbidden(batch: Sequence[Sample], launch: Launch, required: Launch) -> Iterator[Sample]:
    size = batch[0].size
    if size in required.waves:
        shapes = promises.excluded_shapes(launch, required, size)
        spread = shapes[:: len(shapes) // _SHAPES_TRIED + 1].tolist()
        for sample, (x, y, z) in zip(batch, cycle(spread)):
            first_block = replace(sample, remainder=ORIGIN, block=ORIGIN, full_blocks=(1, 1, 1), wave_index=0)
            yield replace(first_block, enqueued=(x, y, z))
    if launch.edges != "none" and required.edges == "none":
        yield from (sample for sample in batch if any(sample.remainder))
