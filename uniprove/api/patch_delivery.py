"""The parts of a patch that depend on where its input came from, and on where its results go."""

from __future__ import annotations

import codecs
import difflib
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from uniprove.api.command_lines import command_line
from uniprove.api.modules import Ir
from uniprove.frontend.files import is_bitcode
from uniprove.options import Effort, Facts
from uniprove.output import Outputs
from uniprove.results import PatchResult

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}

_LINE = re.compile(r"[^\n]*\n|[^\n]+")  # `splitlines` would also break at a lone carriage return
_NEEDS_QUOTES = re.compile(rb'["\\\x00-\x1f\x7f-\xff]')


@dataclass(frozen=True)
class Delivery:
    ir: Ir
    outputs: Outputs
    output: str | None
    emit_ir: str | None
    emit_test: str | None

    def deliver(self, result: PatchResult, facts: Facts, effort: Effort) -> PatchResult:
        """Add the files that were asked for, and give the result with its diff."""
        marks = (encoding for mark, encoding in _BYTE_ORDER_MARKS.items() if self.ir.data.startswith(mark))
        encoding, notes = next(marks, None), []
        original, patched = (f"\ufeff{t}" if encoding else t for t in (result.original, result.patched))
        for path, text in ((self.emit_ir, original), (self.output, patched)):
            if path is not None:
                self.outputs.add(path, text.encode(encoding or "utf-8"))
        if self.emit_test is not None and result.lit_test:
            self.outputs.add(self.emit_test, result.lit_test)
        elif self.emit_test is not None:
            notes.append(f"no count of instructions changes, so {self.emit_test} was not written")
        if original != patched:
            if encoding not in (None, "utf-8") and self.output is None:
                notes.append("git cannot apply a diff to UTF-16 text; use -o")
            notes.append(self._how_to_repeat(facts, effort))
        diff = unified_diff(self._own_text or self.emit_ir or f"{self._stem}.ll", original, patched)
        return replace(result, original=original, patched=patched, diff=diff, notes=tuple(notes))

    @property
    def _own_text(self) -> str | None:
        """The input's path, if the module is that very file."""
        origin = self.ir.origin
        is_text = origin.on_disk and origin.data == self.ir.data and not is_bitcode(origin.data)
        return origin.name if is_text else None

    @property
    def _stem(self) -> str:
        return Path(self.ir.origin.name).stem.strip("<>")

    def _how_to_repeat(self, facts: Facts, effort: Effort) -> str:
        output = self.output and os.path.realpath(self.output)
        # A file that still holds the original once the output is written.
        kept = next((p for p in (self._own_text, self.emit_ir) if p and os.path.realpath(p) != output), None)
        source, target = kept or f"{self._stem}.original.ll", self.output or f"{self._stem}.patched.ll"
        flags = [] if kept else [f"--emit-ir {source}"]
        flags += [] if self.output else [f"-o {target}"]
        missing = f", on the files that `{' '.join(flags)}` writes" if flags else ""
        missing += ", with the facts from host code as options" * bool(self.ir.host)
        return f"to repeat the check{missing}: {command_line(['verify', source, target], facts, effort)}"


def unified_diff(path: str, original: str, patched: str) -> str:
    """For `git apply` in the working directory or, for a file outside that, in the file's own folder."""
    if original == patched:
        return ""
    relative = os.path.relpath(path)
    name = os.path.basename(path) if relative.split(os.sep)[0] == os.pardir else relative
    lines = difflib.unified_diff(
        _LINE.findall(original), _LINE.findall(patched), _quoted(f"a/{name}"), _quoted(f"b/{name}")
    )
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _quoted(name: str) -> str:
    raw = os.fsencode(name)
    if not name.isprintable() or '"' in name or "\\" in name:
        return '"' + _NEEDS_QUOTES.sub(lambda match: b"\\%03o" % match[0][0], raw).decode() + '"'
    return f"{name}\t" if " " in name else name
