"""Reads calls."""

from __future__ import annotations

from uniprove.frontend.llvm.context import Context, UnfamiliarError
from uniprove.frontend.llvm.opcodes import FLAGS
from uniprove.frontend.llvm.scope import Scope
from uniprove.frontend.llvm.tokens import is_word, symbol_name
from uniprove.frontend.llvm.types import METADATA
from uniprove.ir.model import DEFINED, NO_ATTRIBUTES, Attributes, Function, Instruction, Literal, Value
from uniprove.ir.types import Type


def read_call(context: Context, scope: Scope, *, tail: bool) -> Instruction:
    """Read what follows `call`."""
    tokens, reader = scope.tokens, context.attributes
    start = tokens.at
    leading = reader.before_type(tokens)
    call = Instruction(context.types.read(tokens), "", "call", [])
    call.flags = reader.flag_set(tuple(word for word in leading if word in FLAGS))
    target = _target(context, scope, call, leading)
    before = tokens.written(start, tokens.at) if target is None else ""
    site = _arguments(context, scope, call)
    start = tokens.at
    trailing = reader.of_function(tokens, in_body=True)
    after = tokens.written(start, tokens.at)
    if tokens.accept("["):
        _bundles(context, scope, call)

    callee = context.module.functions.get(call.callee)
    if callee and not _matches(callee, call):
        if callee.name.startswith("llvm."):
            raise tokens.error(f"this call does not match the declaration of '@{callee.name}'", start - 1)
        raise UnfamiliarError("call that does not match its callee's type")
    key = call.callee, before, after
    if target is not None or key not in context.call_attributes:
        declared = {**callee.attributes, **callee.return_attributes} if callee else {}
        merged = {name: text for name, text in declared.items() if name[:1] != "!"} | trailing | leading
        context.call_attributes[key] = {name: text for name, text in merged.items() if name not in FLAGS}
    call.attributes = context.call_attributes[key]
    if callee and call.is_intrinsic:
        call.declared = {name: text for name, text in callee.attributes.items() if name not in trailing}
    if tail and _may_reach_the_stack(call):
        call.attributes = {**call.attributes, "tail": ""}
    for index, argument in enumerate(callee.arguments if callee else ()):
        if argument.attributes:
            site[index] = {**argument.attributes, **site[index]} if site[index] else argument.attributes
    if any(site):
        call.operand_attributes = tuple(site)
    if target is not None:
        call.operands.append(target)
    return call


def _may_reach_the_stack(call: Instruction) -> bool:
    """Otherwise `tail`, which promises that the callee touches no alloca, says nothing."""
    return not call.is_intrinsic or any(v.type.scalar.kind == "pointer" for v in call.operands)


def _target(context: Context, scope: Scope, call: Instruction, attributes: dict[str, str]) -> Value | None:
    """Set the callee, or give the pointer through which the call goes."""
    tokens = scope.tokens
    token = tokens.peek()
    if token[:1] == "@":
        call.callee = symbol_name(token)
        if call.callee not in context.declared and not call.callee.startswith("llvm."):
            if call.callee not in context.constants.globals:
                raise tokens.error(f"use of undefined function '{token}'")
            call.predicate = DEFINED
        tokens.at += 1
    elif tokens.accept("asm"):
        call.callee = "asm"
        while is_word(tokens.peek()):
            attributes[tokens.take()] = ""
        attributes["asm"] = tokens.string()
        tokens.expect(",")
        attributes["constraints"] = tokens.string()
    elif token[:1] == "%":
        space = attributes.get("addrspace", "0")
        if not space.isdecimal() or len(space) > 8:
            raise UnfamiliarError("indirect call")
        return scope.value(context.types.layout.pointer(int(space)))
    elif is_word(token):
        raise UnfamiliarError("call through a constant")
    else:
        raise tokens.expected("a function to call")
    return None


def _arguments(context: Context, scope: Scope, call: Instruction) -> list[Attributes]:
    tokens = scope.tokens
    attributes: list[Attributes] = []
    tokens.expect("(")
    while not tokens.accept(")"):
        if attributes:
            tokens.expect(",")
        if tokens.peek() == "...":
            raise UnfamiliarError("call that forwards variable arguments")
        of = context.types.read(tokens)
        if of is METADATA:
            attributes.append(NO_ATTRIBUTES)
            call.operands.append(_metadata(context, scope, call, of))
        else:
            attributes.append(context.attributes.of_argument(tokens))
            call.operands.append(scope.value(of))
    return attributes


def _metadata(context: Context, scope: Scope, call: Instruction, of: Type) -> Literal:
    tokens, start = scope.tokens, scope.tokens.at
    if tokens.peek()[:1] == "!" and not call.callee.startswith("llvm.dbg."):
        return Literal(of, context.metadata.content(tokens))
    while tokens.peek() not in (",", ")", ""):
        tokens.at = tokens.after(tokens.at)
    return Literal(of, tokens.spelled(start, tokens.at))


def _bundles(context: Context, scope: Scope, call: Instruction) -> None:
    tokens = scope.tokens
    if (tag := tokens.string()) != "convergencectrl":
        raise UnfamiliarError(f'call with a "{tag}" bundle')
    tokens.expect("(")
    token = scope.value(context.types.read(tokens))
    tokens.expect(")")
    if not isinstance(token, Instruction) or not tokens.accept("]"):
        raise UnfamiliarError("call with an unfamiliar bundle")
    call.token = token


def _matches(callee: Function, call: Instruction) -> bool:
    extra = len(call.operands) - len(callee.arguments)
    if extra < 0 or (extra and "..." not in callee.attributes):
        return False
    given = [call.type, *(operand.type for operand in call.operands)]
    declared = [callee.return_type, *(argument.type for argument in callee.arguments)]
    return given[: len(declared)] == declared
