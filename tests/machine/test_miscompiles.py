"""Reproducers of reports/miscompiles.md, compiled before and after their pass, and then run."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from programs import needs

from machine import GFX90A, GFX1100_WAVE64, PLAIN, PROGRAMS, Launch, compile_module, run_block

pytestmark = needs(*PROGRAMS)

REPRODUCERS = Path(__file__).parents[2] / "reports" / "miscompiles"

# For a reproducer that is no kernel: each thread stores what the call gives it.
CALLER = """
define amdgpu_kernel void @caller(ptr addrspace(1) %out, i32 %n) #0 {{
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %r = call i32 {call} alwaysinline
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %r, ptr addrspace(1) %own
  ret void
}}"""
EDGE_GROUP = Launch((64, 4, 1), remainder=(40, 0, 0), block=(1, 0, 0))


def opt(text, passes):
    command = ["opt-22", "-S", f"-passes={passes}"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("name", "call", "gpu", "launch", "word", "right", "wrong"),
    [
        ("fcmp-of-denormal", "", GFX90A, Launch((3, 1, 1)), 0, 0, 0b111),
        ("edge-group", "", GFX90A, EDGE_GROUP, 64, 0, 1),
        ("hoisted-shared-arm", "", GFX90A, Launch((3, 1, 1)), 1, 1, 77),
        ("sunk-ballots", "", GFX90A, Launch((3, 1, 1)), 0, 0b001, 0b111),
        ("select-under-wwm", "", GFX90A, Launch((1, 1, 1)), 0, 1, 2),
        ("bpermute-in-halves", "@k(i32 %x)", GFX1100_WAVE64, Launch((64, 1, 1)), 8, 8, 40),
        ("loop-exit-phi", "@k(i32 %x, i32 inreg %n)", GFX90A, Launch((2, 1, 1)), 1, 1, 0),
    ],
)
def test_the_pass_changes_what_is_stored(name, call, gpu, launch, word, right, wrong):
    def stored(text):
        # At -O1 llc's own structuriser meets the shared arm; at -O3 an earlier pass has taken it away.
        flags = ("-O3",) if name == "hoisted-shared-arm" else PLAIN
        kernels = compile_module(opt(text, "always-inline"), gpu, flags)
        arguments = [np.full(256, 99, np.uint32), np.uint32(0)][: 2 if call else 1]
        return run_block(kernels["caller" if call else "k"], arguments, launch)[0][word]

    text = (REPRODUCERS / f"{name}.ll").read_text() + CALLER.format(call=call) * bool(call)
    assert (stored(text), stored(opt(text, re.search(r"-passes=(\S+)", text)[1]))) == (right, wrong)
