"""Seeded small programs for AMDGPU and NVPTX, with memory, calls, globals and barriers, and their launches.

Each has one theme and one shape of control flow, so that what an edit needs often comes together in it.
"""

import random
import re
from dataclasses import dataclass
from typing import NamedTuple

from oracle.kernels import random_number
from oracle.waves import Wave


class Target(NamedTuple):
    cpu: str
    wave_size: int
    features: str = ""

    @property
    def is_nvptx(self):
        return self.cpu.startswith("sm_")


_AMDGPU = (
    Target("gfx90a", 64),
    Target("gfx1100", 32, "+wavefrontsize32"),
    Target("gfx1100", 32),
    Target("gfx1100", 64, "+wavefrontsize64"),
)
_NVPTX = (Target("sm_60", 32), Target("sm_80", 32), Target("sm_80", 32))
THEMES = ("globals", "values", *["memory", "calls", "intrinsics", "lanes"] * 2)

_GLOBAL = "ptr addrspace(1)"
_OUT, _IN = 2 << 40, 1 << 40
_PARAMETERS = {
    "%out": f"{_GLOBAL} noundef",
    "%in": f"{_GLOBAL} noundef",
    "%a": "i32 noundef",
    "%b": "i32",
    "%s": "i32 inreg noundef",
    "%f": "float",
    "%p": "ptr",
    "%image": "<8 x i32> inreg noundef",
    "%buffer": "<4 x i32> inreg noundef",
}
_SYMBOLS = {
    "@table": "@table = addrspace(4) constant [4 x i32] [i32 3, i32 0, i32 7, i32 7], align 4",
    "@limit": "@limit = addrspace(1) constant i32 5, align 4",
    "@setting": "@setting = addrspace(1) global i32 9, align 4",
    "@counter": "@counter = addrspace(1) global i32 0, align 4",
    "@shared": "@shared = addrspace(3) global [64 x i32] undef, align 4",
    "@note": "declare void @note(i32)",
    "@next": "declare i32 @next(i32) nounwind",
    "@log": "declare void @log(i32) nounwind willreturn memory(inaccessiblemem: readwrite)",
    "@peek": "declare i32 @peek(i32) nounwind willreturn memory(read)",
    "@pure": "declare i32 @pure(i32) nounwind willreturn memory(none)",
    "@gather": "declare i32 @gather(i32) convergent nounwind willreturn memory(none)",
    "@meet": "declare void @meet(i32) convergent",
    "@keep": "declare void @keep(ptr)",
}
_FLOATS = (0, 1 << 31, 1, 0x3F800000, 0xBF800000, 0x7F800000, 0xFF800000, 0x7FC00000)


@dataclass(frozen=True)
class Program:
    text: str  # defines @k
    target: Target
    theme: str
    is_kernel: bool  # of one whole wave

    def launches(self, rng, count):
        """Pairs of a wave and the arguments."""
        size = self.target.wave_size
        for _ in range(count):
            lanes = range(size)
            if not self.is_kernel and rng.random() < 0.8:
                lanes = sorted(
                    {*rng.sample(lanes, rng.choice((1, 3, 6))), *rng.choice(([], [0, 1], [0, 1, 32 % size]))}
                )
            ids = {lane: (lane, 0, 0) for lane in lanes}
            shape = (size, 1, 1)
            wave = Wave(size, shape, shape, (0, 0, 0), ids, independent_threads=self.target.cpu == "sm_80")
            yield wave, self._arguments(rng, lanes)

    def _arguments(self, rng, lanes):
        def each(values):
            return rng.choice(values) if self.is_kernel else {lane: rng.choice(values) for lane in lanes}

        numbers = [rng.choice((rng.randrange(4), random_number(rng))) for _ in range(rng.choice((1, 3, 8)))]
        poison = [None] * (rng.random() < 0.25)
        return {
            "%out": _OUT + rng.choice((0, 4)),
            "%in": _IN + rng.choice((0, 4)),
            "%a": each(numbers),
            "%b": each(numbers + poison),
            "%s": rng.choice(numbers),
            "%f": each([*rng.sample(_FLOATS, 3), *poison]),
            "%p": each([*rng.sample((0, 3 << 40, (3 << 40) + 1, (3 << 40) + 4), 2), *poison]),
            "%image": 1,
            "%buffer": 2,
        }

    def escaped(self, wave, arguments):
        """The words that each lane's callees can use without a race: those of `%own` and `%other`."""
        return {lane: [arguments["%out"] + 16 * lane + offset for offset in (0, 4)] for lane in wave.ids}


