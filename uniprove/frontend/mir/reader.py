"""A `.mir` file: YAML documents that hold a module of LLVM IR, and then a machine function each."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.files import as_printed
from uniprove.frontend.llvm.module import parse_module
from uniprove.frontend.mir.body import read_body
from uniprove.frontend.mir.form import check_form
from uniprove.ir.machine import MachineFunction, MachineModule
from uniprove.ir.model import Module

_START = re.compile(r"^---(?=\s|\Z)[ \t]*(\|)?.*", re.MULTILINE)
_END = re.compile(r"^(?:---|\.\.\.)(?=\s|\Z)", re.MULTILINE)
_BODY = re.compile(r"^body:[ \t]*\|.*", re.MULTILINE)
_UNINDENTED = re.compile(r"^[^\s#]", re.MULTILINE)
_YAML_COMMENT = re.compile(r"^#[^\r\n]*", re.MULTILINE)
_TRIPLE = re.compile(r"^[ \t]*target\s+triple", re.MULTILINE)
_LONE_RETURN = re.compile(r"\r(?!\n)")
_NAME = re.compile(r"^name:", re.MULTILINE)
# `llc` lists every register, which is most of a file and far too slow to read as YAML.
_LISTED_REGISTER = re.compile(r"^ *- \{ id: (\d+), class: (\w+)[^}]*\}", re.MULTILINE)


def read_mir(source: Source) -> MachineModule:
    source = Source(
        source.name, _LONE_RETURN.sub("\n", as_printed(source).text)
    )  # YAML takes it for a line ending
    module = MachineModule(source, None, {})
    for start, end, is_ir in _documents(source.text):
        if is_ir:
            module.ir = _embedded(source, start, end)
        elif function := _function(source, start, end):
            if function.name in module.functions:
                raise InputError(f"'{function.name}' is defined twice", source.place(function.span[0]))
            module.functions[function.name] = function
    if not module.functions:
        cause = "it holds no machine function; `llc -stop-after=finalize-isel` writes them"
        raise InputError(cause, Place(source.name))
    return module


def _documents(text: str) -> Iterator[tuple[int, int, bool]]:
    starts = [(found.end(), bool(found[1])) for found in _START.finditer(text)]
    first = _NAME.search(text)
    if first and not (starts and starts[0][0] < first.start()):
        starts.insert(0, (first.start(), False))  # YAML needs no `---` before the first
    for start, is_ir in starts:
        end = _END.search(text, start)
        yield start, end.start() if end else len(text), is_ir


def _without_comments(text: str) -> str:
    return _YAML_COMMENT.sub(lambda comment: " " * len(comment[0]), text)


def _embedded(source: Source, start: int, end: int) -> Module:
    above = "\n" * source.text.count("\n", 0, start)
    text = above + _without_comments(source.text[start:end])
    module = parse_module(Source(source.name, text), "amdgcn")
    module.triple = module.triple if _TRIPLE.search(text) else ""  # a RUN line may yet name the system
    return module


def _function(source: Source, start: int, end: int) -> MachineFunction | None:
    text = source.text
    body = _BODY.search(text, start, end)
    after = _UNINDENTED.search(text, body.end(), end) if body else None
    first, last = (body.end(), after.start() if after else end) if body else (end, end)
    head = text[start : body.start() if body else end] + "\n" * text.count("\n", first, last) + text[last:end]
    classes = {f"%{number}": kind for number, kind in _LISTED_REGISTER.findall(head)}
    keys = _keys(source, start, _LISTED_REGISTER.sub(lambda found: "\n" * found[0].count("\n"), head))
    if keys is None:
        return None
    name = _NAME.search(text, start, end)
    if not (name and isinstance(keys, dict) and isinstance(keys.get("name"), str)):
        raise InputError("expected a machine function, with a `name:`", source.place(start))
    place, info = source.place(name.start()), keys.get("machineFunctionInfo") or {}
    if not isinstance(info, dict):
        raise InputError("`machineFunctionInfo` must be a mapping", place)
    function = MachineFunction(keys["name"], (name.start(), end), classes=classes, info=info)
    classes |= {f"%{entry['id']}": str(entry.get("class")) for entry in _entries(keys, "registers", place)}
    for key, prefix in (("stack", "%stack"), ("fixedStack", "%fixed-stack")):
        for entry in _entries(keys, key, place):
            layout = (f"{field}={entry.get(field, 0)}" for field in ("size", "offset", "alignment"))
            function.stack[f"{prefix}.{entry['id']}"] = ",".join(layout)
    read_body(source, first, last, function)
    check_form(source, function)
    return function


def _keys(source: Source, start: int, head: str) -> Any:
    import yaml

    try:
        return yaml.load(head, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "a bad character")
        line = source.place(start).line + (mark.line if mark else 0)
        raise InputError(f"it is not valid YAML: {problem}", Place(source.name, line)) from None


def _entries(keys: dict[str, Any], key: str, place: Place) -> list[dict[str, Any]]:
    entries = keys.get(key) or []
    if not (isinstance(entries, list) and all(isinstance(it, dict) and "id" in it for it in entries)):
        raise InputError(f"`{key}` must be a list of entries that each have an `id`", place)
    return entries
