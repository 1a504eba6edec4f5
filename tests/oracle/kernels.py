"""Seeded random kernels, each with the launches that its attributes allow."""

import math
import random
from dataclasses import dataclass

from oracle.statements import FlowWriter
from oracle.waves import random_shape, random_wave

_TARGETS = (
    ('"target-cpu"="gfx90a"', (64,)),
    ('"target-cpu"="gfx942"', (64,)),
    ('"target-cpu"="gfx1100"', (32,)),
    ('"target-cpu"="gfx1201" "target-features"="+wavefrontsize64"', (64,)),
    ("", (32, 64)),
)
_SHAPES = (
    *[(64, 1, 1), (128, 1, 1), (256, 1, 1), (64, 4, 1), (128, 2, 1), (192, 2, 1), (64, 2, 2)] * 2,
    *[(32, 4, 1), (96, 2, 1), (65, 2, 1), (16, 4, 4), (8, 8, 2), (100, 1, 1), (48, 4, 1), (1, 128, 1)],
)
_GLOBAL, _CONSTANT, _PRIVATE = (f"ptr addrspace({space})" for space in (1, 4, 5))


@dataclass(frozen=True)
class Kernel:
    text: str  # defines @k
    wave_sizes: tuple[int, ...]
    shape: tuple[int, int, int] | None  # if the kernel requires one
    limit: int  # of threads in a block
    edges: bool  # partial blocks are allowed
    row_multiple: int  # the kernel assumes that this divides the block's width
    flat: bool  # the kernel assumes that the block is one row

    def launches(self, rng, count):
        """Pairs of a wave and the arguments."""
        for _ in range(count):
            shape = self.shape or random_shape(rng, self._allows)
            arguments = {name: random_number(rng) for name in ("%n", "%m")}
            wave = random_wave(rng, rng.choice(self.wave_sizes), shape, self.edges)
            yield wave, {**arguments, "%in": 1 << 40, "%out": 2 << 40}

    def _allows(self, shape):
        threads = math.prod(shape)
        return (
            threads <= (min(shape[0], self.limit) if self.flat else self.limit)
            and not shape[0] % self.row_multiple
        )


def random_number(rng):
    near = rng.choice((0, 0, 32, 64, 128, 2**26, 2**31)) + rng.randint(-3, 3)
    return rng.choice((near, near, rng.randrange(4), rng.randrange(300), rng.getrandbits(32))) % 2**32


def random_kernel(seed):
    rng = random.Random(seed)
    target, wave_sizes = rng.choice(_TARGETS)
    shape = rng.choice(_SHAPES) if rng.random() < 0.6 else None
    limit = math.prod(shape) if shape else rng.choice((64, 256, 1024))
    edges = rng.random() < 0.3
    row_multiple, flat = (1, False) if shape else (rng.choice((1, 32, 64, 64)), rng.random() < 0.4)
    writer = _KernelWriter(rng, rng.choice(wave_sizes), flag_rate=rng.choice((0, 0.1, 0.3)))
    writer.prologue(row_multiple, flat)
    writer.statements(rng.randint(4, 8), depth=2)
    writer.finish()
    text = (
        'target triple = "amdgcn-amd-amdhsa"\n\n'
        f"define amdgpu_kernel void @k({_GLOBAL} noundef %in, {_GLOBAL} noundef %out, "
        f"i32 noundef %n, i32 noundef %m) #0 {'!reqd_work_group_size !1 ' if shape else ''}{{\n"
        f"{writer.body()}}}\n\n"
        "declare i64 @__ockl_get_local_size(i32)\n\n"
        f"attributes #0 = {{ convergent {target} "
        f'"amdgpu-flat-work-group-size"="{limit if shape else 1},{limit}" '
        f'"uniform-work-group-size"="{"false" if edges else "true"}" }}\n'
        '!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}\n'
    )
    if shape:
        text += "!1 = !{{i32 {}, i32 {}, i32 {}}}\n".format(*shape)
    return Kernel(text, wave_sizes, shape, limit, edges, row_multiple, flat)


