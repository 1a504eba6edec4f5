"""Names and strings. LLVM escapes each byte outside ASCII; here a name is text, with one spelling."""

from __future__ import annotations

import re
from functools import lru_cache

_ESCAPE = re.compile(rb"\\(\\|[0-9A-Fa-f]{2})")
_PLAIN = re.compile(r"[-A-Za-z$._][-\w$.]*", re.ASCII)
_QUOTED = re.compile(r'([%@]?)"([^"]*)"(:?)')
_NAME = re.compile(r'(?=([%@](?:[-\w$.]+|"[^"]*")))')


def unescape(text: str) -> bytes:
    """The bytes that the text between a string's quotes stands for."""
    data = text.encode(errors="surrogateescape")
    return _ESCAPE.sub(lambda m: m[1] if m[1] == b"\\" else bytes([int(m[1], 16)]), data)


def escape(name: str) -> str:
    """What stands between the quotes. Only what cannot be printed there is escaped."""

    def written(character: str) -> str:
        if character.isprintable() and character != '"':
            return character.replace("\\", "\\\\")
        return "".join(f"\\{byte:02X}" for byte in character.encode(errors="surrogateescape"))

    return "".join(map(written, name))


@lru_cache(maxsize=4096)
def canonical(token: str) -> str:
    """One spelling for a quoted name or label, with quotes only if it needs them. Any other token stays."""
    match = _QUOTED.fullmatch(token)
    if not (match and (match[1] or match[3])):
        return token
    name = escape(unescape(match[2]).decode(errors="surrogateescape"))
    return match[1] + (name if _PLAIN.fullmatch(name) else f'"{name}"') + match[3]


def readable(code: str) -> str:
    """LLVM text with each of its names in that spelling."""
    return _QUOTED.sub(lambda quoted: canonical(quoted[0]), code) if "\\" in code else code


def symbol_name(token: str) -> str:
    """The name in `@f` or `@"f"`. One called `asm` is quoted, to tell it from inline assembly."""
    name = canonical(token)[1:].strip('"')
    return '"asm"' if name == "asm" else name


def spelling(name: str) -> str:
    """What to write after `@` for a `symbol_name`."""
    return name if name.isascii() and name.isdecimal() else '"' + name.strip('"') + '"'


def key_of(token: str) -> str:
    """`@g` or `%t` without quotes, as `Module.named` has it."""
    return canonical(token).replace('"', "")


def names_in(text: str) -> frozenset[str]:
    """The key of all that is written as `@g` or `%t`."""
    return frozenset(map(key_of, set(_NAME.findall(text))))
