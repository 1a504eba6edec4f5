"""From paths to IR. Source is compiled on this machine, where its headers are; tasks carry the IR."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from uniprove.api.inputs import Content, Input, find_files, try_to_read
from uniprove.errors import InputError, Place, Source
from uniprove.frontend.clang import SOURCE_SUFFIXES, Compiler, compile_source, dependencies, is_source
from uniprove.frontend.compile_commands import read_compile_commands
from uniprove.frontend.files import is_mir, read_source
from uniprove.options import Effort
from uniprove.output import Outputs
from uniprove.run.execution import Execution
from uniprove.run.runner import run_tasks
from uniprove.run.task import Call

_Compiled = tuple[bytes, list[str]]  # IR, and the files that clang read for it


@dataclass(frozen=True)
class Unit:
    """A file that has not been read yet, and how to compile it if it is source."""

    file: str | Source | InputError
    compiler: Compiler
    database: str | None = None  # the `compile_commands.json` that lists it


@dataclass(frozen=True)
class Ir:
    origin: Content
    data: bytes  # text or bitcode
    clang_flags: tuple[str, ...] = ()  # those that the user or a `compile_commands.json` gave

    @property
    def is_machine(self) -> bool:
        return is_mir(self.origin.name, self.data)


def find_units(inputs: Sequence[Input], compiler: Compiler) -> Iterator[Unit]:
    for file in find_files(inputs, (".ll", ".bc", ".mir", *SOURCE_SUFFIXES)):
        if isinstance(file, str) and file.lower().endswith(".json"):
            try:
                listed = read_compile_commands(read_source(file), compiler)
                yield from (Unit(path, own, file) for path, own in listed)
            except InputError as error:
                yield Unit(error, compiler, file)
        else:
            yield Unit(file, compiler)


def read_units(
    units: Sequence[Unit], execution: Execution, outputs: Outputs, *, in_place: bool = False
) -> list[Ir | InputError]:
    """No output may then replace a file that was read, unless that holds IR and `in_place` is set."""
    found: list[Ir | InputError] = []
    sources: dict[int, Content] = {}
    for position, unit in enumerate(units):
        content = try_to_read(unit.file)
        found.append(Ir(content, content.data) if isinstance(content, Content) else content)
        if isinstance(content, Content) and is_source(content.name, unit.compiler):
            sources[position] = content
        is_kept = isinstance(unit.file, str) and (position in sources or not in_place)
        outputs.protect(unit.database, str(unit.file) if is_kept else None)
    tasks = [_compile_task(content, units[position].compiler) for position, content in sources.items()]
    outcomes = run_tasks(tasks, Execution(jobs=execution.jobs), Effort())
    for (position, content), outcome in zip(sources.items(), outcomes, strict=True):
        if outcome.errors:
            found[position] = outcome.errors[0]
        else:
            data, included = outcome.results[0]
            found[position] = Ir(content, data, units[position].compiler.flags)
            outputs.protect(*included)
    return found


def read_unit(unit: Unit, execution: Execution, outputs: Outputs, *, in_place: bool = False) -> Ir:
    [ir] = read_units([unit], execution, outputs, in_place=in_place)
    if isinstance(ir, InputError):
        raise ir
    return ir


def _compile_task(content: Content, compiler: Compiler) -> Call[_Compiled] | InputError:
    if not content.on_disk:
        return InputError("clang reads source from a file; save it, or pass its IR", Place(content.name))
    return Call(content.name, content.data, "its IR", partial(_compile, content.name, compiler))


def _compile(path: str, compiler: Compiler) -> _Compiled:
    with tempfile.TemporaryDirectory() as folder:
        compiler = replace(compiler, dependency_file=os.path.join(folder, "dependencies"))
        return compile_source(path, compiler).text.encode(), dependencies(compiler)
