"""Options that several commands share, and the API's objects that they stand for."""

from __future__ import annotations

import inspect
import math
import os
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace, _ArgumentGroup
from collections.abc import Callable
from dataclasses import fields
from typing import Any, get_args

from uniprove.options import Effort, Facts
from uniprove.report.model import Format, Report, Result
from uniprove.run.execution import Execution

_GROUPED: dict[str, Any] = {"facts": Facts, "effort": Effort, "execution": Execution}


def call(command: Callable[..., Report[Result]], arguments: Namespace, *inputs: object) -> Report[Result]:
    """Each keyword of the API takes the option of its name, as does each field of the three objects."""

    def value(keyword: str) -> object:
        if kind := _GROUPED.get(keyword):
            return kind(**{field.name: getattr(arguments, field.name) for field in fields(kind)})
        return getattr(arguments, keyword)

    parameters = inspect.signature(command).parameters.values()
    return command(*inputs, **{p.name: value(p.name) for p in parameters if p.kind is p.KEYWORD_ONLY})


def add_output(parser: ArgumentParser, *, proofs: bool = True) -> None:
    group = parser.add_argument_group("output")
    group.add_argument("--format", choices=get_args(Format), default="text", help="(default: text)")
    if proofs:
        group.add_argument("--proofs", metavar="DIR", help="write each proof as an SMT-LIB certificate")
    group.add_argument("--stats", action="store_true", help="add times, which differ from run to run")


def add_running(parser: ArgumentParser, *, proving: bool = True) -> None:
    """A command that is not `proving` has no budget and no cache."""
    group = parser.add_argument_group("running")
    if proving:
        group.add_argument(
            "--budget",
            type=_positive,
            default=Effort.budget,
            metavar="FACTOR",
            help="scale the solver's resource limits, which are deterministic (default: 1)",
        )
    group.add_argument(
        "--timeout",
        type=_positive,
        default=Effort.timeout,
        metavar="SECONDS",
        help="stop any one query after this long (default: %(default)g)",
    )
    group.add_argument(
        "-j",
        "--jobs",
        type=_jobs,
        default=1,
        metavar="N",
        help="worker processes: a number, `auto` for one a core, or 0 for none, to debug (default: 1)",
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")
    parser.set_defaults(cache=proving, progress=True, certificates=False)
    if proving:
        group.add_argument(
            "--no-cache", dest="cache", action="store_false", help="neither read nor write the cache"
        )


def add_module_paths(parser: ArgumentParser, kinds: str = ".ll, .bc") -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help=f"{kinds}, .hip, .cu or .cl; a folder of them; compile_commands.json; or - for IR on stdin",
    )


def add_for_modules(parser: ArgumentParser, *, proofs: bool = True) -> None:
    """What each command that reads IR or kernel source takes."""
    _add_facts(parser)
    group = parser.add_argument_group("source input (all that follows `--` goes to clang)")
    group.add_argument("--clang", metavar="PROGRAM", help="(default: the newest on PATH, or ROCm's)")
    parser.set_defaults(clang_flags=())
    add_output(parser, proofs=proofs)
    add_running(parser)


def add_functions(group: _ArgumentGroup, only: str) -> None:
    group.add_argument(
        "--function",
        dest="functions",
        action="append",
        default=[],
        metavar="PATTERN",
        help=f"{only} whose mangled or demangled name matches (repeatable)",
    )


def add_host_launches(parser: ArgumentParser, *, default: bool = False) -> None:
    parser.add_argument(
        "--host-launches",
        action=BooleanOptionalAction if default else "store_true",
        default=default,
        help="take launch facts from the host code of the source files, unless you give your own",
    )


def _add_facts(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("launch facts (with none, every allowed launch is covered)")
    group.add_argument("--block", metavar="SHAPE", help="the block's shape, such as 256 or 64x4")
    group.add_argument("--wave", type=int, choices=(32, 64), help="the wave size")
    group.add_argument("--mcpu", metavar="GPU", help="the target, such as gfx90a or sm_90")
    group.add_argument(
        "--assume",
        action="append",
        default=[],
        metavar="CONDITION",
        help="a C condition on the launch and on kernel arguments, by name or as arg0 (repeatable)",
    )
    group.add_argument(
        "--no-partial-blocks",
        dest="partial_blocks",
        action="store_const",
        const=False,
        help="promise that no block at the edge of the grid is smaller",
    )
    group.add_argument(
        "--launch",
        dest="launch_file",
        metavar="FILE",
        help="a YAML list of facts, each for a `kernel:` pattern",
    )


def _positive(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise ArgumentTypeError(f"{text!r} is not a positive number")
    return number


def _jobs(text: str) -> int:
    if text == "auto":
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not text.isdecimal() or int(text) > 1024:
        raise ArgumentTypeError(f"{text!r} is neither `auto` nor a number from 0 to 1024")
    return int(text)
