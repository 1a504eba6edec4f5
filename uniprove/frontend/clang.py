"""Compiles HIP, CUDA and OpenCL source to the IR of its device side."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.files import decode
from uniprove.frontend.source.attempt import Attempt, Failure, Success
from uniprove.frontend.source.diagnostics import Diagnostic, errors_in
from uniprove.frontend.source.gpus import checked_gpu, is_gpu_flag, named_gpus
from uniprove.frontend.source.headers import (
    HOW_TO_INSTALL,
    STAND_IN,
    SUPPLEMENTS,
    Headers,
    header_sets,
    is_system_header,
)
from uniprove.frontend.source.nvcc_dialect import compiler_macro_flags, known_difference
from uniprove.ir.targets import Target, require_target, target_named
from uniprove.tools import require_tool, run_tool

_LANGUAGES = {".hip": "hip", ".cu": "cuda", ".cl": "cl"}
SOURCE_SUFFIXES = tuple(_LANGUAGES)

_DEFAULT_GPUS = {"hip": "gfx90a", "cl": "gfx90a", "cuda": "sm_70"}
_COMMON_FLAGS = ("-S", "-emit-llvm", "-O3", "-gline-tables-only", "-fno-discard-value-names")
_NO_WARNINGS = "-Wno-everything"  # unlike `-w`, also those that clang alone makes errors, such as narrowing
_ADVICE = "install it (`apt install clang`, or ROCm), name it with --clang, or pass LLVM IR instead"
_MAX_ERROR_LINES = 40


@dataclass(frozen=True)
class Compiler:
    clang: str | None = None  # None: the newest on PATH, or else ROCm's
    flags: tuple[str, ...] = ()  # come after the defaults, and so override them
    mcpu: str | None = None  # overrides the GPUs among the flags
    directory: str | None = None  # where to run it
    like_nvcc: bool = True  # CUDA source is taken to be nvcc's, unless its build names another compiler
    edited: tuple[tuple[str, bytes], ...] = ()  # files, each with the text to read in its place


@dataclass(frozen=True)
class Compilation:
    ir: Source  # optimised, with line tables and the names of values
    gpu: str
    headers: str  # empty for OpenCL, and if the flags bring their own
    files: tuple[str, ...]  # all that clang read
    notes: tuple[str, ...]
    has_all_host_code: bool  # if not, what was left out may launch a kernel


def is_source(path: str, compiler: Compiler) -> bool:
    """By its suffix or, for a file such as `kernel.cpp`, by `-x hip` among the flags."""
    return Path(path).suffix.lower() not in (".ll", ".bc") and _language(path, compiler) is not None


def for_each_gpu(compiler: Compiler) -> list[Compiler]:
    """One for each GPU of its flags, or itself alone if it has chosen one or the flags name none."""
    named = [] if compiler.mcpu else named_gpus(compiler.flags)
    return [replace(compiler, mcpu=checked_gpu(gpu)) for gpu in named] or [compiler]


def host_compilers(path: str, compiler: Compiler) -> list[Compiler]:
    """Those whose host sides, together, make every launch that a build for this GPU may. None for OpenCL."""
    language = _language(path, compiler)
    if language not in ("hip", "cuda"):
        return []
    gpu = for_each_gpu(compiler)[0].mcpu or _DEFAULT_GPUS[language]
    target = target_named(gpu.partition(":")[0])
    if target is None or target.family != "amd":
        return [compiler]
    # Old HIP headers give host code a constant `warpSize`, which need not be the device's.
    return [replace(compiler, mcpu=gpu) for gpu in ("gfx90a", "gfx1100")[: 1 + (32 in target.waves)]]


def compile_source(path: str, compiler: Compiler) -> Compilation:
    """For the first of `for_each_gpu`, with the first headers that serve."""
    clang = require_tool("clang", compiler.clang, _ADVICE)
    language = _language(path, compiler)
    if language is None:
        raise InputError(f"expected a name that ends in {', '.join(SOURCE_SUFFIXES)}", Place(path))
    chosen = for_each_gpu(compiler)[0].mcpu
    gpu = checked_gpu(chosen or _DEFAULT_GPUS[language])
    notes = [] if chosen else [f"no GPU is named, so source is compiled for {gpu}; choose one with --mcpu"]
    if language != "cl":  # the two dialects differ only in their runtime, so the GPU picks one
        language = "hip" if require_target(gpu).family == "amd" else "cuda"
    job = _Job(path, compiler, clang, language, gpu)
    flags = [flag for flag in compiler.flags if not is_gpu_flag(flag)]
    flags[:0] = job.target_macros(flags)
    tried: list[tuple[Headers, Failure | None]] = []
    for headers in header_sets(clang, language, gpu, flags, job.directory):
        outcome, remarks = (None, []) if headers.fault else job.compile(headers)
        if isinstance(outcome, Success):
            notes += [*(_passed_over(path, *other) for other in tried), *_used(language, headers), *remarks]
            notes += [f"{error}; this host code is left out" for error in outcome.host_errors]
            ir = decode(path, outcome.ir)
            return Compilation(ir, gpu, headers.title, outcome.files, tuple(notes), not outcome.host_errors)
        tried.append((headers, outcome))
    raise InputError("\n".join(job.complaint(tried)), Place(path))


def language_flag(flags: Sequence[str]) -> str | None:
    """The language that the last `-x` names, in clang's spelling."""
    named = re.findall(r"(?:^|\0)(?:-x|--x(?=[\0=])|--language)[\0=]?([^\0]+)", "\0".join(flags))
    return {"cu": "cuda", "none": None}.get(named[-1], named[-1]) if named else None


