"""The GPU that a function runs on, and its wave size."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from uniprove.errors import InputError
from uniprove.frontend.facts.user import Promise
from uniprove.ir.launch import Launch
from uniprove.ir.model import MISSING_GROUP, Function, Module
from uniprove.ir.targets import Target, family_of, limit_to_family, target_named

_VERSIONED_TRIPLE = re.compile(r"amdgpu([0-9]+)(?:\.([0-9a-f]{1,2}))?(?:-|$)")
_WAVE_FEATURE = re.compile(r"([-+])wavefrontsize(32|64)\b")


def hardware_launch(module: Module, function: Function, promises: Sequence[Promise]) -> Launch:
    """Every launch that the function's GPU can start."""
    family = family_of(module.triple) or "amd"
    place = module.place(function)
    target, origin = _stated_target(module, function)
    for promise in promises:
        if chosen := promise.target:
            if chosen.family != family or (target and not _runs_on(target, chosen)):
                known = f"{target.name} ({origin})" if target else module.triple
                cause = f"'@{function.name}' is for {known}, not {chosen.name} ({promise.origin('--mcpu')})"
                raise InputError(cause, place)
            target, origin = chosen, promise.origin("--mcpu")

    possible = (32,) if family == "nvptx" else target.waves if target else (32, 64)
    waves, why = possible, target.name if target else "NVPTX" if family == "nvptx" else "no GPU is named"
    if target and len(possible) > 1 and MISSING_GROUP not in function.attributes:  # which may name the other
        waves, why = (target.default_wave,), f"assumed: the default of {target.name}"
    demands = [(promise.waves, promise.origin("--wave")) for promise in promises if promise.waves]
    demands[:0] = [((wave,), f"+wavefrontsize{wave}") for wave in _wave_features(function)]
    limit = target.name if target else module.triple
    for demanded, source in demands:
        waves = tuple(wave for wave in possible if wave in demanded)
        if not waves:
            cause = f"'@{function.name}' runs in waves of {_either(possible)} ({limit})"
            raise InputError(f"{cause}, not {_either(demanded)} ({source})", place)
        possible, why, limit = waves, source, source

    in_halves = target.permutes_in_halves if target else None if family == "amd" else False
    stated = [f"target {target.name} ({origin})"] if target else []
    stated.append(f"wave {_either(waves)} ({why})")
    independent = target.independent_threads if target else family == "nvptx"
    launch = limit_to_family(
        family, Launch(waves=waves, permutes_in_halves=in_halves, independent_threads=independent)
    )
    return replace(launch, stated=tuple(stated), place=place)


def _stated_target(module: Module, function: Function) -> tuple[Target | None, str]:
    if target := target_named(function.attributes.get("target-cpu", "")):
        return target, "target-cpu"
    match = _VERSIONED_TRIPLE.match(module.triple)
    if not match:
        return None, ""
    major, minor = match[1], match[2] or ""
    generic = f"gfx{major}-{minor}-generic" if minor else f"gfx{major}-generic"
    return target_named(f"gfx{major}{minor}" if len(minor) == 2 else generic), "the triple"


def _runs_on(compiled_for: Target, chosen: Target) -> bool:
    """PTX, a generic target and a code name each stand for any GPU that behaves alike."""
    if all(re.fullmatch(r"gfx[0-9a-f]+", target.name) for target in (compiled_for, chosen)):
        return compiled_for == chosen
    return replace(compiled_for, name=chosen.name) == chosen


def _wave_features(function: Function) -> list[int]:
    signs = {
        int(size): sign
        for sign, size in _WAVE_FEATURE.findall(function.attributes.get("target-features", ""))
    }
    return [size for size, sign in signs.items() if sign == "+"]


def _either(waves: Sequence[int]) -> str:
    return " or ".join(map(str, waves))
