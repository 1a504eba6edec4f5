"""What the shape of the code alone says about poison and undef."""

from __future__ import annotations

from collections.abc import Iterator

from uniprove.ir.model import Argument, Block, Constant, Instruction, Undefined, Value
from uniprove.ir.types import CONSTANT, FLAT
from uniprove.semantics.integers import DIVISIONS
from uniprove.semantics.program import Program
from uniprove.semantics.table import UNMODELLED, operation_of


def is_noundef(value: Argument | Instruction) -> bool:
    return "noundef" in value.attributes or "!noundef" in value.attributes


def has_firm_range(instruction: Instruction) -> bool:
    """Whether a result outside its range is undefined behaviour, and not merely poison."""
    attributes = instruction.attributes
    return ("range" in attributes or "!range" in attributes) and is_noundef(instruction)


def _passes_poison(user: Instruction) -> bool:
    return user.opcode != "freeze" and not is_noundef(user)


def possibly_poison(program: Program, *, exact: bool) -> set[Value]:
    """The values that may be poison or undef. Without `exact`, inputs and shared memory hold plain bits."""

    def is_source(value: Value) -> bool:
        if isinstance(value, Constant):
            return _is_undefined_constant(value)
        if isinstance(value, Argument):
            return exact and not is_noundef(value)
        if not isinstance(value, Instruction):
            return False
        if value.block is None:
            return exact or any(map(is_source, value.operands))
        operation = program.operations.get(value) or operation_of(value)
        if value.opcode == "shufflevector" and is_source(value.operands[2]):
            return True
        flagged = exact and bool(value.flags or value.opcode in ("call", "load", "copy"))
        return not is_noundef(value) and (flagged or operation.makes_poison(value))

    sources = [*filter(is_source, program.flow.users), *filter(_passes_poison, program.loads_of_undef)]
    found = program.downstream(sources, _passes_poison)
    return found if exact else found | frozen_inputs(program)


def frozen_inputs(program: Program) -> set[Value]:
    """The operands of freezes that an input may make poison, which only a freeze turns into a difference."""
    frozen = {instruction.operands[0] for instruction in program.operations if instruction.opcode == "freeze"}
    if not frozen:
        return frozen
    function = program.function
    arguments = () if function.is_kernel else (a for a in function.arguments if not is_noundef(a))
    return frozen & program.downstream([*arguments, *doubtful_loads(program)], _passes_poison)


def doubtful_loads(program: Program) -> Iterator[Instruction]:
    """Those that LLVM may fold to poison or undef, from a store of the constant."""
    spoilt = {
        space
        for writer in program.operations
        for value, space in written_by(program, writer)
        if _is_undefined_constant(value)
    }
    loads = (load for load in program.operations if load.opcode == "load" and not is_noundef(load))
    for load in loads if spoilt else ():
        if any(may_overlap(space, load.operands[0].type.space) for space in spoilt):
            yield load


def written_by(program: Program, instruction: Instruction) -> list[tuple[Value, int]]:
    """Each operand that an instruction may put in memory, with the address space."""
    operands = instruction.operands
    if instruction.opcode == "store":
        return [(operands[0], operands[1].type.space)]
    if instruction.opcode == "unmodelled":
        return [(value, FLAT) for value in operands]
    if instruction.opcode in ("atomicrmw", "cmpxchg") or program.operations[instruction] is UNMODELLED:
        spaces = {value.type.scalar.space for value in operands if value.type.scalar.kind == "pointer"}
        return [(value, space) for value in operands for space in spaces]
    return []


def may_overlap(written: int, read: int) -> bool:
    return read != CONSTANT and (written == read or FLAT in (written, read))


def _is_undefined_constant(value: Value) -> bool:
    return isinstance(value, Constant) and any(isinstance(element, Undefined) for element in value.elements)


def must_be_defined(instruction: Instruction) -> Iterator[Value]:
    """The operands in which poison or undef is undefined behaviour."""
    operands = instruction.operands
    if instruction.opcode in ("br", "switch", "load"):
        yield from operands[:1]
    elif instruction.opcode == "store" or instruction.opcode in DIVISIONS:
        yield operands[1]
    elif instruction.callee == "llvm.assume" or (instruction.opcode == "copy" and is_noundef(instruction)):
        yield operands[0]
    for operand, attributes in zip(operands, instruction.operand_attributes, strict=False):
        if "noundef" in attributes:
            yield operand


def may_be_undefined(instruction: Instruction) -> bool:
    """Whether it can be undefined even where integers wrap and poison is harmless."""
    return (
        has_firm_range(instruction)
        or instruction.opcode in DIVISIONS
        or instruction.callee.startswith(("llvm.assume", "llvm.nvvm"))
    )


def may_not_return(program: Program, instruction: Instruction) -> bool:
    if instruction.opcode == "store":
        return "volatile" in instruction.flags
    return program.operations.get(instruction) is UNMODELLED and "willreturn" not in instruction.attributes


def poison_is_fatal(program: Program, block: Block) -> set[Value]:
    """The block's values whose poison surely leads to undefined behaviour before the block ends."""
    needed: set[Value] = set()
    fatal: set[Value] = set()
    for instruction in reversed(block.instructions):
        if instruction in needed and instruction.type.kind in ("int", "pointer"):
            fatal.add(instruction)
            if program.operations[instruction].spreads_poison:
                needed.update(instruction.operands)
        if may_not_return(program, instruction):
            needed.clear()
        needed.update(must_be_defined(instruction))
    return fatal
