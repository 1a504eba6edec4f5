"""What the registers hold on entry, and what a kernel's argument segment holds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from uniprove.ir.machine import MachineFunction, UnliftableError, is_vector_unit, units_of
from uniprove.ir.model import Argument, Function, Instruction, Value
from uniprove.ir.types import CONSTANT, Type
from uniprove.semantics.launch_reads import BLOCK_SIZES, DISPATCH_PACKET, IMPLICIT_ARGUMENTS
from uniprove.semantics.machine.builder import DWORD, QWORD, Bits, Builder, constant, pointer

_SEGMENT = "llvm.amdgcn.kernarg.segment.ptr"
_POINTERS = {"kernargSegmentPtr": _SEGMENT, "dispatchPtr": DISPATCH_PACKET}
_IDS = {
    **{f"workItemID{axis}": f"llvm.amdgcn.workitem.id.{axis.lower()}" for axis in "XYZ"},
    **{f"workGroupID{axis}": f"llvm.amdgcn.workgroup.id.{axis.lower()}" for axis in "XYZ"},
}
_PLAIN = {"noundef": ""}


class Inputs:
    """Adds to the function an argument for each input that is read and that the launch does not give."""

    def __init__(
        self,
        machine: MachineFunction,
        function: Function,
        declared: Sequence[Argument] | None,
        entry: Builder,
    ) -> None:
        """`declared` are a kernel's arguments in the IR, if it follows HSA's layout of the segment."""
        self._function, self._entry = function, entry
        self._arguments: dict[str, Argument] = {}
        self._fields: dict[str, list[tuple[str, int, int]]] = {}  # by register: a key, a dword and a mask
        described = machine.info.get("argumentInfo") if function.is_kernel else None
        for key, entry_ in described.items() if isinstance(described, dict) else ():
            if isinstance(entry_, dict) and (key in _POINTERS or key in _IDS):
                for n, unit in enumerate(units_of(str(entry_.get("reg"))) or ()):
                    self._fields.setdefault(unit, []).append((key, n, _number(entry_.get("mask", 0))))
        self._segment: dict[int, tuple[Argument, int]] = {}  # by offset: an argument and its dword
        self._lay_out(declared or ())
        size = _number(machine.info.get("explicitKernArgSize", -1))
        is_stated = declared is not None and size >= len(declared) and all(it < size for it in self._segment)
        self._implicit = _aligned(size, 8) if is_stated else None  # where the implicit arguments start

    def register(self, unit: str) -> Value:
        if unit in self._fields:
            word = Bits(self._entry, constant(0))
            for key, n, mask in self._fields[unit]:
                word |= Bits(self._entry, self._field(key, n)) << max((mask & -mask).bit_length() - 1, 0)
            return word.value
        if self._function.is_kernel and is_vector_unit(unit):  # a kernel's arguments would be uniform
            return self._entry.pure(DWORD, "machine.undefined.vector", predicate=unit)
        return self._argument(unit, DWORD, is_shared=not is_vector_unit(unit))

    def constant_at(self, base: Value, offset: int) -> Value | None:
        """A dword that a scalar load would find, if the launch gives it."""
        called = base.operands[0] if isinstance(base, Instruction) and base.opcode == "ptrtoint" else None
        block = called.callee if isinstance(called, Instruction) and offset >= 0 and offset % 4 == 0 else ""
        if block == _SEGMENT and offset in self._segment:
            argument, n = self._segment[offset]
            return self._words(argument)[n]
        if block == _SEGMENT and (self._implicit is None or offset < self._implicit):
            return self._argument(f"kernarg+{offset}", DWORD, is_shared=True)
        if block == _SEGMENT and self._implicit is not None:
            block, offset = IMPLICIT_ARGUMENTS, offset - self._implicit
        if offset >= BLOCK_SIZES.get(block, offset):
            return None
        return self._entry.pure(DWORD, "machine.launch", predicate=block, indices=(offset,))

    def _field(self, key: str, dword: int) -> Value:
        if key in _IDS:
            return self._entry.call(DWORD, _IDS[key])
        return self._words(self._entry.call(pointer(CONSTANT), _POINTERS[key]))[dword % 2]

    def _words(self, value: Value) -> list[Value]:
        if value.type.kind != "int":
            opcode = "ptrtoint" if value.type.kind == "pointer" else "bitcast"
            value = self._entry.pure(DWORD if value.type.bits == 32 else QWORD, opcode, value)
        return self._entry.split(value)

    def _argument(self, name: str, kind: Type, *, is_shared: bool) -> Argument:
        if name not in self._arguments:
            attributes = _PLAIN | ({"inreg": ""} if is_shared and not self._function.is_kernel else {})
            self._arguments[name] = Argument(kind, name, len(self._arguments), attributes)
            self._function.arguments.append(self._arguments[name])
        return self._arguments[name]

    def _lay_out(self, declared: Sequence[Argument]) -> None:
        """As far as the first whose place is not plain. All keep their names, for `--assume`."""
        offset: int | None = 0
        for written in declared:
            # A number would be taken for a virtual register's.
            name, kind = (
                f"%arg{written.index}" if written.name[1:].isdecimal() else written.name,
                written.type,
            )
            argument = self._argument(name, kind, is_shared=True)
            if (
                offset is None
                or not kind.bits
                or {"byref", "amdgpu-hidden-argument"} & set(written.attributes)
            ):
                offset = None
                continue
            offset = _aligned(offset, kind.align)
            for n in range(kind.bits // 32 if kind.bits in (32, 64) else 0):
                self._segment[offset + 4 * n] = argument, n
            offset += kind.size


def share_arguments(source: Function, target: Function) -> None:
    """Gives each side the inputs that only the other reads, in one order."""
    functions = source, target
    owns = [{it.name: it for it in side.arguments if not it.name.startswith("%")} for side in functions]
    for function, own in zip(functions, owns, strict=True):
        function.arguments = [it for it in function.arguments if it.name not in own]
        for name, it in (owns[0] | owns[1]).items():
            function.arguments.append(own.get(name) or Argument(it.type, name, 0, it.attributes))
        for index, argument in enumerate(function.arguments):
            argument.index = index


def _aligned(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


def _number(text: Any) -> int:
    try:
        return int(str(text), 0)
    except ValueError:
        raise UnliftableError(f"`{text}` for a number in machineFunctionInfo") from None
