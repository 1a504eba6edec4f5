"""Runs the user's `llc` on machine IR."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from tempfile import TemporaryDirectory

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.files import decode
from uniprove.frontend.run_lines import RunTarget
from uniprove.tools import require_tool, run_tool

_ADVICE = "install it (`apt install llvm`) or name it with --llc"
# LLVM 22 writes this for wave32, and then refuses to read it.
_IMPLICIT_VCC_LO = re.compile(r"(\bimplicit(?:-def)?(?: [a-z]+)* \$vcc)_lo\b")


@dataclass(frozen=True)
class MachinePasses:
    """One way to run `llc`."""

    program: str
    passes: tuple[str, ...]
    target: RunTarget
    options: tuple[str, ...] = ()
    is_new_style: bool = False  # `-passes`, and not `-run-pass`

    def __str__(self) -> str:
        return ",".join(self.passes)

    def first(self, count: int) -> MachinePasses:
        """With none, it still numbers registers, blocks and stack slots as it would with more."""
        return replace(self, passes=self.passes[:count], is_new_style=self.is_new_style and count > 0)

    def apply(self, source: Source) -> Source:
        named = {"mtriple": self.target.triple, "mcpu": self.target.cpu, "mattr": self.target.features}
        passes = f"-{'passes' if self.is_new_style else 'run-pass'}={str(self) or 'none'}"
        target = (f"-{key}={value}" for key, value in named.items() if value)
        command = [self.program, "-x=mir", *target, *self.options, passes, "-o", "-"]
        text = _IMPLICIT_VCC_LO.sub(r"\1", source.text).replace("\r\n", "\n")
        with TemporaryDirectory() as folder:  # so that a pass with an output of its own leaves nothing behind
            try:
                output = run_tool(command, text.encode(), directory=folder).stdout
            except InputError as error:
                raise InputError(error.cause.replace("<stdin>", source.name), Place(source.name)) from None
        return decode(f"{source.name} ({f'after {self}' if self.passes else 'as llc reads it'})", output)


def require_llc(llc: str | None) -> str:
    return require_tool("llc", llc, _ADVICE)
