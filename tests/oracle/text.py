"""Reads LLVM text that has one instruction a line, integer and pointer types, and no quoted names."""

import re
from dataclasses import dataclass, field
from functools import cache

_TYPE = r"(?:\bi\d+\b|\bptr\b(?: addrspace\(\d+\))?)"
_VALUE = r"(?:%[\w.]+|-?\d+|true|false|poison|undef|null)"
_TYPED = re.compile(rf"({_TYPE})(?: (?:noundef|inreg|noalias|readonly))* ({_VALUE})")
_FLAGS = {"nuw", "nsw", "exact", "disjoint", "nneg", "samesign"}


@dataclass
class Instruction:
    name: str  # with its %, or empty
    opcode: str  # for a call, the callee
    flags: set[str]
    type: str  # of the result
    operands: list[tuple[str, str]]  # (type, value)
    labels: list[str]  # successors, or a phi's predecessors
    detail: str  # a comparison's predicate, or the element type of an address
    text: str


@dataclass
class Function:
    name: str
    parameters: list[tuple[str, str]]
    blocks: dict[str, list[Instruction]] = field(default_factory=dict)


@cache
def bits(type_):
    if type_.startswith("i"):
        return int(type_[1:])
    return 32 if type_ in ("ptr addrspace(3)", "ptr addrspace(5)") else 64


def parse(text):
    """The module's definitions, by name."""
    functions, function, block = {}, None, None
    for raw in text.splitlines():
        line = raw.partition(";")[0].strip()
        if header := re.match(r"define [^@]*@([\w.]+)\((.*)", line):
            function = functions[header[1]] = Function(header[1], _TYPED.findall(header[2]))
            block = None
        elif line == "}":
            function = None
        elif function and line.endswith(":"):
            block = function.blocks[line[:-1]] = []
        elif function and line:
            if block is None:
                block = function.blocks["entry"] = []
            block.append(_instruction(line))
    return functions


def _instruction(line):
    name, body = re.fullmatch(r"(?:(%[\w.]+) = )?(?:tail )?(.*?)(?:, align \d+)?(?:, !.*)?", line).groups("")
    opcode, *words = body.split()
    types, operands = re.findall(_TYPE, body), _TYPED.findall(body)
    type_, labels, detail = types[0] if types else "void", re.findall(r"label %([\w.]+)", body), ""
    if opcode == "call":
        opcode = re.search(r"@([\w.]+)", body)[1]
    elif opcode == "phi":
        edges = re.findall(rf"\[ *({_VALUE}), %([\w.]+) *\]", body)
        operands, labels = [(type_, value) for value, _ in edges], [label for _, label in edges]
    elif opcode == "getelementptr":
        type_, detail = operands[0][0], types[0]
    elif opcode == "alloca":
        type_ = "ptr addrspace(5)"
    elif opcode == "select" or " to " in body:
        type_ = types[-1]
    elif second := re.search(rf", ({_VALUE})$", body):
        operands.append((type_, second[1]))
        if opcode == "icmp":
            type_, detail = "i1", next(word for word in words if word not in _FLAGS)
    return Instruction(name, opcode, _FLAGS.intersection(words), type_, operands, labels, detail, line)
