"""What stays the same when a float operation's operands are swapped, or are other NaNs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum, auto

from uniprove.ir.graph import closure
from uniprove.ir.model import Argument, Constant, Instruction, Value
from uniprove.ir.types import FLAT
from uniprove.semantics.floats import LOOSE_FLAGS
from uniprove.semantics.program import Program
from uniprove.semantics.table import calls


class Law(Enum):
    """A whole number here is finite, and is not -0."""

    GIVES_A_WHOLE_NUMBER = auto()  # of at most 2^64 in size, in a type that holds 2^127
    IGNORES_PAYLOADS = auto()
    # Swapped operands, or other NaNs, change at most which NaN these give.
    MULTIPLIES = auto()
    ADDS = auto()  # and of whole numbers it makes one that is at most twice as large
    PICKS = auto()  # one of the operands, or a NaN
    # Which of two zeros it picks, and what it makes of a signalling NaN, may depend on the order.
    PICKS_LOOSELY = auto()


_EXTREMES = "llvm.minimum", "llvm.maximum", "llvm.minimumnum", "llvm.maximumnum"
_CONVERSIONS = "sitofp", "uitofp"
_MOVES = "phi", "copy", "freeze", "bitcast", "insertelement", "extractvalue", "zext", "shl", "or"


def law_of(program: Program, instruction: Instruction) -> Law | None:
    opcode = instruction.opcode
    if instruction.flags & LOOSE_FLAGS - {"contract"} or "!fpmath" in instruction.attributes:
        return None
    if opcode in _CONVERSIONS and instruction.type.scalar.text in ("float", "double"):
        return Law.GIVES_A_WHOLE_NUMBER if instruction.operands[0].type.scalar.bits <= 64 else None
    if opcode in ("fadd", "fmul"):
        may_fuse = "contract" in instruction.flags and not _has_rounded_operands(program, instruction)
        return None if may_fuse else Law.ADDS if opcode == "fadd" else Law.MULTIPLIES
    if calls(instruction, *_EXTREMES):
        return Law.PICKS
    if calls(instruction, "llvm.minnum", "llvm.maxnum"):
        return Law.PICKS_LOOSELY
    return Law.IGNORES_PAYLOADS if opcode == "fcmp" else None


def _has_rounded_operands(program: Program, user: Instruction) -> bool:
    """A lane may fuse its own operand into the operation, while its partner gets the rounded one.

    LLVM makes one `fma` of `a * b + c`, and also of `(a + 1) * c`.
    """

    def is_rounded(value: Value) -> bool:
        if not isinstance(value, Instruction):
            return isinstance(value, Constant) or (isinstance(value, Argument) and program.function.is_kernel)
        if value.opcode == user.opcode:
            return _stays_what_it_is(value)
        operation = program.operations.get(value)
        return value.opcode in ("load", *_CONVERSIONS) or bool(operation and operation.effects.crosses_lanes)

    def forwarded(value: Value) -> Iterator[Value]:
        stored = (store.operands[0] for store in _stores_before(program, value))
        return (it for it in _sources(stored) if it.type.scalar.kind == "float")

    return all(map(is_rounded, closure(_sources(user.operands), forwarded)))


def _stays_what_it_is(step: Instruction) -> bool:
    """`x + x` is a product, and `x + -0.0` and `x * 1.0` are whatever `x` is."""
    if step.flags & LOOSE_FLAGS - {"contract"}:
        return False
    left, right = (_sources([operand]) for operand in step.operands)
    constants = [it for it in left | right if isinstance(it, Constant) and it.type.scalar.kind == "float"]
    if step.opcode == "fmul":
        return not any(isinstance(element, int) for it in constants for element in it.elements)
    is_doubled = any(not isinstance(it, Constant) for it in left & right)
    return not (is_doubled or any(1 << it.type.scalar.bits - 1 in it.elements for it in constants))


def _sources(values: Iterable[Value]) -> set[Value]:
    """What their bits are moved from."""

    def is_move(value: Value) -> bool:
        return isinstance(value, Instruction) and value.opcode in _MOVES

    def moved(value: Value) -> list[Value]:
        return value.operands if isinstance(value, Instruction) and is_move(value) else []

    return {value for value in closure(values, moved) if not is_move(value)}


def _stores_before(program: Program, load: Value) -> Iterator[Instruction]:
    """Those whose operand LLVM may put in the place of a load. Anything else has none."""
    if not (isinstance(load, Instruction) and load.opcode == "load" and load.block):
        return
    flow, loops = program.flow, list(program.flow.enclosing(load.block))
    for store in (it for it in program.operations if it.opcode == "store"):
        assert store.block
        spaces = {load.operands[0].type.space, store.operands[1].type.space}
        is_in_its_loop = any(flow.contains(loop, store.block) for loop in loops)
        is_earlier = is_in_its_loop or flow.position[store] < flow.position[load]
        if is_earlier and (FLAT in spaces or len(spaces) == 1):
            yield store
