"""Random straight-line code, biased to values that are uniform, or that only just fail to be."""

from dataclasses import dataclass, field

_NEAR_WAVE = (31, 32, 32, 33, 48, 63, 64, 64, 64, 65, 96, 128, 192)
_PREDICATES = ("eq", "ne", "ult", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")
_FLAGS = {
    **dict.fromkeys(("add", "sub", "mul", "shl", "trunc"), ("nuw", "nsw", "nuw nsw")),
    **dict.fromkeys(("lshr", "ashr", "udiv", "sdiv"), ("exact",)),
    "or": ("disjoint",),
    "zext": ("nneg",),
    "icmp": ("samesign",),
}
_DPP_CONTROLS = (0x00, 0x1B, 0xB1, 0xE4, 0x101, 0x104, 0x111, 0x118, 0x121, 0x127, 0x140, 0x141)


@dataclass
class Place:
    """The end of an unfinished block, and the i32 values that dominate it.

    The split is only a guess, which steers choices: `steady` values are more likely to be uniform.
    """

    label: str
    steady: list[str] = field(default_factory=list)
    varying: list[str] = field(default_factory=list)


class Writer:
    def __init__(self, rng, wave_size, flag_rate):
        self.rng, self.wave_size, self.flag_rate = rng, wave_size, flag_rate
        self.blocks = {"entry": []}
        self.place = Place("entry")
        self.count = 0

    def fresh(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def line(self, text):
        self.blocks[self.place.label].append(text)

    def emit(self, text):
        opcode, rest = text.split(" ", 1)
        if opcode in _FLAGS and self.chance(self.flag_rate):
            text = f"{opcode} {self.pick(*_FLAGS[opcode])} {rest}"
        name = self.fresh("%v")
        self.line(f"{name} = {text}")
        return name

    def op(self, opcode, a, b):
        return self.emit(f"{opcode} i32 {a}, {b}")

    def call(self, name, *operands, result="i32"):
        return self.emit(f"call {result} @llvm.amdgcn.{name}({', '.join(operands)})")

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, *choices):
        return self.rng.choice(choices)

    def _recent(self, values):
        return self.rng.choice(values[-3:] if self.chance(0.5) else values)

    def steady(self):
        return self._recent(self.place.steady)

    def varying(self):
        return self._recent(self.place.varying)

    def value(self):
        return self.steady() if self.chance(0.55) else self.varying()

    def near_wave(self):
        return self.wave_size if self.chance(0.55) else self.pick(*_NEAR_WAVE)

    def shift(self):
        return self.near_wave().bit_length() - 1

    def constant(self):
        return self.pick(0, 1, 2, 3, -1, self.near_wave(), -self.near_wave(), 2**31 - 64, -(2**31))

    def aligned(self):
        """A steady multiple of about the wave size."""
        if self.chance(0.4):
            return self.near_wave() * self.pick(1, 1, 2, 3, -1)
        return self.op("mul", self.steady(), self.near_wave())

    def condition(self):
        a, b = self.pick(
            lambda: (self.varying(), self.aligned()),
            lambda: (self.steady(), self.pick(self.steady(), self.constant())),
            lambda: (self.op("and", self.value(), self.pick(1, 3, 32, 64)), self.pick(0, 1)),
            lambda: (self.value(), self.value()),
        )()
        condition = self.op(f"icmp {self.pick(*_PREDICATES)}", a, b)
        if self.chance(0.12):
            return self.emit(f"{self.pick('and', 'or', 'xor')} i1 {condition}, {self.condition()}")
        return condition

    def coarse(self, value):
        """Drops about as many low bits as tell lanes apart."""
        return self.pick(
            lambda: self.op(self.pick("lshr", "ashr"), value, self.shift()),
            lambda: self.op(self.pick("udiv", "sdiv"), value, self.near_wave() * self.pick(1, 1, 3)),
            lambda: self.op("and", value, self.pick(-self.near_wave(), self.near_wave(), 960)),
            lambda: self.op("or", value, self.near_wave() - 1),
            lambda: self.op("sub", value, self.op(self.pick("urem", "srem"), value, self.near_wave())),
            lambda: self.op("udiv", value, self.call("wavefrontsize")),
            lambda: self.op("udiv", value, self.op("shl", self.op("or", self.steady(), 1), self.shift())),
            lambda: self._coarse_at_another_width(value),
        )()

    def _coarse_at_another_width(self, value):
        there, type_, back = self.pick(
            ("zext", "i64", "trunc"),
            ("sext", "i64", "trunc"),
            ("trunc", "i8", "sext"),
            ("trunc", "i16", "zext"),
        )
        resized = self.emit(f"{there} i32 {value} to {type_}")
        moved = self.emit(f"add {type_} {resized}, {self.pick(0, 64, -64, 32, 1)}")
        shifted = self.emit(f"{self.pick('lshr', 'ashr')} {type_} {moved}, {self.shift()}")
        return self.emit(f"{back} {type_} {shifted} to i32")

    def moved(self, value):
        """Mostly keeps a wave's values within one aligned run."""
        return self.pick(
            lambda: self.op(self.pick("add", "add", "sub", "xor", "or"), value, self.aligned()),
            lambda: self.op(self.pick("add", "sub", "xor", "and"), value, self.constant()),
            lambda: self.op(self.pick("add", "mul"), value, self.steady()),
            lambda: self.op(self.pick("shl", "lshr"), value, self.pick(1, 2)),
            lambda: self.op("sub", self.op("add", self.aligned(), -1), value),
            lambda: self.op("urem", value, self.near_wave() * 2),
        )()

    def mixed(self, a, b):
        return self.pick(
            lambda: self.op(self.pick("add", "sub", "mul", "and", "or", "xor"), a, b),
            lambda: self.op(self.pick("add", "sub", "mul", "and", "or", "xor"), a, self.constant()),
            lambda: self.op(self.pick("shl", "lshr", "ashr"), a, self.op("and", b, self.pick(7, 31, 63))),
            lambda: self.op(self.pick("udiv", "urem", "sdiv", "srem"), a, self.op("or", b, 1)),
            lambda: self.emit(
                f"call i32 @llvm.{self.pick('umin', 'umax', 'smin', 'smax')}.i32(i32 {a}, i32 {b})"
            ),
            lambda: self.emit(
                f"select i1 {self.condition()}, i32 {a}, i32 {self.pick(a, b, b, b, 'poison')}"
            ),
            lambda: self.emit(f"{self.pick('zext', 'sext')} i1 {self.condition()} to i32"),
            lambda: self.emit(f"freeze i32 {a}"),
        )()

    def broadcast(self, value):
        """A cross-lane operation that gives every lane the same result."""
        reduction = self.pick("add", "sub", "xor", "and", "or", "min", "max", "umin", "umax")
        return self.pick(
            lambda: self.call("readfirstlane.i32", f"i32 {value}"),
            lambda: self.call("readfirstlane.i32", f"i32 {value}"),
            lambda: self.call("readlane.i32", f"i32 {value}", f"i32 {self._lane_index()}"),
            lambda: self.call(f"wave.reduce.{reduction}.i32", f"i32 {value}", "i32 0"),
            self._votes,
        )()

    def exchange(self, value):
        """A cross-lane operation whose result may differ by lane."""
        masks = [f"i32 {self.pick(15, 15, 15, 5, 14)}" for _ in ("rows", "banks")]
        dpp = [f"i32 {self.pick(*_DPP_CONTROLS)}", *masks, f"i1 {self.pick('true', 'false')}"]
        return self.pick(
            lambda: self.call(
                "update.dpp.i32", f"i32 {self.pick(value, self.value())}", f"i32 {value}", *dpp
            ),
            lambda: self.call("ds.bpermute", f"i32 {self.op('shl', self.value(), 2)}", f"i32 {value}"),
            lambda: self.call(
                "writelane.i32", f"i32 {self.steady()}", f"i32 {self._lane_index()}", f"i32 {value}"
            ),
            lambda: self.call(
                f"mbcnt.{self.pick('lo', 'hi')}", f"i32 {self.pick(-1, 0, value)}", f"i32 {value}"
            ),
            lambda: self.call("permlane64.i32", f"i32 {value}"),
        )()

    def _lane_index(self):
        return self.pick(0, 0, 1, 33, 64, self.steady())

    def _votes(self):
        votes = self.call("ballot.i64", f"i1 {self.pick('true', self.condition())}", result="i64")
        if self.chance(0.4):
            return self.emit(f"zext i1 {self.emit(f'icmp ne i64 {votes}, 0')} to i32")
        part = self.emit(f"lshr i64 {votes}, {self.pick(0, 0, 16, 32)}")
        return self.emit(f"trunc i64 {part} to i32")
