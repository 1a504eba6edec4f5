"""The source of a rewrite, with all that checks of several targets against it can share."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from uniprove.interpreter.batch import Batch
from uniprove.interpreter.runs import Run
from uniprove.interpreter.shapes import cases
from uniprove.options import Effort
from uniprove.prover.dataflow import Dataflow, Groundwork
from uniprove.prover.poison import doubtful_loads
from uniprove.prover.queries import Queries
from uniprove.prover.refinement.behaviour import Undecided
from uniprove.prover.refinement.segments import Whole
from uniprove.prover.uniformity import Prover
from uniprove.search.sampling import Sampler
from uniprove.semantics.program import Program
from uniprove.terms.term import TooManyTermsError

_SMALL = 200  # instructions
_FLOOR, _PER_INSTRUCTION, _EACH_QUERY = 60_000_000, 20_000, 15_000_000
_FIRST_GLANCE = 12  # samples


class Baseline:
    def __init__(self, program: Program, effort: Effort) -> None:
        self.program = program
        size = len(program.operations)
        self.queries = Queries(effort, total=_FLOOR + _PER_INSTRUCTION * size, each=_EACH_QUERY)
        self.is_small = size <= _SMALL

    @cached_property
    def prover(self) -> Prover:
        return Prover(Dataflow(Groundwork(self.program, exact=True)), self.queries)

    @cached_property
    def may_load_undef(self) -> bool:
        return any(doubtful_loads(self.program))

    @cached_property
    def batches(self) -> list[Batch]:
        sampler = Sampler(self.program, corners=True)
        drawn = (sampler.draw(size, 96 if self.is_small else 24) for size in self.program.launch.waves)
        return [batch for batch in drawn if batch]

    @contextmanager
    def spending(self, share: float) -> Iterator[None]:
        """Hold back all but a share of the solver's remaining budget."""
        solver = self.queries.solver
        held = max(solver.left, 0) * (1 - share)
        solver.left -= held
        try:
            yield
        finally:
            solver.left += held

    def is_always_undefined(self) -> bool:
        if not self.is_small or self._has_defined_run():
            return False
        program = self.program
        with self.spending(0.3):
            try:
                wholes = (Whole(program, program, case, self.queries) for case in cases(program.launch))
                return not any(whole.can_be_defined() for whole in wholes)
            except (Undecided, TooManyTermsError):
                return self.prover.reaches(program.flow.order[0]) is False

    def _has_defined_run(self) -> bool:
        # A run that is cut short in a loop counts too, since unrolling would get no further.
        loops = bool(self.program.flow.loops)
        for batch in self.batches:
            for samples in (batch[:_FIRST_GLANCE], batch[_FIRST_GLANCE:]):
                run = Run(self.program, samples, exact=True, fuel=300)
                if (run.defined & (run.finished | loops)).any():
                    return True
        return False
