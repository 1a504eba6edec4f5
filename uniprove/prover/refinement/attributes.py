"""Attributes and metadata that only the target states. Each is an obligation, not a premise."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from itertools import zip_longest
from math import prod

from uniprove.ir.model import (
    DEFINED,
    FLOAT_MODES,
    NO_ATTRIBUTES,
    Attributes,
    Constant,
    Function,
    Global,
    Instruction,
    Value,
)
from uniprove.ir.types import Type
from uniprove.prover.refinement.forms import spelled
from uniprove.prover.refinement.undef import used_allocas
from uniprove.semantics.program import Program
from uniprove.semantics.table import UNMODELLED, operation_of


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_HINTS = _names(
    """convergent alwaysinline noinline inlinehint optnone optsize minsize cold hot immarg
    unnamed_addr local_unnamed_addr dso_local target-cpu target-features amdgpu-waves-per-eu !prof
    !annotation !srcloc !nontemporal !unpredictable"""
)
# These say how a value is passed, so dropping one is as much of a change as adding it.
_OF_THE_ABI = _names("zeroext signext byval byref sret inalloca preallocated nest elementtype")
_CONVENTION = re.compile(r"\w*cc[0-9]*|(?:amdgpu|ptx|spir)_\w+")
_OF_THE_LAUNCH = _names(
    """!reqd_work_group_size amdgpu-flat-work-group-size uniform-work-group-size amdgpu-max-num-workgroups
    nvvm.reqntid nvvm.maxntid"""
)
# True of any code that is modelled whole and shown to end.
_OF_PLAIN_CODE = _names("mustprogress willreturn nofree norecurse nosync nocallback !llvm.loop")
# An intrinsic has these whether or not its declaration spells them out.
_OF_AN_INTRINSIC = _OF_PLAIN_CODE | _names(
    "speculatable memory readnone readonly writeonly inaccessiblememonly argmemonly nocreateundeforpoison"
)
# But not these, if it is called only for its effect.
_WITHOUT_EFFECT = _names("speculatable readnone readonly memory(none) memory(read)")
MODELLED = _names("noundef range !noundef !range inreg")
# A promise on an access is about its address, and breaking it is undefined behaviour.
OF_AN_ACCESS = ("!tbaa", "!alias.scope", "!noalias", "!invariant.load")


def only_in(target: Attributes, source: Attributes, *accepted: Container[str]) -> Iterator[str]:
    for key, value in target.items():
        if source.get(key) != value and key not in _HINTS and not any(key in group for group in accepted):
            yield f"{key}({value})" if value and not key.startswith("!") else key


def _passed_differently(target: Attributes, source: Attributes, *, at_call: bool = False) -> Iterator[str]:
    for key in sorted(source.keys() | target.keys()):
        of_a_call = key == "inreg" or _CONVENTION.fullmatch(key)
        if source.get(key) != target.get(key) and (key in _OF_THE_ABI or (at_call and of_a_call)):
            yield f"a calling convention {'with' if key in target else 'without'} {key}"


def of_function(target: Program, source: Program, *accepted: Container[str]) -> Iterator[str]:
    yield from _of_heading(target, source.function, *accepted)
    yield from _other_contents(target, source)


def _of_heading(target: Program, source: Function, *accepted: Container[str]) -> Iterator[str]:
    function = target.function
    if not _may_unwind(target):
        accepted = (*accepted, ("nounwind",))
    yield from only_in(function.attributes, source.attributes, _OF_THE_LAUNCH, *accepted)
    yield from only_in(function.return_attributes, source.return_attributes, *accepted)
    yield from _passed_differently(function.return_attributes, source.return_attributes, at_call=True)
    if function.convention != source.convention:
        yield "another calling convention"
    for new, old in zip(function.arguments, source.arguments, strict=True):
        yield from _passed_differently(new.attributes, old.attributes)
        yield from (f"{key} on {new.name}" for key in only_in(new.attributes, old.attributes, *accepted))
    dropped = "convergent" in source.attributes and "convergent" not in function.attributes
    if dropped and any(_may_converge(target, instruction) for instruction in target.operations):
        yield "that it is not convergent"
    for key in sorted(source.attributes.keys() - function.attributes.keys()):
        if key.startswith((*FLOAT_MODES, "strictfp", "null_pointer_is_valid")):
            yield f"another {key}"


def of_instruction(
    program: Program, new: Instruction, old: Instruction | None, *accepted: Container[str]
) -> Iterator[str]:
    is_opaque = program.operations.get(new) is UNMODELLED
    if new.callee and not is_opaque:
        accepted = (*accepted, _OF_AN_INTRINSIC)
        if new.type.kind == "void" and not program.operations[new].pure:
            stated = only_in(new.attributes, old.attributes if old else NO_ATTRIBUTES)
            yield from filter(_WITHOUT_EFFECT.__contains__, stated)
    elif old and "convergent" in old.attributes and "convergent" not in new.attributes:
        yield "that it is not convergent"
    added = new.attributes.keys() - (old.attributes.keys() if old else ())
    # A copy stands for an inlined call, whose body is somewhere in the function.
    if "nounwind" in added and not (_may_unwind(program) if new.opcode == "copy" else _runs_unseen_code(new)):
        accepted = (*accepted, ("nounwind",))
    if "tail" in added and not _has_stack(program):
        accepted = (*accepted, ("tail",))
    befores = [old.attributes, *old.operand_attributes] if old else []
    afters = [new.attributes, *new.operand_attributes]
    for after, before in zip_longest(afters, befores, fillvalue=NO_ATTRIBUTES):
        yield from only_in(after, before, *accepted)
        if is_opaque:
            yield from _passed_differently(after, before, at_call=True)


def _may_converge(program: Program, instruction: Instruction) -> bool:
    operation, callee = program.operations[instruction], instruction.callee
    has_effect = bool(callee) and not operation.pure and not callee.startswith("llvm.lifetime")
    return operation.crosses_lanes or operation is UNMODELLED or has_effect


def _runs_unseen_code(instruction: Instruction) -> bool:
    is_call = instruction.opcode == "call" and not instruction.callee.startswith("llvm.")
    is_unknown = is_call and (instruction.predicate == DEFINED or operation_of(instruction) is UNMODELLED)
    return is_unknown or instruction.opcode == "unmodelled"


def _may_unwind(program: Program) -> bool:
    return any(_runs_unseen_code(i) and "nounwind" not in i.attributes for i in program.flow.position)


def _has_stack(program: Program) -> bool:
    copied = any("byval" in argument.attributes for argument in program.function.arguments)
    return copied or any(used_allocas(program))


def _bytes_allocated(alloca: Instruction) -> int:
    assert alloca.element
    counts = (n for count in alloca.operands if isinstance(count, Constant) for n in count.elements)
    return alloca.element.size * prod(n if isinstance(n, int) else 0 for n in counts)


def _has_padding(of: Type) -> bool:
    leaves = of.leaves or ()
    return of.kind in ("struct", "array") and sum(-(-leaf.bits // 8) for leaf in leaves) != of.size


def beyond_encoding(source: Program, target: Program) -> Iterator[str]:
    """What the target relies on that an encoding of the whole function has not checked."""
    accepted = MODELLED, _OF_PLAIN_CODE
    is_pure = all(operation.pure for operation in target.operations.values())
    yield from of_function(target, source, *accepted, ("memory", "readnone") if is_pure else ())
    for instruction in target.flow.position:
        of_access = (*OF_AN_ACCESS, "align") if instruction.opcode in ("load", "store", "alloca") else ()
        yield from of_instruction(target, instruction, None, *accepted, of_access)
        if instruction.opcode == "store" and _has_padding(instruction.operands[0].type):
            yield f"that the padding of {instruction.operands[0].type} may be overwritten"
    # Allocas of one name share an address, and so what is known to be allocated there.
    allocas = {alloca.name: alloca for alloca in used_allocas(source)}
    for new in used_allocas(target):
        old = allocas.get(new.name, new)
        if _bytes_allocated(new) < _bytes_allocated(old) or new.alignment < old.alignment:
            yield f"that {new.name} may be smaller or less aligned"
    for side in (target, source):
        repeated = (alloca for alloca in used_allocas(side) if alloca.block in side.flow.loop_of)
        yield from (f"that {alloca.name} is the same object on each trip" for alloca in repeated)


def _other_contents(target: Program, source: Program) -> Iterator[str]:
    """Terms know a global by its name alone."""
    contents = {found.name: spelled(found) for found in _globals_among(source.flow.users)}
    for found in _globals_among(target.flow.users):
        if contents.get(found.name, spelled(found)) != spelled(found):
            yield f"other contents for {found.name}"


def _globals_among(values: Iterable[Value]) -> Iterator[Global]:
    for value in values:
        if isinstance(value, Global):
            yield value
        elif isinstance(value, Instruction) and value.block is None:
            yield from _globals_among(value.operands)
