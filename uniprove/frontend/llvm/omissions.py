"""What an excerpt of a module refers to and does not show, as in a pass dump or on Compiler Explorer."""

from __future__ import annotations

from collections.abc import Collection
from enum import Enum

from uniprove.errors import Source
from uniprove.frontend.llvm.tokens import Tokens

_MAX_LISTED = 4


class Kind(Enum):
    GROUP = "attribute groups"
    METADATA = "metadata"
    FUNCTION = "declarations"
    GLOBAL = "globals"
    TYPE = "types"


class Omissions:
    def __init__(self, source: Source, excusable: Collection[Kind] = ()) -> None:
        self._source, self._excusable = source, excusable
        self.found: dict[Kind, dict[str, None]] = {}

    def excuses(self, kind: Kind, name: str, tokens: Tokens) -> bool:
        """Whether an undefined name is left out, rather than a mistake."""
        if kind not in self._excusable or (kind is Kind.TYPE and tokens.noted is None):
            return False  # the local names of a form are made up
        self.found.setdefault(kind, {})[name] = None
        return True

    def stand_in(self, name: str) -> str:
        """For the contents of a node or a group. Another dump may give the same number to something else."""
        return f"{name} of {self._source.digest}"

    def note(self) -> str:
        parts = []
        for kind in filter(self.found.__contains__, Kind):
            names = list(self.found[kind])
            more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
            parts.append(f"{kind.value} ({', '.join(names[:_MAX_LISTED])}{more})")
        return (
            f"{self._source.name} is missing its {', '.join(parts)}. "
            "Proofs do without them, but a counterexample may break a fact that they state"
        )
