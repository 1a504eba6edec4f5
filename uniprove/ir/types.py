"""Types, with their layout in memory already worked out."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from typing import Literal

Kind = Literal["int", "float", "pointer", "vector", "array", "struct", "void", "opaque"]

SPACES = FLAT, GLOBAL, SHARED, CONSTANT, PRIVATE = 0, 1, 3, 4, 5  # address spaces, alike on AMDGPU and NVPTX

MAX_LEAVES = 256
MAX_BITS = 1024  # of an integer that is followed: the widest register


@dataclass(frozen=True)
class Type:
    """Two types are equal when they are spelled alike. Tokens, labels and unfamiliar types are opaque."""

    text: str
    kind: Kind = field(compare=False)
    bits: int = field(default=0, compare=False)  # of an int, float or pointer
    space: int = field(default=0, compare=False)  # of a pointer
    members: tuple[Type, ...] = field(default=(), compare=False)  # a struct's fields, or the one element type
    count: int = field(default=0, compare=False)  # of a vector or array
    size: int = field(default=0, compare=False)  # bytes from one array element to the next
    align: int = field(default=1, compare=False)
    offsets: tuple[int, ...] = field(default=(), compare=False)  # of a struct's fields
    index_bits: int = field(default=0, compare=False)  # of a pointer: the low bits, which offsets change
    # The scalars that make up a value, in order; None if it is opaque or too large to follow.
    leaves: tuple[Type, ...] | None = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "leaves", self._find_leaves())

    @property
    def scalar(self) -> Type:
        return self.members[0] if self.kind == "vector" else self

    def _find_leaves(self) -> tuple[Type, ...] | None:
        if self.kind in ("int", "float", "pointer"):
            return (self,) if self.bits <= MAX_BITS else None
        found: list[Type] = []
        for member in self.members:
            if member.leaves is None:
                return None
            found += member.leaves
        repeats = self.count if self.kind in ("vector", "array") else 1
        if self.kind == "opaque" or len(found) * repeats > MAX_LEAVES:
            return None
        return tuple(found) * repeats

    @property
    def spaces(self) -> set[int]:
        """The address spaces of the pointers that a value holds."""
        if self.kind == "pointer":
            return {self.space}
        return {space for member in self.members for space in member.spaces}

    @property
    def excess(self) -> str:
        """The limit that keeps a value from being followed, if one does."""
        if self.leaves is not None or self.kind == "opaque":
            return ""
        return f"{MAX_BITS} bits" if self.scalar.bits > MAX_BITS else f"{MAX_LEAVES} elements"

    @property
    def has_padding(self) -> bool:
        held = sum(-(-leaf.bits // 8) for leaf in self.leaves or ())
        return self.kind in ("struct", "array") and held != self.size

    def __str__(self) -> str:
        return self.text


@cache
def integer(bits: int) -> Type:
    size = 1 << max(0, (bits - 1).bit_length() - 3)
    align = min(size, 8)
    return Type(f"i{bits}", "int", bits, size=-(-bits // (8 * align)) * align, align=align)


def vector(scalar: Type, count: int) -> Type:
    """For a value that is never stored, so its layout is left out."""
    return Type(f"<{count} x {scalar}>", "vector", members=(scalar,), count=count)


VOID = Type("void", "void")
