"""The `body` of a machine function: blocks, instructions and operands."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from uniprove.errors import InputError, Source
from uniprove.ir.machine import (
    Label,
    MachineBlock,
    MachineFunction,
    MachineInstruction,
    Operand,
    Register,
    Symbol,
)

_LINE = re.compile(r"\S[^\r\n]*")
_QUOTED = r'"[^"]*"|`[^`]*`'
_COMMENT = re.compile(rf"({_QUOTED})|;.*|/\*.*?\*/")
_BLOCK = re.compile(r"(bb\.\d+)\b.*:")
_LABEL = re.compile(r"%(bb\.\d+)")
_INSTRUCTION = re.compile(
    r"(?:(?P<results>[a-z%$][^=\"]*?)\s*=\s*)?(?:[a-z][a-z-]*\s+)*(?P<opcode>[A-Z]\w*)(?:\s+(?P<rest>.*))?"
)
_OPERAND = re.compile(rf"(?:{_QUOTED}|\((?:[^()]|\([^()]*\))*\)|[^,])+")
_REGISTER = re.compile(
    r"(?P<flags>(?:[a-z][a-z-]*\s+)*)(?P<name>[%$][\w$-]+)(?:\.(?P<part>\w+))?(?::(?P<kind>\w+))?\s*(?:\(.*\))?"
)
_NOT_A_REGISTER = re.compile(r"%(subreg|stack|fixed-stack|const|jump-table|ir|ir-block)\.")
_STACK_OBJECT = re.compile(r"%(?:fixed-)?stack\.\d+")
_NUMBER = re.compile(r"-?\d+")
_ANNOTATION = re.compile(r"(?:^|,)\s*(?:debug-location|debug-instr-number|pcsections)\b.*")
_NO_CODE = ("DBG_", "CFI_INSTRUCTION")


class _Parsed(NamedTuple):
    operand: Operand
    flags: frozenset[str] = frozenset()
    kind: str = ""  # the register class that it states


def read_body(source: Source, start: int, end: int, function: MachineFunction) -> None:
    """Fills in the function's blocks, and the classes that its operands state."""
    names = set[str]()
    for found in _LINE.finditer(source.text, start, end):
        line = found[0]
        if ";" in line or "/*" in line:
            line = _COMMENT.sub(lambda comment: comment[1] or " " * len(comment[0]), line)
        line = line.rstrip()
        if not line or line == "}" or line[0] == "#":
            continue
        if heading := _BLOCK.fullmatch(line):
            if heading[1] in names:
                raise InputError(f"{heading[1]} is defined twice", source.place(found.start()))
            names.add(heading[1])
            function.blocks.append(MachineBlock(heading[1]))
        elif not function.blocks:
            raise InputError("expected a block, such as `bb.0:`", source.place(found.start()))
        elif line.startswith("successors:"):
            block = function.blocks[-1]
            block.successors = (*(block.successors or ()), *_LABEL.findall(line))
        elif not line.startswith(("liveins:", *_NO_CODE)):
            function.blocks[-1].instructions.append(_instruction(source, line, found.start(), function))


def _instruction(source: Source, line: str, start: int, function: MachineFunction) -> MachineInstruction:
    code, _, memory = line.partition(" ::")
    match = _INSTRUCTION.fullmatch(code.strip().removesuffix("{").rstrip())
    if not match:
        raise InputError("expected a machine instruction", source.place(start))
    results: list[Register] = []
    operands: list[Operand] = []
    implicit_defs: list[Register] = []
    implicit_uses: list[Register] = []
    defined = _split(match["results"] or "")
    for position, text in enumerate([*defined, *_split(match["rest"] or "")]):
        operand, flags, kind = _operand(text)
        if not isinstance(operand, Register):
            if position < len(defined):
                raise InputError(f"expected a register before `=`, not `{text.strip()}`", source.place(start))
            operands.append(operand)
            continue
        if kind:
            function.classes[operand.name] = kind
        if position < len(defined) or "def" in flags:
            results.append(operand)
        elif "implicit-def" in flags:
            implicit_defs.append(operand)
        elif "implicit" in flags:
            implicit_uses.append(operand)
        else:
            operands.append(operand)
    parts = tuple(results), tuple(operands), tuple(implicit_defs), tuple(implicit_uses)
    return MachineInstruction(match["opcode"], *parts, memory, (start, start + len(code.rstrip())))


def _split(text: str) -> list[str]:
    if "debug-" in text or "pcsections" in text:
        text = _ANNOTATION.sub("", text)
    if "(" in text or '"' in text:
        return _OPERAND.findall(text)
    return text.split(",") if text else []


@lru_cache(maxsize=1 << 14)
def _operand(text: str) -> _Parsed:
    text = text.strip()
    if _NUMBER.fullmatch(text):
        return _Parsed(int(text))
    if label := _LABEL.match(text):
        return _Parsed(Label(label[1]))
    if stack := _STACK_OBJECT.match(text):
        return _Parsed(Symbol(stack[0]))
    if _NOT_A_REGISTER.match(text) or not (match := _REGISTER.fullmatch(text)):
        return _Parsed(Symbol(text))
    flags = frozenset(match["flags"].split())
    return _Parsed(Register(match["name"], match["part"] or "", "undef" in flags), flags, match["kind"] or "")
