"""What must hold of two whole functions, however they are aligned: their launches, allocas and floats."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import takewhile
from math import prod
from operator import is_not

import numpy as np

from uniprove.interpreter.shapes import allowed_shapes
from uniprove.ir.launch import Launch
from uniprove.ir.model import Constant, Instruction, Value, name_of
from uniprove.prover.refinement.forms import latitude, shape
from uniprove.prover.undef_in_memory import used_allocas
from uniprove.semantics.markers import UNMODELLED_INTRINSIC
from uniprove.semantics.operation import describe
from uniprove.semantics.program import Program
from uniprove.terms.arrays import Data


def excluded_shapes(source: Launch, target: Launch, size: int) -> Data:
    """The shapes that the source may be launched with and the target may not."""
    ours, theirs = (allowed_shapes(launch, size) for launch in (source, target))
    key = np.array([1, 1 << 16, 1 << 32])
    return ours[~np.isin(ours @ key, theirs @ key)]


def added_launch_facts(source: Launch, target: Launch) -> Iterator[str]:
    """The target is undefined in each launch that they rule out."""
    if replace(target, stated=source.stated, place=source.place) == source:
        return
    if not set(source.waves) <= set(target.waves):
        yield f"a wave size of {target.waves[0]}"
    elif any(len(excluded_shapes(source, target, size)) for size in source.waves):
        yield "a narrower set of block shapes"
    # Only a kernel packs threads itself. Another function's callers may be left out of its module.
    if source.all_lanes_enter and source.packed and not target.packed:
        yield "a system that may spread thread ids over lanes in any way"
    if source.edges != "none" and target.edges == "none":
        yield "that there are no edge blocks"
    if any(new < old for new, old in zip(target.max_grid, source.max_grid, strict=True)):
        yield "a smaller grid"
    if target.code_object != source.code_object and min(target.code_object, source.code_object) < 5:
        yield "another code object version"
    if 64 in source.waves and {target.permutes_in_halves, source.permutes_in_halves} == {True, False}:
        yield "a target on which ds.bpermute works differently"


def changed_allocas(
    source: Program, target: Program, olds: Iterable[Instruction], news: Iterable[Instruction]
) -> Iterator[str]:
    """Among instructions that are run. Allocas of one name share an address, and what is allocated there."""
    named = {alloca.name: alloca for alloca in used_allocas(source)}
    for side, instructions in ((source, olds), (target, news)):
        for alloca in (i for i in instructions if i.opcode == "alloca" and i in side.flow.users):
            if alloca.block in side.flow.loop_of:
                yield f"that {alloca.name} is the same object on each trip"
            earlier = takewhile(partial(is_not, alloca), side.operations)
            if any(side.operations[i] is UNMODELLED_INTRINSIC for i in earlier):  # such as `stacksave`
                yield f"that {alloca.name} lasts until the function returns"
            old = named.get(alloca.name, alloca)
            if _bytes_allocated(alloca) < _bytes_allocated(old) or alloca.alignment < old.alignment:
                yield f"that {alloca.name} may be smaller or less aligned"


def shared_allocas(target: Program, refines: Mapping[Value, Value]) -> Iterator[str]:
    """An alloca has the address of the one that it refines or, failing that, of its namesake."""
    addresses = Counter(name_of(refines.get(alloca, alloca)) for alloca in used_allocas(target))
    return (f"two objects of the target stand for {name}" for name, count in addresses.items() if count > 1)


def mixed_latitudes(target: Program, refines: Mapping[Value, Value]) -> Iterator[str]:
    """Terms take a loose float operation for one function, so it may be made stricter only everywhere."""
    became: dict[object, object] = {}
    for new in target.operations:
        old = refines.get(new)
        for before in (new, old) if isinstance(old, Instruction) and old.opcode == new.opcode else (new,):
            was = latitude(before)
            if any(was) and became.setdefault((shape(new), was), latitude(new)) != latitude(new):
                yield f"unmodelled: {describe(new)} is made stricter in only some places"


def _bytes_allocated(alloca: Instruction) -> int:
    assert alloca.element
    counts = (n for count in alloca.operands if isinstance(count, Constant) for n in count.elements)
    return alloca.element.size * prod(n if isinstance(n, int) else 0 for n in counts)
