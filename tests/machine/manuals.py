"""AMD's encodings and pseudocode, as tinygrad has them, and the few places where we depart from them."""

import importlib
import re
from functools import cache

from tinygrad.renderer.amd import decode_inst
from tinygrad.runtime.autogen.amd.rdna3.ins import MUBUF

from machine.errors import MachineError
from machine.pseudocode import Routine

LONGEST = 12  # bytes in an instruction

# tinygrad's CDNA is gfx950, which has lost gfx90a's unfused multiply-adds, and reuses some of their opcodes.
# Each is decoded as its fused twin: a mask for the format and opcode, their bits, and the twin's.
_UNFUSED = (
    (0xFE00_0000, 0x16 << 25, 0x3B << 25),  # v_mac_f32_e32
    (0xFE00_0000, 0x17 << 25, 0x17 << 25),  # v_madmk_f32
    (0xFE00_0000, 0x18 << 25, 0x18 << 25),  # v_madak_f32
    (0xFFFF_0000, 0xD116_0000, 0xD13B_0000),  # v_mac_f32_e64
    (0xFFFF_0000, 0xD1C1_0000, 0xD1CB_0000),  # v_mad_f32
)


def decode(isa, code):
    """The instruction that some bytes begin with, and its pseudocode, which is empty if there is none."""
    word = int.from_bytes(code[:4], "little")
    twins = [word & ~mask | twin for mask, own, twin in _UNFUSED if isa == "cdna" and word & mask == own]
    try:
        if isa == "rdna3" and word >> 26 == MUBUF.encoding.default:  # which the decoder does not try
            return MUBUF.from_bytes(code), ""
        instruction = decode_inst((twins[0] if twins else word).to_bytes(4, "little") + code[4:], isa)
    except ValueError:
        raise MachineError(f"no instruction begins with {word:#010x}") from None
    text = _texts(isa).get(instruction.op_name, "") if hasattr(instruction, "op") else ""
    return instruction, re.sub(r"fma\((.*), (.*), (.*)\)", r"\1 * \2 + \3", text) if twins else text


def text_named(isa, name):
    texts = _texts(isa)
    return texts.get(name) or texts.get(f"{name}_E32") or texts.get(f"{name}_E64", "")


@cache
def routine(isa, text):
    if not text:
        raise MachineError("it has no pseudocode")
    return Routine(text, lambda name: routine(isa, text_named(isa, name)))


@cache
def _texts(isa):
    manual = importlib.import_module(f"tinygrad.runtime.autogen.amd.{isa}.str_pcode").PCODE
    return {opcode.name: _amended(text) for opcode, text in manual.items()}


def _amended(text):
    # Addresses are worked out before the pseudocode runs.
    text = re.sub(r"Calc\w+Addr\(.*\)", "ADDR", text)
    # Kernels run in IEEE mode: the launch checks that.
    text = text.replace("WAVE_MODE.IEEE", "1")
    # RDNA3's permutes, as printed, reach only lanes 0 to 31. LLVM has each half of a wave64 keep to itself.
    return re.sub(r"(_lane = .* / 4 % 32);", r"\1 + (i & 32);", text)
