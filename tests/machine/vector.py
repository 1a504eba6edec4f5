"""Vector ALU instructions, with their modifiers: neg, abs, op_sel, clamp, SDWA and DPP."""

import re

import numpy as np

from machine.errors import MachineError
from machine.lanes import dpp_enabled, dpp_sources, fetched, reachable
from machine.manuals import routine, text_named
from machine.operands import FIRST_VGPR, Bound, Operand, constant, lane_mask, lane_numbers, register, source
from machine.pseudocode import Frame
from machine.values import Value, integer, ones, where
from machine.wave import EXEC, VCC, Vgprs

_SDWA_FIELDS = ((0, 8), (8, 8), (16, 8), (24, 8), (0, 16), (16, 16), (0, 32))  # lowest bit, and width
_PAD, _SIGN_EXTEND, _PRESERVE = range(3)  # what becomes of the rest of a destination
_HIGH_HALF = 128  # in a VGPR's number, where RDNA3's short encodings name 16 bits


def vector_step(gpu, instruction, text):
    if type(instruction).__name__.startswith("VOPD"):
        return _dual_step(gpu, instruction)
    fields = _Fields(gpu, instruction)
    if fields["omod"]:
        raise MachineError("an output modifier")
    meaning = routine(gpu.isa, f"{text}\n;{_saturation(fields.name)}" if fields["clmp"] else text)
    if fields.name.startswith(("V_PERMLANE16", "V_PERMLANEX16")):
        return _row_permute_step(fields, meaning)
    bound = Bound(gpu, meaning, fields.operands(meaning))
    if not fields.has("dpp"):
        return lambda wave: bound(wave, wave.active)
    sources, enabled = (
        dpp_sources(gpu, fields["dpp"]),
        dpp_enabled(gpu, fields["row_mask"], fields["bank_mask"]),
    )

    def step(wave):
        served = reachable(wave, sources, fetch_inactive=fields["fi"]) | bool(fields["bc"])
        bound(wave, wave.active & enabled & served)

    return step


