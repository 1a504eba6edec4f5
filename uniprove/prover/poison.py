"""What the shape of the code alone says about poison and undef."""

from __future__ import annotations

from collections.abc import Iterator

from uniprove.ir.model import Argument, Block, Constant, Instruction, Undefined, Value
from uniprove.prover.undef_in_memory import reads, through_memory
from uniprove.semantics import attributes
from uniprove.semantics.program import Program, has_undef
from uniprove.semantics.table import operation_of


def is_noundef(value: Argument | Instruction) -> bool:
    return attributes.is_noundef(value.attributes)


def has_firm_range(instruction: Instruction) -> bool:
    """Whether a result outside its range is undefined behaviour, and not merely poison."""
    stated = instruction.attributes
    return ("range" in stated or "!range" in stated) and is_noundef(instruction)


def _passes_poison(user: Instruction) -> bool:
    return user.opcode != "freeze" and not is_noundef(user)


def possibly_poison(program: Program, *, exact: bool) -> set[Value]:
    """The values that may be poison or undef. Without `exact`, inputs and shared memory hold plain bits."""
    found = _poison_in_registers(program, exact=exact)
    return found if exact else found | _frozen_inputs(program, found)


def _poison_in_registers(program: Program, *, exact: bool) -> set[Value]:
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
        flagged = exact and bool(value.flags or value.attributes or value.opcode in ("call", "load", "copy"))
        return (flagged or operation.makes_poison(value)) and not is_noundef(value)

    # A target may use a value that its source does not.
    values = {*program.flow.users, *(program.operations if exact else ())}
    sources = [*filter(is_source, values), *filter(_passes_poison, program.loads_of_undef)]
    return program.downstream(sources, _passes_poison)


def frozen_inputs(program: Program) -> set[Value]:
    """The operands of freezes that an argument, or what the function has stored, may make poison."""
    return _frozen_inputs(program, _poison_in_registers(program, exact=False))


def _frozen_inputs(program: Program, in_registers: set[Value]) -> set[Value]:
    frozen = {instruction.operands[0] for instruction in program.operations if instruction.opcode == "freeze"}
    if not frozen:
        return frozen
    function = program.function
    arguments = [] if function.is_kernel else [a for a in function.arguments if not is_noundef(a)]
    spoilt = in_registers | program.downstream(
        [*arguments, *filter(has_undef, program.flow.users)], _passes_poison
    )
    loads = through_memory(program, spoilt, _passes_poison).intersection(reads(program))
    return frozen & program.downstream([*arguments, *loads], _passes_poison)


def doubtful_loads(program: Program) -> set[Instruction]:
    """The reads that LLVM may fold to poison or undef, from what the function has stored."""
    users = program.flow.users
    # Vectors are built up from poison, so it is followed only where it spoils the whole result.
    poison = program.downstream(
        filter(_is_undefined_constant, users),
        lambda user: user in program.operations and program.operations[user].spreads_poison,
    )
    spoilt = poison | program.downstream(filter(has_undef, users), _passes_poison)
    found = through_memory(program, spoilt, _passes_poison)
    return {read for read in reads(program) if read in found}


def _is_undefined_constant(value: Value) -> bool:
    return isinstance(value, Constant) and any(isinstance(element, Undefined) for element in value.elements)


def must_be_defined(program: Program, instruction: Instruction) -> Iterator[Value]:
    """The operands in which poison or undef is undefined behaviour."""
    operands, operation = instruction.operands, program.operations.get(instruction)
    if instruction.opcode in ("br", "switch") or (instruction.opcode == "copy" and is_noundef(instruction)):
        yield from operands[:1]
    elif operation:
        yield from (operand for n, operand in enumerate(operands) if n in operation.traps_on_poison)
    for operand, stated in zip(operands, instruction.operand_attributes, strict=False):
        if "noundef" in stated:
            yield operand


def may_not_return(program: Program, instruction: Instruction) -> bool:
    operation, promised = program.operations.get(instruction), instruction.attributes
    if operation is None or not operation.effects.may_not_return:
        return False
    return not ("willreturn" in promised and ("nounwind" in promised or not operation.effects.may_unwind))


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
        needed.update(must_be_defined(program, instruction))
    return fatal
