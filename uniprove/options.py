"""What a caller can choose: facts about the launch, and how hard to try."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass


def several(words: Sequence[str]) -> tuple[str, ...]:
    """A lone string is one word, and not a sequence of letters."""
    return (words,) if isinstance(words, str) else tuple(words)


@dataclass(frozen=True, kw_only=True)
class Facts:
    """What the user knows about the launches of IR or source input."""

    block: str | None = None  # such as "64x4"
    wave: int | None = None
    mcpu: str | None = None
    assume: tuple[str, ...] = ()
    partial_blocks: bool | None = None  # False promises that there are no edge blocks
    launch_file: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "assume", several(self.assume))


@dataclass(frozen=True, kw_only=True)
class Effort:
    """`budget` scales the solver's resource limits, which are deterministic. `timeout` is a backstop."""

    budget: float = 1.0
    timeout: float = 60.0  # seconds for one query
    certificates: bool = False  # keep each proof's obligations in its result
