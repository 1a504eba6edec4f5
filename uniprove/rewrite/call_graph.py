"""Which of a module's definitions call which."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from uniprove.ir.model import Function, Module


class CallGraph:
    def __init__(self, module: Module) -> None:
        defined = {function.name: function for function in module.definitions}
        self._callees: dict[Function, list[Function]] = {}
        self._callers: dict[Function, list[Function]] = {function: [] for function in defined.values()}
        for function in defined.values():
            names = dict.fromkeys(instruction.callee for instruction in function.instructions())
            self._callees[function] = [defined[name] for name in names if name in defined]
            for callee in self._callees[function]:
                self._callers[callee].append(function)

    def with_callees(self, *functions: Function) -> list[Function]:
        return _closure(functions, self._callees)

    def with_callers(self, *functions: Function) -> list[Function]:
        return _closure(functions, self._callers)


def _closure(start: Iterable[Function], edges: Mapping[Function, list[Function]]) -> list[Function]:
    found = dict.fromkeys(start)
    pending = list(found)
    while pending:
        new = [function for function in edges[pending.pop()] if function not in found]
        found |= dict.fromkeys(new)
        pending += new
    return list(found)
