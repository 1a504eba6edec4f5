"""Addresses, loads, stores, and what else reaches memory."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from uniprove.ir.launch import Launch
from uniprove.ir.model import Argument, Constant, Function, Global, Instruction, Value
from uniprove.ir.types import CONSTANT, FLAT, GLOBAL, PRIVATE, SHARED, Type
from uniprove.semantics.effects import NONE, Effects, Scope, State, returning
from uniprove.semantics.geometry import W
from uniprove.semantics.launch_reads import BLOCK_SIZES, launch_bytes
from uniprove.semantics.operation import Operation, Step, lanewise, never, unmodelled
from uniprove.semantics.wave import Elements, Scalar, UnmodelledError, Wave, either
from uniprove.terms.arrays import Array

# Where the interpreter shows shared and private memory to flat pointers.
APERTURES = {SHARED: 0xFFF3 << 48, PRIVATE: 0xFFF5 << 48}

_SEEN_AS_GLOBAL = frozenset({FLAT, GLOBAL, CONSTANT})
_SEEN_BY_ALL_LANES = frozenset({GLOBAL, SHARED, CONSTANT, 6, 7})
_MAX_STEPS_TO_ORIGIN = 64


def origins(pointer: Value, *, through_casts: bool = True) -> list[Value] | None:
    """What a pointer is derived from by offsets, casts and choices; None if that is too far to follow."""
    found, seen, pending = [], {pointer}, [pointer]
    while pending:
        value = pending.pop()
        sources: Sequence[Value] = ()
        if isinstance(value, Instruction):
            if value.opcode in ("getelementptr", "bitcast", "copy") or (
                value.opcode == "addrspacecast" and through_casts
            ):
                sources = value.operands[:1]
            elif value.opcode in ("select", "phi"):
                sources = value.operands[value.opcode == "select" :]
        if not sources:
            found.append(value)
        pending += (source for source in sources if source not in seen)
        seen.update(sources)
        if len(seen) > _MAX_STEPS_TO_ORIGIN:
            return None
    return found


def base_and_offset(pointer: Value) -> tuple[Value, int]:
    """A pointer as another plus a constant number of bytes."""
    offset = 0
    while isinstance(pointer, Instruction) and (step := _constant_step(pointer)) is not None:
        pointer, offset = pointer.operands[0], offset + step
    return pointer, offset


def _constant_step(address: Instruction) -> int | None:
    if address.opcode != "getelementptr" or address.type.kind != "pointer":
        return 0 if address.opcode == "copy" else None
    kind, offset = address.element, 0
    for position, index in enumerate(address.operands[1:]):
        if not (kind and isinstance(index, Constant) and isinstance(number := index.elements[0], int)):
            return None
        if position and kind.kind == "struct":
            if number >= len(kind.members):
                return None
            offset, kind = offset + kind.offsets[number], kind.members[number]
        else:
            kind = kind.members[0] if position and kind.members else kind
            if not kind.size:
                return None
            offset += (number - (number >> (index.type.bits - 1) << index.type.bits)) * kind.size
    return offset if abs(offset) < 1 << 31 else None


def is_in_an_alloca(pointer: Value) -> bool:
    """Whether it surely is."""
    found = origins(pointer) or [pointer]
    return all(isinstance(origin, Instruction) and origin.opcode == "alloca" for origin in found)


def may_be_private(pointer: Value, function: Function) -> bool:
    if pointer.type.space != FLAT:
        return pointer.type.space not in _SEEN_BY_ALL_LANES

    def is_public(origin: Value) -> bool:
        if isinstance(origin, Argument) and function.convention == "ptx_kernel" and function.is_kernel:
            return "byval" not in origin.attributes  # NVPTX passes global pointers as generic ones
        return origin.type.space in _SEEN_BY_ALL_LANES

    found = origins(pointer)
    return found is None or not all(map(is_public, found))


def _load_scope(instruction: Instruction, function: Function, launch: Launch) -> Scope:
    pointer = instruction.operands[0]
    if instruction.flags or may_be_private(pointer, function):
        return Scope.LANE
    # Each wave runs it at a time of its own.
    return Scope.BLOCK if pointer.type.space == CONSTANT else Scope.WAVE


def _placed(kind: Type, start: int) -> Iterator[tuple[int, Type]]:
    if not kind.members:
        yield start, kind
    elif kind.kind == "struct":
        for offset, member in zip(kind.offsets, kind.members, strict=True):
            yield from _placed(member, start + offset)
    elif kind.kind == "vector" and kind.scalar.bits % 8:
        raise UnmodelledError(f"{kind} in memory")
    else:
        stride = kind.scalar.bits // 8 if kind.kind == "vector" else kind.members[0].size
        for position in range(kind.count):
            yield from _placed(kind.members[0], start + position * stride)


def _accessed(wave: Wave[W], instruction: Instruction, pointer: Scalar[W]) -> W:
    wave.must_be_defined(pointer, "an access through a poison pointer")
    if wave.checks_every_fault and instruction.alignment > 1:
        wave.undefined_if((pointer.bits & instruction.alignment - 1).ne(0), "a misaligned access")
    if wave.exact and wave.checks_bounds:
        _check_bounds(wave, instruction.operands[-1], pointer.bits)
    return pointer.bits


def _check_bounds(wave: Wave[W], pointer: Value, address: W) -> None:
    match origins(pointer, through_casts=False):
        case [Global() as variable] if variable.size:
            offset = address - wave.address(variable.name, variable.type, variable.contents)
            wave.undefined_if(~offset.ult(variable.size), f"an access outside @{variable.name}")


def launch_block(pointer: Value) -> Instruction | None:
    found = origins(pointer) if pointer.type.space in (CONSTANT, FLAT) else None
    callees = {origin.callee if isinstance(origin, Instruction) else "" for origin in found or ()}
    if found and isinstance(found[0], Instruction) and len(callees) == 1 and found[0].callee in BLOCK_SIZES:
        return found[0]
    return None


def _load_of_launch(
    wave: Wave[W], instruction: Instruction, block: Instruction, pointer: Scalar[W]
) -> Elements[W]:
    # The launch's blocks are aligned, though their addresses are unknown.
    start = pointer.bits - wave.address(block.callee, block.type)
    _accessed(wave, instruction, Scalar(start, pointer.poison))

    def read(offset: int, leaf: Type) -> Scalar[W]:
        size = -(-leaf.bits // 8)
        if (start.value or 0) + offset + size <= BLOCK_SIZES[block.callee]:
            bits = wave.by_cases(start, lambda known: launch_bytes(wave, block.callee, known + offset, size))
            if bits:
                return Scalar(bits.low(leaf.bits))
        return wave.load(instruction, pointer.bits + offset, leaf)

    return [read(offset, leaf) for offset, leaf in _placed(instruction.type, 0)]


def _load(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    pointer = operands[0][0]
    if block := launch_block(instruction.operands[0]):
        elements = _load_of_launch(wave, instruction, block, pointer)
    else:
        address = _accessed(wave, instruction, pointer)
        elements = wave.load_all(instruction, address, list(_placed(instruction.type, 0)))
    if wave.exact or pointer.poison is None:
        return elements
    return [Scalar(bits, either(poison, pointer.poison)) for bits, poison in elements]


def _store(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    address = _accessed(wave, instruction, operands[1][0])
    for (offset, _), element in zip(_placed(instruction.operands[0].type, 0), operands[0], strict=True):
        wave.store(instruction, address + offset if offset else address, element)
    return []


def never_in_a_run(address: Array, *others: Array) -> Array:
    """A fault that depends on how memory is allocated. The interpreter's objects are large enough."""
    return address.constant(0, 1)


