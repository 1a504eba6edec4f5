"""An edit as one would write it in the kernel's source."""

from __future__ import annotations

from uniprove.errors import Place
from uniprove.ir.types import Type

_BUILTIN = "__builtin_amdgcn_readfirstlane"


def source_edit(place: Place, of: Type) -> str:
    """The line with the builtin around the expression, where the debug location singles one out."""
    line = place.line_text.encode()
    # The builtin takes and gives 32 bits, so a wider expression would be cut short.
    span = _expression_at(line, place.column - 1) if of.kind == "int" and of.bits <= 32 else None
    if not span:
        return f"{_BUILTIN}(...) around each 32-bit integer that this is computed from"
    start, stop = span
    return (b"%s%s(%s)%s" % (line[:start], _BUILTIN.encode(), line[start:stop], line[stop:])).decode().strip()


def _expression_at(line: bytes, column: int) -> tuple[int, int] | None:
    """Clang locates an operation at its operator, and a built-in id at its name or its field."""
    from uniprove.frontend.c.syntax import cpp_parser

    if not 0 <= column < len(line):
        return None
    opening = b"void f() {"
    tree = cpp_parser().parse(opening + line + b"\n;}" + b"}" * line.count(b"{"))
    offset = len(opening) + column
    token = tree.root_node.descendant_for_byte_range(offset, offset + 1)
    node = token.parent if token and token.start_byte == offset else None
    if token is None or node is None or node.has_error:
        return None
    is_operation = node.type == "binary_expression" and token == node.child_by_field_name("operator")
    is_id = (node.text or b"").startswith((b"threadIdx.", b"get_local_id("))
    if not is_operation and not (is_id and node.type in ("field_expression", "call_expression")):
        return None
    return node.start_byte - len(opening), node.end_byte - len(opening)
