"""Edits that make clang read what nvcc takes, as nvcc reads it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from uniprove.frontend.source.diagnostics import Diagnostic
from uniprove.frontend.source.overlay import Replacement
from uniprove.frontend.source.tokens import code_only, launch_brackets

# The vendor's headers must see clang's macros, or they use builtins that only nvcc has. The user's files must
# see nvcc's. So in those files each of these names gets the other letter case, and a definition of its own.
_COMPILER_MACRO = re.compile(
    rb"\b(__NVCC__|__CUDACC_VER_(MAJOR|MINOR|BUILD)__|__CUDA_ARCH_(LIST|(FAMILY_)?SPECIFIC)__"
    rb"|__CUDA__|__clang(_major|_minor|_patchlevel)?__)\b"
)
_SHARED_INITIALIZER = "initialization is not supported for __shared__ variables"
_ASSEMBLY_OPERAND = re.compile(rb"\b(__)?asm(__)?\b.*:.*\)\s*$", re.DOTALL)
_DIFFERENCES = {
    _SHARED_INITIALIZER: "nvcc skips the constructor of a __shared__ object",
    "reference to __global__ function": "nvcc lets device code name a kernel; clang may need -fgpu-rdc",
    "reference to __host__ ": "nvcc may only warn of a host function or variable in __host__ __device__ code",
    "cannot overload": "nvcc takes declarations of one function that differ in __host__ and __device__",
    "dynamic initialization is not supported": "nvcc and clang differ on which constructors count as empty",
    "prior to dependent type name": "nvcc does without this `typename`",
    "keyword to treat": "nvcc does without this `template`",
    "explicit qualification required": "nvcc may look into a dependent base class",
}


def joined_launch_brackets(text: bytes) -> Iterator[Replacement]:
    """Formatters write `<< <grid, block >> >`."""
    for brackets in launch_brackets(code_only(text)):
        for bracket in brackets:
            yield Replacement(bracket.start(), bracket.end(), bracket[0][:1] * 3)


def compiler_macros(text: bytes) -> Iterator[Replacement]:
    for match in _COMPILER_MACRO.finditer(code_only(text)):
        yield Replacement(match.start(), match.end(), match[0].swapcase())


def compiler_macro_flags(version: Sequence[int], gpu: str, gpus: Sequence[str]) -> list[str]:
    """The definitions for `compiler_macros`. `gpus` are all those of the same command."""

    def number(name: str) -> int:
        return 10 * int(name.removeprefix("sm_").rstrip("af"))

    listed = sorted({number(name) for name in gpus if re.fullmatch(r"sm_[0-9]+[af]?", name)} | {number(gpu)})
    macros = {
        "__NVCC__": 1,
        **dict(zip(("__CUDACC_VER_MAJOR__", "__CUDACC_VER_MINOR__"), version, strict=False)),
        "__CUDACC_VER_BUILD__": 0,
        "__CUDA_ARCH_LIST__": ",".join(map(str, listed)),
        **({"__CUDA_ARCH_SPECIFIC__": number(gpu)} if gpu.endswith("a") else {}),
        **({"__CUDA_ARCH_FAMILY_SPECIFIC__": number(gpu)} if gpu.endswith(("a", "f")) else {}),
    }
    return [f"-D{name.swapcase()}={value}" for name, value in macros.items()]


def edits_for(text: bytes, offset: int, error: Diagnostic) -> list[Replacement]:
    """For an error, at this offset, that nvcc does not make."""
    if error.message == _SHARED_INITIALIZER:
        return _unconstructed_shared_objects(text, offset)
    if error.message == "expected ')'" and text.startswith(b'"', offset):
        statement = code_only(text)[:offset].rpartition(b";")[2]
        if _ASSEMBLY_OPERAND.search(statement):  # nvcc does without the comma between two
            return [Replacement(offset, offset, b",")]
    return []


def _unconstructed_shared_objects(text: bytes, offset: int) -> list[Replacement]:
    """nvcc runs no constructor for a local `__shared__` object, so its name comes to mean raw storage."""
    from uniprove.frontend.source.syntax import declared_names, enclosing

    nodes = enclosing(text, offset)
    node = next((node for node in nodes if node.type == "declaration"), None)
    if node is None or node.has_error or not any(node.type == "compound_statement" for node in nodes):
        return []
    code = code_only(text)
    start = node.prev_sibling.end_byte if node.prev_sibling else node.start_byte
    specifiers = list(re.compile(rb"\b(static|__device__|__shared__)\b").finditer(code, start, node.end_byte))
    if any(child.type == "init_declarator" for child in node.children) or not specifiers:
        return []
    names = [(name, text[name.start_byte : name.end_byte]) for name in declared_names(node)]
    storage = b"".join(b" __UNIPROVE_SHARED(%s);" % name for _, name in names)
    return [
        *(Replacement(word.start(), word.end(), b"typedef" * (word is specifiers[0])) for word in specifiers),
        *(Replacement(at.start_byte, at.end_byte, b"__uniprove_type_of_" + name) for at, name in names),
        Replacement(node.end_byte - 1, node.end_byte, b";" + storage),
    ]


def known_difference(error: Diagnostic) -> str | None:
    return next((difference for clue, difference in _DIFFERENCES.items() if clue in error.message), None)
