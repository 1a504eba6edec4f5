"""Runs the user's `opt`: for LLVM's own view of uniformity, and for the result of its passes."""

from __future__ import annotations

import re
from contextlib import nullcontext
from dataclasses import dataclass, replace
from tempfile import TemporaryDirectory

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.completion import completed
from uniprove.frontend.files import decode
from uniprove.frontend.llvm.names import canonical, escape
from uniprove.frontend.load import read_module
from uniprove.frontend.run_lines import run_line_target
from uniprove.ir.model import Module
from uniprove.tools import TIME_LIMIT, Output, require_tool, run_tool

_ADVICE = "install it (`apt install llvm`) or name it with --opt"
_HEADING = re.compile(r"^UniformityInfo for function '(.*)':\r?$", re.MULTILINE)
_NAME = r'%(?:"[^"]*"|[-\w$.]+)'
_DIVERGENT_RESULT = re.compile(rf"^ *DIVERGENT: +({_NAME}) =", re.MULTILINE)
_DIVERGENT_ARGUMENT = re.compile(rf"^ *DIVERGENT: .* ({_NAME})\r?$", re.MULTILINE)
_ELEMENT = re.compile(r"([\w.-]++(?:<[^>]*>)*+)(?!\()|[\w.-]++(?:<[^>]*>)*+")


@dataclass(frozen=True)
class Pipeline:
    """One way to run `opt`."""

    program: str
    passes: str
    options: tuple[str, ...] = ()  # the target, and whatever tunes the passes
    is_legacy: bool = False  # `passes` lists old-style flags, with commas between
    in_scratch_folder: bool = False  # so that a pass with an output of its own leaves nothing behind
    time_limit: float = TIME_LIMIT

    @property
    def words(self) -> list[str]:
        flags = [f"-{name}" for name in self.passes.split(",")]
        return [*self.options, *(flags if self.is_legacy else [f"-passes={self.passes}"])]

    def with_passes(self, passes: str) -> Pipeline:
        return replace(self, passes=passes, is_legacy=False)

    def apply(self, source: Source, *more: str) -> Source:
        return decode(f"{source.name} (after {self.passes})", self.run(source, "-S", *more).stdout)

    def run(self, source: Source, *more: str) -> Output:
        command = [self.program, *self.words, *more]
        with TemporaryDirectory() if self.in_scratch_folder else nullcontext() as folder:
            try:
                return run_tool(command, source.text.encode(), directory=folder, time_limit=self.time_limit)
            except InputError as error:
                raise InputError(error.cause.replace("<stdin>", source.name), Place(source.name)) from None


def require_opt(opt: str | None) -> str:
    return require_tool("opt", opt, _ADVICE)


def pipeline_for(
    module: Module, passes: str, opt: str | None, triple: str | None = None, mcpu: str | None = None
) -> Pipeline:
    """A target that is not given comes from the module's RUN line."""
    named = run_line_target(module.source)
    target = {"mtriple": triple or module.triple, "mcpu": mcpu or named.cpu, "mattr": named.features}
    return Pipeline(
        require_opt(opt), passes, tuple(f"-{key}={value}" for key, value in target.items() if value)
    )


def pass_elements(passes: str) -> list[str]:
    """The passes of a pipeline, with their `<parameters>` and without the adaptors around them."""
    return list(filter(None, _ELEMENT.findall(passes)))


def llvm_divergent(module: Module, opt: str | None, mcpu: str | None = None) -> dict[str, frozenset[str]]:
    """For each defined function, the arguments and instructions that LLVM calls divergent."""
    pipeline = pipeline_for(module, "print<uniformity>", opt, None, mcpu)
    _, *parts = _HEADING.split(pipeline.run(completed(module).source, "-disable-output").stderr)
    found = {}
    for name, report in zip(parts[::2], parts[1::2], strict=True):
        above_blocks = report.partition("\nBLOCK ")[0]
        values = _DIVERGENT_RESULT.findall(report) + _DIVERGENT_ARGUMENT.findall(above_blocks)
        found[escape(name)] = frozenset(map(canonical, values))
    return found


def run_passes(
    module: Module, passes: str, opt: str | None, triple: str | None = None, mcpu: str | None = None
) -> Module:
    return read_module(pipeline_for(module, passes, opt, triple, mcpu).apply(module.source))
