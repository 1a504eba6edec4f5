"""Static counts from generated code, and the order that they put variants in."""

from __future__ import annotations

import re
from collections import Counter
from functools import cache

from uniprove.results import Cost
from uniprove.rewrite.backend import BackendError
from uniprove.rewrite.resources import Resources

_SCALAR_ALU = (
    "abs|add|and|ashr|bcnt|bf|bit|brev|ceil|cls|clz|cmov|cmp|cselect|ctz|cvt|ff|flbit|floor|fma|getpc|lsh"
    "|max|min|mov|mul|nand|nor|not|or|pack|quadmask|rndne|sext|sub|trunc|wqm|xnor|xor"
)
# How the instructions that each count covers begin, in a syntax that FileCheck reads too.
MNEMONICS = {
    "vector_loads": "(global|flat|buffer|tbuffer)_load",
    "exec_branches": "s_cbranch_exec",
    "scalar_loads": "s_(buffer_)?load",
    "valu": "v_",
    "salu": f"s_({_SCALAR_ALU})",
}

# The first that matches counts. A compute unit issues a vector and a scalar instruction at the same rate.
_WEIGHTS = {
    re.compile(r"s_(wait|delay_alu|clause|code_end)"): 0,  # these only schedule other instructions
    re.compile(r"(global|flat|buffer|tbuffer|scratch|image)_"): 16,  # it works out an address for each lane
    re.compile(MNEMONICS["scalar_loads"]): 2,
    re.compile(""): 1,
}
TRIPS = 8  # of every loop, for want of a profile

_VGPR_GRANULE, _AMPLE_OCCUPANCY = 8, 8
_START = re.compile(r"; -- Begin function (.+)")
_BLOCK = re.compile(r"\n(?:\.LBB\w+|; %bb\.[0-9]+):")
_LOOP_DEPTH = re.compile(r"Loop\b.* Depth=([0-9]+)")  # in the comments that head a block
_MNEMONIC = re.compile(r"\n\s+([a-z]+_\w+)")


def rank(cost: Cost) -> tuple[int, ...]:
    """Lower is better. At an equal cost, work is better off on the scalar unit."""
    return *_burdens(cost), cost.exec_branches, cost.valu


def is_no_worse(new: Cost, old: Cost) -> bool:
    """Nothing static says what a wave of occupancy is worth in instructions, so they are never traded."""
    return all(ours <= theirs for ours, theirs in zip(_burdens(new), _burdens(old), strict=True))


def may_gain_occupancy(cost: Cost, *, freed: int) -> bool:
    """Whether a function is short of waves, and so few vector registers less would free a granule."""
    return cost.occupancy < _AMPLE_OCCUPANCY and (cost.vgprs - 1) % _VGPR_GRANULE < freed


def _burdens(cost: Cost) -> tuple[int, int, int]:
    """Only a kernel has an occupancy, but a callee's registers limit it."""
    return cost.weighted, -cost.occupancy or -(-cost.vgprs // _VGPR_GRANULE), cost.spills


def costs_in(assembly: str, only: str | None = None) -> dict[str, Cost]:
    """By the name of each function."""
    _, *pieces = _START.split(assembly)
    resources, spills = Resources(assembly), _kernel_spills(assembly)
    return {
        name: _cost(code, resources, spills.get(name))
        for name, code in zip(pieces[::2], pieces[1::2], strict=True)
        if only in (None, name)
    }


def cost_of(assembly: str, function: str) -> Cost:
    if cost := costs_in(assembly, function).get(function):
        return cost
    raise BackendError("no code is generated for it")


def _cost(code: str, resources: Resources, spills: int | None) -> Cost:
    body, _, summary = code.partition("; -- End function")

    def stated(label: str) -> int:
        """The last one, since a total comes after its parts."""
        expressions = re.findall(rf"\n; {label}: (.+)", summary)
        return resources.evaluate(expressions[-1]) if expressions else 0

    written, run = Counter[str](), Counter[str]()
    for block in _BLOCK.split(body):
        trips = TRIPS ** max(map(int, _LOOP_DEPTH.findall(block)), default=0)
        for mnemonic, count in Counter(_MNEMONIC.findall(block)).items():
            written[mnemonic] += count
            run[mnemonic] += count * trips
    return Cost(
        vgprs=stated("(?:Total)?NumVgprs"),
        sgprs=stated("(?:Total)?NumSgprs"),
        occupancy=stated("Occupancy"),
        spills=code.count("Folded Spill") if spills is None else spills,
        weighted=sum(count * _weight(mnemonic) for mnemonic, count in run.items()),
        **{
            name: sum(count for mnemonic, count in written.items() if _kind(mnemonic) == name)
            for name in MNEMONICS
        },
    )


@cache
def _kind(mnemonic: str) -> str:
    return next((name for name, start in MNEMONICS.items() if re.match(start, mnemonic)), "")


@cache
def _weight(mnemonic: str) -> int:
    return next(weight for start, weight in _WEIGHTS.items() if start.match(mnemonic))


def _kernel_spills(assembly: str) -> dict[str, int]:
    kernels = re.split(r"^  - ", assembly.partition("amdhsa.kernels:")[2], flags=re.MULTILINE)
    return {
        name[1].strip("'\""): sum(map(int, re.findall(r"gpr_spill_count: +([0-9]+)", kernel)))
        for kernel in kernels
        if (name := re.search(r"^    \.name: +(.+)", kernel, re.MULTILINE))
    }
