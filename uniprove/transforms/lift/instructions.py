"""Lifts the instructions that are neither phis nor control flow."""

from __future__ import annotations

import re
import struct
from collections.abc import Sequence

from uniprove.ir.machine import MachineInstruction, Operand, Register, Symbol, UnliftableError
from uniprove.ir.model import Constant, Value
from uniprove.ir.types import FLAT, VOID, Type, vector
from uniprove.semantics.machine.arithmetic import EXACT, LOGIC, Exact
from uniprove.semantics.machine.builder import BIT, DWORD, Bits, Builder, Emitter, constant, pointer
from uniprove.semantics.machine.opaque import kind_of, mask_source, takes_plain_immediates
from uniprove.transforms.lift.registers import Dword, Registers, part_of
from uniprove.transforms.lift.scalars import Definition, Scalars

_FLAG_REGISTERS = ("$scc", "$vcc", "$vcc_lo")
_AMBIENT = ("$exec", "$exec_lo", "$mode", "$flat_scr")  # no modelled instruction writes the last two
_MASK_LOGIC = re.compile(r"S_([A-Z2]+)_B(32|64)")
_INLINE = {
    int.from_bytes(struct.pack("<d", it), "little", signed=True) for it in (0.5, 1, 2, 4, -0.5, -1, -2, -4)
}
_BITS = {"w": 32, "d": 64}
_ANY_MEMORY = Constant(pointer(FLAT), (0,))  # as an operand, it makes a run doubt what it loads afterwards


def misshapen(instruction: MachineInstruction) -> UnliftableError:
    return UnliftableError(f"{instruction.opcode} with these operands")


def _is_encoded(opcode: str, immediate: int) -> bool:
    """Whether a 64-bit operand gets this very number: inline, or by extending a literal."""
    is_unsigned = re.search(r"_[BU]64(?!.*_I64)", opcode)
    return "PSEUDO" in opcode or -16 <= immediate < 2 ** (32 if is_unsigned else 31) or immediate in _INLINE


def sources_of(instruction: MachineInstruction) -> list[Operand]:
    return [*instruction.operands, *(it for it in instruction.implicit_uses if it.name in _FLAG_REGISTERS)]


def results_of(instruction: MachineInstruction) -> list[Register]:
    return [*instruction.results, *instruction.implicit_defs]


