"""What a function does with memory: through each pointer argument, and in all."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from uniprove.ir.model import Argument, Constant, Global, Instruction, Value
from uniprove.ir.types import CONSTANT
from uniprove.semantics.attributes import Access, accesses_allowed, accesses_made
from uniprove.semantics.markers import LIFETIME_END, LIFETIME_START, MEMORY_COPY, MEMORY_SET
from uniprove.semantics.pointers import ALLOCA, ATOMIC, LOAD, STORE, origins
from uniprove.semantics.program import Program
from uniprove.semantics.table import row_of

READ, WRITE, BOTH = frozenset({"read"}), frozenset({"write"}), frozenset({"read", "write"})
_BY_OPERAND = {
    LOAD: {0: READ},
    STORE: {1: WRITE},
    ATOMIC: {0: BOTH},
    MEMORY_COPY: {0: WRITE, 1: READ},
    MEMORY_SET: {0: WRITE},
}
_DERIVING = ("getelementptr", "bitcast", "addrspacecast", "copy", "select", "phi")
_STATED = {"readnone": frozenset[str](), "readonly": READ, "writeonly": WRITE}


class Use(NamedTuple):
    user: Instruction
    pointer: Value
    accesses: frozenset[str]
    captures: str = ""  # `address_is_null`, `address`, `ret`, or `all`


def uses_of(program: Program, argument: Argument) -> Iterator[Use]:
    """Of an argument and of each pointer that is derived from it."""
    users = program.flow.users
    for pointer in _with_derived(program, argument):
        for user in dict.fromkeys(users.get(pointer, ())):
            for position, operand in enumerate(user.operands) if not _derives(user) else ():
                if operand is pointer:
                    yield _use(program, user, position, is_whole=pointer is argument)


def _with_derived(program: Program, argument: Argument) -> list[Value]:
    derived = program.downstream([argument], _derives)
    return [argument, *(instruction for instruction in program.operations if instruction in derived)]


def _derives(user: Instruction) -> bool:
    return user.opcode in _DERIVING and user.type.kind == "pointer"


def _use(program: Program, user: Instruction, position: int, *, is_whole: bool) -> Use:
    pointer, nothing = user.operands[position], frozenset[str]()
    if accesses := _accesses_by_operand(program, user).get(position):
        return Use(user, pointer, accesses, "address" if "volatile" in user.flags else "")
    if user.opcode == "icmp":
        other = user.operands[1 - position]
        is_null = isinstance(other, Constant) and other.elements == (0,) and user.predicate in ("eq", "ne")
        return Use(user, pointer, nothing, "address_is_null" if is_null and is_whole else "address")
    if user.opcode == "ret":
        return Use(user, pointer, nothing, "ret")
    stated = user.operand_attributes[position] if position < len(user.operand_attributes) else {}
    if _is_a_call(user) and "byval" in stated:
        return Use(user, pointer, READ)
    if _is_a_call(user) and ("nocapture" in stated or stated.get("captures") == "none"):
        return Use(user, pointer, next((it for key, it in _STATED.items() if key in stated), BOTH))
    return Use(user, pointer, BOTH, "all")


def _is_a_call(instruction: Instruction) -> bool:
    """Of a function that must keep its attributes. LLVM replaces those of an intrinsic."""
    return instruction.opcode == "call" and not instruction.is_intrinsic


def _accesses_by_operand(program: Program, instruction: Instruction) -> dict[int, frozenset[str]]:
    row = row_of(instruction)
    if program.operations.get(instruction) is row:
        return _BY_OPERAND.get(row, {})
    is_ordered = row in (LOAD, STORE) and instruction.flags <= {"volatile", "atomic"}
    return dict.fromkeys(_BY_OPERAND[row], BOTH) if is_ordered else {}


def accesses_of(program: Program, instruction: Instruction) -> Iterator[tuple[str, Value | str]]:
    """Each `read` or `write`, through a pointer or of one of LLVM's locations."""
    operation = program.operations.get(instruction)
    if operation in (ALLOCA, LIFETIME_START, LIFETIME_END):
        return
    if by_operand := _accesses_by_operand(program, instruction):
        yield from ((it, instruction.operands[n]) for n, accesses in by_operand.items() for it in accesses)
        yield from ((it, "inaccessiblemem") for it in BOTH if "volatile" in instruction.flags)
        return
    made = accesses_made(operation.effects) if operation else set()
    if instruction.opcode == "unmodelled":
        made = accesses_allowed("readwrite")
    elif _is_a_call(instruction) and "memory" in instruction.attributes:
        made &= accesses_allowed(instruction.attributes["memory"])
    passed = zip(instruction.operands, instruction.operand_attributes, strict=False)
    yield from (("read", pointer) for pointer, stated in passed if "byval" in stated)
    pointers = [it for it in instruction.operands if it.type.scalar.kind == "pointer"]
    for access, location in made:
        yield from ((access, it) for it in (pointers if location == "argmem" else [location]))
        if location == "other":  # an argument may have been left there
            yield access, "argmem"


def accesses_in(program: Program) -> set[Access]:
    """As a caller sees them."""
    return {
        (access, location)
        for instruction in program.flow.position
        for access, place in accesses_of(program, instruction)
        for location in ([place] if isinstance(place, str) else _locations(place, access))
    }


def _locations(pointer: Value, access: str) -> Iterator[str]:
    if pointer.type.space == CONSTANT and access == "read":
        return
    for origin in origins(pointer) or [pointer]:
        if isinstance(origin, Argument):
            yield "argmem"
        elif isinstance(origin, Global):
            yield from ("other", "errnomem") if origin.contents is None or access == "write" else ()
        elif row_of(origin) is not ALLOCA:
            yield from ("argmem", "other", "errnomem")
