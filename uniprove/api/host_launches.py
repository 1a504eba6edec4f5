"""Gives each unit the launches that the host code of all the units makes."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from uniprove.api.modules import Unit
from uniprove.errors import InputError
from uniprove.frontend.clang import Compiler, host_compilers, is_source
from uniprove.frontend.compile_commands import listed_files
from uniprove.frontend.debug_info import is_library_header
from uniprove.frontend.demangle import identifier
from uniprove.frontend.files import read_bytes, read_source
from uniprove.frontend.host.model import KernelLaunches
from uniprove.frontend.host.runtime import HostKernel
from uniprove.frontend.host.sides import HostSide, read_host_side
from uniprove.frontend.host.uses import Uses
from uniprove.options import Effort
from uniprove.run.execution import Execution
from uniprove.run.runner import run_tasks
from uniprove.run.task import Call

_Way = tuple[str, Compiler]  # a file, and how its host side is compiled


def with_host_launches(units: Sequence[Unit], execution: Execution) -> list[Unit]:
    """Sets `Unit.host`, which `read_units` hands on as `Ir.host`, for `UserFacts.host`.

    Host code that cannot be read is a note, and the kernels that it may launch get no facts.
    """
    ways = [_ways(unit) for unit in units]
    distinct = list(dict.fromkeys(way for some in ways for way in some))
    # A flag such as `-fopenmp` sets macros, under which there may be further launches.
    dropped = {
        way: unit.dropped[0] for unit, own in zip(units, ways, strict=True) if unit.dropped for way in own
    }
    wanted = [way for way in distinct if way not in dropped]
    tasks = [Call(way[0], b"", "its host side", partial(read_host_side, *way)) for way in wanted]
    outcomes = dict(zip(wanted, run_tasks(tasks, Execution(jobs=execution.jobs), Effort()), strict=True))
    sides = {way: outcome.results[0] for way, outcome in outcomes.items() if not outcome.errors}
    unread = {os.path.abspath(way[0]) for way in distinct if way not in sides}
    databases = {unit.database for unit in units if unit.database}
    listed = {file for database in databases for file in _listed(database)}
    unread |= {unit.database for unit in units if unit.database and isinstance(unit.file, InputError)}
    program = _Program(sides, sorted(unread), sorted(listed - {os.path.abspath(way[0]) for way in sides}))
    found = []
    for unit, own in zip(units, ways, strict=True):
        errors = (error for way in own if way in outcomes for error in outcomes[way].errors)
        causes = [" ".join(error.cause.splitlines()[:2]) for error in errors]
        causes += (f"`{dropped[way]}` was dropped" for way in own if way in dropped)
        if cause := "".join(causes[:1]):
            found.append(replace(unit, notes=(*unit.notes, f"{unit.file}: no launches are read: {cause}")))
        else:
            found.append(
                replace(unit, host=tuple(program.kernels(own[0])), is_host_read=True) if own else unit
            )
    return found


def _ways(unit: Unit) -> list[_Way]:
    if not (isinstance(unit.file, str) and is_source(unit.file, unit.compiler) and os.path.isfile(unit.file)):
        return []
    return [(unit.file, compiler) for compiler in host_compilers(unit.file, unit.compiler)]


def _listed(database: str) -> list[str]:
    try:
        return listed_files(read_source(database))
    except InputError:
        return []  # it has no units either


class _Program:
    def __init__(self, sides: dict[_Way, HostSide], unread: Sequence[str], others: Sequence[str]) -> None:
        """The `unread` files failed to compile. The `others` are the rest of the build, such as plain C++."""
        self._sides, self._unread, self._others = sides, unread, others
        self._words = cache(_words)
        self._uses: dict[str, list[tuple[str, Uses]]] = {}
        for (file, _), side in sides.items():
            for symbol, uses in side.uses.items():
                self._uses.setdefault(symbol, []).append((file, uses))

    def kernels(self, way: _Way) -> Iterator[KernelLaunches]:
        path, side = way[0], self._sides[way]
        headers = [f for f in side.files if not is_library_header(f) and not _is_same(f, path)]
        for kernel in side.kernels:
            yield self._launches(kernel, path, sum(self._words(it)[_name(kernel)] for it in headers))

    def _launches(self, kernel: HostKernel, path: str, in_headers: int) -> KernelLaunches:
        is_in_header = in_headers > 0
        uses = [
            uses
            for symbol in kernel.symbols
            for file, uses in self._uses[symbol]
            if file == path or not kernel.is_local
        ]
        refusals = [each.refusal for each in uses if each.refusal]
        if not kernel.is_local and (file := self._naming(kernel, [*self._unread, *self._others])):
            refusals.append(f"{os.path.relpath(file)} names it, and that file's host code was not read")
        if not kernel.is_local and is_in_header and self._unread:
            refusals.append(f"a header names it, and {os.path.relpath(self._unread[0])} was not read")
        if not kernel.is_local and in_headers > 1 and self._others:  # it does more than declare it
            refusals.append(f"a header may launch it, and {os.path.relpath(self._others[0])} was not read")
        found = tuple(dict.fromkeys(x for each in uses for x in each.launches))
        launches, glimpsed = ((), found) if refusals else (found, ())
        return KernelLaunches(
            kernel.name,
            launches,
            "".join(refusals[:1]),
            kernel.parameters,
            kernel.is_local,
            is_in_header,
            glimpsed,
        )

    def _naming(self, kernel: HostKernel, files: Iterable[str]) -> str | None:
        return next((file for file in files if _name(kernel) in self._words(file)), None)


def _name(kernel: HostKernel) -> bytes:
    """As source spells it."""
    return identifier(kernel.name).encode()


def _words(path: str) -> Counter[bytes]:
    try:
        text = read_bytes(path) if os.path.isfile(path) else b""
    except InputError:
        return Counter()
    return Counter(re.findall(rb"[\w$\x80-\xff]+", text.replace(b"\0", b"")))  # which reads UTF-16 too


def _is_same(path: str, other: str) -> bool:
    return os.path.realpath(path) == os.path.realpath(other)
