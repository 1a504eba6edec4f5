"""A standalone HIP or CUDA program that launches a spec's counterexample and prints its lanes."""

from __future__ import annotations

import re
import struct
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import resources
from pathlib import PurePath
from string import Template

from uniprove.errors import InputError, Place
from uniprove.frontend.c.types import HALF, LONG, CType
from uniprove.frontend.spec import Input, Spec
from uniprove.results import Counterexample, Shown


@dataclass(frozen=True)
class Runtime:
    prefix: str  # of its functions
    header: str
    half_header: str
    build: str


_HIP = Runtime("hip", "hip/hip_runtime.h", "hip/hip_fp16.h", "hipcc -fwrapv")
_CUDA = Runtime("cuda", "cuda_runtime.h", "cuda_fp16.h", "nvcc --expt-relaxed-constexpr")
_RUNTIMES = {".hip": _HIP, ".cpp": _HIP, ".cu": _CUDA}

_FLOAT_LAYOUTS = {16: "<e", 32: "<f", 64: "<d"}
_IDS = {"ThreadIdx": "threadIdx", "BlockIdx": "blockIdx", "BlockDim": "blockDim", "GridDim": "gridDim"}
_LINEAR_ID = "(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))"
# Names that a spec may use, and that one runtime or both lack.
_MACROS = {
    **{f"hip{hip}_{axis}": f"{name}.{axis}" for hip, name in _IDS.items() for axis in "xyz"},
    **{f"__builtin_amdgcn_workitem_id_{axis}()": f"threadIdx.{axis}" for axis in "xyz"},
    **{f"__builtin_amdgcn_workgroup_id_{axis}()": f"blockIdx.{axis}" for axis in "xyz"},
    **{f"u{name}": f"unsigned {name}" for name in ("char", "short", "int", "long")},
    **dict.fromkeys(("__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__"), "warpSize"),
    **dict.fromkeys(("__builtin_amdgcn_wavefrontsize()", "get_max_sub_group_size()"), "unsigned(warpSize)"),
    **dict.fromkeys(("__lane_id()", "get_sub_group_local_id()"), f"({_LINEAR_ID} % warpSize)"),
    **dict.fromkeys(("get_local_size(d)", "get_enqueued_local_size(d)"), "uniprove::along(blockDim, d)"),
    "get_local_id(d)": "uniprove::along(threadIdx, d)",
    "get_group_id(d)": "uniprove::along(blockIdx, d)",
    "get_num_groups(d)": "uniprove::along(gridDim, d)",
    "get_global_offset(d)": "size_t(0)",
    "get_global_size(d)": "(uniprove::along(gridDim, d) * uniprove::along(blockDim, d))",
    "get_global_id(d)": (
        "(uniprove::along(blockIdx, d) * uniprove::along(blockDim, d) + uniprove::along(threadIdx, d))"
    ),
    "get_local_linear_id()": f"size_t{_LINEAR_ID}",
}


def runtime_for(path: str) -> Runtime:
    if runtime := _RUNTIMES.get(PurePath(path).suffix.lower()):
        return runtime
    raise InputError("a reproducer's name must end in .hip or .cpp for HIP, or .cu for CUDA", Place(path))


def reproducer_program(spec: Spec, example: Counterexample, runtime: Runtime) -> str:
    """`spec` has the one claim that `example` is about."""
    [claim] = spec.claims
    code, guard = spec.code.text.rstrip() if spec.code else "", claim.guard.text if claim.guard else "true"
    words = set(re.findall(r"\w+", f"{code} {guard} {claim.expression.text}"))
    uses_half = "__half" in words or any(item.type == HALF for item in spec.inputs)
    headers = [
        runtime.header,
        *[runtime.half_header] * uses_half,
        *["algorithm", "limits"] * ("std" in words),
    ]
    template = resources.files("uniprove.report").joinpath("reproducer.h").read_text("utf-8")
    return Template(template).substitute(
        title=ascii(claim.text)[1:-1].rstrip("\\"),
        build=runtime.build,
        api=runtime.prefix,
        includes="\n".join(f"#include <{header}>" for header in headers),
        macros="".join(_definitions(words)),
        inputs="".join(f"  {_declaration(item, example)}\n" for item in spec.inputs),
        code=textwrap.indent(code, "    "),
        guard=_closed(guard),
        claim=_closed(claim.expression.text),
        wave=example.wave,
        block_dim=_listed(example.block_dim, "u"),
        grid_dim=_listed(example.grid_dim, "u"),
        block_idx=_listed(example.block_idx, "u"),
        count=len(example.lanes),
        threads=_listed([example.wave_index * example.wave + lane.lane for lane in example.lanes], "u"),
        predicted=_listed([f'"{lane.value}"' for lane in example.lanes]),
    )


def _definitions(words: set[str]) -> Iterator[str]:
    for head, body in _MACROS.items():
        if (name := head.partition("(")[0]) in words:
            yield f"#undef {name}\n#define {head} {body}\n"


def _declaration(item: Input, example: Counterexample) -> str:
    if item.is_pointer:
        reads = ((re.fullmatch(rf"{item.name}\[(-?\d+)\]", cell), v) for cell, v in example.memory.items())
        cells = [f"{{{_literal(int(at[1]), LONG)}, {_literal(v, item.type)}}}" for at, v in reads if at]
        memory = f"uniprove::Memory<{_name(item.type)}, {len(cells)}>"
        return f"const {memory} {item.name} = {{0, {{{_listed(cells)}}}}};"
    if item.varying:
        *firsts, last = (_literal(lane.varying.get(item.name, 0), item.type) for lane in example.lanes)
        value = "".join(f"uniprove_lane == {n} ? {first} : " for n, first in enumerate(firsts)) + last
    else:
        value = _literal(example.args.get(item.name, 0), item.type)
    return f"{_name(item.type)} {item.name} = {value};"


def _name(ctype: CType) -> str:
    return "__half" if ctype == HALF else ctype.name


def _literal(value: Shown, ctype: CType) -> str:
    """A float is given by its bits, so that a NaN stays the one that was found."""
    if isinstance(value, str):
        value = int.from_bytes(struct.pack(_FLOAT_LAYOUTS[ctype.bits], float(value)), "little")
    number = ctype.wrap(value)
    if ctype.is_float:
        return f"uniprove::from_bits<{_name(ctype)}>({number:#x})"
    return "INT64_MIN" if number == -(2**63) else f"{number}{'u' * (number >= 2**63)}"


def _closed(expression: str) -> str:
    """A comment at the end of an expression must not swallow what follows it."""
    return f"{expression.strip()}\n" if "//" in expression else expression.strip()


def _listed(items: Iterable[object], suffix: str = "") -> str:
    return ", ".join(f"{item}{suffix}" for item in items)
