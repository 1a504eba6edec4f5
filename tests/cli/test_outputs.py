"""No output replaces the user's own files, or another output."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from programs import needs

import uniprove

SPEC = "{wave: 64, block: 128, claims: [{uniform: threadIdx.x / 64}, {divergent: threadIdx.x}]}"
KERNEL = """\
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) noalias %table, ptr addrspace(1) %out) "target-cpu"="gfx90a" {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %p = getelementptr i32, ptr addrspace(1) %table, i32 %wave
  %v = load i32, ptr addrspace(1) %p
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %v, ptr addrspace(1) %q
  ret void
}
"""
HIP = """\
#include <hip/hip_runtime.h>
#include "a $b#/width"
__global__ void k(const float *s, float *o) { o[threadIdx.x] = s[threadIdx.x / WIDTH]; }
"""


@pytest.fixture(autouse=True)
def project(write):
    write("s.yaml", SPEC)
    write("spec.cu", SPEC)
    write("k.ll", KERNEL)
    write("facts", "- {kernel: k, block: 256}")
    write("k.hip", HIP)
    write("a $b#/width", "#define WIDTH 64\n")
    write("build/commands.json", json.dumps([{"directory": "..", "file": "k.hip", "command": "hipcc k.hip"}]))


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture
def refuses(cli):
    def refuses(*words, cause="would replace"):
        before = files()
        done = cli(*words)
        assert (done.code, files()) == (2, before)
        assert cause in done.err

    return refuses


def linked(make):
    return lambda name: make(name, "other.ll") or "other.ll"


def through_a_folder(name):
    os.symlink(".", "here")
    return f"here/{name}"


@pytest.mark.parametrize(
    "spell",
    [
        str,
        os.path.abspath,
        "missing/../{}".format,
        "{}/".format,
        linked(os.symlink),
        linked(os.link),
        through_a_folder,
    ],
)
def test_any_spelling_of_an_input_is_refused(refuses, spell):
    refuses("patch", "k.ll", "--launch", "facts", "--emit-ir", "new.ll", "-o", spell("facts"))


@pytest.mark.parametrize(
    "command",
    [
        "patch s.yaml -o s.yaml",
        "patch s.yaml --emit-ir s.yaml",
        "patch s.yaml --emit-test s.yaml",
        "patch s.yaml -o new.ll --proofs s.yaml",
        "patch k.hip -o k.hip",
        "prove spec.cu --proofs new --reproducer spec.cu",
        "analyze k.ll --launch facts --write-launch facts",
        "analyze k.ll --write-launch k.ll",
        "analyze build/commands.json --write-launch build/commands.json",
        "verify k.ll k.ll --launch facts --proofs facts",
        "patch k.ll -o k.hip",
        "analyze k.ll --write-launch s.yaml",
        "prove s.yaml --reproducer k.hip",
    ],
)
def test_each_output_spares_the_users_files(refuses, command):
    refuses(*command.split())


@needs("clang-22")
@pytest.mark.parametrize("source", ["k.hip", "build/commands.json"])
def test_an_included_file_is_spared(refuses, source):
    refuses("patch", source, "--emit-ir", "new.ll", "-o", "a $b#/width", "--jobs", "1")


def test_a_certificate_is_not_written_through_a_link(cli, refuses):
    cli("prove", "s.yaml", "--proofs", "proofs")
    [certificate] = Path("proofs").iterdir()
    certificate.unlink()
    certificate.symlink_to("../s.yaml")
    refuses("prove", "s.yaml", "--proofs", "proofs", "--reproducer", "new.hip")


def test_the_file_behind_standard_input_is_spared(tmp_path):
    command = [sys.executable, "-m", "uniprove", "analyze", "-", "--write-launch", "k.ll"]
    with (tmp_path / "k.ll").open() as kernel:
        done = subprocess.run(command, stdin=kernel, capture_output=True, cwd=tmp_path)
    assert (done.returncode, (tmp_path / "k.ll").read_text()) == (2, KERNEL)


@pytest.mark.parametrize("option", ["--emit-ir", "--emit-test", "--proofs"])
@pytest.mark.parametrize("name", ["new.ll", "k.ll"])
def test_two_outputs_are_not_one_file(refuses, option, name):
    refuses("patch", "k.ll", "-o", name, option, f"./{name}", cause="name the same file")


def test_the_api_refuses_too(tmp_path):
    report = uniprove.patch(tmp_path / "s.yaml", output=tmp_path / "s.yaml")
    assert (report.exit_code, report.results, (tmp_path / "s.yaml").read_text()) == (2, (), SPEC)


def test_ir_is_patched_in_place(cli):
    assert cli("patch", "k.ll", "--block", "256", "-o", "k.ll", "--emit-ir", "old.ll").code == 0
    assert "readfirstlane" in Path("k.ll").read_text()
    assert Path("old.ll").read_text() == KERNEL


@pytest.mark.parametrize(
    "command",
    [
        "prove s.yaml --proofs proofs --reproducer new.hip",
        "analyze k.ll --write-launch new.yaml",
        "patch k.ll -o /dev/null --emit-ir /dev/null",
    ],
)
def test_a_run_may_replace_what_the_last_one_wrote(cli, command):
    assert [cli(*command.split()).code for _ in range(2)] == [0, 0]
