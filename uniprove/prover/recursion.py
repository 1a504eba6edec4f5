"""Remembered recursion without the call stack, for dependency chains that are as long as a function."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

# A recursive method is a generator. It yields each call that it needs, as `(method, *arguments)`, and is
# sent the result.
Recursion = Generator[tuple[Any, ...], Any, Any]


class Resolver:
    """For the methods of one object, which may hold it: it remembers no reference to that."""

    def __init__(self) -> None:
        self._known: dict[tuple[Any, ...], Any] = {}

    def __call__(self, method: Any, *arguments: Any) -> Any:
        known, wanted = self._known, (method.__func__, *arguments)
        stack = [] if wanted in known else [(wanted, method(*arguments))]
        answer = None
        while stack:
            try:
                method, *needed = stack[-1][1].send(answer)
            except StopIteration as finished:
                answer = known[stack.pop()[0]] = finished.value
                continue
            answer = known.get(call := (method.__func__, *needed))
            if answer is None and call not in known:
                stack.append((call, method(*needed)))
        return known[wanted]
