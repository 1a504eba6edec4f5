"""`uniprove patch` as a user runs it: its inputs, its streams and its files."""

import codecs
import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from programs import installed

from uniprove.cli import main
from uniprove.rewrite.backend import Backend, BackendError, Machine

WAVE_LOOKUP = "%wave = lshr i32 %x, 6 ; which wave\nLOOK UP %wave"
SPEC = """\
wave: 64
block: 256
args: {n: int, scales: const int*}
code: int wid = threadIdx.x / warpSize;
claims:
  - uniform: scales[wid]
  - uniform: threadIdx.x
    when: threadIdx.x == n
  - uniform: wid / n
  - divergent: threadIdx.x
"""
HIP = """\
#include <hip/hip_runtime.h>
extern "C" __global__ void scale(const float *__restrict__ scales, float *__restrict__ out) {
  unsigned tid = blockIdx.x * 256 + threadIdx.x;
  unsigned wave = tid / 64;
  out[tid] = scales[wave];
}
"""


@pytest.fixture
def cli(tmp_path, monkeypatch, capfdbinary):
    monkeypatch.chdir(tmp_path)

    def run(command, *words):
        code = main([command, "--jobs", "0", *words])
        out, err = capfdbinary.readouterr()
        return code, out, err.decode()

    return run


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("k.ll", lambda text: text.encode()),
        ("crlf k.ll", lambda text: text.replace("\n", "\r\n").encode()),
        ("bom-é.ll", lambda text: codecs.BOM_UTF8 + text.encode()),
        ("unended.ll", lambda text: text.rstrip().encode()),
    ],
)
def test_git_applies_the_diff_and_no_other_line_changes(cli, kernel, name, spell):
    original = spell(kernel(WAVE_LOOKUP, whole_blocks=True))
    Path(name).write_bytes(original)
    assert cli("patch", name, "--block", "256", "--all", "-o", "out.ll")[:2] == (0, b"")
    _, diff, report = cli("patch", name, "--block", "256", "--all")
    subprocess.run([installed("git"), "apply", "--whitespace=nowarn"], input=diff, check=True)
    patched = Path("out.ll").read_bytes()
    assert Path(name).read_bytes() == patched
    gone = set(original.splitlines(keepends=True)) - set(patched.splitlines(keepends=True))
    assert sorted(line.split()[0] for line in gone) == [b"%wave", b"%x", b"define"]
    assert patched.count(b"\r\n") in (0, patched.count(b"\n"))
    assert "static counts" in report


def test_utf16_stays_utf16(cli, kernel):
    Path("k.ll").write_text(kernel(WAVE_LOOKUP), encoding="utf-16")
    cli("patch", "k.ll", "--block", "256", "-o", "k.ll")
    assert "readfirstlane" in Path("k.ll").read_text(encoding="utf-16")


def test_the_printed_command_repeats_the_check(cli, kernel):
    Path("k.ll").write_text(kernel(WAVE_LOOKUP))
    facts = "--assume", "blockDim.x % 64 == 0", "--no-partial-blocks"
    _, out, _ = cli(
        "patch", "k.ll", *facts, "-o", "out.ll", "--format", "json", "--proofs", "proofs", "-j", "1"
    )
    [result] = json.loads(out)["results"]
    words = shlex.split(result["notes"][-1].partition(": uniprove ")[2])
    assert cli(*words)[0] == 0
    assert cli("verify", "k.ll", "out.ll")[0] == 1
    assert len(list(Path("proofs").glob("*.smt2"))) == 1


@pytest.mark.parametrize(
    ("text", "words", "cause"),
    [
        ("define ptx_kernel void @k() {\n  ret void\n}\n", (), "patches are for AMDGPU"),
        ("define amdgpu_kernel void @k() {\n  ret void\n}\n", ("--llc", "no-such-llc"), "no such program"),
    ],
)
def test_bad_input_writes_nothing(cli, text, words, cause):
    Path("k.ll").write_text(text)
    code, out, err = cli("patch", "k.ll", "-o", "out.ll", *words)
    assert (code, out, Path("out.ll").exists()) == (2, b"", False)
    assert cause in err


