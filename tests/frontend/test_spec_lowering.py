import re
import subprocess
from pathlib import Path

import pytest
import yaml
from programs import needs

from uniprove.decide.claims import prove_spec
from uniprove.errors import InputError, Source
from uniprove.frontend.c.assumptions import UnknownName, argument_spellings, compile_assumption
from uniprove.frontend.files import read_source
from uniprove.frontend.llvm.module import parse_module
from uniprove.frontend.spec import read_specs
from uniprove.frontend.spec.kernel import spec_kernels
from uniprove.frontend.spec.lower import lower_spec
from uniprove.options import Effort

LIBRARY = sorted((Path(__file__).parents[2] / "specs").glob("*.yaml"))
ARGS = {"n": "int", "p": "const int*", "f": "__global const float* restrict"}


def spec_of(*claims, **keys):
    listed = [claim if isinstance(claim, dict) else {"uniform": claim} for claim in claims or ["1"]]
    document = {"args": ARGS, "varying": {"key": "unsigned"}, **keys, "claims": listed}
    return read_specs(Source("k.yaml", yaml.safe_dump(document, width=10**6, sort_keys=False)))[0]


def compiled(text):
    return subprocess.run(
        ["llc-22", "-o", "-"], input=text, capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.parametrize(
    ("code", "pointed_at", "cause"),
    [
        ("int a = threadidx.x;", "threadidx", "did you mean `threadIdx`?"),
        ("int a = threadIdx.w;", "w;", "components"),
        ("int a = threadIdx;", "threadIdx", "needs a component"),
        ("int a = mni(1, 2);", "mni", "did you mean `min`?"),
        ("int a = min(1);", "min", "takes 2 arguments"),
        ("index_t a = 1;", "index_t", "unknown type"),
        ("const unit a = 1;", "unit", "did you mean `uint`?"),
        ("long short a;", "long", "not a supported type"),
        ("int a = 1 int b;", "1 int", "expected `;`"),
        ("int a = (1 + 2;", "(1", "never closed"),
        ("int a = 1); n++;", ");", "closes nothing"),
        ("int a; if (n) a = 1; n = a + 2;", "a + 2", "before it is given a value"),
        ("int n = n + 1;", "n + 1", "before it is given a value"),
        ("{ int b = 1; } n = b;", "b;", "unknown name"),
        ("int a = 1; int a = 2;", "a = 2", "already declared"),
        ("const int a = 1; a = 2;", "a = 2", "cannot be changed"),
        ("threadIdx.x = 2;", "threadIdx", "cannot be changed"),
        ("n = n + n++;", "+ n++", "no defined order"),
        ("n = min(n++, n);", "min", "no defined order"),
        ("p[0] = 1;", "p[0]", "read-only"),
        ("n = *(p + 1);", "p + 1", "is a pointer"),
        ("const int* q = p;", "* q", "pointer"),
        ("int a[4];", "a[4]", "arrays"),
        ("n = f[0] * 2;", "* 2", "floating-point"),
        ("n = 1.5f;", "1.5f", "floating-point"),
        ("n = 08;", "08", "not an integer literal"),
        ("n = 9223372036854775808;", "9223", "too large"),
        ("n = get_local_id(n);", "get_local_id", "constant 0, 1 or 2"),
        ("for (;;) {}", "for", "not supported"),
        ("#define A 1", "#define", "preprocessor"),
        ("static int a = n;", "static", "shared by threads"),
        ("return 1;", "return", "no value"),
        ("n++; return;", "n++", "every lane returns"),
        ("n = " + "~" * 200 + "1;", "~", "limit of 128"),
    ],
)
def test_bad_code_is_pointed_at(code, pointed_at, cause):
    with pytest.raises(InputError) as caught:
        lower_spec(spec_of(code=code))
    place = caught.value.place
    assert cause in caught.value.cause
    assert place.line_text[place.column - 1 :].startswith(pointed_at)


@pytest.mark.parametrize("condition", ["threadIdx.x < 3", "key > 0", "__lane_id() == 0", "p[0] > 0"])
def test_assumptions_are_about_the_whole_launch(condition):
    with pytest.raises(InputError, match="`when`"):
        lower_spec(spec_of(assume=[condition]))


def test_global_ids_need_whole_blocks():
    with pytest.raises(InputError, match="partial_blocks"):
        lower_spec(spec_of("get_global_id(0)", partial_blocks=True))


def test_long_chains_need_no_recursion():
    branches = " else ".join(f"if (n == {i}) key = {i};" for i in range(300))
    lowered = lower_spec(spec_of(" + ".join(["n"] * 10_000), code=branches))
    assert sum(instruction.opcode == "add" for instruction in lowered.function.instructions()) == 9_999


@pytest.mark.parametrize(
    "nest", ["(n + {})", "(n ? n / 2 : {})", "min(n, {})", "p[{}]", "(n && {} / n)", "int({})"]
)
def test_the_depth_limit_comes_before_pythons(nest):
    text = "n"
    for _ in range(200):
        text = nest.format(text)
    with pytest.raises(InputError, match="limit of 128"):
        lower_spec(spec_of(text))


def test_what_a_counterexample_can_name():
    code = "const int K = -4; uint i = threadIdx.x / n; { int inner = 1; } int unset; float s = f[i];"
    lowered = lower_spec(spec_of({"uniform": "p[i + 1] >> key", "when": "n > 0"}, "s", code=code))
    first, second = lowered.claims
    assert [(named.text, named.signed) for named in lowered.variables] == [
        ("K", True),
        ("i", False),
        ("s", False),
    ]
    assert lowered.variables[1].value.name == "%i"
    assert [(read.array, read.index.text) for read in first.reads] == [("f", "i"), ("p", "i + 1")]
    assert (len(first.left_out), len(second.left_out), len(second.reads)) == (2, 1, 1)
    assert [lowered.function.shares(named.value) for named in lowered.inputs] == [True, True, True, False]


def test_a_variant_has_more_assumptions():
    launch = lower_spec(spec_of(assume="n > 0").assuming("blockDim.x == 64 && n < 9")).launch
    assert [assumption.text for assumption in launch.assumptions] == ["n > 0", "blockDim.x == 64", "n < 9"]


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (
            "hipThreadIdx_y + hipBlockDim_x * hipBlockIdx_z + hipGridDim_y",
            "threadIdx.y + blockDim.x * blockIdx.z + gridDim.y",
        ),
        ("get_local_id(0) - 1", "(size_t)threadIdx.x - 1"),
        ("get_global_id(1) - get_global_offset(1)", "get_group_id(1) * get_local_size(1) + threadIdx.y"),
        ("get_global_size(0)", "get_num_groups(0) * 12"),
        ("__lane_id()", "get_local_linear_id() % __builtin_amdgcn_wavefrontsize()"),
        ("__clz(1 << threadIdx.x) + __clz(0) + __clzll(1)", "31 - threadIdx.x + 32 + 63"),
        ("__mul24(threadIdx.x + 0x1000000, 0xFFFFFF)", "-threadIdx.x"),
        ("__umul24(threadIdx.x, -1)", "threadIdx.x * 0xFFFFFF"),
        ("__umulhi(threadIdx.x, 1u << 31) + __mulhi(-1, 1)", "threadIdx.x / 2 - 1"),
        ("INT_MIN / ((int)threadIdx.x * 0 - 1)", "INT_MIN"),
    ],
)
def test_builtins_mean_what_they_should(left, right):
    spec = spec_of(f"({left}) == ({right}) ? 0 : threadIdx.x + 1", block=[12, 7])
    assert [result.verdict for result in prove_spec(spec, Effort())] == ["uniform"]


