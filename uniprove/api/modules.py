"""From paths to modules. Source is compiled on this machine, where its headers are; tasks carry the IR."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from uniprove.api.inputs import Content, Input, find_files, read, try_to_read
from uniprove.errors import InputError, Place, Source
from uniprove.frontend.bitcode import disassemble, is_bitcode
from uniprove.frontend.clang import Compiler, compile_source, is_source
from uniprove.frontend.compile_commands import read_compile_commands
from uniprove.frontend.facts import UserFacts, check_facts_apply, fact_uses
from uniprove.frontend.facts.user import Condition, Promise
from uniprove.frontend.files import decode, read_source
from uniprove.frontend.load import MODULE_SUFFIXES, read_module
from uniprove.ir.model import Module
from uniprove.options import Effort, Facts
from uniprove.run.execution import Execution
from uniprove.run.runner import run_tasks
from uniprove.run.task import Part, Plan, Remarks, Task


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
    for file in find_files(inputs, MODULE_SUFFIXES):
        if isinstance(file, str) and file.endswith(".json"):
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


def parse_ir(name: str, data: bytes, triple: str | None = None) -> Module:
    """Whatever its name: the IR of `kernel.hip` is still called that."""
    return read_module(disassemble(name, data) if is_bitcode(data) else decode(name, data), triple)


def launch_file(facts: Facts) -> list[Content]:
    """As an input of a certificate."""
    return [read(facts.launch_file)] if facts.launch_file and os.path.isfile(facts.launch_file) else []


def remarks_on_facts(module: Module, user: UserFacts) -> Remarks:
    """Which of the user's facts apply to a module, each by its position."""
    uses = fact_uses(module, user)
    return {position: uses[fact] for position, fact in enumerate(_facts(user)) if fact in uses}


def refuse_unused_facts(user: UserFacts, remarks: Iterable[Remarks]) -> None:
    """Only the whole run shows that a fact applies to nothing."""
    facts = _facts(user)
    check_facts_apply(user, ({facts[position]: use for position, use in uses.items()} for uses in remarks))


def _facts(user: UserFacts) -> list[Promise | Condition]:
    return [*user.promises, *(condition for promise in user.promises for condition in promise.conditions)]


def _compile_task(content: Content, compiler: Compiler) -> CompileTask | InputError:
    if not content.on_disk:
        return InputError("clang reads source from a file; save it, or pass its IR", Place(content.name))
    return CompileTask(content.name, content.data, compiler)


@dataclass(frozen=True)
class CompileTask(Task[bytes]):
    compiler: Compiler

    def plan(self) -> Plan[bytes]:
        return Plan([Part("its IR", lambda: compile_source(self.name, self.compiler).text.encode())])
