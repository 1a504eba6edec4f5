"""Every fenced block of the README and the manual is run here, or listed in NOT_RUN.

A `console` block needs nothing more: it runs in the checkout, and must print the lines that it shows.
Any other block is claimed by a test, with `@runs`.
"""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from manual.pages import BLOCKS, ROOT, Example
from programs import installed, needs

import uniprove
from uniprove.cli import main
from uniprove.frontend.source.headers import STAND_INS

NOT_RUN = {
    Example("README.md", "scripts/test"): "it makes an environment, and runs these tests",
    Example("architecture.md", "─► prover ─►"): "a diagram",
    Example("certificates.md", "scripts/regenerate"): "it rewrites the checkout; CI runs its check",
}
CLAIMED = []

ODD_BLOCK = (ROOT / "examples" / "odd_block.yaml").read_text()
WHOLE_WAVES = "{wave: 64, block: 256, claims: [{uniform: (threadIdx.x + 64 * blockIdx.x) / 64}]}"
SOURCE = """\
#include <hip/hip_runtime.h>
__global__ void scale(const int *__restrict__ table, int *__restrict__ out) {
  unsigned tid = threadIdx.x;
  unsigned wave = tid / 64;
  out[tid] = table[wave];
}
"""
WAVE_LOOKUP = """\
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %id, 6
  %entry = getelementptr i32, ptr addrspace(1) %table, i32 %wave
  %v = load i32, ptr addrspace(1) %entry
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %v, ptr addrspace(1) %own
"""
ROW_LOOKUP = """\
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %row = call i32 @llvm.amdgcn.workitem.id.y()
  %entry = getelementptr i32, ptr addrspace(1) %table, i32 %row
  %v = load i32, ptr addrspace(1) %entry
  %inside = icmp ult i32 %x, %n
  br i1 %inside, label %write, label %end
write:
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %v, ptr addrspace(1) %own
  br label %end
end:
"""


def module(body, *names):
    parameters = "ptr addrspace(1) noalias noundef %table, ptr addrspace(1) noundef %out, i32 noundef %n"
    kernels = (
        f"define amdgpu_kernel void @{name}({parameters}) #0 {{\n{body}  ret void\n}}\n" for name in names
    )
    attributes = 'attributes #0 = { "target-cpu"="gfx90a" }\n'
    return "".join(['target triple = "amdgcn-amd-amdhsa"\n', *kernels, attributes])


def runs(page, **phrases):
    """Gives a test the blocks of a page that hold these phrases."""
    examples = [Example(page, phrase) for phrase in phrases.values()]
    CLAIMED.extend(examples)
    return pytest.mark.parametrize(tuple(phrases), [pytest.param(*examples, id=page)])


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def shows(printed, excerpt):
    """Whether the lines of an excerpt were printed, in its order and at any indentation."""
    lines = map(str.strip, printed.splitlines())
    return all(line.strip() in lines for line in excerpt.splitlines())


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shell(capfd):
    """Runs a script, and gives each command's exit code, and all that was printed.

    uniprove runs in this process, to save starting it. A command that holds `but` is left out.
    """

    def run_line(line):
        if not line.startswith("uniprove "):
            return subprocess.run(line, shell=True).returncode, "".join(capfd.readouterr())
        ours, _, reader = line.partition(" | ")
        _, command, *words = shlex.split(ours, comments=True)
        code, (out, err) = main([command, "--jobs", "0", *words]), capfd.readouterr()
        if reader:
            subprocess.run(reader, shell=True, input=out, text=True, check=True)
        return code, out + err

    def run(script, *, but=None):
        lines = script.replace("\\\n", "").splitlines()
        codes, texts = zip(*(run_line(line) for line in lines if not (but and but in line)), strict=True)
        return list(codes), "".join(texts)

    return run


@pytest.fixture
def llvm_on_path(monkeypatch):
    """Makes the plain names of LLVM's programs mean release 22."""
    folder = Path(installed("opt-22")).resolve().parent
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@needs("opt-22")
@runs("atomics.md", command="strategy=dpp")
def test_the_atomic_optimizer_is_proved(shell, command):
    body = WAVE_LOOKUP + "  %old = atomicrmw add ptr addrspace(1) %table, i32 %id monotonic\n"
    write({"kernel.ll": module(body, "count")})
    codes, printed = shell(command.text)
    assert codes == [0]
    assert "1 valid" in printed


