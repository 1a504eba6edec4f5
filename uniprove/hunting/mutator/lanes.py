"""Inserts, removes and exchanges the cross-lane operations of AMDGPU and NVPTX."""

from __future__ import annotations

import re
from random import Random

from uniprove.hunting.mutator.draft import Draft, Edit, name_of, renamed, type_of

_CROSS_LANE = r"call [^@]*@llvm\.(amdgcn\.(read|permlane|ballot|wave\.|ds\.bp|update)|nvvm\.(shfl|vote))"
_COPIES: dict[str, tuple[str, ...]] = {
    "amdgcn": (
        "@llvm.amdgcn.readfirstlane.i32(i32 {})",
        "@llvm.amdgcn.permlane64.i32(i32 {})",
        "@llvm.amdgcn.permlane64.i32(i32 {})",
    ),
    "nvptx": (
        "@llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 {}, i32 0, i32 31)",
        "@llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 {}, i32 0, i32 31)",
    ),
}
_FULL_BALLOT = "@llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)"
_ACTIVE_MASK = "@llvm.nvvm.activemask()"
_EXCHANGES = (
    *[(re.escape(_FULL_BALLOT), _ACTIVE_MASK)] * 3,
    (re.escape(_ACTIVE_MASK), _FULL_BALLOT),
    (r"vote\.(all|uni)\.", "vote.any."),
    (r"vote\.(any|all)\.", "vote.uni."),
    (r"shfl\.sync\.(idx|up|down)\.", "shfl.sync.bfly."),
    (r"shfl\.sync\.bfly\.", "shfl.sync.down."),
    (r"readfirstlane\.i32\((i32 \S+)\)", r"readlane.i32(\1, i32 0)"),
    (r"readfirstlane\.i32\((i32 \S+)\)", r"wave.reduce.umax.i32(\1, i32 0)"),
    (r"readlane\.i32\((i32 \S+), .*\)", r"readfirstlane.i32(\1)"),
    (r"permlane64\.", "readfirstlane."),
)


def insert_lane_copy(draft: Draft, rng: Random) -> bool | None:
    """Passes a value through an operation that gives it back under some conditions."""
    copies = next((each for target, each in _COPIES.items() if f'triple = "{target}' in draft.text()), ())
    if not re.search(r'"target-cpu"="gfx1[1-9]', draft.expanded(draft.header)):
        copies = tuple(each for each in copies if "permlane64" not in each)
    sites = [site for site in draft.instructions() if type_of(site[2]) == "i32"]
    if not (copies and sites):
        return None
    (label, row, line), old = rng.choice(sites), f"%{draft.fresh('old')}"
    copy = f"{name_of(line)} = call i32 {rng.choice(copies).format(old)}"
    draft.blocks[label][row : row + 1] = [renamed(line, old), copy]
    return False


def remove_lane_copy(draft: Draft, rng: Random) -> bool | None:
    if not (sites := draft.instructions(_CROSS_LANE)):
        return None
    label, row, line = rng.choice(sites)
    if not (operand := re.search(r"\.i32\((?:i32 -1, )?i32 ([^,)]+)", line)):
        return None
    draft.blocks[label][row] = f"{name_of(line)} = add i32 {operand[1]}, 0"
    return False


def exchange_lane_operation(draft: Draft, rng: Random) -> bool | None:
    pattern, replacement = rng.choice(_EXCHANGES)
    if not (sites := draft.instructions(pattern)):
        return None
    label, row, line = rng.choice(sites)
    draft.blocks[label][row] = re.sub(pattern, replacement, line)
    return False


def change_sent_value(draft: Draft, rng: Random) -> bool | None:
    """What a lane sends may matter to others, even if its own result is not used."""
    if not (sites := draft.instructions(_CROSS_LANE)):
        return None
    label, row, line = rng.choice(sites)
    constants = {"i32": "999", "i1": rng.choice(("true", "false"))}
    draft.blocks[label][row] = re.sub(
        r"\b(i32|i1) %[\w.]+", lambda operand: f"{operand[1]} {constants[operand[1]]}", line, count=1
    )
    return False


EDITS: tuple[Edit, ...] = (
    insert_lane_copy,
    remove_lane_copy,
    *[exchange_lane_operation] * 12,
    *[change_sent_value] * 3,
)
