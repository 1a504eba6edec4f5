"""Reads the blocks of a function."""

from __future__ import annotations

import re

from uniprove.errors import InputError
from uniprove.frontend.llvm.attributes import check_attributes
from uniprove.frontend.llvm.context import Context, UnfamiliarError
from uniprove.frontend.llvm.instructions import InstructionReader
from uniprove.frontend.llvm.names import symbol_name
from uniprove.frontend.llvm.opcodes import CALL_MARKERS, OPCODES, TERMINATORS, UNMODELLED_TERMINATORS
from uniprove.frontend.llvm.outline import check_directives
from uniprove.frontend.llvm.scope import UNKNOWN_TYPE, Scope
from uniprove.frontend.llvm.tokens import END, Tokens, is_word
from uniprove.ir.graph import predecessors_of
from uniprove.ir.model import Block, Function, Instruction, Module, hidden_intrinsic
from uniprove.ir.types import VOID

MAX_INSTRUCTIONS = 2_000_000

_CONTINUATIONS = frozenset({"to", "unwind", "cleanup", "catch", "filter", "label", ",", "["})  # on a new line
_ENDS_A_BLOCK = TERMINATORS | UNMODELLED_TERMINATORS
_NEVER_AN_OPERAND = _ENDS_A_BLOCK | CALL_MARKERS | {"call", "load", "store", "fence", "atomicrmw", "cmpxchg"}
_LABELS = r"\[( label %( ,)?)* \]"
_ENDINGS = {  # of the instructions that have no meaning here, so that none loses a successor
    **{"invoke": "to label % unwind label %", "callbr": f"to label % {_LABELS}"},
    **dict.fromkeys(("catchswitch", "cleanupret"), "(within|from) .* unwind (to caller|label %)"),
    **dict.fromkeys(("va_arg", "landingpad", "catchpad", "cleanuppad"), ".+"),
    **{"catchret": "from % to label %", "indirectbr": f", {_LABELS}"},
}


