"""Writes small functions that mix lane operations, ids, branches, loops, memory and atomics.

It knows no fold. Operands are mostly recent values, so that operations meet in chains.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from uniprove.hunting.body import Body, Value
from uniprove.hunting.branches import Branches
from uniprove.hunting.frames import POINTERS, SHAPES, Written, definition
from uniprove.hunting.gpus import Gpu
from uniprove.hunting.operands import BITS, UNIFORM, VARYING, Operands
from uniprove.hunting.vocabulary import Role, Vocabulary

_SIZES = (1, 2, 2, 3, 3, 4, 4, 5, 6, 8, 10)  # in statements
_OVERDRAFT = 2  # statements beyond that size, so that the last branch need not be empty
_MAX_DEPTH = 3
_OPERATORS = {
    **dict.fromkeys(("add", "sub", "mul", "shl"), ("nuw", "nsw")),
    **dict.fromkeys(("lshr", "ashr", "udiv", "sdiv"), ("exact",)),
    **dict.fromkeys(("and", "xor", "urem", "srem"), ()),
    "or": ("disjoint",),
}
_COMMON_OPERATORS = ("add", "and", "and", "or", "xor", "shl", "lshr")
_ATOMICS = ("add", "add", "sub", "and", "or", "xor", "max", "min", "umax", "umin", "xchg")
_SCOPES = ("", "", ' syncscope("agent")', ' syncscope("workgroup")')


@dataclass(frozen=True)
class Generator:
    gpu: Gpu
    vocabulary: Vocabulary
    seed: int
    favour: Mapping[str, float]  # it scales how often a feature is drawn

    def function(self, number: int) -> Written:
        return _Writer(self, Random(f"{self.seed} function {number}")).function(f"f{number}")


class _Writer:
    def __init__(self, generator: Generator, rng: Random) -> None:
        self._generator, self._dialect, self._rng = generator, generator.gpu.dialect, rng
        self._shape = rng.choice(SHAPES) if rng.random() < 0.3 else None  # only a kernel has one
        self._body = Body([*UNIFORM, *VARYING])
        self._operands = Operands(self._body, rng)
        self._branches = Branches(self._body, self._operands, rng, self._statement)
        self._repeatable: list[tuple[str, str, list[Value]]] = []
        self._declarations: set[str] = set()
        self._features: set[str] = set()
        self._left = rng.choice(_SIZES)
        # Swarm testing: a function that leans to a few kinds of statement goes deeper into each.
        self._leanings = defaultdict[str, float](lambda: rng.choice((0.05, 1, 1, 3)))

    def function(self, name: str) -> Written:
        for axis, size in zip("xyz", self._shape or (), strict=False):
            if size > 1:
                self._operands.keep_at_hand(self._thread_id(axis))
        while self._left > 0:
            self._statement()
        # A cross-lane operation on a value shows what the passes believe of it.
        for value in self._operands.computed(self._rng.choice((0, 1, 2, 3, 4))):
            self._call("across lanes", value)
        returned = self._finish(self._operands.results())
        lines, slot = self._body.lines, f"  %slot = alloca i32{', addrspace(5)' * self._dialect.is_amd}"
        if "private" in self._features:
            lines[1:1] = [slot, f"  store i32 %a, {self._slot}"]
        text = definition(name, returned, lines, self._shape, self._generator.gpu, self._rng)
        return Written(name, text, frozenset(self._declarations), frozenset(self._features))

    def _finish(self, results: Sequence[Value]) -> str:
        """Gives the type that is returned. Results stay apart, so that poison in one hides no other."""
        body, pointer = self._body, POINTERS["%results"]
        if self._shape:
            row = f"getelementptr [{len(results)} x i64], {pointer} %results, {self._own_index()}"
            for n, result in enumerate(results):
                body.add(f"store {result}, {body.define(pointer, f'{row}, i32 {n}')}")
            body.add("ret void")
            return "void"
        whole = results[0]
        if len(results) > 1:
            whole = Value(f"{{ {', '.join(result.type for result in results)} }}", "poison")
            for n, result in enumerate(results):
                whole = body.define(whole.type, f"insertvalue {whole}, {result}, {n}")
        body.add(f"ret {whole}")
        return whole.type

    def _statement(self) -> None:
        kinds: dict[str, tuple[float, Callable[[], object]]] = {
            "across lanes": (30, lambda: self._call("across lanes")),
            "in a lane": (4, lambda: self._call("in a lane")),
            "id": (4, lambda: self._call("id")),
            "barrier": (1, lambda: self._call("barrier")),
            "operator": (20, self._operator),
            "comparison": (4, self._operands.comparison),
            "choice": (4, self._select),
            "frozen": (0.5, self._freeze),
            "repetition": (6, self._repeat),
            "memory": (4, self._access),
            "private": (1, self._private_access),
            "atomic": (3, self._atomic),
        }
        flow = self._branches
        if len(flow.exits) < _MAX_DEPTH:
            kinds |= {"branch": (8, flow.branch), "cases": (2, flow.switch), "loop": (7, flow.loop)}
        if flow.exits:
            kinds["jump"] = (10, flow.jump)
        if self._left > -_OVERDRAFT:
            self._left -= 1
            kinds[self._draw({kind: weight * self._leanings[kind] for kind, (weight, _) in kinds.items()})][
                1
            ]()

    def _draw(self, weights: Mapping[str, float]) -> str:
        favour = self._generator.favour
        [feature] = self._rng.choices(list(weights), [w * favour.get(it, 1) for it, w in weights.items()])
        self._features.add(feature)
        return feature

    def _define(self, type_: str, instruction: str, operands: Sequence[Value]) -> Value | None:
        self._repeatable.append((type_, instruction, [it for it in operands if it in self._body.scope]))
        if type_ == "void":
            self._body.add(instruction)
            return None
        return self._body.define(type_, instruction)

    # Values.

    def _call(self, role: Role, subject: Value | None = None) -> None:
        result = self._call_row(self._draw(self._generator.vocabulary.weights[role]), subject)
        # Code mostly asks of a mask whether it is empty, and of other results now and then.
        if result and result.type in BITS and role == "across lanes" and self._rng.random() < 0.2:
            self._operands.comparison(result)

    def _call_row(self, name: str, subject: Value | None = None) -> Value | None:
        """`subject` is what it carries."""
        calls, last = self._generator.vocabulary.calls[name], subject or self._body.scope[-1]
        weights = [4 if last.type in it.signature.operands[:2] else 1 for it in calls]
        [call] = self._rng.choices(calls, weights)

        def operand(position: int, type_: str) -> Value:
            if constant := call.constants[position]:
                return Value(type_, constant)
            if position != call.carried:
                return self._operands.often_uniform(type_)
            return self._operands.converted(subject, type_) if subject else self._operands.pick(type_)

        operands = [operand(*it) for it in enumerate(call.signature.operands)]
        self._declarations.add(call.signature.declaration)
        return self._define(call.signature.result, call.text([it.name for it in operands]), operands)

    def _thread_id(self, axis: str) -> Value:
        found = self._call_row(self._dialect.thread_id(axis))
        assert found
        return self._operands.use(found)

    def _operator(self) -> None:
        rng = self._rng
        opcode = rng.choice(_COMMON_OPERATORS if rng.random() < 0.6 else list(_OPERATORS))
        flag = f" {rng.choice(_OPERATORS[opcode])}" if _OPERATORS[opcode] and rng.random() < 0.1 else ""
        left = self._operands.pick(self._operands.integer_type(), constants=0.05)
        if "sh" in opcode and rng.random() < 0.9:
            right = Value(left.type, str(rng.choice((1, 2, 3, 4, 5, 5, 6, 6, 7, 15, 31)) % BITS[left.type]))
        else:
            right = self._operands.pick(left.type, constants=0.7 if opcode[1:] in ("div", "rem") else 0.35)
        self._define(left.type, f"{opcode}{flag} {left}, {right.name}", [left, right])

    def _select(self) -> None:
        condition, type_ = self._operands.condition(), self._operands.integer_type()
        operands = [condition, *(self._operands.pick(type_, constants=0.35) for _ in range(2))]
        self._define(type_, f"select {', '.join(map(str, operands))}", operands)

    def _freeze(self) -> None:
        value = self._operands.pick("i32", constants=0)
        self._define("i32", f"freeze {value}", [value])

    def _repeat(self) -> None:
        """The same instruction in another place, for the passes that merge or move code."""
        scope = self._body.scope
        if possible := [it for it in self._repeatable if all(value in scope for value in it[2])]:
            self._define(*self._rng.choice(possible[-3:]))

    # Memory. Lanes store only to cells of their own, since a race would hide any fault.

    def _own_index(self) -> Value:
        index, use = self._thread_id("x"), self._operands.use
        x, y, z = self._shape or (1, 1, 1)
        for axis, size, stride in (("y", y, x), ("z", z, x * y)):
            if size > 1:
                row = self._body.define("i32", f"mul {self._thread_id(axis)}, {stride}")
                index = use(self._body.define("i32", f"add {use(row)}, {index.name}"))
        return index

    def _cell(self, base: str, index: Value) -> Value:
        pointer, index = POINTERS[base], self._operands.use(index)
        return self._body.define(pointer, f"getelementptr i32, {pointer} {base}, {index}")

    def _access(self) -> None:
        rng = self._rng
        if rng.random() < 0.4:
            cell = self._cell("%in", self._operands.pick("i32", constants=0.3))
        else:
            cell = self._cell(rng.choice(("%out", "%out", "%lds")), self._own_index())
            if rng.random() < 0.6:
                value = self._operands.pick("i32", constants=0.1)
                self._define("void", f"store {value}, {cell}", [value, cell])
                return
        self._define("i32", f"load i32, {cell}", [cell])

    @property
    def _slot(self) -> str:
        return f"ptr{' addrspace(5)' * self._dialect.is_amd} %slot"

    def _private_access(self) -> None:
        if self._rng.random() < 0.5:
            self._body.add(f"store {self._operands.pick('i32', constants=0.2)}, {self._slot}")
        else:
            self._define("i32", f"load i32, {self._slot}", [])

    def _atomic(self) -> None:
        rng = self._rng
        base, is_common = rng.choice(("%sums", "%tallies")), rng.random() < 0.7
        cell = Value(POINTERS[base], base) if is_common else self._cell(base, self._operands.pick("i32"))
        value = self._operands.pick("i32" if rng.random() < 0.8 else "i64", constants=0.25)
        scope = rng.choice(_SCOPES) if self._dialect.is_amd else ""
        instruction = f"atomicrmw {rng.choice(_ATOMICS)} {cell}, {value}{scope} monotonic"
        found = self._define(value.type, instruction, [cell, value])
        if found and rng.random() < 0.4:
            self._body.scope.remove(found)
