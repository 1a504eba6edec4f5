"""Finding the vendors' headers, and what compiles with them."""

import re
import sys
from pathlib import Path

import pytest
from builds.compiling import compiled, kernels, needs_cuda, needs_hip, write
from programs import needs

import uniprove
from uniprove.errors import InputError
from uniprove.frontend.load import read_module
from uniprove.frontend.source.toolkits import find_toolkits

KERNEL = 'extern "C" __global__ void k(int *out) { *out = threadIdx.x; }'


def cuda_install(root, runtime="include", compiler="include", library="nvvm"):
    write(f"{root}/{runtime}/cuda_runtime_api.h", "#define CUDART_VERSION  12040\n")
    write(f"{root}/{runtime}/driver_types.h", "")
    write(f"{root}/{compiler}/crt/host_config.h", "")
    write(f"{root}/{library}/libdevice/libdevice.10.bc", "")
    return Path(root).resolve()


def found(language, *flags):
    return {toolkit.title: toolkit.fault for toolkit in find_toolkits(language, flags, "")}


@pytest.mark.parametrize(
    "layout",
    [("site/nvidia", "cuda_runtime/include", "cuda_nvcc/include", "cuda_nvcc/nvvm"), ("site/nvidia/cu13",)],
)
def test_cuda_from_pip(layout, monkeypatch):
    root = cuda_install(*layout)
    monkeypatch.setattr(sys, "path", ["site", *sys.path])
    assert next(iter(found("cuda").items())) == (f"CUDA 12.4 in {root}", "")


def test_cuda_from_conda(monkeypatch):
    root = cuda_install("env", *["targets/x86_64-linux/include"] * 2)
    monkeypatch.setenv("CONDA_PREFIX", "env")
    assert found("cuda")[f"CUDA 12.4 in {root}"] == ""


def test_cuda_beside_nvcc(monkeypatch):
    root = cuda_install("sdk")
    Path(write("sdk/bin/nvcc", "")).chmod(0o755)
    monkeypatch.setenv("PATH", str(root / "bin"))
    assert found("cuda")[f"CUDA 12.4 in {root}"] == ""


def test_the_toolkit_of_the_build_comes_first(monkeypatch):
    roots = [cuda_install(name) for name in ("flag", "path", "variable")]
    monkeypatch.setenv("CUDA_HOME", "variable")
    titles = list(found("cuda", "-isystem", "path/include", "--cuda-path=flag"))
    assert titles[:3] == [f"CUDA 12.4 in {root}" for root in roots]


def test_rocm_by_its_variable(monkeypatch):
    write("rocm/include/hip/hip_version.h", "#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 3\n")
    monkeypatch.setenv("ROCM_PATH", "rocm")
    assert next(iter(found("hip"))) == f"HIP 6.3 in {Path('rocm').resolve()}"


@needs("clang-22")
@pytest.mark.parametrize(
    ("removed", "reason"),
    [
        ("include/cuda_runtime_api.h", "it has no include/cuda_runtime_api.h"),
        ("nvvm/libdevice/libdevice.10.bc", "it has no libdevice"),
        ("include/driver_types.h", "passed over for k.cu: "),
    ],
)
def test_a_toolkit_that_is_passed_over_is_named(removed, reason, monkeypatch):
    monkeypatch.delenv("UNIPROVE_HEADERS")
    root = cuda_install("sdk")
    (root / removed).unlink()
    done = compiled("k.cu", KERNEL, "--cuda-path=sdk")
    assert any(str(root) in note and reason in note for note in done.notes), done.notes
    assert str(root) not in done.headers


@needs("clang-22")
def test_the_report_names_the_stand_in_and_the_default_gpu():
    report = uniprove.analyze(write("k.hip", KERNEL))
    assert report.results[0].headers == "uniprove's stand-in"
    assert "compiled for gfx90a" in report.notes[0]
    assert "libamdhip64-dev" in report.notes[1]


@needs("clang-22")
def test_a_bad_choice_of_headers(monkeypatch):
    monkeypatch.setenv("UNIPROVE_HEADERS", "real")
    with pytest.raises(InputError, match="auto, vendor or stand-in, not `real`"):
        compiled("k.cu", KERNEL)


LIBRARIES = """\
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_reduce.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
namespace cg = cooperative_groups;
extern "C" __global__ void groups(int *p) {
  auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  *p = cg::reduce(tile, p[threadIdx.x], cg::plus<int>());
}
extern "C" __global__ void blocks(int *p) { *p = cub::BlockReduce<int, 128>().Sum(p[threadIdx.x]); }
extern "C" __global__ void halves(__half *h, __nv_bfloat16 *b) { *b = __float2bfloat16(sinf(*h * *h)) + *b; }
void run(int *p, int n) { blocks << <min(n, 2), 128 >> > (p); }
"""


@needs("clang-22")
@needs_cuda
def test_the_libraries_of_nvidia(vendor_headers):
    done = compiled("k.cu", LIBRARIES, gpu="sm_80")
    assert (kernels(done), done.has_all_host_code) == (["groups", "blocks", "halves"], True)
    assert done.notes == (f"CUDA headers: {done.headers}",)
    assert read_module(done.ir).definitions


@needs("clang-22")
@needs_hip
@pytest.mark.parametrize("gpu", ["gfx90a", "gfx1100"])
def test_the_libraries_of_amd(vendor_headers, gpu):
    code = """#include <hip/hip_runtime.h>
    #include <hip/hip_cooperative_groups.h>
    #include <hip/hip_bfloat16.h>
    #include <hip/hip_fp16.h>
    extern "C" __global__ void k(__half *h, hip_bfloat16 *b, unsigned *out) {
      cooperative_groups::this_thread_block().sync();
      *b = hip_bfloat16(sinf(*h * *h));
      unsigned wave = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
      out[threadIdx.x] = __builtin_amdgcn_readfirstlane(wave + gridDim.x);
    }"""
    report = uniprove.analyze(write("k.hip", code), facts=uniprove.Facts(block="256", mcpu=gpu))
    [kernel] = [function for function in report.results if function.is_kernel]
    assert (kernel.headers[:3], kernel.lane_reads[0].verdict) == ("HIP", "safe")


@needs("clang-22")
@needs_hip
@pytest.mark.parametrize(("flags", "calls"), [((), []), (("-fno-offload-uniform-block",), ["local_size"])])
def test_ids_are_not_left_as_calls(vendor_headers, flags, calls):
    code = """#include <hip/hip_runtime.h>
    __global__ void k(int *out) { out[blockIdx.y * blockDim.x + threadIdx.z] = 0; }"""
    assert re.findall(r"declare .*@__ockl_get_(\w+)", compiled("k.hip", code, *flags).ir.text) == calls
