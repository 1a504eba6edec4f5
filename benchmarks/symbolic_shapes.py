"""Prove claims about every block shape with `uniprove prove`, and with the direct div/mod encoding in Z3.

usage: python benchmarks/symbolic_shapes.py
"""

from __future__ import annotations

import argparse
import json
import operator
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import z3
from measuring import UNIPROVE, Target, bytecode_kept, cpu_seconds, judge, print_table, run

MAX_THREADS = 1024
CAP = 10  # CPU seconds for one claim in the direct encoding
REPEATS = 5  # of uniprove's run, which is too short to time once


class C(str):
    """An expression's text, so that one formula gives both the spec and the Z3 term."""

    def __add__(self, other: str) -> C:
        return C(f"({self} + {other})")

    def __mul__(self, other: Any) -> C:
        return C(f"{self} * {other}")


def quantities(
    thread: Sequence[Any], size: Sequence[Any], block: Sequence[Any], grid: Sequence[Any]
) -> dict[str, Any]:
    (x, y, z), (across, down, deep) = thread, size
    threads, ltid = across * down * deep, (z * down + y) * across + x
    global_x, global_y, global_z = (b * n + t for b, n, t in zip(block, size, thread, strict=True))
    return {
        "row": y,
        "plane": z,
        "depth": deep,
        "row_size": across,
        "plane_size": across * down,
        "block_size": threads,
        "ltid": ltid,
        "ltid_2d": y * across + x,
        "expanded": z * down * across + y * across + x,
        "global_x": global_x,
        "global_y": global_y,
        "global_z": global_z,
        "pixel": global_y * grid[0] * across + global_x,
        "gtid": block[0] * threads + ltid,
        "gtid_2d": (block[1] * grid[0] + block[0]) * across * down + y * across + x,
        "gtid_3d": ((block[2] * grid[1] + block[1]) * grid[0] + block[0]) * threads + ltid,
    }


OPERATIONS = {"/": z3.UDiv, "%": z3.URem, ">>": z3.LShR, "&": operator.and_}


@dataclass(frozen=True)
class Claim:
    """A quantity, and then operators and numbers that apply from left to right, is uniform.

    `whole_waves` names a size that is a multiple of the wave's. A `flat` block has a depth of 1.
    """

    expression: str
    whole_waves: str = ""
    wave: int = 64
    flat: bool = False

    def __str__(self) -> str:
        conditions = [*self.assumptions(lambda name: name), f"wave{self.wave}"]
        return f"{self.expression}, if {' and '.join(conditions)}"

    def assumptions(self, spell: Callable[[str], str]) -> Iterator[str]:
        if self.whole_waves:
            yield f"{spell(self.whole_waves)} % {self.wave} == 0"
        if self.flat:
            yield f"{spell('depth')} == 1"

    def computed(self, named: Mapping[str, Any], apply: Callable[[str, Any, int], Any]) -> Any:
        name, *steps = self.expression.split()
        value = named[name]
        for sign, number in zip(steps[::2], steps[1::2], strict=True):
            value = apply(sign, value, int(number, 0))
        return value


WAVE_IDS = (
    *(Claim(f"{value} / {divisor}") for value in ("ltid", "expanded") for divisor in (64, 448)),
    *(Claim(f"{value} / {divisor}", "block_size") for value in ("gtid", "gtid_3d") for divisor in (64, 192)),
    Claim("row / 1", "row_size"),
    Claim("plane / 1", "plane_size"),
)
OTHERS = (
    Claim("ltid_2d / 128", flat=True),
    Claim("ltid_2d >> 6", "plane_size"),
    Claim("ltid / 96 % 3", wave=32),
    Claim("expanded & 0x3c0"),
    Claim("global_x / 160", "row_size", wave=32),
    Claim("global_y", "row_size", wave=32),
    Claim("global_z", "plane_size", wave=32),
    Claim("pixel / 64", "row_size"),
    Claim("gtid_2d >> 5", "plane_size", wave=32, flat=True),
    Claim("gtid & 0xffffffc0", "block_size"),
)
SETS = {"wave ids": (WAVE_IDS, 100), "other claims": (OTHERS, 50)}  # each with its target


