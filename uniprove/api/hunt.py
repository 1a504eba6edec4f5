"""`hunt`: the miscompiles that a pipeline makes of generated and mutated functions."""

from __future__ import annotations

import hashlib
import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count as counting
from pathlib import Path
from typing import TypeVar

from uniprove.api.command_lines import command_line
from uniprove.api.inputs import Content, Input, read_all
from uniprove.api.proofs import slug
from uniprove.api.report_builder import IN_PROCESS, NO_FACTS, USUAL_EFFORT, Exit, ReportBuilder
from uniprove.errors import InputError, Place, Source
from uniprove.frontend.load import read_module
from uniprove.frontend.opt import Pipeline, require_opt
from uniprove.hunting.causes import Cause, Causes, Kind
from uniprove.hunting.examination import examine
from uniprove.hunting.gpus import Gpu, gpus_for
from uniprove.hunting.model import Question, Tally
from uniprove.hunting.rounds import batches, rounds
from uniprove.hunting.seeds import Seed, seeds_in
from uniprove.options import Effort
from uniprove.output import PathName, write_file
from uniprove.report.model import Report
from uniprove.results import HuntResult
from uniprove.run.execution import Execution
from uniprove.run.progress import progress_bar
from uniprove.run.runner import run_tasks
from uniprove.run.task import Call

_R = TypeVar("_R")
_INTERRUPTED = 130
_FOLDERS: dict[Kind, str] = {"miscompiles": "", "by_own_rules": "own-rules", "crashes": "crashes"}
_SHARE_FOR_OPT = 1 / 4  # of the time-out: finding the function that hangs takes several runs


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
        gpus = _accepted(gpus_for(mcpu, mtriple), pipeline, builder.notes)
        files = read_all(inputs, (".ll", ".bc")) if inputs else []
        own = _seeds(files, partial(seeds_in, opt=opt, triple=mtriple, mcpu=mcpu), builder.errors)
        if not builder.errors:
            _make_folder(out)
            options = [("--passes", passes), ("--count", count), ("--seed", str(seed)), ("--opt", opt)]
            names = [item.name if isinstance(item, Source) else os.fspath(item) for item in inputs]
            words = ["hunt", *names], replace(NO_FACTS, mcpu=mcpu), effort, [*options, ("--mtriple", mtriple)]
            pipeline = replace(pipeline, time_limit=effort.timeout * _SHARE_FOR_OPT)
            chase = _Hunt(Question(pipeline, seed, effort, command_line(*words), opt), execution, out)
            try:
                chase.run(count, gpus, own)
            except KeyboardInterrupt:
                is_interrupted = True
                builder.notes.append("the hunt was interrupted; what it had found is kept")
            finally:
                builder.results.append(chase.result())
                builder.notes += chase.notes()
            if not (chase.tally.functions or is_interrupted):
                raise InputError("no function could be checked")
    report = builder.report("hunt", lambda result: Exit.REFUTED if result.miscompiles else Exit.HOLDS)
    report = replace(report, stats=replace(report.stats, cached=0))
    return replace(report, exit_code=_INTERRUPTED) if is_interrupted else report


