"""Puts the patches of a module's functions together, and checks what only the whole shows."""

from __future__ import annotations

from collections.abc import Sequence

from uniprove.errors import InputError
from uniprove.rewrite.backend import BackendError
from uniprove.rewrite.proposals import Proposal, unpatched
from uniprove.rewrite.trials import Workbench, why_not_valid


def combine(bench: Workbench, proposals: Sequence[Proposal]) -> tuple[str, list[Proposal]]:
    """The patched text, and the proposals as they went into it."""
    assembler = bench.assembler
    accepted = {assembler.module.functions[proposal.kernel.name]: proposal for proposal in proposals}
    while changes := {function: p.changes for function, p in accepted.items() if p.changes}:
        patched = assembler.patched(changes)
        machine = accepted[next(iter(changes))].machine
        assert machine
        try:
            bench.backend.verify(patched, machine)
        except BackendError as error:
            raise InputError(f"LLVM rejects the patched module: {error}") from None

        # Each function was checked with its callees as they were.
        callers = [c for function in changes for c in assembler.calls.with_callers(function)[1:]]
        target = bench.parse(patched) if callers else assembler.module
        faults = ((c, why_not_valid(bench.verify(c, target))) for c in dict.fromkeys(callers))
        caller, fault = next((found for found in faults if found[1]), (None, ""))
        if caller is None:
            return patched, list(accepted.values())
        for callee in assembler.calls.with_callees(caller)[1:]:
            if callee in changes:
                accepted[callee] = unpatched(callee, f"edits dropped: in its caller @{caller.name}, {fault}")
    return assembler.text.text, list(accepted.values())