class Instructions:
    def __init__(self, registers: Registers, scalars: Scalars, emitter: Emitter, mode: object) -> None:
        # Float opcodes are known by name, and in another mode they are other functions.
        self._mode = sorted(key for key, it in mode.items() if it != "true") if isinstance(mode, dict) else []
        self.registers, self._scalars, self._emitter = registers, scalars, emitter

    @property
    def builder(self) -> Builder:
        return self._emitter.at(self.registers.block)

    # Moves.

    def copy(self, instruction: MachineInstruction) -> None:
        match results_of(instruction), instruction.operands:
            case [result], [Register() as source] if "$scc" not in (result.name, source.name):
                self._move(result, self._resized(result, source))
            case _:
                raise misshapen(instruction)

    def _resized(self, result: Register, source: Register) -> Sequence[Dword]:
        registers, dwords = self.registers, self.registers.held(source)
        sizes = registers.class_of(source).bits, registers.class_of(result).bits
        if sizes == (16, 32):
            word = self._with_half(registers.undefined(result)[0], dwords[0], "lo16")
            is_scalar = registers.class_of(source).is_scalar and registers.class_of(result).is_scalar
            return self._scalars.define(Definition(registers.block, [word])) if is_scalar else [word]
        return dwords

    def implicit_def(self, instruction: MachineInstruction) -> None:
        for result in results_of(instruction):
            if result.name == "$scc":
                self.registers.clobber(instruction)
            else:
                self.registers.write(result, self.registers.undefined(result))

    def assemble(self, instruction: MachineInstruction) -> None:
        """`REG_SEQUENCE` and `INSERT_SUBREG`."""
        registers, operands = self.registers, list(instruction.operands)
        base = operands.pop(0) if instruction.opcode == "INSERT_SUBREG" and operands else None
        if len(results_of(instruction)) != 1 or len(operands) % 2:
            raise misshapen(instruction)
        [result] = results_of(instruction)
        dwords = list(registers.held(base) if isinstance(base, Register) else registers.undefined(result))
        if sum(it in (Symbol("%subreg.lo16"), Symbol("%subreg.hi16")) for it in operands) == 2:
            dwords[0] = constant(0)
        for source, index in zip(operands[::2], operands[1::2], strict=True):
            if not (isinstance(source, Register) and isinstance(index, Symbol)):
                raise misshapen(instruction)
            (first, count, half), given = part_of(index.text.removeprefix("%subreg.")), registers.held(source)
            if len(given) != count or first + count > len(dwords):
                raise misshapen(instruction)
            dwords[first : first + count] = (
                [self._with_half(dwords[first], given[0], half)] if half else given
            )
        self._move(result, dwords)

    def _with_half(self, whole: Dword, half: Dword, which: str) -> Value:
        old, new = (Bits(self.builder, self.registers.value(it)) for it in (whole, half))
        return (old & 0xFFFF | new << 16 if which == "hi16" else old & ~0xFFFF | new & 0xFFFF).value

    def _move(self, result: Register, dwords: Sequence[Dword]) -> None:
        registers = self.registers
        if not registers.class_of(result).is_scalar:
            registers.need_exec(f"a write of {result.name}")
            registers.write_values(result, [registers.value(dword) for dword in dwords])
        elif all(isinstance(dword, tuple) for dword in dwords):
            registers.write(result, dwords)
        else:
            raise UnliftableError(f"a copy from a vector register to the scalar {result.name}")

    # Arithmetic.

    def compute(self, instruction: MachineInstruction) -> None:
        opcode, registers = instruction.opcode, self.registers
        sources, results, row = sources_of(instruction), results_of(instruction), EXACT.get(opcode)
        if not opcode.startswith("S"):
            registers.need_exec(opcode)
        elif any(
            isinstance(it, Register) and not registers.class_of(it).is_scalar for it in (*sources, *results)
        ):
            raise misshapen(instruction)
        if row is None:
            return self._uninterpreted(instruction, mask_source(opcode), results)
        if (len(sources), len(results)) != (len(row.sources), len(row.results)):
            raise misshapen(instruction)
        mask = row.sources.index("m") if "m" in row.sources else None
        if any(letter == "0" and source != 0 for letter, source in zip(row.sources, sources, strict=True)):
            return self._uninterpreted(instruction, mask, results)
        if opcode.startswith("S_MOV") and isinstance(sources[0], Register):
            return self.copy(instruction)
        return self._exact(instruction, row)

    def _exact(self, instruction: MachineInstruction, row: Exact) -> None:
        registers, builder, results = self.registers, self.builder, results_of(instruction)
        pairs = list(zip(row.sources, sources_of(instruction), strict=True))
        wide = (it for letter, it in pairs if letter == "d" or (letter == "m" and self._scalars.wave == 64))
        if not all(_is_encoded(instruction.opcode, it) for it in wide if isinstance(it, int)):
            raise UnliftableError(f"a literal of {instruction.opcode} that 32 bits do not hold")
        inputs = [Bits(builder, self._source(letter, source)) for letter, source in pairs if letter != "0"]
        found = row.meaning(*inputs)
        values = [it.value for it in (found if isinstance(found, tuple) else [found])]
        if row.results.endswith("?"):
            self._uninterpreted(instruction, None, results[-1:])
        mask = self._as_mask(instruction, values[0])
        for letter, result, value in zip(row.results, results, values, strict=False):
            is_scalar = registers.class_of(result).is_scalar
            if (letter == "c") != (result.name == "$scc") or (
                letter in _BITS and is_scalar != instruction.opcode.startswith("S_")
            ):
                raise misshapen(instruction)
            if letter == "m":
                registers.write_mask(result, value)
            elif mask and letter in _BITS:
                registers.write(result, self._scalars.define(mask))
            elif mask and mask.vote:
                lanes = Bits(builder, builder.ballot(mask.vote, self._scalars.wave))
                registers.write_values(result, [lanes.compare("ne", 0).value])
            else:
                registers.write_values(result, builder.split(value))

    def _source(self, letter: str, source: Operand) -> Value:
        if (letter == "c") != (isinstance(source, Register) and source.name == "$scc"):
            raise UnliftableError("SCC in the place of another operand, or the reverse")
        return (
            self.registers.bit(source)
            if letter == "m"
            else self.registers.number(source, _BITS.get(letter, 32))
        )

    def _as_mask(self, instruction: MachineInstruction, value: Value) -> Definition | None:
        """The result of logic that is as wide as a lane mask, with how it was made."""
        match, registers, scalars = _MASK_LOGIC.fullmatch(instruction.opcode), self.registers, self._scalars
        if not match or int(match[2]) != scalars.wave or match[1] not in (*LOGIC, "CSELECT"):
            return None
        block, words = registers.block, self.builder.split(value)
        inputs = [registers.pieces(it) for it in instruction.operands]
        if match[1] == "CSELECT":
            return Definition(block, words, choice=registers.number(Register("$scc"), 32), inputs=inputs)
        # Then only active lanes can have a 1, and what the other operand holds for the rest is of no account.
        is_ballot = match[1] == "AND" and any(scalars.is_ballot_of(it, block) for it in inputs)
        if is_ballot and registers.exec_is_known:
            vote = self.builder.binary("and", *(scalars.bit(it, block) for it in inputs))
            return Definition(block, [], vote=vote)
        return Definition(block, words, logic=LOGIC[match[1]], inputs=inputs)

    def _uninterpreted(
        self, instruction: MachineInstruction, mask: int | None, results: list[Register]
    ) -> None:
        registers, builder, opcode = self.registers, self.builder, instruction.opcode
        sources = sources_of(instruction)
        if mask is not None and mask >= len(sources):
            raise misshapen(instruction)
        name, operands = self.spelled(opcode, sources, mask)
        row = f"machine.{kind_of(opcode) or 'function'}"
        for result in results:
            kind = registers.class_of(result)
            label = f"{name} #{results_of(instruction).index(result)}"
            if result.name == "$scc":
                registers.write_values(result, [builder.pure(BIT, row, *operands, predicate=label)])
            elif kind.is_scalar and not opcode.startswith("S"):
                registers.write_mask(result, builder.pure(BIT, row, *operands, predicate=label))
            else:
                labels = (f"{label}.{n}" for n in range(kind.dwords))
                registers.write_values(
                    result, [builder.pure(DWORD, row, *operands, predicate=it) for it in labels]
                )

    def spelled(
        self, opcode: str, sources: Sequence[Operand], mask: int | None = None
    ) -> tuple[str, list[Value]]:
        """A name that says all but what the registers hold, and those values."""
        parts, operands = [opcode], []
        for position, source in enumerate(sources):
            if position == mask:
                words = [self.registers.bit(source)]
            elif isinstance(source, int) and not (takes_plain_immediates(opcode) and abs(source) < 1 << 32):
                parts.append(str(source))
                continue
            else:
                words = self.registers.words(source)
            parts.append("_" * len(words))
            operands += words
        return " ".join([*parts, *self._mode]), operands

    # What reaches beyond the wave.

    def outside(self, instruction: MachineInstruction, kind: str) -> None:
        registers, builder = self.registers, self.builder
        registers.need_exec(instruction.opcode)
        implicit = [it for it in instruction.implicit_uses if it.name not in _AMBIENT]
        if kind.startswith("image"):
            # A virtual one only keeps a pair aligned, unless it is what the result holds if the load fails.
            sizes = [registers.class_of(it).bits for it in instruction.results]
            implicit = [it for it in implicit if not it.is_virtual or registers.class_of(it).bits in sizes]
        sources = [*instruction.operands, *implicit]
        name, operands = self.spelled(instruction.opcode, sources)
        results = results_of(instruction)
        places = (it.name for it in (*sources, *results) if isinstance(it, Register) and not it.is_virtual)
        name = " ".join([name, *places, *_ordering(instruction.memory)])
        kinds = [registers.class_of(result) for result in results]
        count = sum(it.dwords for it in kinds)
        result_type: Type = vector(DWORD, count) if count else VOID
        operands += [_ANY_MEMORY] * (kind == "effect")
        plain = {"noundef": ""} if count else {}
        made = builder.emit(result_type, f"machine.{kind}", operands, predicate=name, attributes=plain)
        words = [builder.pure(DWORD, "extractelement", made, constant(n)) for n in range(count)]
        registers.clobber(instruction)
        for result, held in zip(results, kinds, strict=True):
            own, words = words[: held.dwords], words[held.dwords :]
            if result.name != "$scc":
                shared = (self._scalars.gathered(it, registers.block) for it in own)
                registers.write_values(result, list(shared) if held.is_scalar else own)


_ORDERING = re.compile(
    r'syncscope\("[^"]*"\)|(?<![\w.%@-])(?:volatile|unordered|monotonic|acquire|release|acq_rel|seq_cst)(?= )'
)


def _ordering(memory: str) -> list[str]:
    return _ORDERING.findall(memory)


def is_ordered(instruction: MachineInstruction) -> bool:
    """Whether its memory operands make it volatile or atomic."""
    return bool(_ordering(instruction.memory))
