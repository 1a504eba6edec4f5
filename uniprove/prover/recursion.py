"""Remembered recursion without the call stack, for dependency chains that are as long as a function."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

# A recursive function is a generator. It yields each call that it needs, as `(function, *arguments)`, and is
# sent the result.
Recursion = Generator[tuple[Any, ...], Any, Any]


class Resolver:
    def __init__(self) -> None:
        self._known: dict[tuple[Any, ...], Any] = {}

    def __call__(self, *call: Any) -> Any:
        known = self._known
        stack = [] if call in known else [(call, call[0](*call[1:]))]
        answer = None
        while stack:
            try:
                needed = stack[-1][1].send(answer)
            except StopIteration as finished:
                answer = known[stack.pop()[0]] = finished.value
                continue
            answer = known.get(needed)
            if needed not in known:
                stack.append((needed, needed[0](*needed[1:])))
        return known[call]