def test_no_block_is_forgotten():
    known = {example.block for example in (*CLAIMED, *NOT_RUN)}
    assert [block for block in BLOCKS if block.language != "console" and block not in known] == []


@pytest.mark.parametrize(
    "block",
    [
        pytest.param(
            b,
            marks=[needs("clang-22")] * (".hip" in b.text or ".cu" in b.text)
            + [needs(it) for it in ("opt-22", "llc-22") if it in b.text],
        )
        for b in BLOCKS
        if b.language == "console"
    ],
    ids=lambda block: block.page,
)
def test_a_console_prints_what_it_shows(block, shell, monkeypatch):
    monkeypatch.chdir(ROOT)
    before, *examples = f"\n{block.text}".split("\n$ ")
    assert not before
    for command, _, shown in (example.partition("\n") for example in examples):
        [code], printed = shell(command)
        assert code != 2 and shows(printed, shown), printed


@runs("python-api.md", program="import uniprove")
def test_the_python_program(program, capfd):
    exec(program.text, {})
    assert "REFUTED" in capfd.readouterr().out


@runs("specs.md", spec="claims:")
def test_the_spec_holds(spec):
    report = uniprove.prove(uniprove.Source("spec.yaml", spec.text))
    assert (report.exit_code, len(report.results)) == (0, 2)


@runs("reports.md", drawing="A = 1", script="--reproducer")
def test_a_counterexample_and_its_reproducer(drawing, script, shell):
    write({"kernel.yaml": ODD_BLOCK})
    codes, printed = shell(script.text, but="hipcc")  # which needs ROCm, and then a GPU
    assert codes == [1]
    assert shows(printed, drawing.text)
    assert "hipcc -fwrapv" in Path("repro.hip").read_text()


@runs("certificates.md", script="--proofs evidence")
def test_certificates_are_written_and_checked(script, shell):
    pytest.importorskip("cvc5")
    write({"specs/a.yaml": WHOLE_WAVES})
    codes, printed = shell(script.text, but="pip install")
    assert codes == [0, 0]
    assert "1 confirmed" in printed


@needs("clang-22")
@runs("input.md", script="scan.hip")
def test_flags_reach_clang(script, shell):
    write({"scan.hip": SOURCE.replace("64", "TILE")})
    codes, printed = shell(script.text)
    assert codes == [0]
    assert "wave 64 (+wavefrontsize64)" in printed


@needs("clang-22")
@runs("large-runs.md", script="--jobs auto")
def test_a_whole_build(script, shell):
    entry = {"directory": "..", "file": "scale.hip", "command": "hipcc -c scale.hip"}
    write({"scale.hip": SOURCE, "build/compile_commands.json": json.dumps([entry])})
    codes, printed = shell(script.text, but="--scheduler")  # tests/run has a cluster of its own
    assert codes == [0]
    assert "scale(int const*, int*)" in printed


@runs("launch-facts.md", facts="kernel:")
def test_a_launch_file_reaches_its_kernels(facts):
    kernels = module("", "_ZN7rocprim6detail19block_reduce_kernelEv", "_Z4scanILi64EEvv")
    write({"launch.yaml": facts.text, "k.ll": kernels})
    reduce, scan = uniprove.analyze("k.ll", facts=uniprove.Facts(launch_file="launch.yaml")).results
    assert "block 256x1x1 or 64x4x1 (launch.yaml:3)" in reduce.assumptions
    assert {"no partial blocks (launch.yaml:1)", "n % 64 == 0 (launch.yaml:5)"} <= set(scan.assumptions)


