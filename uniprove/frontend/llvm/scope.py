"""The names of one function's values and blocks, some of them used before they are defined."""

from __future__ import annotations

from collections.abc import Iterable

from uniprove.frontend.llvm.constants import ConstantReader
from uniprove.frontend.llvm.layout import opaque
from uniprove.frontend.llvm.tokens import Tokens
from uniprove.ir.model import Argument, Block, Instruction, Value
from uniprove.ir.types import Type

UNKNOWN_TYPE = opaque("?")  # of an unfamiliar instruction, until a use tells


class Numbering:
    """LLVM numbers what has no name: arguments, blocks and values, in one sequence."""

    def __init__(self, arguments: Iterable[Argument] = ()) -> None:
        self._next = 0
        for argument in arguments:
            self.name(argument.name)

    def name(self, given: str) -> str:
        """The name of the next definition, given what is written (with its `%`, or nothing)."""
        if not given:
            self._next += 1
            return f"%{self._next - 1}"
        if given[1:].isdecimal() and len(given) < 20:
            self._next = int(given[1:]) + 1
        return given


class Scope:
    def __init__(self, tokens: Tokens, constants: ConstantReader, arguments: list[Argument]) -> None:
        self.tokens = tokens
        self.constants = constants
        self.numbering = Numbering(arguments)
        self.values: dict[str, Argument | Instruction] = {argument.name: argument for argument in arguments}
        self.forward: list[tuple[Instruction, int]] = []  # stand-ins for values, and the token of each
        self._blocks: dict[str, Block] = {}
        self._awaited: dict[str, int] = {}  # blocks not yet defined, and the token that first named each

    def value(self, of: Type) -> Value:
        tokens = self.tokens
        token = tokens.items[tokens.at]
        value = self.values.get(token)
        if value is None:
            if token[:1] != "%":
                return self.constants.read(tokens, of)
            value = Instruction(of, token, "", [])
            self.forward.append((value, tokens.at))
        elif value.type is not of:
            self._check_type(value, of, tokens.at)
        tokens.at += 1
        return value

    def typed(self) -> Value:
        return self.value(self.constants.types.read(self.tokens))

    def block(self) -> Block:
        token = self.tokens.peek()
        if token not in self._blocks:
            if token[:1] != "%":
                raise self.tokens.expected("the name of a block")
            self._blocks[token] = Block(token[1:])
            self._awaited[token] = self.tokens.at
        self.tokens.at += 1
        return self._blocks[token]

    def define_value(self, given: str, instruction: Instruction, index: int) -> None:
        instruction.name = name = self.numbering.name(given)
        if name in self.values or (name in self._blocks and name not in self._awaited):
            raise self.tokens.error(f"'{name}' is defined twice", index)
        self.values[name] = instruction

    def define_block(self, given: str, index: int) -> Block:
        name = self.numbering.name(given)
        if name in self.values or (name in self._blocks and self._awaited.pop(name, None) is None):
            raise self.tokens.error(f"'{name}' is defined twice", index)
        return self._blocks.setdefault(name, Block(name[1:]))

    def resolve(self, users: list[Instruction]) -> None:
        """Put the definitions in place of the stand-ins."""
        definitions: dict[Value, Value] = {}
        for stand_in, index in self.forward:
            value = self.values.get(stand_in.name)
            if value is None:
                raise self.tokens.error(f"use of undefined value '{stand_in.name}'", index)
            self._check_type(value, stand_in.type, index)
            definitions[stand_in] = value
        for name, index in self._awaited.items():
            raise self.tokens.error(f"use of undefined label '{name}'", index)
        for user in users:
            user.operands = [definitions.get(operand, operand) for operand in user.operands]
            if user.token in definitions:
                token = definitions[user.token]
                user.token = token if isinstance(token, Instruction) else None

    def _check_type(self, value: Argument | Instruction, expected: Type, index: int) -> None:
        if value.type is UNKNOWN_TYPE:
            value.type = expected
        elif expected is not UNKNOWN_TYPE and value.type != expected:
            raise self.tokens.error(
                f"'{value.name}' has type {value.type}, but {expected} is expected", index
            )
