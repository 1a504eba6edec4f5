"""Runs `ptx_cases.py` on an NVIDIA GPU of sm_90 or later, and writes `recorded.txt`. It needs CuPy.

No test runs this. After adding a case: `cd tests && python -m assembly.record`.
"""

import re

import cupy
import numpy as np
from assembly.ptx_cases import CASES, RECORDED, WARPS, WIDTHS

_TYPES = {16: "unsigned short", 32: "unsigned", 64: "unsigned long long"}


def _kernel(case, name):
    result, *codes = case.codes
    text = re.sub(r"%(?=[a-z])", "%%", case.text)
    inputs = (f'"{code}"(({_TYPES[WIDTHS[code]]})in[{n * WARPS * 32} + i])' for n, code in enumerate(codes))
    return f"""extern "C" __global__ void {name}(const unsigned long long *in, unsigned long long *out) {{
      unsigned i = blockIdx.x * 32 + threadIdx.x;
      {_TYPES[WIDTHS[result]]} result;
      asm volatile("{text}" : "={result}"(result) : {", ".join(inputs)});
      out[i] = result;
    }}
    """


def results():
    """For each case, by warp and lane."""
    module = cupy.RawModule(code="".join(_kernel(case, f"k{n}") for n, case in enumerate(CASES)))
    for n, case in enumerate(CASES):
        out = cupy.zeros((WARPS, 32), np.uint64)
        module.get_function(f"k{n}")((WARPS,), (32,), (cupy.asarray(case.inputs), out))
        yield out.get()


if __name__ == "__main__":
    gpu = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    cuda = ".".join(map(str, cupy.cuda.nvrtc.getVersion()))
    lines = (f"{case.digest(found)} {case.text}\n" for case, found in zip(CASES, results(), strict=True))
    RECORDED.write_text(f"# Digests of the results on an {gpu}, with CUDA {cuda}.\n{''.join(lines)}")
