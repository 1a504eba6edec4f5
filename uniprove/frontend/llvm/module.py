"""Reads a module: first all that a function body may refer to, then the bodies."""

from __future__ import annotations

import gc
import re
from collections import defaultdict

from uniprove.errors import InputError, Source
from uniprove.frontend.llvm.body import BodyReader, check_edges
from uniprove.frontend.llvm.context import Context
from uniprove.frontend.llvm.forms import FormReader
from uniprove.frontend.llvm.keywords import OF_A_CALL
from uniprove.frontend.llvm.layout import LITTLE_ENDIAN, Layout, default_layout
from uniprove.frontend.llvm.metadata import fields, node_fault
from uniprove.frontend.llvm.names import key_of, names_in, symbol_name
from uniprove.frontend.llvm.omissions import Kind, Omissions
from uniprove.frontend.llvm.outline import Entity, check_directives, entities
from uniprove.frontend.llvm.symbols import declare_variable, define_variable, mark_undef, read_header
from uniprove.frontend.llvm.tokens import Tokens, blank_comments, has_stray_word
from uniprove.frontend.llvm.types import TypeReader
from uniprove.ir.model import INTERPOSABLE_LINKAGES, Definition, Function, Module
from uniprove.ir.types import SPACES

BUNDLED_LLVM = 22

_TELLTALES = {
    "amdgcn-amd-amdhsa": re.compile(r'@llvm\.amdgcn\.|\bamdgpu_[a-z]|"target-cpu"="gfx|"amdgpu-'),
    "nvptx64-nvidia-cuda": re.compile(r'@llvm\.nvvm\.|\bptx_kernel\b|"target-cpu"="sm_|!nvvm\.annotations'),
}
_PRODUCER = re.compile(r" version (?:(?<=clang version )|(?<=LLVM version ))([0-9]{1,3})\.")
_NEW_FLOAT = re.compile(r" f0x[0-9A-F]{4}")

_SUBJECT = re.compile(r'@(?:"[^"]*"|[-\w$.]+)')
_SHAPE_KEY = re.compile(r'!"(reqntid|maxntid)([xyz])"')


def parse_module(source: Source, triple: str = "", *, excerpt: bool | None = False) -> Module:
    """Read LLVM text. If it states no triple it gets `triple`, or else the one that its contents suggest.

    An `excerpt` may name things that it does not define. With None, the text shows whether it is one.
    """
    collecting = gc.isenabled()
    gc.disable()  # nothing made here is garbage, and looking for some takes a third of the time
    try:
        reader = _ModuleReader(source)
        module = reader.read(triple, excerpt)
        # An undefined group is an empty one only in a whole module, and a later gap may show that it is none.
        is_misread = module.is_excerpt and reader.emptied_a_group
        return _ModuleReader(source).read(triple, excerpt=True) if is_misread else module
    finally:
        if collecting:
            gc.enable()


def suggested_triple(text: str) -> str:
    """For IR, without comments, that states none. Empty if nothing in it belongs to one GPU."""
    return next((name for name, telltale in _TELLTALES.items() if telltale.search(text)), "")


