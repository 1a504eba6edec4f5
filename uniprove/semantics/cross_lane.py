"""The pieces from which both targets' cross-lane operations are made."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from uniprove.ir.model import Instruction
from uniprove.semantics.effects import ACROSS_LANES
from uniprove.semantics.floats import under_fast_math
from uniprove.semantics.geometry import W
from uniprove.semantics.integers import EXTREMES
from uniprove.semantics.operation import NO_OPERAND, Meaning, Operation, ScopeRule, maybe
from uniprove.semantics.wave import Elements, Scalar, UnmodelledError, Wave, either
from uniprove.terms.word import ones

# Each reduction's step, and its neutral element for a width.
FOLDS: dict[str, tuple[Callable[[Any, Any], Any], Callable[[int], int]]] = {
    "add": (operator.add, lambda width: 0),
    "xor": (operator.xor, lambda width: 0),
    "or": (operator.or_, lambda width: 0),
    "and": (operator.and_, ones),
    "umin": (EXTREMES["umin"], ones),
    "umax": (EXTREMES["umax"], lambda width: 0),
    "min": (EXTREMES["smin"], lambda width: ones(width - 1)),
    "max": (EXTREMES["smax"], lambda width: 1 << (width - 1)),
}


def crossing(
    run: Meaning,
    scope: ScopeRule,
    makes_poison: Callable[[Instruction], bool] = maybe,
    follows: slice = NO_OPERAND,
) -> Operation:
    """An operation among the lanes that are active where it stands."""

    def flagged(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
        return under_fast_math(wave, instruction, run(wave, instruction, operands))

    return Operation(flagged, ACROSS_LANES, scope, follows, makes_poison)


def fetch(wave: Wave[W], element: Scalar[W], lane: W) -> Scalar[W]:
    return Scalar(wave.at(element.bits, lane), element.poison and wave.at(element.poison, lane))


def read(
    wave: Wave[W],
    elements: Elements[W],
    lane: W,
    poison: W | None,
    missing: W | None = None,
    key: W | None = None,
) -> Elements[W]:
    """Each lane reads another, unless that is `missing`, as an inactive one is by default.

    What it then gets depends on `key`, by default the lane that it names.
    """
    missing = ~wave.at(wave.active, lane) if missing is None else missing
    found = (
        wave.unspecified(fetch(wave, e, lane), missing, [e.bits, lane if key is None else key])
        for e in elements
    )
    return [Scalar(bits, either(own, poison)) for bits, own in found]


def any_poison(wave: Wave[W], element: Scalar[W]) -> W | None:
    return element.poison and wave.any(element.poison)


def immediate(operand: Elements[Any]) -> int:
    value: int | None = operand[0].bits.value
    if value is None:
        raise UnmodelledError("a cross-lane pattern that is not a constant")
    return value
