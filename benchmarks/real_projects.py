"""How many files of the vendors' example repositories compile and are read, with the vendors' headers.

usage: python benchmarks/real_projects.py CHECKOUT...

A checkout is one of NVIDIA/cuda-samples or ROCm/rocm-examples. Neither can be configured without its SDK,
so the include paths, the GPU and `-rdc` are taken from the text of the nearest CMakeLists.txt.
"""

from __future__ import annotations

import re
import sys
from collections import Counter
from pathlib import Path

from measuring import Target, judge, print_table

from uniprove.errors import InputError
from uniprove.frontend.clang import Compiler, compile_source
from uniprove.frontend.load import read_module

# Headers that are neither the project's nor the vendor's runtime.
_FURTHER_LIBRARY = re.compile(
    r"'((GL|GLES\d?|GLFW|EGL|X11|vulkan|thrust|rocprim|hipcub|hipblas|rocfft|hiprand|benchmark|gtest)/.*"
    r"|(cublas|cufft|curand|cusparse|cusolver|cudla|npp|nvrtc|nvtx|nvsci|nvmedia|mpi|omp|windows|directx|drm_|d3d|dxgi).*)'"
    r" file not found",
    re.IGNORECASE,
)
_TARGETS = {".cu": 0.9, ".hip": 0.8}


def flags_for(file: Path, checkout: Path) -> tuple[str, ...]:
    folder = next(folder for folder in file.parents if (folder / "CMakeLists.txt").is_file())
    build = (folder / "CMakeLists.txt").read_text(errors="replace")
    includes = [folder, folder / "inc", folder / "include", folder.parent / "include", checkout / "Common"]
    includes += [file.parent / "library", *([checkout / "External"] if "External" in build else [])]
    flags = ["-std=c++20" if re.search(r"(std_|STANDARD )20", build) else "-std=c++17"]
    flags += [f"-I{path}" for path in includes if path.is_dir()]
    if file.suffix == ".hip":
        return (*flags, "--offload-arch=gfx90a")
    listed = re.search(r"CMAKE_CUDA_ARCHITECTURES ([0-9 ]+)", build)
    numbers = [int(number) for number in listed[1].split()] if listed else [80]
    flags.append(f"--offload-arch=sm_{min(numbers, key=lambda number: abs(number - 80))}")
    if "CUDA_SEPARABLE_COMPILATION ON" in build:
        flags += ["-fgpu-rdc", "-D__CUDACC_RDC__"]
    return tuple(flags)


def outcome_of(file: Path, checkout: Path) -> tuple[str, str]:
    try:
        compiled = compile_source(str(file), Compiler(flags=flags_for(file, checkout)))
        read_module(compiled.ir)
    except InputError as error:
        return failure(error.cause)
    if passed_over := next((note for note in compiled.notes if " is passed over for " in note), None):
        return failure(passed_over)  # only the first headers count, whatever else is installed
    return "loads" if compiled.has_all_host_code else "loads without some host code", compiled.headers


def failure(cause: str) -> tuple[str, str]:
    if missing := _FURTHER_LIBRARY.search(cause):
        return "needs a further library", missing[1]
    return "fails", next((line for line in cause.splitlines() if "error: " in line), cause)


def measure(checkout: Path) -> Target:
    suffix = ".hip" if any(checkout.rglob("*.hip")) else ".cu"
    counts: Counter[str] = Counter()
    for file in sorted(checkout.rglob(f"*{suffix}")):
        outcome, detail = outcome_of(file, checkout)
        counts[outcome] += 1
        print(f"{file.relative_to(checkout)}: {outcome}: {detail}", file=sys.stderr)
    print_table((checkout.name, "files"), sorted(counts.items()))
    loaded = sum(count for outcome, count in counts.items() if outcome.startswith("loads"))
    return Target(f"{checkout.name}: share that loads", loaded / (loaded + counts["fails"]), _TARGETS[suffix])


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(judge(*(measure(Path(name).resolve()) for name in sys.argv[1:])))
