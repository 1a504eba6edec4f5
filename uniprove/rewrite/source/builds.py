"""One way to compile one file, with or without edits."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace

from uniprove.errors import Source
from uniprove.frontend.clang import Compiler, compile_source
from uniprove.frontend.facts import UserFacts
from uniprove.frontend.load import load_module
from uniprove.ir.model import Module
from uniprove.options import Effort


@dataclass(frozen=True)
class Build:
    path: str
    compiler: Compiler
    gpu: str
    ir: bytes
    files: frozenset[str]  # the real paths of all that clang read
    user: UserFacts
    effort: Effort
    llc: str | None
    is_host_read: bool
    is_measured: bool  # if not, edits are neither sought nor weighed here, and need only be right

    def original(self) -> Module:
        return load_module(self.path, self.ir)

    def compiled(self, texts: Mapping[str, bytes], *flags: str) -> Source:
        """The IR, with these texts in the place of their files."""
        compiler = replace(self.compiler, flags=(*self.compiler.flags, *flags), edited=tuple(texts.items()))
        return compile_source(self.path, compiler).ir

    def real_path(self, path: str) -> str:
        return os.path.realpath(os.path.join(self.compiler.directory or "", path))
