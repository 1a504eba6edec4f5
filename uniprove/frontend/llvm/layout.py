"""Builds types with the sizes and alignments that a module's data layout gives them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from uniprove.frontend.llvm.commons import commons_of
from uniprove.ir.types import Type, integer

FLOAT_BITS = {
    **{"half": 16, "bfloat": 16, "float": 32, "double": 64},
    **{"x86_fp80": 80, "fp128": 128, "ppc_fp128": 128},
}

_AMDGPU = (
    "p:64:64-p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32"
    "-i64:64-A5-G1"
)
_NVPTX = "p6:32:32-i64:64-i128:128-i256:256"
_ENTRY = re.compile(
    r"([pifvaAGP])([0-9]{0,8})(?::([0-9]{1,5})(?::([0-9]{1,5}))?(?::\d+(?::(\d{1,5}))?)?[:\d]*)?"
)

LITTLE_ENDIAN = re.compile(r"((e|m:\w|(F[in]|[nSAGP])\d+|(p[ue]*\d*:\d+|ni|[ifvas]\d*):\d+)(:\d+)*(-|$))*")


def default_layout(triple: str) -> str:
    if triple.startswith("nvptx"):
        return _NVPTX if triple.startswith("nvptx64") else f"p:32:32-{_NVPTX}"
    return _AMDGPU


def opaque(text: str) -> Type:
    return Type(text, "opaque")


class Layout:
    """Each type is made once, so that most comparisons succeed by identity."""

    def __init__(self, description: str) -> None:
        self.named_spaces = {"A": 0, "G": 0, "P": 0}
        self._pointers = {0: (64, 8, 64)}  # bits, alignment and index bits, by address space
        self._aligns = {"i": {1: 1, 8: 1, 16: 2, 32: 4, 64: 4}, "f": {}, "v": {}, "a": {0: 1}}
        self.commons = commons_of(description)
        self._made: dict[str, Type] = {}
        for entry in filter(None, map(_ENTRY.fullmatch, description.split("-"))):
            letter, key, first, second, index = entry[1], *(int(number or 0) for number in entry.groups()[1:])
            if letter in self.named_spaces:
                self.named_spaces[letter] = key
            elif letter != "p":
                self._aligns[letter][key] = max(1, first // 8)
            elif first:
                self._pointers[key] = first, max(1, second // 8), min(first, index or first)

    def space(self, text: str) -> int:
        """The address space that the argument of `addrspace` names."""
        return int(text) if text.isdecimal() and len(text) < 9 else self.named_spaces.get(text.strip('"'), 0)

    def integer(self, bits: int) -> Type:
        stated = self._aligns["i"]
        align = stated[min((width for width in stated if width >= bits), default=max(stated))]
        usual = integer(bits)
        return self._keep(
            usual if usual.align == align else replace(usual, size=_size(bits, align), align=align)
        )

    def floating(self, name: str) -> Type:
        bits = FLOAT_BITS[name]
        align = self._aligns["f"].get(bits) or _natural_align(bits)
        return self._keep(Type(name, "float", bits, size=_size(bits, align), align=align))

    def pointer(self, space: int) -> Type:
        bits, align, index = self._pointers.get(space, self._pointers[0])
        text = f"ptr addrspace({space})" if space else "ptr"
        made = self._made.get(text)
        return made or self._keep(
            Type(text, "pointer", bits, space, size=_size(bits, align), align=align, index_bits=index)
        )

    def vector(self, count: int, element: Type) -> Type:
        text = f"<{count} x {element}>"
        if made := self._made.get(text):
            return made
        if not (element.bits and count):
            return opaque(text)
        bits = count * element.bits
        align = self._aligns["v"].get(bits) or _natural_align(bits)
        return self._keep(
            Type(text, "vector", members=(element,), count=count, size=_size(bits, align), align=align)
        )

    def array(self, count: int, element: Type) -> Type:
        text = f"[{count} x {element}]"
        if element.kind in ("opaque", "void") or count * max(1, element.size) >= 2**63:
            return opaque(text)
        size = count * element.size
        return self._keep(
            Type(text, "array", members=(element,), count=count, size=size, align=element.align)
        )

    def struct(self, members: Sequence[Type], packed: bool = False) -> Type:
        text = "{ " + ", ".join(member.text for member in members) + " }" if members else "{}"
        text = f"<{text}>" if packed else text
        if any(member.kind in ("opaque", "void") for member in members):
            return opaque(text)
        offsets, size, align = [], 0, 1 if packed else self._aligns["a"][0]
        for member in members:
            member_align = 1 if packed else member.align
            offsets.append(_round_up(size, member_align))
            size, align = offsets[-1] + member.size, max(align, member_align)
        size = _round_up(size, align)
        return self._keep(
            Type(text, "struct", members=tuple(members), size=size, align=align, offsets=tuple(offsets))
        )

    def named(self, name: str, definition: Type) -> Type:
        return self._keep(replace(definition, text=name)) if definition.kind == "struct" else definition

    def _keep(self, made: Type) -> Type:
        if "%" not in made.text:
            made = self.commons.types.setdefault(made.text, made)
        return self._made.setdefault(made.text, made)


def _natural_align(bits: int) -> int:
    return 1 << max(0, (bits - 1).bit_length() - 3)


def _size(bits: int, align: int) -> int:
    return _round_up(-(-bits // 8), align)


def _round_up(size: int, align: int) -> int:
    return -(-size // align) * align
