"""Reads function headers and global variables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from uniprove.frontend.llvm import keywords
from uniprove.frontend.llvm.attributes import check_attributes
from uniprove.frontend.llvm.context import Context
from uniprove.frontend.llvm.names import names_in, symbol_name
from uniprove.frontend.llvm.scope import UNKNOWN_TYPE, Numbering
from uniprove.frontend.llvm.tokens import END, Tokens, is_word
from uniprove.ir.model import INTERPOSABLE_LINKAGES, Argument, Definition, Function, Global
from uniprove.ir.types import SHARED, VOID

_BEFORE_A_FUNCTION = keywords.LINKAGES | keywords.VISIBILITY | keywords.CONVENTIONS | keywords.OF_A_RESULT
_REPLACEABLE = INTERPOSABLE_LINKAGES | {"external", "appending", "externally_initialized"}
_SPELLING = keywords.VISIBILITY | {"unnamed_addr", "local_unnamed_addr", "addrspace", "comdat", "!dbg"}
_NUMBERED_CONVENTIONS = {
    **{"cc71": "ptx_kernel", "cc76": "spir_kernel", "cc91": "amdgpu_kernel"},
    **{"cc124": "amdgpu_gfx_whole_wave", "ccc": "", "cc0": ""},
}


def read_header(context: Context, tokens: Tokens) -> Function:
    """Read what follows `define` or `declare`, up to the body."""
    function = Function("", VOID, [])
    attributes = _attachments(context, tokens, function)
    returned, start = {}, tokens.at
    words = context.attributes.before_type(tokens, _BEFORE_A_FUNCTION, "word before a function", lax=False)
    for key, text in words.items():
        if key in keywords.LINKAGES:
            function.linkage = key
        elif key in keywords.CONVENTIONS or key.startswith(("amdgpu_", "ptx_")) or key.endswith("cc"):
            function.convention = _NUMBERED_CONVENTIONS.get(key + text, key + text)
        elif key not in keywords.VISIBILITY:
            returned[key] = text
    function.return_attributes = returned
    function.return_type = context.types.read(tokens)
    check_attributes(tokens, returned, function.return_type, start)
    start = tokens.at
    if tokens.peek()[:1] != "@":
        raise tokens.expected("the name of a function")
    function.name = symbol_name(tokens.take())
    if _parameters(context, tokens, function):
        attributes["..."] = ""
    attributes |= context.attributes.of_function(tokens, keywords.OF_A_FUNCTION)
    if tokens.peek() in ("personality", "prefix", "prologue"):
        context.constants.mention(tokens, first := tokens.at, len(tokens.items))
        while tokens.peek()[:1] not in (END, "!", "#") and tokens.peek()[-1] != ":":
            tokens.at = tokens.after(tokens.at)
        tokens.check_words(first, tokens.at)
        attributes[tokens.items[first]] = tokens.spelled(first + 1, tokens.at)
    attributes |= _attachments(context, tokens, function)
    tokens.expect(END)
    for spelling in ("comdat", "unnamed_addr", "local_unnamed_addr"):
        attributes.pop(spelling, None)
    function.attributes = attributes
    _declare(context, tokens, start, context.types.layout.space(attributes.pop("addrspace", "P")))
    return function


def declare_variable(context: Context, tokens: Tokens) -> tuple[Global, set[str]]:
    """Read a global up to its type, and give the words before that too."""
    tokens.at, stated = 2, dict[str, str]()
    while is_word(tokens.peek()) and tokens.peek() not in ("global", "constant", "alias", "ifunc"):
        key, stated[key] = context.attributes.one(tokens, keywords.BEFORE_A_GLOBAL, "word before a global")
    if not is_word(kind := tokens.take()):
        raise tokens.error("expected 'global' or 'constant'", tokens.at - 1)
    start, space = tokens.at, context.types.layout.space(stated.get("addrspace", "0"))
    if kind == "alias":
        context.types.read(tokens, or_function=True)
        tokens.expect(",")
        space = context.types.read(tokens).space if context.types.starts(tokens, tokens.at) else 0
    variable, tokens.at = _declare(context, tokens, 0, space), start
    if "thread_local" in stated:
        context.constants.thread_local.add(variable)
    return variable, {kind, *stated}


def define_variable(context: Context, tokens: Tokens, variable: Global, words: set[str]) -> Definition:
    """Read the rest of a global, which may name any other. Only a final constant gets its contents."""
    types, constants, is_alias = context.types, context.constants, bool(words & {"alias", "ifunc"})
    of = types.read(tokens, or_function=is_alias)
    start, contents, stated = tokens.at, None, dict[str, str]()
    if is_alias and tokens.accept(","):
        constants.read(tokens, types.read(tokens) if types.starts(tokens, tokens.at) else UNKNOWN_TYPE)
    elif not words & {"external", "extern_weak"}:
        contents = constants.contents(tokens, of)
    if words - keywords.BEFORE_A_GLOBAL == {"constant"} and not words & _REPLACEABLE:
        variable.contents = contents
    if not (is_alias or words & _REPLACEABLE):
        variable.size = of.size
    initial = tokens.spelled(start, tokens.at) if contents is None else contents
    while is_word(tokens.peek(1)) and tokens.accept(","):
        key, stated[key] = context.attributes.one(tokens, keywords.AFTER_A_GLOBAL, "property of a global")
    while tokens.accept(",") and (kind := context.metadata.kind(tokens)):
        stated[kind] = (
            context.metadata.reference(tokens) if kind == "!dbg" else context.metadata.content(tokens)
        )
    stated |= context.attributes.of_function(tokens, keywords.OF_A_CALL | {"align"})
    tokens.expect(END)
    alignment = int(stated.pop("align", of.align))
    traits = {(word, stated.get(word)) for word in (words | stated.keys()) - _SPELLING}
    names = names_in(tokens.written(1, tokens.at))
    return Definition((variable.type, of.size, initial, frozenset(traits)), names, alignment)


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
    for _ in tokens.listed("("):
        if tokens.accept("..."):
            tokens.expect(")")
            return True
        of = context.types.read(tokens)
        attributes = context.attributes.of_parameter(tokens, of)
        name = numbering.name(tokens.take() if tokens.peek()[:1] == "%" else "")
        if name in names:
            raise tokens.error(f"'{name}' is defined twice", tokens.at - 1)
        if of is VOID:
            raise tokens.error("a parameter cannot have type void", tokens.at - 1)
        names.add(name)
        arguments.append(Argument(of, name, len(arguments), attributes))
    return False


def _attachments(context: Context, tokens: Tokens, function: Function) -> dict[str, str]:
    found: dict[str, str] = {}
    while tokens.peek()[:1] == "!":
        kind = context.metadata.kind(tokens)
        if kind == "!dbg":
            function.debug = context.metadata.reference(tokens)
        else:
            found |= context.metadata.attached(tokens, kind)
    return found
