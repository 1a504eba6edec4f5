"""Names outside ASCII are text in every command."""

import json
import re
from pathlib import Path

import pytest
from programs import needs

from uniprove.frontend.demangle import identifier
from uniprove.frontend.llvm.names import canonical

KERNEL = r"""target triple = "amdgcn-amd-amdhsa"
@"t\C3\A4belle" = external addrspace(1) global [64 x i32]
define amdgpu_kernel void @"_Z7gr\C3\B6\C3\9Fei"(i32 %"h\C3\B6he") "target-cpu"="gfx90a" {
"\E5\85\A5":
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %"\E8\A1\8C" = udiv i32 %id, %"höhe"
  %cell = getelementptr i32, ptr addrspace(1) @"täbelle", i32 %"\e8\a1\8c"
  %v = load i32, ptr addrspace(1) %cell
  %own = getelementptr i32, ptr addrspace(1) null, i32 %id
  store i32 %v, ptr addrspace(1) %own
  ret void
}
"""
SPEC = """\
name: größe
wave: 64
block: 256
args: {höhe: unsigned, maß: const int*}
varying: {ключ: unsigned}
assume: [höhe == 64]
code: int 行 = threadIdx.x / höhe, मान = ключ;
claims:
  - uniform: maß[行]
  - divergent: मान
"""
SOURCE = """\
#include <hip/hip_runtime.h>
__global__ void größe(const float *maß, const float *bias, const float *in, float *out, int höhe) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  int 行 /* 日本語 */ = id / warpSize, lane = id % warpSize;
  if (id < höhe) out[id] = bias[lane] + maß[行] * in[id];
}
__global__ void 核(int höhe) { if (threadIdx.x < höhe) __syncthreads(); }
void starte(const float *maß, const float *in, float *out, int n) {
  größe<<<(n + 255) / 256, 256>>>(maß, in, in, out, n);
  核<<<1, 256>>>(2000);
}
"""
LAUNCH = "- {kernel: größe, block: 256, partial_blocks: false, assume: [höhe == 64]}\n"
ESCAPE = re.compile(r"\\(u[0-9a-f]{4}|[0-9A-Fa-f]{2})")


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (r'@"\C3\a4"', '@"ä"'),
        (r'%"\41b"', "%Ab"),
        (r'"\C3\A4":', '"ä":'),
        (r'@"\01a\22\5C\FF"', r'@"\01a\22\\\FF"'),
        ('%"a\u202e"', r'%"a\E2\80\AE"'),
        (r'"\C3\A4"', r'"\C3\A4"'),
    ],
)
def test_a_name_has_one_spelling(written, read):
    assert canonical(written) == canonical(read) == read


def test_a_mangled_name_counts_bytes():
    assert identifier("_ZN5räum7größeEi") == "größe"


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html"])
def test_analyze(cli, write, form):
    words = ["--launch", write("stärt.yaml", LAUNCH), "--function", "grö*", "--explain", "行"]
    done = cli("analyze", write("核.ll", KERNEL), *words, "--format", form)
    assert done.code == 0
    assert all(name in done.out for name in ("größe", "行", "höhe", "核.ll"))
    assert not ESCAPE.search(done.out)
    if form == "json":
        assert {v["name"]: v["verdict"] for v in done.json["functions"][0]["values"]}['%"行"'] == "uniform"


def test_prove_infer_and_check(cli, write):
    done = cli("prove", write("spëc.yaml", SPEC), "--proofs", "beweis", "--format", "json")
    assert [result["holds"] for result in done.json["results"]] == [True, True]
    assert "ключ" in done.json["results"][1]["counterexample"]["lanes"][0]["varying"]
    [certificate] = Path("beweis").iterdir()
    assert "maß-行" in certificate.name
    assert "maß[行] is uniform" in cli("check", "beweis").out
    assert "höhe % warpSize" in cli("infer", write("frei.yaml", SPEC.replace("== 64", "> 0"))).out


@needs("git", "llc-22", "opt-22")
def test_patch_and_verify(cli, write):
    facts = ["--launch", write("stärt.yaml", LAUNCH)]
    assert cli("patch", write("核.ll", KERNEL), *facts, "--all").out.startswith("--- a/核.ll\n")
    assert cli("patch", "核.ll", *facts, "--all", "-o", "neu.ll").code == 0
    assert "readfirstlane" in Path("neu.ll").read_text()
    done = cli("verify", "核.ll", "neu.ll", *facts)
    assert (done.code, "größe(int)" in done.out) == (0, True)
    assert cli("patch", write("spëc.yaml", SPEC), "--emit-ir", "spëc.ll").code == 0
    assert '@"größe_wave64' in Path("spëc.ll").read_text()


@needs("clang-22", "llc-22", "opt-22")
def test_source_and_its_host_launches(cli, write):
    done = cli("lint", write("größe.hip", SOURCE), "--format", "json")
    assert [site["verdict"] for site in done.json["functions"][1]["sites"]] == ["proved"]
    assert "höhe == 2000" in json.dumps(done.json, ensure_ascii=False)
    assert "int 行 /* 日本語 */ = WAVE_UNIFORM(id / warpSize)," in cli("patch", "--source", "größe.hip").out
