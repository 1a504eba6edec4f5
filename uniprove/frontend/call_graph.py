"""Which of a module's definitions call which."""

from __future__ import annotations

from collections.abc import Iterable

from uniprove.ir.graph import closure
from uniprove.ir.model import Function


class CallGraph:
    def __init__(self, definitions: Iterable[Function]) -> None:
        defined = {function.name: function for function in definitions}
        self._callees: dict[Function, list[Function]] = {}
        self.callers: dict[Function, list[Function]] = {function: [] for function in defined.values()}
        for function in defined.values():
            names = dict.fromkeys([call.callee for call in function.calls()])
            self._callees[function] = [defined[name] for name in names if name in defined]
            for callee in self._callees[function]:
                self.callers[callee].append(function)

    def with_callees(self, *functions: Function) -> list[Function]:
        return list(closure(functions, self._callees.__getitem__))

    def with_callers(self, *functions: Function) -> list[Function]:
        return list(closure(functions, self.callers.__getitem__))
