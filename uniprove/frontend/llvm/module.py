"""Reads a module: first all that a function body may refer to, then the bodies."""

from __future__ import annotations

import gc
import re
from collections import defaultdict

from uniprove.errors import InputError, Source
from uniprove.frontend.llvm.annotations import upgrade_annotations
from uniprove.frontend.llvm.body import BodyReader, check_edges
from uniprove.frontend.llvm.context import Context
from uniprove.frontend.llvm.forms import FormReader
from uniprove.frontend.llvm.layout import Layout, default_layout
from uniprove.frontend.llvm.outline import Entity, entities
from uniprove.frontend.llvm.symbols import declare_variable, mark_undef, read_header
from uniprove.frontend.llvm.tokens import Tokens, blank_comments
from uniprove.frontend.llvm.types import TypeReader
from uniprove.ir.model import Module

_TELLTALES = {
    "amdgcn-amd-amdhsa": re.compile(r'@llvm\.amdgcn\.|\bamdgpu_[a-z]|"target-cpu"="gfx|"amdgpu-'),
    "nvptx64-nvidia-cuda": re.compile(r'@llvm\.nvvm\.|\bptx_kernel\b|"target-cpu"="sm_|!nvvm\.annotations'),
}


def parse_module(source: Source, triple: str = "") -> Module:
    """Read LLVM text. If it states no triple it gets `triple`, or else the one that its contents suggest."""
    collecting = gc.isenabled()
    gc.disable()  # nothing made here is garbage, and looking for some takes a third of the time
    try:
        return _ModuleReader(source).read(triple)
    finally:
        if collecting:
            gc.enable()


class _ModuleReader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = blank_comments(source.text)
        self.module = Module(source)
        self.entities: dict[str, list[Entity]] = defaultdict(list)
        for entity in entities(source, self.text):
            self.entities["define" if entity.kind == "declare" else entity.kind].append(entity)

    def read(self, triple: str) -> Module:
        module = self.module
        self._metadata()
        context = Context(module, TypeReader(self._target(triple), self._named_types()))
        self._attribute_groups(context)
        variables = [self._tokens(entity.start, entity.stop) for entity in self.entities["@"]]
        constants = [(declare_variable(context, tokens), tokens) for tokens in variables]
        mark_undef(context, variables)
        bodies = []
        for entity in self.entities["define"]:
            function = read_header(context, self._tokens(entity.rest, entity.body or entity.stop))
            function.span = entity.start, entity.start + len(self.text[entity.start : entity.stop].rstrip())
            module.functions[function.name] = function
            if entity.body:
                bodies.append((function, entity.body + 1, entity.stop - 1))
            else:
                context.declared.add(function.name)
        for constant, tokens in constants:
            if constant is not None:
                constant.contents = context.constants.contents(tokens, context.types.read(tokens))
        forms = FormReader(context)
        for function, start, stop in bodies:
            if not forms.read(function, self.text[start:stop], start):
                BodyReader(context, function, self._tokens(start, stop)).read()
            check_edges(function, module)
        upgrade_annotations(module)
        module.address_taken = frozenset(context.constants.mentioned & module.functions.keys())
        return module

    def _tokens(self, start: int, stop: int) -> Tokens:
        return Tokens(self.source, self.text, start, stop)

    def _metadata(self) -> None:
        nodes = self.module.metadata
        for entity in self.entities["!"]:
            if entity.name in nodes and entity.name[1:].isdigit():
                raise InputError(f"'{entity.name}' is defined twice", self.source.place(entity.start))
            text = self.text[entity.rest : entity.stop].strip()
            if not text.endswith((")", "}")):
                raise InputError(f"'{entity.name}' is not a complete node", self.source.place(entity.start))
            # A second named list adds to the first.
            nodes[entity.name] = f"{nodes[entity.name][:-1]}, {text[2:]}" if entity.name in nodes else text

    def _target(self, triple: str) -> Layout:
        stated = {}
        for entity in self.entities["target"]:
            tokens = self._tokens(entity.rest, entity.stop)
            key = tokens.take()
            tokens.expect("=")
            stated[key] = tokens.string()
        suggested = (name for name, telltale in _TELLTALES.items() if telltale.search(self.text))
        self.module.triple = stated.get("triple") or triple or next(suggested, "")
        return Layout(stated.get("datalayout") or default_layout(self.module.triple))

    def _named_types(self) -> dict[str, Tokens]:
        definitions = {}
        for entity in self.entities["%"]:
            tokens = self._tokens(entity.start, entity.stop)
            if tokens.peek() in definitions:
                raise tokens.error(f"the type '{tokens.peek()}' is defined twice")
            definitions[tokens.take()] = tokens
            tokens.expect("=")
            if not tokens.accept("type"):
                raise tokens.error("this instruction is outside any function", 0)
        return definitions

    def _attribute_groups(self, context: Context) -> None:
        groups = context.attributes.groups
        for entity in self.entities["attributes"]:
            tokens = self._tokens(entity.rest, entity.stop)
            name = tokens.take()
            tokens.expect("=")
            tokens.expect("{")
            groups[name] = {**groups.get(name, {}), **context.attributes.of_function(tokens)}
            tokens.expect("}")
