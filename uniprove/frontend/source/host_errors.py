"""Leaves out host code that does not compile, so that it does not hide the kernels.

Three things keep this from changing a kernel. Each gap calls a function that exists only on the host, so
clang refuses a gap in device code. A name that loses its declaration becomes unavailable, so it cannot come
to mean an outer one. And nothing is left out that may instantiate a kernel.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from tree_sitter import Node

from uniprove.frontend.source.overlay import Replacement
from uniprove.frontend.source.syntax import declared_names, descendants, enclosing, parse
from uniprove.frontend.source.tokens import code_only, words

GAP = "__uniprove_host_only"  # declared in `uniprove_edits.h`, as is `_ANY_TYPE`
_CALL = GAP.encode() + b"()"
_ANY_TYPE = b"__uniprove_unknown"
_UNAVAILABLE = b" __attribute__((unavailable))"

_LIBRARIES_OF_KERNELS = frozenset({b"thrust", b"cub", b"hipcub", b"rocprim"})
_DEVICE_WORDS = frozenset({b"__global__", b"__device__", b"__shared__", b"__constant__", b"__managed__"})
_MACROS = ("preproc_def", "preproc_function_def")
_DECLARATIONS = ("declaration", "type_definition", "alias_declaration")
_NAMED = (*_MACROS, *_DECLARATIONS, "function_definition", "struct_specifier", "class_specifier")
_FUNCTIONS = ("function_definition", "lambda_expression")
_PARAMETERS = ("parameter_declaration", "optional_parameter_declaration")
_FILE_SCOPES = ("translation_unit", "declaration_list")

_Gap = list[Replacement]


def kernel_makers(texts: Iterable[bytes]) -> frozenset[bytes]:
    """The names whose use may define or instantiate device code: kernel templates, and what leads to one."""
    macros: list[tuple[set[bytes], set[bytes]]] = []  # the names that each defines, and the words in it
    templates, others = macros.copy(), macros.copy()
    for text in texts:
        code = code_only(text)
        for node in descendants(parse(text)):
            if node.type in _NAMED:
                names = {code[name.start_byte : name.end_byte] for name in declared_names(node)}
                entry = names, words(code[_start(node) : node.end_byte])
                if node.type in _MACROS:
                    macros.append(entry)
                elif _is_templated(node, code):
                    templates.append(entry)
                elif node.type in _DECLARATIONS:
                    others.append(entry)
    kernels = _closure({b"__global__"}, macros)
    instantiable = {name for names, used in templates if used & kernels for name in names}
    makers = _closure(instantiable | _LIBRARIES_OF_KERNELS, [*macros, *templates, *others])
    return frozenset(makers | _closure(set(_DEVICE_WORDS), macros))


def gap_for(text: bytes, offset: int, makers: frozenset[bytes]) -> _Gap:
    """The edits that leave out the code around an error; none if a kernel may depend on it."""
    code = code_only(text)
    for start, end, gap in _candidates(code, enclosing(text, offset)):
        is_new = any(code[change.start : change.end].split() != change.text.split() for change in gap)
        has_directive = re.search(rb"(^|[\r\n])\s*#", code[start:end])
        if is_new and not has_directive and not words(code[start:end]) & makers:
            return gap
    return []


def _candidates(code: bytes, nodes: Sequence[Node]) -> Iterator[tuple[int, int, _Gap]]:
    """Best first, each with the span that is lost."""
    function = next((node for node in nodes if node.type in _FUNCTIONS), None)
    body = function and function.child_by_field_name("body")
    if function and body and body in nodes:
        head = words(code[function.start_byte : body.start_byte])
        statement = next(node for node in nodes if node == body or _is_statement(node))
        decides_type = function.type == "lambda_expression" or b"auto" in head
        returns = b"return" in words(_text(code, statement))
        if not (statement == body or head & {b"constexpr", b"consteval"} or (decides_type and returns)):
            yield from _in_statement(code, nodes[: nodes.index(statement) + 1])
    elif function and body and function.type == "function_definition":
        yield from _in_signature(code, nodes, function, body)
    elif (outer := next((node for node in nodes if node.type == "declaration"), None)) and _is_global(outer):
        if any(node.type == "function_declarator" for node in descendants(outer)):
            yield from _in_signature(code, nodes, outer, None)
        elif not outer.has_error and (names := _unavailable(code, outer, b"extern ")):
            yield _start(outer), outer.end_byte, [Replacement(outer.start_byte, outer.end_byte, names)]


def _in_statement(code: bytes, nodes: Sequence[Node]) -> Iterator[tuple[int, int, _Gap]]:
    statement = nodes[-1]
    declared_type = statement.child_by_field_name("type")
    for inner, outer in pairwise(nodes):
        if outer.type == "init_declarator" and inner == outer.child_by_field_name("value"):
            has_own_type = declared_type and declared_type.type != "placeholder_type_specifier"
            if has_own_type and inner.type not in ("argument_list", "initializer_list"):
                yield _replacing(inner, _CALL)
        elif outer == statement and inner == outer.child_by_field_name("condition") and not _declares(inner):
            yield _replacing(inner, b"(int(%s))" % _CALL)
    if not statement.has_error:
        names = _unavailable(code, statement, b"") if statement.type in _DECLARATIONS else b""
        yield _start(statement), statement.end_byte, _replacing(statement, _CALL + b";" + names)[2]
    for inner, outer in reversed(list(pairwise(nodes))):
        if outer.type == "argument_list" and code.startswith(b"<<<", outer.start_byte):
            yield _replacing(outer, b"<<<1, int(%s)>>>" % _CALL)
        elif outer.type == "argument_list" and outer.parent and inner.is_named:
            is_macro = _text(code, outer.parent).startswith(b"hipLaunchKernelGGL")
            position = outer.named_children.index(inner)
            if is_macro and position <= 4:  # the kernel, the grid, the block, shared bytes and the stream
                yield from (
                    [_replacing(inner, _CALL if position == 4 else b"int(%s)" % _CALL)] if position else ()
                )
            else:  # no template parameter is deduced from braces
                yield _replacing(inner, b"{%s}" % _CALL)


def _in_signature(
    code: bytes, nodes: Sequence[Node], function: Node, body: Node | None
) -> Iterator[tuple[int, int, _Gap]]:
    """For a parameter or a result of unknown type."""
    head = code[_start(function) : body.start_byte if body else function.end_byte]
    if words(head) & {*_DEVICE_WORDS, b"constexpr", b"consteval"}:
        return
    mark = [Replacement(body.start_byte, body.start_byte + 1, b"{%s;" % _CALL)] if body else []
    if parameter := next((node for node in nodes if node.type in _PARAMETERS), None):
        names = b"".join(_text(code, name) + _UNAVAILABLE for name in declared_names(parameter)[:1])
        default = b" = {}" * (parameter.type == "optional_parameter_declaration")
        changed, text = parameter, b"%s %s%s" % (_ANY_TYPE, names, default)
    elif (result := function.child_by_field_name("type")) and result in nodes:
        changed, text = result, _ANY_TYPE
    else:
        return
    if _ANY_TYPE not in _text(code, changed):
        start, end, gap = _replacing(changed, text)
        yield start, end, [*gap, *mark]


def _replacing(node: Node, text: bytes) -> tuple[int, int, _Gap]:
    return node.start_byte, node.end_byte, [Replacement(node.start_byte, node.end_byte, text)]


def _unavailable(code: bytes, declaration: Node, storage: bytes) -> bytes:
    """Nothing if this was done before, and was itself refused."""
    if _UNAVAILABLE in _text(code, declaration):
        return b""
    names = (_text(code, name) for name in declared_names(declaration))
    return b"".join(b" %sint %s%s;" % (storage, name, _UNAVAILABLE) for name in names)


def _is_statement(node: Node) -> bool:
    """Not the declaration in the head of a `for`, an `if` or the like, which goes with its statement."""
    if node.type in _DECLARATIONS:
        return node.parent is not None and node.parent.type.startswith(("compound_", "case_", "preproc_"))
    is_in_head = node.parent is not None and node.parent.type == "init_statement"
    return node.type.endswith(("_statement", "_loop")) and node.type != "init_statement" and not is_in_head


def _declares(condition: Node) -> bool:
    return any(node.type in ("declaration", "init_statement") for node in condition.children)


def _is_global(node: Node) -> bool:
    return node.parent is not None and node.parent.type.startswith((*_FILE_SCOPES, "preproc_"))


def _is_templated(node: Node, code: bytes) -> bool:
    declarator = node.child_by_field_name("declarator")
    if node.type == "function_definition" and declarator and b"auto" in words(_text(code, declarator)):
        return True
    while node.parent and node.parent.type != "compound_statement":
        node = node.parent
        if node.type == "template_declaration":
            return True
    return False


def _closure(names: set[bytes], definitions: Sequence[tuple[set[bytes], set[bytes]]]) -> set[bytes]:
    while more := {name for defined, used in definitions if used & names for name in defined} - names:
        names = names | more
    return names


def _start(node: Node) -> int:
    """With the qualifiers before it, which the parser did not see."""
    return node.prev_sibling.end_byte if node.prev_sibling else 0 if _is_global(node) else node.start_byte


def _text(code: bytes, node: Node) -> bytes:
    return code[node.start_byte : node.end_byte]
