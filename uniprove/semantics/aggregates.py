"""Operations that move values without computing: selects, freezes, bit casts, vectors and structs."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from typing import Any

from uniprove.ir.model import Constant, Instruction
from uniprove.ir.types import Type
from uniprove.semantics.effects import NONE, Scope, State
from uniprove.semantics.floats import under_fast_math
from uniprove.semantics.geometry import W
from uniprove.semantics.operation import Operation, in_each_lane, never
from uniprove.semantics.wave import Elements, Scalar, UnmodelledError, Wave, choose, either
from uniprove.terms.word import joined


def _poisoned(element: Scalar[W], condition: W | None) -> Scalar[W]:
    return element if condition is None else Scalar(element.bits, either(element.poison, condition))


def _select(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    conditions, if_true, if_false = operands
    result = []
    for position, arms in enumerate(zip(if_true, if_false, strict=True)):
        condition = conditions[position % len(conditions)]
        result.append(_poisoned(choose(condition.bits, *arms), condition.poison))
    return under_fast_math(wave, instruction, result)


def _freeze(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return [
        Scalar(bits if poison is None else poison.choose(wave.choice(bits.width), bits))
        for bits, poison in operands[0]
    ]


def _bitcast(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    elements, new = operands[0], instruction.type.scalar.bits
    old = elements[0].bits.width
    result = []
    for start in range(0, old * len(elements), new):
        covered = elements[start // old : (start + new - 1) // old + 1]
        bits = joined(element.bits for element in covered)
        result.append(Scalar(bits.extract(start % old, new), reduce(either, [e.poison for e in covered])))
    return result


def _index(operand: Elements[W], count: int) -> tuple[W, W | None]:
    bits = operand[0].bits.zext(max(operand[0].bits.width, 16))
    return bits, either(operand[0].poison, ~bits.ult(count))


def _extract_element(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    vector = operands[0]
    index, poison = _index(operands[1], len(vector))
    if index.value is not None:
        return [_poisoned(vector[index.value % len(vector)], poison)]
    chosen = vector[0]
    for position, element in enumerate(vector[1:], 1):
        chosen = choose(index.eq(position), element, chosen)
    return [_poisoned(chosen, poison)]


def _insert_element(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    vector, (new,) = operands[:2]
    index, poison = _index(operands[2], len(vector))
    if index.value is not None:
        return [_poisoned(new if n == index.value else old, poison) for n, old in enumerate(vector)]
    return [_poisoned(choose(index.eq(n), new, old), poison) for n, old in enumerate(vector)]


def _shuffle_vector(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    both, mask = operands[0] + operands[1], instruction.operands[2]
    if not isinstance(mask, Constant) or any(isinstance(n, int) and n >= len(both) for n in mask.elements):
        raise UnmodelledError("a shuffle mask")
    poison = Scalar(both[0].bits.like(0), wave.constant(1, 1))
    return [both[n] if isinstance(n, int) else poison for n in mask.elements]


def _field(aggregate: Type, indices: tuple[int, ...]) -> slice:
    start = 0
    for index in indices:
        before = aggregate.members[:index] if aggregate.kind == "struct" else aggregate.members * index
        start += sum(len(member.leaves or ()) for member in before)
        aggregate = aggregate.members[index if aggregate.kind == "struct" else 0]
    return slice(start, start + len(aggregate.leaves or ()))


def _extract_value(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return operands[0][_field(instruction.operands[0].type, instruction.indices)]


def _insert_value(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    result = list(operands[0])
    result[_field(instruction.type, instruction.indices)] = operands[1]
    return result


def _copy(wave: Wave[Any], instruction: Instruction, operands: list[Elements[Any]]) -> Elements[Any]:
    return under_fast_math(wave, instruction, operands[0])  # an inlined call keeps its flags


def _may_miss_the_vector(instruction: Instruction) -> bool:
    index, count = instruction.operands[-1], instruction.operands[0].type.count
    return not (isinstance(index, Constant) and all(isinstance(n, int) and n < count for n in index.elements))


def _has_undefined_mask(instruction: Instruction) -> bool:
    mask = instruction.operands[2]
    return not (isinstance(mask, Constant) and all(isinstance(n, int) for n in mask.elements))


OPERATIONS: dict[str, Operation] = {
    "select": in_each_lane(_select, never),
    # Of a value that may be poison it is uniform in no scope, which data flow knows.
    "freeze": Operation(_freeze, replace(NONE, reads=State.CHOICE), Scope.BLOCK, makes_poison=never),
    "bitcast": in_each_lane(_bitcast, never),
    "copy": in_each_lane(_copy, never, spreads_poison=True),
    "extractelement": in_each_lane(_extract_element, _may_miss_the_vector),
    "insertelement": in_each_lane(_insert_element, _may_miss_the_vector),
    "shufflevector": in_each_lane(_shuffle_vector, _has_undefined_mask),
    "extractvalue": in_each_lane(_extract_value, never),
    "insertvalue": in_each_lane(_insert_value, never),
}
