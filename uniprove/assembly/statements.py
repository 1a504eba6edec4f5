"""Reads one statement, and keeps of its call what the instructions in it do not say."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from uniprove.assembly import amdgpu, ptx
from uniprove.assembly.builder import Builder, effects_of, value_of
from uniprove.assembly.constraints import Constraints, UnreadableError, read_constraints, read_template
from uniprove.assembly.registers import Registers
from uniprove.assembly.sharing import Copies
from uniprove.ir.model import Instruction, Module, Value
from uniprove.ir.targets import family_of
from uniprove.ir.types import VOID
from uniprove.semantics.attributes import Kind, attribute_named
from uniprove.semantics.effects import Effects, State
from uniprove.semantics.table import operation_of

_CONTROL_CHARACTER = re.compile(r"(?!\r\n)[\x00-\x08\x0b-\x1f]")
_CLOBBERS = frozenset({"memory", "cc", "scc", "vcc"})


@dataclass
class Statement:
    builder: Builder
    results: list[Value]  # one for each output
    # If it sets a flag, such as the carry: all that the flag may depend on.
    flag_inputs: list[Value] | None


def read_statement(
    call: Instruction, module: Module, cpu: str, copies: Copies, numbers: Iterator[int]
) -> Statement:
    """Raises `UnreadableError` unless all of it is understood."""
    constraints, builder = read_constraints(call), Builder(call, numbers)
    if odd := next((name for name in constraints.clobbers if name not in _CLOBBERS), ""):
        raise UnreadableError(f"a clobber of `{odd}`")
    for value, stated in zip(call.operands, call.operand_attributes, strict=False):
        if stated:
            builder.emit(value.type, "copy", value, attributes=stated)
    text, family = read_template(call, constraints), family_of(module.triple)
    if family is None:
        raise UnreadableError("no known target")
    if _CONTROL_CHARACTER.search(text):  # an assembler may end a line or a comment there
        raise UnreadableError("a control character")
    registers = Registers(builder, constraints.operands, partial(copies.may_share, family, call))
    if family == "nvptx":
        ptx.read(text, registers, module.pointers)
    else:
        amdgpu.read(text, registers, cpu)
    results = registers.results()
    inputs = [*registers.inputs, *(it for it in call.operands if value_of(it) is not None)]  # immediates too
    if kept := sorted(_not_implied(call, constraints, builder.instructions)):
        # With every input, since a statement such as `; use $0` is there to consume one.
        builder.emit(VOID, "asm.marker", *inputs, predicate=", ".join(kept))
    return Statement(builder, results, inputs if registers.sets_flags else None)


def _not_implied(call: Instruction, constraints: Constraints, body: list[Instruction]) -> Iterator[str]:
    """How the call lets LLVM move the statement, or forbids that, where its instructions would not."""
    effects = effects_of(body)
    if "memory" in constraints.clobbers and State.ORDER not in effects.writes:
        yield "a memory clobber"
    if "sideeffect" in call.attributes and not effects.writes & (State.ORDER | State.PARTNERS):
        yield "side effects"
    if effects.convergent and "convergent" not in call.attributes:
        if "sideeffect" not in call.attributes or not all(map(_names_its_partners, body)):
            raise UnreadableError("a cross-lane instruction, in a call that is not convergent")
        yield "no `convergent`"
    for key, text in call.attributes.items():
        if _is_false_promise(key, text, effects):
            if key != "tail":
                _loosen_accesses(body, key)
            yield f"`{key}({text})`" if text else f"`{key}`"


def _names_its_partners(instruction: Instruction) -> bool:
    """Whether lanes still meet at it once LLVM has copied it into branches."""
    effects = effects_of([instruction])
    return not effects.convergent or (bool(effects.writes) and State.CHOICE not in effects.reads)


def _is_false_promise(key: str, text: str, effects: Effects) -> bool:
    """Or perhaps false, as an attribute that is not understood is."""
    attribute = attribute_named(key)
    if key == "tail":
        return State.MEMORY in effects.reads | effects.writes
    return attribute is None or (attribute.kind is Kind.PROMISE and not attribute.holds(text, effects))


def _loosen_accesses(body: list[Instruction], promise: str) -> None:
    """A statement that is not volatile, and clobbers no memory, is said to touch none."""
    for instruction in body if promise in ("memory", "readnone", "readonly") else ():
        if instruction.opcode == "load":
            instruction.opcode = "asm.load"
        elif instruction.opcode != "br" and operation_of(instruction).effects.writes & ~State.PARTNERS:
            raise UnreadableError("an effect on memory that its call denies")
