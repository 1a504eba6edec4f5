"""Running values without their guards. If lanes differ then, a proof would have to use a guard."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from uniprove.interpreter.differences import Watch
from uniprove.interpreter.runs import Run, UnguardedRun
from uniprove.ir.model import Instruction
from uniprove.search.evidence import Evidence
from uniprove.semantics.wave import Elements, Scalar
from uniprove.terms.arrays import Array

_THIN_WAVES, _WHOLE_WAVES = 32, 8


def find_unguarded_differences(evidence: Evidence, among: Iterable[Instruction]) -> None:
    program, watch = evidence.program, Watch(among, enough=1)
    size = program.launch.waves[-1]
    lane_bits = size.bit_length() - 1

    def observe(run: Run, instruction: Instruction, elements: Elements[Array]) -> None:
        if instruction in watch.watched and any(element.bits.doubt is not None for element in elements):
            evidence.unguarded_differences.add(instruction)
        elif instruction in watch.watched and instruction.opcode == "icmp":
            # A threshold is rarely hit by chance. Only whole, aligned waves can miss it for sure.
            compared = [bits for operand in instruction.operands for bits, _ in run.value(operand)]
            elements = [Scalar(bits >> min(lane_bits, bits.width - 1)) for bits in compared]
        watch(run, instruction, elements)

    if not watch.watched or not (batch := evidence.sampler.draw(size, _THIN_WAVES)):
        return
    needed, lanes = evidence.slicing.operands(watch.watched), evidence.sampler.few_lanes(size)
    if any(program.operations[i].effects.crosses_lanes for i in needed & evidence.cross_lane.sources):
        batch, lanes = batch[:_WHOLE_WAVES], None
    UnguardedRun(program, batch, observer=observe, lanes=lanes, needed=needed)
    found = dict(watch.differing(np.ones(len(batch), bool)))
    evidence.unguarded_differences.update(found)
    # What exposed a value without its guards often does so with them, where those let lanes through.
    if exposed := {i: row for i, row in found.items() if i.opcode != "icmp" and i.block in evidence.visitors}:
        rows = list(dict.fromkeys(exposed.values()))[:_WHOLE_WAVES]
        evidence.run(batch.take(rows), evidence.slicing.needed(exposed), fuel=0)
