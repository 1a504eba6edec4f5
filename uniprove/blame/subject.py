"""A function, and the passes that are run on its module."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

from uniprove.frontend.llvm.keywords import LINKAGES
from uniprove.frontend.load import read_module
from uniprove.frontend.opt import Pipeline
from uniprove.frontend.pairs import Pair, pair_named
from uniprove.ir.model import Function, Module

_LINKAGE = re.compile(rf"^define (?:{'|'.join(sorted(LINKAGES))}) ")
_LOCAL_VARIABLE = re.compile(r'^(@(?:[-\w$.]+|"[^"]*") = )(?:internal|private) ', re.MULTILINE)
_COMDAT = re.compile(r" comdat(?:\(\S+\))?(?=[^()\n]*\{\n)")


@dataclass(frozen=True)
class Subject:
    module: Module  # as `opt` prints it
    name: str
    pipeline: Pipeline

    @property
    def function(self) -> Function:
        return self.module.functions[self.name]

    @cached_property
    def pair(self) -> Pair:
        """Runs the passes. It is an error if `opt` fails, or leaves nothing to compare the function with."""
        after = read_module(self.pipeline.apply(self.module.source), self.module.triple)
        return pair_named(self.module, self.name, after)

    def with_text(self, text: str, tidy: str = "verify", *options: str) -> Subject:
        """For another module, which `opt` first checks and takes through the `tidy` passes."""
        source = self.module.source
        printed = self.pipeline.with_passes(tidy).apply(replace(source, text=text), *options)
        return replace(self, module=read_module(replace(printed, name=source.name), self.module.triple))

    def exported(self) -> Subject:
        """With external linkage, so that no pass knows all uses of the function or of a variable."""
        text, (start, stop) = self.module.source.text, self.function.span
        text = text[:start] + exported(text[start:stop]) + text[stop:]
        return self.with_text(_LOCAL_VARIABLE.sub(r"\1", text))


def exported(definition: str) -> str:
    return _COMDAT.sub("", _LINKAGE.sub("define ", definition), count=1)