@runs("infer.md", script="--write-launch", written="kernel:")
def test_inferred_conditions_go_into_a_patch(script, written, shell):
    whole_blocks = module(ROW_LOOKUP, "scale_rows").replace(" }\n", ' "uniform-work-group-size"="true" }\n')
    write({"kernel.ll": whole_blocks})
    codes, printed = shell(script.text, but="$EDITOR")
    assert codes == [0, 0]
    assert "1 of 1 kernel patched" in printed
    for facts in (Path("launch.yaml").read_text(), written.text):
        write({"launch.yaml": facts})
        [kernel] = uniprove.analyze("kernel.ll", facts=uniprove.Facts(launch_file="launch.yaml")).results
        assert {"%row", "%inside"} <= {value.name for value in kernel.values if value.verdict == "uniform"}


@needs("git")
@runs("patch.md", script="git apply", diff="%wave.lane")
def test_a_patch_is_applied_or_written(script, diff, shell):
    original = module(WAVE_LOOKUP, "k")
    apply, write_out = script.text.splitlines()
    write({"kernel.ll": original})
    codes, printed = shell(apply)
    assert codes == [0] and shows(printed, diff.text)
    assert "readfirstlane" in Path("kernel.ll").read_text()
    write({"kernel.ll": original.replace(" }\n", ' "uniform-work-group-size"="true" }\n')})
    assert shell(write_out)[0] == [0]
    assert "readfirstlane" in Path("patched.ll").read_text()


@needs("clang-22", "ld.lld-22", "clang-offload-bundler-22", "llvm-objdump-22")
@pytest.mark.usefixtures("llvm_on_path")
@runs("patch.md", edit="__builtin_amdgcn_readfirstlane", script="clang-offload-bundler")
def test_a_patch_goes_into_a_hip_build(edit, script, shell):
    # Stand-ins for ROCm's headers.
    headers = f"-nogpuinc -nogpulib -isystem {shlex.quote(str(STAND_INS))} -D__AMDGCN_WAVEFRONT_SIZE__=64"
    write({"scale.hip": SOURCE})
    codes, printed = shell(script.text.replace("clang -x hip", f"clang {headers} -x hip"))
    assert codes == [0, 0, 0, 0], printed
    assert edit.text.strip() in printed
    assert Path("scale.hsaco").read_bytes() in Path("scale.o").read_bytes()
    code = shell("llvm-objdump -d scale.hsaco")[1]
    assert "v_readfirstlane_b32" in code and "global_load" not in code


@runs("verify.md", fold="@tgt", counterexample="Active mask")
def test_the_fold_needs_a_uniform_addend(fold, counterexample, shell):
    write({"fold.ll": fold.text, "uniform.ll": fold.text.replace("noundef %w", "inreg noundef %w")})
    codes, printed = shell("uniprove verify fold.ll\nuniprove verify uniform.ll")
    assert codes == [1, 0]
    assert shows(printed, counterexample.text), printed


@needs("opt-22", "FileCheck-22")
@pytest.mark.usefixtures("llvm_on_path")
@runs("verify.md", lit_test="; RUN:", script="--passes=instcombine")
def test_the_lit_test_passes_and_its_fold_is_checked(lit_test, script, shell):
    pytest.importorskip("cvc5")
    write({"test.ll": lit_test.text})
    Path("build/bin").mkdir(parents=True)
    Path("build/bin/opt").symlink_to(shutil.which("opt"))
    run_line = lit_test.text.splitlines()[0].removeprefix("; RUN: ").replace("%s", "test.ll")
    codes, printed = shell(f"{run_line}\n{script.text}")
    assert codes == [0, 0, 0], printed
    assert "uniform_addend" in printed and "1 rewrite: 1 valid" in printed


@needs("opt-22")
@runs("hunt.md", script="--out bugs", file="; RUN:")
def test_a_hunt_writes_a_file_that_verify_refutes(script, file, shell):
    write({"tests/votes.ll": (ROOT / "reports" / "miscompiles" / "fcmp-of-denormal.ll").read_text()})
    command = script.text.splitlines()[-1].replace("build/bin/opt", "opt-22").replace("5000", "1")
    assert shell(command)[0] == [1]
    [found] = Path("bugs").iterdir()
    assert shows(found.read_text(), file.text), found.read_text()
    assert shell(f"uniprove verify {found} --passes instcombine --opt opt-22")[0] == [1]
