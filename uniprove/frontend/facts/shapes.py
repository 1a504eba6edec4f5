"""Block shapes, grid limits and edge blocks, from a kernel's attributes and from the user."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from math import prod

from uniprove.errors import InputError
from uniprove.frontend.facts.user import Promise
from uniprove.ir.launch import Launch, Shape, show_shape
from uniprove.ir.model import Function
from uniprove.ir.targets import smaller

_FLAT_SIZE = "amdgpu-flat-work-group-size"
_UNIFORM_SIZE = "uniform-work-group-size"
_MAX_GROUPS = "amdgpu-max-num-workgroups"
_NUMBER = re.compile(r"(?:i[0-9]+ )?([1-9][0-9]{0,18})")


def state(launch: Launch, fact: str) -> Launch:
    return replace(launch, stated=(*launch.stated, fact))


def with_shapes(launch: Launch, function: Function, promises: Sequence[Promise]) -> Launch:
    """Narrow the launches of the hardware. Only a kernel's own attributes are reliable."""
    if function.is_kernel:
        launch = (
            _amd_attributes(launch, function)
            if launch.counts_work_items
            else _ptx_attributes(launch, function)
        )
    for promise in promises:
        if promise.max_threads and promise.max_threads < launch.max_threads:
            launch = _at_most(launch, function, promise.max_threads, promise.origin(""))
        if promise.blocks:
            launch = _one_of(launch, function, promise.blocks, promise.origin("--block"))
    if launch.blocks is None:
        launch = state(launch, "any block shape")
    return _with_edges(launch, function, promises)


def _amd_attributes(launch: Launch, kernel: Function) -> Launch:
    required, flat = _numbers(kernel, "!reqd_work_group_size"), _numbers(kernel, _FLAT_SIZE)
    if len(required) == 3:  # it wins over a flat size that disagrees, which LLVM 22 lets pass
        launch = _one_of(launch, kernel, [_shape(required)], "reqd_work_group_size")
    elif len(flat) == 2 and flat[0] <= flat[1] <= launch.max_threads:
        launch = replace(launch, min_threads=flat[0], max_threads=flat[1])
        if flat != [1, 1024]:
            launch = state(launch, f"{flat[0]} to {flat[1]} threads in a block ({_FLAT_SIZE})")
    if len(groups := _numbers(kernel, _MAX_GROUPS)) == 3:
        launch = replace(launch, max_grid=smaller(launch.max_grid, _shape(groups)))
        launch = state(launch, f"a grid of at most {show_shape(launch.max_grid)} blocks ({_MAX_GROUPS})")
    return launch


def _ptx_attributes(launch: Launch, kernel: Function) -> Launch:
    required, most = _numbers(kernel, "nvvm.reqntid"), _numbers(kernel, "nvvm.maxntid")
    if 0 < len(required) <= 3:
        origin = "nvvm.reqntid" if len(required) == 3 else "nvvm.reqntid; omitted sizes are assumed to be 1"
        return _one_of(launch, kernel, [_shape(required)], origin)
    if 0 < len(most) <= 3 and prod(most) < launch.max_threads:
        return _at_most(launch, kernel, prod(most), "nvvm.maxntid")
    return launch


def _one_of(launch: Launch, function: Function, shapes: Sequence[Shape], origin: str) -> Launch:
    def allowed(shape: Shape) -> bool:
        fits = (
            launch.min_threads <= prod(shape) <= launch.max_threads
            and smaller(shape, launch.max_block) == shape
        )
        return fits and (launch.blocks is None or shape in launch.blocks)

    # Of several listed shapes, a kernel gets those that it allows.
    blocks = tuple(filter(allowed, shapes))
    if not blocks:
        raise _contradiction(launch, function, f"block {_show(shapes)} ({origin})")
    return state(replace(launch, blocks=blocks), f"block {_show(blocks)} ({origin})")


def _at_most(launch: Launch, function: Function, threads: int, origin: str) -> Launch:
    fact = f"at most {threads} threads in a block ({origin})"
    blocks = launch.blocks and tuple(shape for shape in launch.blocks if prod(shape) <= threads)
    if threads < launch.min_threads or blocks == ():
        raise _contradiction(launch, function, fact)
    return state(replace(launch, max_threads=threads, blocks=blocks), fact)


def _contradiction(launch: Launch, function: Function, fact: str) -> InputError:
    limits = f"{launch.min_threads} to {launch.max_threads} threads, within {show_shape(launch.max_block)}"
    needs = _show(launch.blocks) if launch.blocks else limits
    return InputError(f"{fact} contradicts '@{function.name}', whose blocks have {needs}", launch.place)


def _with_edges(launch: Launch, function: Function, promises: Sequence[Promise]) -> Launch:
    excluded_by = [
        promise.origin("stated by the user") for promise in promises if promise.partial_blocks is False
    ]
    if not launch.counts_work_items:
        excluded_by.insert(0, "NVPTX has none")
    elif function.is_kernel and function.attributes.get(_UNIFORM_SIZE) in ("true", ""):
        excluded_by.insert(0, _UNIFORM_SIZE)
    if not excluded_by:
        fact = "the last block of each dimension may be partial (nothing promises otherwise)"
        return state(replace(launch, edges="partial"), fact)
    if any(promise.partial_blocks for promise in promises):
        cause = f"partial blocks are stated for '@{function.name}', which has none ({excluded_by[0]})"
        raise InputError(cause, launch.place)
    return state(launch, f"no partial blocks ({excluded_by[0]})")


def _numbers(function: Function, key: str) -> list[int]:
    """The positive numbers of an attribute; none if it is malformed, as then it promises nothing."""
    matches = [_NUMBER.fullmatch(part.strip()) for part in function.attributes.get(key, "").split(",")]
    return [int(match[1]) for match in matches if match] if all(matches) else []


def _shape(sizes: list[int]) -> Shape:
    x, y, z, *_ = [*sizes, 1, 1]
    return x, y, z


def _show(shapes: Sequence[Shape]) -> str:
    return " or ".join(map(show_shape, shapes))
