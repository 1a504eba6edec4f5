"""What the shape of the code alone says about poison and undef."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from uniprove.ir.model import Argument, Block, Constant, Global, Instruction, Undefined, Value
from uniprove.ir.types import SHARED
from uniprove.semantics.integers import DIVISIONS
from uniprove.semantics.program import Program
from uniprove.semantics.table import UNMODELLED, operation_of


def is_noundef(value: Argument | Instruction) -> bool:
    return "noundef" in value.attributes or "!noundef" in value.attributes


def has_firm_range(instruction: Instruction) -> bool:
    """Whether a result outside its range is undefined behaviour, and not merely poison."""
    attributes = instruction.attributes
    return ("range" in attributes or "!range" in attributes) and is_noundef(instruction)


def downstream(
    program: Program, sources: Iterable[Value], passes: Callable[[Instruction], bool]
) -> set[Value]:
    found = set(sources)
    pending = list(found)
    while pending:
        for user in program.flow.users.get(pending.pop(), ()):
            if user not in found and passes(user):
                found.add(user)
                pending.append(user)
    return found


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

    found = downstream(program, filter(is_source, program.flow.users), _passes_poison)
    return found if exact else found | frozen_inputs(program)


def frozen_inputs(program: Program) -> set[Value]:
    """The operands of freezes that an input may make poison, which only a freeze turns into a difference."""
    frozen = {instruction.operands[0] for instruction in program.operations if instruction.opcode == "freeze"}
    if not frozen:
        return frozen
    function = program.function
    arguments = () if function.is_kernel else (a for a in function.arguments if not is_noundef(a))
    return frozen & downstream(program, [*arguments, *_doubtful_loads(program)], _passes_poison)


def _doubtful_loads(program: Program) -> Iterator[Instruction]:
    """Those that LLVM may fold to poison or undef: from an initialiser, or from a store of the constant."""
    spoilt = {
        store.operands[1].type.space
        for store in program.operations
        if store.opcode == "store" and _is_undefined_constant(store.operands[0])
    }
    unknown = downstream(
        program, filter(_has_unknown_contents, program.flow.users), lambda i: i.opcode != "load"
    )
    loads = (load for load in program.operations if load.opcode == "load" and not is_noundef(load))
    return (load for load in loads if load.operands[0] in unknown or load.operands[0].type.space in spoilt)


def _is_undefined_constant(value: Value) -> bool:
    return isinstance(value, Constant) and any(isinstance(element, Undefined) for element in value.elements)


def _has_unknown_contents(value: Value) -> bool:
    """Shared memory has no initialiser to fold, and the device library's control constants are numbers."""
    if isinstance(value, Global):
        return value.contents is None and value.type.space != SHARED and not value.name.startswith("__oclc_")
    parts = value.operands if isinstance(value, Instruction) and value.block is None else ()
    return any(map(_has_unknown_contents, parts))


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