def test_ir_that_the_bundled_llvm_cannot_read_points_to_llc(cli, kernel):
    newer = '\n!llvm.ident = !{!99}\n!99 = !{!"clang version 99.0.0"}\n'
    Path("k.ll").write_text(kernel(WAVE_LOOKUP).replace("noalias", "noalias newfangled") + newer)
    code, _, err = cli("patch", "k.ll", "--block", "256")
    assert code == 2
    assert "--llc" in err


def test_a_crash_of_llvm_costs_one_result(kernel):
    backend, machine = Backend(None), Machine("amdgcn-amd-amdhsa", "gfx90a")
    body = """
        %byte = trunc i32 %x to i8
        %read = call i8 @llvm.amdgcn.readfirstlane.i8(i8 %byte)
        store i8 %read, ptr addrspace(1) %own
    """
    with pytest.raises(BackendError, match="crashed"):
        backend.assembly(kernel(body), machine)
    assert "s_endpgm" in backend.assembly(kernel(WAVE_LOOKUP), machine)


def test_a_spec_has_its_proved_claims_patched_and_no_other(cli):
    Path("wave.yaml").write_text(f"{SPEC}---\n{SPEC.replace('256', '64x2')}")
    code, diff, err = cli("patch", "wave.yaml", "--emit-ir", "wave.ll", "-o", "out.ll", "--format", "json")
    [result] = json.loads(diff)["results"]
    assert code == 0
    for kernel in result["kernels"]:
        index, *claims = (edit["description"] for edit in kernel["edits"])
        assert index.endswith("an index in `scales[wid]`")
        assert claims == [
            "readfirstlane on `scales[wid]`",
            "readfirstlane on `threadIdx.x` when `threadIdx.x == n`",
        ]
        assert kernel["costs"]["patch"]["vector_loads"] == 0
    assert "`wid / n`: a lane may divide by zero" in err
    assert cli("verify", "wave.ll", "out.ll")[0] == 0
    assert "reqd_work_group_size" not in Path("out.ll").read_text()
    subprocess.run([installed("git"), "apply"], input=result["diff"].encode(), check=True)
    assert Path("wave.ll").read_text() == Path("out.ll").read_text()


def test_a_spec_that_no_gpu_launches_costs_no_other_its_patch(cli):
    too_large = "name: large\nmax_block_threads: 2048\n" + SPEC.replace("256", "2048")
    Path("both.yaml").write_text(f"{too_large}---\n{SPEC}")
    code, diff, err = cli("patch", "both.yaml")
    assert (code, b"readfirstlane" in diff) == (0, True)
    assert "note: large: no kernel for wave 64, block 2048x1x1" in err
    Path("large.yaml").write_text(too_large)
    code, _, err = cli("patch", "large.yaml")
    assert (code, "error: no kernel for wave 64" in err) == (2, True)


def test_the_lit_test_needs_the_patch(cli, kernel):
    original = kernel(WAVE_LOOKUP)
    Path("k.ll").write_text(original)
    cli("patch", "k.ll", "--block", "256", "--llc", installed("llc-22"), "--emit-test", "after.ll")
    test = Path("after.ll").read_text()
    Path("before.ll").write_text(test.partition("target triple")[0] + original)

    def passes(name):
        script = " && ".join(re.findall(r"RUN: (.*)", test)).replace("%s", name).replace("%t", "scratch")
        environment = {"PATH": str(Path(installed("FileCheck-22")).resolve().parent)}
        return subprocess.run(script, shell=True, env=environment, capture_output=True).returncode == 0

    assert (passes("before.ll"), passes("after.ll")) == (False, True)


def test_source_gets_an_edit(cli):
    clang = installed("clang-22")
    Path("scale.hip").write_text(HIP)
    _, out, _ = cli(
        "patch", "scale.hip", "--block", "256", "-o", "scale.ll", "--clang", clang, "--format", "json"
    )
    [edit] = json.loads(out)["results"][0]["kernels"][0]["edits"]
    assert (edit["source"]["file"], edit["source"]["line"]) == ("scale.hip", 4)
    assert edit["source_edit"] == "unsigned wave = __builtin_amdgcn_readfirstlane(tid / 64);"


def test_a_kernel_with_an_unknown_callee_has_an_occupancy(kernel, patch):
    text = kernel(f"{WAVE_LOOKUP}\ncall void @elsewhere()") + "declare hidden void @elsewhere()\n"
    cost = patch(text, block="256").kernels[0].costs["original"]
    assert (cost.occupancy, cost.vgprs >= 32) == (8, True)
