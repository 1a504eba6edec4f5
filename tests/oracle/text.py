"""Reads LLVM text as the generators and `opt` write it: no quoted names, structs or vector arithmetic."""

import math
import re
import struct
from dataclasses import dataclass, field
from functools import cache

_TYPE = re.compile(r"i\d+|ptr( addrspace\(\d+\))?|float|void|[<\[]\d+ x .*")
_FLAGS = {"nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "volatile"}
_LITERALS = {"true": "1", "false": "0", "null": "0", "zeroinitializer": "0"}
_CALLEE = re.compile(r"@([\w.]+)\((.*)\)")


@dataclass
class Attributes:
    """Each is a word such as `nounwind` or `range(i32 0, 4)`. Metadata is spelt as the like attribute."""

    function: list[str] = field(default_factory=list)
    result: list[str] = field(default_factory=list)
    operands: list[list[str]] = field(default_factory=list)


@dataclass
class Instruction:
    name: str  # with its %, or empty
    opcode: str  # for a call, the callee
    flags: set[str]
    type: str  # of the result, or of what is stored
    operands: list[tuple[str, str]]  # (type, value)
    labels: list[str]  # successors, or a phi's predecessors
    detail: str  # a predicate, an atomic's operation, or the element type of an address
    text: str
    attributes: Attributes
    is_call: bool = False
    alignment: int = 1


@dataclass
class Global:
    constant: bool
    size: int
    data: list[int | None] | None  # its bytes, unless it has no initialiser or `undef`


@dataclass
class Function:
    name: str
    parameters: list[tuple[str, str]]
    attributes: Attributes
    is_kernel: bool
    module: "Module" = field(repr=False)
    blocks: dict[str, list[Instruction]] = field(default_factory=dict)


@dataclass
class Module:
    declarations: dict[str, Function] = field(default_factory=dict)
    globals: dict[str, Global] = field(default_factory=dict)

    def attributes_of(self, instruction):
        """Its own, and its callee's. LLVM ignores those that an intrinsic is declared with."""
        declared = self.declarations.get(instruction.opcode)
        if declared and not instruction.opcode.startswith("llvm."):
            return [instruction.attributes, declared.attributes]
        return [instruction.attributes]


@cache
def bits(type_):
    if sequence := re.fullmatch(r"[<\[](\d+) x (.*).", type_):
        return int(sequence[1]) * bits(sequence[2])
    if type_.startswith("i"):
        return int(type_[1:])
    return 32 if type_ in ("float", "ptr addrspace(3)", "ptr addrspace(5)") else 64


def element(type_):
    return re.fullmatch(r"\[\d+ x (.*)\]", type_)[1]


def parse(text):
    """The module's definitions, by name."""
    functions, function, module = {}, None, Module()
    for line in _lines(text):
        if line.startswith(("define ", "declare ")):
            function = _function(line, module)
            (functions if line.startswith("define ") else module.declarations)[function.name] = function
        elif line.startswith("@"):
            module.globals[line.split()[0]] = _global(line)
        elif line == "}":
            function = None
        elif function and function.name in functions:
            if line.endswith(":"):
                function.blocks[line[:-1]] = []
            else:
                label = next(reversed(function.blocks), "entry")
                function.blocks.setdefault(label, []).append(_instruction(line))
    return functions


def _lines(text):
    """One line for each instruction, with attribute groups and metadata written where they are used."""
    text = re.sub(r";.*", "", text)
    text = re.sub(r"(?m)^ *switch [^\]]*\]", lambda switch: " ".join(switch[0].split()), text)
    text = re.sub(r"\balign (\d+)", r"align(\1)", text)
    groups = dict(re.findall(r"(?m)^attributes (#\d+) = \{(.*)\}", text))
    nodes = dict(re.findall(r"(?m)^(!\d+) = (?:distinct )?!\{(.*)\}", text))
    for line in text.splitlines():
        line = re.sub(r"#\d+", lambda group: groups[group[0]], line)
        line = re.sub(r"(![a-z][\w.]*) (!\d+)", lambda use: f"{use[1]}({nodes.get(use[2], '')})", line)
        if line.strip():
            yield line.strip()


def _split(text, separator):
    """Splits where no bracket is open."""
    pieces, depth = [""], 0
    for token in re.findall(r'"[^"]*"|[^"()<>\[\], ]+|.', text):
        depth += (token in "(<[") - (token in ")>]")
        if token == separator and not depth:
            pieces.append("")
        else:
            pieces[-1] += token
    return [piece.strip() for piece in pieces if piece.strip()]


def _around_type(text):
    """The words before the first type, that type, and the words after it."""
    words = _split(text, " ")
    for n, word in enumerate(words):
        if _TYPE.fullmatch(word):
            end = n + 1 + (word == "ptr" and "".join(words[n + 1 :]).startswith("addrspace("))
            return words[:n], " ".join(words[n:end]), words[end:]
    raise NotImplementedError(text)


def _operand(text):
    _, type_, words = _around_type(text)
    return type_, _value(type_, words)


def _value(type_, words):
    """A name, `poison`, `undef`, a number, or `@global+offset`. Any attributes come before it in `words`."""
    last = words[-1]
    if last[0] == "(" and "getelementptr" in words:
        held, base, *indices = _split(last[1:-1], ",")
        name, _, offset = _operand(base)[1].partition("+")
        steps = zip(strides(held, len(indices)), indices, strict=True)
        return f"{name}+{int(offset or 0) + sum(size * int(index.split()[1]) for size, index in steps)}"
    if last[0] == "(" and "addrspacecast" in words:
        return _operand(last[1:-1].rpartition(" to ")[0])[1]
    if last[0] in "(<":
        raise NotImplementedError(" ".join(words))
    if type_ == "float" and last[-1].isalnum() and last[0] in "-0123456789":
        return str(_float_bits(last))
    return _LITERALS.get(last, last)


def strides(type_, count):
    """How many bytes one step of each index of a `getelementptr` moves."""
    return [math.ceil(bits(type_) / 8), *(strides(element(type_), count - 1) if count > 1 else ())]


def _float_bits(literal):
    wide = int(literal, 16) if literal.startswith("0x") else None
    if wide and wide >> 52 & 0x7FF == 0x7FF:  # a conversion would quieten a NaN
        return wide >> 63 << 31 | 0xFF << 23 | wide >> 29 & 0x7FFFFF
    number = float(literal) if wide is None else struct.unpack("<d", wide.to_bytes(8, "little"))[0]
    return int.from_bytes(struct.pack("<f", number), "little")


def _signature(text):
    """The name, result type, arguments and attributes of a call, a definition or a declaration."""
    words = _split(text, " ")
    at = next(n for n, word in enumerate(words) if _CALLEE.fullmatch(word))
    name, listed = _CALLEE.fullmatch(words[at]).groups()
    result, type_, _ = _around_type(" ".join(words[:at]))
    arguments = _split(listed, ",")
    attributes = Attributes(words[at + 1 :], result, [_around_type(each)[2] for each in arguments])
    return name, type_, arguments, attributes


def _function(line, module):
    name, _, arguments, attributes = _signature(line)
    parameters = [_operand(each) for each in arguments] if line.startswith("define ") else []
    is_kernel = bool({"amdgpu_kernel", "ptx_kernel"}.intersection(attributes.result))
    return Function(name, parameters, attributes, is_kernel, module)


def _global(line):
    before, type_, initialiser = _around_type(_split(line, ",")[0])
    size, data = bits(type_) // 8, None
    if initialiser and initialiser[0] != "undef":
        [first, *_] = initialiser
        listed = _split(first[1:-1], ",") if first[0] == "[" else [f"{type_} {first}"]
        data = [
            None if value == "poison" else int(value) >> shift & 255
            for held, value in map(_operand, listed)
            for shift in range(0, bits(held), 8)
        ]
    return Global("constant" in before, size, data)


def _instruction(line):
    name, body = re.fullmatch(r"(?:(%[-\w.]+) = )?(?:tail )?(.*)", line).groups("")
    pieces = _split(body, ",")
    metadata = [re.sub(r"\bi\d+ |^!|\(\)", "", piece) for piece in pieces if piece[0] == "!"]
    alignment = next((int(piece[6:-1]) for piece in pieces if piece.startswith("align(")), 1)
    pieces = [piece for piece in pieces if not piece.startswith(("!", "align("))]
    opcode, labels = pieces[0].split()[0], re.findall(r"label %([-\w.]+)", body)
    if opcode == "call":
        callee, type_, arguments, attributes = _signature(pieces[0])
        attributes.result += metadata
        operands = list(map(_operand, arguments))
        return Instruction(name, callee, set(), type_, operands, [], "", line, attributes, is_call=True)
    if opcode == "unreachable" or pieces[0].startswith(("br label", "ret void")):
        return Instruction(name, opcode, set(), "void", [], labels, "", line, Attributes())
    before, type_, after = _around_type(pieces[0])
    detail = next((word for word in before[1:] if word not in _FLAGS), "")
    if opcode == "phi":
        edges = [_split(edge[1:-1], ",") for edge in (*after, *pieces[1:])]
        operands = [_operand(f"{type_} {value}") for value, _ in edges]
        labels = [label[1:] for _, label in edges]
    elif opcode == "alloca":
        type_, operands = "ptr addrspace(5)", []
    else:
        type_, operands, detail = _plain(opcode, pieces, type_, detail)
    flags, attributes = _FLAGS.intersection(before), Attributes(result=metadata)
    return Instruction(
        name, opcode, flags, type_, operands, labels, detail, line, attributes, False, alignment
    )


def _plain(opcode, pieces, type_, detail):
    """The result type, operands and detail of an instruction whose first type is `type_`."""
    if opcode in ("load", "store", "atomicrmw"):
        pieces[-1] = re.sub(
            r"( syncscope\S+)? (unordered|monotonic|acquire|release|acq_rel|seq_cst)$", "", pieces[-1]
        )
        operands = list(map(_operand, pieces[opcode == "load" :]))
        return operands[1][0] if opcode == "atomicrmw" else type_, operands, detail
    if opcode == "getelementptr":
        operands = list(map(_operand, pieces[1:]))
        return operands[0][0], operands, type_
    if opcode in ("br", "switch"):
        cases = re.findall(r"(i\d+) (-?\w+), label", ", ".join(pieces[1:]))
        return "void", [_operand(pieces[0]), *(_operand(" ".join(case)) for case in cases)], ""
    if opcode == "select":
        operands = list(map(_operand, pieces))
        return operands[1][0], operands, ""
    if len(pieces) == 1 and " to " in pieces[0]:
        operand, _, result = pieces[0].rpartition(" to ")
        return result, [_operand(operand)], ""
    operands = [_operand(pieces[0]), *(_operand(f"{type_} {piece}") for piece in pieces[1:])]
    return "i1" if opcode == "icmp" else type_, operands, detail
