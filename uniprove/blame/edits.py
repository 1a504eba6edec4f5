"""The ways to make a module smaller. They work on text as `opt` prints it, with every value named.

An edit need not keep the meaning, nor even give valid IR: the reducer tries it and sees.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from uniprove.blame.subject import Subject
from uniprove.frontend.call_graph import CallGraph
from uniprove.frontend.llvm.tokens import Tokens
from uniprove.ir.graph import users_among
from uniprove.ir.model import Instruction, Value, is_local, name_of

_LOCAL = re.compile(r'%(?:[-\w$.]+|"[^"]*")')
_LOOSE_END = re.compile(r"^(?:@|![a-z]|module asm ).*\n", re.MULTILINE)
_ATTACHMENT = re.compile(r",? ![a-z][\w.]* !\d+")
_LARGE_OPERAND = re.compile(r"(?<=, i32 )\d\d+(?=[,)])")  # of a call, where it is often a mere hint
# The target stays, since the report is about one GPU.
_STRING_ATTRIBUTE = re.compile(r' "(?!target-)[^"]*"(?:="[^"]*")?(?=[^\n]* \}$)', re.MULTILINE)


@dataclass(frozen=True)
class Edit:
    span: tuple[int, int]
    text: str = ""  # in place of the span
    argument: str = ""  # that the function gains
    renamed: tuple[str, str] | None = None  # the uses of one value become those of another
    returning: str = ""  # the function's new result type


@dataclass(frozen=True)
class Reduction:
    edits: Callable[[Subject], Iterator[Edit]]
    tidy: str = "adce"  # the function passes that remove what its edits leave unused


def edited(subject: Subject, edits: Sequence[Edit]) -> str:
    text, (start, stop) = subject.module.source.text, _parameter_list(subject)
    if gained := ", ".join(edit.argument for edit in edits if edit.argument):
        edits = [*edits, Edit((stop, stop), gained if start == stop else f", {gained}")]
    for new in [edit.returning for edit in edits if edit.returning]:
        name = text.index(" @", subject.function.span[0])
        edits = [*edits, Edit((name - len(subject.function.return_type.text), name), new)]
    for edit in sorted(edits, key=lambda edit: edit.span, reverse=True):
        text = text[: edit.span[0]] + edit.text + text[edit.span[1] :]
    renamed = dict(edit.renamed for edit in edits if edit.renamed)

    def final(name: str) -> str:
        return final(renamed[name]) if name in renamed else name

    if not renamed:
        return text
    end = text.index("\n}", start)
    return text[:start] + _LOCAL.sub(lambda name: final(name[0]), text[start:end]) + text[end:]


def _other_functions(subject: Subject) -> Iterator[Edit]:
    needed = CallGraph(subject.module.definitions).with_callees(subject.function)
    return (Edit(function.span) for function in subject.module.definitions if function not in needed)


def _matches(pattern: re.Pattern[str], subject: Subject) -> Iterator[Edit]:
    return (Edit(found.span()) for found in pattern.finditer(subject.module.source.text))


def _unused_results(subject: Subject) -> Iterator[Edit]:
    """After `adce`, these are the stores and the other effects."""
    users = users_among(subject.function.instructions())
    return (Edit(i.span) for i in _body(subject) if i not in users)


def _branches(outcome: str, subject: Subject) -> Iterator[Edit]:
    for block in subject.function.blocks:
        branch = block.terminator
        if branch.opcode in ("br", "switch") and branch.operands and is_local(branch.operands[0]):
            written = subject.module.source.text[slice(*branch.span)]
            constant = outcome if branch.opcode == "br" else str(int(outcome == "true"))
            yield Edit(branch.span, written.replace(name_of(branch.operands[0]), constant, 1))


def _as_arguments(attributes: str, subject: Subject) -> Iterator[Edit]:
    if "inreg" in attributes and subject.function.is_kernel:
        return  # its arguments are uniform anyway
    for instruction in _body(subject):
        if instruction.name and instruction.type.leaves and instruction.opcode != "alloca":
            yield Edit(instruction.span, argument=f"{instruction.type} {attributes} {instruction.name}")


def _bypasses(position: int, subject: Subject) -> Iterator[Edit]:
    for instruction in _body(subject):
        alike = [v for v in instruction.operands if is_local(v) and v.type == instruction.type]
        if instruction.opcode != "phi" and len(alike) > position:
            yield Edit(instruction.span, renamed=(instruction.name, name_of(alike[position])))


def _earlier_result(position: int, subject: Subject) -> Iterator[Edit]:
    """The function returns an operand of what it returned, whatever type that has."""
    match [block.terminator for block in subject.function.blocks if block.terminator.opcode == "ret"]:
        case [Instruction(operands=[Instruction() as result]) as ret] if result.opcode != "phi":
            for value in _parts(result)[position : position + 1]:
                yield Edit(ret.span, f"ret {value.type} {name_of(value)}", returning=str(value.type))


def _parts(result: Instruction) -> list[Value]:
    """Its operands or, for a struct that is put together, its members."""
    first = result.operands[0] if result.opcode == "insertvalue" else None
    if isinstance(first, Instruction) and first.opcode == "insertvalue":
        return [*_parts(first), *filter(is_local, result.operands[1:])]
    return list(filter(is_local, result.operands))


def _as_constants(number: int, subject: Subject) -> Iterator[Edit]:
    for instruction in _body(subject):
        if instruction.type.kind == "int":
            yield Edit(instruction.span, renamed=(instruction.name, str(number)))


def _unused_arguments(subject: Subject) -> Iterator[Edit]:
    users, arguments = users_among(subject.function.instructions()), subject.function.arguments
    start, stop = _parameter_list(subject)
    # Each parameter ends with its name.
    rest, kept = subject.module.source.text[start:stop] + ", ", []
    for argument in arguments:
        written, _, rest = rest.partition(f" {argument.name}, ")
        kept += [f"{written} {argument.name}"] if argument in users else []
    if len(kept) < len(arguments):
        yield Edit((start, stop), ", ".join(kept))


def _large_numbers(subject: Subject) -> Iterator[Edit]:
    found = _LARGE_OPERAND.finditer(subject.module.source.text, *subject.function.span)
    return (Edit(number.span(), "0") for number in found)


def _nothing(subject: Subject) -> Iterator[Edit]:
    yield Edit((0, 0))


def _body(subject: Subject) -> list[Instruction]:
    return [instruction for block in subject.function.blocks for instruction in block.instructions[:-1]]


def _parameter_list(subject: Subject) -> tuple[int, int]:
    """What stands between the parentheses."""
    source, start = subject.module.source, subject.function.span[0]
    tokens = Tokens(source, source.text, start, source.text.index("\n", start))
    opening = next(index for index, token in enumerate(tokens.items) if token.startswith("@")) + 1
    first, last = tokens.span(opening, tokens.after(opening))
    return first + 1, last - 1


# Those that remove most come first.
REDUCTIONS = (
    Reduction(_other_functions, "verify"),
    Reduction(partial(_matches, _LOOSE_END), "verify"),
    *(Reduction(partial(_earlier_result, position)) for position in range(5)),
    Reduction(_unused_results),
    # Either pass folds a constant branch, and either may also make the wrong fold, which loses the fault.
    *(
        Reduction(partial(_branches, outcome), f"{folder},adce")
        for folder in ("simplifycfg", "sccp")
        for outcome in ("true", "false")
    ),
    Reduction(_nothing, "simplifycfg,adce"),
    Reduction(partial(_as_arguments, "noundef")),
    Reduction(partial(_as_arguments, "inreg noundef")),
    Reduction(partial(_bypasses, 0)),
    Reduction(partial(_bypasses, 1)),
    Reduction(partial(_as_constants, 1)),
    Reduction(_unused_arguments, "verify"),
    Reduction(partial(_matches, _ATTACHMENT), "verify"),
    Reduction(partial(_matches, _STRING_ATTRIBUTE), "verify"),
    Reduction(_large_numbers, "verify"),
)
