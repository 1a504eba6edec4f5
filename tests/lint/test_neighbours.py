"""A kernel's sites depend on no other kernel, so editing one redoes one."""

import pytest
from programs import needs

import uniprove

HEADER = """\
target triple = "amdgcn-amd-amdhsa"
attributes #0 = { "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
"""
ROWS = """\
define amdgpu_kernel void @rows(i32 %n) #0 {
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr i8, ptr addrspace(4) %hidden, i64 12
  %short = load i16, ptr addrspace(4) %field
  %size = zext i16 %short to i32
  %start = mul i32 %block, %size
  %id = add i32 %start, %thread
  %row = udiv i32 %id, DIVISOR
  br label %loop
loop:
  %at = phi i32 [ %row, %0 ], [ %next, %loop ]
  call void @llvm.amdgcn.s.barrier()
  %next = add i32 %at, 7
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
"""
SUMS = "".join(f"  %v{n + 1} = add i32 %v{n}, {n}\n" for n in range(30_000))
LONG = f"define amdgpu_kernel void @long(i32 %v0) #0 {{\n{SUMS}  ret void\n}}\n"

SOURCE = """\
#include <cuda_runtime.h>
extern "C" __global__ void first(int *v) { v[0] = 1; __syncthreads(); }
static __device__ void wait() { __syncthreads(); } // old words
extern "C" __global__ void second(int *v) {
  if (threadIdx.x < 64) wait(); // a call
  __syncthreads();
}
"""


@pytest.mark.parametrize(("divisor", "verdict"), [("%size", "proved"), ("%n", "violated")])
def test_a_verdict_is_the_same_alone_and_in_a_large_module(divisor, verdict):
    def sites(rest):
        source = uniprove.Source("k.ll", HEADER + ROWS.replace("DIVISOR", divisor) + rest)
        return uniprove.lint(source, functions=["rows"]).results[0].sites

    alone = sites("")
    assert [site.verdict for site in alone] == [verdict]
    assert sites(LONG) == alone


def redone(path, text, block="128"):
    path.write_text(text)
    options = {"facts": uniprove.Facts(block=block), "host_launches": False}
    report = uniprove.lint(path, execution=uniprove.Execution(cache=True), **options)
    assert report.results == uniprove.lint(path, **options).results
    assert report.results[1].sites[0].called_from
    return [label.rpartition(": ")[2] for label, _ in report.stats.timings]


@needs("clang-22")
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("old words", "new words", []),
        ("a call", "uniprove: allow", []),
        ("#include", "\n\n#include", []),
        ("v[0] = 1;", "\n  v[0] = 2;\n", ["first"]),
        ("< 64", "< 128", ["second"]),
    ],
)
def test_only_an_edited_kernel_is_redone_and_its_lines_are_current(tmp_path, old, new, expected):
    assert redone(tmp_path / "k.cu", SOURCE) == ["first", "second"]
    assert redone(tmp_path / "k.cu", SOURCE.replace(old, new)) == expected


@needs("clang-22")
def test_another_shape_redoes_every_kernel(tmp_path):
    redone(tmp_path / "k.cu", SOURCE)
    assert redone(tmp_path / "k.cu", SOURCE, block="64") == ["first", "second"]
