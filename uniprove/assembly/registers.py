"""What each register holds, as a statement is read from top to bottom. All hold integers."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from uniprove.assembly.builder import Builder, number, value_of
from uniprove.assembly.constraints import Operand, UnreadableError, quoted
from uniprove.ir.model import Constant, Undefined, Value
from uniprove.ir.types import Type, integer

# Whether the compiler may give an output the register of an input.
Sharing = Callable[[Operand, Operand], bool]


def width_of(of: Type) -> int:
    if not (of.bits or (of.kind == "vector" and of.scalar.kind != "pointer")):
        raise UnreadableError(f"an operand of type {of}")
    return of.bits or of.count * of.scalar.bits


class Registers:
    def __init__(self, builder: Builder, operands: Sequence[Operand], may_share: Sharing) -> None:
        self.builder, self._may_share = builder, may_share
        self.operands = {operand.name: operand for operand in operands}
        self.widths = {operand.name: width_of(operand.type) for operand in operands}
        self.values = {operand.name: self._input(operand.given) for operand in operands if operand.given}
        self.inputs = list(self.values.values())
        self.sets_flags = False  # such as a carry, which outlasts the statement
        self._written: list[Operand] = []

    def read(self, name: str) -> Value:
        operand = self.operands.get(name)
        for output in self._written if operand and not operand.is_output else ():
            if operand and not output.is_early_clobber and self._may_share(output, operand):
                raise UnreadableError(f"a write of {quoted(output.name)} that may overwrite {quoted(name)}")
        return self.define(name)

    def define(self, name: str) -> Value:
        if name not in self.values:
            self.values[name] = self.builder.garbage(self.width(name))
        return self.values[name]

    def write(self, name: str, value: Value) -> None:
        if value.type.bits != self.width(name):
            raise UnreadableError(f"{value.type.bits} bits written to {quoted(name)}")
        if operand := self.operands.get(name):
            if not operand.is_output:
                raise UnreadableError(f"a write to the input {quoted(name)}")
            self._written.append(operand)
        self.values[name] = value

    def width(self, name: str) -> int:
        if name not in self.widths:
            raise UnreadableError(quoted(name))
        return self.widths[name]

    def results(self) -> list[Value]:
        return [self._output(operand) for operand in self.operands.values() if operand.is_output]

    def _input(self, given: Value) -> Value:
        width = width_of(given.type)
        if (bits := value_of(given)) is not None:
            return number(bits, width)
        if isinstance(given, Constant) and all(isinstance(it, Undefined) for it in given.elements):
            return self.builder.garbage(width)  # nothing is put in its register
        scalar = self.builder.emit(integer(width), "bitcast", given) if given.type.members else given
        return self.builder.emit(integer(width), "asm.input", scalar)

    def _output(self, operand: Operand) -> Value:
        value, width = self.values.get(operand.name), width_of(operand.type)
        if value is None or value.type.bits < width:
            raise UnreadableError(f"no value for {quoted(operand.name)}")
        value = self.builder.resize(value, width)
        if operand.type.kind == "int":
            return value
        return self.builder.emit(
            operand.type, "inttoptr" if operand.type.kind == "pointer" else "bitcast", value
        )
