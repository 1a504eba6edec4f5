"""PTX's loads, stores, atomics and fences, and its conversions of addresses."""

from __future__ import annotations

import re

from uniprove.assembly.builder import number
from uniprove.assembly.ptx.operands import Reader, Step, bits_of, elements, integer_literal
from uniprove.ir.model import Instruction, Value
from uniprove.ir.types import CONSTANT, FLAT, GLOBAL, SHARED, VOID, Type, integer

_SPACES = {"global": GLOBAL, "shared": SHARED, "shared::cta": SHARED, "const": CONSTANT}
_SPACE = "|".join(_SPACES)
_ORDERINGS = r"volatile|cv|relaxed|acquire|release|acq_rel|cta|cluster|gpu|sys"
_HINTS = r"weak|nc|c[ags]|lu|wb|wt|L1::(?:no_allocate|evict_\w+)|L2::(?:\d+B|evict_\w+)"
_ACCESS = rf"((?:\.(?:{_SPACE}|{_ORDERINGS}|{_HINTS}))*)(?:\.v([24]))?\.([bus](?:8|16|32|64)|f32|f64)"
_UPDATES = r"and|or|xor|cas|exch|add|inc|dec|min|max|noftz"
_ADDRESS = re.compile(r"\[([^+]+)(?:\+(.+))?\]")


def _space(qualifiers: str) -> int:
    return next((_SPACES[word] for word in qualifiers.split(".") if word in _SPACES), FLAT)


def _pointer(step: Step, register: str, space: int) -> Value:
    builder, wanted, bits = step.builder, step.pointers[space], step.registers.read(register)
    # The user's own pointer says what it points into.
    given = bits.operands[0] if isinstance(bits, Instruction) and bits.opcode == "asm.input" else bits
    if given.type == wanted:
        return given
    if given.type.kind == "pointer" and {given.type.space, space} == {FLAT, GLOBAL}:
        return builder.emit(wanted, "addrspacecast", given)
    return builder.emit(wanted, "inttoptr", bits)


def _address(step: Step, operand: str, qualifiers: str) -> Value:
    match = _ADDRESS.fullmatch(operand)
    if not match or (offset := integer_literal(match[2] or "0")) is None:
        raise step.unreadable()
    base = _pointer(step, match[1], _space(qualifiers))
    if not offset:
        return base
    return step.builder.emit(base.type, "getelementptr", base, number(offset, 64), element=integer(8))


def _accessed(step: Step, registers: str, count: str, kind: str) -> Type:
    if len(elements(registers)) != int(count or 1):
        raise step.unreadable()
    width, size = bits_of(kind), bits_of(kind) // 8
    # Samples of memory suit the type that reads them.
    name = {"f32": "float", "f64": "double"}.get(kind)
    scalar = Type(name, "float", width, size=size, align=size) if name else integer(width)
    if not count:
        return scalar
    size *= int(count)
    return Type(f"<{count} x {scalar}>", "vector", members=(scalar,), count=int(count), size=size, align=size)


def _access(step: Step, opcode: str, of: Type, qualifiers: str, *operands: Value) -> Instruction:
    made = step.builder.emit(of if opcode == "load" else VOID, opcode, *operands)
    made.attributes = {"align": str(of.size)}
    if ordering := [word for word in qualifiers.split(".") if re.fullmatch(_ORDERINGS, word)]:
        made.flags = frozenset({"volatile"})
        made.attributes = {**made.attributes, "ordering": " ".join(ordering)}
    return made


def _load(step: Step, qualifiers: str, count: str, kind: str) -> None:
    builder, (destinations, address) = step.builder, step.operands(2)
    of = _accessed(step, destinations, count, kind)
    loaded = _access(step, "load", of, qualifiers, _address(step, address, qualifiers))
    if ".nc" in qualifiers:  # it need not see the kernel's own stores
        loaded.opcode = "asm.load"
    for n, destination in enumerate(elements(destinations)):
        value = builder.emit(of.scalar, "extractelement", loaded, number(n, 32)) if count else loaded
        bits = builder.emit(integer(bits_of(kind)), "bitcast", value) if kind[0] == "f" else value
        step.write(destination, bits, kind)


def _store(step: Step, qualifiers: str, count: str, kind: str) -> None:
    builder, (address, sources) = step.builder, step.operands(2)
    of = _accessed(step, sources, count, kind)
    bits = builder.join([step.read(source, kind, may_be_wider=True) for source in elements(sources)])
    value = bits if bits.type == of else builder.emit(of, "bitcast", bits)
    _access(step, "store", of, qualifiers, value, _address(step, address, qualifiers))


def _update(step: Step, name: str, qualifiers: str, kind: str) -> None:
    gives = name == "atom"
    address, *sources = step.operands(2 + gives + (".cas" in qualifiers))[gives:]
    operands = _address(step, address, qualifiers), *(step.read(source, kind) for source in sources)
    old = step.builder.emit(integer(bits_of(kind)), "atomicrmw", *operands, predicate=step.mnemonic)
    if gives:
        step.give(old)


def _convert_address(step: Step, from_generic: str, space: str, kind: str) -> None:
    old, new = (FLAT, _SPACES[space]) if from_generic else (_SPACES[space], FLAT)
    cast = step.builder.emit(step.pointers[new], "addrspacecast", _pointer(step, step.operands(2)[1], old))
    step.give(step.builder.emit(integer(bits_of(kind)), "ptrtoint", cast))


def _test_space(step: Step) -> None:
    step.give(step.builder.lanewise(1, step.mnemonic, step.registers.read(step.operands(2)[1])))


def _mark(step: Step) -> None:
    """Only its place among the other effects matters."""
    operands = (step.read(operand, "u32") for operand in step.operands(0, 1))
    step.builder.emit(VOID, "asm.marker", *operands, predicate=f"`{step.mnemonic}`")


def _fence(step: Step) -> None:
    step.operands(0)
    step.builder.emit(VOID, "fence", attributes={"ordering": step.mnemonic})


INSTRUCTIONS: dict[str, Reader] = {
    f"ld{_ACCESS}": _load,
    f"st{_ACCESS}": _store,
    rf"(atom|red)((?:\.(?:{_SPACE}|{_ORDERINGS}|{_UPDATES}))+)\.([busf](?:16|32|64)|bf16|b?f16x2)": _update,
    rf"cvta(\.to)?\.({_SPACE})\.(u32|u64)": _convert_address,
    rf"isspacep\.(?:{_SPACE}|local)": _test_space,
    rf"(?:membar\.(?:cta|gl|sys)|fence(?:\.(?:sc|{_ORDERINGS}))+)": _fence,
    r"nanosleep\.u32": _mark,
}
