"""The audit of real code, and how it is reported."""

from pathlib import Path

import pytest
from programs import needs

import uniprove
from uniprove.frontend.demangle import demangle, fitting

HEADER = """\
#define FIRST __builtin_amdgcn_readfirstlane
__device__ inline int plain(int x) { return FIRST(x); }
__device__ inline int meant(int x) { return FIRST(x); }  // uniprove: allow
"""
KERNELS = """\
#include "first.h"
__global__ void chase(const int *next, int *out, int n) {
  for (int j = 0; j < n; j++)
    for (int p = FIRST(next[threadIdx.x / 64 * n + j]); p > 0; p = FIRST(next[p])) {
      out[p * 256 + threadIdx.x] += 1;
      __syncthreads();
    }
}
__global__ void broadcasts(int *out) {
  out[threadIdx.x] = plain(out[threadIdx.x]);  // uniprove: allow(barrier)
  out[threadIdx.x + 256] = meant(out[threadIdx.x + 256]);
  out[threadIdx.x + 512] = plain(out[threadIdx.x + 512]);  /* uniprove: allow(readfirstlane) */
}
"""


@needs("clang-22")
def test_the_audit_names_the_users_line_and_heeds_a_comment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("first.h").write_text(HEADER)
    Path("k.hip").write_text(KERNELS)
    chase, broadcasts = uniprove.analyze("k.hip", facts=uniprove.Facts(block="256")).results
    assert {read.verdict for read in chase.lane_reads} == {"safe"}
    found = [(read.site.source.file, read.site.source.line, read.allowed) for read in broadcasts.lane_reads]
    assert found == [("k.hip", 10, False), ("k.hip", 11, True), ("k.hip", 12, True)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("_Z4fillIDF16_EvPT_", "void fill<_Float16>(_Float16*)"),
        ("_Z1fPDF16bS_DF16_", "f(__bf16*, __bf16*, _Float16)"),
    ],
)
def test_short_floats_are_demangled(name, expected):
    assert demangle(name) == expected


def test_a_long_name_keeps_both_ends():
    name = fitting(f"_Z6kernelI{'Li1000E' * 40}Li7EEvPf")
    assert len(name) == 80 and name.startswith("kernel<1000, ") and name.endswith(", 7>")
    assert fitting(f"_ZN5space6kernelI{'Li1000E' * 2000}EEvPf") == "space::kernel<...>"