class BodyReader:
    def __init__(self, context: Context, function: Function, tokens: Tokens) -> None:
        """`tokens` holds what is between the braces."""
        self.context = context
        self.function = function
        self.tokens = tokens
        self.scope = Scope(tokens, context.constants, function.arguments)
        self.instructions = InstructionReader(context, self.scope, function.return_type)
        self._incomplete: list[Instruction] = []  # those that use a value before its definition
        self._count = 0

    def read(self) -> None:
        tokens, blocks = self.tokens, self.function.blocks
        while not blocks or tokens.peek() not in (END, "uselistorder"):
            start = tokens.at
            label = "%" + tokens.take()[:-1] if tokens.peek()[1:][-1:] == ":" else ""
            blocks.append(self.scope.define_block(label, start))
            while not self.step(blocks[-1]):
                pass
        check_directives(tokens.source, tokens.text, *tokens.span(tokens.at, len(tokens.items) - 1))
        self.scope.resolve(self._incomplete)

    def step(self, block: Block) -> bool:
        """Read one instruction, and say whether it ends its block."""
        tokens, scope = self.tokens, self.scope
        items, forward, start = tokens.items, scope.forward, tokens.at
        token, name = items[start], ""
        if token[:1] == "%" and items[start + 1] == "=":
            name, tokens.at = token, start + 2
        elif token.startswith("#dbg_") and items[start + 1] == "(":
            tokens.at = tokens.after(start + 1)
            tokens.check_words(start, tokens.at)
            return False
        elif self._at_block_end():
            raise tokens.error(f"block '%{block.name}' does not end with a terminator", max(0, start - 1))
        opcode_at, awaited = tokens.at, len(forward)
        if items[opcode_at] not in OPCODES and not is_word(items[opcode_at]):
            raise tokens.expected("an instruction")
        try:
            instruction = self.instructions.read()
            last = tokens.at + (items[tokens.at] == ",")
            is_attached = last > tokens.at or not (items[last] in OPCODES or tokens.starts_line(last))
            if is_attached and is_word(items[last]):
                tokens.unfamiliar("part of this instruction", last)
                raise UnfamiliarError(f"{instruction.opcode} with an unfamiliar word")
        except UnfamiliarError as unfamiliar:
            del forward[awaited:]
            instruction = self._unmodelled(str(unfamiliar), opcode_at, named=bool(name))
        if items[tokens.at] == ",":
            self._attachments(instruction)
        ends = items[opcode_at] in _ENDS_A_BLOCK
        if instruction.blocks and not ends and instruction.opcode != "phi":
            tokens.unfamiliar("terminator", opcode_at)
            if not (ends := self._at_block_end()):  # what follows would be cut off from the entry
                raise tokens.error("an instruction that names a block must end its own", opcode_at)
        if instruction.callee.startswith("llvm.dbg.") and instruction.type is VOID and not name:
            return False
        if instruction.type is not VOID:
            scope.define_value(name, instruction, start)
        elif name:
            raise tokens.error(f"'{name}' names an instruction that has no result", start)
        if len(forward) > awaited:
            self._incomplete.append(instruction)
        instruction.block, instruction.span = block, tokens.span(start, tokens.at)
        block.instructions.append(instruction)
        self._count += 1
        if self._count > MAX_INSTRUCTIONS:
            raise tokens.error(f"a function may have at most {MAX_INSTRUCTIONS:,} instructions")
        return ends

    def _at_block_end(self) -> bool:
        return self.tokens.peek()[-1:] in (END, ":")

    def _attachments(self, instruction: Instruction) -> None:
        tokens, metadata = self.tokens, self.context.metadata
        while tokens.accept(","):
            start, kind = tokens.at, metadata.kind(tokens)
            if kind == "!dbg":
                instruction.debug = metadata.reference(tokens)
            elif kind == "!DIAssignID":
                metadata.reference(tokens)
            elif kind == "!range" and instruction.opcode not in ("load", "call", "unmodelled"):
                raise tokens.error("only a load or a call can have '!range'", start)
            else:
                found = metadata.attached(tokens, kind)
                check_attributes(tokens, found, instruction.type, start)
                instruction.attributes = {**instruction.attributes, **found}

    def _unmodelled(self, what: str, start: int, *, named: bool) -> Instruction:
        """Step over an instruction of unknown syntax, and keep the values, blocks and groups it names."""
        tokens, scope, context, items = self.tokens, self.scope, self.context, self.tokens.items
        types, opcode, read, blocks = context.types, items[start], tokens.at, []
        tokens.at, stop = start, self._unmodelled_stop()
        if opcode not in OPCODES:
            first_type = next((n for n in range(start, stop) if types.starts(tokens, n)), start)
            is_plain = named and first_type > start and items[read] not in OPCODES
            tokens.unfamiliar("instruction", start, tolerated=is_plain)
        else:
            tokens.check_words(read, stop)
            ending = " ".join("%" if token[0] == "%" else token for token in items[read:stop])
            if not re.fullmatch(_ENDINGS.get(opcode, ".*" if tokens.is_newer else ""), ending):
                raise tokens.error(f"this is not how '{opcode}' ends", read)
        instruction = Instruction(UNKNOWN_TYPE if named else VOID, "", "unmodelled", [], predicate=what)
        attributes = {"text": " ".join(t for t in items[start:stop] if t[0] not in "%#")}
        context.constants.mention(tokens, start, stop)
        while tokens.at < stop:
            token = tokens.peek()
            if token == "blockaddress":
                tokens.at = tokens.after_arguments(tokens.at)
            elif token[0] == "@" and symbol_name(token).startswith("llvm."):
                instruction.operands.append(hidden_intrinsic(symbol_name(tokens.take())))
            elif token[0] == "@" and (f := context.module.functions.get(symbol_name(token))):
                attributes[tokens.take()] = repr([f.attributes, f.return_attributes, *f.arguments])
            elif token in context.attributes.groups:
                attributes |= context.attributes.groups[tokens.take()]
            elif token[0] == "%" and tokens.peek(-1) == "label":
                blocks.append(scope.block())
            elif token[0] == "%" and (token in scope.values or token not in types.names):
                instruction.operands.append(scope.value(UNKNOWN_TYPE))
            else:
                tokens.at += 1
        instruction.blocks, instruction.attributes = tuple(blocks), attributes
        return instruction

    def _unmodelled_stop(self) -> int:
        tokens, items, index = self.tokens, self.tokens.items, self.tokens.at
        while (token := items[index]) != END and token not in _NEVER_AN_OPERAND:
            if token[-1] == ":" or token.startswith("#dbg_") or (token[0] == "%" and items[index + 1] == "="):
                break
            if token == "," and items[index + 1][:1] == "!" and items[index + 2][:1] == "!":
                break
            if tokens.starts_line(index) and token not in _CONTINUATIONS and items[index - 1] != ",":
                break
            index = tokens.after(index)
        return index


def check_edges(function: Function, module: Module) -> None:
    """Phis must come first in their block, with one value for each of its predecessors."""
    predecessors = predecessors_of(function.blocks)
    for block in predecessors[function.blocks[0]]:
        raise InputError("nothing may branch to the entry block", module.place(block.terminator))
    for block, expected in predecessors.items():
        at_top = True
        for instruction in block.instructions:
            if instruction.opcode != "phi":
                at_top = False
            elif block is function.blocks[0]:
                raise InputError("the entry block cannot have a phi", module.place(instruction))
            elif not at_top:
                raise InputError("a phi must come before the rest of its block", module.place(instruction))
            elif cause := _phi_fault(instruction, expected):
                raise InputError(cause, module.place(instruction))


def _phi_fault(phi: Instruction, predecessors: dict[Block, None]) -> str:
    incoming = dict(zip(phi.blocks, phi.operands, strict=True))
    for block, value in zip(phi.blocks, phi.operands, strict=True):
        if block not in predecessors:
            return f"this phi names '%{block.name}', which does not branch here"
        if value is not incoming[block]:
            return f"this phi has two values for '%{block.name}'"
    for block in predecessors:
        if block not in incoming:
            return f"this phi has no value for its predecessor '%{block.name}'"
    return ""
