"""What the steps of a hunt hand to each other. All of it travels to and from workers."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from uniprove.errors import Source
from uniprove.frontend.opt import Pipeline
from uniprove.hunting.folds import Fold
from uniprove.options import Effort
from uniprove.results import Reproducer, Rule


@dataclass(frozen=True)
class Question:
    pipeline: Pipeline  # with no target: a module states its own
    seed: int
    effort: Effort
    command: str  # that repeats the hunt
    opt: str | None  # as the user named it


@dataclass(frozen=True)
class Candidate:
    """A module, and the function of it that is tried."""

    number: int
    name: str
    text: str
    seed_file: str = ""

    @property
    def origin(self) -> str:
        seed = f" (@{self.name} of {self.seed_file})" if self.seed_file else ""
        return f"function {self.number}{seed}"

    @property
    def source(self) -> Source:
        return Source(self.origin, self.text)


@dataclass(frozen=True)
class Suspect:
    """A candidate that went wrong, before it is reduced."""

    candidate: Candidate
    fold: Fold
    size: int
    rests_on: tuple[Rule, ...] = ()


@dataclass(frozen=True)
class Reduced:
    fold: Fold
    reproducer: Reproducer


@dataclass
class Tally:
    functions: int = 0
    changed: int = 0
    drawn: Counter[str] = field(default_factory=Counter)  # the functions that had each feature
    touched: Counter[str] = field(default_factory=Counter)  # those in which the pipeline changed it
    left_out: Counter[str] = field(default_factory=Counter)  # the functions that were not checked, by why

    def add(self, other: Tally) -> None:
        self.functions += other.functions
        self.changed += other.changed
        self.drawn += other.drawn
        self.touched += other.touched
        self.left_out += other.left_out
