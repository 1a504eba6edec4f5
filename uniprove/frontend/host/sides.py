"""Compiles the host side of one file, and reads what it does with each kernel."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace

from uniprove.errors import InputError, Place
from uniprove.frontend.clang import Compiler, compile_source
from uniprove.frontend.files import decode
from uniprove.frontend.host import runtime
from uniprove.frontend.host.runtime import HostKernel
from uniprove.frontend.host.uses import Uses, uses_of
from uniprove.frontend.llvm.module import parse_module
from uniprove.frontend.llvm.names import readable
from uniprove.tools import require_tool, run_tool

# Vectors and tables of a switch's results would hide the numbers.
_PLAIN = ("-O2", "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops", "-fno-jump-tables")
_UNOPTIMISED_HOST = (
    *("--cuda-host-only", "-nogpulib", *_PLAIN, "-Xclang", "-disable-llvm-passes"),
    *("-Xclang", "-fcuda-include-gpubinary", "-Xclang", os.devnull),  # or else CUDA registers no kernel
    "--no-offload-new-driver",  # which leaves that to the linker under `-fgpu-rdc`
)


@dataclass(frozen=True)
class HostSide:
    kernels: tuple[HostKernel, ...]  # that the file defines
    uses: Mapping[str, Uses]  # by symbol, of these and of other files' kernels
    files: tuple[str, ...]  # all that clang read


def read_host_side(path: str, compiler: Compiler) -> HostSide:
    levels = [flag for flag in compiler.flags if flag.startswith("-O")]
    as_built = ("-U__OPTIMIZE__",) if levels[-1:] == ["-O0"] else ()
    compiled = compile_source(path, replace(compiler, flags=(*compiler.flags, *_UNOPTIMISED_HOST, *as_built)))
    if not compiled.has_all_host_code:
        raise InputError("some of its host code is left out", Place(path))
    text = readable(compiled.ir.text)
    kernels = runtime.kernels_in(text)
    symbols = [*(symbol for kernel in kernels for symbol in kernel.symbols), *runtime.foreign_symbols(text)]
    if not symbols:
        return HostSide((), {}, compiled.files)
    optimising = [require_tool("clang", compiler.clang, ""), *_PLAIN, "-fno-discard-value-names", "-w"]
    optimising += ["-S", "-emit-llvm", "-o", "-", "-x", "ir", "-"]
    output = run_tool(optimising, runtime.exposing_launches(text).encode(), place=Place(path))
    optimised = decode(f"{path} (host IR)", output.stdout)
    module = parse_module(replace(optimised, text=runtime.without_invokes(readable(optimised.text))))
    handles = {symbol for kernel in kernels for symbol in kernel.symbols}
    return HostSide(tuple(kernels), uses_of(module, symbols, handles), compiled.files)
