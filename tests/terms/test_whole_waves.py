"""Claims about every shape take little of the solver's work, and the lemmas that save it prove no more."""

import pytest

from uniprove import Source, prove
from uniprove.smt.solver import Solver

PLANE_ID = "(threadIdx.y * blockDim.x + threadIdx.x)"
GLOBAL_ID = "(blockIdx.x * blockDim.x + threadIdx.x)"


def verdict(assumption, claim):
    spec = Source("spec.yaml", f"wave: 64\nassume: ['{assumption}']\nclaims: [{claim}]")
    [result] = prove(spec).results
    return result.verdict


@pytest.mark.parametrize(
    ("assumption", "value"),
    [
        ("blockDim.x % 64 == 0", "threadIdx.y"),
        ("blockDim.x % 64 == 0", f"{GLOBAL_ID} / 192"),
        ("blockDim.x * blockDim.y % 64 == 0", "blockIdx.z * blockDim.z + threadIdx.z"),
        ("blockDim.x * blockDim.y % 64 == 0", f"{PLANE_ID} / 64"),
    ],
)
def test_rows_and_planes_of_whole_waves_are_proved_by_one_linear_query(assumption, value, monkeypatch):
    scripts, solve = [], Solver.solve

    def recording(solver, script, **options):
        scripts.append(script.commands())
        return solve(solver, script, **options)

    monkeypatch.setattr(Solver, "solve", recording)
    assert verdict(assumption, f"uniform: {value}") == "uniform"
    assert ["some product" in script for script in scripts] == [True]


@pytest.mark.parametrize(
    ("assumption", "value"),
    [
        ("blockDim.x % 32 == 0", "threadIdx.y"),
        ("blockDim.x % 64 == 0", "threadIdx.x / 32"),
        ("blockDim.x % 64 == 0", f"({GLOBAL_ID} + 32) / 64"),
        ("blockDim.x * blockDim.y % 64 == 0", "threadIdx.y"),
        ("blockDim.x * blockDim.y % 64 == 0", f"{GLOBAL_ID} / 64"),
    ],
)
def test_their_near_misses_are_divergent(assumption, value):
    assert verdict(assumption, f"divergent: {value}") == "divergent"
