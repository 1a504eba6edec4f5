import re
from pathlib import Path

import pytest
from programs import needs

import uniprove

pytestmark = needs("clang-22")

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"


def sites_of(path, *, mcpu=None, block="128", **options):
    report = uniprove.lint(path, facts=uniprove.Facts(block=block, mcpu=mcpu), host_launches=False, **options)
    assert not report.errors and not any(kernel.failure for kernel in report.results)
    return [(kernel, site) for kernel in report.results for site in kernel.sites]


@pytest.mark.parametrize(("name", "gpu"), [("rules.cu", "sm_80"), ("rules.hip", "gfx90a")])
def test_each_line_gets_the_verdict_that_it_states(name, gpu):
    found = {}
    for _, site in sites_of(HERE / name, mcpu=gpu):
        found.setdefault((site.site.source.line, site.rule), set()).add(site.level or site.verdict)
    wrong = [
        (number, rule, found.get((number, rule)))
        for number, line in enumerate((HERE / name).read_text().splitlines(), 1)
        for rule, stated in re.findall(r"([\w-]+): ([\w|]+)", line.partition("  // ")[2])
        if not found.get((number, rule), {"missing"}) <= set(stated.split("|"))
    ]
    assert not wrong


def test_the_manual_has_a_wrong_kernel_and_its_fix_for_each_rule():
    rules = {"barrier": "barrier", "mask": "sync-mask", "absent": "absent-lane", "scalar": "scalar-operand"}
    rules |= {"ballot": "narrow-ballot", "size": "wave-size"}
    sites = [*sites_of(EXAMPLES / "lint.cu"), *sites_of(EXAMPLES / "lint.hip", wave_sizes=True)]
    for stem, rule in rules.items():
        for ending, verdict in (("wrong", "violated"), ("fixed", "proved")):
            name = f"{stem}_{ending}("
            verdicts = {it.verdict for kernel, it in sites if it.rule == rule and name in kernel.demangled}
            assert verdict in verdicts if ending == "wrong" else verdicts <= {verdict}, name


def test_before_sm_70_members_must_arrive_together():
    names = ["members_exit", "members_meet_across_a_branch"]
    sites = sites_of(HERE / "rules.cu", mcpu="sm_60", functions=names)
    assert [site.level for _, site in sites if site.rule == "sync-mask"][:2] == ["warning", "error"]


def test_with_no_shape_a_site_gets_a_condition_and_not_an_error(tmp_path):
    path = tmp_path / "k.cu"
    path.write_text(
        "#include <cuda_runtime.h>\n"
        "__global__ void small(int *v) { if (threadIdx.x < 96) __syncthreads(); }\n"
        "__global__ void odd(int *v) { if (threadIdx.x % 2) __syncthreads(); }\n"
    )
    (_, small), (_, odd) = sites_of(path, block=None)
    assert small.condition.text == "blockDim.x <= 96 && blockDim.y == 1 && blockDim.z == 1"
    assert odd.verdict == "violated" and not odd.counterexample.block_dim[0] % 32


def test_a_write_between_the_halves_of_a_barrier_is_not_ordered():
    *_, (_, last) = sites_of(HERE / "split-barrier.ll")
    assert last.verdict != "proved"


def test_an_initialiser_may_tell_the_wave_sizes_apart(tmp_path):
    path = tmp_path / "k.hip"
    path.write_text(
        "#include <hip/hip_runtime.h>\n"
        "#ifdef __GFX9__\n__constant__ int width = 64;\n#else\n__constant__ int width = 32;\n#endif\n"
        "__global__ void stores_width(int *v) { v[threadIdx.x] = width; }\n"
    )
    [(_, site)] = sites_of(path, mcpu="gfx90a", wave_sizes=True)
    assert site.verdict != "proved"


@pytest.mark.parametrize("gpu", ["gfx90a", "gfx1100"])
def test_each_kernel_gets_the_wave_size_verdict_in_its_name(gpu):
    sites = sites_of(HERE / "wave-sizes.hip", mcpu=gpu, wave_sizes=True)
    found = {kernel.name: it.level or it.verdict for kernel, it in sites if it.rule == "wave-size"}
    assert found and found == {name: name.rpartition("_")[2] for name in found}


