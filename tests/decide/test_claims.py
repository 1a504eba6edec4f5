import pytest

import uniprove


def prove(text, **options):
    return uniprove.prove(uniprove.Source("spec.yaml", text), **options)


def test_a_counterexample_has_the_fewest_threads():
    [result] = prove("wave: 64\nclaims: [divergent: threadIdx.x / 64]").results
    found = result.counterexample
    assert (found.block_dim, found.block_idx, found.grid_dim) == ((65, 2, 1), (0, 0, 0), (1, 1, 1))
    assert [lane.thread_idx for lane in found.lanes] == [(64, 0, 0), (0, 1, 0)]


def test_a_signed_id_fails_in_the_first_block_where_it_is_negative():
    [result] = prove(
        "block: 256\ncode: int tid = blockIdx.x * blockDim.x + threadIdx.x;\n"
        "claims: [divergent: tid / warpSize]"
    ).results
    assert result.counterexample.block_idx == (2**23, 0, 0)
    assert [lane.named["tid"] for lane in result.counterexample.lanes] == [-(2**31), 1 - 2**31]


def test_arguments_are_as_near_zero_as_they_can_be():
    [result] = prove("block: 64\nargs: {n: int}\nclaims: [divergent: n < -5 && threadIdx.x == 9]").results
    assert result.counterexample.args == {"n": -6}


def test_a_lane_that_divides_by_zero_is_left_out_and_the_result_says_so():
    with_zero, without = prove(
        "block: 64\nclaims: [uniform: threadIdx.x / threadIdx.x, uniform: threadIdx.x / (threadIdx.x + 1)]"
    ).results
    assert (with_zero.verdict, with_zero.leaves_lanes_out) == ("uniform", True)
    assert (without.verdict, without.leaves_lanes_out) == ("uniform", False)


def test_read_only_memory_holds_one_value_in_each_cell():
    same, other = prove(
        "block: 64\nargs: {a: const int*}\n"
        "claims: [uniform: 'a[threadIdx.x] - a[threadIdx.x]', divergent: 'a[threadIdx.x] == 123456']"
    ).results
    assert (same.verdict, other.verdict) == ("uniform", "divergent")
    assert 123456 in other.counterexample.memory.values()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("block: 64\nclaims: [{uniform: threadIdx.x, when: threadIdx.x > 64}]", "guard"),
        ("args: {n: int}\nassume: [n > 3, n < 2]\nclaims: [uniform: threadIdx.x]", "assumptions"),
        ("block: 64\nclaims: [uniform: threadIdx.x << (blockDim.x / 2)]", "no lane"),
    ],
)
def test_what_nothing_satisfies_is_bad_input_and_not_a_proof(text, cause):
    report = prove(text)
    assert not report.results
    assert cause in report.errors[0].cause