def as_spec(claim: Claim) -> dict[str, object]:
    vectors = ("threadIdx", "blockDim", "blockIdx", "gridDim")
    text = quantities(*([C(f"{vector}.{axis}") for axis in "xyz"] for vector in vectors))
    value = claim.computed(text, lambda sign, left, number: f"({left} {sign} {number}u)")
    assumptions = list(claim.assumptions(text.__getitem__))
    return {"wave": claim.wave, "block": "any", "assume": assumptions, "claims": [{"uniform": value}]}


def directly(claim: Claim) -> tuple[str, float]:
    """The verdict and its CPU time, with each thread id a quotient or remainder of the lane's linear id."""
    start, solver = cpu_seconds(), z3.SolverFor("QF_BV")
    size, block, grid = (
        [z3.BitVec(f"{name}.{axis}", 32) for axis in "xyz"] for name in ("size", "block", "grid")
    )
    solver.add(*(z3.ULE(side - 1, MAX_THREADS - 1) for side in size), *map(z3.ULT, block, grid))
    if claim.flat:
        solver.add(size[2] == 1)
    values, lane_bits = [], claim.wave.bit_length() - 1
    for lane in z3.BitVecs("lane.a lane.b", lane_bits):
        linear = z3.Concat(z3.BitVec("wave", 32 - lane_bits), lane)
        rows = z3.UDiv(linear, size[0])
        thread = z3.URem(linear, size[0]), z3.URem(rows, size[1]), z3.UDiv(rows, size[1])
        named = quantities(thread, size, block, grid)
        solver.add(z3.ULT(linear, named["block_size"]), z3.ULE(named["block_size"], MAX_THREADS))
        if claim.whole_waves:
            solver.add(z3.URem(named[claim.whole_waves], claim.wave) == 0)
        values.append(claim.computed(named, lambda sign, left, number: OPERATIONS[sign](left, number)))
    solver.add(z3.Distinct(values))
    # Z3's own time-out goes by the clock, and on a busy machine would give it less than its due.
    with ThreadPoolExecutor(1) as thread:
        checking = thread.submit(solver.check)
        while wait([checking], timeout=0.05).not_done:
            if cpu_seconds() - start > CAP:
                solver.interrupt()
    answer = str(checking.result())
    return {"unsat": "uniform", "sat": "divergent"}.get(answer, "time-out"), cpu_seconds() - start


def compare(name: str, claims: Sequence[Claim], target: float) -> list[Target]:
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "claims.yaml")
        spec.write_text("\n---\n".join(json.dumps(as_spec(claim)) for claim in claims))
        command = (*UNIPROVE, "prove", spec, "--no-cache", "--format", "json")
        runs = [run(*command, exit_codes=(0, 1, 3)) for _ in range(REPEATS)]
    ours = statistics.median(each.cpu_seconds for each in runs)
    verdicts = [result["verdict"] for result in json.loads(runs[0].output)["results"]]
    theirs = [directly(claim) for claim in claims]
    print_table(
        (f"{name}, for any block", "uniprove", "direct", "its CPU seconds"),
        (
            (str(claim), verdict, *direct)
            for claim, verdict, direct in zip(claims, verdicts, theirs, strict=True)
        ),
    )
    total = sum(seconds for _, seconds in theirs)
    print_table(("", "CPU seconds"), [("uniprove, with start-up", ours), ("direct", total)])
    return [
        Target(f"{name}: times faster", total / ours, at_least=target),
        Target(f"{name}: not proved", len(claims) - verdicts.count("uniform"), at_most=0),
    ]


def main() -> int:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with bytecode_kept():
        return judge(*(target for name, each in SETS.items() for target in compare(name, *each)))


if __name__ == "__main__":
    sys.exit(main())
