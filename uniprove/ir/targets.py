"""The GPUs: their wave sizes and launch limits."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Literal

from uniprove.errors import InputError
from uniprove.ir.launch import MAX_UINT32, Launch, Shape

Family = Literal["amd", "nvptx"]


@dataclass(frozen=True)
class Target:
    name: str
    family: Family
    default_wave: int
    waves: tuple[int, ...]  # all that it can run
    permutes_in_halves: bool = False  # in wave64, `ds.bpermute` stays within each 32 lanes

    @property
    def independent_threads(self) -> bool:
        return self.family == "nvptx" and int(self.name.removeprefix("sm_").rstrip("af")) >= 70

    def limit(self, launch: Launch) -> Launch:
        """The launches among these that the hardware can start."""
        return limit_to_family(self.family, launch)


USUAL_TRIPLES: dict[Family, str] = {"amd": "amdgcn-amd-amdhsa", "nvptx": "nvptx64-nvidia-cuda"}


def family_of(triple: str) -> Family | None:
    """None if the triple is not a GPU's."""
    if triple.startswith(("amdgcn", "amdgpu")):
        return "amd"
    return "nvptx" if triple.startswith("nvptx") else None


def limit_to_family(family: Family, launch: Launch) -> Launch:
    max_block, max_grid = _LIMITS[family]
    return replace(
        launch,
        max_block=smaller(launch.max_block, max_block),
        max_grid=smaller(launch.max_grid, max_grid),
        counts_work_items=family == "amd",
    )


def smaller(a: Shape, b: Shape) -> Shape:
    return min(a[0], b[0]), min(a[1], b[1]), min(a[2], b[2])


def target_named(cpu: str) -> Target | None:
    """The target for a name such as `gfx90a`, `gfx90a:xnack+`, `gfx11-generic`, `fiji` or `sm_90`."""
    name = cpu.partition(":")[0]
    if re.fullmatch(r"sm_[0-9]{2,3}[af]?", name):
        return Target(name, "nvptx", 32, (32,))
    if name in _CODE_NAMES:
        return Target(name, "amd", 64, (64,))
    match = re.fullmatch(r"gfx([6-9]|1[0-9])(?:([0-9])[0-9a-f]|(?:-([0-9]))?-generic)", name)
    if not match:
        return None
    generation = int(match[1]), int(match[2] or match[3] or 0)
    if generation < (10, 0):
        return Target(name, "amd", 64, (64,))
    if (12, 5) <= generation < (13, 0):
        return Target(name, "amd", 32, (32,))
    return Target(name, "amd", 32, (32, 64), permutes_in_halves=generation < (12, 0))


def require_target(cpu: str) -> Target:
    """For a name that the user gave, in any case."""
    if target := target_named(cpu.lower()):
        return target
    raise InputError(f"unknown GPU `{cpu}`; expected a name such as gfx90a or sm_90")


_LIMITS: dict[Family, tuple[Shape, Shape]] = {
    "amd": ((1024, 1024, 1024), (MAX_UINT32, MAX_UINT32, MAX_UINT32)),
    "nvptx": ((1024, 1024, 64), (2**31 - 1, 65535, 65535)),
}

_CODE_NAMES = frozenset(
    {
        *("tahiti", "pitcairn", "verde", "hainan", "oland"),
        *("kaveri", "hawaii", "kabini", "mullins", "bonaire"),
        *("carrizo", "iceland", "tonga", "tongapro", "fiji", "polaris10", "polaris11", "stoney"),
    }
)
