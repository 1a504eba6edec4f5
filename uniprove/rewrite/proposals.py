"""What a worker sends back for a function. The parent reads it without loading the prover."""

from __future__ import annotations

from dataclasses import dataclass, replace

from uniprove.frontend.demangle import demangle
from uniprove.ir.model import Function
from uniprove.results import KernelPatch
from uniprove.rewrite.backend import Machine
from uniprove.rewrite.changes import Change


@dataclass(frozen=True)
class Proposal:
    """What is reported for a function, and the changes behind it."""

    kernel: KernelPatch
    changes: tuple[Change, ...] = ()
    machine: Machine | None = None

    def noting(self, *notes: str) -> Proposal:
        return replace(self, kernel=replace(self.kernel, notes=(*self.kernel.notes, *filter(None, notes))))


def unpatched(function: Function, *notes: str) -> Proposal:
    return Proposal(KernelPatch(function.name, demangle(function.name), (), (), {})).noting(*notes)
