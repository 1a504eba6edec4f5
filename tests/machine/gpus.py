"""The GPUs whose code the oracle runs."""

from typing import NamedTuple


class Gpu(NamedTuple):
    cpu: str
    wave: int
    isa: str  # tinygrad's name for the instruction set

    def __str__(self):
        return f"{self.cpu}-wave{self.wave}"

    @property
    def attributes(self):
        """For a function in LLVM IR."""
        return f'"target-cpu"="{self.cpu}" "target-features"="+wavefrontsize{self.wave}"'


GFX90A = Gpu("gfx90a", 64, "cdna")
GFX1100 = Gpu("gfx1100", 32, "rdna3")
GFX1100_WAVE64 = Gpu("gfx1100", 64, "rdna3")
GPUS = (GFX90A, GFX1100, GFX1100_WAVE64)
