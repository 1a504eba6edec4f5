"""What a statement's constraints say of its operands, and its template with those filled in."""

from __future__ import annotations

import re
from dataclasses import dataclass

from uniprove.assembly.builder import value_of
from uniprove.frontend.llvm.names import unescape
from uniprove.ir.model import Instruction, Value
from uniprove.ir.types import Type
from uniprove.terms.word import signed

OPERAND = "¤"  # with its number, it stands for an operand in a register. No assembler takes this character

_IMMEDIATES = frozenset("inI")
_REFERENCE = re.compile(r"\$(?:(\d{1,4})|\{(\d{1,4})\}|(\$)|\{:uid\}|(\{[^}]*\}|.?))")


class UnreadableError(Exception):
    """Says what in a statement is not understood, to follow `inline assembly with`."""


@dataclass(frozen=True)
class Operand:
    name: str
    code: str  # its constraint's letter
    type: Type
    given: Value | None  # an input's value, or that of the input tied to an output
    is_output: bool = False
    is_early_clobber: bool = False


@dataclass(frozen=True)
class Constraints:
    operands: list[Operand]  # those in registers, outputs first
    spellings: list[str]  # of every operand, by its number
    clobbers: list[str]

    @property
    def outputs(self) -> list[Operand]:
        return [operand for operand in self.operands if operand.is_output]


def read_constraints(call: Instruction) -> Constraints:
    parts = list(filter(None, call.attributes["constraints"].split(",")))
    outputs = [part for part in parts if part[0] == "="]
    inputs = [part for part in parts if part[0] not in "=~"]
    types = call.type.members if len(outputs) > 1 else () if call.type.kind == "void" else (call.type,)
    if odd := next((part for part in outputs + inputs if "*" in part or "|" in part), ""):
        raise UnreadableError(f"the constraint `{odd}`")
    if len(outputs) != len(types) or len(inputs) != len(call.operands) or parts[: len(outputs)] != outputs:
        raise UnreadableError("constraints that do not fit its operands")
    tied = dict(zip(inputs, call.operands, strict=True))
    operands = [
        Operand(f"{OPERAND}{n}", part.lstrip("=&"), of, tied.get(str(n)), True, "&" in part)
        for n, (part, of) in enumerate(zip(outputs, types, strict=True))
    ]
    spellings = [operand.name for operand in operands]
    for code, value in zip(inputs, call.operands, strict=True):
        if code in map(str, range(len(outputs))):
            spellings.append(OPERAND + code)
        elif code in _IMMEDIATES and _is_a_number(value.type) and (bits := value_of(value)) is not None:
            spellings.append(str(signed(bits, value.type.bits)))
        else:
            spellings.append(f"{OPERAND}{len(spellings)}")
            operands.append(Operand(spellings[-1], code, value.type, value))
    return Constraints(operands, spellings, [part.strip("~{}") for part in parts if part[0] == "~"])


def _is_a_number(of: Type) -> bool:
    return of.kind == "int" and 1 < of.bits <= 64  # `true` is printed as 1 or as -1, by the target


def read_template(call: Instruction, constraints: Constraints) -> str:
    def filled(match: re.Match[str]) -> str:
        index = match[1] or match[2]
        if match[4] is not None or (index and int(index) >= len(constraints.spellings)):
            raise UnreadableError(f"`{match[0]}`")
        return constraints.spellings[int(index)] if index else match[3] or "0"

    return _REFERENCE.sub(filled, unescape(call.attributes["asm"]).decode("ascii", "replace"))


def quoted(text: str) -> str:
    """A piece of a filled template, for a message."""
    plain = re.sub(r"(?<=\w)@\d+", "", " ".join(text.split()))  # the number of a register's scope
    return f"`{plain.replace(OPERAND, '%')[:60]}`"