class _Fields:
    """An instruction's fields, whatever its encoding. One that it lacks is 0."""

    def __init__(self, gpu, instruction):
        self.gpu, self.name, self._instruction = gpu, instruction.op_name, instruction
        self._types = {field.replace("vsrc", "src"): type_ for field, type_ in instruction.operands.items()}
        self._is_short = not self.has("src1")

    def has(self, field):
        return hasattr(type(self._instruction), field)

    def __getitem__(self, field):
        value = getattr(self._instruction, field, 0)
        return getattr(value, "offset", value)

    def operands(self, meaning):
        gpu = self.gpu
        found = {f"S{n}": self.source(n) for n in range(3) if f"src{n}" in self._types}
        found |= {"EXEC": lane_mask(gpu, EXEC), "VCC": self._carry(), "D0": self._destination()}
        found |= {"SRC0": constant(self["src0"] - FIRST_VGPR), "VDST": constant(self["vdst"] % FIRST_VGPR)}
        found |= {"SIMM32": constant(self["literal"]), "OPSEL": constant(self["opsel"])}
        if "FMAC" in self.name:  # its destination is its third source
            found["S2"] = found["D0"]
        if "D1" in meaning.names:
            found["D1"] = lane_mask(gpu, self["sdst"], at_own_bit=False)
        if "NEG" in meaning.names:
            found["NEG"] = constant(self["neg"])
        elif self.has("neg_hi") and (self["neg"] or self["neg_hi"]):
            raise MachineError("a negated packed operand")
        if "_MIX" in self.name:
            raise MachineError("operands of mixed precision")
        return found

    def _carry(self):
        """The long encodings name other registers in place of VCC."""
        is_named = "src2" in self._types and self._types["src2"][0].name == "FMT_NUM_M64"
        written = lane_mask(self.gpu, self["sdst"] if self.has("sdst") and not self._is_short else VCC)
        return (
            written._replace(read=self._plain(self["src2"], self.gpu.wave, "").read) if is_named else written
        )

    def _plain(self, number, width, format_):
        return source(self.gpu, number, width, format_, getattr(self._instruction, "literal", None))

    def _half(self, number, width, position):
        """A register's number, and whether its high half is meant."""
        if width != 16 or self.has("opsel_hi"):
            return number, False
        if self._is_short and self.gpu.isa != "cdna" and number >= FIRST_VGPR:
            return number & ~_HIGH_HALF, bool(number & _HIGH_HALF)
        return number, bool(self["opsel"] >> position & 1)

    def source(self, n):
        format_, width, _ = self._types[f"src{n}"]
        number = self[f"vsrc{n}" if self.has(f"vsrc{n}") else f"src{n}"]
        if self[f"s{n}"]:  # SDWA: a scalar
            number -= FIRST_VGPR
        number, is_high = self._half(number, width, n)
        operand = self._plain(number, width, format_.name)
        if is_high:
            operand = _changed(operand, lambda data: data >> 16)
        if n == 0 and self.has("dpp"):
            sources, read, anywhere = dpp_sources(self.gpu, self["dpp"]), operand.read, self["fi"]
            operand = Operand(width, lambda wave: fetched(wave, read(wave), sources, fetch_inactive=anywhere))
        if self.has(f"src{n}_sel"):
            low, size = _SDWA_FIELDS[self[f"src{n}_sel"]]
            kind = "i" if self[f"src{n}_sext"] else "u"
            operand = _changed(operand, lambda data: integer(kind, size, data >> low).data & ones(32))
        if self.has("opsel_hi"):
            return self._packed(operand, n, width // 2)
        sign = 1 << width - 1
        if self[f"src{n}_abs"] or self["abs"] >> n & 1:
            operand = _changed(operand, lambda data: data & ~sign)
        if self[f"src{n}_neg"] or self["neg"] >> n & 1:
            operand = _changed(operand, lambda data: data ^ sign)
        return operand

    def _packed(self, operand, n, half):
        if not self.name.startswith("V_PK_") or self.name == "V_PK_MOV_B32":
            return operand
        low, high = (
            half * (bits >> n & 1) for bits in (self["opsel"], self["opsel_hi"] | self["opsel_hi2"] << 2)
        )
        return _changed(operand, lambda data: data >> low & ones(half) | (data >> high & ones(half)) << half)

    def _destination(self):
        gpu = self.gpu
        if self.name.startswith("V_CMP"):
            return lane_mask(
                gpu, self["vdst"] % FIRST_VGPR if self.has("vdst") else self["sdst"] if self["sd"] else VCC
            )
        if self.name.startswith(("V_READLANE", "V_READFIRSTLANE")):
            return register(gpu, self["vdst"] % FIRST_VGPR, 32)
        width = self._types["vdst"][1] if "vdst" in self._types else 32
        number, is_high = self._half(self["vdst"], width, 3)
        held = register(gpu, number, width)
        if self.has("dst_sel"):
            return _part(held, width, *_SDWA_FIELDS[self["dst_sel"]], self["dst_unused"])
        if width != 16 or "LEGACY" in self.name:
            return held
        # gfx9 clears the other half, but only in the instructions that it has from gfx8.
        clears = gpu.isa == "cdna" and self.name.endswith(("_E32", "_E64"))
        return _part(held, 16, 16 * is_high, 16, _PAD if clears else _PRESERVE)


def _changed(operand, change):
    return Operand(operand.width, lambda wave: change(operand.read(wave)))


def _part(held, width, low, size, rest):
    """A destination of `width` bits that goes into `size` bits of a register."""

    def write(wave, data, lanes):
        data = integer("i" if rest == _SIGN_EXTEND else "u", size, data).data << low
        held.write(wave, data | held.read(wave) & ~(ones(size) << low) if rest == _PRESERVE else data, lanes)

    return Operand(width, lambda wave: held.read(wave) >> low & ones(width), write)


def _saturation(name):
    """Pseudocode for `clamp`."""
    match = re.match(r"V_(ADD|SUB|SUBREV)(?:_NC|_CO)?_([IU])(16|32)", name)
    if not match:
        raise MachineError("clamp")
    operation, kind, width = match[1], match[2].lower(), int(match[3])
    a, b = (f"64'I(S{n}.{kind}{width})" for n in range(2))
    exact = {"ADD": f"{a} + {b}", "SUB": f"{a} - {b}", "SUBREV": f"{b} - {a}"}[operation]
    low, high = (0, ones(width)) if kind == "u" else (-1 << width - 1, ones(width - 1))
    return f"n = {exact}; D0.{kind}{width} = n < {low}LL ? {low}LL : n > {high}LL ? {high}LL : n"


def _dual_step(gpu, instruction):
    halves, literal = [], getattr(instruction, "literal", None)
    for half in "xy":
        name = getattr(instruction, f"op{half}").name.replace("_DUAL", "")
        first, second, result = (
            getattr(instruction, f).offset for f in (f"src{half}0", f"vsrc{half}1", f"vdst{half}")
        )
        operands = {"S0": source(gpu, first, 32, "", literal), "S1": register(gpu, second, 32)}
        operands |= {
            "D0": register(gpu, result, 32),
            "VCC": lane_mask(gpu, VCC),
            "SIMM32": constant(literal or 0),
        }
        halves.append(Bound(gpu, routine(gpu.isa, text_named(gpu.isa, name)), operands))

    def step(wave):
        for bound, variables in [(bound, bound.compute(wave)) for bound in halves]:
            bound.commit(wave, variables, wave.active)

    return step


def _row_permute_step(fields, meaning):
    """The pseudocode omits what an inactive source gives, so it serves only to find the sources."""
    gpu, fetch_inactive, zero_fill = fields.gpu, fields["opsel"] & 1, bool(fields["opsel"] & 2)
    data, low, high = map(fields.source, range(3))
    result = register(gpu, fields["vdst"], 32)

    def step(wave):
        numbers = Vgprs(gpu.wave)
        numbers[0] = lane_numbers(gpu.wave)
        words = {"S1": low.read(wave), "S2": high.read(wave), "SRC0": 0, "VDST": 0, "WAVE32": gpu.wave == 32}
        variables = {name: Value("u", 32, word) for name, word in words.items()}
        meaning.run(Frame(variables | {"EXEC": Value("u", 64, ones(64))}, numbers))
        sources = np.array(numbers[0], int)
        served = reachable(wave, sources, fetch_inactive=fetch_inactive)
        result.write(wave, where(served, data.read(wave)[sources], 0), wave.active & (served | zero_fill))

    return step
