"""C's conversions and operators on operands. Overflow wraps, so no instruction carries a poison flag."""

from __future__ import annotations

import operator
from collections.abc import Callable

from uniprove.errors import InputError
from uniprove.frontend.c.builder import Builder, Operand, TextBlock, constant
from uniprove.frontend.c.types import BOOL, UNSIGNED, CType, common_type


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


# The opcode or predicate for signed operands, that for unsigned ones, and the value for constants.
_Meaning = tuple[str, str, Callable[[int, int], int]]
_OPERATORS: dict[str, _Meaning] = {
    "+": ("add", "add", operator.add),
    "-": ("sub", "sub", operator.sub),
    "*": ("mul", "mul", operator.mul),
    "/": ("sdiv", "udiv", _quotient),
    "%": ("srem", "urem", lambda a, b: a - b * _quotient(a, b)),
    "&": ("and", "and", operator.and_),
    "|": ("or", "or", operator.or_),
    "^": ("xor", "xor", operator.xor),
    "<<": ("shl", "shl", operator.lshift),
    ">>": ("ashr", "lshr", operator.rshift),
    "==": ("icmp eq", "icmp eq", operator.eq),
    "!=": ("icmp ne", "icmp ne", operator.ne),
    "<": ("icmp slt", "icmp ult", operator.lt),
    "<=": ("icmp sle", "icmp ule", operator.le),
    ">": ("icmp sgt", "icmp ugt", operator.gt),
    ">=": ("icmp sge", "icmp uge", operator.ge),
}


class Arithmetic:
    """With `guarded`, a lane that would divide by zero or shift too far branches to a block of `left_out`.

    Where such a block leads is for the caller to say.
    """

    def __init__(self, builder: Builder, *, guarded: bool) -> None:
        self.builder = builder
        self.guarded = guarded
        self.left_out: list[TextBlock] = []

    def convert(self, operand: Operand, ctype: CType) -> Operand:
        source = operand.type
        if source == ctype:
            return operand
        _require_integers(source, ctype)
        if operand.constant is not None:
            return constant(ctype, operand.constant)
        if ctype == BOOL:
            return self.apply("!=", operand, constant(source, 0))
        if ctype.bits < source.bits:
            return self.builder.compute(ctype, f"trunc {operand.typed} to {ctype.ir}")
        if ctype.bits == source.bits:
            return Operand(ctype, operand.value, operand.positive and not ctype.signed)
        opcode = "sext" if source.signed else "zext"
        return Operand(
            ctype, self.builder.emit(opcode, f"{opcode} {operand.typed} to {ctype.ir}"), operand.positive
        )

    def unary(self, symbol: str, operand: Operand) -> Operand:
        _require_integers(operand.type)
        if symbol == "!":
            return self.apply("==", operand, constant(operand.type, 0))
        operand = self.convert(operand, operand.type.promoted)
        if symbol == "-":
            return self.apply("-", constant(operand.type, 0), operand)
        return self.apply("^", operand, constant(operand.type, -1)) if symbol == "~" else operand

    def binary(self, symbol: str, left: Operand, right: Operand) -> Operand:
        _require_integers(left.type, right.type)
        if symbol in ("<<", ">>"):
            return self._shift(symbol, self.convert(left, left.type.promoted), right)
        ctype = common_type(left.type, right.type)
        left, right = self.convert(left, ctype), self.convert(right, ctype)
        return self._divide(symbol, left, right) if symbol in ("/", "%") else self.apply(symbol, left, right)

    def select(self, condition: Operand, if_true: Operand, if_false: Operand) -> Operand:
        if condition.constant is not None:
            return if_true if condition.constant else if_false
        return self.builder.compute(
            if_true.type, f"select {condition.typed}, {if_true.typed}, {if_false.typed}"
        )

    def apply(self, symbol: str, left: Operand, right: Operand, *, fold: bool = True) -> Operand:
        """One instruction on operands of one type, with no conversion and no guard."""
        signed, unsigned, evaluate = _OPERATORS[symbol]
        opcode = signed if left.type.signed else unsigned
        ctype = BOOL if opcode.startswith("icmp") else left.type
        if fold and left.constant is not None and right.constant is not None:
            return constant(ctype, evaluate(left.constant, right.constant))
        return self.builder.compute(ctype, f"{opcode} {left.typed}, {right}")

    def _shift(self, symbol: str, value: Operand, amount: Operand) -> Operand:
        # Read as unsigned, a negative amount is too large as well.
        amount = self.convert(amount, UNSIGNED[amount.type.promoted.bits])
        in_range = amount.constant is not None and amount.constant < value.type.bits
        if not in_range:
            self._leave_out_if(">=", amount, value.type.bits)
        return self.apply(symbol, value, self.convert(amount, value.type), fold=in_range)

    def _divide(self, symbol: str, dividend: Operand, divisor: Operand) -> Operand:
        ctype = dividend.type
        if divisor.positive or divisor.constant not in (None, 0, -1):
            return self.apply(symbol, dividend, divisor)
        if divisor.constant != -1:
            self._leave_out_if("==", divisor, 0)
        if not ctype.signed or divisor.constant == 0:
            return self.apply(symbol, dividend, divisor, fold=False)
        # LLVM leaves INT_MIN / -1 undefined, so divide by 1 and negate.
        negates = self.apply("==", divisor, constant(ctype, -1))
        result = self.apply(symbol, dividend, self.select(negates, constant(ctype, 1), divisor))
        return result if symbol == "%" else self.select(negates, self.unary("-", result), result)

    def _leave_out_if(self, symbol: str, operand: Operand, bound: int) -> None:
        if self.guarded and self.builder.block.live:
            fault = self.apply(symbol, operand, constant(operand.type, bound))
            left_out, defined = self.builder.branch(fault, "left.out", "defined")
            self.left_out.append(left_out)
            self.builder.enter(defined)


def _require_integers(*ctypes: CType) -> None:
    if any(ctype.is_float for ctype in ctypes):
        raise InputError("floating-point arithmetic is not supported; a float can only be copied or claimed")
