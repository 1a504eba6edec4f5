"""A lit test of the generated code, which the patched module passes and the original fails."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence

from uniprove.results import KernelPatch
from uniprove.rewrite.backend import Machine
from uniprove.rewrite.costs import MNEMONICS

_OLD_DIRECTIVE = re.compile(r"^[ \t]*;.*\b(?:RUN|REQUIRES|XFAIL|UNSUPPORTED):.*\n?", re.MULTILINE)


def lit_test(patched: str, kernels: Sequence[tuple[KernelPatch, Machine]]) -> str:
    """Empty if no count has changed."""
    lines: list[str] = []
    compiled_for = None
    for number, (kernel, machine) in enumerate(kernels, 1):
        prefix = f"PATCHED{number}"
        if checks := _checks(kernel, prefix):
            if machine != compiled_for:
                lines.append(f"RUN: llc {shlex.join(machine.llc_flags)} < %s > %t.s")
                compiled_for = machine
            lines += f"RUN: FileCheck --check-prefix={prefix} %s < %t.s", *checks, ""
    header = "".join(f"; {line}\n" if line else "\n" for line in lines)
    return header and header + _OLD_DIRECTIVE.sub("", patched)


def _checks(kernel: KernelPatch, prefix: str) -> list[str]:
    """Pin the most telling count that the patch changes."""
    before, after = kernel.costs["original"], kernel.costs["patch"]
    start = f"{prefix}: -- Begin function {kernel.name}{{{{$}}}}"
    for name, mnemonic in MNEMONICS.items():
        old, new = getattr(before, name), getattr(after, name)
        if old != new:
            pattern = f"{{{{^[[:blank:]]+{mnemonic}}}}}"
            return [
                f"{name.replace('_', ' ')}: {old} without the patch, {new} with it",
                start,
                *([f"{prefix}-COUNT-{new}: {pattern}"] if new else []),
                f"{prefix}-NOT: {pattern}",
                f"{prefix}: -- End function",
            ]
    return []
