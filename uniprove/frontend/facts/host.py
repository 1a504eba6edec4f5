"""A kernel's launches in host code, as facts about its device code."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise, product, zip_longest
from math import prod
from operator import or_

from uniprove.frontend.facts.user import Condition, Promise
from uniprove.frontend.host.model import SIZES, HostLaunch, KernelLaunches
from uniprove.frontend.host.numbers import Numbers, Range
from uniprove.ir.launch import Launch, Shape
from uniprove.ir.model import Argument, Function

NO_OTHER_LAUNCHES = (
    "no launches but those in the host code that was read (assumed: other files could launch it)"
)

_MAX_SHAPES = 32
_MAX_LISTED = 8  # values of one quantity, or launches that are told apart
_MAX_RANGES = 2
_MAX_PLACES = 3


def host_promise(kernel: KernelLaunches, function: Function, limits: Launch) -> Promise | str:
    """Or why there is none. `limits` is what the IR alone allows: a launch beyond that starts nothing."""
    if kernel.refusal or not kernel.launches:
        return kernel.refusal or "no launch of it was found"
    allowed = [Numbers.of(32, [(1, most)]) for most in (*limits.max_grid, *limits.max_block)]
    launches = [each for launch in kernel.launches if (each := _within(launch, allowed, limits))]
    if not launches:
        return f"its launch at {kernel.launches[0].place} is beyond the limits of the kernel or the GPU"
    shapes = [_shapes(launch, limits) for launch in launches]
    listed = sorted({shape for some in shapes for shape in some or ()})
    blocks = tuple(listed) if all(shapes) and len(listed) <= _MAX_SHAPES else None
    arguments = _arguments(kernel.parameters, function)

    def facts(some: Sequence[HostLaunch], sizes: range) -> list[str]:
        return [*_size_facts(some, sizes, allowed), *_argument_facts(some, arguments, len(kernel.parameters))]

    conditions = facts(launches, range(3 if blocks else 6))
    # What holds for each quantity apart would allow launches that mix those of the host.
    apart = {tuple(facts([launch], range(3, 6))) for launch in launches}
    shared = set(conditions).union(set.intersection(*map(set, apart)))
    cases = sorted({" && ".join(fact for fact in case if fact not in shared) for case in apart})
    is_only_shapes = blocks and not any(map(_names_an_argument, cases))
    if 1 < len(cases) <= _MAX_LISTED and all(cases) and not is_only_shapes:
        conditions.append(" || ".join(f"({case})" for case in cases))
    places = list(dict.fromkeys(launch.place for launch in launches))
    more = f" and {len(places) - _MAX_PLACES} more" if len(places) > _MAX_PLACES else ""
    return Promise(
        blocks=blocks,
        conditions=tuple(map(Condition, conditions)),
        found_at=f"launched at {', '.join(places[:_MAX_PLACES])}{more}",
    )


def _names_an_argument(condition: str) -> bool:
    return bool(re.search(r"\b[^\W\d]", re.sub(r"blockDim\.[xyz]", "", condition)))


def _within(launch: HostLaunch, allowed: Sequence[Numbers], limits: Launch) -> HostLaunch | None:
    sizes = [size & limit for size, limit in zip(launch.sizes, allowed, strict=True)]
    if limits.counts_work_items and all(size.ranges for size in sizes):
        for axis in range(3):
            sizes[axis] &= Numbers.of(32, [(1, (2**32 - 1) // sizes[3 + axis].ranges[0][0])])
    launch = replace(launch, sizes=tuple(sizes))
    is_possible = all(numbers.ranges for numbers in (*sizes, *filter(None, launch.arguments)))
    return launch if is_possible and _shapes(launch, limits) != [] else None


def _shapes(launch: HostLaunch, limits: Launch) -> list[Shape] | None:
    xs, ys, zs = (size.members(_MAX_LISTED) for size in launch.sizes[3:])
    if not (xs and ys and zs):
        return None
    return [
        shape
        for shape in product(xs, ys, zs)
        if limits.min_threads <= prod(shape) <= limits.max_threads and shape in (limits.blocks or [shape])
    ]


def _arguments(parameters: Sequence[str], function: Function) -> dict[int, tuple[str, Argument]]:
    """The integers, by their position on the host. The two sides split structures in different ways."""
    from uniprove.frontend.c.assumptions import argument_spellings

    def stems(names: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(name.partition(".")[0] for name in names))

    names = [argument.name.removeprefix("%").strip('"') for argument in function.arguments]
    pairs = list(zip_longest(stems(names), stems(parameters), fillvalue=""))
    if not all(
        ours == theirs or (ours.isdecimal() and theirs) for ours, theirs in pairs
    ):  # `byref` has no name
        return {}
    return {
        parameters.index(name): (spelling, argument)
        for name, spelling, argument in zip(
            names, argument_spellings(function.arguments), function.arguments, strict=True
        )
        if spelling and name in parameters and "." not in name and not name.isdecimal()
    }


def _size_facts(launches: Sequence[HostLaunch], sizes: range, allowed: Sequence[Numbers]) -> Iterator[str]:
    for size in sizes:
        numbers = reduce(or_, (launch.sizes[size] for launch in launches))
        # A bound that only repeats the hardware's is left out.
        most = allowed[size].ranges[-1][1]
        if size < 3 and most >= 2**31:
            most = (2**32 - 1) // min(launch.sizes[3 + size].ranges[0][0] for launch in launches)
        yield from _spelled(SIZES[size], numbers, list(numbers.ranges), (1, most))


def _argument_facts(
    launches: Sequence[HostLaunch], arguments: dict[int, tuple[str, Argument]], count: int
) -> Iterator[str]:
    if any(len(launch.arguments) != count for launch in launches):
        return
    for index, (name, argument) in arguments.items():
        bits, given = argument.type.bits, [launch.arguments[index] for launch in launches]
        known = [numbers for numbers in given if numbers and numbers.bits == bits]
        if len(known) < len(given):
            continue
        numbers, half = reduce(or_, known), 1 << (bits - 1)
        if bits == 1:
            yield from (f"{name} == {member}" for member in numbers.members(1) or ())
            continue
        yield from _spelled(name, numbers, numbers.signed, (-half, half - 1))
        for size in range(6) if bits == 32 and not numbers.members(1) else ():
            if all(_is_equal(launch, index, size) for launch in launches):
                yield f"{name} == {SIZES[size]}"


def _is_equal(launch: HostLaunch, index: int, size: int) -> bool:
    is_constant = launch.sizes[size].members(1) and launch.arguments[index] == launch.sizes[size]
    return bool(is_constant) or (index, size) in launch.equal


def _spelled(name: str, numbers: Numbers, ranges: list[Range], limits: Range) -> Iterator[str]:
    """Conditions in C. `ranges` are those of `numbers`, as the C type reads them."""
    step = 1 << numbers.zeros
    if ranges[0][0] == -(2**63):  # which has no literal
        ranges = [(limits[0], ranges[-1][1])] if ranges[-1][1] >= 0 else [limits]
    elif numbers.members(_MAX_LISTED):
        tests = [f"{name} == {member}" for low, high in ranges for member in range(low, high + 1, step)]
        yield tests[0] if len(tests) == 1 else f"({' || '.join(tests)})"
        return
    if 1 < step < 2 ** (numbers.bits - 1):
        yield f"{name} % {step} == 0"
    gaps = [(a[1], b[0]) for a, b in pairwise(ranges) if b[0] > a[1] + step]
    if ranges[0][0] - step >= limits[0]:
        yield f"{name} >= {ranges[0][0]}"
    if ranges[-1][1] + step <= limits[1]:
        yield f"{name} <= {ranges[-1][1]}"
    if len(gaps) < _MAX_RANGES:
        yield from (f"({name} <= {below} || {name} >= {above})" for below, above in gaps)
