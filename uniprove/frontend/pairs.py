"""Finds the pairs of functions that a rewrite relates."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.llvm.names import names_in
from uniprove.frontend.load import read_module
from uniprove.frontend.opt import Pipeline
from uniprove.ir.graph import closure
from uniprove.ir.model import KERNEL_CONVENTIONS, Argument, Function, Global, Instruction, Module, Value
from uniprove.ir.targets import family_of
from uniprove.ir.types import Type


@dataclass(frozen=True)
class Pair:
    name: str  # of the source function
    source_module: Module
    source: Function
    target_module: Module
    target: Function

    @property
    def is_untouched(self) -> bool:
        """Whether it is a function that a change elsewhere in its module has left as it was."""
        return self.source_module is not self.target_module and self.has_same_code

    @property
    def is_changed(self) -> bool:
        return not self.has_same_code or _heading(self.source) != _heading(self.target)

    @cached_property
    def has_same_code(self) -> bool:
        return _same_code(self.source, self.target)

    @cached_property
    def redefined(self) -> tuple[str, ...]:
        """The globals and types that the target can reach by name, and that its module has changed."""
        module = self.target_module
        changed = {
            name
            for name, old in self.source_module.named.items()
            if (new := module.named.get(name, old)).meaning != old.meaning or new.alignment < old.alignment
        }
        return tuple(sorted(changed & names_reached(module, self.target))) if changed else ()


def names_reached(module: Module, function: Function) -> set[str]:
    """The globals and types that a function names, itself or through others, as `@g` and `%t`."""

    def named_in(name: str) -> frozenset[str]:
        callee = module.functions.get(name.removeprefix("@"))
        names = names_in(module.source.text[slice(*callee.span)]) if callee else frozenset()
        return names | module.named[name].names if name in module.named else names

    return set(closure([f"@{function.name}"], named_in))


def pairs_in_module(module: Module) -> list[Pair]:
    """Each `@src*` with the `@tgt*` that ends alike."""
    defined = {function.name: function for function in module.definitions}
    pairs = []
    for name, function in defined.items():
        if name.startswith(("src", "tgt")):
            partner = ("tgt" if name.startswith("src") else "src") + name[3:]
            if partner not in defined:
                raise InputError(f"'@{name}' has no '@{partner}' to go with it", module.place(function))
            if name.startswith("src"):
                pairs.append(checked_pair(module, function, module, defined[partner]))
    if not pairs:
        cause = "it defines no @src and @tgt; give a second module, or --passes to make one"
        raise InputError(cause, Place(module.source.name))
    return pairs


def pairs_between(source: Module, target: Module) -> list[Pair]:
    """Each function of `source` with the one of its name in `target`, which may define more."""
    if family_of(source.triple) != family_of(target.triple):
        raise InputError(f"its target is {target.triple}, not {source.triple}", Place(target.source.name))
    if not source.definitions:
        raise InputError("it defines no function", Place(source.source.name))
    pairs = []
    for function in source.definitions:
        partner = target.functions.get(function.name)
        if partner is None or not partner.blocks:
            raise InputError(
                f"{target.source.name} does not define '@{function.name}'", source.place(function)
            )
        pairs.append(checked_pair(source, function, target, partner))
    return pairs


@dataclass(frozen=True)
class Changes:
    """What a pipeline does to a module."""

    before: Module  # as `opt` reads it, with the target and intrinsics that the passes saw
    pairs: list[Pair]
    left_out: list[str]  # why each of the other changed functions cannot be compared


def pairs_changed_by(source: Source, pipeline: Pipeline, triple: str | None = None) -> Changes:
    """The functions whose code or attributes a pipeline changes. `triple` is for IR that states none."""
    before, after = (read_module(p.apply(source), triple) for p in (pipeline.with_passes("verify"), pipeline))
    changes = Changes(before, [], [])
    for function in before.definitions:
        try:
            if (pair := pair_named(before, function.name, after)).is_changed:
                changes.pairs.append(pair)
        except InputError as error:
            changes.left_out.append(f"@{function.name} is not checked: {error.cause}")
    return changes


def pair_named(before: Module, name: str, after: Module) -> Pair:
    """A function before and after some passes. It is an error if the two cannot be compared."""
    source, target = before.functions.get(name), after.functions.get(name)
    if not (source and source.blocks and target and target.blocks):
        raise InputError("the passes delete or rename it")
    if _signature(source) != _signature(target):
        raise InputError(f"its signature changes from {_signature(source)} to {_signature(target)}")
    return checked_pair(before, source, after, target)


def checked_pair(source_module: Module, source: Function, target_module: Module, target: Function) -> Pair:
    place = target_module.place(target)
    if _signature(source) != _signature(target):
        cause = f"'@{target.name}' is {_signature(target)}, but its source is {_signature(source)}"
        raise InputError(cause, place)
    # Types compare by name, so a name must mean one layout on both sides.
    layouts = dict(_layouts(source))
    for name, layout in _layouts(target):
        if layouts.get(name, layout) != layout:
            raise InputError(f"the type {name} is laid out differently in the two modules", place)
    return Pair(source.name, source_module, source, target_module, target)


def _signature(function: Function) -> str:
    arguments = ", ".join(argument.type.text for argument in function.arguments)
    return (
        f"{'kernel ' if function.convention in KERNEL_CONVENTIONS else ''}{function.return_type}({arguments})"
    )


def _heading(function: Function) -> object:
    arguments = [argument.attributes for argument in function.arguments]
    return function.convention, function.attributes, function.return_attributes, arguments


def _layouts(function: Function) -> Iterator[tuple[str, object]]:
    named = {of.text: of for instruction in function.instructions() for of in _types_in(instruction)}
    pending, seen = list(named.values()), set(named)
    while pending:
        of = pending.pop()
        yield of.text, (of.bits, of.index_bits, of.size, of.offsets, of.members)
        pending += [member for member in of.members if member.text not in seen]
        seen.update(member.text for member in of.members)


def _types_in(instruction: Instruction) -> Iterator[Type]:
    yield from filter(None, (instruction.type, instruction.element))
    for operand in instruction.operands:
        if isinstance(operand, Instruction) and operand.block is None:
            yield from _types_in(operand)
        else:
            yield operand.type


def _same_code(a: Function, b: Function) -> bool:
    return all(old == new for old, new in zip_longest(_code(a), _code(b)))


def _code(function: Function) -> Iterator[object]:
    """What a function does, apart from the numbering of metadata and attribute groups."""
    for block in function.blocks:
        yield block.name
        yield from map(_spelled, block.instructions)


def _spelled(i: Instruction) -> object:
    operands = [_operand(operand) for operand in i.operands]
    token = i.token and i.token.name
    details = i.flags, i.predicate, i.element, i.indices, i.callee, i.attributes, i.operand_attributes
    return i.name, i.opcode, i.type, operands, [block.name for block in i.blocks], token, details


def _operand(value: Value) -> object:
    if isinstance(value, Instruction):
        return value.name or _spelled(value)
    return value.name if isinstance(value, Argument | Global) else repr(value)
