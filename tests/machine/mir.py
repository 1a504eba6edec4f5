"""Kernels in machine IR, `k(out, table, n)`, and what their machine code stores."""

import re
import subprocess
from functools import cache

import numpy as np

from machine import Launch, compile_module, run_block

# From here on llc only allocates registers and lowers control flow, so it runs the code as it is written.
_AS_WRITTEN = ("-x=mir", "-O1", "-start-before=detect-dead-lanes")
_STUB = """
@lds = addrspace(3) global [512 x i32] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %table, i32 %n) #0 {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile i32 %id, ptr addrspace(1) %out
  store volatile i32 %id, ptr addrspace(3) @lds
  ret void
}}
attributes #0 = {{ {attributes} "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z"
  "amdgpu-no-implicitarg-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-agpr-alloc"="0"
  "uniform-work-group-size"="true" }}
"""
_START = """\
  bb.0:
    liveins: $vgpr0, {segment}
    %id:vgpr_32 = COPY $vgpr0
    %segment:sgpr_64 = COPY {segment}
    %out:sreg_64_xexec_xnull = S_LOAD_DWORDX2_IMM %segment, 0, 0
    %table:sreg_64_xexec_xnull = S_LOAD_DWORDX2_IMM %segment, 8, 0
    %n:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM %segment, 16, 0
    %at:vgpr_32 = V_LSHLREV_B32_e64 2, %id, implicit $exec
"""


@cache
def _heading(gpu):
    """What llc itself writes above the body of such a kernel."""
    command = [
        "llc-22",
        "-mtriple=amdgcn-amd-amdhsa",
        "-stop-after=finalize-isel",
        "-simplify-mir",
        "-o",
        "-",
    ]
    stub = _STUB.format(attributes=gpu.attributes)
    text = subprocess.run(command, input=stub, capture_output=True, text=True, check=True).stdout
    return re.sub(
        r"^(registers|liveins):\n(  .*\n)*", "", text.partition("\nbody:")[0] + "\n", flags=re.MULTILINE
    )


def _accessed(line):
    """With no memory operand, llc would take an access for an atomic."""
    found = re.search(r"\b(GLOBAL|DS)_(LOAD|READ)?", line)
    return (
        f" :: ({'load' if found[2] else 'store'} (s32), addrspace {1 if found[1] == 'GLOBAL' else 3})"
        if found
        else ""
    )


def kernel(gpu, lines):
    """They follow code that defines `%out`, `%table`, `%n`, `%id`, and `%at`, which is 4 times that."""
    segment = re.search(r"kernargSegmentPtr: *\{ reg: '(.*?)'", heading := _heading(gpu))[1]
    body = "".join(f"{'  ' if line.startswith('bb.') else '    '}{line}{_accessed(line)}\n" for line in lines)
    return f"{heading}body: |\n{_START.format(segment=segment)}{body}    S_ENDPGM 0\n...\n"


def compiled(text, gpu):
    return compile_module(text, gpu, _AS_WRITTEN)["k"]


def machine_stores(code, threads, inputs, number, size):
    arguments = [np.zeros(size, np.uint32), inputs, np.uint32(number)]
    return run_block(code, arguments, Launch(shape=(threads, 1, 1)))[0]


def vector_class(gpu, bits):
    return "vgpr_32" if bits == 32 else f"vreg_{bits}{'_align2' * (gpu.cpu == 'gfx90a')}"


def mask_class(gpu):
    return "sreg_64_xexec" if gpu.wave == 64 else "sreg_32_xm0_xexec"
