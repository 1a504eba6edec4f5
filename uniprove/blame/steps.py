"""The states that a module goes through in a pipeline, one for each pass that changes a function."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from uniprove.blame.subject import Subject
from uniprove.errors import Source
from uniprove.frontend.call_graph import CallGraph
from uniprove.frontend.load import read_module
from uniprove.frontend.opt import Pipeline, pass_elements
from uniprove.frontend.opt_catalogue import catalogue_of
from uniprove.ir.model import Module

# One run prints every state. A search by `-opt-bisect-limit` would not give them: required passes ignore it.
# Its log is still of use, since it has the names that `-passes` takes, where a dump has those of classes.
_TRACING = "-disable-output", "-print-changed", "-print-module-scope", f"-opt-bisect-limit={2**31 - 1}"
_BANNER = re.compile(r"^(\*\*\* IR .* \*\*\*|BISECT: .*)\r?\n", re.MULTILINE)
_LOGGED = re.compile(r"BISECT: running pass \(\d+\) (.*?) on .*")
_DUMP = re.compile(r"\*\*\* IR Dump After (\S+) on .*")
_MODULE = re.compile(r"^; ModuleID = ", re.MULTILINE)


@dataclass(frozen=True)
class Step:
    pass_name: str
    alone: tuple[Pipeline, ...]  # the ways in which the pipeline runs this pass, each by itself
    output: Source
    triple: str

    @cached_property
    def module(self) -> Module:
        return read_module(self.output, self.triple)


def tracings_of(subject: Subject) -> Iterator[list[Step]]:
    """The steps, seen in each way that there is, the finest first."""
    pipeline = subject.pipeline
    if not pipeline.is_legacy:
        yield list(_by_tracing(subject))
    if pipeline.is_legacy or ("," in pipeline.passes and "(" not in pipeline.passes):
        yield list(_by_prefixes(subject))


def _by_prefixes(subject: Subject) -> Iterator[Step]:
    """The old pass manager cannot print changes, and a script around `opt` may make some of its own."""
    pipeline, names = subject.pipeline, subject.pipeline.passes.split(",")
    for count, name in enumerate(names, 1):
        output = replace(pipeline, passes=",".join(names[:count])).apply(subject.module.source)
        yield Step(name, (replace(pipeline, passes=name),), output, subject.module.triple)


def _by_tracing(subject: Subject) -> Iterator[Step]:
    pipeline, module = subject.pipeline, subject.module
    catalogue = catalogue_of(pipeline.program)
    expanded = pipeline.run(
        module.source, "-disable-output", "-print-pipeline-passes", "-disable-pipeline-verification"
    )
    # `opt` prints a few passes by the names of their classes.
    elements = list(
        dict.fromkeys(pass_elements(f"{expanded.stdout.decode(errors='replace')},{pipeline.passes}"))
    )
    watched = ",".join(f.name for f in CallGraph(module.definitions).with_callees(subject.function))
    _, *parts = _BANNER.split(pipeline.run(module.source, *_TRACING, f"-filter-print-funcs={watched}").stderr)
    logged = ""
    for banner, text in zip(parts[::2], parts[1::2], strict=True):
        if (dump := _DUMP.fullmatch(banner)) and (start := _MODULE.search(text)):
            name = _as_in_pipeline(logged or dump[1], elements)
            spellings = (element for element in elements if element.partition("<")[0] == name)
            alone = tuple(pipeline.with_passes(catalogue.on_module(element)) for element in spellings)
            yield Step(name, alone, Source(module.source.name, text[start.start() :]), module.triple)
        if "At Start" not in banner:
            logged = entry[1] if (entry := _LOGGED.fullmatch(banner)) else ""


def _as_in_pipeline(name: str, elements: Sequence[str]) -> str:
    """`StructurizeCFGPass` is `structurizecfg`. A name that matches no pass stays as it is."""
    plain = name.removesuffix("Pass").lower()
    names = (element.partition("<")[0] for element in elements)
    return next((known for known in names if known.replace("-", "") == plain), name)
