"""Writes branches, switches, loops and jumps around other statements. The control flow is reducible."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from random import Random

from uniprove.hunting.body import Body, Edge, Label, Value
from uniprove.hunting.operands import VARYING, Operands


class Branches:
    def __init__(self, body: Body, operands: Operands, rng: Random, statement: Callable[[], None]) -> None:
        self._body, self._operands, self._rng, self._statement = body, operands, rng, statement
        self.exits: list[Label] = []  # where a jump may go, from within the statements around it

    def branch(self) -> None:
        body, join = self._body, self._body.label("join")
        arms = [body.label(stem) for stem in ("then", "else")[: self._rng.choice((1, 2))]]
        body.end(f"br {self._operands.condition()}, {{}}, {{}}", *[*arms, join][:2])
        for arm in arms:
            self._region(arm, join)
        self._join(join)

    def switch(self) -> None:
        body, join = self._body, self._body.label("join")
        selector = self._operands.small(3)
        arms = [body.label("case") for _ in range(self._rng.choice((2, 3)))]
        targets = [self._rng.choice([*arms, join, *self.exits]), *arms]
        cases = " ".join(f"i32 {n}, {{}}" for n in range(len(arms)))
        body.end(f"switch {selector}, {{}} [ {cases} ]", *targets)
        for n, arm in enumerate(arms):
            falls_through = n + 1 < len(arms) and self._rng.random() < 0.25
            self._region(arm, arms[n + 1] if falls_through else join)
        self._join(join)

    def jump(self, target: Label | None = None, condition: Value | None = None) -> None:
        """A `break`, a `continue` or a forward `goto`."""
        onward = self._body.label("on")
        targets = self._rng.sample([target or self._rng.choice(self.exits), onward], 2)
        condition = self._operands.use(condition or self._operands.condition())
        self._body.end(f"br {condition}, {{}}, {{}}", *targets)
        self._body.start(onward)

    def loop(self) -> None:
        """It makes a few trips, whose number may differ by lane, and tests at the top or at the bottom."""
        body, rng = self._body, self._rng
        bound = self._operands.small(3) if rng.random() < 0.75 else Value("i32", str(rng.choice((2, 3, 4))))
        start = self._operands.pick("i32", constants=0.5)
        header, latch, after = (body.label(stem) for stem in ("loop", "latch", "after"))
        body.end("br {}", header)
        body.start(header)
        first_line, carried, counter = len(body.lines), body.fresh("i32"), body.fresh("i32")
        body.scope += [carried, counter]
        if tests_first := rng.random() < 0.5:
            inside = body.label("body")
            more = body.define("i1", f"icmp ult {counter}, {bound.name}")
            body.end(f"br {self._operands.use(more)}, {{}}, {{}}", inside, after)
            body.start(inside)
        self._statements(latch, after)
        if rng.random() < 0.5:  # a search, which each lane ends when it has found its own
            found = self._operands.comparison(counter, rng.choice(VARYING)) if rng.random() < 0.6 else None
            self.jump(after, found)
        body.end("br {}", latch)
        self._join(latch)
        kept = self._operands.pick("i32", constants=0)
        step = self._operands.use(body.define("i32", f"add {counter}, 1"))
        if tests_first:
            body.end("br {}", header)
        else:
            more = body.define("i1", f"icmp ult {step}, {bound.name}")
            body.end(f"br {self._operands.use(more)}, {{}}, {{}}", header, after)
        blocks = [edge.block for edge in header.edges]
        body.lines[first_line:first_line] = [
            f"  {phi.name} = {_phi('i32', header.edges, dict(zip(blocks, incoming, strict=True)))}"
            for phi, incoming in ((counter, (Value("i32", "0"), step)), (carried, (start, kept)))
        ]
        self._join(after)

    def _region(self, start: Label, end: Label) -> None:
        self._body.start(start)
        self._statements(end)
        self._body.end("br {}", end)

    def _statements(self, *exits: Label) -> None:
        self.exits += exits
        for _ in range(self._rng.choice((0, 0, 1, 1, 1, 2, 2, 3))):
            self._statement()
        del self.exits[-len(exits) :]

    def _join(self, label: Label) -> None:
        self._body.start(label)
        for _ in range(self._rng.choice((1, 1, 2)) if len(label.edges) > 1 else 0):
            type_ = "i32" if self._rng.random() < 0.8 else "i1"
            constants = self._rng.choice((0.1, 0.4, 1))
            chosen = {edge.block: self._operands.leaving(edge, type_, constants) for edge in label.edges}
            self._body.define(type_, _phi(type_, label.edges, chosen))


def _phi(type_: str, edges: Sequence[Edge], values: Mapping[str, Value]) -> str:
    return f"phi {type_} " + ", ".join(f"[ {values[edge.block].name}, %{edge.block} ]" for edge in edges)
