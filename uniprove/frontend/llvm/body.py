"""Reads the blocks of a function."""

from __future__ import annotations

from uniprove.errors import InputError
from uniprove.frontend.llvm.context import Context, UnfamiliarError
from uniprove.frontend.llvm.instructions import InstructionReader
from uniprove.frontend.llvm.opcodes import OPCODES, TERMINATORS, UNMODELLED_TERMINATORS
from uniprove.frontend.llvm.scope import UNKNOWN_TYPE, Scope
from uniprove.frontend.llvm.tokens import END, Tokens, is_word, symbol_name
from uniprove.ir.graph import predecessors_of
from uniprove.ir.model import Block, Function, Instruction, Module, hidden_intrinsic
from uniprove.ir.types import VOID

MAX_INSTRUCTIONS = 2_000_000

_CONTINUATIONS = frozenset({"to", "unwind", "cleanup", "catch", "filter"})  # of `invoke` and `landingpad`
_ALIGNED = frozenset({"load", "store", "alloca"})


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
            label = "%" + tokens.take()[:-1] if tokens.peek()[-1:] == ":" else ""
            blocks.append(self.scope.define_block(label, start))
            self.fill(blocks[-1])
        self.scope.resolve(self._incomplete)

    def fill(self, block: Block) -> None:
        """Read instructions up to a terminator."""
        tokens, scope = self.tokens, self.scope
        items, forward = tokens.items, scope.forward
        while True:
            start = tokens.at
            token, name = items[start], ""
            if token[:1] == "%" and items[start + 1] == "=":
                name, tokens.at = token, start + 2
            elif token.startswith("#dbg_"):
                tokens.at = tokens.after_arguments(start)
                continue
            elif self._at_block_end():
                raise tokens.error(f"block '%{block.name}' does not end with a terminator", max(0, start - 1))
            opcode_at, awaited = tokens.at, len(forward)
            if items[opcode_at] not in OPCODES and not is_word(items[opcode_at]):
                raise tokens.expected("an instruction")
            try:
                instruction = self.instructions.read()
                ends = instruction.opcode in TERMINATORS
            except UnfamiliarError as unfamiliar:
                tokens.at = opcode_at
                del forward[awaited:]
                instruction = self._unmodelled(str(unfamiliar), named=bool(name))
                ends = bool(instruction.blocks) or items[opcode_at] in UNMODELLED_TERMINATORS
                ends = ends or (items[opcode_at] not in OPCODES and not name and self._at_block_end())
            if items[tokens.at] == ",":
                self._attachments(instruction)
            if instruction.opcode in _ALIGNED and "align" not in instruction.attributes:
                _align_by_type(instruction)
            if instruction.callee.startswith("llvm.dbg."):
                continue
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
            if ends:
                return

    def _at_block_end(self) -> bool:
        return self.tokens.peek()[-1:] in (END, ":")

    def _attachments(self, instruction: Instruction) -> None:
        tokens, context = self.tokens, self.context
        found = {}
        while tokens.accept(","):
            if tokens.accept("!dbg"):
                instruction.debug = context.metadata.reference(tokens)
            elif tokens.accept("!DIAssignID"):
                context.metadata.reference(tokens)
            elif tokens.peek()[:1] == "!":
                kind = tokens.take()
                found[kind] = context.metadata.content(tokens)
            elif tokens.accept("align"):
                found["align"] = str(tokens.number())
            elif is_word(tokens.peek()) and not context.types.starts(tokens, tokens.at):
                key, text = context.attributes.one(tokens)
                found[key] = tokens.take() if tokens.peek().isdigit() else text
            else:
                raise tokens.expected("'align' or metadata")
        if found:
            instruction.attributes = {**instruction.attributes, **found} if instruction.attributes else found

    def _unmodelled(self, what: str, *, named: bool) -> Instruction:
        """Step over an instruction of unknown syntax, and keep the values, blocks and groups it names."""
        tokens, scope = self.tokens, self.scope
        instruction = Instruction(UNKNOWN_TYPE if named else VOID, "", "unmodelled", [], predicate=what)
        stop, blocks = self._unmodelled_stop(), []
        self.context.constants.mention(tokens, tokens.at, stop)
        while tokens.at < stop:
            token = tokens.peek()
            if token == "blockaddress":
                tokens.at = tokens.after_arguments(tokens.at)
            elif token[0] == "@" and symbol_name(token).startswith("llvm."):
                instruction.operands.append(hidden_intrinsic(symbol_name(tokens.take())))
            elif token in self.context.attributes.groups:
                group = self.context.attributes.groups[tokens.take()]
                instruction.attributes = {**instruction.attributes, **group}
            elif token[0] != "%":
                tokens.at += 1
            elif tokens.peek(-1) == "label":
                blocks.append(scope.block())
            elif token in scope.values or token not in self.context.types.names:
                instruction.operands.append(scope.value(UNKNOWN_TYPE))
            else:
                tokens.at += 1
        instruction.blocks = tuple(blocks)
        return instruction

    def _unmodelled_stop(self) -> int:
        tokens, items = self.tokens, self.tokens.items
        index = tokens.at + 1
        while (token := items[index]) != END:
            if token[-1] == ":" or token.startswith("#dbg_") or (token[0] == "%" and items[index + 1] == "="):
                break
            if token == "," and items[index + 1][:1] == "!" and items[index + 2][:1] == "!":
                break
            if is_word(token) and token not in _CONTINUATIONS and items[index - 1] != ",":
                is_type = self.context.types.starts(tokens, index)
                if token in TERMINATORS or token == "store" or (tokens.starts_line(index) and not is_type):
                    break
            index = tokens.after(index)
        return index


def _align_by_type(instruction: Instruction) -> None:
    of = instruction.operands[0].type if instruction.opcode == "store" else instruction.type
    instruction.attributes = {**instruction.attributes, "align": str((instruction.element or of).align)}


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
