"""Reads function headers and global variables."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from uniprove.frontend.llvm.context import Context
from uniprove.frontend.llvm.scope import Numbering
from uniprove.frontend.llvm.tokens import END, Tokens, is_word, symbol_name
from uniprove.ir.model import INTERPOSABLE_LINKAGES, LOCAL_LINKAGES, Argument, Function, Global
from uniprove.ir.types import SHARED, VOID

_LINKAGES = (
    INTERPOSABLE_LINKAGES | LOCAL_LINKAGES | {"external", "available_externally", "linkonce_odr", "weak_odr"}
)
_VISIBILITY = {"default", "hidden", "protected", "dso_local", "dso_preemptable", "dllimport", "dllexport"}
_CONVENTION = re.compile(r"\w*cc[0-9]*|(?:amdgpu|ptx|spir)_\w+")
_NUMBERED_CONVENTIONS = {
    **{"cc71": "ptx_kernel", "cc76": "spir_kernel", "cc91": "amdgpu_kernel"},
    **{"cc124": "amdgpu_gfx_whole_wave", "ccc": "", "cc0": ""},
}


def read_header(context: Context, tokens: Tokens) -> Function:
    """Read what follows `define` or `declare`, up to the body."""
    function = Function("", VOID, [])
    attributes = _attachments(context, tokens, function)
    returned = {}
    for key, text in context.attributes.before_type(tokens).items():
        if key in _LINKAGES:
            function.linkage = key
        elif _CONVENTION.fullmatch(key):
            function.convention = _NUMBERED_CONVENTIONS.get(key + text, key + text)
        elif key not in _VISIBILITY:
            returned[key] = text
    function.return_attributes = returned
    function.return_type = context.types.read(tokens)
    start = tokens.at
    if tokens.peek()[:1] != "@":
        raise tokens.expected("the name of a function")
    function.name = symbol_name(tokens.take())
    if _parameters(context, tokens, function):
        attributes["..."] = ""
    attributes |= context.attributes.of_function(tokens)
    if tokens.peek() in ("personality", "prefix", "prologue"):
        context.constants.mention(tokens, tokens.at, len(tokens.items))
        while tokens.peek()[:1] not in (END, "!"):
            tokens.at = tokens.after(tokens.at)
    attributes |= _attachments(context, tokens, function)
    if tokens.peek() != END:
        raise tokens.expected("an attribute or metadata")
    for spelling in ("align", "comdat", "unnamed_addr", "local_unnamed_addr"):
        attributes.pop(spelling, None)
    space = attributes.pop("addrspace", "0")
    function.attributes = attributes
    _declare(context, tokens, start, int(space) if space.isdecimal() and len(space) < 9 else 0)
    return function


def declare_variable(context: Context, tokens: Tokens) -> Global | None:
    """Read a global up to its type. Give it if it is a constant whose initialiser is final."""
    tokens.at = 2
    words: set[str] = set()
    space = 0
    while not words & {"global", "constant", "alias", "ifunc"}:
        if tokens.peek() == "addrspace":
            space = context.types.address_space(tokens)
        elif is_word(tokens.peek()):
            words.add(context.attributes.one(tokens)[0])
        else:
            raise tokens.expected("'global' or 'constant'")
    context.constants.mention(tokens, tokens.at, len(tokens.items))
    if "alias" in words:
        context.types.read(tokens)
        tokens.expect(",")
        space = context.types.read(tokens).space if context.types.starts(tokens, tokens.at) else 0
    variable = _declare(context, tokens, 0, space)
    if "thread_local" in words:
        context.constants.thread_local.add(variable)
    replaceable = words & (INTERPOSABLE_LINKAGES | {"external", "appending", "externally_initialized"})
    return variable if "constant" in words and not replaceable else None


def mark_undef(context: Context, variables: Sequence[Tokens]) -> None:
    """Set `holds_undef`. Shared memory must be written as `undef`, but has no initialiser."""
    defined = {context.constants.globals[symbol_name(tokens.items[0])]: tokens.items for tokens in variables}
    pending = [
        variable
        for variable, items in defined.items()
        if variable.type.space != SHARED and ("undef" in items or "poison" in items)
    ]
    naming = defaultdict(list)  # aliases, and tables of pointers
    for variable, items in defined.items() if pending else ():
        for token in items[1:]:
            if token[:1] == "@":
                naming[symbol_name(token)].append(variable)
    while pending:
        variable = pending.pop()
        variable.holds_undef = True
        pending += naming.pop(variable.name, ())


def _declare(context: Context, tokens: Tokens, index: int, space: int) -> Global:
    name, known = symbol_name(tokens.items[index]), context.constants.globals
    if name in known:
        raise tokens.error(f"'{tokens.items[index]}' is defined twice", index)
    known[name] = Global(context.types.layout.pointer(space), name)
    return known[name]


def _parameters(context: Context, tokens: Tokens, function: Function) -> bool:
    """Read the parameters, and say whether more may follow them."""
    numbering, names, arguments = Numbering(), set(), function.arguments
    tokens.expect("(")
    while not tokens.accept(")"):
        if arguments:
            tokens.expect(",")
        if tokens.accept("..."):
            tokens.expect(")")
            return True
        of = context.types.read(tokens)
        attributes = context.attributes.of_parameter(tokens)
        name = numbering.name(tokens.take() if tokens.peek()[:1] == "%" else "")
        if name in names:
            raise tokens.error(f"'{name}' is defined twice", tokens.at - 1)
        if of is VOID:
            raise tokens.error("a parameter cannot have type void", tokens.at - 1)
        names.add(name)
        arguments.append(Argument(of, name, len(arguments), attributes))
    return False


def _attachments(context: Context, tokens: Tokens, function: Function) -> dict[str, str]:
    found = {}
    while tokens.peek()[:1] == "!":
        kind = tokens.take()
        if kind == "!dbg":
            function.debug = context.metadata.reference(tokens)
        else:
            found[kind] = context.metadata.content(tokens)
    return found
