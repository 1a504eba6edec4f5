"""Follows the IR of a test through its commands, pipes and temporary files, as far as each `opt`."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.lit.arguments import Arguments, Skip, pipeline_of, read_arguments
from uniprove.frontend.lit.script import RunLine, Skipped, run_lines
from uniprove.frontend.opt import Pipeline
from uniprove.frontend.opt_catalogue import Catalogue
from uniprove.ir.targets import family_of

_OF_STANDARD_ERROR = re.compile(r"(?<=\s)2>>?(?:&[12]|\s*[^\s|;&]+)")
_OPT = re.compile(r"opt(-[0-9]+)?(\.exe)?")
_PART = re.compile(r"^(?:.|//)--- (.*)\n", re.MULTILINE)
_TRIPLE = re.compile(r'^\s*target\s+triple\s*=\s*"([^"]*)"', re.MULTILINE)
_OUTPUT = re.compile(r"--?o(?:=(.+))?")
_APPENDED = "its input was put together with >>"
_COPIERS = ("cat", "llvm-as", "llvm-dis")  # they leave the IR as it is


@dataclass(frozen=True)
class OptRun:
    """One `opt` command. Its input is what the `earlier` ones make of `source`."""

    place: Place
    source: Source  # the file, or a part that keeps its line numbers
    earlier: tuple[Pipeline, ...]
    pipeline: Pipeline
    triple: str  # "" if nothing names one


@dataclass(frozen=True)
class _Ir:
    source: Source
    triple: str
    made_by: tuple[Pipeline, ...] = ()


@dataclass
class Command:
    words: list[str] = field(default_factory=list)
    reads: str | None = None  # from `<`
    writes: str | None = None  # from `>` or `-o`
    appends: bool = False
    is_piped: bool = False  # from the command before it


def opt_runs(
    source: Source, catalogue: Catalogue, triple: str | None = None, mcpu: str | None = None
) -> Iterator[OptRun | Skipped | InputError]:
    """At least one for each line. `triple` and `mcpu` are for the commands that name none."""
    shell = _Shell(source, catalogue, triple or "", mcpu or "")
    for line in run_lines(source, catalogue):
        try:
            yield from shell.follow(line) if isinstance(line, RunLine) else [line]
        except InputError as error:
            yield InputError(error.cause, line.place)


class _Shell:
    """Knows what each file would hold: IR, or else the reason why that is not known. It runs nothing."""

    def __init__(self, source: Source, catalogue: Catalogue, triple: str, mcpu: str) -> None:
        self._catalogue, self._triple, self._mcpu = catalogue, triple, mcpu
        self._files: dict[str, _Ir | str] = {"%s": _as_ir(source)}
        self._folder = ""

    def follow(self, line: RunLine) -> list[OptRun | Skipped]:
        found: list[OptRun | Skipped] = []
        piped: _Ir | str = ""
        commands = list(commands_in(line.text))
        for command in commands:
            given = self._read(command.reads) if command.reads else piped if command.is_piped else ""
            try:
                piped, run = self._effect(command, given or "it names no input", line.place)
                found += [run] if run else []
            except Skip as skip:
                piped = "its input comes from an opt command that is skipped"
                found.append(Skipped(line.place, str(skip)))
            if command.writes:
                self._files[self._path(command.writes)] = _APPENDED if command.appends else piped
        return found or [Skipped(line.place, _without_opt(commands))]

    def _effect(self, command: Command, given: _Ir | str, place: Place) -> tuple[_Ir | str, OptRun | None]:
        """What a command writes, and what it asks of `opt`."""
        program, *words = command.words
        if _OPT.fullmatch(program):
            return self._opt(command, given, place)
        if program in ("not", "env") and any(map(_OPT.fullmatch, words)):
            raise Skip("it expects opt to fail" if program == "not" else "it changes opt's environment")
        paths = [word for word in words if not word.startswith("-")]
        if program in _COPIERS and len(paths) <= 1 and set(words) <= {*paths, "-"}:
            return self._read(paths[0]) if paths else given, None
        if program == "cd" and len(paths) == 1:
            self._folder = self._path(paths[0])
        elif program == "split-file" and len(paths) == 2 and isinstance(whole := self._read(paths[0]), _Ir):
            self._files |= {
                self._path(f"{paths[1]}/{name}"): _as_ir(part) for name, part in _parts(whole.source)
            }
        elif program not in ("FileCheck", "llc", "diff", "cmp", "grep"):  # such as `sed -i`, or `cp`
            changed = (path for path in map(self._path, paths) if path in self._files and path != "%s")
            self._files |= dict.fromkeys(changed, f"{program}, which is not run, may have changed its input")
        return f"its input comes from {program}, which is not run", None

    def _opt(self, command: Command, given: _Ir | str, place: Place) -> tuple[_Ir, OptRun | None]:
        arguments = read_arguments(command.words[1:], self._catalogue)
        if len(arguments.inputs) > 1:
            raise Skip(f"opt takes one input, and this gives it {' and '.join(arguments.inputs)}")
        ir = given if arguments.inputs in ([], ["-"]) else self._read(arguments.inputs[0])
        if isinstance(ir, str):
            raise Skip(ir)
        triple = self._target(arguments, ir)
        if not (pipeline := pipeline_of(arguments, self._catalogue)):
            # It may still stamp a target on the IR, for a later command.
            stamp = Pipeline(
                self._catalogue.program, "verify", tuple(arguments.options), in_scratch_folder=True
            )
            return _Ir(ir.source, triple, (*ir.made_by, stamp)), None
        run = OptRun(place, ir.source, ir.made_by, pipeline, triple)
        return _Ir(ir.source, triple, (*ir.made_by, pipeline)), run

    def _target(self, arguments: Arguments, ir: _Ir) -> str:
        """The triple. What the user gave fills in for what the test leaves out."""
        triple = arguments.value_of("mtriple") or ir.triple
        if not triple and (triple := self._triple):
            arguments.options.append(f"-mtriple={triple}")
        if triple and not family_of(triple):
            raise Skip(f"its target is {triple}, not AMDGPU or NVPTX")
        mcpu = arguments.value_of("mcpu")
        if self._mcpu and not mcpu:
            arguments.options.append(f"-mcpu={self._mcpu}")
        elif self._mcpu and self._mcpu != mcpu:
            raise Skip(f"it is for {mcpu}, and --mcpu asks for {self._mcpu}")
        return triple

    def _read(self, name: str) -> _Ir | str:
        return self._files.get(self._path(name), f"its input is {name}, which is no part of this file")

    def _path(self, name: str) -> str:
        return posixpath.normpath(name if name.startswith("%") else posixpath.join(self._folder, name))


def commands_in(text: str) -> Iterator[Command]:
    lexer = shlex.shlex(_OF_STANDARD_ERROR.sub("", text), posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        tokens = iter(list(lexer))
    except ValueError as error:
        raise InputError(f"cannot split this line into words: {str(error).lower()}") from None
    command = Command()
    for token in tokens:
        if token in ("|", "|&", "||", "&&", ";", "&", "(", ")"):
            yield from [command] if command.words else []
            command = Command(is_piped=token in ("|", "|&"))
        elif token == "<":
            command.reads = next(tokens, None)
        elif token in (">", ">>", "&>", ">&"):
            command.writes, command.appends = next(tokens, None), token == ">>"
        elif output := _OUTPUT.fullmatch(token):
            if (path := output[1] or next(tokens, "-")) != "-":
                command.writes = path
        else:
            command.words.append(token)
    yield from [command] if command.words else []


def _as_ir(source: Source) -> _Ir:
    stated = _TRIPLE.search(source.text)
    return _Ir(source, stated[1] if stated else "")


def _parts(source: Source) -> Iterator[tuple[str, Source]]:
    """As `split-file --leading-lines` cuts them."""
    marks = list(_PART.finditer(source.text))
    for mark, stop in zip(marks, [*(mark.start() for mark in marks[1:]), len(source.text)], strict=False):
        blank = "\n" * source.text.count("\n", 0, mark.end())
        yield mark[1].strip(), replace(source, text=blank + source.text[mark.end() : stop])


def _without_opt(commands: Sequence[Command]) -> str:
    programs = [
        next((word for word in c.words if word != "not" and word[:1] != "-"), "not") for c in commands
    ]
    if any(map(_OPT.fullmatch, programs)):
        return "it runs no pass that changes the IR"
    if "llc" in programs and any(re.match(r"--?run-pass\b", word) for c in commands for word in c.words):
        return "llc -run-pass is checked only in a .mir file"
    others = [program for program in dict.fromkeys(programs) if program != "FileCheck"] or programs[:1]
    return f"it runs {', '.join(others)}, not opt" if others else "it is empty"