def _language(path: str, compiler: Compiler) -> str | None:
    named = language_flag(compiler.flags)
    return named if named in _DEFAULT_GPUS else _LANGUAGES.get(Path(path).suffix.lower())


@dataclass(frozen=True)
class _Job:
    """One file, for one GPU."""

    path: str
    compiler: Compiler
    clang: str
    language: str
    gpu: str

    @property
    def directory(self) -> str:
        return self.compiler.directory or ""

    @property
    def like_nvcc(self) -> bool:
        return self.language == "cuda" and self.compiler.like_nvcc

    def command(self, flags: Sequence[str]) -> list[str]:
        is_awkward = self.directory or self.path.startswith(("-", "@"))
        file = os.path.abspath(self.path) if is_awkward else self.path
        target = _target_flags(self.language, self.gpu, require_target(self.gpu))
        return [
            self.clang,
            *_COMMON_FLAGS,
            _NO_WARNINGS,
            *target,
            *flags,
            "-o",
            "-",
            "-x",
            self.language,
            file,
        ]

    def target_macros(self, flags: Sequence[str]) -> list[str]:
        """Asks the driver what the flags come to. It also refuses a GPU or a flag that it does not know."""
        asking = [*self.command([*flags, "-nogpulib", "-nogpuinc"]), "-###"]
        output = run_tool(asking, place=Place(self.path), directory=self.compiler.directory, check=False)
        if refusals := errors_in(output.stderr, self.directory):
            raise InputError(
                "\n".join(["clang failed:", *(error.text for error in refusals)]), Place(self.path)
            )
        if self.language != "hip":
            return []
        signs = {size: sign for sign, size in re.findall(r'[",]([-+])wavefrontsize(32|64)', output.stderr)}
        wave = next((size for size in signs if signs[size] == "+"), require_target(self.gpu).default_wave)
        # ROCm's clang defines these two, and its headers need them; clang 22 does not.
        macros = [f"-D__AMDGCN_WAVEFRONT_SIZE={wave}", f"-D__AMDGCN_WAVEFRONT_SIZE__={wave}"]
        return macros + ["-DUNIPROVE_EDGE_BLOCKS"] * ('"-fno-offload-uniform-block"' in output.stderr)

    def compile(self, headers: Headers) -> tuple[Success | Failure, list[str]]:
        """With the notes that it calls for."""
        flags = list(headers.flags)
        if self.language != "cl":
            flags += ["-include", str(SUPPLEMENTS / "uniprove_edits.h")]
        if as_nvcc := self.like_nvcc and bool(headers.version):
            flags[:0] = compiler_macro_flags(headers.version, self.gpu, named_gpus(self.compiler.flags))
        attempt = Attempt(
            path=self.path,
            command=self.command(flags),
            directory=self.directory,
            is_system_header=partial(is_system_header, clang=self.clang, headers=headers),
            may_edit=self.language != "cl",
            nvcc_macros=as_nvcc,
            edited=self.compiler.edited,
        )
        outcome = attempt.run()
        if isinstance(outcome, Failure) and outcome.tests_compiler:
            second = replace(attempt, nvcc_macros=False).run()
            if isinstance(second, Success):
                differ = "nvcc and clang differ: it is read with clang's macros, as with nvcc's it fails at"
                return second, [f"{self.path}: {differ} {outcome.errors[0]}"]
        return outcome, []

    def complaint(self, tried: Sequence[tuple[Headers, Failure | None]]) -> Iterator[str]:
        """The errors of the best headers that clang itself accepts, and what became of the others."""
        failed = [(headers, failure.errors) for headers, failure in tried if failure]
        if not failed:
            yield f"UNIPROVE_HEADERS is `vendor`, and none can be used; {HOW_TO_INSTALL[self.language]}"
            yield from (_passed_over(self.path, *other) for other in tried)
            return
        best, errors = next((pair for pair in failed if not self._is_in(*pair)), failed[0])
        yield "clang failed:"
        yield from "\n".join(error.text for error in errors).splitlines()[:_MAX_ERROR_LINES]
        if self.like_nvcc:
            differences = dict.fromkeys(filter(None, map(known_difference, errors)))
            yield from (f"note: nvcc and clang differ here: {difference}" for difference in differences)
        better = takewhile(lambda other: other[0] is not best, tried)
        notes = [*(_passed_over(self.path, *other) for other in better), *_used(self.language, best)]
        yield from (f"note: {note}" for note in notes)

    def _is_in(self, headers: Headers, errors: Sequence[Diagnostic]) -> bool:
        place = errors[0].place
        return place is None or is_system_header(place.file, self.clang, headers)


def _target_flags(language: str, gpu: str, target: Target) -> list[str]:
    if language != "cl":  # the unit's id is otherwise a hash of the command, with its temporary paths
        return ["--cuda-device-only", f"--offload-arch={gpu}", "-cuid=uniprove"]
    if target.family == "amd":
        return ["--target=amdgcn-amd-amdhsa", f"-mcpu={gpu}"]
    return ["--target=nvptx64-nvidia-nvcl", f"-march={gpu}"]


def _used(language: str, headers: Headers) -> list[str]:
    if headers.title == STAND_IN:
        return [f"{language.upper()} headers: {STAND_IN}; {HOW_TO_INSTALL[language]}"]
    return [f"{language.upper()} headers: {headers.title}"] if headers.title else []


def _passed_over(path: str, headers: Headers, failure: Failure | None) -> str:
    if failure:
        return f"{headers.title} is passed over for {path}: {failure.errors[0]}"
    return f"{headers.title} is passed over: {headers.fault}"
