"""C++ names as a person wrote them, from the system's C++ runtime, and patterns for them."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache, lru_cache

_RUNTIMES = ("libstdc++.so.6", "libc++abi.so.1", "libc++abi.dylib")
_MAX_LENGTH = 8192  # the runtimes recurse on the name
_SHORT = 80  # characters
_SHORT_FLOATS = {"DF16_": ("Dd", "decimal64", "_Float16"), "DF16b": ("De", "decimal128", "__bf16")}
_ANONYMOUS = "(anonymous namespace)::"


@lru_cache(maxsize=4096)
def demangle(name: str) -> str:
    """The name itself if it is not mangled, or cannot be read."""
    mangled = len(name) <= _MAX_LENGTH and re.fullmatch(r"_Z(?:[\w$.]|[^\0-\x7f])+", name)
    demangler = _demangler() if mangled else None
    return (demangler and (demangler(name) or _with_short_floats(name, demangler))) or name


def _with_short_floats(name: str, demangler: Callable[[str], str]) -> str:
    """An old runtime lacks these types. The decimal ones stand in, since no GPU has them."""
    stand_ins = [(code, *other) for code, other in _SHORT_FLOATS.items() if code in name]
    for code, other, _, _ in stand_ins:
        name = name.replace(code, other)
    text = demangler(name) if stand_ins else ""
    for _, _, printed, meant in stand_ins:
        text = text.replace(printed, meant)
    return text


@lru_cache(maxsize=4096)
def spellings(name: str) -> tuple[str, ...]:
    """Each way to refer to a function: mangled, `void k<4>(int*)`, `k<4>(int*)`, `k<4>`, `k`."""
    full = demangle(name)
    found = [name, full]
    for text in (full, full.replace(_ANONYMOUS, "")):
        for typed in (text, text.removeprefix("void ")):
            bare = _without_last_group(typed, "(", ")")
            found += [typed, bare, _without_last_group(bare, "<", ">")]
    return tuple(dict.fromkeys(found))


def identifier(name: str) -> str:
    """The word that source code knows a function by: `k` for `void space::k<4>(int*)`."""
    return _scopes(name)[-1]


def _scopes(name: str) -> list[str]:
    """The words that a mangled name starts with. These can be read though it is too long for the runtime."""
    words, rest = list[str](), name[2:].encode() if name.startswith("_Z") else b""  # lengths count bytes
    is_nested, rest = rest.startswith(b"N"), rest.removeprefix(b"N")
    while (length := re.match(rb"L?([0-9]{1,5})", rest)) and (is_nested or not words):
        words.append(rest[length.end() :][: int(length[1])].decode(errors="replace"))
        rest = rest[length.end() + int(length[1]) :]
    return words or [name]


def fitting(name: str, width: int = _SHORT) -> str:
    """The whole of a demangled name if there is room, and else its short one."""
    whole = demangle(name)
    return whole if len(whole) <= width else short_name(name, width)


def short_name(name: str, width: int = _SHORT) -> str:
    """Without its result and its parameters. Instances most often differ at the end, so the middle is cut."""
    text = _without_last_group(demangle(name).replace(_ANONYMOUS, "").removeprefix("void "), "(", ")")
    if text.startswith("_Z") and _scopes(name) != [name]:
        text = f"{'::'.join(_scopes(name))}<...>"
    return text if len(text) <= width else f"{text[: width - 3 - width // 3]}...{text[-(width // 3) :]}"


def matches(names: Iterable[str], patterns: Sequence[str]) -> bool:
    """By a shell-style pattern, or exactly: `operator[]` is no pattern for itself."""
    return any(name == pattern or fnmatchcase(name, pattern) for name in names for pattern in patterns)


def _without_last_group(text: str, opener: str, closer: str) -> str:
    depth = 0
    for index in reversed(range(len(text) if text.endswith(closer) else 0)):
        depth += (text[index] == closer) - (text[index] == opener)
        if not depth:
            return text[:index]
    return text


@cache
def _demangler() -> Callable[[str], str] | None:
    for runtime in _RUNTIMES:
        try:
            library = ctypes.CDLL(runtime)
            convert, free = library["__cxa_demangle"], library["free"]
            break
        except (OSError, AttributeError):
            continue
    else:
        return None
    convert.argtypes = [ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p]
    convert.restype = ctypes.c_void_p
    free.argtypes, free.restype = [ctypes.c_void_p], None

    def demangler(name: str) -> str:
        address = convert(name.encode(), None, None, None)
        text = ctypes.string_at(address).decode(errors="replace") if address else ""
        free(address)
        return text.replace("std::bfloat16_t", "__bf16")

    return demangler
