import json

import pytest
from inference.brute_force import is_uniform, reader, shapes

import uniprove
from uniprove import Effort, Execution, Source
from uniprove.cli import main
from uniprove.inference.search import Guess
from uniprove.results import Condition

LIMIT = 200  # enough threads for several waves, and few enough to enumerate quickly
HERE = Execution(jobs=0, cache=False)


def spec(claim, when=None, **keys):
    claims = [{"uniform": claim, **({"when": when} if when else {})}]
    return Source("spec.yaml", json.dumps({"max_block_threads": LIMIT, **keys, "claims": claims}))


def infer(claim, when=None, effort=None, **keys):
    report = uniprove.infer(spec(claim, when, **keys), effort=effort or Effort(), execution=HERE)
    assert (report.errors, report.exit_code) == ((), 0)
    return report.results[0].condition


def prove(claim, when=None, **keys):
    [result] = uniprove.prove(spec(claim, when, **keys), execution=HERE).results
    return result


@pytest.mark.parametrize(
    ("claim", "value", "when", "guard"),
    [
        ("threadIdx.x / warpSize", lambda t, b, w: t.x // w, None, None),
        ("threadIdx.x / 32", lambda t, b, w: t.x // 32, None, None),
        ("threadIdx.y / 2", lambda t, b, w: t.y // 2, None, None),
        ("threadIdx.z", lambda t, b, w: t.z, None, None),
        ("threadIdx.y + threadIdx.z", lambda t, b, w: t.y + t.z, None, None),
        ("threadIdx.x + 7 < 44", lambda t, b, w: 1 * (t.x < 37), None, None),
        ("threadIdx.x == blockDim.x - 1", lambda t, b, w: 1 * (t.x == b.x - 1), None, None),
        ("threadIdx.y", lambda t, b, w: t.y, "threadIdx.x == 0", lambda t, b, w: t.x == 0),
    ],
)
def test_an_exact_condition_is_the_truth_on_every_shape(claim, value, when, guard):
    condition = infer(claim, when)
    holds = reader(condition.text)
    assert condition.exact and len(condition.text) <= 200
    for wave in (32, 64):
        truth = {shape for shape in shapes(LIMIT) if is_uniform(value, shape, wave, guard)}
        assert {shape for shape in shapes(LIMIT) if holds(shape, wave)} == truth
        assert set(condition.shapes[wave]) == truth


def test_a_ragged_truth_gives_a_short_condition_that_is_sufficient_and_not_called_exact():
    condition = infer("threadIdx.x * threadIdx.x / 97 + threadIdx.y", "threadIdx.x % 37 == 5", wave=32)
    holds = reader(condition.text)
    truth = {
        shape: is_uniform(lambda t, b, w: t.x * t.x // 97 + t.y, shape, 32, lambda t, b, w: t.x % 37 == 5)
        for shape in shapes(LIMIT)
    }
    admitted = [shape for shape in truth if holds(shape, 32)]
    assert all(truth[shape] for shape in admitted)
    assert sum(truth.values()) / 2 < len(admitted) < sum(truth.values())
    assert not condition.exact and len(condition.text) <= 200


def test_the_global_id_needs_rows_that_fill_or_divide_a_wave():
    condition = infer("(blockIdx.x * blockDim.x + threadIdx.x) / warpSize", assume=["blockDim.z == 1"])
    holds = reader(condition.text)
    assert condition.exact
    for x, y in [(x, y) for x in range(1, LIMIT + 1) for y in (1, 3) if x * y <= LIMIT]:
        blocks = [lambda t, b, w, n=n: (n * b.x + t.x) // w for n in range(32)]
        assert holds((x, y, 1), 32) == all(is_uniform(value, (x, y, 1), 32) for value in blocks)


def test_always_and_never():
    assert infer("blockIdx.x + blockDim.y") == Condition("true", True)
    assert infer("threadIdx.y", block=[64, 2]) == Condition("true", True)
    assert infer("threadIdx.x", block=128) == Condition("false", True)
    assert infer("blockIdx.x * 128 + threadIdx.x", block=128) == Condition("false", True)


def test_never_is_not_claimed_when_some_launch_is_uniform():
    condition = infer("n * 2654435761u == 0x9e3779b9u ? 0 : threadIdx.x", block=64, args={"n": "unsigned"})
    assert (condition.text, condition.exact) == ("false", False)


@pytest.mark.parametrize(
    ("claim", "keys", "never"),
    [
        ("threadIdx.x * p[0]", {"args": {"p": "const int*"}}, False),
        ("p[threadIdx.x]", {"args": {"p": "const int*"}}, False),
        ("v", {"varying": {"v": "int"}}, False),
        ("threadIdx.x + p[0]", {"args": {"p": "const int*"}}, True),
        ("threadIdx.x ^ n", {"args": {"n": "int"}}, True),
    ],
)
def test_never_is_for_all_memory_and_all_inputs(claim, keys, never):
    assert infer(claim, block=64, **keys) == Condition("false", never)


@pytest.mark.parametrize(
    ("claim", "exact"),
    [
        ("threadIdx.y + n", True),
        ("p[threadIdx.y]", True),
        ("threadIdx.y * n", False),
        ("threadIdx.y >> (n & 1)", False),
    ],
)
def test_exact_is_for_every_argument_and_for_some_memory(claim, exact):
    condition = infer(claim, wave=64, args={"n": "unsigned", "p": "const int*"})
    assert (condition.text, condition.exact) == ("blockDim.y == 1 || blockDim.x % warpSize == 0", exact)


def test_a_grid_that_an_argument_bounds_is_no_witness():
    claim = "blockIdx.x * threadIdx.y"
    assert infer(claim, wave=64).exact
    assert not infer(claim, wave=64, args={"n": "unsigned"}, assume=["gridDim.x <= n"]).exact


def test_a_guard_on_a_lanes_own_input():
    condition = infer("threadIdx.y", "v == 77", wave=64, varying={"v": "int"})
    assert (condition.text, condition.exact) == ("blockDim.y == 1 || blockDim.x % warpSize == 0", True)


@pytest.mark.parametrize(
    "wrong", ["true", "blockDim.x % 16 == 0", "n == 3", "blockDim.x > 5000", "no_such_name"]
)
def test_a_wrong_text_gives_way_to_the_cases_that_are_proved(monkeypatch, wrong):
    monkeypatch.setattr(
        "uniprove.inference.specs.find_guess", lambda *_: Guess(wrong, ("blockDim.y == 1", "blockDim.y == 2"))
    )
    condition = infer("threadIdx.y", args={"n": "int"})
    assert (condition.text, condition.exact) == ("blockDim.y == 1", False)


def test_a_rare_argument_is_found_by_the_solver():
    condition = infer("n * 2654435761u == 0x9e3779b9u ? threadIdx.y : 0", wave=64, args={"n": "unsigned"})
    holds = reader(condition.text)
    assert not condition.exact  # any other `n` would do as well
    assert all(holds(s, 64) == is_uniform(lambda t, b, w: t.y, s, 64) for s in shapes(LIMIT))


def test_the_condition_is_about_what_the_spec_leaves_open():
    assert infer("threadIdx.y", assume=["blockDim.y > 1"]).text == "blockDim.x % warpSize == 0"
    assert infer("threadIdx.y", block=[32, 4]).shapes == {32: ((32, 4, 1),), 64: ()}
    listed = infer("threadIdx.y", wave=64, blocks=["64x2", "48x2", "48", "8x8"])
    assert listed.exact and set(listed.shapes[64]) == {(64, 2, 1), (48, 1, 1)}


def test_edge_blocks_are_judged_by_their_real_size():
    condition = infer("threadIdx.y", wave=32, block=[64, 2], partial_blocks=True)
    assert condition.exact
    assert set(condition.shapes[32]) == {*((x, 1, 1) for x in range(1, 65)), (32, 2, 1), (64, 2, 1)}


def test_the_signed_global_id_gives_a_bound_on_the_grid():
    condition = infer("(int)(blockIdx.x * blockDim.x + threadIdx.x) / warpSize", block=192)
    holds = reader(condition.text)
    assert holds((192, 1, 1), 64, grid=2**31 // 192) and not holds((192, 1, 1), 64, grid=2**31 // 192 + 1)


def test_a_divisor_gives_a_condition_on_it_that_can_be_pasted():
    keys = {"args": {"k": "unsigned"}, "blocks": [128, "96x2"]}
    condition = infer("threadIdx.x / k", **keys)
    holds = reader(condition.text)
    assert holds((128, 1, 1), 64, k=64) and holds((96, 2, 1), 64, k=97)
    for shape, wave, k in [
        (s, w, k) for s in ((128, 1, 1), (96, 2, 1)) for w in (32, 64) for k in range(1, 200)
    ]:
        assert not holds(shape, wave, k=k) or is_uniform(lambda t, b, w, k=k: t.x // k, shape, wave)
    assert prove("threadIdx.x / k", assume=[condition.text], **keys).verdict == "uniform"


def test_a_corner_is_stated_where_nothing_else_helps():
    assert infer("threadIdx.x * n", block=64, args={"n": "int"}) == Condition("n == 0", True)


def test_without_a_proof_there_is_no_condition():
    starved = Effort(budget=1e-9)
    unproved = infer("a[threadIdx.y]", effort=starved, args={"a": "const int*"})
    assert (unproved.text, unproved.exact) == ("false", False)
    assert infer("threadIdx.y", effort=starved).exact  # running every wave is a proof


def test_a_refuted_claim_says_when_it_would_hold():
    condition = prove("threadIdx.y").would_hold_if
    assert condition.exact and prove("threadIdx.y", assume=[condition.text]).verdict == "uniform"
    assert prove("threadIdx.x", block=64).would_hold_if is None
    assert prove("threadIdx.y", block=64).would_hold_if is None


@pytest.mark.parametrize(
    ("when", "assume", "message"),
    [("threadIdx.x > 5000", [], "no lane of any allowed launch"), (None, ["blockDim.x > 5000"], "no launch")],
)
def test_a_claim_about_no_lane_is_bad_input(when, assume, message):
    report = uniprove.infer(spec("threadIdx.y", when, assume=assume), execution=HERE)
    assert report.exit_code == 2 and message in str(report.errors[0])


def test_the_command(tmp_path, capfd):
    path = tmp_path / "rows.yaml"
    path.write_text(spec("threadIdx.y").text)
    assert main(["infer", str(path), "--format", "json", "--jobs", "0"]) == 0
    [result] = json.loads(capfd.readouterr().out)["results"]
    assert (result["spec"], result["claim"], result["exact"]) == ("rows", "threadIdx.y", True)
    assert result["condition"] == "blockDim.y == 1 || blockDim.x % warpSize == 0"


@pytest.mark.parametrize("claim", ["threadIdx.x / n", "threadIdx.y * n"])
def test_leaving_out_the_first_block_proves_no_necessity(claim):
    found = infer(claim, wave=64, blocks=["32x2", "64x2"], args={"n": "int"}, assume=["blockIdx.x >= 1"])
    assert not found.exact
