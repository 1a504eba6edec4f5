"""Host code and nvcc's dialect must neither hide a kernel nor change one."""

import re
from pathlib import Path

import pytest
from builds.compiling import compiled, kernels, stored, write
from programs import needs

import uniprove
from uniprove.errors import InputError

pytestmark = needs("clang-22")

KERNELS = """\
extern "C" __global__ void plain(int *out) { *out = 1; }
template <int N> __global__ void sized(int *out) { *out = N; }
"""


@pytest.mark.parametrize("name", ["k.cu", "k.hip"])
@pytest.mark.parametrize(
    "host",
    [
        "void run(int *p) { mystery(p); sized<7><<<1, 1>>>(p); }",
        "void run(int *p) { Mystery m; m.start(); sized<7><<<1, 1>>>(p); m.stop(); }",
        "void run(int *p) { int n = mystery(); sized<7><<<n, 1>>>(p); }",
        "void run(int *p) { if (mystery) sized<7><<<1, 1>>>(p); }",
        "void run(int *p) { sized<7><<<1, 1, 0, mystery>>>(p); }",
        "void run(int *p) { sized<7><<<1, 1>>>(mystery); }",
        "void run(int *p, Mystery m) { sized<7><<<1, 1>>>(p); }",
        "Mystery timer; void run(int *p) { timer.start(); sized<7><<<1, 1>>>(p); }",
        "#define CHECK(x) mystery(x)\nvoid run(int *p) { CHECK(p); sized<7><<<1, 1>>>(p); }",
        "template <int N> void go(int *p) { mystery(); sized<N><<<1, 1>>>(p); } void run() { go<7>(0); }",
    ],
)
def test_an_error_in_host_code_is_a_note(name, host):
    done = compiled(name, KERNELS + host)
    assert (stored(done), done.has_all_host_code) == (["1", "7"], False)
    assert any(re.match(rf"{name}:[34]:\d+: .*ystery.*left out", note) for note in done.notes)
    assert Path(name).read_text() == KERNELS + host


@pytest.mark.parametrize(
    "code",
    [
        "__global__ void k(int *p) { mystery(p); }",
        "__device__ int f() { return mystery; } __global__ void k(int *p) { *p = f(); }",
        "__host__ __device__ void f(int *p) { *p = mystery; } __global__ void k(int *p) { f(p); }",
        "constexpr int f() { return mystery; } __global__ void k(int *p) { *p = f(); }",
        "const int n = mystery; __global__ void k(int *p) { *p = n; }",
        "const int n = 1; namespace a { const int n = mystery; __global__ void k(int *p) { *p = n; } }",
        "const int n = 1; void run(int *p) { const int n = mystery; sized<n><<<1, 1>>>(p); }",
        "const int n = 1; void run(int *p) { enum { n = mystery }; sized<n><<<1, 1>>>(p); }",
        "using T = char; void run(int *p) { using T = Mystery; sized<sizeof(T)><<<1, 1>>>(p); }",
        "using T = char; void run(int *p) { struct T { Mystery m; }; sized<sizeof(T)><<<1, 1>>>(p); }",
        "const int n = 1; void run(int *p) { using mystery::n; sized<n><<<1, 1>>>(p); }",
        "void run(int *p) { sized<mystery><<<1, 1>>>(p); }",
        "template <int N> void go() { sized<N><<<1, 1>>>(0); } void run() { go<mystery>(); }",
        "template <class T> __global__ void k(T) {} void run() { k<<<1, 1>>>(mystery); }",
        "template <class F> __global__ void k(F f) { f(); } void run() { k<<<1, 1>>>([] { mystery(); }); }",
        "auto f() { return mystery; } __global__ void k(int *p) { *p = sizeof(f()); }",
        "Mystery f(); __global__ void k(int *p) { *p = sizeof(f()); }",
        "void run(Mystery m) { sized<sizeof(m)><<<1, 1>>>(0); }",
        "char f(int); long f(Mystery); __global__ void k(int *p) { *p = sizeof(f(1.0)); }",
        "__device__ int n = mystery;",
        "struct S { Mystery m; int n; }; __global__ void k(S *s) { s->n = 1; }",
        "#include <mystery.h>",
    ],
)
def test_an_error_that_a_kernel_may_depend_on_stays_one(code):
    with pytest.raises(InputError, match=r"k\.cu:3:\d+: (fatal )?error: .*ystery"):
        compiled("k.cu", KERNELS + code)


