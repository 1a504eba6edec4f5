"""What stands around a generated body: its heading, the facts of its launch, and its module."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import prod
from random import Random

from uniprove.hunting.gpus import Gpu
from uniprove.hunting.operands import UNIFORM, VARYING
from uniprove.ir.launch import Shape

SHAPES: tuple[Shape, ...] = (
    *((x, 1, 1) for x in (32, 64, 96, 128, 256)),
    *((64, 4, 1), (128, 2, 1), (32, 4, 1), (48, 2, 1), (64, 2, 2)),
)
POINTERS = {
    **dict.fromkeys(("%in", "%out", "%sums", "%results"), "ptr addrspace(1)"),
    **dict.fromkeys(("%lds", "%tallies"), "ptr addrspace(3)"),
}

# Run by itself, instcombine stops `opt` if a second round would do more. That check is for LLVM's own tests.
_NO_FIXPOINT = '"instcombine-no-verify-fixpoint"'


@dataclass(frozen=True)
class Written:
    """One function, with what its module needs beside it."""

    name: str
    definition: str
    declarations: frozenset[str]
    features: frozenset[str]  # the rows and the kinds of statement in it


def module_of(functions: Iterable[Written], gpu: Gpu) -> str:
    functions = list(functions)
    declarations = sorted({line for function in functions for line in function.declarations})
    shapes = (f"!{n} = !{{i32 {x}, i32 {y}, i32 {z}}}" for n, (x, y, z) in enumerate(SHAPES))
    definitions = (function.definition for function in functions)
    return "\n".join([f'target triple = "{gpu.dialect.triple}"', *definitions, *declarations, *shapes, ""])


def definition(
    name: str, returned: str, lines: Sequence[str], shape: Shape | None, gpu: Gpu, rng: Random
) -> str:
    """With a `shape` it is a kernel."""
    body, is_amd = "\n".join(lines), gpu.dialect.is_amd
    shared = " inreg" * (is_amd and not shape)
    parameters = [
        f"i32{shared * (it in UNIFORM)}{' noundef' * (rng.random() < 0.9)} {it.name}"
        for it in (*UNIFORM, *VARYING)
    ]
    parameters += [f"{type_}{shared} noundef {it}" for it, type_ in POINTERS.items() if it in body]
    convention = "" if not shape else "amdgpu_kernel " if is_amd else "ptx_kernel "
    attributes = (
        f"convergent {_NO_FIXPOINT} {gpu.attributes}{_launch_facts(shape, is_amd, rng) if shape else ''}"
    )
    return f"define {convention}{returned} @{name}({', '.join(parameters)}) {attributes} {{\n{body}\n}}"


def _launch_facts(shape: Shape, is_amd: bool, rng: Random) -> str:
    if not is_amd:
        return f' "nvvm.reqntid"="{",".join(map(str, shape))}"'
    sizes = f' "amdgpu-flat-work-group-size"="{prod(shape)},{prod(shape)}"'
    whole_groups = ' "uniform-work-group-size"="true"' * (rng.random() < 0.5)
    return f"{sizes}{whole_groups} !reqd_work_group_size !{SHAPES.index(shape)}"
