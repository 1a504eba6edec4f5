"""Compiles HIP, CUDA and OpenCL source to the IR of its device side."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.files import decode
from uniprove.ir.targets import Family, Target, require_target, target_named
from uniprove.tools import require_tool, run_tool

HEADERS = Path(__file__).parent / "include"  # stand-ins for the HIP and CUDA runtimes

_LANGUAGES = {".hip": "hip", ".cu": "cuda", ".cl": "cl"}
SOURCE_SUFFIXES = tuple(_LANGUAGES)

_DEFAULT_CPUS: dict[Family, str] = {"amd": "gfx90a", "nvptx": "sm_70"}
_CPU_FLAG = re.compile(r"(?:--offload-arch|--cuda-gpu-arch|--amdgpu-target|-mcpu|-march)=([^,]+).*")
_COMMON_FLAGS = ("-S", "-emit-llvm", "-O3", "-gline-tables-only", "-fno-discard-value-names", "-w")
_MAKE_WORD = re.compile(r"(?:\\ |[^ \n])+")
_MAKE_ESCAPE = re.compile(r"\\(?=[ #])|\$(?=\$)")
_ADVICE = "install it (`apt install clang`, or ROCm), name it with --clang, or pass LLVM IR instead"


@dataclass(frozen=True)
class Compiler:
    clang: str | None = None  # None: the newest on PATH, or else ROCm's
    flags: tuple[str, ...] = ()  # come after the defaults, and so override them
    mcpu: str | None = None
    directory: str | None = None  # where to run it
    dependency_file: str | None = None  # where it is to list the files that it reads


def is_source(path: str, compiler: Compiler) -> bool:
    """By its suffix or, for a file such as `kernel.cpp`, by `-x hip` among the flags."""
    return Path(path).suffix.lower() not in (".ll", ".bc") and _language(path, compiler) is not None


def compile_source(path: str, compiler: Compiler) -> Source:
    """Optimised IR text, with line tables and the names of values."""
    clang = require_tool("clang", compiler.clang, _ADVICE)
    language = _language(path, compiler)
    if language is None:
        raise InputError(f"expected a name that ends in {', '.join(SOURCE_SUFFIXES)}", Place(path))
    named = [match[1] for flag in compiler.flags if (match := _CPU_FLAG.fullmatch(flag))]
    cpus = [compiler.mcpu] if compiler.mcpu else list(filter(target_named, named))
    target = require_target(cpus[0] if cpus else _DEFAULT_CPUS["nvptx" if language == "cuda" else "amd"])
    if language != "cl":  # the two dialects differ only in their runtime, so the GPU picks one
        language = "hip" if target.family == "amd" else "cuda"
    # One module is wanted, so further architectures are left out.
    flags = [flag for flag in compiler.flags if not _CPU_FLAG.fullmatch(flag)]
    file = os.path.abspath(path) if compiler.directory or path.startswith(("-", "@")) else path
    command = [clang, *_COMMON_FLAGS, *_target_flags(language, target), *flags]
    if compiler.dependency_file:  # the driver ignores `-MD` on the device side
        listing = "-dependency-file", compiler.dependency_file, "-MT", "ir", "-sys-header-deps"
        command += (word for flag in listing for word in ("-Xclang", flag))
    failures = []
    for runtime in _runtimes(language, target, flags):
        try:
            attempt = [*command, *runtime, "-o", "-", "-x", language, file]
            return decode(path, run_tool(attempt, place=Place(path), directory=compiler.directory).stdout)
        except InputError as error:
            failures.append(error)
    raise failures[0]


def dependencies(compiler: Compiler) -> list[str]:
    """The files that its last compilation read, from the rule that clang wrote for `make`."""
    if not (compiler.dependency_file and os.path.isfile(compiler.dependency_file)):
        return []
    rule = os.fsdecode(Path(compiler.dependency_file).read_bytes()).partition(": ")[2]
    names = (_MAKE_ESCAPE.sub("", word) for word in _MAKE_WORD.findall(rule.replace("\\\n", " ")))
    return [os.path.join(compiler.directory or "", name) for name in names]


def language_flag(flags: tuple[str, ...]) -> str | None:
    """The GPU language that `-x` names."""
    match = re.search(r"(?:^|\0)-x\0?(hip|cuda|cu|cl)(?:\0|$)", "\0".join(flags))
    return match and {"cu": "cuda"}.get(match[1], match[1])


def _language(path: str, compiler: Compiler) -> str | None:
    return language_flag(compiler.flags) or _LANGUAGES.get(Path(path).suffix.lower())


def _target_flags(language: str, target: Target) -> list[str]:
    if language != "cl":  # the unit's id is otherwise a hash of the command, with its temporary paths
        return ["--cuda-device-only", f"--offload-arch={target.name}", "-cuid=uniprove"]
    if target.family == "amd":
        return ["--target=amdgcn-amd-amdhsa", f"-mcpu={target.name}"]
    return ["--target=nvptx64-nvidia-nvcl", f"-march={target.name}"]


def _runtimes(language: str, target: Target, flags: list[str]) -> Iterator[list[str]]:
    """The flags for each runtime to try: an installed one, which this clang may not accept, then ours."""
    no_library = [] if _has_flag(flags, "--rocm-path", "--rocm-device-lib-path") else ["-nogpulib"]
    option = "--rocm-path" if language == "hip" else "--cuda-path"
    if language == "cl" or _has_flag(flags, "-nogpuinc", "--no-offload-inc"):
        yield no_library
    elif _has_flag(flags, option):
        yield []
    else:
        if root := _installed_rocm() if language == "hip" else _installed_cuda():
            yield [f"{option}={root}"]
        ours = ["-nogpuinc", *no_library, "-isystem", str(HEADERS)]
        if language == "hip":
            chosen = [flag for flag in flags if flag.endswith("wavefrontsize64")][-1:]
            wave = 64 if chosen == ["-mwavefrontsize64"] else target.default_wave
            yield [*ours, "-include", "hip/hip_runtime.h", f"-DUNIPROVE_WAVE={wave}"]
        else:  # with no CUDA to ask, clang would pick a PTX too old for `shfl.sync`
            yield [*ours, "-include", "cuda_runtime.h", "--cuda-feature=+ptx80"]


def _has_flag(flags: list[str], *prefixes: str) -> bool:
    return any(flag.startswith(prefixes) for flag in flags)


def _installed_rocm() -> str | None:
    return _root_with("include/hip/hip_runtime.h", os.environ.get("ROCM_PATH"), "/opt/rocm", "/usr")


def _installed_cuda() -> str | None:
    nvcc = shutil.which("nvcc")
    beside_nvcc = str(Path(nvcc).resolve().parent.parent) if nvcc else None
    roots = os.environ.get("CUDA_PATH"), os.environ.get("CUDA_HOME"), "/usr/local/cuda", beside_nvcc
    return _root_with("include/curand_mtgp32_kernel.h", *roots, "/usr/lib/cuda")  # clang's wrapper needs it


def _root_with(part: str, *roots: str | None) -> str | None:
    return next((root for root in roots if root and Path(root, part).exists()), None)
