"""Static counts from generated code, and the order that they put variants in."""

from __future__ import annotations

import re

from uniprove.results import Cost
from uniprove.rewrite.backend import BackendError
from uniprove.rewrite.resources import Resources

# How the instructions that each count covers begin, in a syntax that FileCheck reads too.
MNEMONICS = {
    "vector_loads": "(global|flat|buffer|tbuffer)_load",
    "exec_branches": "s_cbranch_exec",
    "scalar_loads": "s_(buffer_)?load",
    "valu": "v_",
}

_VGPR_GRANULE = 8
_START = re.compile(r"; -- Begin function (.+)")


def rank(cost: Cost) -> tuple[int, ...]:
    """Lower is better. Only a kernel has an occupancy, but a callee's registers limit it."""
    waves = -cost.occupancy or -(-cost.vgprs // _VGPR_GRANULE)
    return waves, cost.spills, cost.vector_loads, cost.exec_branches, cost.valu


def costs_in(assembly: str) -> dict[str, Cost]:
    """By the name of each function."""
    _, *pieces = _START.split(assembly)
    resources, spills = Resources(assembly), _kernel_spills(assembly)
    return {
        name: _cost(code, resources, spills.get(name))
        for name, code in zip(pieces[::2], pieces[1::2], strict=True)
    }


def cost_of(assembly: str, function: str) -> Cost:
    if cost := costs_in(assembly).get(function):
        return cost
    raise BackendError("no code is generated for it")


def _cost(code: str, resources: Resources, spills: int | None) -> Cost:
    def stated(label: str) -> int:
        """The last one, since a total comes after its parts."""
        expressions = re.findall(rf"^; {label}: (.+)", code, re.MULTILINE)
        return resources.evaluate(expressions[-1]) if expressions else 0

    return Cost(
        vgprs=stated("(?:Total)?NumVgprs"),
        sgprs=stated("(?:Total)?NumSgprs"),
        occupancy=stated("Occupancy"),
        spills=code.count("Folded Spill") if spills is None else spills,
        **{name: len(re.findall(rf"^\s+{start}", code, re.MULTILINE)) for name, start in MNEMONICS.items()},
    )


def _kernel_spills(assembly: str) -> dict[str, int]:
    kernels = re.split(r"^  - ", assembly.partition("amdhsa.kernels:")[2], flags=re.MULTILINE)
    return {
        name[1].strip("'\""): sum(map(int, re.findall(r"gpr_spill_count: +([0-9]+)", kernel)))
        for kernel in kernels
        if (name := re.search(r"^    \.name: +(.+)", kernel, re.MULTILINE))
    }
