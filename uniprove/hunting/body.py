"""The blocks of a function while it is written, and the values that the current one may use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count


@dataclass(frozen=True)
class Value:
    type: str
    name: str  # or a constant, as LLVM spells it

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


@dataclass(frozen=True)
class Edge:
    block: str
    scope: tuple[Value, ...]


@dataclass(frozen=True)
class Label:
    """A block that is yet to be written, and the edges that lead to it so far."""

    name: str
    edges: list[Edge] = field(default_factory=list)


class Body:
    def __init__(self, arguments: Sequence[Value]) -> None:
        self.block = "entry"
        self.lines = ["entry:"]
        self.scope = list(arguments)  # those that dominate the current block, oldest first
        self._numbers = count(1)

    def fresh(self, type_: str) -> Value:
        return Value(type_, f"%v{next(self._numbers)}")

    def label(self, stem: str) -> Label:
        return Label(f"{stem}{next(self._numbers)}")

    def define(self, type_: str, instruction: str) -> Value:
        self.scope.append(value := self.fresh(type_))
        self.add(f"{value.name} = {instruction}")
        return value

    def add(self, instruction: str) -> None:
        self.lines.append(f"  {instruction}")

    def end(self, terminator: str, *targets: Label) -> None:
        """`terminator` has a `{}` for each target."""
        for target in targets:
            target.edges.append(Edge(self.block, tuple(self.scope)))
        self.add(terminator.format(*(f"label %{target.name}" for target in targets)))

    def start(self, label: Label) -> None:
        self.block = label.name
        self.lines.append(f"{label.name}:")
        first, *others = label.edges
        self.scope = [value for value in first.scope if all(value in edge.scope for edge in others)]
