"""What is taken from a `compile_commands.json`."""

import json
import shlex
from pathlib import Path

import pytest
from builds.compiling import stored, write
from programs import needs

import uniprove
from uniprove.errors import InputError, Source
from uniprove.frontend.clang import Compiler, compile_source, for_each_gpu
from uniprove.frontend.compile_commands import read_compile_commands

TILE = """\
#ifndef TILE
#define TILE 64
#endif
extern "C" __global__ void k(int *out) { *out = TILE; }
"""
WAVES = """\
extern "C" __global__ void k(int *p) { p[threadIdx.x] = __builtin_amdgcn_readfirstlane(threadIdx.x / TILE); }
"""


def database(*commands, file="k.hip"):
    entries = [{"directory": ".", "file": file, "command": f"{command} -c {file}"} for command in commands]
    return write("compile_commands.json", json.dumps(entries))


def entries(*commands, file="k.hip", base=Compiler("clang-22")):  # noqa: B008
    name = database(*commands, file=file)
    return read_compile_commands(Source(name, Path(name).read_text()), base)


def entry(command, **options):
    [only] = entries(command, file="k.cu" if "nvcc" in command else "k.hip", **options)
    if isinstance(only, InputError):
        raise only
    return only


def gpus(command, **options):
    return [compiler.mcpu for compiler in for_each_gpu(entry(command, **options).compiler)]


@needs("clang-22")
@pytest.mark.parametrize(
    ("command", "tile"),
    [
        ("hipcc @outer.rsp", 16),
        ("ccache hipcc -D TILE=8 -UTILE", 64),
        ("hipcc -UTILE --define-macro=TILE=8", 8),
        ("hipcc -Xarch_device -DTILE=8 -Xarch_host -DTILE=4", 8),
        ("hipcc --offload-arch=gfx90a -Xarch_gfx90a -DTILE=8 -Xarch_gfx1100 -DTILE=4", 8),
        ("hipcc -Xclang -DTILE=8", 8),
        ("hipcc -Wp,-MD,k.d,-DTILE=8", 8),
        ("hipcc -Xpreprocessor -DTILE=8", 8),
        ("hipcc -I 'my headers' -include tile.h", 32),
        ("hipcc -Xclang -include-pch -Xclang 'my headers/tile.h.pch'", 32),
        ("hipcc --offload-arch=gfx1100 -DTILE=warpSize", 32),
        ("hipcc --offload-arch=gfx1100 -DTILE=warpSize -mwavefrontsize64", 64),
        ("hipcc --offload-arch=gfx1100 -DTILE=warpSize -mwavefrontsize64 -mno-wavefrontsize64", 32),
        ("hipcc '-DTILE=char(200)' -fsigned-char -funsigned-char", 200),
        ("nvcc --options-file outer.rsp", 16),
        ("nvcc -DOTHER=1,TILE=8", 8),
        ("nvcc --define-macro TILE=8 --undefine-macro=TILE", 64),
        ("nvcc -DTILE=8 -Xcompiler -fPIC,-UTILE", 8),
        ("nvcc '--include-path=my headers' --pre-include tile.h", 32),
        ("nvcc -gencode arch=compute_80,code=sm_86 -DTILE=__CUDA_ARCH__", 800),
        ("nvcc -dc -DTILE=__CUDACC_RDC__", 1),
    ],
)
def test_a_flag_reaches_device_code(command, tile):
    write("outer.rsp", "\ufeff-DNAME='a b' \\\r\n @inner.rsp\r\n")
    write("inner.rsp", "-DTILE=16".encode("utf-16"))
    write("my headers/tile.h", "#define TILE 32")
    listed = entry(command)
    write(listed.path, TILE)
    assert (stored(compile_source(listed.path, listed.compiler)), listed.dropped) == ([str(tile)], ())
    assert not Path("k.d").exists()


@pytest.mark.parametrize(
    ("compiler", "flag"),
    [
        *(("hipcc", flag) for flag in ("-fplugin=p.so", "-fpass-plugin=p.so", "-Xclang -load -Xclang p.so")),
        *(("hipcc", flag) for flag in ("--config p.cfg", "-B bin", "-Xarch_device -fplugin=p.so", "-fshiny")),
        *(("hipcc", flag) for flag in ("-mllvm -amdgpu-early-inline-all", "-Xclang @p", "-fopenmp")),
        *(("nvcc", flag) for flag in ("-restrict", "-prec-div false", "-Xcicc -O0", "--shiny")),
    ],
)
def test_a_dropped_flag_is_named(compiler, flag):
    write("p", "-fplugin=p.so")
    listed = entry(f"{compiler} {flag}")
    assert listed.dropped == (flag.replace("@p", "-fplugin=p.so"),)
    assert listed.compiler.flags == entry(compiler).compiler.flags


@pytest.mark.parametrize(
    "command",
    [
        "hipcc -Wall -g -fPIC -MD -MT k.o -MF k.d -o k.o -fvisibility=hidden -lm -Xarch_host -mavx2",
        "nvcc -forward-unknown-to-host-compiler -lineinfo -O3 -Xptxas -v -Xcompiler=-Wall -ccbin g++ -o k.o",
    ],
)
def test_harmless_flags_are_not_named(command):
    assert entry(command).dropped == ()


