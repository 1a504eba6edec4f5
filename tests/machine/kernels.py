"""Random kernels whose every store is defined, rich in what `patch` edits and in what LLVM gets wrong.

Wave ids give `patch` its edits. Masks that differ by lane, but whose low bits are clear, are what LLVM's
`and` rule takes for uniform. The optimiser also makes such masks from shifts, remainders and selects.
"""

import math
import random
from typing import NamedTuple

import numpy as np

from machine import GPUS, Gpu, Launch

_SHAPES = [(256, 1, 1)] * 3 + [(128, 1, 1), (192, 1, 1), (200, 1, 1), (64, 4, 1), (128, 2, 1), (32, 4, 1)]
_SHAPES += [(64, 2, 2), (96, 2, 1), (16, 4, 3), (65, 2, 1)]
_TABLE_SIZE = 512
_PREDICATES = ("eq", "ne", "ult", "ugt", "slt", "sge")


class RandomKernel(NamedTuple):
    seed: int
    text: str
    gpu: Gpu
    arguments: list
    launch: Launch


def random_kernel(seed):
    rng = random.Random(seed)
    gpu, shape = GPUS[seed % len(GPUS)], rng.choice(_SHAPES)
    writer = _Writer(rng, gpu.wave, shape)
    whole_blocks = rng.random() < 0.8
    text = f"""target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [256 x i32] poison

define amdgpu_kernel void @k(ptr addrspace(1) noalias noundef %table, ptr addrspace(1) noalias noundef %out, \
i32 noundef %n) #0 {{
{writer.body()}
  ret void
}}

attributes #0 = {{ convergent {gpu.attributes} "uniform-work-group-size"="{str(whole_blocks).lower()}" }}
"""
    table = np.array([rng.getrandbits(32) for _ in range(_TABLE_SIZE)], np.uint32)
    out = np.full((writer.stores, math.prod(shape)), rng.getrandbits(32), np.uint32)
    n = np.uint32(rng.choice((rng.randrange(4), rng.randrange(300), rng.getrandbits(32))))
    remainder = 0 if whole_blocks else rng.randrange(shape[0])
    block = 5 if remainder and rng.random() < 0.7 else rng.randrange(5)
    launch = Launch(shape, (5, 1, 1), (remainder, 0, 0), (block, 0, 0))
    return RandomKernel(seed, text, gpu, [table, out, n], launch)


