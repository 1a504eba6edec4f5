"""Specs that need clang: those about a real file, and those whose code is more than the built-in C."""

from __future__ import annotations

import codecs
import contextlib
import os
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from uniprove.errors import InputError
from uniprove.frontend.c.slips import check_condition, check_expression, check_numbers
from uniprove.frontend.c.snippet import Snippet
from uniprove.frontend.c.tokens import tokenize
from uniprove.frontend.clang import Compiler, compile_source, is_source
from uniprove.frontend.facts.user import Condition, Promise, UserFacts
from uniprove.frontend.files import decode, read_bytes
from uniprove.frontend.load import read_module
from uniprove.frontend.source.headers import STAND_INS, SUPPLEMENTS
from uniprove.frontend.spec.claim_lines import with_claim
from uniprove.frontend.spec.lower import lower_spec
from uniprove.frontend.spec.model import Claim, Spec
from uniprove.frontend.spec.pasted import is_beyond_built_in, pasted_file
from uniprove.ir.model import Module

CLAIM = "__uniprove_claim_"  # how the callees start whose operand is the claim's value

_GPUS = {32: "gfx1100", 64: "gfx90a"}  # for a spec with no target
_HARDWARE_THREADS = 1024
# A claim in a function that stayed a call would be judged without its callers' arguments.
_FLAGS = ("-fwrapv", "-fgpu-inline-threshold=100000", "-include", str(SUPPLEMENTS / "uniprove_claims.h"))
_PASTED = (
    "-std=c++20",
    "-nogpuinc",
    "-Werror=uninitialized",
    "-Werror=unsequenced",
    "-isystem",
    str(STAND_INS),
)


def needs_clang(spec: Spec) -> bool:
    if spec.source or spec.code is None:
        return bool(spec.source)
    try:
        lower_spec(spec)
    except InputError:
        return is_beyond_built_in(spec.code)
    return False


def compiled_modules(spec: Spec) -> Iterator[tuple[Module, UserFacts]]:
    """For a spec of one claim: a module for each wave size, with the spec's facts about its launch.

    The assumptions of pasted code are left out, since they take their types from `args`.
    """
    if spec.launch.edges != "none" or spec.launch.max_threads > _HARDWARE_THREADS:
        cause = (
            f"a spec that clang compiles cannot have partial blocks, or more than {_HARDWARE_THREADS} threads"
        )
        raise InputError(cause, spec.place)
    conditions = [Condition(each.text, each.place) for each in spec.assumptions if spec.source]
    promise = Promise(
        place=spec.place,
        blocks=spec.launch.blocks,
        max_threads=spec.launch.max_threads,
        conditions=tuple(conditions),
    )
    for wave in spec.launch.waves:
        gpu = spec.target.name if spec.target else _GPUS[wave]
        sizing = ["-mwavefrontsize64"] if spec.target and wave != spec.target.default_wave else []
        compiler = Compiler(flags=(*sizing, *_FLAGS), mcpu=gpu)
        yield _of_file(spec, compiler) if spec.source else _of_code(spec, compiler), UserFacts((promise,))


def _of_file(spec: Spec, compiler: Compiler) -> Module:
    [claim], source = spec.claims, spec.source
    assert source
    folder = os.path.dirname(spec.file)
    path = os.path.normpath(os.path.join(folder, source.path))
    compiler = replace(compiler, flags=(*source.flags, *compiler.flags), directory=os.path.abspath(folder))
    if not os.path.isfile(path):
        raise InputError(f"there is no file {path}; `source` is relative to the spec", source.place)
    if path.lower().endswith(".cl") or not is_source(path, compiler):
        raise InputError(
            "expected a .hip or .cu file; for another suffix, put `-x hip` under `flags`", source.place
        )
    text = read_bytes(path)
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = decode(path, text).text.encode()
    edited = with_claim(text, claim.line, _as_call(claim), path, claim.place)
    return _compiled(path, replace(compiler, edited=((path, edited),)), spec, path)


def _of_code(spec: Spec, compiler: Compiler) -> Module:
    assert spec.code
    runtime = "cuda_runtime.h" if spec.target and spec.target.family != "amd" else "hip/hip_runtime.h"
    headers = ("-include", runtime, "-include", str(SUPPLEMENTS / "uniprove_pasted.h"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "spec.hip")
        path.write_bytes(pasted_file(spec, spec.code, f"{_as_call(spec.claims[0])};"))
        flags = (*_PASTED, *headers, *compiler.flags)
        return _compiled(str(path), replace(compiler, flags=flags), spec, spec.file)


def _compiled(path: str, compiler: Compiler, spec: Spec, shown: str) -> Module:
    place = spec.claims[0].place if spec.source or not spec.code else spec.code.place
    try:
        done = compile_source(path, compiler)
    except InputError as error:
        raise InputError(error.cause.replace(path, shown), place) from None
    if not (spec.source or done.has_all_host_code):  # a helper with a mistake, which was taken for host code
        raise InputError(done.notes[-1].replace(path, shown).partition("; this host code")[0], place)
    return read_module(replace(done.ir, name=shown))


def _as_call(claim: Claim) -> str:
    _check_slips(claim.expression, is_condition=False)
    call = f"__uniprove_claim(+({claim.expression.one_line.removesuffix(';')}))"
    if claim.guard is None:
        return call
    _check_slips(claim.guard, is_condition=True)
    return f"(({claim.guard.one_line.removesuffix(';')}) && {call})"


def _check_slips(snippet: Snippet, *, is_condition: bool) -> None:
    """clang would take `x % 1,024` and `0 < i < n` as they stand."""
    tokens = []
    with contextlib.suppress(InputError):  # it may have words that only clang knows
        tokens = tokenize(snippet)
    if tokens:
        check_numbers(snippet, tokens)
        check_expression(snippet, tokens)
    if tokens and is_condition:
        check_condition(snippet, tokens)
