"""The values and types of literals."""

from __future__ import annotations

import re

from uniprove.errors import InputError
from uniprove.frontend.c.builder import Operand, constant
from uniprove.frontend.c.types import BOOL, CHAR, INT, LONG, UINT, ULONG

_INTEGER = re.compile(
    r"(?:0x(?P<b16>[0-9a-f]+)|0b(?P<b2>[01]+)|(?P<b8>0[0-7]*)|(?P<b10>[1-9][0-9]*))"
    r"(?P<suffix>u?(?:ll?|z)?|(?:ll?|z)u)"
)
_CHARACTER = re.compile(
    r"'(?:(?P<plain>[ -\[\]-~])|\\(?P<octal>[0-7]{1,3})|\\x(?P<hex>[0-9a-fA-F]{1,2})|\\(.))'"
)
_ESCAPES = dict(zip("abfnrtv\\'\"?", "\a\b\f\n\r\t\v\\'\"?", strict=True))


def literal(text: str) -> Operand:
    if text in ("true", "false"):
        return constant(BOOL, text == "true")
    return _character(text) if text.startswith("'") else _integer(text)


def _integer(text: str) -> Operand:
    match = _INTEGER.fullmatch(text.replace("'", "").lower())
    if not match:
        if re.fullmatch(r"[0-9]*\.[-+\w]*|[0-9]+[eEf][-+\w]*", text):
            raise InputError("floating-point arithmetic is not supported; only integers are")
        raise InputError(f"`{text}` is not an integer literal")
    base = next(base for base in (16, 2, 8, 10) if match[f"b{base}"])
    digits, suffix = match[f"b{base}"].lstrip("0") or "0", match["suffix"]
    number = int(digits[:65], base)
    for ctype in (LONG, ULONG) if suffix.strip("u") else (INT, UINT, LONG, ULONG):
        allowed = "u" not in suffix if ctype.signed else "u" in suffix or base != 10
        if allowed and ctype.wrap(number) == number:
            return constant(ctype, number)
    advice = "; add the suffix `u`" if number < 2**64 else ""
    raise InputError(f"this literal is too large for its type{advice}")


def _character(text: str) -> Operand:
    match = _CHARACTER.fullmatch(text)
    if not match or (match[4] and match[4] not in _ESCAPES):
        raise InputError(
            f"{text} is not one ASCII character or escape; inside YAML's `\"`, write each `\\` twice"
        )
    if match["octal"] or match["hex"]:
        return constant(CHAR, int(match["octal"], 8) if match["octal"] else int(match["hex"], 16))
    return constant(CHAR, ord(match["plain"] or _ESCAPES[match[4]]))
