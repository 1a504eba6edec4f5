"""C++ text as tokens, with each type's words gathered into one token."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from uniprove.frontend.c.snippet import LINE_COMMENT, SPLICE, Snippet, suggestion
from uniprove.frontend.c.types import QUALIFIERS, TYPE_WORDS, CType, type_named

Kind = Literal["name", "literal", "type", "symbol"]

ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="})
STEPS = ("++", "--")
IDENTIFIER = r"[^\W\d][\w\u0300-\u036f\u0483-\u0eff\u3099\u309a]*"  # `\w` lacks accents and vowel signs

_TOKEN = re.compile(
    rf"(?P<space> \s+ | {SPLICE} | {LINE_COMMENT} | /\*[\s\S]*?\*/ )"
    rf"| (?P<name> (?:::)? {IDENTIFIER} (?:::{IDENTIFIER})* )"
    r"""| (?P<literal> \.?[0-9] (?:[eEpP][-+]|'?\w|\.)* | '(?:\\.|[^\\'\n])*' )
      | (?P<symbol> \+\+ | -- | && | \|\| | (?:<<|>>|[-+*%&|^<>=!]|/(?!\*))=? | [~?:;,.()\[\]{}] )
      | (?P<stray> /\* | . )""",
    re.VERBOSE,
)
_ODD_BREAK = re.compile("[\v\f\x85\u2028\u2029]")
_KEYWORDS = frozenset({"if", "else", "return", "sizeof"})
_OPERATOR_WORDS = {"and": "&&", "or": "||", "not": "!", "xor": "^", "bitand": "&", "bitor": "|", "compl": "~"}
_TEMPLATES = frozenset({"static_cast", "min", "max", "std::min", "std::max", "std::numeric_limits"})
_REFUSED = {
    **dict.fromkeys(
        ("for", "while", "do", "goto", "break", "continue"),
        "declare a loop's counter under `args` or `varying`, or run `uniprove analyze` on the kernel",
    ),
    **dict.fromkeys(("switch", "case", "default"), "write `if` and `else`"),
    **dict.fromkeys(("typedef", "using", "decltype"), "spell out the type"),
    **dict.fromkeys(("reinterpret_cast", "const_cast", "dynamic_cast"), "use `static_cast`"),
    **dict.fromkeys(("__shared__", "__local"), "declare read-only memory as a pointer under `args`"),
    **dict.fromkeys(
        ("void", "struct", "class", "enum", "union", "template", "extern", "asm", "__global__", "__device__"),
        "give only the statements that compute the index",
    ),
}
_STRAY = {
    "/*": "this comment is never closed",
    "#": "preprocessor lines are not supported; write a macro as a `const` variable",
    '"': "strings are not supported",
    "'": "this character literal is never closed; inside YAML's `\"`, write each `\\` twice",
}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


@dataclass(frozen=True, slots=True)
class Token:
    kind: Kind
    text: str
    start: int
    end: int
    type: CType | None = None  # of a type; or a name's template argument, as in `static_cast<int>`
    const: bool = False


def is_free_name(name: str) -> bool:
    reserved = (_KEYWORDS, _OPERATOR_WORDS, _REFUSED, TYPE_WORDS, QUALIFIERS, ("true", "false"))
    return bool(re.fullmatch(IDENTIFIER, name)) and not any(name in words for words in reserved)


def tokenize(snippet: Snippet) -> list[Token]:
    tokens: list[Token] = []
    for token in _gather_types(snippet, list(_scan(snippet))):
        tokens.append(token)
        _attach_template_argument(tokens)
    _check_brackets(snippet, tokens)
    return tokens


def _scan(snippet: Snippet) -> Iterator[Token]:
    previous = ""
    for match in _TOKEN.finditer(snippet.text):
        text, (start, end) = match[0], match.span()
        if text.startswith("//") and (odd := _ODD_BREAK.search(text.rstrip())):
            cause = f"editors disagree on whether {odd[0]!r} ends this comment; use an ordinary line break"
            raise snippet.error(cause, start)
        if match["space"] or (previous, text) == ("if", "constexpr"):
            continue
        if match["stray"]:
            raise snippet.error(_STRAY.get(text, f"unexpected character {text!r}"), start)
        previous = text = text.removeprefix("::")
        if text in _REFUSED:
            raise snippet.error(f"`{text}` is not supported; {_REFUSED[text]}", start)
        if match["symbol"] or text in _KEYWORDS or text in _OPERATOR_WORDS:
            yield Token("symbol", _OPERATOR_WORDS.get(text, text), start, end)
        elif match["literal"] or text in ("true", "false"):
            yield Token("literal", text, start, end)
        else:
            yield Token("type" if text in TYPE_WORDS or text in QUALIFIERS else "name", text, start, end)


def _gather_types(snippet: Snippet, tokens: list[Token]) -> Iterator[Token]:
    words: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if token.kind == "name" and following and following.kind == "name":
            raise snippet.error(
                f"unknown type `{token.text}`{suggestion(token.text, TYPE_WORDS)}", token.start
            )
        if token.kind != "type":
            yield token
            continue
        words.append(token)
        if following is None or following.kind != "type":
            yield _type_token(snippet, words, following)
            words = []


def _type_token(snippet: Snippet, tokens: list[Token], following: Token | None) -> Token:
    words, start = [token.text for token in tokens], tokens[0].start
    text, ctype = " ".join(words), type_named(words)
    if ctype is None and following and following.kind == "name" and QUALIFIERS.issuperset(words):
        advice = suggestion(following.text, TYPE_WORDS)
        raise snippet.error(f"unknown type `{following.text}`{advice}", following.start)
    if ctype is None:
        raise snippet.error(f"`{text}` is not a supported type", start)
    if "static" in words and "constexpr" not in words:
        raise snippet.error(
            "a `static` variable is shared by threads; drop the word if it is a constant", start
        )
    return Token("type", text, start, tokens[-1].end, ctype, const="const" in words or "constexpr" in words)


def _attach_template_argument(tokens: list[Token]) -> None:
    """Fold `name < type >` into the name, and `numeric_limits<T>::max` into one."""
    match tokens[-4:]:
        case [name, Token(text="<"), Token("type") as argument, Token(text=">", end=end)]:
            if name.text in _TEMPLATES:
                tokens[-4:] = [replace(name, end=end, type=argument.type)]
        case [*_, Token(text="std::numeric_limits", type=CType()) as name, Token("name") as member]:
            tokens[-2:] = [replace(name, text=f"{name.text}::{member.text}", end=member.end)]


def _check_brackets(snippet: Snippet, tokens: list[Token]) -> None:
    opened: list[Token] = []
    for token in tokens:
        if token.text in _CLOSERS:
            opened.append(token)
        elif token.text in _CLOSERS.values():
            if not opened:
                raise snippet.error(f"this `{token.text}` closes nothing", token.start)
            if _CLOSERS[opened[-1].text] != token.text:
                break
            opened.pop()
    if opened:
        raise snippet.error(f"this `{opened[-1].text}` is never closed", opened[-1].start)