class _Hunt:
    def __init__(self, question: Question, execution: Execution, out: PathName | None) -> None:
        self._question, self._execution, self._out = question, replace(execution, cache=False), out
        self._causes, self._suspects = Causes(), 0
        self.tally = Tally()

    def run(self, count: int, gpus: Sequence[Gpu], seeds: Sequence[Seed]) -> None:
        with progress_bar(count, self._execution.progress, "function") as advance:
            for numbers in rounds(count):
                self._screen(numbers, gpus, seeds, advance)
                while suspects := self._causes.to_examine(self.tally.functions):
                    for examined in self._call([partial(examine, self._question, it) for it in suspects]):
                        if cause := self._causes.add(examined):
                            self._write(cause)

    def result(self) -> HuntResult:
        question, tally, causes = self._question, self.tally, self._causes.found
        lists = {kind: tuple(it.finding() for it in causes if it.kind == kind) for kind in _FOLDERS}
        totals = tally.functions, tally.changed, self._suspects
        return HuntResult(question.pipeline.passes, question.seed, *totals, *lists.values())

    def notes(self) -> list[str]:
        return [
            *(
                f"functions that were not checked: {n:,}, since {why}"
                for why, n in self.tally.left_out.items()
            ),
            *(f"suspects that are not listed: {n:,}, since {why}" for why, n in self._causes.dropped.items()),
        ]

    def _screen(
        self, numbers: range, gpus: Sequence[Gpu], seeds: Sequence[Seed], advance: Callable[[float], object]
    ) -> None:
        planned = list(batches(self._question, numbers, gpus, seeds, self.tally))
        outcomes = self._call(
            [it.screen for it in planned], lambda done: advance(done * len(numbers) / len(planned))
        )
        for batch, screened in zip(planned, outcomes, strict=True):
            if isinstance(screened, str):
                self.tally.left_out[screened] += len(batch.numbers)
            else:
                self.tally.add(screened.tally)
                self._suspects += len(screened.suspects)
                self._causes.suspect(screened.suspects)

    def _call(
        self, calls: Sequence[Callable[[], _R]], advance: Callable[[float], object] = lambda done: None
    ) -> list[_R | str]:
        """Each one's result, or why it has none. The hunt goes on without it."""
        tasks = [Call("hunt", b"", "hunt", call) for call in calls]
        outcomes = run_tasks(tasks, self._execution, self._question.effort, advance)
        return [it.results[0] if it.results else it.errors[0].cause for it in outcomes]

    def _write(self, cause: Cause) -> None:
        """Never over another file. One that an earlier hunt wrote just so is taken as it is."""
        if self._out is None:
            return
        fold, text = cause.members[0].fold, cause.members[0].reproducer.text
        changed = sorted(fold.removed or fold.added, key=lambda name: ("." not in name, name))[:2]
        operations = "-".join(name.split(".", 2)[-1] for name in changed) or "fault"
        mark = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:6]
        stem = f"{slug(fold.pass_name or self._question.pipeline.passes)}.{slug(operations)}.{mark}"
        for attempt in counting():
            path = Path(self._out, _FOLDERS[cause.kind], f"{stem}{f'-{attempt + 1}' * bool(attempt)}.ll")
            if not os.path.lexists(path):
                write_file(path, text)
            if _holds(path, text):
                cause.file = str(path)
                return


def _holds(path: Path, text: str) -> bool:
    try:
        return path.is_file() and path.read_bytes() == text.encode(errors="backslashreplace")
    except OSError:
        return False


def _accepted(gpus: Sequence[Gpu], pipeline: Pipeline, notes: list[str]) -> list[Gpu]:
    """Those for which `opt` has the passes: one target's are unknown to the other."""
    refusals: dict[str, InputError] = {}
    for triple in dict.fromkeys(gpu.triple for gpu in gpus):
        try:
            empty = Source(
                "<an empty function>", f'target triple = "{triple}"\ndefine void @f() {{ ret void }}\n'
            )
            if not read_module(pipeline.apply(empty), triple).definitions:
                raise InputError("it is gone from the output")
        except InputError as error:
            refusals[triple] = error
    if accepted := [gpu for gpu in gpus if gpu.triple not in refusals]:
        notes += (
            f"nothing is generated for {triple}, where opt cannot run these passes" for triple in refusals
        )
        return accepted
    cause = next(iter(refusals.values())).cause
    raise InputError(f"cannot run {shlex.quote(pipeline.passes)} on an empty function: {cause}")


def _seeds(
    files: Sequence[Content | InputError], read: Callable[[str, bytes], list[Seed]], errors: list[InputError]
) -> list[Seed]:
    """Each file's fault is reported, so that one run shows them all."""
    found: list[Seed] = []
    for file in files:
        try:
            if isinstance(file, InputError):
                raise file
            found += read(file.name, file.data)
        except InputError as error:
            errors.append(error)
    return found


def _make_folder(out: PathName | None) -> None:
    """Now, and not when the first finding has nowhere to go."""
    if out is None:
        return
    try:
        os.makedirs(out, exist_ok=True)
    except (OSError, ValueError) as error:
        why = "it is a file" if os.path.isfile(out) else getattr(error, "strerror", None) or error
        raise InputError(f"`--out` needs a folder: {why}", Place(os.fspath(out))) from None
    if not os.access(out, os.W_OK | os.X_OK):
        raise InputError("`--out` needs a folder that can be written to", Place(os.fspath(out)))