def _get_element_pointer(step: Step[W], base: W, *indices: W) -> W:
    kind = step.instruction.element
    assert kind
    width = step.instruction.type.scalar.index_bits
    offset, strides, parts = base.constant(0, width), [], []
    for position, index in enumerate(indices):
        if position and kind.kind == "struct":
            if index.value is None or index.value >= len(kind.members):
                raise UnmodelledError("a struct index")
            stride, part, kind = 1, offset.like(kind.offsets[index.value]), kind.members[index.value]
        else:
            kind = kind.members[0] if position and kind.members else kind
            if kind.leaves is None and not kind.size:
                raise UnmodelledError(f"the size of {kind}")
            stride, part = kind.size, index.sext(width)
        offset += part * stride
        if part.value != 0:
            strides.append(f"{stride}:i{max(index.width, width)}")
            parts.append(index if index.width > width else part)
    for flag in ("inbounds", "nusw", "nuw"):
        if parts and (step.has(flag) or (flag == "nusw" and step.has("inbounds"))):
            # Which object a pointer is in is not modelled.
            name = f"not {flag} {step.instruction.type.scalar} {' '.join(strides)}"
            step.poison_if(step.wave.function(name, 1, [base, *parts], never_in_a_run))
    moved = base.low(width) + offset
    if step.has("nuw"):
        step.poison_if(moved.ult(base.low(width)))
    return moved if width == base.width else base.extract(width, base.width - width).concat(moved)


