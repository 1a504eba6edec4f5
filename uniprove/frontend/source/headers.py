"""The sets of headers to try, best first, and the flags that select each.

clang's driver is not left to find them: it knows neither pip's layout nor Debian's, and does not say why.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

from uniprove.errors import InputError
from uniprove.frontend.source.toolkits import find_toolkits, last_value, toolkit_includes
from uniprove.tools import run_tool

STAND_INS = Path(__file__).parents[1] / "include"
SUPPLEMENTS = Path(__file__).parents[1] / "supplements"  # what clang needs beside the vendors' headers

STAND_IN = "uniprove's stand-in"
HOW_TO_INSTALL = {
    "cuda": "for NVIDIA's own, install uniprove's `cuda` extra with pip",
    "hip": "for AMD's own, install ROCm, or `apt install libamdhip64-dev rocm-device-libs`",
}
_STAND_IN_CUDA = 12, 8  # the version that `cuda_runtime.h` states
_CHOICES = ("auto", "vendor", "stand-in")
_NO_INCLUDES = ("-nogpuinc", "-nocudainc", "--no-offload-inc")
_NO_LIBRARIES = ("-nogpulib", "-nocudalib", "--no-offloadlib")
_FLOAT_FLAG = re.compile(r"-Ofast|-cl-|-f.*(math|denormal|fp-model|honor|approx|sqrt|signed-zeros)")
_PLAIN_MATHS = (
    "oclc_daz_opt_off",
    "oclc_finite_only_off",
    "oclc_unsafe_math_off",
    "oclc_correctly_rounded_sqrt_on",
)
_NO_SEARCH = ("-nogpuinc", f"--cuda-path={SUPPLEMENTS}")  # a toolkit that the driver found would set versions


@dataclass(frozen=True)
class Headers:
    title: str
    flags: tuple[str, ...] = ()  # all that the compilation takes, the user's among them
    folders: tuple[Path, ...] = ()
    version: tuple[int, ...] = ()
    fault: str = ""  # why they cannot be used


def header_sets(
    clang: str, language: str, gpu: str, flags: Sequence[str], directory: str
) -> Iterator[Headers]:
    choice = os.environ.get("UNIPROVE_HEADERS") or "auto"
    if choice not in _CHOICES:
        raise InputError(
            f"UNIPROVE_HEADERS must be {', '.join(_CHOICES[:2])} or {_CHOICES[2]}, not `{choice}`"
        )
    named_library = last_value(flags, "--rocm-device-lib-path") or last_value(flags, "--hip-device-lib-path")
    if language == "cl" or any(flag in _NO_INCLUDES for flag in flags):
        has_library = named_library or last_value(flags, "--rocm-path") or last_value(flags, "--cuda-path")
        yield Headers("", (*flags, *(() if has_library else ("-nogpulib",))))
        return
    toolkits = () if choice == "stand-in" else find_toolkits(language, flags, directory)
    own_library = bool(named_library) or any(flag in _NO_LIBRARIES for flag in flags)
    flags = _after_the_runtime(flags, toolkit_includes(language, flags, directory))
    for toolkit in toolkits:
        if toolkit.fault:
            yield Headers(toolkit.title, fault=toolkit.fault)
            continue
        wrappers = _resource_folder(clang) / "include" / "cuda_wrappers"
        # Moving `/usr/include` forward would break the C++ library's `#include_next`.
        folders = [wrappers, *(folder for folder in toolkit.includes if folder != Path("/usr/include"))]
        before = [word for folder in folders for word in ("-isystem", str(folder))]
        before += ["-idirafter", str(SUPPLEMENTS), "-include", f"__clang_{language}_runtime_wrapper.h"]
        before += ["-include", str(SUPPLEMENTS / f"uniprove_{language}.h")]
        before += _platform(clang, language, toolkit.version)
        library = [] if own_library else _library(language, gpu, toolkit.library, flags)
        lacks_maths = not (own_library or toolkit.library)
        title = toolkit.title + ", without device libraries" * lacks_maths
        yield Headers(title, (*before, *flags, *library, *_NO_SEARCH), toolkit.includes, toolkit.version)
    if choice != "vendor":
        runtime = STAND_INS / ("cuda_runtime.h" if language == "cuda" else "hip/hip_runtime.h")
        before = ["-isystem", str(STAND_INS), "-include", str(runtime)]
        before += _platform(clang, language, _STAND_IN_CUDA)
        library = [] if own_library else ["-nogpulib"]
        yield Headers(STAND_IN, (*before, *flags, *library, *_NO_SEARCH), (STAND_INS,), _STAND_IN_CUDA)


def is_system_header(path: str, clang: str, headers: Headers) -> bool:
    folders = [*headers.folders, STAND_INS, SUPPLEMENTS, _resource_folder(clang), Path("/usr/include")]
    return any(Path(path).resolve().is_relative_to(folder.resolve()) for folder in folders)


def _after_the_runtime(flags: Sequence[str], folders: Sequence[str]) -> list[str]:
    """A build's own `-I` into a toolkit must not mix its headers with those of another."""
    moved: list[str] = []
    for flag in flags:
        if flag in folders and moved[-1:] in (["-I"], ["-isystem"]):
            moved[-1:] = ["-idirafter", flag]
        elif flag not in folders and (folder := re.sub(r"^-(I|isystem)", "", flag)) in folders:
            moved += ["-idirafter", folder]
        else:
            moved.append(flag)
    return moved


def _platform(clang: str, language: str, version: tuple[int, ...]) -> list[str]:
    if language == "hip":
        return ["-D__HIP_PLATFORM_AMD__=1"]
    sdk = f"-target-sdk-version={version[0]}.{version[1]}"  # decides what `<<<...>>>` calls
    return [f"--cuda-feature=+{_newest_ptx(clang)}", "-Xclang", sdk]


def _library(language: str, gpu: str, library: Path | None, flags: Sequence[str]) -> list[str]:
    if library is None:
        return ["-DUNIPROVE_NO_OCKL", "-nogpulib"]
    if language == "cuda":
        return _only_bitcode([library])
    isa = f"oclc_isa_version_{gpu.partition(':')[0].removeprefix('gfx')}"
    if all((library / f"{name}.bc").is_file() for name in (isa, "oclc_abi_version_600")):
        return [f"--rocm-device-lib-path={library}"]
    # It is too old for this GPU or for clang's ABI, but its maths serves. A switch that is not linked may
    # have any value.
    is_plain = gpu.startswith(("gfx9", "gfx1")) and not any(map(_FLOAT_FLAG.match, flags))
    files = (library / f"{name}.bc" for name in ("ocml", isa, *(_PLAIN_MATHS if is_plain else ())))
    return ["-DUNIPROVE_NO_OCKL", *_only_bitcode(filter(Path.is_file, files))]


def _only_bitcode(files: Iterable[Path]) -> list[str]:
    pairs = (("-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(file)) for file in files)
    return ["-nogpulib", *chain.from_iterable(pairs)]


@cache
def _resource_folder(clang: str) -> Path:
    return Path(os.fsdecode(run_tool([clang, "-print-resource-dir"]).stdout).strip())


@cache
def _newest_ptx(clang: str) -> str:
    """With no toolkit to ask, the driver would pick one too old for `shfl.sync`."""
    asking = [clang, "-cc1", "-triple", "nvptx64", "-target-feature", "+help", "-S", "-o", "-", "-xc", "-"]
    versions = re.findall(r"\bptx([0-9]+)\b", run_tool(asking, check=False).stderr)
    return f"ptx{max(map(int, versions), default=70)}"
