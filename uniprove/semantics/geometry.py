"""Where a wave stands in its block and grid."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, TypeVar

from uniprove.ir.launch import MAX_UINT32, Launch
from uniprove.terms.word import Word

W = TypeVar("W", bound=Word)


@dataclass(frozen=True)
class Axis(Generic[W]):
    enqueued: W  # 16 bits: the size of a full block
    remainder: W  # 16 bits: the size of the edge block, or 0 if there is none
    full_blocks: W  # 32 bits
    block: W  # 32 bits: blockIdx
    offset: W  # 64 bits: OpenCL's global offset

    @property
    def actual(self) -> W:
        return self.block.ult(self.full_blocks).choose(self.enqueued, self.remainder)

    @property
    def blocks(self) -> W:
        return self.full_blocks + self.remainder.ne(0).zext(32)

    @property
    def work_items(self) -> W:
        return self.full_blocks.zext(64) * self.enqueued.zext(64) + self.remainder.zext(64)

    @property
    def first_item(self) -> W:
        return self.block * self.enqueued.zext(32)

    def ends_with_block(self) -> W:
        """The work-items from this block on fill it, or are its remainder. It follows from the limits."""
        left = self.work_items.low(32) - self.first_item
        is_full = self.block.ult(self.full_blocks)
        return is_full.choose(self.enqueued.zext(32).ule(left), left.eq(self.remainder.zext(32)))

    def holds_block(self) -> W:
        in_grid = self.block.ule(self.full_blocks) & (self.block.ne(self.full_blocks) | self.remainder.ne(0))
        return in_grid & self.remainder.ult(self.enqueued)

    def within_limits(self, launch: Launch, dimension: int) -> W:
        fits = self.full_blocks.ule(self.blocks) & self.blocks.ule(launch.max_grid[dimension])
        return fits & self.work_items.ule(MAX_UINT32) if launch.counts_work_items else fits


@dataclass(frozen=True)
class Geometry(Generic[W]):
    size: int  # lanes in a wave
    lane: W  # 5 or 6 bits
    axes: tuple[Axis[W], ...]
    thread: tuple[W, ...]  # 32 bits each: threadIdx
    permutes_in_halves: bool = False

    def fits(self, launch: Launch) -> W:
        """Whether the block lies in the grid, and the grid within the launch's limits."""
        x, y, z = (axis.holds_block() & axis.within_limits(launch, d) for d, axis in enumerate(self.axes))
        return x & y & z

    @property
    def enqueued_linear_id(self) -> W:
        x, y, z = self.thread
        return x + self.axes[0].enqueued.zext(32) * (y + self.axes[1].enqueued.zext(32) * z)
