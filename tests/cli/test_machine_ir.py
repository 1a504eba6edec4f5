"""`analyze` and `verify` on machine IR, from files to the report."""

import subprocess
from pathlib import Path

import pytest
from programs import needs

LAST_TRIP = (Path(__file__).parents[2] / "examples" / "last_trip.mir").read_text()
RUN = "# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a"
BARE = LAST_TRIP[LAST_TRIP.index("---") :]
KERNEL = """\
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %0) "uniform-work-group-size"="true" {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %arguments = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %arguments, i64 12
  %narrow = load i16, ptr addrspace(4) %at, align 4, !invariant.load !{}
  %size = zext i16 %narrow to i32
  %first = add i32 %size, %0
  %id = add i32 %first, %x
  %wave = lshr i32 %id, 6
  %read = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %wave)
  %inside = icmp ult i32 %x, 100
  br i1 %inside, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store volatile i32 %read, ptr addrspace(1) %slot
  %next = add i32 %i, 12345
  %again = icmp ult i32 %next, %x
  br i1 %again, label %loop, label %end
end:
  ret void
}
"""


def selected(gpu, *flags):
    command = ["llc-22", f"-mcpu={gpu}", *flags, "-stop-after=finalize-isel", "-o", "-"]
    return subprocess.run(command, input=KERNEL, capture_output=True, text=True, check=True).stdout


def verdicts(done):
    [function] = done.json["functions"]
    return {value["name"]: value["verdict"] for value in function["values"]}


def results(done, *keys):
    return [tuple(result[key] for key in keys) for result in done.json["results"]]


def test_each_register_has_a_verdict_under_its_own_name(cli, write):
    found = verdicts(cli("analyze", write("k.mir", LAST_TRIP), "--format", "json"))
    assert {name for name, verdict in found.items() if verdict == "divergent"} == {"%v", "%w", "%trips", "%r"}
    scalars = {"%s", "%none", "%zero", "%gone", "%i", "%product", "%next", "%done", "%left"}
    assert {name for name, verdict in found.items() if verdict == "uniform"} == {*scalars, "%y"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_alike(cli, write, encoding):
    Path("my kérnel.MIR").write_bytes(f"# é\n{LAST_TRIP}".replace("\n", "\r\n").encode(encoding))
    found, plain = (
        cli("analyze", it, "--format", "json") for it in ("my kérnel.MIR", write("k.mir", LAST_TRIP))
    )
    assert verdicts(found) == verdicts(plain)


@needs("llc-22")
@pytest.mark.parametrize("gpu", ["gfx90a", "gfx1100"])
def test_launch_facts_reach_a_kernel_through_its_registers_and_its_segment(cli, write, gpu):
    def audit(*facts):
        done = cli("analyze", "k.mir", "--format", "json", *facts)
        return [read["verdict"] for read in done.json["functions"][0]["lane_reads"]]

    write("k.mir", selected(gpu))
    assert audit("--block", "256", "--assume", "arg1 % 64 == 0") == ["safe"]
    assert audit("--block", "80", "--assume", "arg1 % 64 == 0") != ["safe"]


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("-mcpu=gfx90a", "", 4, "give --mcpu"),
        ("-mcpu=gfx90a", "-mcpu=gfx1100", 15, "give --wave 64"),
        ("amdgcn-amd-amdhsa", "x86_64", 0, "only AMDGPU's"),
        ("S_MUL_I32", "G_MUL", 17, "G_MUL is a generic opcode"),
        ("%product:sreg_32", "%i:sreg_32", 17, "not SSA"),
        ("COPY %product", "COPY %prodcut", 18, "%prodcut is used but never defined"),
        ("COPY %product", "COPY %r", 18, "%r is not defined on every path"),
        ("%y:vgpr_32", "%y", 18, "%y has no register class"),
        ("S_BRANCH %bb.2", "S_BRANCH %bb.7", 24, "no block %bb.7"),
        ("S_BRANCH %bb.2", "s_branch", 24, "expected a machine instruction"),
        ("Liveness: true", "Liveness: a: b", 5, "not valid YAML"),
    ],
)
def test_bad_input_has_a_place_and_a_cause(cli, write, old, new, line, cause):
    done = cli("analyze", write("k.mir", LAST_TRIP.replace(old, new)))
    assert done.code == 2
    assert done.err.startswith(f"k.mir:{line}:" if line else "k.mir: ") and cause in done.err


