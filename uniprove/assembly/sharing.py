"""Whether an output may be in the register of an input. Unless it is an early clobber, LLVM allows that."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from uniprove.assembly.builder import value_of
from uniprove.assembly.constraints import Operand
from uniprove.ir.graph import closure
from uniprove.ir.model import Function, Instruction, Value
from uniprove.ir.targets import Family

_MOVES = frozenset(
    {
        "phi",
        "copy",
        "freeze",
        "bitcast",
        "ptrtoint",
        "inttoptr",
        "addrspacecast",
        "extractvalue",
        "insertvalue",
    }
)


class Copies:
    """The values of a function that copies connect, and that the coalescer may give one register."""

    def __init__(self, function: Function) -> None:
        self._function = function

    def may_share(self, family: Family, call: Instruction, output: Operand, input_: Operand) -> bool:
        assert input_.given
        if family == "amd" and not output.given:  # PTX's registers are virtual, and never reused
            return (output.code, input_.code) != ("s", "v")  # an `s` input may be in a vector register
        # Any two values may be found equal, and then have one register.
        if output.given and None in (value_of(output.given), value_of(input_.given)):
            return True
        return _key(input_.given) in closure([_key(call)], self._neighbours.__getitem__)

    @cached_property
    def _neighbours(self) -> dict[object, list[object]]:
        found = defaultdict[object, list[object]](list)
        for instruction in self._function.instructions():
            for source in map(_key, _copied(instruction)):
                found[instruction].append(source)
                found[source].append(instruction)
        return found


def _copied(instruction: Instruction) -> Sequence[Value]:
    if not instruction.is_assembly:
        return instruction.operands if instruction.opcode in _MOVES else ()
    codes = (code for code in instruction.attributes["constraints"].split(",") if code[:1] not in "=~")
    return [value for code, value in zip(codes, instruction.operands, strict=False) if code.isdecimal()]


def _key(value: Value) -> object:
    """Equal constants are loaded once."""
    return value if (bits := value_of(value)) is None else (bits, value.type.bits)
