"""Puts what each statement of inline assembly does in place of the call to it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

from uniprove.assembly.builder import Builder
from uniprove.assembly.constraints import UnreadableError, read_constraints
from uniprove.assembly.sharing import Copies
from uniprove.assembly.statements import Statement, read_statement
from uniprove.ir.model import NO_ATTRIBUTES, Block, Constant, Function, Instruction, Module, Value
from uniprove.ir.targets import family_of
from uniprove.ir.types import VOID
from uniprove.semantics.attributes import Kind, attribute_named
from uniprove.semantics.whole_wave import WholeWave
from uniprove.transforms.editing import append, rename_predecessors

# On AMD, `r` is a scalar register too.
_SCALAR_CONSTRAINT = re.compile(r"[sr]|\{(s\d+|s\[\d+:\d+\]|m0|vcc(_lo|_hi)?)\}")


def expand_assembly(function: Function, module: Module) -> None:
    """Change a function in place. A call stays as a `copy` of its outputs or, with the reason, as it is."""
    numbers, copies, cpu = count(1), Copies(function), function.attributes.get("target-cpu", "")
    statements: dict[Instruction, Statement] = {}
    unread: list[Instruction] = []
    whole_wave = WholeWave(function).instructions
    for call in (instruction for instruction in function.instructions() if instruction.is_assembly):
        try:
            if call in whole_wave:  # all of it then runs in every lane, whichever output asks for that
                raise UnreadableError("a use")
            statements[call] = read_statement(call, module, cpu, copies, numbers)
        except UnreadableError as error:
            call.predicate = str(error)
            unread.append(call)
    for call, statement in statements.items():
        if unread and statement.flag_inputs is not None:  # one of those may read the flag
            statement.builder.emit(VOID, "asm.marker", *statement.flag_inputs, predicate=_flags_of(call))
    for call in unread if family_of(module.triple) == "amd" else ():
        if call not in whole_wave and (statement_of_scalars := _with_scalar_outputs(call, numbers)):
            statements[call] = statement_of_scalars
    _splice(function, statements)


def _flags_of(call: Instruction) -> str:
    return f"the flags that `{call.attributes['asm']}` sets, for `{call.attributes['constraints']}`"


def _with_scalar_outputs(call: Instruction, numbers: Iterator[int]) -> Statement | None:
    """Whatever a statement does, a wave has one value in a scalar register. An `i1` there is a lane mask."""
    with suppress(UnreadableError):
        outputs = read_constraints(call).outputs
        are_scalar = [_SCALAR_CONSTRAINT.fullmatch(it.code) and it.type.scalar.bits >= 16 for it in outputs]
        if any(are_scalar):
            builder = Builder(call, numbers)
            opaque = builder.repeat()
            results: list[Value] = builder.fields(opaque) if outputs[1:] else [opaque]
            for n in filter(are_scalar.__getitem__, range(len(outputs))):
                results[n] = builder.apply("llvm.amdgcn.readfirstlane", results[n])
            return Statement(builder, results, None)
    return None


def _splice(function: Function, statements: dict[Instruction, Statement]) -> None:
    blocks: list[Block] = []
    last_part: dict[Block, Block] = {}
    for block in function.blocks:
        instructions, block.instructions = block.instructions, []
        blocks.append(block)
        for instruction in instructions:
            if statement := statements.get(instruction):
                _expand(instruction, statement, blocks)
            else:
                append(blocks[-1], instruction, instruction)
        last_part[block] = blocks[-1]
    for block in function.blocks:
        rename_predecessors(block, last_part)
    function.blocks = blocks
    # One output may be uniform where the struct of all is not.
    for user in (i for i in function.instructions() if i.opcode == "extractvalue" and len(i.indices) == 1):
        source = user.operands[0]
        if (
            isinstance(source, Instruction)
            and source in statements
            and not (source.attributes or source.flags)
        ):
            user.opcode, user.operands, user.indices = (
                "copy",
                [statements[source].results[user.indices[0]]],
                (),
            )


def _expand(call: Instruction, statement: Statement, blocks: list[Block]) -> None:
    """Continue the last of `blocks` with a statement, and leave the last one open again."""
    builder, results = statement.builder, statement.results
    if results[1:]:
        whole: Value = Constant(call.type, (0,) * len(call.type.leaves or ()))
        for n, result in enumerate(results):
            whole = builder.emit(call.type, "insertvalue", whole, result, indices=(n,))
        results = [whole]
    first, *rest = builder.blocks
    for instruction in first.instructions:
        append(blocks[-1], instruction, call)
    for block in rest:
        rename_predecessors(block, {first: blocks[-1]})
    blocks += rest
    if results:
        known = ((key, text, attribute_named(key)) for key, text in call.attributes.items())
        call.attributes = {
            key: text for key, text, it in known if it and it.kind is Kind.VALUE
        } or NO_ATTRIBUTES
        call.opcode, call.operands, call.operand_attributes, call.token = "copy", results, (), None
        call.callee = call.predicate = ""
        append(blocks[-1], call, call)
