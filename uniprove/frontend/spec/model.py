"""A spec as it was read: plain data, with its C still as text."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from uniprove.errors import Place
from uniprove.frontend.c.snippet import Snippet
from uniprove.frontend.c.types import CType
from uniprove.ir.launch import Launch
from uniprove.ir.targets import Target


class Input(NamedTuple):
    """An entry of `args` or `varying`."""

    name: str
    type: CType  # of the elements, if it is a pointer
    is_pointer: bool
    varying: bool


@dataclass(frozen=True)
class Claim:
    expected: Literal["uniform", "divergent"]
    expression: Snippet
    guard: Snippet | None = None
    across: Literal["wave", "block"] = "wave"
    line: int = field(default=0, kw_only=True)  # of the spec's `source`

    @property
    def text(self) -> str:
        written = self.expression.text
        return self.expression.one_line if "\n" in written else " ".join(written.split())

    @property
    def when(self) -> str | None:
        return self.guard.one_line if self.guard else None

    @property
    def place(self) -> Place:
        return self.expression.place


class SourceFile(NamedTuple):
    path: str  # relative to the spec
    flags: tuple[str, ...]  # for clang
    place: Place


@dataclass(frozen=True)
class Spec:
    file: str
    name: str
    place: Place
    target: Target | None
    launch: Launch  # without its assumptions, which `lower_spec` compiles
    inputs: tuple[Input, ...]
    assumptions: tuple[Snippet, ...]
    code: Snippet | None
    claims: tuple[Claim, ...]
    source: SourceFile | None = None  # in the place of `inputs` and `code`

    def assuming(self, *conditions: str) -> Spec:
        """This spec with more C conditions under `assume`."""
        added = tuple(Snippet.at(text, None) for text in conditions)
        stated = self.launch.stated + tuple(f"assume {condition.one_line}" for condition in added)
        return replace(self, assumptions=self.assumptions + added, launch=replace(self.launch, stated=stated))
