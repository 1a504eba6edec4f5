"""Reading specs. Their C is checked when they are lowered."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Literal

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.c.snippet import suggestion
from uniprove.frontend.c.tokens import is_free_name
from uniprove.frontend.c.types import AUTO, HALF, QUALIFIERS, TYPE_WORDS, CType, type_named
from uniprove.frontend.spec.c_text import read_condition, read_expression, read_statements
from uniprove.frontend.spec.documents import MAX_CHARACTERS, Node, read_documents
from uniprove.frontend.spec.launch_keys import (
    DEFAULT_BLOCK_THREADS,
    LAUNCH_KEYS,
    LaunchKeys,
    read_launch_keys,
)
from uniprove.frontend.spec.model import Claim, Input, SourceFile, Spec
from uniprove.ir.launch import Launch, show_shape

_KEYS = ("version", "name", *LAUNCH_KEYS, "args", "varying", "code", "source", "flags", "claims")
_A_CLAIM = "a claim: `uniform: EXPRESSION` or `divergent: EXPRESSION`"
_POINTER_WORDS = ("restrict", "__restrict", "__restrict__", "global", "__global", "constant", "__constant")


def read_specs(source: Source) -> list[Spec]:
    """One spec for each YAML document in a file."""
    documents = read_documents(source)
    if not documents:
        raise InputError("it is empty; a spec needs `claims`", Place(source.name))
    stem = PurePath(source.name).stem.strip("<>")
    return [_spec(document, stem) for document in documents]


def _spec(document: Node, default_name: str) -> Spec:
    document.check_version()
    fields = document.fields("a spec: a mapping with keys such as `block` and `claims`", _KEYS)
    keys = read_launch_keys(fields)
    about_launch = next((fields[key] for key in ("assume", "block", "blocks") if key in fields), document)
    listed = fields["claims"].items() if "claims" in fields else []
    if not listed:
        raise fields.get("claims", document).error(f"the spec has no `claims`; it needs at least {_A_CLAIM}")
    inputs = tuple(_inputs(fields))
    loads = {f"*{entry.name}" for entry in inputs if entry.is_pointer}
    given = {key for key, node in fields.items() if not node.is_blank}
    spec = Spec(
        file=document.source.name,
        name=fields["name"].text("a name") if "name" in given else default_name,
        place=document.place,
        target=keys.target,
        launch=_launch(keys, keys.assume[0].place if keys.assume else about_launch.place),
        inputs=inputs,
        assumptions=keys.assume,
        code=read_statements(fields["code"]) if "code" in given else None,
        claims=tuple(replace(_claim(node, loads), line=_line(node, "source" in given)) for node in listed),
        source=_source(fields, given),
    )
    texts = [*spec.assumptions, *(part for claim in spec.claims for part in (claim.expression, claim.guard))]
    if sum(len(snippet.text) for snippet in texts if snippet) > MAX_CHARACTERS:
        raise document.error(f"its aliases expand to more than the limit of {MAX_CHARACTERS:,} characters")
    return spec


def _source(fields: Mapping[str, Node], given: set[str]) -> SourceFile | None:
    if "source" not in given:
        if "flags" in given:
            raise fields["flags"].error("`flags` are for clang, and need a `source`")
        return None
    from uniprove.frontend.clang import language_flag
    from uniprove.frontend.source.clang_flags import sort_clang_flags

    for key in sorted(given & {"args", "varying", "code"}):
        raise fields[key].error(f"a spec with a `source` has no `{key}`: that file declares the variables")
    items = fields["flags"].items() if "flags" in given else []
    try:
        words = [word for item in items for word in shlex.split(item.text("a flag for clang"))]
    except ValueError:
        raise fields["flags"].error("a quotation mark is not closed") from None
    # A spec may come from anyone, so it gets only the flags that a build's listing does.
    language, flags = language_flag(words), sort_clang_flags(words, "")
    if flags.dropped:
        raise fields["flags"].error(f"`{flags.dropped[0]}` is not among the flags that a spec may give")
    kept = (*(("-x", language) if language else ()), *flags.kept)
    return SourceFile(fields["source"].text("a file name"), kept, fields["source"].place)


def _line(claim: Node, has_source: bool) -> int:
    node = next((value for key, value in claim.pairs(_A_CLAIM) if key.text("a key") == "line"), None)
    if node is None:
        if has_source:
            raise claim.error("a claim about a `source` needs a `line`")
        return 0
    if not has_source:
        raise node.error("`line` is a line of the spec's `source`, and it has none")
    if not re.fullmatch("[1-9][0-9]{0,8}", number := node.text("a line number")):
        raise node.error(f"expected a line number, not `{number}`")
    return int(number)


def _launch(keys: LaunchKeys, place: Place) -> Launch:
    waves = keys.waves or ((keys.target.default_wave,) if keys.target else (32, 64))
    limit = keys.max_block_threads or DEFAULT_BLOCK_THREADS
    launch = Launch(
        waves=waves,
        blocks=keys.blocks,
        max_threads=limit,
        max_block=(limit, limit, limit),
        edges="smaller" if keys.partial_blocks else "none",
        stated=tuple(_stated(keys, waves, limit)),
        place=place,
    )
    return keys.target.limit(launch) if keys.target else launch


def _stated(keys: LaunchKeys, waves: tuple[int, ...], limit: int) -> Iterator[str]:
    yield f"wave {' or '.join(map(str, waves))}"
    if keys.target:
        yield f"the launch limits of {keys.target.name}"
    if keys.blocks:
        yield f"block {' or '.join(map(show_shape, keys.blocks))}"
    else:
        yield f"any block of up to {limit} threads"
    yield "edge blocks may be smaller" if keys.partial_blocks else "no edge blocks"
    for condition in keys.assume:
        yield f"assume {condition.one_line}"


def _inputs(fields: Mapping[str, Node]) -> Iterator[Input]:
    names = set()
    for group in ("args", "varying"):
        pairs = fields[group].pairs("names with C types, such as `n: int`") if group in fields else []
        for key, value in pairs:
            name = key.text("a name")
            if not is_free_name(name):
                raise key.error(f"`{name}` cannot be the name of a C variable")
            if name in names:
                raise key.error(f"`{name}` is under both `args` and `varying`")
            names.add(name)
            ctype, is_pointer = _input_type(value)
            if is_pointer and group == "varying":
                raise value.error("a pointer belongs under `args`; index it with a varying integer")
            yield Input(name, ctype, is_pointer, varying=group == "varying")


def _input_type(node: Node) -> tuple[CType, bool]:
    text = node.text("a C type such as `int` or `const int*`")
    words = [word for word in re.findall(r"[\w:]+|\S", text.replace("[]", "*")) if word not in _POINTER_WORDS]
    element = [HALF.name if word == "half" else word for word in words if word != "*"]
    ctype = type_named(element)
    if ctype is None or ctype == AUTO or words.count("*") > 1:
        unknown = next((word for word in element if word not in TYPE_WORDS | QUALIFIERS), "")
        advice = suggestion(unknown, TYPE_WORDS) or "; expected an integer or float type, or a pointer to one"
        raise node.error(f"unknown type `{text}`{advice}")
    if "volatile" in words and "*" in words:
        raise node.error("volatile memory may change between reads, so it is not supported")
    return ctype, "*" in words


def _claim(node: Node, loads: set[str]) -> Claim:
    fields = node.fields(_A_CLAIM, ("uniform", "divergent", "when", "line", "across"))
    if "uniform" in fields and "divergent" in fields:
        raise fields["divergent"].error("a claim is `uniform` or `divergent`; start each claim with `- `")
    for alias in (value.alias for value in fields.values()):
        if alias and alias.value in loads:
            cause = f"`{alias.value}` is both a YAML alias and a load from a pointer"
            raise alias.error(f"{cause}; rename the anchor, or write `{alias.value[1:]}[0]`")
    guard = read_condition(fields["when"]) if "when" in fields else None
    scope = fields["across"].text("`wave` or `block`") if "across" in fields else "wave"
    if scope not in ("wave", "block"):
        raise fields["across"].error("expected `wave` or `block`")
    across: Literal["wave", "block"] = "block" if scope == "block" else "wave"
    if "uniform" in fields:
        return Claim("uniform", read_expression(fields["uniform"]), guard, across)
    if "divergent" in fields:
        return Claim("divergent", read_expression(fields["divergent"]), guard, across)
    raise node.error(f"expected {_A_CLAIM}")
