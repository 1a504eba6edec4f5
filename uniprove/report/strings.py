"""Users' text and numbers, made fit to show in any format."""

from __future__ import annotations

import json
import re

# Control characters, the marks that reorder text, and the halves of characters that no encoding takes.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_JSON_ESCAPE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|\\u....")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def legible_json(text: str) -> str:
    """Without the escapes that `json` gives to letters outside ASCII."""

    def character(escape: re.Match[str]) -> str:
        found: str = json.loads(f'"{escape[0]}"')
        return found if found.isprintable() and not found.isascii() else escape[0]

    return _JSON_ESCAPE.sub(character, text) if "\\u" in text else text


def clip(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
