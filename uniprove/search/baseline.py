"""The source of a rewrite, with all that checks of several targets against it can share."""

from __future__ import annotations

from functools import cached_property

from uniprove.interpreter.batch import Batch
from uniprove.interpreter.runs import Run
from uniprove.options import Effort
from uniprove.prover.dataflow import Groundwork
from uniprove.prover.queries import Queries
from uniprove.prover.uniformity import Prover
from uniprove.search.invariants import candidate_invariants
from uniprove.search.sampling import Sampler
from uniprove.semantics.program import Program

_SMALL, _SMALL_WITH_LOOPS = 200, 60  # instructions
_FLOOR, _PER_INSTRUCTION, _EACH_QUERY = 60_000_000, 20_000, 15_000_000
_FIRST_GLANCE = 12  # samples


class Baseline:
    def __init__(self, program: Program, effort: Effort) -> None:
        self.program, self.effort = program, effort
        size = len(program.operations)
        self.queries = Queries(effort, total=_FLOOR + _PER_INSTRUCTION * size, each=_EACH_QUERY)
        self.can_unroll = size <= _SMALL
        self.is_small = size <= (_SMALL_WITH_LOOPS if program.flow.loops else _SMALL)

    @cached_property
    def prover(self) -> Prover:
        return Prover(
            Groundwork(self.program, exact=True), self.queries, candidate_invariants(self.program.flow)
        )

    @cached_property
    def batches(self) -> list[Batch]:
        sampler = Sampler(self.program, corners=True)
        drawn = (sampler.draw(size, 96 if self.is_small else 24) for size in self.program.launch.waves)
        return [batch for batch in drawn if batch]

    def has_defined_run(self) -> bool:
        # A run that is cut short in a loop counts too, since unrolling would get no further.
        loops = bool(self.program.flow.loops)
        for batch in self.batches:
            for samples in (batch[:_FIRST_GLANCE], batch[_FIRST_GLANCE:]):
                run = Run(self.program, samples, exact=True, fuel=300)
                if (run.defined & (run.finished | loops)).any():
                    return True
        return False
