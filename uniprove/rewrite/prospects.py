"""Which reads are worth a compilation. A wrong guess costs an edit or a trial, never correctness."""

from __future__ import annotations

from collections.abc import Iterator

from uniprove.ir.graph import closure
from uniprove.ir.model import Instruction
from uniprove.ir.types import PRIVATE, SHARED
from uniprove.rewrite.costs import TRIPS
from uniprove.rewrite.knowledge import Knowledge
from uniprove.semantics.table import calls

# On 32 bits these take one instruction on either unit, or none.
_ONE_FOR_ONE = frozenset(
    {"add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "icmp", "select", "phi", "freeze"}
    | {"zext", "sext", "trunc", "bitcast", "copy", "getelementptr", "insertelement", "extractelement"}
)
_ONE_FOR_ONE_CALLS = tuple(f"llvm.{name}" for name in ("smin", "smax", "umin", "umax", "abs", "usub.sat"))

_SAVINGS, _LONG_OPERATION = {"load": 14, "br": 6, "switch": 6}, 4


def prospect(knowledge: Knowledge, root: Instruction) -> int:
    """The weighted cost that a read may save. It takes a branch, a load or a long operation to save any."""
    flow = knowledge.program.flow

    def saving(instruction: Instruction) -> int:
        assert instruction.block
        trips: int = TRIPS ** len(list(flow.enclosing(instruction.block)))
        return _SAVINGS.get(instruction.opcode, _LONG_OPERATION) * trips

    def newly_scalar_users(value: Instruction) -> Iterator[Instruction]:
        for user in flow.users.get(value, ()):
            if knowledge.varies(user) and user not in knowledge.patched.divergent:
                yield user

    is_moved = root.opcode in ("br", "switch", "load", "getelementptr")  # for these, the operands are read
    moved = (i for i in closure([root], newly_scalar_users) if is_moved or i is not root)
    return sum(saving(i) for i in moved if not _is_one_for_one(i))


def _is_one_for_one(instruction: Instruction) -> bool:
    of = instruction.type.scalar
    if of.kind == "float":
        return True  # it stays on the vector unit
    is_narrow = of.space in (SHARED, PRIVATE) if of.kind == "pointer" else of.bits <= 32
    return is_narrow and (instruction.opcode in _ONE_FOR_ONE or calls(instruction, *_ONE_FOR_ONE_CALLS))
