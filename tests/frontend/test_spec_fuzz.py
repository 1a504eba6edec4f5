"""Damaged specs are lowered or refused with a place; nothing else may happen.

UNIPROVE_FUZZ and UNIPROVE_SEED set the number of specs and the seed.
"""

import os
import random
import re

import llvmlite.binding as llvm

from uniprove.errors import InputError, Source
from uniprove.frontend.spec import read_specs
from uniprove.frontend.spec.kernel import spec_kernels
from uniprove.frontend.spec.launch_file import read_launch_file

ROUNDS = int(os.environ.get("UNIPROVE_FUZZ", "600"))
SEED = int(os.environ.get("UNIPROVE_SEED", "0"))

SPEC = """\
version: 1
wave: 64
blocks: [[64, 4]]
args: {n: int, p: const int*, f: const float*}
varying: {key: bool}
assume:
  - gridDim.x <= 65535 && n / 2 > 0
code: |
  int tid = blockIdx.x * blockDim.x + threadIdx.x, w{0};
  if (tid >= n) return; else if (key) { w += (uint)-tid % 3; } else w++;
  auto s = static_cast<short>(min(tid, 'a')) << sizeof(int); float g = f[s];
claims:
  - uniform: "n ? p[tid / warpSize] : *p"
    when: &guard w < n || get_local_id(0) >> n
  - {divergent: g, when: *guard}
"""
LAUNCH_FILE = "version: 1\nkernels:\n- kernel: '*'\n  block: 64x4\n  target: gfx90a\n  assume: [n > 0]\n"
PIECES = [
    *re.findall(r"\w+|\S", SPEC),
    *(
        "\n",
        "\t",
        "\r",
        "\n---\n",
        "%YAML 9.1\n",
        "\\",
        "\\U99999999",
        "\\ud800",
        "\x07",
        "\u2028",
        "é",
        "٣",
        "#",
    ),
    *(
        "0",
        "-1",
        "9" * 5000,
        "1.5",
        "true",
        "::",
        "std::",
        "[]",
        "()",
        "{}",
        "/*",
        "//",
        "--",
        "...",
        "~",
        "!",
    ),
    *("unsigned", "const", "double", "std::numeric_limits<int>", "max", "abs", "__popc", "any", "null"),
]


def damaged(rng, text):
    pieces = re.findall(r"\w+|\s+|.", text)
    for _ in range(rng.choice([1, 1, 2, 3])):
        at = rng.randrange(len(pieces))
        pieces[at : at + rng.choice([0, 1, 1, 3])] = rng.choices(PIECES, k=rng.choice([0, 1, 1, 2]))
    return "".join(pieces)


def lower_and_verify(source):
    for spec in read_specs(source):
        llvm.parse_assembly(spec_kernels(spec).text).verify()


def test_damaged_files():
    rng, accepted = random.Random(SEED), 0
    for _ in range(ROUNDS):
        for original, reader in ((SPEC, lower_and_verify), (LAUNCH_FILE, read_launch_file)):
            source = Source("fuzz.yaml", damaged(rng, original))
            try:
                reader(source)
                accepted += reader is lower_and_verify
            except InputError as error:
                assert error.place and error.place.file == "fuzz.yaml", source.text
            except Exception as error:
                error.add_note(source.text)
                raise
    assert ROUNDS // 50 < accepted < ROUNDS // 2
