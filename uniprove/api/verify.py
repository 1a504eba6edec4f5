"""`verify`: whether a rewrite is valid for a whole wavefront."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from uniprove.api.command_lines import command_line
from uniprove.api.inputs import Input, launch_file
from uniprove.api.modules import Ir, Unit, find_units, only_unit, read_unit, read_units
from uniprove.api.proofs import ProofFolder
from uniprove.api.report_builder import IN_PROCESS, NO_FACTS, USUAL_EFFORT, Exit, ReportBuilder
from uniprove.errors import InputError
from uniprove.frontend.clang import Compiler
from uniprove.frontend.facts import UserFacts, check_facts_apply, fact_uses, gather_facts
from uniprove.frontend.load import load_module
from uniprove.frontend.pairs import Pair, pairs_between, pairs_changed_by, pairs_in_module
from uniprove.options import Effort, Facts, several
from uniprove.output import Outputs
from uniprove.report.model import Report
from uniprove.results import RewriteResult
from uniprove.run.execution import Execution
from uniprove.run.task import Part, Plan, Task

_EXITS = {"valid": Exit.HOLDS, "invalid": Exit.REFUTED, "unknown": Exit.UNDECIDED}


def verify(
    source: Input,
    target: Input | None = None,
    /,
    *,
    facts: Facts = NO_FACTS,
    passes: str | None = None,
    opt: str | None = None,
    mtriple: str | None = None,
    clang: str | None = None,
    clang_flags: Sequence[str] = (),
    proofs: str | os.PathLike[str] | None = None,
    effort: Effort = USUAL_EFFORT,
    execution: Execution = IN_PROCESS,
) -> Report[RewriteResult]:
    """Check the `@src*` and `@tgt*` pairs of a module, or of each module in a folder.

    With `target`, check each function of `source` against the one of its name there. With `passes`, check
    each function against what that `opt` pipeline makes of it.
    """
    builder, outputs = ReportBuilder[RewriteResult](effort, execution), Outputs()
    with builder.catching():
        outputs.protect(facts.launch_file)
        folder = ProofFolder(proofs, outputs)
        if target is not None and passes is not None:
            raise InputError("give a second module or --passes, not both")
        compiler = Compiler(clang, several(clang_flags), facts.mcpu)
        question = Question(gather_facts(facts), folder.asking(effort), passes, opt, mtriple, facts.mcpu)
        units = list(find_units([source], compiler)) if target is None else [_one_module(source, compiler)]
        sources = read_units(units, execution, outputs)
        second = None if target is None else read_unit(_one_module(target, compiler), execution, outputs)
        builder.notes += (note for ir in (*sources, second) if isinstance(ir, Ir) for note in ir.notes)
        options = [("--passes", passes), ("--opt", opt), ("--mtriple", mtriple), ("--clang", clang)]
        done = builder.run(
            sources, lambda ir: VerifyTask(ir.origin.name, ir.data, second, question), label=Ir.label
        )
        for ir, results in done if proofs is not None else ():
            modules = [ir.origin, *([second.origin] if second else [])]
            words = ["verify", *(module.name for module in modules)]
            command = command_line(words, facts, effort, options, ir.clang_flags)
            found = ((f"{r.name} after {passes}" if passes else r.name, r.certificate) for r in results)
            builder.notes += folder.write([*modules, *launch_file(facts)], found, command)
        if not builder.errors:
            check_facts_apply(question.user, builder.remarks)
        outputs.write()
    return builder.report("verify", lambda result: _EXITS[result.verdict])


def _one_module(file: Input, compiler: Compiler) -> Unit:
    if unit := only_unit(list(find_units([file], compiler))):
        return unit
    raise InputError("two inputs must be one module each: the source, then the target")


@dataclass(frozen=True)
class Question:
    """What is asked of each module."""

    user: UserFacts
    effort: Effort
    passes: str | None
    opt: str | None
    triple: str | None
    mcpu: str | None


@dataclass(frozen=True)
class VerifyTask(Task[RewriteResult]):
    second: Ir | None
    question: Question

    def plan(self) -> Plan[RewriteResult]:
        question = self.question
        module = load_module(self.name, self.data, question.triple)
        notes = list(module.notes)
        if self.second:
            target = load_module(self.second.origin.name, self.second.data, question.triple)
            pairs = pairs_between(module, target)
            notes += target.notes
        elif question.passes is not None:
            pairs = pairs_changed_by(module, question.passes, question.opt, question.triple, question.mcpu)
            notes += [] if pairs else [f"{question.passes} changes no function of {self.name}"]
        else:
            pairs = pairs_in_module(module)
        parts = [
            Part(pair.name, partial(self._verify, pair), partial(self._undecided, pair)) for pair in pairs
        ]
        return Plan(parts, notes, fact_uses(module, question.user))

    def options(self) -> str | None:
        if self.question.passes is not None:
            return None  # the answer depends on which `opt` is installed
        second = self.second and (self.second.origin.name, hashlib.sha256(self.second.data).hexdigest())
        return repr((self.question, second))

    def is_final(self, result: RewriteResult) -> bool:
        return result.verdict != "unknown"

    def _verify(self, pair: Pair) -> RewriteResult:
        from uniprove.decide.rewrites import verify_pair

        question = self.question
        return verify_pair(pair, question.user, question.effort, passes=question.passes)

    def _undecided(self, pair: Pair, reason: str) -> RewriteResult:
        return RewriteResult(
            self.name, pair.name, "unknown", pair.source_module.place(pair.source), (), reason
        )