def random_program(seed):
    rng = random.Random(seed)
    theme, is_kernel = rng.choice(THEMES), rng.random() < 0.4
    # AMDGPU has the more intrinsics with effects, and NVPTX the more ways for lanes to meet.
    share = {"intrinsics": 0.8, "lanes": 0.35}.get(theme, 0.5)
    target = rng.choice(_AMDGPU if rng.random() < share else _NVPTX)
    writer = _Writer(rng, target, theme, is_kernel)
    writer.write()
    return Program(writer.module(), target, theme, is_kernel)


class _Writer:
    def __init__(self, rng, target, theme, is_kernel):
        self.rng, self.target, self.theme, self.is_kernel = rng, target, theme, is_kernel
        self.blocks, self.label, self.count = {"entry": []}, "entry", 0
        self.values = ["%s", "%b", "%a"]  # those that dominate the place being written, latest last
        self.last_statement = None

    def pick(self, *choices):
        return self.rng.choice(choices)

    def line(self, text):
        self.blocks[self.label].append(text)

    def emit(self, text):
        self.count += 1
        self.line(f"%v{self.count} = {text}")
        return f"%v{self.count}"

    def define(self, text):
        self.values.append(self.emit(text))

    def enter(self, label):
        self.label, self.blocks[label] = label, []

    def value(self):
        return self.pick(self.values[-1], self.pick("%lane", *self.values))

    def condition(self):
        left, right = self.pick(
            ("%lane", self.pick(1, 16)),
            ("%lane", "%s"),
            ("%a", self.pick(2, "%s")),
            (self.value(), 2),
            ("%s", 2),
        )
        return self.emit(f"icmp {self.pick('ult', 'ult', 'ugt')} i32 {left}, {right}")

    def write(self):
        shapes = [self.straight, self.triangle, self.triangle, self.diamond, self.diamond, self.loop]
        if self.theme == "lanes" and self.target.is_nvptx:
            shapes += [self.exchange, self.rejoin] * 3
        if self.theme in ("memory", "calls", "intrinsics"):
            shapes += [self.repetition] * 3
        self.statements(0, 1, 1)
        self.pick(*shapes)()
        self.statements(0, 1, 1)
        self.finish()

    def finish(self):
        result = self.values[-1]
        if len(self.values) > 4:
            result = self.emit(f"xor i32 {result}, {self.pick(*self.values[3:-1])}")
        if self.is_kernel:
            self.line(f"store i32 {result}, {_GLOBAL} %result, align 4")
        self.line("ret void" if self.is_kernel else f"ret i32 {result}")

    def straight(self):
        self.statements(1, 2)

    def triangle(self):
        self._branch({"then": lambda: self.statements(1, 1, 2)})

    def diamond(self):
        self._branch({"then": lambda: self.statements(1, 1, 2), "else": lambda: self.statements(0, 1, 1)})

    def repetition(self):
        """One statement before a branch, and again in its arms."""
        self.statements(1)
        arms = self.pick(["then"], ["then", "else"])
        self._branch(dict.fromkeys(arms, self._repeat))

    def rejoin(self):
        """After a branch, the lanes ask who is there."""
        self._branch({"then": lambda: self._memory()(self.value())})
        self.values.append(self._warp_operation("members", None))

    def exchange(self):
        """Both arms run one kind of `.sync` operation, and one may only send."""
        kind = self.pick("idx", "idx", "bfly", "ballot")

        def arm(uses):
            result = self._warp_operation(kind, self.value())
            self.values += [result] * uses

        senders = self.emit(f"icmp ult i32 %lane, {self.pick(1, 16)}") if self.rng.random() < 0.7 else None
        self._branch({"then": lambda: arm(self.pick(0, 0, 0, 1)), "else": lambda: arm(1)}, senders)

    def _branch(self, arms, condition=None):
        before, edges = list(self.values), {self.label: self.values[-1]} if len(arms) == 1 else {}
        condition = condition or self.condition()
        self.line(f"br i1 {condition}, label %then, label %{'else' if 'else' in arms else 'join'}")
        returns = self.rng.random() < 0.15
        for label, write in arms.items():
            self.enter(label)
            write()
            if returns and label == "then":
                self.finish()
            else:
                edges[label] = self.values[-1]
                self.line("br label %join")
            self.values = list(before)
        self.enter("join")
        if set(edges.values()) != {before[-1]}:
            self.define("phi i32 " + ", ".join(f"[ {value}, %{label} ]" for label, value in edges.items()))

    def loop(self):
        bound = self.pick(2, 3, "%s", "%a")
        if isinstance(bound, str):
            bound = self.emit(f"and i32 {bound}, 3")
        self.line("br label %loop")
        self.enter("loop")
        self.line("%i = phi i32 [ 0, %entry ], [ %i.next, %loop ]")
        self.line(f"%sum = phi i32 [ {self.values[-1]}, %entry ], [ %sum.next, %loop ]")
        self.values.append("%i")
        self.statements(1)
        self.line(f"%sum.next = add i32 %sum, {self.values[-1]}")
        self.line("%i.next = add i32 %i, 1")
        self.line(f"br i1 {self.emit(f'icmp ult i32 %i.next, {bound}')}, label %loop, label %exit")
        self.enter("exit")
        self.values.append("%sum.next")

    def statements(self, *counts):
        """Often the last one again, since equal statements can be merged, forwarded and dropped."""
        for _ in range(self.pick(*counts)):
            if not self.last_statement or self.rng.random() < 0.65:
                theme = self.theme if self.rng.random() < 0.8 else self.pick(*THEMES)
                self.last_statement = getattr(self, f"_{theme}")(), self.value(), self.rng.getrandbits(32)
            self._repeat()

    def _repeat(self):
        write, value, seed = self.last_statement
        rng, self.rng = self.rng, random.Random(seed)
        write(value if value in self.values else "%lane")
        self.rng = rng

    # A theme chooses a statement: a function of one value.

    def _memory(self):
        cell = f"{_GLOBAL} {self.pick('%own', '%own', '%other')}"
        update = f"atomicrmw {self.pick('add', 'or', 'umax', 'xchg')} {cell}"
        return self.pick(
            *[lambda value: self.line(f"store i32 {value}, {cell}, align 4")] * 2,
            *[lambda _: self.define(f"load i32, {cell}, align 4")] * 2,
            lambda value: self._round_trip(cell, value),
            lambda value: self._indexed(f"{_GLOBAL} {self.pick('%in', '%own')}", value, 1),
            lambda _: self.define(f"load i32, {_GLOBAL} %in, align 4{self.pick('', ', !noundef !1')}"),
            lambda value: self.line(f"store volatile i32 {value}, {cell}, align 4"),
            lambda value: self.define(f"{update}, i32 {value} monotonic, align 4"),
        )

    def _round_trip(self, cell, value):
        self.line(f"store i32 {value}, {cell}, align 4")
        self.pick(self._memory(), self._calls(), lambda _: None)("%a")
        self.define(f"load i32, {cell}, align 4")

    def _indexed(self, base, value, mask):
        address = self.emit(f"getelementptr i32, {base}, i32 {self.emit(f'and i32 {value}, {mask}')}")
        self.define(f"load i32, {base.rpartition(' ')[0]} {address}, align 4")

    def _calls(self):
        callee = self.pick("note", "note", "note", "log", "meet", "next", "peek", "pure", "gather")
        if "void" in _SYMBOLS[f"@{callee}"]:
            return lambda value: self.line(f"call void @{callee}(i32 {value})")
        return lambda value: self.define(f"call i32 @{callee}(i32 {value})")

    def _globals(self):
        return self.pick(
            lambda value: self._indexed("ptr addrspace(4) @table", value, self.pick(1, 3)),
            lambda _: self.define("load i32, ptr addrspace(4) @table, align 4"),
            lambda _: self.define(f"load i32, {_GLOBAL} @limit, align 4"),
            lambda _: self.define(f"load i32, {_GLOBAL} @setting, align 4"),
            lambda value: self.emit(f"atomicrmw add {_GLOBAL} @counter, i32 {value} monotonic, align 4"),
        )

    def _intrinsics(self):
        if self.target.is_nvptx:
            return self.pick(
                self._barrier,
                self._through_shared,
                lambda _: self.line("call void @llvm.nvvm.bar.warp.sync(i32 -1)"),
            )
        place = "<4 x i32> %buffer, i32 %offset, i32 0, i32 0"
        return self.pick(
            *(self._barrier, self._through_shared, self._image_store, self._image_store, self._image_load),
            lambda value: self.line(f"call void @llvm.amdgcn.raw.buffer.store.i32(i32 {value}, {place})"),
            lambda value: self.define(
                f"call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 {value}, {place})"
            ),
            lambda _: self.define(f"call i32 @llvm.amdgcn.raw.buffer.load.i32({place})"),
            lambda _: self.line("call void @llvm.amdgcn.s.sendmsg(i32 1, i32 %s)"),
        )

    def _barrier(self, _=None):
        name = "nvvm.barrier.cta.sync.aligned.all(i32 0)" if self.target.is_nvptx else "amdgcn.s.barrier()"
        self.line(f"call void @llvm.{name}")

    def _through_shared(self, value):
        slot = self.emit("getelementptr i32, ptr addrspace(3) @shared, i32 %lane")
        self.line(f"store i32 {value}, ptr addrspace(3) {slot}, align 4")
        self._barrier()
        self._indexed("ptr addrspace(3) @shared", self.emit("xor i32 %lane, 1"), 63)

    def _image_store(self, value):
        texel = self.emit(f"bitcast i32 {value} to float")
        operands = f"float {texel}, i32 1, i32 %lane, <8 x i32> %image, i32 0, i32 0"
        self.line(f"call void @llvm.amdgcn.image.store.1d.f32.i32.v8i32({operands})")

    def _image_load(self, _):
        operands = "i32 1, i32 %lane, <8 x i32> %image, i32 0, i32 0"
        texel = self.emit(f"call float @llvm.amdgcn.image.load.1d.f32.i32.v8i32({operands})")
        self.define(f"bitcast float {texel} to i32")

    def _lanes(self):
        if self.target.is_nvptx:
            kind = self.pick(
                "idx", "bfly", "up", "down", "ballot", "any", "all", "members", "members", "active"
            )
            return lambda value: self.values.append(self._warp_operation(kind, value))
        calls = [
            "readfirstlane.i32(i32 {})",
            "readlane.i32(i32 {}, i32 1)",
            "wave.reduce.umax.i32(i32 {}, i32 0)",
        ]
        call = self.pick(*calls, *["permlane64.i32(i32 {})"] * (self.target.cpu != "gfx90a"))
        return self.pick(
            *[lambda value: self.define(f"call i32 @llvm.amdgcn.{call.format(value)}")] * 2,
            self._ballot,
            self._values(),
        )

    def _ballot(self, value):
        type_, vote = f"i{self.target.wave_size}", self.pick("true", self.emit(f"icmp ult i32 {value}, 2"))
        votes = self.emit(f"call {type_} @llvm.amdgcn.ballot.{type_}(i1 {vote})")
        self.values.append(votes if type_ == "i32" else self.emit(f"trunc i64 {votes} to i32"))

    def _warp_operation(self, kind, value):
        if kind == "active":
            return self.emit("call i32 @llvm.nvvm.activemask()")
        if kind == "members":
            return self.emit("call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)")
        if kind in ("ballot", "any", "all"):
            operands = f"i32 -1, i1 {self.emit(f'icmp ult i32 {value}, 2')}"
            if kind == "ballot":
                return self.emit(f"call i32 @llvm.nvvm.vote.ballot.sync({operands})")
            return self.emit(
                f"zext i1 {self.emit(f'call i1 @llvm.nvvm.vote.{kind}.sync({operands})')} to i32"
            )
        source = {"idx": "i32 0, i32 31", "up": "i32 1, i32 0"}.get(kind, f"i32 {self.pick(1, 16)}, i32 31")
        return self.emit(f"call i32 @llvm.nvvm.shfl.sync.{kind}.i32(i32 -1, i32 {value}, {source})")

    def _values(self):
        operator = self.pick("add", "add nsw", "xor", "and", "sub nuw", "udiv")
        return self.pick(
            lambda value: self.define(f"{operator} i32 {value}, {self.pick(3, '%a', '%s')}"),
            lambda value: self.define(
                f"select i1 {self.emit(f'icmp ult i32 {value}, 2')}, i32 %a, i32 {value}"
            ),
            lambda value: self.define(f"call i32 @llvm.umin.i32(i32 {value}, i32 3)"),
            lambda _: self.define(f"bitcast float {self.emit('call float @llvm.fabs.f32(float %f)')} to i32"),
            lambda _: self.define(f"zext i1 {self.emit('icmp eq ptr %p, null')} to i32"),
            lambda _: self.line(f"call void @keep(ptr {self.pick('', 'nonnull ')}%p)"),
        )

    def module(self):
        self.blocks["entry"][:0] = self._prologue()
        body = "".join(
            f"{label}:\n" + "".join(f"  {line}\n" for line in lines) for label, lines in self.blocks.items()
        )
        named = set(re.findall(r"[%@][\w.]+", body))
        parameters = ", ".join(f"{type_} {name}" for name, type_ in _PARAMETERS.items() if name in named)
        cpu, size, features = self.target
        triple, convention = (
            ("nvptx64-nvidia-cuda", "ptx") if self.target.is_nvptx else ("amdgcn-amd-amdhsa", "amdgpu")
        )
        attributes = f'convergent "target-cpu"="{cpu}"' + f' "target-features"="{features}"' * bool(features)
        header = f"i32 @k({parameters}) #0"
        if self.is_kernel:
            header = f"{convention}_kernel void @k({parameters.replace(' inreg', '')}) #0"
            if self.target.is_nvptx:
                attributes += f' "nvvm.reqntid"="{size},1,1"'
            else:
                attributes += (
                    f' "amdgpu-flat-work-group-size"="{size},{size}" "uniform-work-group-size"="true"'
                )
                header += " !reqd_work_group_size !0"
        symbols = "".join(f"{line}\n" for name, line in _SYMBOLS.items() if name in named)
        nodes = {"!0": f"i32 {size}, i32 1, i32 1", "!1": ""}
        return (
            f'target triple = "{triple}"\n{symbols}\ndefine {header} {{\n{body}}}\n\n'
            f"attributes #0 = {{ {attributes} }}\n"
        ) + "".join(f"{name} = !{{{node}}}\n" for name, node in nodes.items() if name in header + body)

    def _prologue(self):
        """Those definitions that the body needs. Each lane has four words of `%out`, so that none race."""
        lane = "call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)"
        if self.target.is_nvptx:
            lane = f"call i32 @llvm.nvvm.read.ptx.sreg.{'tid.x' if self.is_kernel else 'laneid'}()"
        elif self.is_kernel:
            lane = "call i32 @llvm.amdgcn.workitem.id.x()"
        definitions = {
            "%result": f"getelementptr i32, {_GLOBAL} %own, i32 2",
            "%other": f"getelementptr i32, {_GLOBAL} %own, i32 1",
            "%own": f"getelementptr [4 x i32], {_GLOBAL} %out, i32 %lane",
            "%offset": "shl i32 %lane, 2",
            "%lane": lane,
            "%low": "call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)",
        }
        needed, text = [], " ".join(line for lines in self.blocks.values() for line in lines)
        for name, definition in definitions.items():
            if name in text:
                needed.insert(0, f"{name} = {definition}")
                text += definition
        return needed
