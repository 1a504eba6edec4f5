"""From paths to IR. Source is compiled on this machine, where its headers are; tasks carry the IR."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from uniprove.api.inputs import Content, Input, find_files, try_to_read
from uniprove.errors import InputError, Place, Source
from uniprove.frontend.clang import (
    SOURCE_SUFFIXES,
    Compilation,
    Compiler,
    compile_source,
    for_each_gpu,
    is_source,
)
from uniprove.frontend.compile_commands import Entry, read_compile_commands
from uniprove.frontend.files import is_mir, read_source
from uniprove.frontend.host.model import KernelLaunches
from uniprove.options import Effort
from uniprove.output import Outputs
from uniprove.results import FunctionResult, KernelResult, RewriteResult
from uniprove.run.execution import Execution
from uniprove.run.runner import run_tasks
from uniprove.run.task import Call

_Result = TypeVar("_Result", FunctionResult, KernelResult, RewriteResult)


@dataclass(frozen=True)
class Unit:
    """A file that has not been read yet, and how to compile it, for one GPU, if it is source."""

    file: str | Source | InputError
    compiler: Compiler
    database: str | None = None  # the `compile_commands.json` that lists it
    entry: int = 0  # its number there
    notes: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()  # flags of its build that are not known to be harmless
    host: tuple[KernelLaunches, ...] = ()  # from `with_host_launches`
    is_host_read: bool = False


@dataclass(frozen=True)
class Ir:
    origin: Content
    data: bytes  # text or bitcode
    clang_flags: tuple[str, ...] = ()  # those that the user or a `compile_commands.json` gave
    gpu: str = ""  # these three are for source
    entry: int = 0
    headers: str = ""
    notes: tuple[str, ...] = ()
    host: tuple[KernelLaunches, ...] = ()
    files: tuple[str, ...] = ()  # all that clang read

    def label(self, result: _Result) -> _Result:
        """With the way in which this was compiled."""
        return replace(result, gpu=self.gpu or result.gpu, entry=self.entry, headers=self.headers)

    @property
    def is_machine(self) -> bool:
        return is_mir(self.origin.name, self.data)


def find_units(inputs: Sequence[Input], compiler: Compiler) -> Iterator[Unit]:
    for file in find_files(inputs, (".ll", ".bc", ".mir", *SOURCE_SUFFIXES)):
        if isinstance(file, str) and file.lower().endswith(".json"):
            yield from _listed_units(file, compiler)
        elif isinstance(file, str) and is_source(file, compiler):
            yield from _for_each_gpu(Unit(file, compiler))
        else:
            yield Unit(file, compiler)


def only_unit(units: Sequence[Unit]) -> Unit | None:
    """For a command that takes one module: the first way to compile a file. None for several files."""
    if bad := next((unit for unit in units if isinstance(unit.file, InputError)), None):
        return bad
    if len({unit.file for unit in units}) != 1:
        return None
    first = units[0]
    if len(units) == 1:
        return first
    way = ", ".join(filter(None, [first.compiler.mcpu, f"entry {first.entry}" if first.entry else None]))
    note = f"{first.file} is compiled in {len(units)} ways, and this is only about the first: {way}"
    return replace(first, notes=(*first.notes, note))


def _listed_units(database: str, compiler: Compiler) -> Iterator[Unit]:
    entries: Sequence[Entry | InputError]
    try:
        entries = read_compile_commands(read_source(database), compiler)
    except InputError as error:
        entries = [error]
    for entry in entries:
        if isinstance(entry, InputError):
            yield Unit(entry, compiler, database)
        else:
            notes = (f"{database}: dropped `{flag}`, which may change device code" for flag in entry.dropped)
            yield from _for_each_gpu(
                Unit(entry.path, entry.compiler, database, entry.number, tuple(notes), tuple(entry.dropped))
            )


def _for_each_gpu(unit: Unit) -> list[Unit]:
    try:
        return [replace(unit, compiler=compiler) for compiler in for_each_gpu(unit.compiler)]
    except InputError as error:
        cause = f"entry {unit.entry}: {error.cause}" if unit.entry else error.cause
        return [replace(unit, file=InputError(cause, Place(unit.database or str(unit.file))))]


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
            found[position] = _failed(units[position], outcome.errors[0])
        else:
            found[position] = _compiled(units[position], content, outcome.results[0])
            outputs.protect(*outcome.results[0].files)
    return found


def read_unit(unit: Unit, execution: Execution, outputs: Outputs, *, in_place: bool = False) -> Ir:
    [ir] = read_units([unit], execution, outputs, in_place=in_place)
    if isinstance(ir, InputError):
        raise ir
    return ir


def _compile_task(content: Content, compiler: Compiler) -> Call[Compilation] | InputError:
    if not content.on_disk:
        return InputError("clang reads source from a file; save it, or pass its IR", Place(content.name))
    return Call(content.name, content.data, "its IR", partial(compile_source, content.name, compiler))


def _compiled(unit: Unit, content: Content, done: Compilation) -> Ir:
    flags, notes = unit.compiler.flags, (*unit.notes, *done.notes)
    ir = done.ir.text.encode()
    return Ir(content, ir, flags, done.gpu, unit.entry, done.headers, notes, unit.host, done.files)


def _failed(unit: Unit, error: InputError) -> InputError:
    """A dropped flag may be the cause."""
    listed = [f"this is entry {unit.entry} of {unit.database}"] if unit.entry else []
    return InputError("\nnote: ".join([error.cause, *listed, *unit.notes]), error.place)