class _ModuleReader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = blank_comments(source.text)
        self.module = Module(source)
        self.entities: dict[str, list[Entity]] = defaultdict(list)
        self.is_newer, self.noted = False, dict[str, int]()
        self.emptied_a_group = False
        for entity in entities(source, self.text):
            if entity.kind not in ("define", "declare", "attributes", "target", "!", "%", "@"):
                check_directives(source, self.text, entity.start, entity.stop)
            self.entities["define" if entity.kind == "declare" else entity.kind].append(entity)

    def read(self, triple: str, excerpt: bool | None) -> Module:
        module, layout = self.module, self._target(triple)
        if evidence := _newer_than_bundled(module.triple, self.source.text):
            self.is_newer = True
            module.notes.append(
                f"{self.source.name} comes from an LLVM newer than {BUNDLED_LLVM} ({evidence}); "
                "anything unfamiliar in it is treated as unknown"
            )
        self._metadata()
        omissions = Omissions(self.source, self._excusable(excerpt))
        module.pointers = {space: layout.pointer(space) for space in SPACES}
        context = Context(module, TypeReader(layout, self._named_types(), omissions))
        self._attribute_groups(context)
        variables = [self._tokens(entity.start, entity.stop) for entity in self.entities["@"]]
        declared = [(tokens, *declare_variable(context, tokens)) for tokens in variables]
        mark_undef(context, variables)
        bodies = []
        for entity in self.entities["define"]:
            function = read_header(context, self._tokens(entity.rest, entity.body or entity.stop))
            function.span = entity.start, entity.start + len(self.text[entity.start : entity.stop].rstrip())
            module.functions[function.name] = function
            may_be = (
                function.linkage == "extern_weak",
                function.linkage in INTERPOSABLE_LINKAGES,
            )  # null, replaced
            module.named[f"@{function.name}"] = Definition(may_be, frozenset())
            if entity.body and function.name.startswith("llvm."):
                raise InputError("an intrinsic cannot have a body", module.place(function))
            if entity.body:
                bodies.append((function, entity.body + 1, entity.stop - 1))
            else:
                context.declared.add(function.name)
        for tokens, variable, words in declared:
            module.named[f"@{variable.name}"] = define_variable(context, tokens, variable, words)
        forms = FormReader(context)
        for function, start, stop in bodies:
            if not forms.read(function, self.text[start:stop], start):
                BodyReader(context, function, self._tokens(start, stop)).read()
            check_edges(function, module)
        for entity in self.entities["%"]:
            of = context.types.read(self._tokens(entity.start, entity.rest))
            meaning, names = (of.size, of.offsets, of.members), names_in(self.text[entity.rest : entity.stop])
            module.named[key_of(entity.name)] = Definition(meaning, names)
        _upgrade_annotations(module)
        _mark_called_kernels(module)
        module.address_taken = frozenset(context.constants.mentioned & module.functions.keys())
        self.emptied_a_group = context.attributes.emptied_a_group
        if excerpt or omissions.found:
            module.is_excerpt = True
            module.address_taken = frozenset(module.functions)  # what is left out may call any of them
            module.notes += [omissions.note()] if omissions.found else []
        for cause, offset in self.noted.items():
            module.notes.append(f"{self.source.place(offset)}: {cause}, and is not modelled")
        return module

    def _excusable(self, excerpt: bool | None) -> list[Kind]:
        """A filter drops all of a kind. So beside a triple and others of its kind, a gap is a mistake."""
        if excerpt is not None or not self.module.states_triple:
            return [] if excerpt is False else list(Kind)
        shown = {
            Kind.METADATA: self.entities["!"],
            Kind.FUNCTION: [entity for entity in self.entities["define"] if not entity.body],
            Kind.GLOBAL: self.entities["@"],
            Kind.TYPE: self.entities["%"],
        }
        return [kind for kind, some in shown.items() if not some]

    def _tokens(self, start: int, stop: int) -> Tokens:
        tokens = Tokens(self.source, self.text, start, stop)
        tokens.is_newer, tokens.noted = self.is_newer, self.noted
        return tokens

    def _metadata(self) -> None:
        nodes, names = self.module.metadata, {entity.name for entity in self.entities["!"]}
        for entity in self.entities["!"]:
            if entity.name in nodes and entity.name[1:].isdigit():
                raise InputError(f"'{entity.name}' is defined twice", self.source.place(entity.start))
            text = self.text[entity.rest : entity.stop].strip()
            if cause := node_fault(text, names):
                raise InputError(f"'{entity.name}' {cause}", self.source.place(entity.start))
            if has_stray_word(text):
                self._tokens(entity.rest, entity.stop).check_words(0, -1)
            # A second named list adds to the first.
            nodes[entity.name] = f"{nodes[entity.name][:-1]}, {text[2:]}" if entity.name in nodes else text

    def _target(self, triple: str) -> Layout:
        stated = {}
        for entity in self.entities["target"]:
            tokens = self._tokens(entity.rest, entity.stop)
            key = tokens.take()
            tokens.expect("=")
            stated[key] = tokens.string()
            if key == "datalayout" and not LITTLE_ENDIAN.fullmatch(stated[key]):
                raise tokens.error("this is not a well-formed, little-endian data layout", 2)
        self.module.states_triple = bool(stated.get("triple"))
        self.module.triple = stated.get("triple") or triple or suggested_triple(self.text)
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
            if not re.fullmatch("#[0-9]+", name := tokens.take()):
                raise tokens.error("expected the number of a group, such as '#0'", 0)
            tokens.expect("=")
            tokens.expect("{")
            found = context.attributes.of_function(tokens, OF_A_CALL | {"align"}, lax=True)
            groups[name] = {**groups.get(name, {}), **found}
            tokens.expect("}")


def _newer_than_bundled(triple: str, text: str) -> str:
    if triple.startswith("amdgpu"):
        return f"its triple is {triple}"
    if (producer := _PRODUCER.search(text)) and int(producer[1]) > BUNDLED_LLVM:
        return f"it names version {producer[1]}"
    return "it spells floats as f0x" if "f0x" in text and _NEW_FLOAT.search(text) else ""


def _mark_called_kernels(module: Module) -> None:
    callees = {call.callee for function in module.definitions for call in function.calls()}
    for kernel in module.definitions:
        if kernel.is_kernel and kernel.name in callees:
            kernel.is_called = True
            module.notes.append(
                f"{module.place(kernel)}: the kernel @{kernel.name} is also called, "
                "so its arguments may differ by lane and any set of lanes may enter"
            )


def _upgrade_annotations(module: Module) -> None:
    """Up to LLVM 19, `!nvvm.annotations` marked kernels and their block shapes."""
    shapes: dict[tuple[Function, str], dict[str, str]] = {}
    for reference in fields(module.metadata.get("!nvvm.annotations", "")):
        subject, *rest = fields(module.metadata.get(reference, reference)) or [""]
        named = _SUBJECT.search(subject)
        function = module.functions.get(symbol_name(named[0])) if named else None
        if function is None:
            continue
        for key, value in zip(rest[::2], rest[1::2], strict=False):
            number = value.split()[-1]
            if key == '!"kernel"' and number != "0":
                function.convention = "ptx_kernel"
            elif match := _SHAPE_KEY.fullmatch(key):
                shapes.setdefault((function, f"nvvm.{match[1]}"), {})[match[2]] = number
    for (function, key), sizes in shapes.items():
        axes = "xyz"[: "xyz".index(max(sizes)) + 1]
        function.attributes = {**function.attributes, key: ",".join(sizes.get(axis, "1") for axis in axes)}
