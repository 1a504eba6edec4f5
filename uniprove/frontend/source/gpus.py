"""The GPUs that a list of flags compiles for."""

from __future__ import annotations

import re
from collections.abc import Sequence

from uniprove.errors import InputError
from uniprove.ir.targets import require_target, target_named

_ADDS = re.compile(r"--(?:offload-arch|cuda-gpu-arch|amdgpu-target)=(.*)")
_REMOVES = re.compile(r"--no-(?:offload-arch|cuda-gpu-arch)=(.*)")
_SETS = re.compile(r"-m(?:cpu|arch)=(.*)")
_DEPENDS_ON_THE_MACHINE = ("native", "all", "all-major")


def named_gpus(flags: Sequence[str]) -> list[str]:
    """In order, as they are spelt, and without those that a later flag takes back."""
    gpus: list[str] = []
    only: list[str] = []
    for flag in flags:
        if match := _ADDS.fullmatch(flag):
            gpus += match[1].split(",")
        elif match := _REMOVES.fullmatch(flag):
            gpus = [] if match[1] == "all" else [gpu for gpu in gpus if gpu not in match[1].split(",")]
        elif cpu := _cpu(flag):
            only = [cpu]
    return list(dict.fromkeys(gpus or only))


def is_gpu_flag(flag: str) -> bool:
    return bool(_ADDS.fullmatch(flag) or _REMOVES.fullmatch(flag) or _cpu(flag))


def checked_gpu(name: str) -> str:
    """In lower case, with its features, as in `gfx90a:xnack+`. clang has the last word on the name."""
    if name in _DEPENDS_ON_THE_MACHINE:
        raise InputError(f"which GPUs `{name}` means depends on the build's machine; name one with --mcpu")
    require_target(name)
    return name.lower()


def _cpu(flag: str) -> str | None:
    """`-mcpu` and `-march` may also name the host's processor."""
    match = _SETS.fullmatch(flag)
    is_gpu = match and (match[1].lower().startswith(("gfx", "sm_")) or target_named(match[1]))
    return match[1] if match and is_gpu else None
