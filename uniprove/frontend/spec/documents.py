"""YAML as a tree of texts with places. Nothing is constructed, so `n`, `010` and `~x` stay as written."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

import yaml

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.c.snippet import Snippet, suggestion

MAX_CHARACTERS = 1_000_000
MAX_NESTING = 20
MAX_ALIASES = 1000

# C that YAML would take for a tag, an alias or a mapping is hidden from it behind stand-ins. Each is one
# character for one, so that every position stays true.
_STAND_INS = {character: chr(0xFDD0 + n) for n, character in enumerate("!*?:")}
_RESTORE = str.maketrans({stand_in: character for character, stand_in in _STAND_INS.items()})
_ANCHOR = re.compile(r"(?<![^\s\[{,])&([\w-]+)")
_RISKY = re.compile(r"\n *\t*|\s#.*|[,{] *\w+:(?=\s)|::|[!?:\t]|\*(?=([\w-]*))")
_SCALAR_OPENING = re.compile(r"(?:&\S+\s+)?(?:[|>].*\s*|['\"])?")


@dataclass(frozen=True)
class Node:
    source: Source
    node: yaml.Node

    @property
    def place(self) -> Place:
        return self.source.place(self.node.start_mark.index)

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    @property
    def is_empty(self) -> bool:
        node = self.node
        return isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("", "~", "null")

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.place)

    def text(self, expected: str) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error(f"expected {expected}, not a {'list' if self.is_list else 'mapping'}")
        text: str = self.node.value.translate(_RESTORE).strip()
        if not text:
            raise self.error(f"expected {expected}")
        if re.search("[\ud800-\udfff]", text):
            raise self.error("an escape here is not a Unicode character")
        return text

    def snippet(self, expected: str) -> Snippet:
        text, whole = self.text(expected), self.source.text
        opening = _SCALAR_OPENING.match(whole, self.node.start_mark.index)
        assert opening and isinstance(self.node, yaml.ScalarNode)
        place = self.source.place(opening.end())
        end = whole.find("\n", self.node.end_mark.index)
        written = whole[opening.end() - place.column + 1 : end if end >= 0 else None]
        return Snippet(text, place, written, self.node.style if self.node.style in ("'", '"') else "")

    def items(self) -> list[Node]:
        """The items of a list. Anything else stands for a list of itself."""
        if self.is_list:
            return [Node(self.source, item) for item in self.node.value]
        return [] if self.is_empty else [self]

    def pairs(self, expected: str) -> list[tuple[Node, Node]]:
        if self.is_empty:
            return []
        if not self.is_mapping:
            raise self.error(f"expected {expected}")
        pairs = [(Node(self.source, key), Node(self.source, value)) for key, value in self.node.value]
        seen: dict[str, Node] = {}
        for key, _ in pairs:
            name = key.text("a key")
            if (first := seen.setdefault(name, key)) is not key:
                raise key.error(f"`{name}` is repeated; it is first given on line {first.place.line}")
        return pairs

    def fields(self, expected: str, known: Collection[str]) -> dict[str, Node]:
        found = {}
        for key, value in self.pairs(expected):
            name = key.text("a key")
            if name not in known:
                advice = suggestion(name, known) or f"; the keys here are {', '.join(known)}"
                raise key.error(f"unknown key `{name}`{advice}")
            found[name] = value
        return found

    def check_version(self) -> None:
        """Refuse a newer format, before any key that is new in it can be called a mistake."""
        for key, value in self.pairs("a mapping") if self.is_mapping else ():
            if key.text("a key") == "version" and (version := value.text("a version")) not in ("1", "1.0"):
                raise value.error(f"this is format version {version}, but this uniprove reads only version 1")


def read_documents(source: Source) -> list[Node]:
    """The documents of a file, without the empty ones."""
    if len(source.text) > MAX_CHARACTERS:
        raise InputError(f"it is longer than the limit of {MAX_CHARACTERS:,} characters", Place(source.name))
    try:
        composer = _Composer(source)
        documents = []
        while composer.check_node():
            root = composer.get_node()
            assert root is not None
            documents.append(Node(source, root))
    except yaml.MarkedYAMLError as error:
        raise _explain(error, source) from None
    except yaml.reader.ReaderError as error:
        raise InputError("YAML does not allow this character", source.place(error.position)) from None
    except (ValueError, OverflowError):
        raise InputError("a number here is out of range", source.place(composer.index)) from None
    return [document for document in documents if not document.is_empty]


class _Composer(yaml.BaseLoader):
    def __init__(self, source: Source) -> None:
        super().__init__(_hide_c(source.text))
        self.source = source
        self.nesting = self.aliases = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        self.aliases += isinstance(event, yaml.AliasEvent)
        if self.aliases > MAX_ALIASES:
            raise self._refusal(f"there are more than the limit of {MAX_ALIASES} aliases", event)
        if self.nesting >= MAX_NESTING:
            raise self._refusal(f"this is nested deeper than the limit of {MAX_NESTING} levels", event)
        if isinstance(event, yaml.ScalarEvent) and event.anchor and not event.value:
            raise self._refusal("YAML reads a leading `&` as an anchor; put the expression in quotes", event)
        self.nesting += 1
        node = super().compose_node(parent, index)
        self.nesting -= 1
        return node

    def _refusal(self, cause: str, event: yaml.Event) -> InputError:
        assert event.start_mark
        return InputError(cause, self.source.place(event.start_mark.index))


def _hide_c(text: str) -> str:
    anchors = set(_ANCHOR.findall(text))
    open_conditionals = 0

    def hide(match: re.Match[str]) -> str:
        nonlocal open_conditionals
        found = match[0]
        if found.startswith("\n"):
            open_conditionals = 0
            return found
        if found == "?":
            open_conditionals += 1
        elif found == ":" and open_conditionals:
            open_conditionals -= 1
        elif found == ":" or (found == "*" and match[1] in anchors):
            return found
        return _STAND_INS.get(found) or found.replace("\t", " ")

    return _RISKY.sub(hide, text.replace("\N{NO-BREAK SPACE}", " "))  # as pasted from a web page


def _explain(error: yaml.MarkedYAMLError, source: Source) -> InputError:
    mark = error.problem_mark or error.context_mark
    if error.context_mark and mark and mark.index >= len(source.text):
        mark = error.context_mark  # something was never closed, and its start says more than the file's end
    assert mark
    place = source.place(mark.index)
    if source.text.startswith("\t", mark.index):
        return InputError("YAML does not allow a tab here; indent with spaces", place)
    cause = ", ".join(filter(None, (error.context, error.problem)))
    if re.search(r"\b(uniform|divergent|when|assume)\s*:|^\s*- |^[^#]* : ", place.line_text):
        cause += "; if this is a C expression, put it in quotes"
    return InputError(f"invalid YAML: {cause}", place)