def test_only_lanes_that_evaluate_a_fault_are_left_out():
    claims = [
        "64 / (threadIdx.x & 1)",
        "threadIdx.x & 1 ? 64 / (threadIdx.x & 1) : 0",
        "1 << threadIdx.x * 32",
    ]
    results = prove_spec(spec_of(*claims, block=64), Effort())
    assert [(r.verdict, r.leaves_lanes_out) for r in results] == [
        ("uniform", True),
        ("divergent", False),
        ("uniform", True),
    ]


def test_assumptions_for_ir_use_the_kernels_arguments():
    text = 'define amdgpu_kernel void @k(ptr %0, i32 %1, i64 %n, i8 %"a b") {\n  ret void\n}\n'
    arguments = parse_module(Source("k.ll", text)).functions["k"].arguments
    assumptions = compile_assumption("(arg1 > 0 && n % arg2 == arg3) && blockDim.x == 64", None, arguments)
    assert [assumption.text for assumption in assumptions] == [
        "arg1 > 0",
        "n % arg2 == arg3",
        "blockDim.x == 64",
    ]
    assert [[argument.name for argument in a.function.arguments] for a in assumptions] == [
        [arguments[1].name],
        [arguments[2].name, arguments[3].name],
        [],
    ]
    assert next(assumptions[0].function.instructions()).predicate == "sgt"
    assert next(assumptions[2].function.instructions()).callee == "__ockl_get_enqueued_local_size"
    for unknown in ("m > 0", "arg0 != 0"):
        with pytest.raises(UnknownName):
            compile_assumption(unknown, None, arguments)
    with pytest.raises(InputError, match="lane"):
        compile_assumption("threadIdx.x < 64", None, arguments)


