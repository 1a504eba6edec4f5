"""`infer`: for each claim of YAML specs, the launches under which it is uniform."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from uniprove.api.inputs import Input, read_all
from uniprove.api.report_builder import IN_PROCESS, USUAL_EFFORT, Exit, ReportBuilder
from uniprove.api.specs import SPEC_SUFFIXES, one_spec_for_each_claim
from uniprove.options import Effort
from uniprove.report.model import Report
from uniprove.results import InferResult
from uniprove.run.execution import Execution
from uniprove.run.task import Part, Plan, Task

if TYPE_CHECKING:
    from uniprove.frontend.spec import Spec


def infer(
    *inputs: Input, effort: Effort = USUAL_EFFORT, execution: Execution = IN_PROCESS
) -> Report[InferResult]:
    """Find a condition for each claim of some specs, or folders of them, whatever verdict it expects."""
    builder = ReportBuilder[InferResult](effort, execution)
    with builder.catching():
        builder.run(read_all(inputs, SPEC_SUFFIXES), lambda spec: InferTask(spec.name, spec.data, effort))
    return builder.report("infer", lambda _: Exit.HOLDS)


@dataclass(frozen=True)
class InferTask(Task[InferResult]):
    effort: Effort

    def plan(self) -> Plan[InferResult]:
        specs = one_spec_for_each_claim(self.name, self.data)
        return Plan([Part(spec.claims[0].text, partial(self._infer, spec)) for spec in specs])

    def options(self) -> str:
        return repr(self.effort)

    def is_final(self, result: InferResult) -> bool:
        return result.condition.exact  # otherwise a query may have timed out

    def _infer(self, spec: Spec) -> InferResult:
        from uniprove.inference.specs import infer_claim

        return infer_claim(spec, self.effort)