@pytest.mark.parametrize(
    "host", ["mystery(tile, 3); mystery(k);", "hipMemcpyToSymbol(HIP_SYMBOL(tile), p, 4);"]
)
def test_the_host_may_set_a_static_variable(host):
    code = """static __device__ int tile = 64;
    static __global__ void k(int *p) { p[threadIdx.x] = __builtin_amdgcn_readfirstlane(threadIdx.x / tile); }
    """
    name = write("k.hip", f"{code} void run(int *p) {{ {host} }}")
    [kernel] = uniprove.analyze(name, facts=uniprove.Facts(block="256")).results
    assert kernel.lane_reads[0].verdict == "unsafe"


SPACED = """\
// d\xe9j\xe0 vu: a << <b >> >(c)
void run(int *p) { sized<7> << <dim3(1,
  2), 64 >> 1 >> > (p); mystery("\xe9",
  2); }
__global__ void last(int *out) { out[threadIdx.x] = __builtin_amdgcn_readfirstlane(threadIdx.x); }
"""


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("latin-1", "\r")]
)
def test_edits_keep_each_line_in_its_place(encoding, newline):
    name = write("my kernels/ü.hip", (KERNELS + SPACED).replace("\n", newline).encode(encoding))
    report = uniprove.analyze(name)
    [read] = [read for function in report.results for read in function.lane_reads]
    assert (len(report.results), read.site.source.line, read.site.source.column) == (3, 7, 53)
    assert any(note.startswith(f"{name}:5:") for note in report.notes)


def test_an_included_file_is_edited_too():
    write("launch.cuh", "void run(int *p) { sized<7> << <1, 1 >> > (p); mystery(); }")
    assert stored(compiled("k.cu", KERNELS + '#include "launch.cuh"')) == ["1", "7"]


def test_a_shift_operator_is_no_launch():
    code = "template <class T> int operator<<(T, T); struct S {}; int n = operator<< <S>(S(), S());"
    assert compiled("k.cu", KERNELS + code).has_all_host_code


def test_min_and_max_in_host_code():
    host = "void run(int *p, size_t n) { sized<7><<<min(n, n), max(1, 2u)>>>(p); }"
    assert compiled("k.cu", KERNELS + host).has_all_host_code


def test_operands_of_assembly_with_no_comma():
    done = compiled("k.cu", '__global__ void k(int *p) { asm("st.u32 [%1], %0;" ::"r"(1) "l"(p)); }')
    assert '"r,l"' in done.ir.text


def test_a_shared_object_is_not_constructed():
    code = """struct Count { int n; __device__ Count() : n(5) {} };
    __global__ void k(int *out) { __shared__ Count a, b[2]; out[0] = sizeof(b); out[1] = a.n; a.n = *out; }"""
    done = compiled("k.cu", code)
    assert "8" in stored(done)
    assert "5" not in stored(done)
    assert "addrspace(3) global" in done.ir.text


def test_cuda_source_sees_the_macros_of_nvcc():
    code = """extern "C" __global__ void
    #if defined(__NVCC__) && !defined(__clang__) && __CUDACC_VER_MAJOR__ >= 12
    as_nvcc
    #else
    as_clang
    #endif
    () {}"""
    assert kernels(compiled("k.cu", code)) == ["as_nvcc"]
    done = compiled("k.cu", f"{code}\n#ifdef __NVCC__\n__device__ int n = __nv_only();\n#endif")
    assert kernels(done) == ["as_clang"]
    assert any("nvcc and clang differ" in note for note in done.notes)


def test_a_difference_that_no_edit_removes_is_named():
    with pytest.raises(InputError, match="nvcc and clang differ here: nvcc may only warn of a host"):
        compiled("k.cu", "int n; __host__ __device__ int f() { return n; } __global__ void k() { f(); }")
