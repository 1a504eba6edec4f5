"""Runs the user's `opt`: for LLVM's own view of uniformity, and for the result of its passes."""

from __future__ import annotations

import re

from uniprove.errors import InputError, Place
from uniprove.frontend.files import decode
from uniprove.frontend.load import read_module
from uniprove.frontend.run_lines import run_line_target
from uniprove.ir.model import Module
from uniprove.tools import Output, require_tool, run_tool

_ADVICE = "install it (`apt install llvm`) or name it with --opt"
_HEADING = re.compile(r"^UniformityInfo for function '(.*)':\r?$", re.MULTILINE)
_NAME = r'%(?:"[^"]*"|[-\w$.]+)'
_DIVERGENT_RESULT = re.compile(rf"^ *DIVERGENT: +({_NAME}) =", re.MULTILINE)
_DIVERGENT_ARGUMENT = re.compile(rf"^ *DIVERGENT: .* ({_NAME})\r?$", re.MULTILINE)


def llvm_divergent(module: Module, opt: str | None, mcpu: str | None = None) -> dict[str, frozenset[str]]:
    """For each defined function, the arguments and instructions that LLVM calls divergent."""
    options = ["-passes=print<uniformity>", "-disable-output"]
    _, *parts = _HEADING.split(_run(module, opt, options, None, mcpu).stderr)
    found = {}
    for name, report in zip(parts[::2], parts[1::2], strict=True):
        above_blocks = report.partition("\nBLOCK ")[0]
        found[name] = frozenset(_DIVERGENT_RESULT.findall(report) + _DIVERGENT_ARGUMENT.findall(above_blocks))
    return found


def run_passes(
    module: Module, passes: str, opt: str | None, triple: str | None = None, mcpu: str | None = None
) -> Module:
    """The module after a pipeline. A target that is not given comes from the module's RUN line."""
    output = _run(module, opt, [f"-passes={passes}", "-S"], triple, mcpu)
    return read_module(decode(f"{module.source.name} (after {passes})", output.stdout))


def _run(module: Module, opt: str | None, options: list[str], triple: str | None, mcpu: str | None) -> Output:
    named = run_line_target(module.source)
    target = {"mtriple": triple or module.triple, "mcpu": mcpu or named.cpu, "mattr": named.features}
    command = [require_tool("opt", opt, _ADVICE), *options]
    command += [f"-{option}={value}" for option, value in target.items() if value]
    try:
        return run_tool(command, module.source.text.encode())
    except InputError as error:
        raise InputError(
            error.cause.replace("<stdin>", module.source.name), Place(module.source.name)
        ) from None
