"""Makes a whole module of an excerpt, for LLVM's tools."""

from __future__ import annotations

import re
from collections.abc import Iterator

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.llvm.keywords import CONVENTIONS
from uniprove.frontend.llvm.module import parse_module
from uniprove.frontend.llvm.names import spelling
from uniprove.ir.graph import closure
from uniprove.ir.model import Global, Instruction, Module, Value

_ATTACHMENT = re.compile(r'"[^"]*"|,?[ \t]+![-A-Za-z_.][-\w.]* (![0-9]+)')


def completed(module: Module) -> Module:
    """Without its references to missing metadata, and with the missing functions and globals declared."""
    if not module.is_excerpt:
        return module
    text = _ATTACHMENT.sub(
        lambda it: it[0] if not it[1] or it[1] in module.metadata else "", module.source.text
    )
    source = Source(module.source.name, "\n".join([text, *dict(_declarations(module)).values(), ""]))
    try:
        whole = parse_module(source, module.triple)
    except InputError as error:
        cause = f"`opt` needs more than this excerpt ({error.cause}); dump it with -print-module-scope"
        raise InputError(cause, error.place or Place(source.name)) from None
    whole.notes = module.notes
    return whole


def _declarations(module: Module) -> Iterator[tuple[str, str]]:
    """Functions come last, so that one whose address is taken too is declared as a function."""

    def is_missing(name: str) -> bool:
        return f"@{name}" not in module.named

    instructions = [it for function in module.definitions for it in function.instructions()]
    for value in closure(list[Value](instructions), _operands):
        if isinstance(value, Global) and is_missing(value.name):
            yield (
                value.name,
                f"@{spelling(value.name)} = external addrspace({value.type.space}) global [0 x i8]",
            )
    for call in instructions:
        if call.callee and not (call.is_intrinsic or call.is_assembly) and is_missing(call.callee):
            head = " ".join([*CONVENTIONS.intersection(call.attributes), call.type.text])
            parameters = ", ".join(operand.type.text for operand in call.operands)
            yield call.callee, f"declare {head} @{spelling(call.callee)}({parameters}) convergent"


def _operands(value: Value) -> list[Value]:
    return value.operands if isinstance(value, Instruction) else []
