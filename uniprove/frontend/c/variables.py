"""C variables in SSA form: what each name means, and what each variable holds on the current path."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from uniprove.frontend.c.builder import Builder, Operand, TextBlock
from uniprove.frontend.c.types import CType


@dataclass(eq=False)
class Variable:
    name: str
    type: CType
    const: bool = False


class Array(NamedTuple):
    """A pointer to read-only memory."""

    name: str
    element: CType
    register: str


class Unusable(NamedTuple):
    """A name that is known, but has no value here."""

    cause: str


Binding = Variable | Array | Unusable


class Path(NamedTuple):
    """Where one side of a branch stands. A variable that may be uninitialised has no entry in `values`."""

    block: TextBlock
    values: dict[Variable, Operand]


class Variables:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.scopes: list[dict[str, Binding]] = [{}]
        self.values: dict[Variable, Operand] = {}

    def find(self, name: str) -> Binding | None:
        return next((scope[name] for scope in reversed(self.scopes) if name in scope), None)

    def define(self, name: str, value: Operand, *, const: bool = False) -> Variable:
        variable = self.scopes[-1][name] = Variable(name, value.type, const)
        self.assign(variable, value)
        return variable

    def assign(self, variable: Variable, value: Operand) -> None:
        self.builder.rename(value, variable.name)
        self.values[variable] = value

    @contextmanager
    def scope(self) -> Iterator[None]:
        self.scopes.append({})
        yield
        for binding in self.scopes.pop().values():
            if isinstance(binding, Variable):
                self.values.pop(binding, None)

    def here(self) -> Path:
        return Path(self.builder.block, self.values)

    def resume(self, path: Path) -> None:
        self.builder.enter(path.block)
        self.values = path.values

    def branch(self, condition: Operand, if_true: str, if_false: str) -> tuple[Path, Path]:
        taken, not_taken = self.builder.branch(condition, if_true, if_false)
        return Path(taken, dict(self.values)), Path(not_taken, self.values)

    def join(self, paths: Sequence[Path], stem: str) -> None:
        self.builder.merge([path.block for path in paths], stem)
        arriving = [path for path in paths if path.block.live] or paths
        self.values = {}
        for variable in arriving[0].values:
            if all(variable in path.values for path in arriving):
                incoming = [(path.values[variable], path.block) for path in arriving]
                self.assign(variable, self.builder.phi(incoming, variable.name))

    def go_nowhere(self) -> None:
        """What follows never runs."""
        self.resume(Path(TextBlock("%dead", live=False), dict(self.values)))
