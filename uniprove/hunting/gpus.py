"""The GPUs that functions are written for."""

from __future__ import annotations

from dataclasses import dataclass

from uniprove.errors import InputError
from uniprove.ir.targets import Family, family_of, require_target

# One for each way in which lanes behave: wave sizes, permutes within halves, and independent threads.
_USUAL = ("gfx90a", "gfx942", "gfx1100", "gfx1201", "sm_60", "sm_90")
_TRIPLES: dict[Family, str] = {"amd": "amdgcn-amd-amdhsa", "nvptx": "nvptx64-nvidia-cuda"}


@dataclass(frozen=True)
class Dialect:
    """What decides which calls a function can have."""

    triple: str
    wave: int

    @property
    def is_amd(self) -> bool:
        return family_of(self.triple) == "amd"

    def thread_id(self, axis: str) -> str:
        return f"llvm.amdgcn.workitem.id.{axis}" if self.is_amd else f"llvm.nvvm.read.ptx.sreg.tid.{axis}"


@dataclass(frozen=True)
class Gpu:
    name: str
    dialect: Dialect

    @property
    def attributes(self) -> str:
        wave = self.dialect.wave
        is_usual = wave == require_target(self.name).default_wave
        return f'"target-cpu"="{self.name}"' + f' "target-features"="+wavefrontsize{wave}"' * (not is_usual)


def gpus_for(mcpu: str | None, triple: str | None) -> list[Gpu]:
    """Each in every wave size that it has."""
    if triple and not family_of(triple):
        raise InputError(f"--mtriple is {triple}, not AMDGPU or NVPTX")
    gpus = [
        Gpu(target.name, Dialect(triple or _TRIPLES[target.family], wave))
        for target in map(require_target, [mcpu] if mcpu else _USUAL)
        for wave in target.waves
        if not triple or family_of(triple) == target.family
    ]
    if not gpus:
        raise InputError(f"{mcpu} is not a GPU of {triple}")
    return gpus