def constants_lie_apart(launch: Launch) -> bool:
    """NVPTX's constant memory has addresses of its own. AMD's is a part of global memory."""
    return not launch.counts_work_items


def _address_space_cast(step: Step[W], pointer: W) -> W:
    old, new = step.instruction.operands[0].type.scalar.space, step.instruction.type.scalar.space
    name = f"addrspacecast {old} {new}"
    if {old, new} <= _SEEN_AS_GLOBAL and pointer.width == step.width:
        if CONSTANT in (old, new) and constants_lie_apart(step.wave.launch):
            return step.wave.function(name, step.width, [pointer], lambda word: word)  # in a run, it is at 0
        return pointer

    def compute(word: Array, *lane: Array) -> Array:
        if old in APERTURES:
            return word.low(32).zext(step.width) | APERTURES[old]
        return word.low(32).zext(step.width)

    known = FLAT in (old, new) and (old in APERTURES or new in APERTURES)
    geometry = step.wave.geometry  # its ids tell a thread from the same lane of another wave
    own = [geometry.lane, *geometry.thread] if old == PRIVATE and step.wave.flat_scratch_holds_lane else []
    return step.wave.function(name, step.width, [pointer, *own], compute if known else None)


def flat_scratch_holds_lane(function: Function) -> bool:
    """It does where scratch is globally addressable (gfx1250), so only an older target rules that out."""
    return not re.match(r"gfx([6-9]|10|11|120)|sm_", function.attributes.get("target-cpu", ""))


def _cast_scope(instruction: Instruction, function: Function, launch: Launch) -> Scope:
    if instruction.operands[0].type.scalar.space != PRIVATE:
        return Scope.BLOCK
    return Scope.LANE if flat_scratch_holds_lane(function) else Scope.WAVE


def _alloca(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    if not all(isinstance(count, Constant) for count in instruction.operands):
        raise UnmodelledError("an alloca of variable size")
    return [Scalar(wave.address(f"alloca {instruction.name}", instruction.type))]


def _alloca_scope(instruction: Instruction, function: Function, launch: Launch) -> Scope:
    """An AMD wave has one stack pointer. Each NVPTX thread moves its own."""
    is_static = all(isinstance(count, Constant) for count in instruction.operands)
    return Scope.WAVE if is_static or launch.counts_work_items else Scope.LANE


def _atomic(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    result = wave.outside(instruction, operands, effect=True)
    if instruction.opcode != "cmpxchg":
        return result
    (old, _), (swapped, _), (expected, _) = result[0], result[1], operands[1][0]
    found = swapped.choose(expected, old)
    succeeds = found.eq(expected) & swapped if "weak" in instruction.flags else found.eq(expected)
    return [Scalar(found, result[0].poison), Scalar(succeeds, result[1].poison)]


def _accessing(reads: State, writes: State) -> Effects:
    return returning(reads=reads, writes=writes, convergent=False, may_be_undefined=True)


_ORDERED = _accessing(State.MEMORY | State.ORDER, State.MEMORY | State.ORDER)

LOAD = Operation(
    _load,
    _accessing(State.MEMORY, State.NOTHING),
    _load_scope,
    makes_poison=lambda load: load.operands[0].type.space in (FLAT, PRIVATE),
    traps_on_poison=(0,),
)
STORE = Operation(_store, _accessing(State.NOTHING, State.MEMORY), Scope.LANE, traps_on_poison=(1,))
# What `volatile` or `atomic` makes of them. A volatile store may never return.
ORDERED_ACCESSES = {
    LOAD: replace(LOAD, effects=_ORDERED),
    STORE: replace(STORE, effects=replace(_ORDERED, may_not_return=True)),
}
ALLOCA = Operation(_alloca, replace(NONE, reads=State.REGISTERS), _alloca_scope, makes_poison=never)
ATOMIC = Operation(_atomic, _ORDERED, Scope.LANE, approximate=True)

OPERATIONS: dict[str, Operation] = {
    "load": LOAD,
    "store": STORE,
    "getelementptr": lanewise(_get_element_pointer),
    "address": Operation(unmodelled, NONE, Scope.BLOCK, approximate=True),
    "addrspacecast": replace(lanewise(_address_space_cast), scope=_cast_scope, spreads_poison=False),
    "alloca": ALLOCA,
    "atomicrmw": ATOMIC,
    "cmpxchg": ATOMIC,
}
