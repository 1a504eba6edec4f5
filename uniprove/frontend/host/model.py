"""What host code does with kernels, as plain data."""

from __future__ import annotations

from dataclasses import dataclass

from uniprove.frontend.host.numbers import Numbers

SIZES = tuple(f"{name}.{axis}" for name in ("gridDim", "blockDim") for axis in "xyz")


@dataclass(frozen=True)
class HostLaunch:
    place: str  # the file and the line
    sizes: tuple[Numbers, ...]  # in the order of `SIZES`
    arguments: tuple[Numbers | None, ...] = ()  # as the host's IR passes them; None unless it is an integer
    equal: tuple[tuple[int, int], ...] = ()  # the index of an argument, and of a size that is the same value


@dataclass(frozen=True)
class KernelLaunches:
    """All of a kernel's launches or, with a `refusal`, why they are not known."""

    name: str  # on the device
    launches: tuple[HostLaunch, ...] = ()
    refusal: str = ""
    parameters: tuple[str, ...] = ()  # as the host's IR names them
    is_local: bool = False  # no other file can launch it
    is_in_header: bool = False  # a header of the user's names it
    # With a `refusal`, the launches that were found. No proof may rest on them.
    glimpsed: tuple[HostLaunch, ...] = ()
