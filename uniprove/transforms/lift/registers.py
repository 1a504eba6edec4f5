"""What each register holds, dword by dword, at the instruction that is being lifted."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from uniprove.ir.machine import (
    MachineFunction,
    MachineInstruction,
    Operand,
    Register,
    RegisterClass,
    Symbol,
    UnliftableError,
    is_vector_unit,
    register_class,
    units_of,
)
from uniprove.ir.model import Block, Value
from uniprove.semantics.machine.builder import DWORD, Bits, Emitter, constant
from uniprove.semantics.machine.opaque import STACK_MARKERS
from uniprove.transforms.lift.inputs import Inputs
from uniprove.transforms.lift.regions import Regions
from uniprove.transforms.lift.scalars import Definition, Piece, Pieces, Scalars

Dword = (
    Value | Piece
)  # of a vector register, or of a scalar one. A 16-bit register is one with a high half of 0

_PART = re.compile(r"(?:(sub\d+(?:_sub\d+)*)_?)?(lo16|hi16)?")
_CLOBBERED = "*"  # a key of the physical registers: those that are not listed no longer hold their inputs
STACK_POINTERS = ("$sgpr32", "$sgpr33", "$sp_reg", "$fp_reg")


class MalformedError(UnliftableError):
    """The machine IR is at fault, or the wave size that was given for it."""


@cache
def part_of(subregister: str) -> tuple[int, int, str]:
    """The first dword, how many there are, and the half if it is one."""
    if not (match := _PART.fullmatch(subregister)):
        raise UnliftableError(f"the subregister {subregister}")
    dwords = [int(it[3:]) for it in (match[1] or "sub0").split("_")]
    return dwords[0], len(dwords), match[2] or ""


class Registers:
    def __init__(
        self, machine: MachineFunction, regions: Regions, scalars: Scalars, inputs: Inputs, emitter: Emitter
    ) -> None:
        self._machine, self._regions, self._scalars, self._inputs = machine, regions, scalars, inputs
        self._flow, self._at = regions.flow, emitter.at
        self._entry = self.block = regions.flow.order[0]
        self.exec_is_known = True  # not so before a SI_END_CF
        self._virtual: dict[str, tuple[Block, Sequence[Dword]]] = {}
        self._physical: dict[Block, dict[str, Dword | None]] = {}  # None: no one value reaches here
        self._live_ins: dict[str, Dword] = {}
        self._undefined: dict[tuple[str, int], Dword] = {}
        self.stack_descriptor = units_of(str(machine.info.get("scratchRSrcReg", "$private_rsrc_reg"))) or ()

    def enter(self, block: Block) -> None:
        states = [self._physical[origin] for origin in self._flow.entering(block)] or [{}]
        self.block, state = block, dict(states[0])
        for other in states[1:]:
            state |= {unit: None for unit in (*state, *other) if state.get(unit, 0) != other.get(unit, 0)}
        self._physical[block], self._exec = state, Definition(block, [], vote=constant(1, 1))
        if loop := self._flow.headed_by(block):
            for inner in self._flow.order[loop.start : loop.stop]:
                for instruction in self._regions.written[inner].instructions:
                    self.clobber(instruction)

    def clobber(self, instruction: MachineInstruction) -> None:
        """Forgets the physical registers that it writes."""
        state = self._physical[self.block]
        if instruction.opcode == "SI_CALL":
            state |= {unit: None for unit in (*state, _CLOBBERED) if not self._is_reserved(unit)}
        for register in (*instruction.results, *instruction.implicit_defs):
            for unit in () if register.is_virtual else units_of(register.name) or ():
                is_marked = instruction.opcode in STACK_MARKERS and unit in STACK_POINTERS
                if not (is_marked or unit in self.stack_descriptor):
                    state[unit] = None

    def forget(self, unit: str) -> None:
        self._physical[self.block][unit] = None

    def _is_reserved(self, unit: str) -> bool:
        return unit in self.stack_descriptor or unit in STACK_POINTERS or unit.startswith("$src_")

    def class_of(self, register: Register) -> RegisterClass:
        if not register.is_virtual:
            units = self._units(register)
            return RegisterClass(not is_vector_unit(units[0]), 32 * len(units))
        name = self._machine.classes[register.name]
        if not (found := register_class(name)):
            raise UnliftableError(f"the register class {name}")
        if not register.subregister:
            return found
        _, count, half = part_of(register.subregister)
        return RegisterClass(found.is_scalar, 16 if half else 32 * count)

    def _units(self, register: Register) -> tuple[str, ...]:
        if not (units := units_of(register.name)) or register.subregister:
            raise UnliftableError(f"the register {register.name}")
        return units[: self._scalars.wave // 32] if register.name == "$vcc" else units

    # Reading.

    def held(self, register: Register, block: Block | None = None) -> Sequence[Dword]:
        """At the end of `block`, for a phi's operand."""
        block = block or self.block
        if register.is_undef and register.name == "$scc":
            raise UnliftableError("a read of an undefined SCC")
        if register.is_undef:
            return self.undefined(register)
        if not register.is_virtual:
            return [self._unit(unit) for unit in self._units(register)]
        home, dwords = self._virtual.get(register.name, (None, ()))
        if home is None or not (home is block or self._flow.dominates(home, block)):
            raise MalformedError(f"{register.name} is not defined on every path to this use")
        if not register.subregister:
            return dwords
        first, count, half = part_of(register.subregister)
        if first + count > len(dwords):
            raise MalformedError(f"{register.name} has no {register.subregister}")
        if not half:
            return dwords[first : first + count]
        word = Bits(self._at(block), self.value(dwords[first], block))
        value = (word >> 16 if half == "hi16" else word & 0xFFFF).value
        return (
            self._scalars.define(Definition(block, [value])) if isinstance(dwords[first], Piece) else [value]
        )

    def _unit(self, unit: str) -> Dword:
        if unit in ("$exec_lo", "$exec_hi"):
            self.need_exec("a read of exec")
            lanes = self._scalars.define(self._exec)
            if unit == "$exec_hi" and len(lanes) == 1:
                return self.undefined(Register(unit))[0]
            return lanes[unit == "$exec_hi"]
        state = self._physical[self.block]
        is_input = unit not in state and (_CLOBBERED not in state or self._is_reserved(unit))
        if is_input and unit != "$scc":
            if unit not in self._live_ins:
                self._live_ins[unit] = self._dword(self._inputs.register(unit), not is_vector_unit(unit))
            return self._live_ins[unit]
        if (found := state.get(unit)) is None:
            raise UnliftableError(f"a read of {unit} that no single write reaches")
        return found

    def _dword(self, value: Value, is_scalar: bool) -> Dword:
        return self._scalars.define(Definition(self._entry, [value]))[0] if is_scalar else value

    def undefined(self, register: Register) -> list[Dword]:
        kind = self.class_of(register)
        opcode = f"machine.undefined.{'scalar' if kind.is_scalar else 'vector'}"
        name = register.name + register.subregister
        for n in range(kind.dwords):
            if (name, n) not in self._undefined:
                value = self._at(self._entry).pure(DWORD, opcode, predicate=f"IMPLICIT_DEF {name}.{n}")
                self._undefined[name, n] = self._dword(value, kind.is_scalar)
        return [self._undefined[name, n] for n in range(kind.dwords)]

    def need_exec(self, what: str) -> None:
        if not self.exec_is_known:
            raise UnliftableError(f"{what} in {self.block.name}, where exec is 0 or not yet restored")

    def value(self, dword: Dword, block: Block | None = None) -> Value:
        return self._scalars.word(dword, block or self.block) if isinstance(dword, Piece) else dword

    def words(self, operand: Operand, block: Block | None = None) -> list[Value]:
        if isinstance(operand, Register):
            return [self.value(dword, block) for dword in self.held(operand, block)]
        if isinstance(operand, int):
            return [constant(operand)]
        if not isinstance(operand, Symbol):
            raise UnliftableError("the address of a block")
        name = f"{operand.text} {self._machine.stack.get(operand.text, '')}".rstrip()
        return [self._at(self._entry).pure(DWORD, "machine.function", predicate=name)]

    def number(self, operand: Operand, bits: int) -> Value:
        if isinstance(operand, int):
            return constant(operand, bits)
        if len(words := self.words(operand)) != bits // 32:
            raise UnliftableError(f"an operand of {32 * len(words)} bits for one of {bits}")
        return self._at(self.block).join(words)

    def pieces(self, operand: Operand, block: Block | None = None) -> Pieces:
        """Of a scalar register, or of an immediate as wide as a lane mask."""
        if isinstance(operand, int):
            words = self._at(self.block).split(constant(operand, self._scalars.wave))
            return self._scalars.define(Definition(self._entry, words))
        if not isinstance(operand, Register):
            return self._scalars.define(Definition(self._entry, self.words(operand)))
        found = tuple(it for it in self.held(operand, block) if isinstance(it, Piece))
        if not found:
            raise UnliftableError(f"{operand.name} is not a scalar register, where one is needed")
        return found

    def bit(self, operand: Operand) -> Value:
        mask = self.pieces(operand)
        self.need_mask(32 * len(mask))
        return self._scalars.bit(mask, self.block)

    def need_mask(self, bits: int) -> None:
        if bits != self._scalars.wave:
            cause = f"this lane mask has {bits} bits, but the wave has {self._scalars.wave} lanes"
            advice = f"; if the code is for wave{bits}, give --wave {bits} and a GPU that has it"
            raise MalformedError(cause + advice * (bits in (32, 64)))

    # Writing.

    def write(self, register: Register, dwords: Sequence[Dword]) -> None:
        kind = self.class_of(register)
        if len(dwords) != kind.dwords:
            raise UnliftableError(f"a write of {32 * len(dwords)} bits to {register.name}")
        if register.is_virtual:
            self._virtual[register.name] = self.block, dwords
        elif register.name.startswith("$exec"):
            raise UnliftableError("a write of exec, as in a waterfall loop")
        else:
            for unit, dword in zip(self._units(register), dwords, strict=True):
                if unit not in self.stack_descriptor:
                    self._physical[self.block][unit] = dword
                elif dword != self._unit(unit):  # a call writes it, but with what it holds
                    raise UnliftableError("a change to the descriptor of the stack")

    def write_values(self, register: Register, words: list[Value]) -> None:
        """They must be uniform if it is scalar."""
        kind = self.class_of(register)
        if kind.is_scalar:
            self.write(register, self._scalars.define(Definition(self.block, words)))
        elif kind.bits == 16:
            self.write(register, [(Bits(self._at(self.block), word) & 0xFFFF).value for word in words])
        else:
            self.write(register, words)

    def write_mask(self, register: Register, vote: Value) -> None:
        kind = self.class_of(register)
        if not kind.is_scalar:
            raise UnliftableError(f"a lane mask in {register.name}")
        self.need_mask(kind.bits)
        self.write(register, self._scalars.define(Definition(self.block, [], vote=vote)))