def test_a_matrix_operation_needs_a_whole_warp():
    sites = sites_of(HERE / "rules.cu", mcpu="sm_80", block="80", functions=["matrices_by_the_warp"])
    assert [site.level for _, site in sites] == ["error", "error"]


def test_reading_a_texture_is_no_site(tmp_path):
    path = tmp_path / "k.cu"
    path.write_text(
        "#include <cuda_runtime.h>\n"
        "__global__ void k(float *v, long long map) {\n"
        '  asm("tex.2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %5}];"\n'
        '      : "=f"(v[0]), "=f"(v[1]), "=f"(v[2]), "=f"(v[3]) : "l"(map), "f"(v[4]));\n'
        "  __syncthreads();\n"
        "}\n"
    )
    assert [site.verdict for _, site in sites_of(path)] == ["proved"]


@pytest.mark.parametrize(("voters", "verdict"), [("0xffff", "proved"), ("0xff", "violated")])
def test_a_ballot_names_only_its_own_members(tmp_path, voters, verdict):
    path = tmp_path / "k.cu"
    path.write_text(
        "#include <cuda_runtime.h>\n"
        "__global__ void k(int *v) {\n"
        f"  unsigned mask = __ballot_sync({voters}, threadIdx.x < 12);\n"
        "  if (threadIdx.x < 12) __syncwarp(mask);\n"
        "}\n"
    )
    (_, ballot), (_, wait) = sites_of(path, block="16")
    assert ballot.verdict == verdict and (wait.verdict == "proved") == (verdict == "proved")


def test_an_instance_for_a_small_block_is_judged_by_its_launch(tmp_path):
    path = tmp_path / "k.cu"
    cases = " ".join(f"case {n}: vote<{n}><<<1, threads>>>(v); break;" for n in (1, 2, 4, 8, 16))
    path.write_text(
        "#include <cuda_runtime.h>\n"
        "template <int N> __global__ void vote(int *v) { *v = __ballot_sync((1u << N) - 1, *v); }\n"
        f"void run(int *v, int threads) {{ switch (threads) {{ {cases} }} }}\n"
    )
    assert [it.verdict for kernel in uniprove.lint(path).results for it in kernel.sites] == ["proved"] * 5
    [(_, site)] = sites_of(path, block=None, functions=["vote<16>"])
    assert "at most 16 threads, give --block" in site.counterexample.summary


@pytest.mark.parametrize(("number", "verdict"), [(15, "proved"), (16, "unknown")])
def test_a_counted_barrier_must_exist(number, verdict):
    text = f"""target triple = "nvptx64-nvidia-cuda"
        define ptx_kernel void @k() "target-cpu"="sm_80" {{
          call void @llvm.nvvm.barrier.cta.sync.aligned.count(i32 {number}, i32 64)
          ret void
        }}"""
    [kernel] = uniprove.lint(uniprove.Source("k.ll", text), facts=uniprove.Facts(block="64")).results
    assert [site.verdict for site in kernel.sites] == [verdict]


@pytest.mark.parametrize(
    ("declaration", "verdicts"), [("", ["unknown"]), ("declare i32 @llvm.amdgcn.novel(i32) nounwind", [])]
)
def test_an_unfamiliar_intrinsic_may_synchronise_unless_its_declaration_says_not(declaration, verdicts):
    text = f"""target triple = "amdgcn-amd-amdhsa"
        define amdgpu_kernel void @k(i32 %n) {{
          %r = call i32 @llvm.amdgcn.novel(i32 %n)
          ret void
        }}
        {declaration}"""
    [kernel] = uniprove.lint(uniprove.Source("k.ll", text)).results
    assert [site.verdict for site in kernel.sites] == verdicts


@pytest.mark.parametrize(("divisor", "verdict"), [("blockDim.x", "proved"), ("(blockDim.x + 1)", "violated")])
def test_a_quotient_keeps_a_block_together_only_if_it_is_the_same_in_all_of_it(tmp_path, divisor, verdict):
    path = tmp_path / "k.cu"
    path.write_text(
        "#include <cuda_runtime.h>\n"
        "__global__ void k(unsigned n) {\n"
        f"  if ((blockIdx.x % 64 * blockDim.x + threadIdx.x) / {divisor} < n) __syncthreads();\n"
        "}\n"
    )
    assert [site.verdict for _, site in sites_of(path, block=None)] == [verdict]
