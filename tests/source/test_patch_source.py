"""Diffs of source: what is edited, what is left and why, and that `git apply` takes the result."""

import json
import subprocess
from pathlib import Path

import pytest
from programs import needs

import uniprove
from uniprove.cli import main

pytestmark = needs("clang-22", "git")

GFX90A = uniprove.Facts(mcpu="gfx90a")
KERNELS = """\
#include <hip/hip_runtime.h>
__host__ __device__ inline int tile_of(int id, int width) { return id / width; }
__global__ void scale(const float *gain, const float *in, float *out, int count) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  int wave = id / warpSize;  // r\xe9sum\xe9
  if (id < count) out[id] = gain[wave] * in[id];
}
__global__ void shared(const float *__restrict__ gain, float *out) {
  out[threadIdx.x] = gain[tile_of(threadIdx.x, 64)] + gain[256 + tile_of(threadIdx.x, 8)];
}
__global__ void wide(const float *__restrict__ gain, float *out, unsigned long first) {
  unsigned long row = (first * 64 + threadIdx.x) / 64;
  out[threadIdx.x] = gain[row];
}
template <int WIDTH> __global__ void instances(const float *__restrict__ gain, float *out) {
  out[threadIdx.x] = gain[threadIdx.y];
}
__global__ void unrolled(const float *__restrict__ gain, float *out) {
#pragma unroll
  for (int shift = 6; shift > 4; shift--) out[threadIdx.x] += gain[threadIdx.x >> shift];
}
void run(float *p, int count) {
  scale<<<(count + 255) / 256, 256>>>(p, p, p, count);
  shared<<<1, 256>>>(p, p);
  wide<<<1, 256>>>(p, p, count);
  instances<16><<<1, dim3(16, 4)>>>(p, p);
  instances<64><<<1, dim3(64, 4)>>>(p, p);
  unrolled<<<1, 256>>>(p, p);
}
"""
LOOKUP = "(const int *__restrict__ table, int *out) {\n  out[threadIdx.x] = table[threadIdx.x / %d];\n}\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def patched(file, **options):
    report = uniprove.patch(file, source=True, **{"facts": GFX90A, **options})
    assert not report.errors
    [result] = report.results
    return result.diff, " ".join(note for kernel in result.kernels for note in kernel.notes)


def apply(diff):
    subprocess.run(["git", "apply", "-"], input=diff, check=True, capture_output=True)


def test_a_file_is_patched_once_and_then_serves_cuda_too(capfdbinary):
    path = Path("a é.hip")
    path.write_bytes(b"\xef\xbb\xbf" + KERNELS.replace("\n", "\r\n").encode("latin-1"))
    assert main(["patch", "--source", str(path), "--mcpu", "gfx90a", "--jobs", "0"]) == 0
    diff, report = capfdbinary.readouterr()
    apply(diff)
    data = path.read_bytes()
    text = data.decode("latin-1")
    assert data.startswith(b"\xef\xbb\xbf#include") and text.count("\n") == text.count("\r\n")
    comment = "  // Uniform if blockDim is 256x1x1 and gridDim.x <= 8388607 (proved for gfx90a).\r\n"
    assert f"{comment}  int wave = WAVE_UNIFORM(id / warpSize);  // r\xe9sum\xe9" in text
    assert "gain[WAVE_UNIFORM(tile_of(threadIdx.x, 64))] + gain[256 + tile_of(threadIdx.x, 8)]" in text
    assert "row = WAVE_UNIFORM_64((first * 64 + threadIdx.x) / 64);" in text
    assert all(
        left in text for left in ("{ return id / width; }", "gain[threadIdx.y]", "gain[threadIdx.x >> shift]")
    )
    assert b"not proved uniform in instances<16>" in report and b"not proved uniform in unrolled" in report
    assert b"other files could launch it" in b" ".join(report.split())

    assert patched(path)[0] == ""
    assert uniprove.analyze(path, facts=GFX90A, host_launches=True, strict=True).exit_code == 0
    path.write_bytes(data.replace(b"#include <hip/hip_runtime.h>", b""))
    assert not uniprove.analyze(path, facts=uniprove.Facts(mcpu="sm_80"), functions="wide").errors


def test_an_edit_must_be_right_on_every_gpu():
    Path("k.hip").write_text(f"__global__ void k{LOOKUP % 32}void run() {{ k<<<1, 256>>>(0, 0); }}")
    assert "proved for gfx1100" in patched("k.hip", facts=uniprove.Facts(mcpu="gfx1100"))[0]
    diff, notes = patched("k.hip", facts=uniprove.Facts(), clang_flags=["--offload-arch=gfx1100,gfx90a"])
    assert diff == "" and "not proved uniform in k on gfx90a" in notes


def test_the_proof_drops_what_is_wrong_on_the_other_wave_size():
    kernel = (LOOKUP % 0).replace("/ 0", "/ (warpSize == 64 ? 64 : 16)")
    Path("k.hip").write_text(f"__global__ void k{kernel}void run() {{ k<<<1, 256>>>(0, 0); }}")
    diff, notes = patched("k.hip", facts=uniprove.Facts())
    assert diff == "" and "dropped: in k on gfx1100, verify finds a counterexample" in notes


def test_headers_and_their_kernels_need_the_whole_build():
    Path("k.h").write_text(
        f"#pragma once\n__global__ void k(const int *, int *);\nstatic __global__ void own{LOOKUP % 64}"
    )
    launches = "void run() { k<<<1, 256>>>(0, 0); own<<<1, 256>>>(0, 0); }"
    Path("a.hip").write_text(
        f'#include "k.h"\n__global__ void k{(LOOKUP % 1).replace("x / 1", "y")}{launches}'
    )
    diff, notes = patched("a.hip", everything=True)
    assert diff == "" and "a header names it" in notes and "it is in a header" in notes

    Path("b.hip").write_text('#include "k.h"\nvoid other() { k<<<1, dim3(16, 4)>>>(0, 0); }')
    entries = [{"directory": ".", "file": name, "command": f"hipcc -c {name}"} for name in ("a.hip", "b.hip")]
    Path("compile_commands.json").write_text(json.dumps(entries))
    assert "system header" in patched("compile_commands.json", clang_flags=["-isystem", "."])[1]
    apply(patched("compile_commands.json")[0].encode())
    assert "WAVE_UNIFORM(threadIdx.x / 64)" in Path("k.h").read_text()
    assert "WAVE_UNIFORM" not in Path("a.hip").read_text()


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("k.ll", {}, "takes a HIP or CUDA file"),
        ("k.cl", {}, "takes a HIP or CUDA file"),
        ("k.cu", {}, "name one with --mcpu"),
        ("k.hip", {"output": "out.ll"}, "`-o` is for a patch of IR"),
        ("missing.hip", {}, "No such file"),
    ],
)
def test_bad_input(name, options, cause):
    Path(name.replace("missing", "k")).write_text("")
    report = uniprove.patch(name, source=True, **options)
    assert report.exit_code == 2 and cause.lower() in report.errors[0].cause.lower() and not report.results
