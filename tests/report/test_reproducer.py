import re
import subprocess
from pathlib import Path

import pytest
from programs import needs

from uniprove import InputError, Source
from uniprove.frontend.spec import read_specs
from uniprove.report.reproducer import reproducer_program, runtime_for
from uniprove.results import Counterexample, Lane

[SPEC] = read_specs(
    Source(
        "spec.yaml",
        """
block: 256
args: {n: int, scales: const int*, unused: const float*}
varying: {key: short}
code: |
  int tid = hipBlockIdx_x * blockDim.x + get_local_id(0);  // negative, in a large enough grid
  uint spare = n;
claims:
  - uniform: scales[tid / warpSize] * key // a comment
    when: tid < n
""",
    )
)
LANES = (Lane(0, (32, 0, 0), -14, {"key": -2}), Lane(1, (33, 0, 0), 27, {"key": 3}))
MEMORY = {"scales[-67108863]": 7, "scales[-67108862]": 9}
EXAMPLE = Counterexample(
    32, (256, 1, 1), (2**23 + 1, 1, 1), (2**23, 0, 0), 1, 3, {"n": -1}, LANES, memory=MEMORY
)


def clang(folder, name, program, *flags):
    runtime = runtime_for(name)
    header = folder / runtime.header
    header.parent.mkdir(exist_ok=True)
    header.write_text(f'#include "{Path(__file__).with_name("mock_runtime.h")}"\nRUNTIME({runtime.prefix})\n')
    (folder / name).write_text(program)
    done = subprocess.run(["clang++-22", "-I.", *flags, name], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@needs("clang++-22")
@pytest.mark.parametrize(("name", "gpu"), [("repro.hip", "gfx1100"), ("repro.cu", "sm_70")])
def test_both_sides_of_it_compile(tmp_path, name, gpu):
    program = reproducer_program(SPEC, EXAMPLE, runtime_for(name))
    clang(tmp_path, name, program, "-fsyntax-only", "-nogpuinc", "-nogpulib", f"--offload-arch={gpu}")


@needs("clang++-22", "ld")
def test_run_on_the_host_it_prints_the_two_lanes(tmp_path):
    program = reproducer_program(SPEC, EXAMPLE, runtime_for("repro.cpp"))
    program = re.sub(r"(\w+)<<<(.*)>>>", r"LAUNCH(\2) \1", program)
    clang(tmp_path, "repro.cpp", program, "-fwrapv", "-DWAVE=32", "-o", "repro")
    done = subprocess.run([tmp_path / "repro"], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == [
        "lane 0, threadIdx (32, 0, 0): -14 (predicted: -14)",
        "lane 1, threadIdx (33, 0, 0): 27 (predicted: 27)",
    ]


def test_the_suffix_must_name_a_runtime():
    with pytest.raises(InputError, match=r"\.hip"):
        runtime_for("repro.txt")
