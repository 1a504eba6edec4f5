"""The oracle itself, on kernels whose results are known without it."""

import re
from pathlib import Path

import numpy as np
import pytest
from programs import needs

from machine import (
    GFX90A,
    GFX1100,
    GPUS,
    PROGRAMS,
    Launch,
    MachineError,
    OutOfFuelError,
    compile_module,
    run_block,
)

pytestmark = needs(*PROGRAMS)

on_each_gpu = pytest.mark.parametrize("gpu", GPUS, ids=str)


def run(gpu, body, words):
    """A thread for each word. It has its own as `%a`, at `%own`, and leaves `%r` there."""
    word = f"i{8 * words.itemsize}"
    text = f"""
@lds = internal addrspace(3) global [256 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) %words) {{
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr {word}, ptr addrspace(1) %words, i32 %x
  %a = load {word}, ptr addrspace(1) %own
  {body}
  store {word} %r, ptr addrspace(1) %own
  ret void
}}"""
    [result] = run_block(compile_module(text, gpu)["k"], [words], Launch((len(words), 1, 1)), fuel=5000)
    return result.tolist()


def numbers(count):
    return np.arange(100, 100 + count, dtype=np.uint32)


def test_it_shares_no_code_with_uniprove():
    files = Path(__file__).parent.glob("*.py")
    importers = {
        path.name for path in files if re.search(r"(?m)^\s*(from|import) uniprove", path.read_text())
    }
    assert importers == {"adapter.py", "test_mir_moves.py", "test_patches.py"}


@on_each_gpu
def test_waves_meet_at_a_barrier(gpu):
    body = """
      %mine = getelementptr i32, ptr addrspace(3) @lds, i32 %x
      store i32 %a, ptr addrspace(3) %mine
      fence syncscope("workgroup") release
      call void @llvm.amdgcn.s.barrier()
      fence syncscope("workgroup") acquire
      %mirror = sub i32 149, %x
      %theirs = getelementptr i32, ptr addrspace(3) @lds, i32 %mirror
      %r = load i32, ptr addrspace(3) %theirs"""
    assert run(gpu, body, numbers(150)) == numbers(150)[::-1].tolist()


@on_each_gpu
def test_each_lane_takes_its_turn_at_an_atomic(gpu):
    body = """
      %base = getelementptr i32, ptr addrspace(3) @lds, i32 5
      store i32 0, ptr addrspace(3) %base
      call void @llvm.amdgcn.s.barrier()
      %next = add i32 %x, 1
      %r = atomicrmw xchg ptr addrspace(3) %base, i32 %next monotonic"""
    assert run(gpu, body, numbers(70)) == list(range(70))


def _signed(number, width):
    return number - (number >> width - 1 << width)


ARITHMETIC = {
    "udiv {t} {a}, {b}": lambda a, b, width: a // b,
    "urem {t} {a}, {b}": lambda a, b, width: a % b,
    "mul {t} {a}, {b}": lambda a, b, width: a * b,
    "call {t} @llvm.usub.sat({t} {a}, {t} {b})": lambda a, b, width: max(a - b, 0),
    "call {t} @llvm.smax({t} {a}, {t} {b})": lambda a, b, width: max(_signed(a, width), _signed(b, width)),
    "call {t} @llvm.ctpop({t} {a})": lambda a, b, width: a.bit_count(),
    "call {t} @llvm.ctlz({t} {a}, i1 false)": lambda a, b, width: width - a.bit_length(),
    "ashr {t} {a}, 3": lambda a, b, width: _signed(a, width) >> 3,
}


@on_each_gpu
@pytest.mark.parametrize("width", [8, 16, 32, 64])
def test_integer_arithmetic(gpu, width):
    """Narrow types bring SDWA and 16-bit registers, and division brings floating point."""
    type_, half = f"i{width}", width // 2
    lines = [f"%high = lshr {type_} %a, {half}", f"%b = or {type_} %high, 1", f"%s0 = add {type_} 0, 0"]
    for n, template in enumerate(ARITHMETIC):
        lines += f"%v{n} = {template.format(t=type_, a='%a', b='%b')}", f"%t{n} = mul {type_} %s{n}, 3"
        lines.append(f"%s{n + 1} = xor {type_} %t{n}, %v{n}")
    lines.append(f"%r = add {type_} %s{len(ARITHMETIC)}, 0")

    def expected(a):
        total = 0
        for compute in ARITHMETIC.values():
            total = total * 3 ^ compute(a, a >> half | 1, width)
        return total % 2**width

    words = np.random.default_rng(width).integers(2**width, size=32, dtype=f"u{width // 8}")
    words[:3] = 0, 1, 2**width - 1
    assert run(gpu, "\n".join(lines), words) == list(map(expected, words.tolist()))


@pytest.mark.parametrize(
    ("flags", "from_lane_31"), [("i1 false, i1 false", 7), ("i1 false, i1 true", 0)], ids=["old", "zero"]
)
def test_permlanex16_with_an_inactive_source(flags, from_lane_31):
    # Every lane selects the last of the other row, and there is no lane 31.
    body = f"%r = call i32 @llvm.amdgcn.permlanex16(i32 7, i32 %a, i32 -1, i32 -1, {flags})"
    assert run(GFX1100, body, numbers(20)) == [from_lane_31] * 16 + [115] * 4


@on_each_gpu
def test_whole_wave_mode_runs_inactive_lanes(gpu):
    body = """
      %filled = call i32 @llvm.amdgcn.set.inactive(i32 %a, i32 7)
      %next = call i32 @llvm.amdgcn.update.dpp(i32 0, i32 %filled, i32 u0x101, i32 15, i32 15, i1 false)
      %r = call i32 @llvm.amdgcn.strict.wwm(i32 %next)"""
    assert run(gpu, body, numbers(3)) == [101, 102, 7]


@pytest.mark.parametrize(
    ("body", "error", "message"),
    [
        ("%r = call i32 @llvm.amdgcn.s.getreg(i32 6148)", MachineError, "s_getreg_b32"),
        ('%r = call i32 asm "v_mul_f32 $0, $1, $1 mul:2", "=v,v"(i32 %a)', MachineError, "output modifier"),
        (
            "%past = getelementptr i32, ptr addrspace(1) %own, i32 1\n%r = load i32, ptr addrspace(1) %past",
            MachineError,
            "outside every allocation",
        ),
        ('%r = call i32 asm sideeffect "s_branch -1", "=v"()', OutOfFuelError, "does not end"),
    ],
    ids=["instruction", "modifier", "address", "loop"],
)
def test_what_it_cannot_run_is_an_error(body, error, message):
    with pytest.raises(error, match=message):
        run(GFX90A, body, numbers(4))
