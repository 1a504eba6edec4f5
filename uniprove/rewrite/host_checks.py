"""Host code that guards the facts which a patch rests on and which the IR did not state."""

from __future__ import annotations

from collections.abc import Iterator

from uniprove.ir.launch import Launch


def host_check(launch: Launch, stated: Launch, *, wave_is_fixed: bool) -> str:
    """`stated` is what the IR alone says."""
    conditions = list(_conditions(launch, stated, wave_is_fixed))
    heading = "// blockDim and gridDim are the launch's; warpSize is the one that the kernel is compiled for"
    return "\n".join([heading, *conditions]) if conditions else ""


def _conditions(launch: Launch, stated: Launch, wave_is_fixed: bool) -> Iterator[str]:
    if launch.blocks and launch.blocks != stated.blocks:
        shapes = [f"blockDim.x == {x} && blockDim.y == {y} && blockDim.z == {z}" for x, y, z in launch.blocks]
        yield f"assert({shapes[0] if len(shapes) == 1 else ' || '.join(f'({shape})' for shape in shapes)});"
    elif launch.max_threads < stated.max_threads:
        yield f"assert(blockDim.x * blockDim.y * blockDim.z <= {launch.max_threads});"
    if launch.edges != stated.edges:
        whole = " && ".join(f"globalSize.{axis} % blockDim.{axis} == 0" for axis in "xyz")
        yield f"assert({whole});  // the grid, in threads"
    if len(launch.waves) == 1 and not wave_is_fixed:
        yield f"assert(warpSize == {launch.waves[0]});"
    for assumption in launch.assumptions:
        # The host may declare an argument unsigned, and would then check less than was assumed.
        yield f"assert({' '.join((assumption.with_casts or assumption.text).split())});"
