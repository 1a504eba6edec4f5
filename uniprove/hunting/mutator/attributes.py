"""Adds and drops attributes of functions, arguments, results, calls and declarations, and metadata."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from random import Random

from uniprove.hunting.mutator.draft import (
    ID_READ,
    VALUE_TYPE,
    Draft,
    Edit,
    callee_of,
    matched,
    name_of,
    type_of,
)

_MEMORY = (
    *("none", "read", "write", "readwrite", "argmem: read", "argmem: readwrite"),
    *(
        "inaccessiblemem: readwrite",
        "argmem: readwrite, inaccessiblemem: readwrite",
        "read, argmem: readwrite",
    ),
)
_BEHAVIOUR = ("convergent", "willreturn", "nounwind", "speculatable", "noreturn")
_RANGES = ((0, 2), (0, 4), (0, 32), (0, 64), (0, 256), (1, 0), (0, -(2**31)))
_POINTER = ("nonnull", "align 4", "align 16", "align 64", "dereferenceable(4)")
_POINTER_ARGUMENT = ("readonly", "writeonly", "readnone")
_FLOAT_CLASSES = ("nan", "inf", "zero", "nan inf", "ninf nnorm nsub nzero")
_PROMISE = re.compile(
    r" (?:(?:noundef|nonnull|readonly|writeonly|readnone|willreturn|nounwind|speculatable|noreturn)\b"
    r"|(?<!, )align \d+|(?:range|nofpclass|memory|dereferenceable)\(.*?\))"
    r"|, !(?:range|noundef|nonnull|align|invariant\.load) !\d+"
)

_Place = tuple[str, Callable[[str], None]]  # a line, and a function that replaces it


def _definition(draft: Draft) -> list[_Place]:
    return [(draft.header, partial(setattr, draft, "header"))]


def _calls(draft: Draft) -> list[_Place]:
    calls = draft.instructions(r"\bcall [^@]*@")
    return [(line, partial(draft.blocks[label].__setitem__, row)) for label, row, line in calls]


def _declarations(draft: Draft) -> list[_Place]:
    """Of the function's callees. LLVM resets the attributes of an intrinsic's."""
    called = {callee_of(line) for line, _ in _calls(draft)}
    return [
        (lines[row], partial(lines.__setitem__, row))
        for lines, row in draft.outside(r"declare [^@]*@(?!llvm\.)[\w.$]+\(")
        if matched(r"@([\w.$]+)", lines[row])[1] in called
    ]


def _signature(draft: Draft, rng: Random) -> _Place:
    """The line of the definition, a call or a declaration."""
    calls = _calls(draft)
    if rng.random() < 0.8:  # reads of ids are everywhere, and would take most of the edits
        calls = [call for call in calls if not re.search(ID_READ, call[0])]
    return rng.choice(
        rng.choice([each for each in (_definition(draft), calls, calls, _declarations(draft)) if each])
    )


def _argument_span(line: str) -> tuple[int, int]:
    start, depth = line.index("(", line.index("@")), 0
    for end in range(start, len(line)):
        depth += (line[end] == "(") - (line[end] == ")")
        if not depth:
            break
    return start, end + 1


def _with_function_attribute(line: str, attribute: str) -> str:
    end = _argument_span(line)[1]
    end += len(matched(r"( (local_)?unnamed_addr)?", line[end:])[0])
    return f"{line[:end]} {attribute}{line[end:]}"


def add_memory_attribute(draft: Draft, rng: Random) -> bool | None:
    line, replace = _signature(draft, rng)
    effects = rng.choice(_MEMORY)
    line = re.sub(r" memory\(.*?\)", "", draft.expanded(line))
    replace(_with_function_attribute(line, f"memory({effects})"))
    return effects == "readwrite"


def add_function_attribute(draft: Draft, rng: Random) -> bool | None:
    line, replace = _signature(draft, rng)
    attribute = rng.choice(_BEHAVIOUR)
    if attribute in draft.expanded(line):
        return None
    replace(_with_function_attribute(line, attribute))
    return attribute == "convergent"


def _value_attribute(type_: str, rng: Random, line: str, of_pointer: Sequence[str] = _POINTER) -> str | None:
    """One that the line lacks, since the second of a kind would replace the first."""
    if type_.startswith("ptr"):
        choices = list(of_pointer)
    elif re.fullmatch(r"i(32|64)", type_):
        choices = ["range({} {}, {})".format(type_, *bounds) for bounds in _RANGES]
    else:
        choices = [f"nofpclass({classes})" for classes in _FLOAT_CLASSES if type_[0] in "hfd"]
    attribute = rng.choice(choices) if choices and rng.random() < 0.7 else "noundef"
    return None if matched(r"\w+", attribute)[0] in line else attribute


def add_argument_attribute(draft: Draft, rng: Random) -> bool | None:
    line, replace = _signature(draft, rng)
    start, end = _argument_span(line)
    arguments = list(
        re.compile(rf"(?<=[(,]) ?({VALUE_TYPE})(?= [^\d-]| -?\d+\)?$|[,)])").finditer(line, start, end)
    )
    if not arguments:
        return None
    argument = rng.choice(arguments)
    present = line[argument.end() :].partition("%")[0]
    if not (attribute := _value_attribute(argument[1], rng, present, _POINTER + _POINTER_ARGUMENT)):
        return None
    replace(f"{line[: argument.end()]} {attribute}{line[argument.end() :]}")
    return False


def add_result_attribute(draft: Draft, rng: Random) -> bool | None:
    line, replace = _signature(draft, rng)
    result = re.search(rf"({VALUE_TYPE}) @", line[: line.index("@") + 1])
    if not (result and (attribute := _value_attribute(result[1], rng, line[: result.start()]))):
        return None
    replace(f"{line[: result.start()]}{attribute} {line[result.start() :]}")
    return False


def add_metadata(draft: Draft, rng: Random) -> bool | None:
    sites = [site for site in draft.instructions(r"\b(load|call) ") if name_of(site[2]) and type_of(site[2])]
    if not sites:
        return None
    label, row, line = rng.choice(sites)
    type_, nodes = type_of(line), dict[str, str]()
    if "= load " in line:
        nodes = {"noundef": "", "invariant.load": ""}
        if type_.startswith("ptr"):
            nodes |= {"nonnull": "", "align": "i64 16"}
    if re.fullmatch(r"i(32|64)", type_):
        nodes["range"] = ", ".join(f"{type_} {bound}" for bound in rng.choice(_RANGES))
    if not nodes or f"!{(kind := rng.choice(list(nodes)))} " in line:
        return None
    number = 1 + max(map(int, re.findall(r"(?m)^!(\d+) =", draft.text())), default=-1)
    draft.blocks[label][row] = f"{line}, !{kind} !{number}"
    draft.after += [f"!{number} = !{{{nodes[kind]}}}", ""]
    return False


def change_alignment(draft: Draft, rng: Random) -> bool | None:
    if not (sites := draft.instructions(r"^(store|\S+ = load) (?!atomic).*, align \d+")):
        return None
    label, row, line = rng.choice(sites)
    old, new = int(matched(r", align (\d+)", line)[1]), rng.choice((1, 2, 8, 16))
    draft.blocks[label][row] = line.replace(f", align {old}", f", align {new}")
    return new < old


def drop_attribute(draft: Draft, rng: Random) -> bool | None:
    loads = draft.instructions("= load .*!")
    places: list[_Place] = [
        _signature(draft, rng),
        *((line, partial(draft.blocks[at].__setitem__, row)) for at, row, line in loads),
    ]
    line, replace = rng.choice(places)
    line = draft.expanded(line)
    if not (promises := list(_PROMISE.finditer(line))):
        return None
    promise = rng.choice(promises)
    replace(line[: promise.start()] + line[promise.end() :])
    return True


def drop_convergent(draft: Draft, rng: Random) -> bool | None:
    line, replace = _signature(draft, rng)
    if " convergent" not in draft.expanded(line):
        return None
    replace(draft.expanded(line).replace(" convergent", ""))
    return False


EDITS: tuple[Edit, ...] = (
    *[add_memory_attribute] * 4,
    *[add_function_attribute, add_argument_attribute, drop_attribute] * 2,
    *(add_result_attribute, add_metadata, change_alignment, drop_convergent),
)