@needs("clang-22")
def test_the_listed_command_is_not_run_and_the_report_names_what_was_dropped():
    Path(write("hipcc", "#!/bin/sh\ntouch ran\n")).chmod(0o755)
    write("k.hip", TILE)
    report = uniprove.analyze(database("LEVEL=2 ./hipcc -fplugin=p.so"))
    assert (report.exit_code, Path("ran").exists()) == (0, False)
    dropped = [note.split("`")[1] for note in report.notes if "dropped" in note]
    assert dropped == ["LEVEL=2", "-fplugin=p.so"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("hipcc --offload-arch=gfx90a:xnack+,gfx1100 --offload-arch=gfx1100", "gfx90a:xnack+ gfx1100"),
        ("hipcc --offload-arch=gfx90a,gfx942 --no-offload-arch=gfx90a -march=znver3", "gfx942"),
        ("nvcc -arch=sm_70 -arch sm_80 --generate-code=arch=compute_90,code=[sm_90]", "sm_80 sm_90"),
        ("nvcc -arch=sm_90a", "sm_90a sm_90"),
    ],
)
def test_the_gpus_of_a_command(command, expected):
    assert gpus(command) == expected.split()


def test_the_user_chooses_the_gpu():
    assert gpus("nvcc -arch=native", base=Compiler(mcpu="sm_80")) == ["sm_80"]
    assert gpus("hipcc --offload-arch=gfx90a", base=Compiler(flags=("--offload-arch=gfx942",))) == ["gfx942"]


def test_a_file_name_is_not_taken_for_a_gpu():
    [listed] = entries("clang", file="compute_16x16.hip")
    assert listed.compiler.flags == ()


@needs("clang-22")
@pytest.mark.parametrize("gpu", ["gfx110", "gfx999", "gfx90a:shiny+", "native"])
def test_an_unknown_gpu_is_an_error(gpu):
    write("k.hip", TILE)
    report = uniprove.analyze(database(f"hipcc --offload-arch={gpu}"))
    assert (report.exit_code, report.results) == (2, ())
    assert gpu in str(report.errors[0])


@needs("clang-22")
def test_each_gpu_and_each_distinct_entry_is_analysed():
    write("k.hip", WAVES)
    both = "hipcc -DTILE=32 --offload-arch=gfx1100 --offload-arch=gfx90a"
    listing = database(f"{both} -o a.o", f"{both} -o b.o", "hipcc -DTILE=64 --offload-arch=gfx90a")
    report = uniprove.analyze(listing, facts=uniprove.Facts(block="256"))
    found = [(k.entry, k.gpu, k.lane_reads[0].verdict) for k in report.results]
    assert found == [(1, "gfx1100", "safe"), (1, "gfx90a", "unsafe"), (3, "gfx90a", "safe")]
    assert "gfx90a, entry 1" in uniprove.render(report, "text")
    assert [k["gpu"] for k in json.loads(uniprove.render(report, "json"))["functions"]] == [
        gpu for _, gpu, _ in found
    ]


@needs("clang-22", "opt-22")
def test_verify_names_each_gpu():
    write("k.hip", "__global__ void k(int *out, int a) { *out = a + a; }")
    flags = shlex.split("-Xclang -disable-llvm-passes --offload-arch=gfx90a,gfx1100")
    report = uniprove.verify("k.hip", passes="sroa", clang_flags=flags)
    assert [result.gpu for result in report.results] == ["gfx90a", "gfx1100"]
    assert "(gfx1100)" in uniprove.render(report, "text")


@needs("clang-22", "llc-22")
def test_a_patch_says_which_compilation_it_is_for():
    write("k.hip", TILE)
    report = uniprove.patch(database("hipcc --offload-arch=gfx90a,gfx1100"))
    assert any(note.endswith("only about the first: gfx90a, entry 1") for note in report.notes)


def test_files_of_the_host_are_passed_by():
    listed = [("a.cpp", "hipcc"), ("b.cpp", "g++ @absent"), ("c.cpp", "clang++ -x hip"), ("d.c", "hipcc")]
    text = json.dumps([{"file": file, "command": f"{command} {file}"} for file, command in listed])
    assert [found.number for found in read_compile_commands(Source("c.json", text), Compiler())] == [1, 3]


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("@absent", "absent: there is no such response file"),
        ("@loop", "includes itself"),
        ("@quote", "no closing quotation"),
        ("-include-pch lost.pch", "precompiled header"),
    ],
)
def test_a_bad_entry_does_not_hide_the_others(flag, cause):
    write("loop", "@loop"), write("quote", "-D'")
    bad, good = entries(f"hipcc {flag}", "hipcc")
    assert cause in bad.cause
    assert (bad.cause.startswith("entry 1"), good.number) == (True, 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[", "not JSON"), ("{}", "a list"), ("[1]", "entry 1"), ("[]", "no HIP"), ("[" * 10**5, "too deeply")],
    ids=lambda text: text[:12],
)
def test_bad_compile_commands(text, cause):
    with pytest.raises(InputError, match=cause):
        read_compile_commands(Source("c.json", text), Compiler())
