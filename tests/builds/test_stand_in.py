"""The stand-in header agrees with the vendors' own."""

import itertools
import re

import pytest
from builds.compiling import compiled, needs_cuda, needs_hip, write
from programs import needs

import uniprove

pytestmark = needs("clang-22")

CUDA = pytest.param("k.cu", "sm_80", marks=needs_cuda)
HIP = [pytest.param("k.hip", gpu, marks=needs_hip) for gpu in ("gfx90a", "gfx1100")]
PRELUDE = """\
#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
template <class T> __device__ int kind(T) { return 100 * sizeof(T) + 10 * (T(0.5) != 0) + (T(-1) < T(0)); }
"""

NUMBERS = ["short(-3)", "-2", "5u", "-(1l << 40)", "7ull", "-0.25f", "2.5"]
UNARY = "fabs sqrt floor ceil round exp exp2 log log2 sin cos tanh".split()  # noqa: SIM905
SAME_TYPES = [*((a, f"decltype({a})(1)") for a in NUMBERS), ("NAN_", "1.f"), ("1.f", "NAN_")]
VALUES = [
    *(f"abs({a})" for a in NUMBERS if "u" not in a),
    *(f"{name}({a})" for name in ("fabs", "floor", "ceil") for a in ("-3", "-2.5f", "-2.5")),
    *(f"{name}({a}, {b})" for name in ("min", "max") for a, b in [*SAME_TYPES, ("-2", "5u"), ("5u", "-2")]),
    *(f"{name}({a}, {b})" for name in ("fmin", "fmax") for a, b in itertools.product(NUMBERS[-2:], repeat=2)),
    *(f"{name}({a})" for name in ("__popc", "__popcll", "__clz") for a in ("0", "40", "-1")),
    "__ffsll(1ll << 40)",
    "__float_as_int(-1.f)",
    "__float_as_uint(-1.f)",
    "__int_as_float(0x40000000)",
    "dim3(2).y",
]
CUDA_VALUES = ["min(-1l, 7ul)", "max(-0.25f, 2.5)"]
HIP_VALUES = [
    *(f"{name}({a}, {b})" for name in ("min", "max") for a, b in itertools.permutations(NUMBERS, 2)),
    *(f"__ffs({a})" for a in (0, 40)),  # NVIDIA's is assembly, which clang does not fold
]
TYPES = [
    *(f"{name}({a})" for name in UNARY for a in ("2", "2.f", "2.")),
    *(f"{name}f(2.)" for name in [*UNARY, "rsqrt", "__exp"]),
    *(f"pow({a}, {b})" for a in ("2.f", "2.") for b in ("2", "2.f", "2.")),
    *(f"{name}.x" for name in ("threadIdx", "blockIdx", "blockDim", "gridDim")),
    "warpSize",
    "__ffs(1)",
]
VECTORS = [
    f"{name}{n}"
    for name in ["char", "uchar", "short", "ushort", "int", "uint", "float", "double"]
    for n in (2, 3, 4)
]
MACROS = """
    __CUDACC__ __CUDA_ARCH__ CUDART_VERSION CUDA_VERSION __HIPCC__ __HIP_DEVICE_COMPILE__ __HIP_PLATFORM_AMD__
    __HIP_PLATFORM_NVIDIA__ HIP_VERSION HIP_VERSION_MAJOR __AMDGCN_WAVEFRONT_SIZE __HIP_ARCH_HAS_DOUBLES__
    __HIP_ARCH_HAS_WARP_SHUFFLE__ __HIP_ARCH_HAS_WARP_VOTE__ __HIP_ARCH_HAS_WARP_BALLOT__
    __HIP_ARCH_HAS_DYNAMIC_PARALLEL__ __HIP_ARCH_HAS_FLOAT_ATOMIC_ADD__ __HIP_ARCH_HAS_WARP_FUNNEL_SHIFT__
""".split()  # noqa: SIM905


def with_each(monkeypatch, work):
    for choice in ("stand-in", "vendor"):
        monkeypatch.setenv("UNIPROVE_HEADERS", choice)
        yield work()


@pytest.mark.parametrize(("name", "gpu"), [CUDA, *HIP])
def test_values_types_and_macros(name, gpu, monkeypatch):
    values = VALUES + (CUDA_VALUES if name == "k.cu" else HIP_VALUES)
    probes = [
        *values,
        *(f"kind(+({expression}))" for expression in values + TYPES),
        *(f"100 * sizeof({vector}) + alignof({vector})" for vector in VECTORS),
        *(f"is_set_{macro}" for macro in MACROS),
        "warpSize",
    ]
    lines = [PRELUDE, '#define NAN_ __builtin_nanf("")']
    for macro in MACROS:
        lines.append(f"const int is_set_{macro} =\n#if {macro}\n1 +\n#endif\n0;")
    lines += ["__global__ void k(volatile double *out) {", *(f"*out = {probe};" for probe in probes), "}"]

    def constants():
        ir = compiled(name, "\n".join(lines), gpu=gpu).ir.text
        return dict(zip(probes, re.findall(r"store volatile double (\S+),", ir), strict=True))

    ours, theirs = with_each(monkeypatch, constants)
    assert [probe for probe in probes if ours[probe].startswith("%")] == []
    differences = [f"{it}: {ours[it]}, not {theirs[it]}" for it in probes if ours[it] != theirs[it]]
    assert not differences, "\n".join(differences)


AMD_LANES = [
    *(f"__shfl{mode}(v, 3{width})" for mode in ("", "_up", "_down", "_xor") for width in ("", ", 8")),
    *("__ballot(v)", "__any(v)", "__all(v)", "__lane_id()"),
]
NVIDIA_LANES = [
    *(
        f"__shfl{mode}_sync(~0u, v, 3{width})"
        for mode in ("", "_up", "_down", "_xor")
        for width in ("", ", 8")
    ),
    *(f"__{vote}_sync(~0u, v)" for vote in ("ballot", "any", "all")),
]


@pytest.mark.parametrize(("name", "gpu"), [CUDA, *HIP])
def test_cross_lane_functions(name, gpu, monkeypatch):
    calls = NVIDIA_LANES if name == "k.cu" else AMD_LANES
    code = PRELUDE + "".join(
        f'extern "C" __global__ void k{n}(long *p) {{ int v = p[threadIdx.x]; p[threadIdx.x] = {call}; }}\n'
        for n, call in enumerate(calls)
    )
    modules = with_each(monkeypatch, lambda: compiled(name, code, gpu=gpu).ir.text)
    # What clang infers about unused registers and defined values is beside the point.
    ours, theirs = (re.sub(r'"amdgpu-(no-[-\w]+"|agpr-alloc"="0")|\bnoundef\b', "", ir) for ir in modules)
    report = uniprove.verify(
        write("theirs.ll", theirs), write("ours.ll", ours), facts=uniprove.Facts(block="64")
    )
    assert report.exit_code == 0, uniprove.render(report, "text")