class _KernelWriter(FlowWriter):
    def prologue(self, row_multiple, flat):
        self.scratch = self.emit("alloca [2 x i32], addrspace(5)")
        x, y, z = (self.call(f"workitem.id.{axis}") for axis in "xyz")
        group = self.call("workgroup.id.x")
        self.implicit = self.call("implicitarg.ptr", result=_CONSTANT)
        size = self.pick(self._enqueued_size, self._packet_size, self._actual_size, self._library_size)
        width, height = size(0), size(1)
        if row_multiple > 1:
            self._assume(self.emit(f"urem i32 {self._enqueued_size(0)}, {row_multiple}"), 0)
        if flat:
            self._assume(self._enqueued_size(1), 1)
            self._assume(self._enqueued_size(2), 1)
        linear = self.op("add", x, self.op("mul", width, self.op("add", y, self.op("mul", height, z))))
        global_id = self.op("add", self.op("mul", group, width), x)
        lane = self.call("mbcnt.hi", "i32 -1", f"i32 {self.call('mbcnt.lo', 'i32 -1', 'i32 0')}")
        # Each lane has its own cells of the output, so that no stores race.
        self.own = self.emit(f"getelementptr i32, {_GLOBAL} %out, i32 {lane}")
        for index, value in enumerate(("%n", self.pick("%m", x))):
            self.line(f"store i32 {value}, {_PRIVATE} {self._scratch_cell(index)}")
        self.place.steady += ["%n", "%m", group, width, z, y, self.op("sub", linear, lane)]
        self.place.varying += [lane, global_id, linear, x]

    def _assume(self, value, expected):
        self.line(f"call void @llvm.assume(i1 {self.op('icmp eq', value, expected)})")

    def _field(self, base, offset, type_="i16"):
        address = self.emit(f"getelementptr i8, {_CONSTANT} {base}, i32 {offset}")
        value = self.emit(f"load {type_}, {_CONSTANT} {address}, align 2")
        return value if type_ == "i32" else self.emit(f"zext i16 {value} to i32")

    def _enqueued_size(self, axis):
        return self._field(self.implicit, 12 + 2 * axis)

    def _packet_size(self, axis):
        return self._field(self.call("dispatch.ptr", result=_CONSTANT), 4 + 2 * axis)

    def _actual_size(self, axis):
        group, count = self.call(f"workgroup.id.{'xy'[axis]}"), self._field(self.implicit, 4 * axis, "i32")
        full = self.emit(f"icmp ult i32 {group}, {count}")
        return self._field(
            self.implicit, self.emit(f"select i1 {full}, i32 {12 + 2 * axis}, i32 {18 + 2 * axis}")
        )

    def _library_size(self, axis):
        size = self.emit(f"call i64 @__ockl_get_local_size(i32 {axis})")
        return self.emit(f"trunc i64 {size} to i32")

    def _scratch_cell(self, index):
        return self.emit(f"getelementptr i32, {_PRIVATE} {self.scratch}, i32 {index}")

    def plain_statement(self):
        steady, varying = self.place.steady, self.place.varying
        self.pick(
            *[lambda: steady.append(self.coarse(self.varying()))] * 4,
            *[lambda: varying.append(self.moved(self.varying()))] * 2,
            *[lambda: steady.append(self.mixed(self.steady(), self.steady()))] * 2,
            *[lambda: steady.append(self._lane_read())] * 2,
            lambda: varying.append(self.mixed(self.value(), self.value())),
            lambda: steady.append(self.broadcast(self.value())),
            lambda: steady.append(self.exchange(self.value())),
            lambda: steady.append(self._load()),
            lambda: steady.append(self._through_scratch()),
            self._store,
            lambda: self.chance(0.3) and self.line(f"call void @llvm.assume(i1 {self.condition()})"),
        )()

    def _lane_read(self):
        if self.chance(0.5):
            result = self.call("readfirstlane.i32", f"i32 {self.steady()}")
        else:
            result = self.coarse(self.call("readfirstlane.i32", f"i32 {self.varying()}"))
        self._store(result)
        return result

    def _load(self):
        address = self.emit(f"getelementptr i32, {_GLOBAL} %in, i32 {self.value()}")
        return self.emit(f"load i32, {_GLOBAL} {address}")

    def _through_scratch(self):
        def cell():
            return self._scratch_cell(self.pick(0, 1, self.op("and", self.value(), 1)))

        if self.chance(0.6):
            self.line(f"store i32 {self.value()}, {_PRIVATE} {cell()}")
        if self.chance(0.3):
            flat = self.emit(f"addrspacecast {_PRIVATE} {cell()} to ptr")
            return self.emit(f"load i32, ptr {flat}")
        return self.emit(f"load i32, {_PRIVATE} {cell()}")

    def _store(self, value=None):
        address = self.emit(f"getelementptr i32, {_GLOBAL} {self.own}, i32 {64 * self.count}")
        self.line(f"store i32 {value or self.value()}, {_GLOBAL} {address}")

    def finish(self):
        self._store(self.mixed(self.steady(), self.steady()))
        self.line("ret void")
