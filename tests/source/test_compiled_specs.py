"""Specs that clang compiles: pasted code, and claims about a line of a file."""

from pathlib import Path

import pytest
from programs import needs

import uniprove

pytestmark = needs("clang-22")

PASTED = """\
block: 64x4
wave: 64
args: {n: unsigned, cells: const float*}
varying: {key: int}
assume: [n < 8]
code: |
  #define LANES 64
  using index_t = long;
  template <int Width> __device__ __forceinline__ index_t row_of(int id) { return id / Width; }
  extern __shared__ float stage[];
  const auto flat = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
  const float *line = cells + row_of<LANES>(flat) * n;
claims:
  - uniform: line[3]
  - divergent: row_of<16>(flat)
  - {uniform: threadIdx.x / 8, when: threadIdx.x < n}
  - divergent: key
"""
FILE = """\
template <int WIDTH> __global__ void rows(int *out) {
  int row = threadIdx.x / WIDTH, wave = threadIdx.x / WAVE, i = 0;
  if (row == 1)
    out[0] = row;
  else
    out[1] = row;
#pragma unroll 1
  for (; i < threadIdx.x; i++) {
    out[i] = wave;
  }
}
template __global__ void rows<64>(int *);
template __global__ void rows<16>(int *);
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my specs").mkdir()
    Path("my specs/é.hip").write_bytes(FILE.replace("\n", "\r\n").encode("utf-8-sig"))


def prove(text):
    Path("my specs/spec.yaml").write_text(text)
    return uniprove.prove("my specs/spec.yaml")


def about_file(*claims):
    listed = "".join(f"\n  - {{{claim}}}" for claim in claims)
    return prove(f"source: é.hip\nflags: [-DWAVE=64]\ntarget: gfx90a\nblock: 256\nclaims:{listed}\n")


def test_pasted_code():
    report = prove(PASTED.replace("\n", "\r\n"))
    assert [result.verdict for result in report.results] == ["uniform", "divergent"] * 2, report.errors


def test_a_claim_is_about_every_instance_at_its_line():
    report = about_file(
        "divergent: row, line: 3",
        "uniform: row, line: 4",
        "uniform: wave, line: 8",
        "uniform: i, line: 9",
        "divergent: i, line: 11",
    )
    assert report.exit_code == 0, (report.errors, [(r.claim, r.verdict, r.reason) for r in report.results])
    assert report.results[0].counterexample.summary == "In rows<16>."


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("uniform: row", "needs a `line`"),
        ("uniform: row, line: 0", "expected a line number"),
        ("uniform: row, line: 99", "has only 13 lines"),
        ("uniform: row, line: 5", "does not start a statement"),
        ("uniform: row, line: 2", "undeclared identifier 'row'"),
        ("uniform: row, when: 0 < row < 2, line: 3", "&&"),
        ("uniform: row, when: threadIdx.x > 300, line: 3", "no lane of any kernel reaches line 3"),
    ],
)
def test_a_bad_claim(claim, cause):
    [error] = about_file(claim).errors
    assert cause in error.cause and (error.place.file, error.place.line) == ("my specs/spec.yaml", 6)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("source: none.hip\nclaims: [{uniform: x, line: 1}]", "there is no file"),
        ("source: é.hip\ncode: int x;\nclaims: [{uniform: x, line: 1}]", "has no `code`"),
        ("source: é.hip\nflags: -fplugin=x.so\nclaims: [{uniform: x, line: 1}]", "not among the flags"),
        ("claims: [{uniform: x, line: 1}]", "it has none"),
        ("code: |\n  #define N 4\n  int x = M;\nclaims: [{uniform: x}]", "spec.yaml:3:11: error"),
    ],
)
def test_a_bad_spec(text, cause):
    [error] = prove(text).errors
    assert cause in error.cause


def test_plain_code_needs_no_clang(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert (
        prove("block: 256\ncode: constexpr auto w = 64;\nclaims: [{uniform: threadIdx.x / w}]").exit_code == 0
    )
