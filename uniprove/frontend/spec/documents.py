"""YAML as a tree of texts with places. Nothing is constructed, so `n`, `010` and `~x` stay as written."""

from __future__ import annotations

import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import yaml

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.c.builtins import VARIABLE_NAMES
from uniprove.frontend.c.snippet import suggestion
from uniprove.frontend.files import as_printed
from uniprove.frontend.spec.directives import refuse_directives
from uniprove.frontend.spec.scanner import FOLD, Scanner

MAX_CHARACTERS = 1_000_000
MAX_NESTING = 20
MAX_ALIASES = 1000

_AN_ANCHOR = "YAML reads a leading `&` as an anchor; if this is C, put it in quotes"


@dataclass(frozen=True)
class Node:
    source: Source
    start: int  # after its anchor, if it is a scalar
    kind: Literal["scalar", "list", "mapping"] = "scalar"
    children: tuple[Node, ...] = ()  # of a mapping: each key, then its value
    value: str = ""  # with a FOLD where YAML joins two lines
    end: int = 0
    style: str = ""  # a quote, or `|` for either kind of block scalar
    alias: Node | None = None  # the `*name` that stands for it here

    @property
    def place(self) -> Place:
        return self.source.place(self.start)

    @property
    def is_list(self) -> bool:
        return self.kind == "list"

    @property
    def is_mapping(self) -> bool:
        return self.kind == "mapping"

    @property
    def is_empty(self) -> bool:
        return self.kind == "scalar" and not self.style and self.value in ("", "~", "null")

    @property
    def is_blank(self) -> bool:
        return self.is_empty or (self.kind == "scalar" and not self.value.strip(f" \t\n{FOLD}"))

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.place)

    def text(self, expected: str) -> str:
        if self.kind != "scalar":
            raise self.error(f"expected {expected}, not a {self.kind}")
        text = self.value.replace(FOLD, " ").strip()
        if not text:
            raise self.error(f"expected {expected}")
        if re.search("[\ud800-\udfff]", text):
            raise self.error("an escape here is not a Unicode character")
        return text

    def items(self) -> list[Node]:
        """The items of a list. Anything else stands for a list of itself."""
        if self.is_list:
            return list(self.children)
        return [] if self.is_empty else [self]

    def pairs(self, expected: str) -> list[tuple[Node, Node]]:
        if self.is_empty:
            return []
        if not self.is_mapping:
            raise self.error(f"expected {expected}")
        pairs = list(zip(self.children[::2], self.children[1::2], strict=True))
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
                if name[0].isdigit():
                    advice = "; a comma ends a value inside `{...}`, so write a number without one"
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
    # One kind of line end, for YAML, C and places alike. No-break spaces come with text from a web page.
    text = io.StringIO(as_printed(source).text, newline=None).read()
    source = Source(source.name, text.replace("\x85", "\n").replace("\N{NO-BREAK SPACE}", " "))
    try:
        scanner = Scanner(source.text)
        composer = _Composer(source, scanner)
        documents = list(composer.documents())
    except yaml.MarkedYAMLError as error:
        raise _explain(error, source) from None
    except yaml.reader.ReaderError as error:
        raise InputError("YAML does not allow this character", source.place(error.position)) from None
    except (ValueError, OverflowError):
        raise InputError("a number here is out of range", source.place(scanner.index)) from None
    scalars = (token.value for token in scanner.taken if isinstance(token, yaml.ScalarToken))
    words = {word for scalar in scalars for word in re.findall(r"\w+", scalar)}
    refuse_directives(source, scanner.comments(), words)
    for alias, anchor in composer.doubtful.items():
        if alias[1:] in words or alias[1:] in VARIABLE_NAMES:
            raise anchor.error(_AN_ANCHOR)
    return [document for document in documents if not document.is_empty]


class _Composer:
    def __init__(self, source: Source, scanner: Scanner) -> None:
        self.source, self.scanner = source, scanner
        self.anchors: dict[str, Node] = {}  # of this document, by their aliases
        self.doubtful: dict[str, Node] = {}  # anchors that may be C, until an alias shows otherwise
        self.aliases = 0

    def documents(self) -> Iterator[Node]:
        while event := self.scanner.get_event():
            if isinstance(event, yaml.DocumentStartEvent):
                self.anchors = {}
                yield self._node(nesting=0)

    def _node(self, nesting: int) -> Node:
        event = self.scanner.get_event()
        node = opening = Node(self.source, event.start_mark.index)
        if nesting >= MAX_NESTING:
            raise node.error(f"this is nested deeper than the limit of {MAX_NESTING} levels")
        if isinstance(event, yaml.CollectionStartEvent):
            children = []
            while not self.scanner.check_event(yaml.CollectionEndEvent):
                children.append(self._node(nesting + 1))
            self.scanner.get_event()
            is_list = isinstance(event, yaml.SequenceStartEvent)
            node = replace(node, kind="list" if is_list else "mapping", children=tuple(children))
        elif event.value or event.style:
            start, end = self.scanner.taken[-1].start_mark.index, event.end_mark.index
            node = replace(node, start=start, end=end, value=event.value, style=event.style or "")
        elif event.anchor:
            raise node.error(_AN_ANCHOR)
        if event.anchor:
            self._define(event.anchor, opening, node)
        elif not node.style and node.value in self.anchors:
            return self._follow(node)
        return node

    def _define(self, name: str, anchor: Node, node: Node) -> None:
        if first := self.anchors.get(f"*{name}"):
            raise anchor.error(f"the anchor `&{name}` is repeated; it is first on line {first.place.line}")
        self.anchors[f"*{name}"] = node
        if not node.style and node.value.startswith(("+", "-")):  # as in `&n + 1`
            self.doubtful[f"*{name}"] = anchor

    def _follow(self, alias: Node) -> Node:
        self.aliases += 1
        if self.aliases > MAX_ALIASES:
            raise alias.error(f"there are more than the limit of {MAX_ALIASES} aliases")
        self.doubtful.pop(alias.value, None)
        return replace(self.anchors[alias.value], alias=alias)


def _explain(error: yaml.MarkedYAMLError, source: Source) -> InputError:
    mark = error.problem_mark or error.context_mark
    is_unfinished = (mark and mark.index >= len(source.text)) or "simple key" in (error.context or "")
    if error.context_mark and is_unfinished:
        mark = error.context_mark  # its start says more than the place where YAML gave up
    assert mark
    place = source.place(mark.index)
    if source.text.startswith("\t", mark.index):
        return InputError("YAML does not allow a tab here; indent with spaces", place)
    cause = ", ".join(filter(None, (error.context, error.problem)))
    cure = "check the indentation, and put C in quotes or on lines of its own under `|`"
    return InputError(f"invalid YAML: {cause}; {cure}", place)
