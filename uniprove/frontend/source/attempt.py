"""Compiles one file with one set of headers, editing a copy of it until clang takes it."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from uniprove.errors import InputError, Place
from uniprove.frontend.source import nvcc_dialect
from uniprove.frontend.source.diagnostics import DIAGNOSTIC_FLAGS, Diagnostic, errors_in
from uniprove.frontend.source.overlay import Overlay, Replacement
from uniprove.tools import run_tool

_MAX_ROUNDS = 20  # leaving out a declaration makes errors of its uses, and so on
# Host code that is left out may set a `static __device__` variable, which would now pass for a constant.
_KEEP_VARIABLES = ("-fkeep-persistent-storage-variables",)
_MAKE_WORD = re.compile(r"(?:\\ |[^ \n])+")
_MAKE_ESCAPE = re.compile(r"\\(?=[ #])|\$(?=\$)")


@dataclass(frozen=True)
class Success:
    ir: bytes
    files: tuple[str, ...]  # all that clang read
    host_errors: tuple[Diagnostic, ...]  # in code that was left out


@dataclass(frozen=True)
class Failure:
    errors: tuple[Diagnostic, ...]
    tests_compiler: bool  # the user's files ask which compiler reads them


@dataclass(frozen=True, kw_only=True)
class Attempt:
    path: str
    command: Sequence[str]
    directory: str
    is_system_header: Callable[[str], bool]
    may_edit: bool  # the source is HIP or CUDA
    nvcc_macros: bool
    edited: Sequence[tuple[str, bytes]] = ()

    def run(self) -> Success | Failure:
        with tempfile.TemporaryDirectory() as folder:
            return _Rounds(self, folder).run()


class _Rounds:
    def __init__(self, attempt: Attempt, folder: str) -> None:
        self._attempt, self._overlay = attempt, Overlay(folder)
        self._listing = Path(folder, "dependencies")
        self._own_files: list[str] = []
        self._tests_compiler = False
        self._causes: dict[tuple[str, int], Diagnostic] = {}  # by the line of each gap
        self._host_errors: list[Diagnostic] = []

    def run(self) -> Success | Failure:
        attempt = self._attempt
        listing = "-dependency-file", str(self._listing), "-MT", "ir", "-sys-header-deps"
        # The driver ignores `-MD` on the device side.
        command = [
            *attempt.command,
            *DIAGNOSTIC_FLAGS,
            *(word for flag in listing for word in ("-Xclang", flag)),
        ]
        for path, text in attempt.edited:
            self._overlay.substitute(path, text)
        self._take_in([attempt.path])
        errors: list[Diagnostic] = []
        for _ in range(_MAX_ROUNDS):
            overlaid = [*command, *self._overlay.flags(), *(_KEEP_VARIABLES if self._causes else ())]
            output = run_tool(
                overlaid, place=Place(attempt.path), directory=attempt.directory or None, check=False
            )
            files, errors = self._files(), errors_in(output.stderr, attempt.directory)
            if self._take_in(files):
                continue
            if not output.status:
                is_ir = not output.stdout.startswith(b"{")  # and not a syntax tree
                if is_ir and b"__uniprove_unknown" in output.stdout:  # a gap's type reached device code
                    return self._failure(self._host_errors)
                return Success(output.stdout, files, tuple(self._host_errors))
            if not errors:
                raise InputError(f"clang failed:\n{output.stderr.strip()}", Place(attempt.path))
            if blocking := self._repair(errors):
                return self._failure(blocking)
        return self._failure(errors)

    def _files(self) -> tuple[str, ...]:
        """From the rule that clang wrote for `make`."""
        rule = os.fsdecode(self._listing.read_bytes()).partition(": ")[2] if self._listing.exists() else ""
        names = (_MAKE_ESCAPE.sub("", word) for word in _MAKE_WORD.findall(rule.replace("\\\n", " ")))
        return tuple(os.path.join(self._attempt.directory, name) for name in names)

    def _take_in(self, files: Sequence[str]) -> bool:
        """Edit the user's files that are new. Returns whether clang must read them again."""
        before = self._overlay.flags()
        for file in map(os.path.realpath, files):
            is_own = not self._own_files or not self._attempt.is_system_header(file)
            if is_own and file not in self._own_files and os.path.isfile(file):
                self._own_files.append(file)
                text = self._overlay.read(file)
                macros = list(nvcc_dialect.compiler_macros(text)) if self._attempt.nvcc_macros else []
                self._tests_compiler |= bool(macros)
                if self._attempt.may_edit:
                    self._overlay.edit(file, [*macros, *nvcc_dialect.joined_launch_brackets(text)])
        return self._overlay.flags() != before

    def _repair(self, errors: Sequence[Diagnostic]) -> list[Diagnostic]:
        """Returns the errors that no edit may remove."""
        if not self._attempt.may_edit:
            return list(errors)
        from uniprove.frontend.source.host_errors import GAP, gap_for, kernel_makers

        makers = kernel_makers(map(self._overlay.read, self._own_files))
        edits: dict[str, list[Replacement]] = {}
        blocking = []
        earlier = list(self._host_errors)
        for error in errors:
            file = os.path.realpath(error.place.file) if error.place else ""
            if error.place is None or file not in self._own_files:
                blocking.append(error)
                continue
            text, offset = self._overlay.read(file), self._overlay.offset(error.place)
            cause = self._cause(error, file)
            if changes := nvcc_dialect.edits_for(text, offset, error):
                edits.setdefault(file, []).extend(changes)
            elif (
                GAP not in error.message and not error.is_fatal and (changes := gap_for(text, offset, makers))
            ):
                edits.setdefault(file, []).extend(changes)
                self._host_errors += [error] if cause is error and not _is_consequence(error) else []
                for change in changes:
                    self._causes.setdefault((file, len(text[: change.start + 1].splitlines())), cause)
            else:  # what was left out before may be the reason
                blocking += [*earlier, error] if cause is error else [cause]
        changed = [self._overlay.edit(file, changes) for file, changes in edits.items()]
        if blocking:
            return [*blocking, *self._host_errors]
        return [] if any(changed) else list(errors)

    def _cause(self, error: Diagnostic, file: str) -> Diagnostic:
        """The user's own error, for one that an edit of its line brought about."""
        if error.place and "__uniprove_" in error.text:
            return self._causes.get((file, error.place.line), error)
        return error

    def _failure(self, errors: Sequence[Diagnostic]) -> Failure:
        return Failure(tuple(dict.fromkeys(errors)), self._tests_compiler)


def _is_consequence(error: Diagnostic) -> bool:
    return "__uniprove_" in error.message or error.message.endswith("' is unavailable")
