"""`verify`: whether a rewrite is valid for a whole wavefront."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from uniprove.api.command_lines import command_line
from uniprove.api.host_launches import with_host_launches
from uniprove.api.inputs import Content, Input, launch_file, read_all
from uniprove.api.modules import Ir, Unit, find_units, only_unit, read_unit, read_units
from uniprove.api.proofs import ProofFolder
from uniprove.api.reduced_files import with_reduced_files
from uniprove.api.report_builder import IN_PROCESS, NO_FACTS, USUAL_EFFORT, Exit, ReportBuilder
from uniprove.api.verify_passes import LitTask, PassesTask, PassQuestion, skipped_in_all
from uniprove.errors import InputError, Source
from uniprove.frontend.clang import Compiler
from uniprove.frontend.facts import UserFacts, check_facts_apply, fact_uses, gather_facts
from uniprove.frontend.files import display_name
from uniprove.frontend.load import load_module
from uniprove.frontend.opt import require_opt
from uniprove.frontend.pairs import Pair, pairs_between, pairs_in_module
from uniprove.options import Effort, Facts, several
from uniprove.output import Outputs
from uniprove.report.model import Report
from uniprove.results import RewriteResult
from uniprove.run.execution import Execution
from uniprove.run.task import Part, Plan, Task

_EXITS = {"valid": Exit.HOLDS, "invalid": Exit.REFUTED, "unknown": Exit.UNDECIDED}


def verify(
    source: Input | Sequence[Input],
    target: Input | None = None,
    /,
    *,
    facts: Facts = NO_FACTS,
    host_launches: bool = False,
    passes: str | None = None,
    lit: bool = False,
    opt: str | None = None,
    llc: str | None = None,
    mtriple: str | None = None,
    reduce: str | os.PathLike[str] | None = None,
    clang: str | None = None,
    clang_flags: Sequence[str] = (),
    proofs: str | os.PathLike[str] | None = None,
    effort: Effort = USUAL_EFFORT,
    execution: Execution = IN_PROCESS,
) -> Report[RewriteResult]:
    """Check the `@src*` and `@tgt*` pairs of a module, or of each module in a folder or a list.

    With `target`, check each function of `source` against the one of its name there. With `passes`, check
    each function against what that `opt` pipeline makes of it; with `lit`, do so for each RUN line of LLVM
    tests. For each function that these get wrong, a reduced file goes into the folder `reduce`. Machine IR
    is checked in the same ways, and its passes are those of `llc`.
    """
    builder, outputs = ReportBuilder[RewriteResult](effort, execution), Outputs()
    inputs = [source] if isinstance(source, str) or not isinstance(source, Sequence) else source
    with builder.catching():
        outputs.protect(facts.launch_file)
        folder = ProofFolder(proofs, outputs)
        outputs.reserve("--reduce", reduce)
        _check_usage(target is not None, passes is not None, lit, reduce is not None)
        compiler, user = Compiler(clang, several(clang_flags), facts.mcpu), gather_facts(facts)
        asking = folder.asking(effort)
        about_passes = PassQuestion(user, asking, opt, mtriple, facts.mcpu, reduce is not None, llc)
        if lit:
            sources = _read_tests(inputs, outputs)
            if not all(isinstance(it, Ir) and it.is_machine for it in sources):
                require_opt(opt)  # or each file would fail for the want of it
        else:
            units = list(find_units(inputs, compiler)) if target is None else [_one_module(inputs, compiler)]
            units = with_host_launches(units, execution) if host_launches else units
            sources = read_units(units, execution, outputs)
        second = None if target is None else read_unit(_one_module([target], compiler), execution, outputs)
        builder.notes += (note for ir in (*sources, second) if isinstance(ir, Ir) for note in ir.notes)
        named = {item.name if isinstance(item, Source) else display_name(os.fspath(item)) for item in inputs}

        def task_for(ir: Ir) -> Task[RewriteResult]:
            if ir.is_machine:
                from uniprove.api.machine import machine_task

                return machine_task(
                    ir, second, passes, about_passes, lit=lit, is_named=ir.origin.name in named
                )
            known = replace(user, host=ir.host)
            if lit:
                return LitTask(ir.origin.name, ir.data, about_passes, ir.origin.name in named)
            if passes is not None:
                return PassesTask(ir.origin.name, ir.data, passes, replace(about_passes, user=known))
            return VerifyTask(ir.origin.name, ir.data, second, Question(known, asking, mtriple))

        options = [
            ("--passes", passes),
            ("--lit", lit),
            ("--opt", opt),
            ("--llc", llc),
            ("--mtriple", mtriple),
            ("--host-launches", host_launches),
        ]
        done = builder.run(sources, task_for, label=Ir.label)
        builder.notes += skipped_in_all(builder.notes)
        for ir, results in done if proofs is not None else ():
            modules = [ir.origin, *([second.origin] if second else [])]
            words = ["verify", *(module.name for module in modules)]
            command = command_line(words, facts, effort, [*options, ("--clang", clang)], ir.clang_flags)
            found = ((f"{r.name} after {r.passes}" if r.passes else r.name, r.certificate) for r in results)
            builder.notes += folder.write([*modules, *launch_file(facts)], found, command)
        if reduce is not None:
            builder.results = with_reduced_files(builder.results, reduce, outputs)
        if not builder.errors:
            check_facts_apply(user, builder.remarks)
        outputs.write()
    return builder.report("verify", lambda result: _EXITS[result.verdict])


def _check_usage(has_target: bool, has_passes: bool, lit: bool, reducing: bool) -> None:
    modes = {"a second module": has_target, "--passes": has_passes, "--lit": lit}
    chosen = [mode for mode, is_given in modes.items() if is_given]
    if len(chosen) > 1:
        raise InputError(f"give {chosen[0]} or {chosen[1]}, not both")
    if reducing and not (has_passes or lit):
        raise InputError("--reduce needs --passes or --lit: it shrinks the input of a pass")


def _read_tests(inputs: Sequence[Input], outputs: Outputs) -> list[Ir | InputError]:
    """As they are: a test in C is not compiled."""
    found = read_all(inputs, (".ll", ".mir"))
    outputs.protect(*(test.name for test in found if isinstance(test, Content) and test.on_disk))
    return [Ir(test, test.data) if isinstance(test, Content) else test for test in found]


def _one_module(inputs: Sequence[Input], compiler: Compiler) -> Unit:
    if unit := only_unit(list(find_units(inputs, compiler))):
        return unit
    raise InputError("two inputs must be one module each: the source, then the target")


@dataclass(frozen=True)
class Question:
    """What is asked of each module."""

    user: UserFacts
    effort: Effort
    triple: str | None


@dataclass(frozen=True)
class VerifyTask(Task[RewriteResult]):
    second: Ir | None
    question: Question

    def plan(self) -> Plan[RewriteResult]:
        question = self.question
        load = partial(load_module, triple=question.triple, family=question.user.family)
        module = load(self.name, self.data)
        notes = list(module.notes)
        if self.second:
            target = load(self.second.origin.name, self.second.data)
            pairs = pairs_between(module, target)
            notes += target.notes
        else:
            pairs = pairs_in_module(module)
        parts = [
            Part(pair.name, partial(self._verify, pair), partial(self._undecided, pair)) for pair in pairs
        ]
        return Plan(parts, notes, fact_uses(module, question.user))

    def options(self) -> str | None:
        second = self.second and (self.second.origin.name, hashlib.sha256(self.second.data).hexdigest())
        return repr((self.question, second))

    def is_final(self, result: RewriteResult) -> bool:
        return result.verdict != "unknown"

    def _verify(self, pair: Pair) -> RewriteResult:
        from uniprove.decide.rewrites import verify_pair

        return verify_pair(pair, self.question.user, self.question.effort)

    def _undecided(self, pair: Pair, reason: str) -> RewriteResult:
        return RewriteResult(
            self.name, pair.name, "unknown", pair.source_module.place(pair.source), (), reason
        )
