"""A short cut through function bodies that have one instruction on each line, as LLVM prints them.

Few lines of a module differ in more than their local names. So a line with gaps for its names, its form, goes
to `BodyReader` once, and each line of that form is a copy. A body in which anything does not fit, such as a
mistake, is left for `BodyReader` to read in place.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from uniprove.errors import InputError, Source
from uniprove.frontend.llvm.body import MAX_INSTRUCTIONS, BodyReader
from uniprove.frontend.llvm.context import Context
from uniprove.frontend.llvm.opcodes import TERMINATORS
from uniprove.frontend.llvm.scope import Numbering
from uniprove.frontend.llvm.tokens import END, Tokens, has_stray_word
from uniprove.ir.model import Argument, Block, Constant, Function, Instruction
from uniprove.ir.types import Type

_GAP = "\0"  # no input holds this character
_NAME = re.compile(r"(%[-A-Za-z0-9_$.]++)")
_NAME_OR_LOCATION = re.compile(r"(%[-A-Za-z0-9_$.]++|!(?<=!dbg !)[0-9]++)")
_IS_COMMON = re.compile(r"[-\w\s\0.,+=*()\[\]<>{}]*+(?:!dbg \0\s*)?", re.ASCII).fullmatch
_SWITCH = re.compile(r'\n *switch [^\n"]*\[\r?\n[^\]"]*\]')
_LABEL_OR_BLANK = re.compile(r"\s*+(?:([-A-Za-z0-9_$.]++):\s*+)?")
_DEBUG_RECORD = re.compile(r'\s*+#dbg_\w+\((?:[^"()<\[{]++|\([^"()<\[{]*+\)|<[\w ]++>)*+\)\s*+')


class _IrregularError(Exception):
    """The short cut does not apply."""


@dataclass(slots=True)
class Form:
    """Gaps are numbered within their line. If there is a result, its name is the first."""

    model: Instruction
    gaps: int
    operands: list[tuple[int, int, Type]]  # for each that is local: its position, its gap and its type
    labels: list[int]  # the gap of each block
    location: int | None  # the gap of its `!dbg` node
    trailing: int  # the length of the space after the instruction


# An instruction that still lacks operands or blocks, and where its names start among those of the body.
_Copy = tuple[Instruction, Form, int]
_Values = dict[str, Argument | Instruction]  # by name


class FormReader:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._forms: dict[str, Form] = {}
        self._common = context.types.layout.commons.forms
        self._returns: dict[tuple[str, Type], Form] = {}  # whether a `ret` fits depends on its function

    def read(self, function: Function, body: str, offset: int) -> bool:
        """Give a function its blocks, if the short cut applies. `body` is what stands between the braces."""
        if "switch" in body:
            body = _SWITCH.sub(lambda switch: "\n" + switch[0][1:].replace("\n", " "), body)
        names, gapped = self._take_names(body)
        try:
            _require(len(gapped) <= MAX_INSTRUCTIONS)
            values: _Values = {argument.name: argument for argument in function.arguments}
            blocks, waiting = self._copy(function, body.split("\n"), gapped, names, offset, values)
            _connect(values, blocks, waiting, names)
        except (_IrregularError, InputError):
            return False
        function.blocks = blocks
        return True

    def _take_names(self, body: str) -> tuple[list[str], list[str]]:
        """The local names and debug locations, and the lines with gaps for them. The names of types stay."""
        parts = (_NAME_OR_LOCATION if "!dbg" in body else _NAME).split(body)
        names, types = parts[1::2], self._context.types.names
        if types.isdisjoint(names):
            return names, _GAP.join(parts[::2]).split("\n")
        parts[1::2] = [name if name in types else _GAP for name in names]
        return [name for name in names if name not in types], "".join(parts).split("\n")

    def _copy(
        self,
        function: Function,
        lines: list[str],
        gapped: list[str],
        names: list[str],
        offset: int,
        values: _Values,
    ) -> tuple[list[Block], list[_Copy]]:
        """Adds the results to `values`. Also gives the copies that name a block, or a value yet to come."""
        common, forms, waiting, first = self._common, self._forms, [], 0
        blocks: list[Block] = []
        block = None  # the one that still lacks its terminator
        for line, text in zip(lines, gapped, strict=True):
            start, offset = offset, offset + len(line) + 1
            form = common.get(text) or forms.get(text)
            if form is None and (heading := _LABEL_OR_BLANK.fullmatch(text)):
                if heading[1]:
                    _require(block is None)
                    blocks.append(block := Block(heading[1]))
                continue
            if block is None:
                _require(not blocks)
                blocks.append(block := Block(Numbering(function.arguments).name("")[1:]))
            if form is None and _DEBUG_RECORD.fullmatch(text) and not has_stray_word(text):
                first += text.count(_GAP)
                continue
            if form is None:
                returned = function.return_type
                form = self._returns.get((text, returned)) or self._learn(text, returned)
            copy = form.model.copy(block)
            is_connected = not form.labels
            for position, gap, of in form.operands:
                if (value := values.get(names[first + gap])) is not None and value.type is of:
                    copy.operands[position] = value
                else:
                    is_connected = False
            if not is_connected:
                waiting.append((copy, form, first))
            if copy.name:
                copy.name = names[first]
                if values.setdefault(copy.name, copy) is not copy:
                    raise _IrregularError
            copy.span = start + copy.span[0], offset - 1 - form.trailing
            if form.location is not None:
                copy.debug = names[first + form.location]
                _require(copy.debug[0] == "!")
            block.instructions.append(copy)
            first += form.gaps
            if copy.opcode in TERMINATORS:
                block = None
        _require(bool(blocks) and block is None)
        return blocks, waiting

    def _learn(self, text: str, return_type: Type) -> Form:
        """Read a line that has a name of its own in each gap, and see where each name goes."""
        *pieces, last = text.split(_GAP)
        probes = [f"!{gap}" if piece.endswith("!dbg ") else f"%.{gap}" for gap, piece in enumerate(pieces)]
        line = "".join(map(str.__add__, pieces, probes)) + last
        tokens, block = Tokens(Source("", line), line, 0, len(line)), Block("")
        BodyReader(self._context, Function("", return_type, []), tokens).step(block)
        _require(bool(block.instructions) and tokens.peek() == END)
        model = block.instructions[0]
        _require(model.opcode != "unmodelled" and model.token is None)

        local = {n: v for n, v in enumerate(model.operands) if isinstance(v, Instruction) and v.name}
        labels = [f"%{label.name}" for label in model.blocks]
        used = [*filter(None, (model.name, model.debug)), *(value.name for value in local.values()), *labels]
        _require(sorted(used) == sorted(probes))
        gap_of = {probe: gap for gap, probe in enumerate(probes)}
        form = Form(
            model,
            len(probes),
            [(position, gap_of[value.name], value.type) for position, value in local.items()],
            [gap_of[label] for label in labels],
            gap_of.get(model.debug),
            len(line) - model.span[1],
        )
        if model.opcode == "ret":
            self._returns[text, return_type] = form
        elif _IS_COMMON(text) and all(
            type(v) is Constant or n in local for n, v in enumerate(model.operands)
        ):
            self._common[text] = form
        else:
            self._forms[text] = form
        return form


def _connect(values: _Values, blocks: list[Block], copies: list[_Copy], names: list[str]) -> None:
    """Give each instruction the values and blocks that it names."""
    labels = {f"%{block.name}": block for block in blocks}
    _require(len(labels) == len(blocks) and values.keys().isdisjoint(labels))
    try:
        for copy, form, first in copies:
            for position, gap, of in form.operands:
                value = copy.operands[position] = values[names[first + gap]]
                if value.type is not of:
                    _require(value.type == of)
            if form.labels:
                copy.blocks = tuple([labels[names[first + gap]] for gap in form.labels])
    except KeyError:
        raise _IrregularError from None


def _require(condition: bool) -> None:
    if not condition:
        raise _IrregularError
