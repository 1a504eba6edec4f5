"""`hunt`: the miscompiles that a pipeline makes of generated and mutated functions."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from uniprove.api.command_lines import command_line
from uniprove.api.finding_folder import FindingFolder
from uniprove.api.hunt_driver import HuntDriver
from uniprove.api.inputs import Input, read_all
from uniprove.api.report_builder import IN_PROCESS, NO_FACTS, USUAL_EFFORT, Exit, ReportBuilder
from uniprove.errors import InputError, Place, Source
from uniprove.frontend.load import read_module
from uniprove.frontend.opt import Pipeline, require_opt
from uniprove.hunting.gpus import Gpu, gpus_for
from uniprove.hunting.model import Question
from uniprove.hunting.seeds import Seed, seeds_in
from uniprove.options import Effort
from uniprove.output import PathName
from uniprove.report.model import Report
from uniprove.results import HuntResult
from uniprove.run.execution import Execution

_INTERRUPTED = 130
_SHARE_FOR_OPT = 1 / 4  # of the time-out: finding the function on which it hangs takes several runs


def hunt(
    seeds: Input | Sequence[Input] = (),
    /,
    *,
    passes: str,
    count: int = 1000,
    seed: int = 0,
    out: PathName | None = None,
    opt: str | None = None,
    mcpu: str | None = None,
    mtriple: str | None = None,
    effort: Effort = USUAL_EFFORT,
    execution: Execution = IN_PROCESS,
) -> Report[HuntResult]:
    """Take `count` functions through an `opt` pipeline, and reduce one for each way in which it goes wrong.

    The functions are generated or, for half of them if there are `seeds`, mutants of those files' functions.
    Each finding is written into the folder `out` as soon as it is known. Ctrl-C ends the hunt early, with
    a report of what it has found and the exit code 130.
    """
    builder, is_interrupted = ReportBuilder[HuntResult](effort, execution), False
    inputs = [seeds] if isinstance(seeds, str) or not isinstance(seeds, Sequence) else seeds
    with builder.catching():
        if count < 1:
            raise InputError("--count must be at least 1")
        if not passes.strip():
            raise InputError("--passes is empty; name a pipeline, such as instcombine")
        pipeline = Pipeline(require_opt(opt), passes, in_scratch_folder=True)
        pipeline = replace(pipeline, time_limit=effort.timeout * _SHARE_FOR_OPT)
        gpus = gpus_for(mcpu, mtriple)
        own = _seeds(inputs, partial(seeds_in, opt=opt, triple=mtriple, mcpu=mcpu), builder)
        if not builder.errors:
            gpus, own = _accepted(gpus, own, pipeline, builder.notes)
            folder = None if out is None else FindingFolder(out)
            options = [("--passes", passes), ("--count", count), ("--seed", str(seed)), ("--opt", opt)]
            names = [item.name if isinstance(item, Source) else os.fspath(item) for item in inputs]
            words = ["hunt", *names], replace(NO_FACTS, mcpu=mcpu), effort, [*options, ("--mtriple", mtriple)]
            question = Question(pipeline, seed, effort, command_line(*words), opt)
            driver = HuntDriver(question, execution, folder)
            try:
                driver.run(count, gpus, own)
            except KeyboardInterrupt:
                is_interrupted = True
                builder.notes.append("the hunt was interrupted; what it had found is kept")
            finally:
                builder.results.append(driver.result())
                builder.notes += driver.notes()
            if not (driver.tally.functions or is_interrupted):
                raise InputError("no function could be checked")
    report = builder.report("hunt", lambda result: Exit.REFUTED if result.miscompiles else Exit.HOLDS)
    report = replace(report, stats=replace(report.stats, cached=0))
    return replace(report, exit_code=_INTERRUPTED) if is_interrupted else report


def _accepted(
    gpus: Sequence[Gpu], seeds: Sequence[Seed], pipeline: Pipeline, notes: list[str]
) -> tuple[list[Gpu], list[Seed]]:
    """Those for which `opt` has the passes: one target's are unknown to the other."""
    triples = dict.fromkeys([it.dialect.triple for it in gpus] + [it.dialect.triple for it in seeds])
    refusals = {triple: why for triple in triples if (why := _refusal(pipeline, triple))}
    accepted = [gpu for gpu in gpus if gpu.dialect.triple not in refusals]
    if not accepted:
        raise InputError(f"cannot run {shlex.quote(pipeline.passes)}: {refusals[gpus[0].dialect.triple]}")
    usable = [seed for seed in seeds if seed.dialect.triple not in refusals]
    if seeds and not usable:
        triple = seeds[0].dialect.triple
        raise InputError(f"cannot run these passes for {triple}: {refusals[triple]}", Place(seeds[0].file))
    notes += (f"nothing is generated for {it}, where opt cannot run these passes" for it in refusals)
    left_out = dict.fromkeys((it.file, it.dialect.triple) for it in seeds if it.dialect.triple in refusals)
    notes += (f"{file}: no seed: opt cannot run these passes for {triple}" for file, triple in left_out)
    return accepted, usable


def _refusal(pipeline: Pipeline, triple: str) -> str:
    empty = Source("<an empty function>", f'target triple = "{triple}"\ndefine void @f() {{ ret void }}\n')
    try:
        return "" if read_module(pipeline.apply(empty), triple).definitions else "opt printed no function"
    except InputError as error:
        return error.cause


def _seeds(
    inputs: Sequence[Input], read: Callable[[str, bytes], list[Seed]], builder: ReportBuilder[HuntResult]
) -> list[Seed]:
    """A folder of tests holds all sorts, so it is enough if some of its files can serve."""
    found: list[Seed] = []
    for item in inputs:
        seeds, faults = list[Seed](), list[InputError]()
        for file in read_all([item], (".ll", ".bc")):
            try:
                if isinstance(file, InputError):
                    raise file
                seeds += read(file.name, file.data)
            except InputError as error:
                faults.append(error)
        if seeds:
            builder.notes += (f"{it.place}: no seed: {' '.join(it.cause.splitlines()[:2])}" for it in faults)
        else:
            builder.errors += faults
        found += seeds
    return found
