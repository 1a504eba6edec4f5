"""Dividing a global id by the block's width gives the block, over all shapes, unless the id can wrap."""

import pytest

from uniprove import Effort, Source, prove

ID = "(blockIdx.x * blockDim.x + threadIdx.x)"


def verdict(launch, claim):
    spec = Source("spec.yaml", f"wave: 64\n{launch}\nclaims: [uniform: '{claim}']")
    [result] = prove(spec, effort=Effort(budget=0.03)).results
    return result.verdict


@pytest.mark.parametrize(
    ("launch", "claim"),
    [
        ("assume: [gridDim.x <= 4194304]", f"{ID} / blockDim.x"),
        ("assume: [gridDim.x <= 65535]", f"{ID} % blockDim.x - threadIdx.x"),
        ("assume: ['(size_t)gridDim.x * blockDim.x <= 4294967296']", f"{ID} / blockDim.x"),
        ("target: gfx90a", f"{ID} / blockDim.x"),
        ("", "(threadIdx.x + (size_t)blockDim.x * blockIdx.x) / blockDim.x"),
    ],
)
def test_it_is_proved_where_nothing_wraps(launch, claim):
    assert verdict(launch, claim) == "uniform"


@pytest.mark.parametrize(
    ("launch", "claim"),
    [
        ("", f"{ID} / blockDim.x"),
        ("assume: [gridDim.x <= 65535]", "(blockIdx.x * blockDim.x + threadIdx.y) / blockDim.x"),
    ],
)
def test_it_is_not_proved_without_its_side_conditions(launch, claim):
    assert verdict(launch, claim) != "uniform"