def test_each_spelling_of_an_argument_reads_back_as_that_argument():
    listed = "ptr %p, i32 %arg0, i32 %arg1, i32 %0, i32 %arg3, i32 %int, i32 %warpSize, i32 %n.coerce, i8 %n"
    text = f"define amdgpu_kernel void @k({listed}) {{\n  ret void\n}}\n"
    arguments = parse_module(Source("k.ll", text)).functions["k"].arguments
    words = argument_spellings(arguments)
    assert words == [None, "arg0", "arg1", None, "arg3", "arg5", "arg6", "arg7", "n"]
    for word, argument in zip(words, arguments, strict=True):
        if word:
            [assumption] = compile_assumption(f"{word} % warpSize == 0", None, arguments)
            assert [named.name for named in assumption.function.arguments] == [argument.name]


@pytest.mark.parametrize("path", LIBRARY, ids=lambda path: path.stem)
def test_the_library_states_the_right_verdicts(path):
    results = [result for spec in read_specs(read_source(str(path))) for result in prove_spec(spec, Effort())]
    assert [(result.spec, result.claim, result.verdict) for result in results if not result.holds] == []


def test_one_kernel_for_each_launch_that_can_run():
    keys = {
        "blocks": [96, 128, [32, 32, 2]],
        "max_block_threads": 2048,
        "assume": "blockDim.x % warpSize == 0",
    }
    module = spec_kernels(spec_of("p[threadIdx.x / warpSize] + p[0]", **keys))
    assert [name.partition("_wave")[2] for name in module.kernels] == [
        "32_96x1x1",
        "32_128x1x1",
        "64_128x1x1",
    ]
    assert len(module.notes) == 3
    functions = parse_module(Source("k.ll", module.text)).functions
    for kernel, [claim] in module.kernels.items():
        opcodes = {instruction.name: instruction.opcode for instruction in functions[kernel].instructions()}
        assert [opcodes[name] for name in (claim.value, *claim.indices)] == ["add", "udiv"]


def test_kernels_are_for_amd():
    with pytest.raises(InputError, match="sm_90"):
        spec_kernels(spec_of(target="sm_90"))


@needs("llc-22")
@pytest.mark.parametrize(
    "launch", [{"block": "any"}, {"block": [64, 2], "partial_blocks": True}, {"target": "gfx942"}]
)
def test_kernels_compile(launch):
    claims = [
        "f[i]",
        {"uniform": "key > gridDim.y", "when": "i < n"},
        "(char)__lane_id()",
        "get_global_offset(1)",
    ]
    code = "int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < 0) return; i /= n;"
    module = spec_kernels(spec_of(*claims, code=code, assume="n > 0 && gridDim.x < 100", **launch))
    assert re.findall(r"\.wavefront_size: (\d+)", compiled(module.text)) == [
        re.search(r"_wave(\d+)", name)[1] for name in module.kernels
    ]


@needs("llc-22")
def test_a_readfirstlane_on_the_named_index_makes_the_load_scalar():
    module = spec_kernels(
        spec_of("p[(blockIdx.x * blockDim.x + threadIdx.x) / warpSize]", block=192, wave=64)
    )
    [[claim]] = module.kernels.values()
    [index] = claim.indices
    read = f"\n  {index} = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %before)"
    patched = re.sub(rf"{index} = (.*)", rf"%before = \1{read}", module.text)
    assert "global_load" in compiled(module.text)
    assert "global_load" not in compiled(patched)
