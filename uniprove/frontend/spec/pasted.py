"""A spec's `code` as a file for clang, where it is more than the built-in C takes."""

from __future__ import annotations

import re

from uniprove.frontend.c.snippet import Snippet
from uniprove.frontend.source.syntax import descendants, parse
from uniprove.frontend.source.tokens import code_only
from uniprove.frontend.spec.model import Input, Spec

_DEFINITIONS = ("function_definition", "template_declaration", "namespace_definition")
_BEYOND = frozenset(
    {
        *_DEFINITIONS,
        *("alias_declaration", "type_definition", "using_declaration", "static_assert_declaration"),
        *("for_statement", "while_statement", "do_statement", "switch_statement", "lambda_expression"),
        *(
            "pointer_declarator",
            "reference_declarator",
            "array_declarator",
            "struct_specifier",
            "enum_specifier",
        ),
    }
)
_BEYOND_WORDS = re.compile(
    rb"^\s*#|\bif\s+constexpr\b|\b(assert|__shared__|__syncthreads|__syncwarp|__shfl\w*|reinterpret_cast|decltype"
    rb"|dim3|u?(int|float)[234])\b|\]\s*[-+*/|&^]?=(?!=)|\b[0-9]+\.|\.[0-9]",
    re.MULTILINE,
)
_THREAD = "threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)"


def is_beyond_built_in(code: Snippet) -> bool:
    """Whether it has something that only clang reads. Other faults keep the built-in reader's messages."""
    text = code.text.encode(errors="replace")
    return bool(_BEYOND_WORDS.search(code_only(text))) or any(
        node.type in _BEYOND for node in descendants(parse(text))
    )


def pasted_file(spec: Spec, code: Snippet, claim: str) -> bytes:
    """A kernel that ends with `claim`. Each line of the code keeps its number, for clang's errors."""
    indent = b" " * (code.place.column - 1)
    text = b"".join(indent + line for line in code.text.encode(errors="replace").splitlines(keepends=True))
    # Functions cannot be defined in the kernel, so it starts after the last one.
    start = max((node.end_byte for node in parse(text).children if node.type in _DEFINITIONS), default=0)
    parameters = ", ".join(map(_parameter, spec.inputs))
    loads = "".join(
        f"{each.type.name} {each.name} = {each.name}__lanes[{_THREAD}];"
        for each in spec.inputs
        if each.varying
    )
    opening = f'extern "C" __global__ void spec({parameters}) {{{loads} {{'.encode()
    above = b"\n" * (code.place.line - 1)
    # A directive needs a line of its own.
    head = above + text[:start] + opening if start else opening + (above or b"\n")
    below = b"\n" * max(spec.claims[0].place.line - 1 - (head + text[start:]).count(b"\n"), 1)
    return head + text[start:] + below + claim.encode() + b"\n}}\n"


def _parameter(entry: Input) -> str:
    if entry.varying:
        return f"const {entry.type.name} *{entry.name}__lanes"
    return f"{entry.type.name} {'*' * entry.is_pointer}{entry.name}"