class _Writer:
    def __init__(self, rng, wave, shape):
        self._rng, self._wave, self._shape = rng, wave, shape
        self._lines, self._count, self._label = ["entry:"], 0, "entry"
        self._values = ["%n"]  # those that are in scope
        self.stores = 0

    def body(self):
        width, height, _ = self._shape
        self._x, self._y, z = (self._emit(f"call i32 @llvm.amdgcn.workitem.id.{axis}()") for axis in "xyz")
        row = self._op("add", self._y, self._op("mul", z, height))
        self._flat = self._op("add", self._x, self._op("mul", row, width))
        block = self._emit("call i32 @llvm.amdgcn.workgroup.id.x()")
        self._global = self._op("add", self._op("mul", block, width), self._x)
        self._values += [self._x, self._flat, block]
        self._use(self._wave_id(), depth=0)
        for _ in range(self._rng.randint(1, 3)):
            self._statement(depth=0)
        # A barrier needs every thread, so it stands outside all branches.
        if self._rng.random() < 0.2:
            self._exchange()
        self._store(self._values[-1])
        return "\n".join(self._lines)

    def _name(self, stem):
        self._count += 1
        return f"{stem}{self._count}"

    def _emit(self, text):
        name = self._name("%v")
        self._lines.append(f"  {name} = {text}")
        return name

    def _op(self, opcode, a, b):
        return self._emit(f"{opcode} i32 {a}, {b}")

    def _start(self, label):
        self._lines.append(f"{label}:")
        self._label = label

    def _any(self):
        return self._rng.choice(self._values)

    def _condition(self, value):
        rng = self._rng
        if rng.random() < 0.5:
            return self._op("icmp eq", self._op("and", value, rng.choice((1, 2, 3, 64, 128))), 0)
        return self._op(
            f"icmp {rng.choice(_PREDICATES)}", value, rng.choice((1, 2, 64, 100, 128, self._any()))
        )

    def _wave_id(self):
        rng = self._rng
        id_ = rng.choice((self._x, self._x, self._flat, self._flat, self._global))
        size = self._wave << rng.choice((0, 0, 0, 1))
        match rng.randrange(6):
            case 0:
                return self._op("udiv", id_, size)
            case 1:
                return self._op("and", id_, -size)
            case 2:
                return self._op("sub", id_, self._op("urem", id_, size))
            case 3 if self._shape[1] > 1:
                return self._y
        return self._op("lshr", id_, size.bit_length() - 1)

    def _masked_id(self):
        rng, x, lane_bits = self._rng, self._x, self._wave.bit_length() - 1
        own = rng.choice((x, x, self._any()))
        match rng.randrange(5):
            case 0:
                return self._op("and", x, self._op("shl", own, lane_bits))
            case 1:
                count = self._op("add", self._op("and", own, 1), lane_bits)
                return self._op("shl", self._op("lshr", x, count), count)
            case 2:
                return self._op(
                    "sub", x, self._op("urem", x, self._op("shl", self._wave, self._op("and", own, 1)))
                )
            case 3:
                a, b = (self._op("and", x, -size) for size in (self._wave, 2 * self._wave))
                return self._emit(f"select i1 {self._condition(own)}, i32 {a}, i32 {b}")
        mask = self._emit(f"select i1 {self._condition(own)}, i32 {-self._wave}, i32 {-2 * self._wave}")
        return self._op("and", x, mask)

    def _arithmetic(self, value):
        rng, other = self._rng, self._rng.choice((self._any(), self._rng.randint(1, 300)))
        match rng.randrange(6):
            case 0:
                return self._op(rng.choice(("shl", "lshr", "ashr")), value, self._op("and", other, 7))
            case 1:
                divisor = self._op("add", self._op("and", other, 255), 1)
                return self._op(rng.choice(("udiv", "urem", "srem")), value, divisor)
            case 2:
                return self._emit(f"select i1 {self._condition(self._any())}, i32 {value}, i32 {other}")
        return self._op(rng.choice(("add", "sub", "mul", "xor", "and", "or")), value, other)

    def _statement(self, depth):
        self._use(self._rng.choice((self._wave_id, self._masked_id, self._masked_id, self._any))(), depth)

    def _use(self, value, depth):
        rng = self._rng
        if rng.random() < 0.4:
            value = self._arithmetic(value)
        self._values.append(value)
        use = rng.choice((self._look_up, self._look_up, self._branch, self._loop)[: 4 if depth < 2 else 1])
        self._values.append(use(value, depth))
        self._store(self._values[-1])

    def _look_up(self, value, depth):
        index = self._op("and", value, _TABLE_SIZE - 1)
        return self._emit(f"load i32, ptr addrspace(1) {self._element(1, '%table', index)}")

    def _element(self, space, array, index):
        return self._emit(f"getelementptr i32, ptr addrspace({space}) {array}, i32 {index}")

    def _store(self, value):
        """Each thread has a word of its own for each store, so that there are no races."""
        index = self._op("add", self._flat, self.stores * math.prod(self._shape))
        self._lines.append(f"  store i32 {value}, ptr addrspace(1) {self._element(1, '%out', index)}")
        self.stores += 1

    def _nested(self, depth, *values):
        """A statement in a scope of its own, and its result."""
        outer = self._values
        self._values = [*outer, *values]
        self._statement(depth + 1)
        result, self._values = self._values[-1], outer
        return result

    def _branch(self, value, depth):
        then, join, before = self._name("then"), self._name("join"), self._label
        self._lines.append(f"  br i1 {self._condition(value)}, label %{then}, label %{join}")
        self._start(then)
        taken = f"[{self._nested(depth)}, %{self._label}]"
        self._lines.append(f"  br label %{join}")
        self._start(join)
        return self._emit(f"phi i32 {taken}, [{self._any()}, %{before}]")

    def _loop(self, value, depth):
        head, done, before = self._name("loop"), self._name("done"), self._label
        counter, total = self._name("%i"), self._name("%total")
        last = self._op("and", self._op("lshr", value, self._rng.choice((0, 0, 5, 6))), 3)
        self._lines.append(f"  br label %{head}")
        self._start(head)
        position = len(self._lines)
        new_total = self._op("add", self._op("mul", total, 3), self._nested(depth, counter, counter))
        new_counter = self._op("add", counter, 1)
        self._lines[position:position] = [
            f"  {name} = phi i32 [0, %{before}], [{new}, %{self._label}]"
            for name, new in ((counter, new_counter), (total, new_total))
        ]
        self._lines.append(f"  br i1 {self._op('icmp ult', counter, last)}, label %{head}, label %{done}")
        self._start(done)
        return new_total

    def _exchange(self):
        """Each thread reads, from LDS, what one with a lower x wrote: an edge block has that one too."""
        self._lines += [
            f"  store i32 {self._any()}, ptr addrspace(3) {self._element(3, '@lds', self._flat)}",
            '  fence syncscope("workgroup") release',
            "  call void @llvm.amdgcn.s.barrier()",
            '  fence syncscope("workgroup") acquire',
        ]
        x = self._op(*self._rng.choice((("lshr", self._x, 1), ("and", self._x, -self._wave))))
        index = self._op("add", self._op("sub", self._flat, self._x), x)
        self._values.append(self._emit(f"load i32, ptr addrspace(3) {self._element(3, '@lds', index)}"))
