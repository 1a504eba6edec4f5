"""From paths to IR. Source is compiled on this machine, where its headers are; tasks carry the IR."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from uniprove.api.inputs import Content, Input, find_files, try_to_read
from uniprove.errors import InputError, Place, Source
from uniprove.frontend.clang import SOURCE_SUFFIXES, Compiler, compile_source, is_source
from uniprove.frontend.compile_commands import read_compile_commands
from uniprove.frontend.files import read_source
from uniprove.options import Effort
from uniprove.run.execution import Execution
from uniprove.run.runner import run_tasks
from uniprove.run.task import Part, Plan, Task


@dataclass(frozen=True)
class Unit:
    """A file that has not been read yet, and how to compile it if it is source."""

    file: str | Source | InputError
    compiler: Compiler


@dataclass(frozen=True)
class Ir:
    origin: Content
    data: bytes  # text or bitcode


def find_units(inputs: Sequence[Input], compiler: Compiler) -> Iterator[Unit]:
    for file in find_files(inputs, (".ll", ".bc", *SOURCE_SUFFIXES)):
        if isinstance(file, str) and file.lower().endswith(".json"):
            try:
                yield from (Unit(*unit) for unit in read_compile_commands(read_source(file), compiler))
            except InputError as error:
                yield Unit(error, compiler)
        else:
            yield Unit(file, compiler)


def read_units(units: Sequence[Unit], execution: Execution) -> list[Ir | InputError]:
    contents = [try_to_read(unit.file) for unit in units]
    found = [Ir(content, content.data) if isinstance(content, Content) else content for content in contents]
    sources = {
        position: content
        for position, (unit, content) in enumerate(zip(units, contents, strict=True))
        if isinstance(content, Content) and is_source(content.name, unit.compiler)
    }
    tasks = [_compile_task(content, units[position].compiler) for position, content in sources.items()]
    outcomes = run_tasks(tasks, Execution(jobs=execution.jobs), Effort())
    for (position, content), outcome in zip(sources.items(), outcomes, strict=True):
        found[position] = outcome.errors[0] if outcome.errors else Ir(content, outcome.results[0])
    return found


def read_unit(unit: Unit, execution: Execution) -> Ir:
    [ir] = read_units([unit], execution)
    if isinstance(ir, InputError):
        raise ir
    return ir


def _compile_task(content: Content, compiler: Compiler) -> CompileTask | InputError:
    if not content.on_disk:
        return InputError("clang reads source from a file; save it, or pass its IR", Place(content.name))
    return CompileTask(content.name, content.data, compiler)


@dataclass(frozen=True)
class CompileTask(Task[bytes]):
    compiler: Compiler

    def plan(self) -> Plan[bytes]:
        return Plan([Part("its IR", lambda: compile_source(self.name, self.compiler).text.encode())])
