"""What is proved uniform in a function, beside what LLVM can see of that."""

from __future__ import annotations

import copy
from collections.abc import Sequence

from uniprove.decide.values import Uniformity
from uniprove.ir.graph import closure
from uniprove.ir.model import Block, Instruction, Value
from uniprove.ir.types import FLAT, PRIVATE
from uniprove.prover.dataflow import Dataflow, Groundwork
from uniprove.rewrite.draft import READ_FIRST_LANE, READ_LANE, Draft, computed
from uniprove.rewrite.reads import can_read
from uniprove.semantics.amdgpu.lanes import PERMUTE, REDUCTIONS, SHUFFLE
from uniprove.semantics.launch_reads import WORK_ITEM_IDS
from uniprove.semantics.table import calls, operation_of, row_of

_ONLY_PROPAGATING = (*REDUCTIONS, SHUFFLE, PERMUTE)


class Knowledge:
    """`patched` is LLVM's uniformity analysis as it will be once each of `patched.roots` is read.

    It only guides the choice of edits: nothing is taken to be uniform on its word.
    """

    def __init__(self, draft: Draft, uniformity: Uniformity) -> None:
        self.draft, self.proved, self.program = draft, uniformity.final, uniformity.program
        self._needed = self._needed_per_lane()
        groundwork = as_llvm_sees(self.proved.groundwork)
        self.unpatched = Dataflow(groundwork)
        varying = (i for i in self.program.flow.position if i in self.unpatched.divergent)
        self.patched = Dataflow(groundwork, set(filter(self._is_worth_reading, varying)))

    def is_proved(self, value: Value, at: Block) -> bool:
        return self.proved.is_uniform_at(value, at)

    def is_scalar(self, value: Value, at: Block) -> bool:
        """Whether LLVM will know that it is uniform."""
        return self.patched.is_uniform_at(value, at)

    def varies(self, value: Value) -> bool:
        """Whether it differs by lane, or comes from something that does."""
        return value in self.unpatched.divergent

    def _is_worth_reading(self, instruction: Instruction) -> bool:
        written = self.draft.written(instruction)
        if instruction in self.proved.divergent or instruction not in self._needed or not written:
            return False
        if instruction.opcode in ("br", "switch", "getelementptr", "load"):
            return True
        # The scalar unit has little use for a float; a comparison or conversion of it is read instead.
        return (
            instruction.type.scalar.kind != "float"
            and can_read(instruction.type, overloaded=self.draft.overloaded)
            and "musttail" not in written.flags
        )

    def _needed_per_lane(self) -> set[Value]:
        """All but the values that are dead, or that lead only to a lane read."""
        effects = (i for i in self.program.flow.position if not i.name or operation_of(i).effects.writes)
        return set(closure(effects, lambda i: computed(i.operands[calls(i, READ_FIRST_LANE, READ_LANE) :])))


def as_llvm_sees(groundwork: Groundwork) -> Groundwork:
    """For a pass of data flow that knows only what LLVM's does."""
    plain = copy.copy(groundwork)
    plain.follows = {i: _as_llvm_follows(i, operands) for i, operands in groundwork.follows.items()}
    return plain


def _as_llvm_follows(instruction: Instruction, operands: Sequence[Value] | None) -> Sequence[Value] | None:
    """LLVM knows nothing of the launch, of what a function returns, or of what private memory holds."""
    if not instruction.name:
        return operands
    is_opaque_call = (
        instruction.opcode == "call" and not instruction.is_intrinsic and "asm" not in instruction.attributes
    )
    if is_opaque_call or instruction.opcode == "copy" or row_of(instruction) in WORK_ITEM_IDS:
        return None
    if instruction.opcode == "load" and instruction.operands[0].type.space in (FLAT, PRIVATE):
        return None
    if instruction.opcode == "freeze" or row_of(instruction) in _ONLY_PROPAGATING:
        return instruction.operands
    return operands
