"""Upgrades `!nvvm.annotations`, which up to LLVM 19 marked kernels and their block shapes."""

from __future__ import annotations

import re

from uniprove.frontend.llvm.metadata import fields
from uniprove.frontend.llvm.tokens import symbol_name
from uniprove.ir.model import Function, Module

_SUBJECT = re.compile(r'@(?:"[^"]*"|[-\w$.]+)')
_SHAPE_KEY = re.compile(r'!"(reqntid|maxntid)([xyz])"')


def upgrade_annotations(module: Module) -> None:
    shapes: dict[tuple[Function, str], dict[str, str]] = {}
    for reference in fields(module.metadata.get("!nvvm.annotations", "")):
        subject, *rest = fields(module.metadata.get(reference, reference)) or [""]
        named = _SUBJECT.search(subject)
        function = module.functions.get(symbol_name(named[0])) if named else None
        if function is None:
            continue
        for key, value in zip(rest[::2], rest[1::2], strict=False):
            number = value.split()[-1]
            if key == '!"kernel"' and number != "0":
                function.convention = "ptx_kernel"
            elif match := _SHAPE_KEY.fullmatch(key):
                shapes.setdefault((function, f"nvvm.{match[1]}"), {})[match[2]] = number
    for (function, key), sizes in shapes.items():
        axes = "xyz"[: "xyz".index(max(sizes)) + 1]
        function.attributes = {**function.attributes, key: ",".join(sizes.get(axis, "1") for axis in axes)}
