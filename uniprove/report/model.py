"""What a command returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

from uniprove.errors import InputError

Format = Literal["text", "json", "markdown", "html", "sarif"]

OPENCL_COPY = "__clang_ocl_kern_imp_"  # clang keeps each OpenCL kernel's body as a function too


@dataclass(frozen=True)
class Stats:
    seconds: float
    cached: int  # results that came from the cache
    timings: tuple[tuple[str, float], ...]  # for each of the others: what it is about, and its seconds


Result = TypeVar("Result", covariant=True)


@dataclass(frozen=True, kw_only=True)
class Report(Generic[Result]):
    """What one command found. Bad input is listed in `errors`, beside the results of the other inputs."""

    command: str
    results: tuple[Result, ...]
    exit_code: int
    errors: tuple[InputError, ...] = ()
    notes: tuple[str, ...] = ()
    stats: Stats = field(default=Stats(0.0, 0, ()), compare=False)
