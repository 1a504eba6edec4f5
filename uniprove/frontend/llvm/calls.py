"""Reads calls."""

from __future__ import annotations

from uniprove.frontend.llvm.attributes import check_attributes, flag_set
from uniprove.frontend.llvm.context import Context, UnfamiliarError
from uniprove.frontend.llvm.keywords import ASM_FLAGS, CONVENTIONS, OF_A_CALL, OF_A_RESULT
from uniprove.frontend.llvm.names import symbol_name
from uniprove.frontend.llvm.omissions import Kind
from uniprove.frontend.llvm.opcodes import FLAGS_OF
from uniprove.frontend.llvm.scope import Scope
from uniprove.frontend.llvm.types import METADATA
from uniprove.ir import model
from uniprove.ir.model import (
    DEFINED,
    MISSING_GROUP,
    NO_ATTRIBUTES,
    WRONG_CONVENTION,
    Attributes,
    Function,
    Instruction,
    Literal,
    Value,
)
from uniprove.ir.types import Type

_LEADING = CONVENTIONS | OF_A_RESULT | {"addrspace"}
_LEADING_OR_FLAGS = _LEADING | FLAGS_OF["call"]


def read_call(context: Context, scope: Scope, marker: str) -> Instruction:
    """Read what follows `call`. An unfamiliar word before the type is a flag, which leaves it unmodelled."""
    tokens, reader, start = scope.tokens, context.attributes, scope.tokens.at
    words = reader.before_type(tokens, _LEADING_OR_FLAGS, "flag of 'call'", lax=True)
    leading = {word: text for word, text in words.items() if word in _LEADING}
    call = Instruction(context.types.read(tokens, or_function=True), "", "call", [])
    call.flags = flag_set((*(words.keys() - _LEADING), *{marker} & {"musttail"}))
    check_attributes(tokens, leading, call.type, start)
    target = _target(context, scope, call, leading)
    before = tokens.written(start, tokens.at) if target is None else ""
    site = _arguments(context, scope, call)
    start = tokens.at
    trailing = dict(reader.of_function(tokens, OF_A_CALL))
    after = tokens.written(start, tokens.at)
    if tokens.peek() == "[":
        _bundles(scope, call)

    callee = context.module.functions.get(call.callee)
    if callee and not _matches(callee, call):
        if callee.name.startswith("llvm."):
            raise tokens.error(f"this call does not match the declaration of '@{callee.name}'", start - 1)
        raise UnfamiliarError("call that does not match its callee's type")
    key = call.callee, before, after
    if target is not None or key not in context.call_attributes:
        own = callee.attributes.items() if callee else ()  # its `align` is that of its code, not its result
        declared = {name: text for name, text in own if name[:1] != "!" and name != "align"}
        if callee and not call.is_intrinsic:  # of an intrinsic, LLVM believes only its own
            declared |= callee.return_attributes
            if {callee.convention} - {""} != CONVENTIONS & {*leading}:
                declared[WRONG_CONVENTION] = callee.convention or "ccc"
        if MISSING_GROUP in (declared | trailing) and not (call.is_intrinsic or call.is_assembly):
            declared["convergent"] = ""  # the one attribute whose absence is a promise
        context.call_attributes[key] = _merged(call, declared, {**trailing, **leading})
    call.attributes = context.call_attributes[key]
    if callee and call.is_intrinsic:
        call.declared = {name: text for name, text in callee.attributes.items() if name not in trailing}
    if marker in ("tail", "musttail") and _may_reach_the_stack(call):
        call.attributes = {**call.attributes, "tail": ""}
    for index, argument in enumerate(callee.arguments if callee else ()):
        if argument.attributes:
            site[index] = _merged(call, argument.attributes, site[index])
            if "immarg" in site[index] and not isinstance(call.operands[index], model.Constant):
                raise tokens.error(f"argument {index + 1} of '@{call.callee}' must be a number", start - 1)
    if any(site):
        call.operand_attributes = tuple(site)
    if target is not None:
        call.operands.append(target)
    return call


def _merged(call: Instruction, declared: Attributes, stated: Attributes) -> Attributes:
    """Where the two differ both hold, except for an intrinsic, whose declaration LLVM replaces."""
    hidden = (k for k, text in stated.items() if declared.get(k, text) != text and not call.is_intrinsic)
    return {**declared, **stated, **{f"declared {key}": declared[key] for key in hidden}}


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
            if call.callee in context.constants.globals and call.callee not in context.constants.left_out:
                call.predicate = DEFINED
            elif context.omissions.excuses(Kind.FUNCTION, token, tokens):
                attributes["convergent"] = ""
            else:
                raise tokens.error(f"use of undefined function '{token}'")
        tokens.at += 1
    elif tokens.accept("asm"):
        call.callee = "asm"
        while tokens.peek() in ASM_FLAGS:
            attributes[tokens.take()] = ""
        attributes["asm"] = tokens.string()
        tokens.expect(",")
        attributes["constraints"] = tokens.string()
    else:
        layout = context.types.layout
        return scope.value(layout.pointer(layout.space(attributes.get("addrspace", "P"))))
    return None


def _arguments(context: Context, scope: Scope, call: Instruction) -> list[Attributes]:
    tokens = scope.tokens
    attributes: list[Attributes] = []
    for _ in tokens.listed("("):
        if "musttail" in call.flags and tokens.accept("..."):
            continue
        of = context.types.read(tokens)
        if of is METADATA:
            attributes.append(NO_ATTRIBUTES)
            call.operands.append(_metadata(context, scope, call, of))
        else:
            attributes.append(context.attributes.of_parameter(tokens, of, before_value=True))
            call.operands.append(scope.value(of))
    return attributes


def _metadata(context: Context, scope: Scope, call: Instruction, of: Type) -> Literal:
    tokens, start = scope.tokens, scope.tokens.at
    if tokens.peek()[:1] == "!" and not call.callee.startswith("llvm.dbg."):
        return Literal(of, context.metadata.content(tokens))
    while tokens.peek() not in (",", ")", ""):
        tokens.at = tokens.after(tokens.at)
    tokens.check_words(start, tokens.at)
    return Literal(of, tokens.spelled(start, tokens.at))


def _bundles(scope: Scope, call: Instruction) -> None:
    tokens = scope.tokens
    bundles = [(tokens.string(), [scope.typed() for _ in tokens.listed("(")]) for _ in tokens.listed("[")]
    for tag in (tag for tag, _ in bundles if tag != "convergencectrl"):
        raise UnfamiliarError(f'call with a "{tag}" bundle')
    values = [value for _, values in bundles for value in values]
    if len(values) != 1 or not isinstance(token := values[0], Instruction):
        raise UnfamiliarError("call with an unfamiliar bundle")
    call.token = token


def _matches(callee: Function, call: Instruction) -> bool:
    extra = len(call.operands) - len(callee.arguments)
    if extra < 0 or (extra and "..." not in callee.attributes):
        return False
    given = [call.type, *(operand.type for operand in call.operands)]
    declared = [callee.return_type, *(argument.type for argument in callee.arguments)]
    return given[: len(declared)] == declared
