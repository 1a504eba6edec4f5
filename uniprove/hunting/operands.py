"""Chooses operands among the values in scope, and converts them to the type that is wanted."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from uniprove.hunting.body import Body, Edge, Value

BITS = {"i1": 1, "i16": 16, "i32": 32, "i64": 64}
UNIFORM = Value("i32", "%s"), Value("i32", "%t")
VARYING = Value("i32", "%a"), Value("i32", "%b")
_VECTOR, _PAIR = "<2 x i32>", "{ i32, i1 }"
_NUMBERS = (0, 0, 1, 1, 2, 3, 4, 5, 7, 8, 15, 16, 31, 32, 33, 63, 64, 65, 128, 160, 255, -1, -1, -2, -32, -64)
_FLOATS = ("0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5")
_PREDICATES = ("eq", "eq", "ne", "ne", "ult", "ult", "ugt", "ule", "uge", "slt", "sgt", "sle", "sge")
_RECENCY = 0.6  # how much less often each older value is taken
_MAX_RESULTS = 5


class Operands:
    def __init__(self, body: Body, rng: Random) -> None:
        self._body, self._rng = body, rng
        self._used = set(body.scope)
        # Most folds want uniform operands, so some functions have little else.
        varying = rng.choice((0.01, 0.15, 0.15))
        self._at_hand = {it: 0.15 if it in UNIFORM else varying for it in body.scope}

    def use(self, value: Value) -> Value:
        self._used.add(value)
        return value

    def keep_at_hand(self, value: Value) -> None:
        self._at_hand[value] = 0.7

    def pick(self, type_: str, *, constants: float = 0.2) -> Value:
        if self._rng.random() < constants:
            return self._constant(type_)
        return self.converted(self._recent(self._numbers(), type_), type_)

    def often_uniform(self, type_: str) -> Value:
        """As an operand that picks a lane must be, for most operations and for most folds."""
        if self._rng.random() < 0.15:
            return self.converted(self._rng.choice(UNIFORM), type_)
        return self.pick(type_, constants=0.5)

    def leaving(self, edge: Edge, type_: str, constants: float) -> Value:
        """For a phi. The block that the edge leaves is finished, so nothing can be converted there."""
        fitting = [value for value in edge.scope if value.type == type_]
        if fitting and self._rng.random() >= constants:
            return self._recent(fitting, type_)
        return Value(type_, "poison") if self._rng.random() < 0.03 else self._constant(type_)

    def integer_type(self) -> str:
        """Mostly that of the last value."""
        last = self._body.scope[-1].type
        return last if last in BITS and self._rng.random() < 0.7 else "i32"

    def condition(self) -> Value:
        if self._rng.random() < 0.25:
            return self.use(self.comparison(self._rng.choice(VARYING)))
        return self.pick("i1", constants=0)

    def comparison(self, left: Value | None = None, right: Value | None = None) -> Value:
        rng = self._rng
        left = self.use(left) if left else self.pick("i32", constants=0)
        if not right and rng.random() < 0.35:
            return self._body.define("i1", f"icmp {rng.choice(('eq', 'ne'))} {left}, 0")
        right = right or self.pick(left.type, constants=0.5)
        return self._body.define("i1", f"icmp {rng.choice(_PREDICATES)} {left}, {right.name}")

    def small(self, mask: int) -> Value:
        value = self._rng.choice(VARYING) if self._rng.random() < 0.3 else self.pick("i32", constants=0)
        return self.use(self._body.define("i32", f"and {value}, {mask}"))

    def computed(self, count: int) -> list[Value]:
        """At most so many of the last results."""
        last = [value for value in self._numbers() if value not in UNIFORM + VARYING][-count - 1 :]
        return self._rng.sample(last, min(count, len(last)))

    def results(self) -> list[Value]:
        """The last values that nothing uses, and that would otherwise be dead."""
        numbers = self._numbers()
        unused = [value for value in numbers if value not in self._used][-_MAX_RESULTS:] or numbers[-1:]
        return [self.converted(it, "i32") if it.type in ("i1", _PAIR) else it for it in unused]

    def _numbers(self) -> list[Value]:
        return [value for value in self._body.scope if not value.type.startswith("ptr")]

    def _recent(self, values: Sequence[Value], type_: str) -> Value:
        """One that is unused or has the right type is likelier. One that is at hand never grows old."""

        def weight(age: int, value: Value) -> float:
            youth = self._at_hand.get(value, _RECENCY**age)
            return youth * (1 if value in self._used else 4) * (2 if value.type == type_ else 1)

        [value] = self._rng.choices(values[::-1], [weight(*it) for it in enumerate(values[::-1])])
        return self.use(value)

    def _constant(self, type_: str) -> Value:
        rng = self._rng
        if type_ == "i1":
            return Value(type_, rng.choice(("true", "false")))
        if type_ == _VECTOR:
            return Value(type_, f"<i32 {rng.choice(_NUMBERS)}, i32 {rng.choice(_NUMBERS)}>")
        return Value(type_, rng.choice(_FLOATS) if type_ == "float" else str(rng.choice(_NUMBERS)))

    def converted(self, value: Value, type_: str) -> Value:
        """Any type leads to any other by way of `i32`."""
        define, rng, element = self._body.define, self._rng, self._rng.randrange(2)
        if self.use(value).type == type_:
            return value
        if value.type == _PAIR:
            value = define(("i32", "i1")[element], f"extractvalue {value}, {element}")
        elif value.type == _VECTOR:
            value = define("i32", f"extractelement {value}, i32 {element}")
        elif value.type == "float":
            value = define("i32", f"bitcast {value} to i32")
        elif type_ == "i1":
            value = self.comparison(value)
        elif type_ in BITS or value.type != "i32":
            goal = type_ if type_ in BITS else "i32"
            cast = "trunc" if BITS[goal] < BITS[value.type] else rng.choice(("zext", "zext", "sext"))
            value = define(goal, f"{cast} {value} to {goal}")
        elif type_ == "float":
            value = define(type_, f"bitcast {value} to float")
        else:
            value = define(type_, f"insertelement {self._constant(type_)}, {value}, i32 {element}")
        return self.converted(value, type_)
