"""A wave that notes what a row asks of it, and whose answers differ wherever a GPU's may."""

import zlib
from typing import NamedTuple

import numpy as np

from uniprove.ir.launch import Launch
from uniprove.ir.types import CONSTANT, FLAT, PRIVATE
from uniprove.semantics.effects import Scope
from uniprove.semantics.geometry import Axis, Geometry
from uniprove.semantics.wave import Scalar, Wave, either
from uniprove.terms.arrays import Array, by_wave, constant, scramble

BLOCKS, WAVES = 8, 2  # each row of an array is a wave, and a block's waves are next to each other

# The unknown values that a whole dispatch shares. Any other belongs to one wave.
_OF_THE_DISPATCH = (
    *("llvm.amdgcn.dispatch.", "llvm.amdgcn.implicitarg.ptr", "llvm.amdgcn.kernarg.segment.ptr"),
    *("llvm.amdgcn.queue.ptr", "llvm.amdgcn.groupstaticsize", "llvm.nvvm.read.ptx.sreg.gridid"),
    *(f"llvm.nvvm.read.ptx.sreg.{name}" for name in ("cluster", "ncluster", "envreg")),
    *(f"llvm.nvvm.read.ptx.sreg.{name}_smem" for name in ("dynamic", "total", "reserved")),
    "grid dimensions",
)
_ROWS = np.arange(BLOCKS * WAVES, dtype=np.uint64)[:, None]


class Gpu(NamedTuple):
    cpu: str
    size: int
    permutes_in_halves: bool = False

    @property
    def launch(self):
        return Launch(
            waves=(self.size,),
            counts_work_items=self.cpu.startswith("gfx"),
            permutes_in_halves=self.permutes_in_halves,
            independent_threads=self.cpu == "sm_80",
        )


class Spy(Wave):
    """`asked` names what has been used. `undefined` marks the waves whose behaviour is."""

    def __init__(self, gpu, *, exact):
        self.launch, self.exact = gpu.launch, exact
        self.flat_scratch_holds_lane = gpu.cpu == "gfx1250"
        self.shape = (BLOCKS * WAVES, gpu.size)
        lanes = np.arange(gpu.size, dtype=np.uint64)[None, :]
        thread = _ROWS % WAVES * gpu.size + lanes
        self._owners = {Scope.LANE: _ROWS * 64 + lanes, Scope.WAVE: _ROWS, Scope.BLOCK: _ROWS // WAVES}
        block = Array.wrap(_ROWS // WAVES, 32)
        axes = tuple(
            Axis(constant(size, 16), constant(0, 16), constant(BLOCKS, 32), block, constant(0, 64))
            for size in (gpu.size // 2, 2, 2)
        )
        ids = (thread % (gpu.size // 2), thread // (gpu.size // 2) % 2, thread // gpu.size)
        lane = Array(lanes, gpu.size.bit_length() - 1)
        self.geometry = Geometry(
            gpu.size, lane, axes, tuple(Array.wrap(own, 32) for own in ids), gpu.permutes_in_halves
        )
        self.running = (self.noise("active", 2, Scope.LANE).data != 0) | (_ROWS % 3 == 0)
        self.undefined = np.zeros(self.shape[0], bool)
        self.asked = set()

    def noise(self, name, width, scope, inputs=()):
        """A hash of the inputs, and another in each lane, wave or block."""
        data = scramble(self._owners[scope] + np.uint64(zlib.crc32(name.encode())))
        for word in inputs:
            data = scramble(data + np.asarray(word.low(min(word.width, 64)).data, np.uint64))
        return Array.wrap(data, width)

    def everywhere(self, word):
        return np.broadcast_to(word.data, self.shape)

    @property
    def active(self):
        self.asked.add("lanes")
        return Array(self.running, 1)

    @property
    def entered(self):
        self.asked.add("lanes")
        return Array(np.ones(self.shape, bool), 1)

    def at(self, word, lane):
        self.asked.add("lanes")
        return Array(self.everywhere(word)[_ROWS, self.everywhere(lane).astype(np.intp)], word.width)

    def first(self, condition):
        self.asked.add("lanes")
        return Array.wrap(self.everywhere(condition).argmax(axis=1)[:, None], self.geometry.lane.width)

    def ballot(self, condition):
        self.asked.add("lanes")
        return Array.wrap(by_wave(self.everywhere(condition))[:, None], self.geometry.size)

    def summary(self, name, word, definition, facts):
        self.asked.add("lanes")
        return definition()

    def unspecified(self, element, condition, key, *, poison=True):
        self.asked.add("lanes")
        return Scalar(element.bits, either(element.poison, condition)) if poison else element

    def met(self, instruction, operands, meeting, result):
        self.asked.add("partners")
        return super().met(instruction, operands, meeting, result)

    def unknown(self, width, key):
        self.asked.add("partners")
        return Scalar(self.noise("unknown", width, Scope.WAVE, [key]))

    def undefined_if(self, condition, cause):
        if condition.value != 0:
            self.asked.add("undefined")
            self.undefined |= (self.everywhere(condition) & self.running).any(axis=1)

    def choice(self, width):
        self.asked.add("choice")
        return self.noise("choice", width, Scope.LANE)

    def schedule(self):
        self.asked.add("lanes")
        return self.choice(self.geometry.size)

    def shared(self, name, width):
        if name.startswith(_OF_THE_DISPATCH):
            return self.noise(name, width, Scope.BLOCK)
        self.asked.add("one wave")
        return self.noise(name, width, Scope.WAVE)

    def address(self, name, pointer, contents=None):
        return self.shared(name, pointer.bits)

    def function(self, name, width, operands, compute):
        if not name.startswith(f"addrspacecast {PRIVATE}"):
            return self.noise(name, width, Scope.BLOCK, operands)
        # Each wave's stack lies elsewhere. Only the thread's ids tell the function which wave it is in.
        if not all(any(word is own for word in operands) for own in self.geometry.thread):
            self.asked.add("one wave")
        return self.noise(name, width, Scope.WAVE, operands)

    def unmodelled(self, instruction, operands, what):
        self.asked.add("unmodelled")
        return [Scalar(constant(0, leaf.bits)) for leaf in instruction.type.leaves or ()]

    def outside(self, instruction, operands, *, effect):
        self.asked.add("effect" if effect else "outside")
        inputs = [element.bits for operand in operands for element in operand]
        scope = Scope.LANE if effect else Scope.WAVE
        return [Scalar(self.noise("outside", e.bits, scope, inputs)) for e in instruction.type.leaves or ()]

    def load(self, instruction, address, leaf):
        self.asked.add("load")
        space = instruction.operands[0].type.space
        if space in (FLAT, PRIVATE):  # the lane's own, and perhaps never written
            return Scalar(self.noise("load", leaf.bits, Scope.LANE), self.noise("unwritten", 1, Scope.LANE))
        scope = Scope.LANE if instruction.flags else Scope.BLOCK if space == CONSTANT else Scope.WAVE
        return Scalar(self.noise("load", leaf.bits, scope, [address]))

    def store(self, instruction, address, element):
        self.asked.add("store")

    def by_cases(self, word, case):
        values = np.unique(word.data)
        return case(int(values[0])) if len(values) == 1 else None
