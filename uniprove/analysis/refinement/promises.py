"""Attributes, metadata and launch facts that only the target states. Each is an obligation, not a premise."""

from __future__ import annotations

from collections.abc import Container, Iterator

import numpy as np

from uniprove.ir.launch import Launch
from uniprove.ir.model import NO_ATTRIBUTES, Attributes, Function, Instruction
from uniprove.semantics.arrays import Data
from uniprove.semantics.program import Program
from uniprove.semantics.shapes import allowed_shapes
from uniprove.semantics.table import UNMODELLED


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_HINTS = _names(
    """convergent nounwind alwaysinline noinline inlinehint optnone optsize minsize cold hot immarg unnamed_addr
    local_unnamed_addr dso_local target-cpu target-features amdgpu-waves-per-eu !prof !annotation !srcloc
    !nontemporal !unpredictable"""
)
_OF_THE_LAUNCH = _names(
    """!reqd_work_group_size amdgpu-flat-work-group-size uniform-work-group-size amdgpu-max-num-workgroups
    nvvm.reqntid nvvm.maxntid"""
)
# True of any code that is modelled whole and shown to end.
OF_PLAIN_CODE = _names("mustprogress willreturn nofree norecurse nosync nocallback !llvm.loop")
# An intrinsic has these whether or not its declaration spells them out.
_OF_AN_INTRINSIC = OF_PLAIN_CODE | _names(
    "speculatable memory readnone readonly writeonly inaccessiblememonly argmemonly nocreateundeforpoison"
)
MODELLED = _names("noundef range !noundef !range inreg")


def only_in(target: Attributes, source: Attributes, *accepted: Container[str]) -> Iterator[str]:
    for key, value in target.items():
        if source.get(key) != value and key not in _HINTS and not any(key in group for group in accepted):
            yield f"{key}({value})" if value and not key.startswith("!") else key


def of_function(target: Program, source: Function, *accepted: Container[str]) -> Iterator[str]:
    function = target.function
    yield from only_in(function.attributes, source.attributes, _OF_THE_LAUNCH, *accepted)
    yield from only_in(function.return_attributes, source.return_attributes, *accepted)
    for new, old in zip(function.arguments, source.arguments, strict=True):
        yield from (f"{key} on {new.name}" for key in only_in(new.attributes, old.attributes, *accepted))
    dropped = "convergent" in source.attributes and "convergent" not in function.attributes
    if dropped and any(op.crosses_lanes or op is UNMODELLED for op in target.operations.values()):
        yield "that it is not convergent"
    for key in source.attributes.keys() - function.attributes.keys():
        if key.startswith(("denormal", "amdgpu-ieee", "amdgpu-dx10", "strictfp")):
            yield f"another {key}"


def of_instruction(
    program: Program, new: Instruction, old: Instruction | None, *accepted: Container[str]
) -> Iterator[str]:
    if new.callee and program.operations.get(new) is not UNMODELLED:
        accepted = (*accepted, _OF_AN_INTRINSIC)
    elif old and "convergent" in old.attributes and "convergent" not in new.attributes:
        yield "that it is not convergent"
    yield from only_in(new.attributes, old.attributes if old else NO_ATTRIBUTES, *accepted)
    for position, attributes in enumerate(new.operand_attributes):
        before = old.operand_attributes[position] if old and old.operand_attributes else NO_ATTRIBUTES
        yield from only_in(attributes, before, *accepted)


def excluded_shapes(source: Launch, target: Launch, size: int) -> Data:
    """The shapes that the source may be launched with and the target may not."""
    ours, theirs = (allowed_shapes(launch, size) for launch in (source, target))
    key = np.array([1, 1 << 16, 1 << 32])
    return ours[~np.isin(ours @ key, theirs @ key)]


def of_launch(source: Launch, target: Launch) -> Iterator[str]:
    if not set(source.waves) <= set(target.waves):
        yield f"a wave size of {target.waves[0]}"
    elif any(len(excluded_shapes(source, target, size)) for size in source.waves):
        yield "a narrower set of block shapes"
    if source.edges != "none" and target.edges == "none":
        yield "that there are no edge blocks"
    if any(new < old for new, old in zip(target.max_grid, source.max_grid, strict=True)):
        yield "a smaller grid"
    if target.code_object != source.code_object and min(target.code_object, source.code_object) < 5:
        yield "another code object version"
    if 64 in source.waves and None is not target.permutes_in_halves != source.permutes_in_halves is not None:
        yield "a target on which ds.bpermute works differently"
