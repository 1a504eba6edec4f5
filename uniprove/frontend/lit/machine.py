"""What the `RUN:` lines of a test in machine IR ask of `llc`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.lit.arguments import Skip, check_pipeline, read_arguments
from uniprove.frontend.lit.commands import Command, commands_in
from uniprove.frontend.lit.script import RunLine, Skipped, run_lines
from uniprove.frontend.mir.llc import MachinePasses
from uniprove.frontend.opt import pass_elements
from uniprove.frontend.opt_catalogue import Catalogue
from uniprove.frontend.run_lines import RunTarget
from uniprove.ir.targets import family_of

_LLC = re.compile(r"llc(-[0-9]+)?(\.exe)?")
_OWN_OPTION = re.compile(r"--?(run-pass|x|filetype|march|(?:start|stop)-(?:before|after))(?:=(.*))?")
_LEVEL = re.compile(r"-O=?[0-3]")
_TARGET = ("-mtriple=", "-mcpu=", "-mattr=")
_CHANGES_NOTHING = re.compile(r"none|machineverifier|(print|require|invalidate|verify)\b.*")


@dataclass(frozen=True)
class LlcRun:
    place: Place
    passes: MachinePasses


def llc_runs(
    source: Source, catalogue: Catalogue, triple: str | None, mcpu: str | None
) -> Iterator[LlcRun | Skipped | InputError]:
    """At least one for each line. `triple` and `mcpu` are for the commands that name none."""
    for line in run_lines(source, catalogue):
        if not isinstance(line, RunLine):
            yield line
            continue
        try:
            commands = [it for it in commands_in(line.text) if any(map(_LLC.fullmatch, it.words))]
            for command in commands:
                try:
                    yield LlcRun(line.place, _passes(command, catalogue, triple or "", mcpu or ""))
                except Skip as skip:
                    yield Skipped(line.place, str(skip))
            if not commands:
                yield Skipped(line.place, "it does not run llc")
        except InputError as error:
            yield InputError(error.cause, line.place)


def _passes(command: Command, catalogue: Catalogue, triple: str, mcpu: str) -> MachinePasses:
    if not _LLC.fullmatch(program := command.words[0]):
        raise Skip("it expects llc to fail" if program == "not" else f"it runs llc under {program}")
    own: dict[str, list[str]] = {}
    levels, others, words = [], [], iter(command.words[1:])
    for word in words:
        if option := _OWN_OPTION.fullmatch(word):
            own.setdefault(option[1], []).append(next(words, "") if option[2] is None else option[2])
        elif _LEVEL.fullmatch(word):
            levels.append(word)
        else:
            others.append(word)
    if any(key.startswith(("start", "stop")) for key in own):
        raise Skip("it runs a part of llc's pipeline, not named passes")
    arguments = read_arguments(others, catalogue)
    if [it for it in (*arguments.inputs, command.reads) if it and it != "-"] != ["%s"]:
        raise Skip("its input is not this file")
    listed = arguments.passes or ",".join(own.get("run-pass", ()))
    check_pipeline(listed)
    if all(map(_CHANGES_NOTHING.fullmatch, pass_elements(listed))):
        raise Skip("it names no pass that changes machine IR")
    triple = arguments.value_of("mtriple") or own.get("march", [triple])[-1]
    if triple and family_of(triple) != "amd":
        raise Skip(f"its target is {triple}, not AMDGPU")
    cpu = arguments.value_of("mcpu") or mcpu
    if mcpu and cpu != mcpu:
        raise Skip(f"it is for {cpu}, and --mcpu asks for {mcpu}")
    features = ",".join(it.partition("=")[2] for it in arguments.options if it.startswith("-mattr="))
    options = (*levels, *(it for it in arguments.options if not it.startswith(_TARGET)))
    is_new_style = bool(arguments.passes)
    passes = (listed,) if is_new_style and "(" in listed else tuple(listed.split(","))
    return MachinePasses(catalogue.program, passes, RunTarget(triple, cpu, features), options, is_new_style)
