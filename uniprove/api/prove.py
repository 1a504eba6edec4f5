"""`prove`: decide the claims of YAML specs."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from uniprove.api.command_lines import command_line
from uniprove.api.inputs import Content, Input, find_files, try_to_read
from uniprove.api.proofs import ProofFolder
from uniprove.api.report_builder import IN_PROCESS, NO_FACTS, USUAL_EFFORT, Exit, ReportBuilder
from uniprove.api.specs import SPEC_SUFFIXES, each_claim_alone, one_spec_for_each_claim, specs_in
from uniprove.options import Effort
from uniprove.output import Outputs
from uniprove.report.model import Report
from uniprove.results import ClaimResult
from uniprove.run.execution import Execution
from uniprove.run.task import Part, Plan, Task

if TYPE_CHECKING:
    from uniprove.decide.claims import SharedCode
    from uniprove.frontend.spec import Spec

_SOURCE_KEY = re.compile(rb"""\bsource["']?\s*:""")


def prove(
    *inputs: Input,
    proofs: str | os.PathLike[str] | None = None,
    reproducer: str | os.PathLike[str] | None = None,
    effort: Effort = USUAL_EFFORT,
    execution: Execution = IN_PROCESS,
) -> Report[ClaimResult]:
    """Decide each claim of some specs, or folders of them.

    `proofs` is a folder for certificates, and `reproducer` a file for a program that runs a counterexample.
    """
    builder, outputs = ReportBuilder[ClaimResult](effort, execution), Outputs()
    with builder.catching():
        files = find_files(inputs, SPEC_SUFFIXES)
        outputs.protect(*(file for file in files if isinstance(file, str)))
        outputs.reserve("--reproducer", reproducer, replaces_own=True)
        folder, contents = ProofFolder(proofs, outputs), list(map(try_to_read, files))
        effort = folder.asking(effort)
        done = builder.run(contents, lambda content: ProveTask(content.name, content.data, effort))
        for content, results in done:
            command = command_line(["prove", content.name], NO_FACTS, effort)
            builder.notes += folder.write([content], ((_subject(r), r.certificate) for r in results), command)
        notes = [] if reproducer is None else [_add_reproducer(outputs, os.fspath(reproducer), done)]
        outputs.write()
        builder.notes += notes
    return builder.report("prove", _judge)


def _judge(result: ClaimResult) -> Exit:
    if result.verdict == "unknown":
        return Exit.UNDECIDED
    return Exit.HOLDS if result.holds else Exit.REFUTED


def _subject(result: ClaimResult) -> str:
    claim = result.claim + " across the block" * (result.across == "block")
    return f"{claim} when {result.when}" if result.when else claim


@dataclass(frozen=True)
class ProveTask(Task[ClaimResult]):
    effort: Effort

    def plan(self) -> Plan[ClaimResult]:
        return Plan([part for spec in specs_in(self.name, self.data) for part in self._parts(spec)])

    def options(self) -> str | None:
        # The cache does not see the files that a spec names.
        return None if _SOURCE_KEY.search(self.data.replace(b"\0", b"")) else repr(self.effort)

    def is_final(self, result: ClaimResult) -> bool:
        return result.verdict != "unknown"

    def _parts(self, spec: Spec) -> Iterator[Part[ClaimResult]]:
        from uniprove.decide.claims import SharedCode

        shared = SharedCode(spec) if spec.code and len(spec.claims) > 1 else None
        for number, alone in enumerate(each_claim_alone(spec)):
            solve = partial(self._prove, alone, shared, number)
            yield Part(alone.claims[0].text, solve, partial(_undecided, alone))

    def _prove(self, spec: Spec, shared: SharedCode | None, number: int) -> ClaimResult:
        from uniprove.decide.claims import prove_spec

        if shared and spec.claims[0].expected == "uniform" and (found := shared.decide(number, self.effort)):
            return found
        if spec.code or spec.source:
            from uniprove.frontend.spec.compiled import needs_clang

            if needs_clang(spec):
                from uniprove.decide.compiled_claims import prove_compiled

                return prove_compiled(spec, self.effort)
        [result] = prove_spec(spec, self.effort)
        if (result.expected, result.verdict) != ("uniform", "divergent") or result.across == "block":
            return result
        from uniprove.inference.specs import would_hold_if

        return replace(result, would_hold_if=would_hold_if(spec, self.effort))


def _undecided(spec: Spec, reason: str) -> ClaimResult:
    from uniprove.decide.claims import undecided

    return undecided(spec, spec.claims[0], reason)


def _add_reproducer(
    outputs: Outputs, path: str, done: Sequence[tuple[Content, Sequence[ClaimResult]]]
) -> str:
    """For the first refuted claim or, if there is none, the first that is divergent as expected."""
    from uniprove.frontend.spec.compiled import needs_clang
    from uniprove.report.reproducer import reproducer_program, runtime_for

    runtime = runtime_for(path)
    found = [(content, result) for content, results in done for result in results if result.counterexample]
    if not found:
        return f"no claim has a counterexample, so {path} was not written"
    content, result = min(found, key=lambda pair: pair[1].holds)
    specs = one_spec_for_each_claim(content.name, content.data)
    spec = next(s for s in specs if (s.name, s.claims[0].place) == (result.spec, result.place))
    if needs_clang(spec):
        return f"a spec that clang compiles has no reproducer, so {path} was not written"
    assert result.counterexample is not None
    outputs.add(path, reproducer_program(spec, result.counterexample, runtime))
    return f"{path} runs the counterexample to {result.claim}, for waves of {result.counterexample.wave}"
