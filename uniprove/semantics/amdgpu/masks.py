"""The intrinsics by which `si-annotate-control-flow` saves and restores the set of active lanes.

Alone, each changes which lanes run. `transforms/saved_masks.py` replaces those that pair up.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from uniprove.ir.model import Instruction
from uniprove.semantics.markers import CHANGES_LANES
from uniprove.semantics.operation import Operation

ROWS = IF, ELSE, IF_BREAK, LOOP, END_CF = tuple(replace(CHANGES_LANES) for _ in range(5))

SAVED_MASK = "saved mask"  # the predicate of a `copy` that stands where one was computed


def fault_in_masks(operations: Mapping[Instruction, Operation], wave: int) -> str:
    """Why a prepared function's saved masks do not amount to plain branches, if the transform could tell."""
    for instruction, row in operations.items():
        if not instruction.predicate:
            continue
        if instruction.predicate == SAVED_MASK and instruction.type.bits < wave:
            return f"the saved mask {instruction.name} is too narrow for wave{wave}"
        if row in ROWS:
            return f"@{instruction.callee} changes which lanes run, and {instruction.predicate}"
    return ""


OPERATIONS: dict[str, Operation] = {
    "llvm.amdgcn.if": IF,
    "llvm.amdgcn.else": ELSE,
    "llvm.amdgcn.if.break": IF_BREAK,
    "llvm.amdgcn.loop": LOOP,
    "llvm.amdgcn.end.cf": END_CF,
}
