"""Each opcode that the lift computes must give the bits that its machine code does."""

import re

import numpy as np
import pytest
from programs import needs

from machine import GFX90A, GFX1100, PROGRAMS, adapter, mir

pytestmark = needs(*PROGRAMS)

ABSENT = {
    GFX90A: r".*_gfx11_.*|V_(MINMAX|MAXMIN|XOR3)_.*",
    GFX1100: r"V_MAD_.64_.32_e64|V_(ADD|SUB|SUBREV)_CO_U32_e32",
}

CORNERS = [0, 1, 2, 7, 31, 32, 33, 63, 0x7FFFFF, 0x800000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF]
CORNERS += [0x80005, 0x200004, 0x3F800000, 0xBFC00000, 0x40200000, 0x4F800000, 0xCF000001, 0x7F800000]
ROW = 64  # dwords: one for each lane


class Listing:
    """A kernel that runs instructions on six inputs, and stores each result in a row of its own."""

    def __init__(self, gpu):
        self.gpu, self.lines, self.rows, self.count = gpu, [], [], 0
        self.vcc = "$vcc" if gpu.wave == 64 else "$vcc_lo"
        for n in range(6):
            self.add(
                f"%vw{n}:vgpr_32 = GLOBAL_LOAD_DWORD_SADDR %table, %at, {4 * ROW * n}, 0, implicit $exec"
            )
            self.add(f"%sw{n}:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM %table, {4 * ROW * n}, 0")
        for unit, kind in (("v", mir.vector_class(gpu, 64)), ("s", "sreg_64")):
            for n in range(3):
                parts = f"%{unit}w{n}, %subreg.sub0, %{unit}w{n + 3}, %subreg.sub1"
                self.add(f"%{unit}d{n}:{kind} = REG_SEQUENCE {parts}")
        self.add(f"%mask:{mir.mask_class(gpu)} = V_CMP_LT_U32_e64 %vw4, %vw5, implicit $exec")

    def add(self, line):
        self.lines.append(line)

    def fresh(self):
        self.count += 1
        return f"%r{self.count}"

    def define(self, kind, text):
        self.add(f"{(name := self.fresh())}:{kind} = {text}")
        return name

    def address(self, label):
        self.rows.append(label)
        offset = self.define("vgpr_32", f"V_MOV_B32_e32 {4 * ROW * (len(self.rows) - 1)}, implicit $exec")
        return self.define("vgpr_32", f"V_OR_B32_e64 {offset}, %at, implicit $exec")

    def store(self, label, register, letter="w"):
        if letter == "c":
            register = self.define("sreg_32", "S_CSELECT_B32 1, 0, implicit $scc")
        elif letter == "m":
            mask = self.define(mir.mask_class(self.gpu), f"COPY {register}")
            register = self.define("vgpr_32", f"V_CNDMASK_B32_e64 0, 0, 0, 1, {mask}, implicit $exec")
        for part in (".sub0", ".sub1") if letter == "d" else ("",):
            word = self.define("vgpr_32", f"COPY {register}{part}")
            self.add(f"GLOBAL_STORE_DWORD_SADDR {self.address(label)}, {word}, %out, 0, 0, implicit $exec")

    def run(self, opcode, sources, results, ambient=()):
        unit, is_short = opcode[0].lower(), opcode.endswith("_e32")
        operands, implicit, values = [], [*ambient, *["implicit $exec"] * (unit == "v")], iter(range(3))
        for letter in sources:
            if letter == "c":
                self.add("S_CMP_LT_U32 %sw4, %sw5, implicit-def $scc")
                implicit.append("implicit $scc")
            elif letter == "m" and is_short:
                self.add(f"{self.vcc} = COPY %mask")
                implicit.insert(0, "implicit $vcc")
            elif opcode == "S_MOV_B64_IMM_PSEUDO":
                operands.append("-81985529216486896")
            else:
                operands.append(
                    f"%{unit}{letter}{next(values)}" if letter in "wd" else letter.replace("m", "%mask")
                )
        defined, stored = [], []
        for letter in results:
            if letter == "c" or (letter == "?" and unit == "s"):
                implicit.insert(0, "implicit-def $scc")
                name = "$scc"
            elif letter == "m" and is_short:
                implicit.insert(0, "implicit-def $vcc")
                name = self.vcc
            else:
                name, bits = self.fresh(), 32 if letter == "w" else 64
                kind = mir.vector_class(self.gpu, bits) if unit == "v" else f"sreg_{bits}"
                clobbers = "early-clobber " * ("gfx11" in opcode and letter == "d")
                defined.append(f"{clobbers}{name}:{kind if letter in 'wd' else mir.mask_class(self.gpu)}")
            stored.append((name, letter))
        self.add(f"{', '.join(defined)}{' = ' * bool(defined)}{opcode} {', '.join([*operands, *implicit])}")
        for name, letter in reversed(stored):
            if letter != "?":
                self.store(opcode, name, letter)

    def mismatches(self, runs):
        text, size = mir.kernel(self.gpu, self.lines), ROW * len(self.rows)
        code, wrong, checked = mir.compiled(text, self.gpu), set(), set()
        for seed in range(runs):
            random = np.random.default_rng(seed)
            noise = random.integers(0, 1 << 32, 8 * ROW)
            inputs = np.where(random.random(8 * ROW) < 0.6, random.choice(CORNERS, 8 * ROW), noise).astype(
                np.uint32
            )
            case = self.gpu.wave - seed, inputs, 0, size
            lifted, is_sure = adapter.lifted_stores(text, *case)
            wrong |= {
                self.rows[n // ROW]
                for n in np.flatnonzero((lifted != mir.machine_stores(code, *case)) & is_sure)
            }
            checked |= {self.rows[n // ROW] for n in np.flatnonzero(is_sure) if n % ROW < case[0]}
        return sorted(wrong | set(self.rows) - checked)


def has(gpu, opcode):
    return not re.fullmatch(ABSENT[gpu], opcode)


@pytest.mark.parametrize(("unit", "runs"), [("V", 1), ("S", 4)])
@pytest.mark.parametrize("gpu", ABSENT, ids=str)
def test_exact_opcodes(gpu, unit, runs):
    listing = Listing(gpu)
    for opcode, (sources, results) in adapter.exact_opcodes().items():
        if opcode[0] == unit and has(gpu, opcode):
            listing.run(opcode, sources, results)
    assert listing.mismatches(runs) == []


def test_some_gpu_has_each_exact_opcode():
    assert [it for it in adapter.exact_opcodes() if not any(has(gpu, it) for gpu in ABSENT)] == []


def test_float_opcodes():
    listing, mode = Listing(GFX1100), ["implicit $mode"]
    for n, (stem, sources) in enumerate(adapter.float_opcodes().items()):
        is_test = stem.startswith("CMP")
        modified = "".join(f"{(n + k) % 4}w" if letter == "f" else "w" for k, letter in enumerate(sources))
        listing.run(f"V_{stem}_e64", modified + ("0" if is_test else "00"), "m" if is_test else "w", mode)
        listing.run(f"V_{stem}_e32", "w" * len(sources), "m" if is_test else "w", mode)
    assert listing.mismatches(1) == []


def test_packed_floats():
    listing, mode = Listing(GFX90A), ["implicit $mode"]
    for opcode, sources in (("V_PK_ADD_F32", "8d0d"), ("V_PK_MUL_F32", "4d8d")):
        listing.run(opcode, sources + "00000", "d", mode)
    assert listing.mismatches(1) == []


@pytest.mark.parametrize("gpu", ABSENT, ids=str)
def test_loads_and_stores(gpu):
    listing, end = Listing(gpu), "0, implicit $exec"
    pair, quad = mir.vector_class(gpu, 64), mir.vector_class(gpu, 128)
    for size in ("UBYTE", "SBYTE", "USHORT", "SSHORT"):
        listing.store(size, listing.define("vgpr_32", f"GLOBAL_LOAD_{size}_SADDR %table, %at, 6, {end}"))
    for size in ("BYTE", "SHORT"):
        listing.add(f"GLOBAL_STORE_{size}_SADDR {listing.address(size)}, %vw1, %out, 2, {end}")
    base = listing.define(pair, "COPY %table")
    listing.store("X4", listing.define(quad, f"GLOBAL_LOAD_DWORDX4 {base}, 20, {end}") + ".sub3")
    scalar_load = "S_LOAD_DWORDX4_IMM %table, 24, 0 :: (invariant load (s128), addrspace 1)"
    listing.store("S_LOAD", listing.define("sgpr_128", scalar_load) + ".sub2")
    own = listing.define("vgpr_32", "V_LSHLREV_B32_e64 5, %id, implicit $exec")
    listing.add(f"DS_WRITE2_B64_gfx9 {own}, %vd0, %vd1, 2, 0, {end}")
    listing.add(f"DS_WRITE_B64_gfx9 {own}, %vd2, 8, {end}")
    listing.add(f"DS_WRITE_B8_D16_HI {own}, %vw3, 9, {end}")
    listing.store("DS_READ2", listing.define(pair, f"DS_READ2_B32_gfx9 {own}, 5, 2, {end}"), "d")
    listing.store("DS_READ_I16", listing.define("vgpr_32", f"DS_READ_I16_gfx9 {own}, 6, {end}"))
    assert listing.mismatches(1) == []
