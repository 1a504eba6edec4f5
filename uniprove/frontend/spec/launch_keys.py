"""The keys that describe a launch, alike in specs and launch files."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import prod

from uniprove.errors import InputError, Place
from uniprove.frontend.c.snippet import Snippet
from uniprove.frontend.spec.c_text import read_conditions
from uniprove.frontend.spec.documents import Node
from uniprove.ir.launch import Launch, Shape, show_shape
from uniprove.ir.targets import Target, target_named

LAUNCH_KEYS = ("wave", "target", "block", "blocks", "max_block_threads", "partial_blocks", "assume")

DEFAULT_BLOCK_THREADS = 1024
MAX_BLOCK_THREADS = 8192

_NUMBER = re.compile(r"(0|[1-9][0-9]{0,18}|0x[0-9a-f]{1,16})u?", re.IGNORECASE)
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_A_SHAPE = "a block shape such as 256, 64x4 or [64, 4, 1]"


@dataclass(frozen=True, kw_only=True)
class LaunchKeys:
    """Each is None, or empty, where it is not given."""

    waves: tuple[int, ...] | None
    target: Target | None
    blocks: tuple[Shape, ...] | None  # None for `any`, too
    max_block_threads: int | None
    partial_blocks: bool | None
    assume: tuple[Snippet, ...]


def parse_shape(text: str, place: Place | None = None) -> Shape:
    """A shape from `256`, `64x4`, `64, 4`, `[64, 4]` or `dim3(64, 4, 1)`."""
    text = text.strip()
    bracketed = re.fullmatch(r"(?:dim3\s*)?\((.*)\)|\[(.*)\]", text)
    inner = (bracketed[1] or bracketed[2] or "") if bracketed else text
    separator = "," if "," in inner else r"[xX\N{MULTIPLICATION SIGN}]"  # `8x4, 16` is not one shape
    parts = [inner] if _NUMBER.fullmatch(inner) else re.split(separator, inner)
    return _shape_of([_number(part.strip()) for part in parts], text, place)


def read_launch_keys(fields: Mapping[str, Node]) -> LaunchKeys:
    target = _target(fields["target"]) if "target" in fields else None
    limit = _thread_limit(fields["max_block_threads"]) if "max_block_threads" in fields else None
    return LaunchKeys(
        waves=_waves(fields["wave"], target) if "wave" in fields else None,
        target=target,
        blocks=_blocks(fields, limit or DEFAULT_BLOCK_THREADS, target),
        max_block_threads=limit,
        partial_blocks=_truth(fields["partial_blocks"]) if "partial_blocks" in fields else None,
        assume=read_conditions(fields["assume"]) if "assume" in fields else (),
    )


def _number(text: str) -> int | None:
    match = _NUMBER.fullmatch(text)
    return int(match[1], 0) if match else None


def _shape_of(sizes: list[int | None], text: str, place: Place | None) -> Shape:
    if not 1 <= len(sizes) <= 3 or None in sizes:
        raise InputError(f"expected {_A_SHAPE}, not `{text}`", place)
    x, y, z, *_ = [*sizes, 1, 1]
    if not (x and y and z):
        raise InputError(f"the block shape `{text}` has no threads: each dimension must be at least 1", place)
    return x, y, z


def _shape(node: Node) -> Shape:
    if not node.is_list:
        return parse_shape(node.text(_A_SHAPE), node.place)
    sizes = [item.text("a size (several shapes go under `blocks`)") for item in node.items()]
    if len(sizes) == 1:
        return parse_shape(sizes[0], node.place)
    return _shape_of([_number(size) for size in sizes], f"[{', '.join(sizes)}]", node.place)


def _blocks(fields: Mapping[str, Node], limit: int, target: Target | None) -> tuple[Shape, ...] | None:
    if "block" in fields and "blocks" in fields:
        raise fields["blocks"].error("give `block` or `blocks`, not both")
    if "blocks" in fields:
        nodes = fields["blocks"].items()
        if not nodes:
            raise fields["blocks"].error("`blocks` lists no shape")
        if "," in fields["blocks"].value and not fields["blocks"].value.rstrip().endswith(")"):
            cure = "write `blocks: [128, 8]` for two, or `block: 128x8` for one"
            raise fields["blocks"].error(f"this could be one shape or several; {cure}")
    elif "block" in fields:
        nodes = [fields["block"]]
    else:
        return None
    if len(nodes) == 1 and not nodes[0].is_list and nodes[0].text(_A_SHAPE).lower() == "any":
        return None
    return tuple(dict.fromkeys(_possible_shape(node, limit, target) for node in nodes))


def _possible_shape(node: Node, limit: int, target: Target | None) -> Shape:
    shape = _shape(node)
    if re.fullmatch(r"[1-9],[0-9]{3}", node.value) and (threads := shape[0] * 1000 + shape[1]) <= limit:
        raise node.error(f"this could be two sizes or one; write `{shape[0]}x{shape[1]}` or `{threads}`")
    if prod(shape) > limit:
        raise node.error(
            f"the block {show_shape(shape)} has {prod(shape)} threads, more than the limit of {limit}; "
            "set `max_block_threads` to reason about larger blocks"
        )
    if target:
        for axis, size, most in zip("xyz", shape, target.limit(Launch()).max_block, strict=True):
            if size > most:
                raise node.error(f"blockDim.{axis} is {size}, but {target.name} allows at most {most}")
    return shape


def _target(node: Node) -> Target:
    name = node.text("a GPU name such as gfx90a or sm_90")
    target = target_named(name.lower())
    if target is None:
        raise node.error(f"unknown target `{name}`; expected a GPU name such as gfx90a or sm_90")
    return target


def _waves(node: Node, target: Target | None) -> tuple[int, ...]:
    expected = "a wave size: 32, 64 or [32, 64]"
    waves: set[int] = set()
    for item in node.items():
        text = item.text(expected)
        sizes = ["32", "64"] if text.lower() == "both" else [size.strip() for size in text.split(",")]
        for size in sizes:
            if size not in ("32", "64"):
                raise item.error(f"expected {expected}, not `{text}`")
            if target and int(size) not in target.waves:
                raise item.error(f"{target.name} cannot run waves of {size} lanes")
            waves.add(int(size))
    if not waves:
        raise node.error(f"expected {expected}")
    return tuple(sorted(waves))


def _thread_limit(node: Node) -> int:
    limit = _number(node.text("a number of threads"))
    if limit is None or not 1 <= limit <= MAX_BLOCK_THREADS:
        raise node.error(f"`max_block_threads` must be a whole number from 1 to {MAX_BLOCK_THREADS}")
    return limit


def _truth(node: Node) -> bool:
    text = node.text("true or false")
    if text.lower() not in _TRUTH:
        raise node.error(f"expected true or false, not `{text}`")
    return _TRUTH[text.lower()]