def test_allocated_registers_are_refused(cli, write):
    body = "  bb.0:\n    $vgpr0 = V_MOV_B32_e32 0, implicit $exec\n    S_ENDPGM 0\n"
    done = cli("analyze", write("k.mir", f"---\nname: k\nbody: |\n{body}"), "--mcpu", "gfx90a")
    assert done.code == 2 and "has had its registers allocated" in done.err


def test_an_unlisted_opcode_leaves_every_register_unknown(cli, write):
    done = cli(
        "analyze", write("k.mir", LAST_TRIP.replace("V_XOR_B32_e64", "V_PERMLANE64_B32")), "--format=json"
    )
    assert set(verdicts(done).values()) == {"unknown"} and "the opcode V_PERMLANE64_B32" in done.out


def test_commands_that_need_llvm_ir_say_so(cli, write):
    write("k.mir", LAST_TRIP)
    for words in (
        ["patch", "k.mir"],
        ["analyze", "k.mir", "--compare-llvm"],
        ["verify", "k.mir", write("k.ll", KERNEL)],
    ):
        done = cli(*words)
        assert done.code == 2 and "machine IR" in done.err


def test_a_counterexample_between_two_files_shows_exec_and_registers(cli, write):
    folded = write("after.mir", BARE.replace("V_XOR_B32_e64 %y", "V_XOR_B32_e64 %product"))
    done = cli("verify", write("before.mir", BARE), folded, "--mcpu", "gfx90a", "--format", "json")
    [(verdict, shown)] = results(done, "verdict", "counterexample")
    assert (done.code, verdict) == (1, "invalid")
    assert {"exec in bb.2", "%product", "%r, source", "%r, target"} <= shown["lanes"][0]["named"].keys()


@needs("llc-22")
def test_the_pass_at_fault_is_named(cli, write):
    passes = "--passes=early-machinelicm,si-fold-operands,dead-mi-elimination"
    done = cli("verify", write("k.mir", BARE), passes, "--llc", "llc-22", "--mcpu", "gfx90a")
    assert done.code == 1 and "The first pass at fault is si-fold-operands." in done.out


@needs("llc-22")
@pytest.mark.parametrize("flags", [[], ["-mattr=+wavefrontsize64"]])
def test_passes_on_what_llc_selects(cli, write, flags):
    write("k.mir", selected("gfx1100", *flags))
    done = cli("verify", "k.mir", "--passes=machine-sink,si-fold-operands", "--llc=llc-22", "--format=json")
    assert results(done, "name", "verdict") == [("k", "valid")]


@needs("llc-22")
def test_lit_runs_each_llc_line_that_names_passes(cli, write, tmp_path):
    lines = [
        "-run-pass early-machinelicm -verify-machineinstrs -o %t %s",
        "-passes=si-fold-operands -o - < %s | FileCheck %s",
        "-start-after=finalize-isel %s",
        "-run-pass=machine-cse -load=plugin.so %s",
        "-run-pass=no-such-pass %s",
    ]
    write("t.mir", "".join(f"{RUN} {line}\n" for line in lines) + BARE)
    done = cli("verify", "--lit", "t.mir", "--llc", "llc-22", "--format", "json")
    assert results(done, "run_line", "verdict") == [(1, "valid"), (2, "invalid")]
    assert "t.mir:3: skipped" in done.err and "t.mir:4: skipped: -load" in done.err
    assert done.code == 2 and [error["place"]["line"] for error in done.json["errors"]] == [5]
    assert [path.name for path in tmp_path.iterdir()] == ["t.mir"]
