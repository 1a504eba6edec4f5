"""Register counts and occupancy, which LLVM leaves as expressions for a function with an unknown callee."""

from __future__ import annotations

import re
from collections.abc import Callable

_DEFINITION = re.compile(r"\.set (\S+), (.+)")
_TOKEN = re.compile(r'"[^"]*"|[\w.$]+|\S')

_GFX8, _GFX10 = 7, 9  # in LLVM's numbering of generations
_RESERVED_SGPRS = 6  # at most: VCC, the XNACK mask and the scratch base


def _total_vgprs(agprs: int, vgprs: int) -> int:
    return -(-vgprs // 4) * 4 + agprs if agprs else vgprs


def _occupancy(
    most: int, granule: int, total: int, generation: int, limit: int, sgprs: int, vgprs: int
) -> int:
    by_vgprs = total // (-(-max(vgprs, 1) // granule) * granule)
    steps = (80, 88, 100) if generation >= _GFX8 else (48, 56, 64, 72, 80)
    by_sgprs = most if generation >= _GFX10 else 10 - sum(sgprs > step for step in steps)
    return max(1, min(most, limit, by_vgprs, by_sgprs))


_FUNCTIONS: dict[str, Callable[..., int]] = {
    "max": lambda *numbers: max(numbers),
    "extrasgprs": lambda *_: _RESERVED_SGPRS,
    "totalnumvgprs": _total_vgprs,
    "occupancy": _occupancy,
}


class Resources:
    """Evaluates sums of numbers, of the assembly's symbols and of the functions above. Anything else is 0."""

    def __init__(self, assembly: str) -> None:
        self._definitions = dict(_DEFINITION.findall(assembly))
        self._values: dict[str, int] = {}

    def evaluate(self, expression: str) -> int:
        return self._sum(["", *reversed(_TOKEN.findall(expression))])

    def _sum(self, tokens: list[str]) -> int:
        total = self._term(tokens)
        while tokens[-1:] == ["+"]:
            tokens.pop()
            total += self._term(tokens)
        return total

    def _term(self, tokens: list[str]) -> int:
        token = tokens.pop() if tokens else ""
        if token.isdecimal():
            return int(token)
        if token == "(":
            return self._arguments(tokens)[0]
        if tokens[-1:] == ["("]:
            tokens.pop()
            arguments = self._arguments(tokens)
            return _FUNCTIONS[token](*arguments) if token in _FUNCTIONS else 0
        if token not in self._values:
            self._values[token] = 0  # for a symbol that is defined by itself
            if token in self._definitions:
                self._values[token] = self.evaluate(self._definitions[token])
        return self._values[token]

    def _arguments(self, tokens: list[str]) -> list[int]:
        arguments = [self._sum(tokens)]
        while tokens and tokens.pop() == ",":
            arguments.append(self._sum(tokens))
        return arguments
