"""Prove claims about every block shape with `uniprove prove`, and with the direct div/mod encoding in Z3.

usage: python benchmarks/symbolic_shapes.py
"""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import z3
from measuring import UNIPROVE, Target, cpu_seconds, judge, print_table, run

WAVE, MAX_THREADS = 64, 1024
CAP = 10  # CPU seconds for one claim in the direct encoding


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
    return {
        "row": y,
        "plane": z,
        "row_size": across,
        "plane_size": across * down,
        "block_size": threads,
        "ltid": ltid,
        "expanded": z * down * across + y * across + x,
        "gtid": block[0] * threads + ltid,
        "gtid_3d": ((block[2] * grid[1] + block[1]) * grid[0] + block[0]) * threads + ltid,
    }


@dataclass(frozen=True)
class Claim:
    """`value / divisor` is uniform, if `whole_waves` names nothing or a multiple of the wave size."""

    value: str
    divisor: int = 1
    whole_waves: str = ""

    def __str__(self) -> str:
        text = self.value if self.divisor == 1 else f"{self.value} / {self.divisor}"
        return f"{text}, if {self.whole_waves} % {WAVE} == 0" if self.whole_waves else text


CLAIMS = (
    *(Claim(value, divisor) for value in ("ltid", "expanded") for divisor in (WAVE, 7 * WAVE)),
    *(Claim(value, divisor, "block_size") for value in ("gtid", "gtid_3d") for divisor in (WAVE, 3 * WAVE)),
    Claim("row", whole_waves="row_size"),
    Claim("plane", whole_waves="plane_size"),
)


def as_spec(claim: Claim) -> dict[str, object]:
    vectors = ("threadIdx", "blockDim", "blockIdx", "gridDim")
    text = quantities(*([C(f"{vector}.{axis}") for axis in "xyz"] for vector in vectors))
    assumptions = {"assume": [f"{text[claim.whole_waves]} % {WAVE} == 0"]} if claim.whole_waves else {}
    claims = [{"uniform": f"{text[claim.value]} / {claim.divisor}"}]
    return {"wave": WAVE, "block": "any", **assumptions, "claims": claims}


def directly(claim: Claim) -> tuple[str, float]:
    """The verdict and its CPU time, with each thread id a quotient or remainder of the lane's linear id."""
    start, solver = cpu_seconds(), z3.SolverFor("QF_BV")
    size, block, grid = (
        [z3.BitVec(f"{name}.{axis}", 32) for axis in "xyz"] for name in ("size", "block", "grid")
    )
    solver.add(*(z3.ULE(side - 1, MAX_THREADS - 1) for side in size), *map(z3.ULT, block, grid))
    values = []
    for lane in z3.BitVecs("lane.a lane.b", 6):
        linear = z3.Concat(z3.BitVec("wave", 26), lane)
        rows = z3.UDiv(linear, size[0])
        thread = z3.URem(linear, size[0]), z3.URem(rows, size[1]), z3.UDiv(rows, size[1])
        named = quantities(thread, size, block, grid)
        solver.add(z3.ULT(linear, named["block_size"]), z3.ULE(named["block_size"], MAX_THREADS))
        if claim.whole_waves:
            solver.add(z3.URem(named[claim.whole_waves], WAVE) == 0)
        values.append(z3.UDiv(named[claim.value], claim.divisor))
    solver.add(z3.Distinct(values))
    # Z3's own time-out goes by the clock, and on a busy machine would give it less than its due.
    with ThreadPoolExecutor(1) as thread:
        checking = thread.submit(solver.check)
        while wait([checking], timeout=0.05).not_done:
            if cpu_seconds() - start > CAP:
                solver.interrupt()
    answer = str(checking.result())
    return {"unsat": "uniform", "sat": "divergent"}.get(answer, "time-out"), cpu_seconds() - start


def main() -> int:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "claims.yaml")
        spec.write_text("\n---\n".join(json.dumps(as_spec(claim)) for claim in CLAIMS))
        ours = run(*UNIPROVE, "prove", spec, "--no-cache", "--format", "json", exit_codes=(0, 1, 3))
    verdicts = [result["verdict"] for result in json.loads(ours.output)["results"]]
    theirs = [directly(claim) for claim in CLAIMS]
    print_table(
        ("claim, for any block", "uniprove", "direct", "its CPU seconds"),
        (
            (str(claim), verdict, *direct)
            for claim, verdict, direct in zip(CLAIMS, verdicts, theirs, strict=True)
        ),
    )
    total = sum(seconds for _, seconds in theirs)
    print_table(("", "CPU seconds"), [("uniprove, with start-up", ours.cpu_seconds), ("direct", total)])
    return judge(
        Target("times faster", total / ours.cpu_seconds, at_least=20),
        Target("claims not proved", len(CLAIMS) - verdicts.count("uniform"), at_most=0),
    )


if __name__ == "__main__":
    sys.exit(main())
