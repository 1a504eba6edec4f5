"""Finds the vendors' headers: where the build names them, and in pip, conda and system installs."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from uniprove.frontend.files import read_bytes

_INCLUDE_FLAG = re.compile(r"(?:-I|-isystem)(.*)")
_CUDA_MARK, _HIP_MARK = "cuda_runtime_api.h", "hip/hip_version.h"
# Folders among Python's packages, the vendor's compiler, and the default prefix.
_CUDA_PLACES = ("nvidia", "nvidia/cu[0-9]*"), "nvcc", "/usr/local/cuda"
_ROCM_PLACES = ("_rocm_sdk_devel", "_rocm_sdk_core"), "hipcc", "/opt/rocm"
_CUDA_LAYOUTS = ("include", "targets/*/include", "cuda_runtime/include")
_LIBDEVICE_FOLDERS = ("nvvm", "cuda_nvcc/nvvm", "../../nvvm", "lib/nvidia-cuda-toolkit")
_BITCODE_FOLDERS = ("", "lib/", "lib/*-linux-gnu/", "lib/llvm*/lib/clang/*/", "lib/llvm*/lib/clang/*/lib/")


@dataclass(frozen=True)
class Toolkit:
    title: str  # such as `CUDA 12.8 in /usr/local/cuda`
    version: tuple[int, ...] = ()
    includes: tuple[Path, ...] = ()
    library: Path | None = None  # CUDA's libdevice, or ROCm's folder of device libraries
    fault: str = ""  # why it cannot be used


def find_toolkits(language: str, flags: Sequence[str], directory: str) -> Iterator[Toolkit]:
    """Best first. One that was asked for by name is listed even if nothing is there."""
    cuda = language == "cuda"
    options = ("--cuda-path",) if cuda else ("--hip-path", "--rocm-path")
    variables = ("CUDA_PATH", "CUDA_HOME") if cuda else ("HIP_PATH", "ROCM_PATH")
    named = [Path(directory, value) for option in options if (value := last_value(flags, option))]
    named += [Path(directory, folder).parent for folder in toolkit_includes(language, flags, directory)]
    named += [Path(value) for variable in variables if (value := os.environ.get(variable))]
    usual = _usual_roots(*(_CUDA_PLACES if cuda else _ROCM_PLACES))
    seen: set[Path] = set()
    for root in (root.resolve() for root in (*named, *usual)):
        toolkit = _cuda(root) if cuda else _rocm(root)
        identity = toolkit.includes[0].resolve() if toolkit else root
        if identity not in seen:
            seen.add(identity)
            if toolkit:
                yield toolkit
            elif root in map(Path.resolve, named):
                yield Toolkit(str(root), fault=f"it has no include/{_CUDA_MARK if cuda else _HIP_MARK}")


def toolkit_includes(language: str, flags: Sequence[str], directory: str) -> list[str]:
    """The include paths among the flags that lead into a toolkit, and not to a project's own shim."""
    mark = _CUDA_MARK if language == "cuda" else _HIP_MARK
    beside = "driver_types.h" if language == "cuda" else "hip/hip_runtime.h"
    folders = (
        match[1] or following
        for flag, following in zip(flags, (*flags[1:], ""), strict=False)
        if (match := _INCLUDE_FLAG.fullmatch(flag))
    )
    return [
        folder
        for folder in folders
        if all(os.path.isfile(os.path.join(directory, folder, name)) for name in (mark, beside))
    ]


def last_value(flags: Sequence[str], option: str) -> str | None:
    return next((flag.partition("=")[2] for flag in reversed(flags) if flag.startswith(f"{option}=")), None)


def _usual_roots(wheels: Sequence[str], compiler: str, default: str) -> Iterator[Path]:
    for folder in filter(os.path.isdir, sys.path):
        yield from (root for pattern in wheels for root in sorted(Path(folder).glob(pattern)))
    yield from map(Path, filter(None, (os.environ.get("CONDA_PREFIX"), sys.prefix)))
    if program := shutil.which(compiler):
        yield Path(program).resolve().parent.parent
    yield from (Path(default), Path("/usr"))


def _cuda(root: Path) -> Toolkit | None:
    runtime = _first(root, (f"{layout}/{_CUDA_MARK}" for layout in _CUDA_LAYOUTS))
    if runtime is None:
        return None
    folders = [runtime.parent, runtime.parent / "cccl"]
    if runtime.is_relative_to(root / "cuda_runtime"):  # up to CUDA 12, each wheel has a folder of its own
        folders += [path for path in sorted(root.glob("*/include")) if not path.match("cu[0-9]*/include")]
    includes = tuple(folder for folder in dict.fromkeys(folders) if folder.is_dir())
    number = _macro(runtime, "CUDART_VERSION")
    version = number // 1000, number % 1000 // 10
    library = _first(root, (f"{folder}/libdevice/libdevice.10.bc" for folder in _LIBDEVICE_FOLDERS))
    needed = {
        "crt/host_config.h": any((folder / "crt/host_config.h").is_file() for folder in includes),
        "libdevice": library,
    }
    missing = " and no ".join(part for part, found in needed.items() if not found)
    title = f"CUDA {version[0]}.{version[1]} in {root}"
    return Toolkit(title, version, includes, library, f"it has no {missing}" if missing else "")


def _rocm(root: Path) -> Toolkit | None:
    header = _first(root, [f"include/{_HIP_MARK}"])
    if header is None:
        return None
    version = _macro(header, "HIP_VERSION_MAJOR"), _macro(header, "HIP_VERSION_MINOR")
    maths = _first(root, (f"{folder}amdgcn/bitcode/ocml.bc" for folder in _BITCODE_FOLDERS))
    return Toolkit(
        f"HIP {version[0]}.{version[1]} in {root}", version, (root / "include",), maths and maths.parent
    )


def _first(root: Path, patterns: Iterable[str]) -> Path | None:
    try:
        return next((path for pattern in patterns for path in sorted(root.glob(pattern))), None)
    except OSError:
        return None


def _macro(header: Path, name: str) -> int:
    match = re.search(rf"#\s*define\s+{name}\s+([0-9]{{1,9}})\b", read_bytes(str(header)).decode("latin-1"))
    return int(match[1]) if match else 0
