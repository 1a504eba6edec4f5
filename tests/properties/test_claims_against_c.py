"""Verdicts on random specs, judged by g++.

A `uniform` claim must have no disagreeing wave in any allowed shape, for sampled grids and arguments. A
counterexample must be an allowed launch in which g++ gives the values that it states.
UNIPROVE_CLAIMS and UNIPROVE_SEED set the size and the seed of a run, and UNIPROVE_BUDGET its effort.
"""

import os
import random
import subprocess
from collections import Counter
from dataclasses import replace
from math import prod

import yaml
from programs import needs
from properties.random_claims import Generator

from uniprove.decide.claims import prove_spec
from uniprove.errors import InputError, Source
from uniprove.frontend.spec import read_specs
from uniprove.options import Effort

CLAIMS = int(os.environ.get("UNIPROVE_CLAIMS", "120"))
SEED = int(os.environ.get("UNIPROVE_SEED", "0"))
BUDGET = float(os.environ.get("UNIPROVE_BUDGET", "0.2"))
CLAIMS_PER_SPEC = 5
SPECS_PER_PROGRAM = 60

PRELUDE = r"""
#include <cstdint>
#include <cstdio>
#include <initializer_list>
typedef unsigned long U;
struct Dim { unsigned x, y, z; };
static Dim threadIdx, blockIdx, blockDim, gridDim;
static int warpSize, n; static unsigned k, key; static bool fault, counted;

template <class A, class B> auto min(A a, B b) -> decltype(a + b) { return b < a ? b : a; }
template <class A, class B> auto max(A a, B b) -> decltype(a + b) { return a < b ? b : a; }
template <class A, class B, class T = decltype(A() + B())> T quotient(A a, B b) {
  if (!b) return fault = true;
  return T(-1) < 0 && T(b) == T(-1) ? -T(a) : a / b;
}
template <class A, class B, class T = decltype(A() + B())> T modulo(A a, B b) {
  if (!b) return fault = true;
  return T(-1) < 0 && T(b) == T(-1) ? 0 : a % b;
}
template <class A, class B, class T = decltype(+A())> T left(A a, B b) {
  return U(b) >= 8 * sizeof(T) ? fault = true : a << b;
}
template <class A, class B, class T = decltype(+A())> T right(A a, B b) {
  return U(b) >= 8 * sizeof(T) ? fault = true : a >> b;
}

struct Cell { U index; int value; };
static std::initializer_list<Cell> cells;
static struct {
  int operator[](U index) const {
    for (Cell cell : cells) if (cell.index == index) return cell.value;
    return (index + 1) * 0x9E3779B97F4A7C15 >> 40;
  }
} table;

static U state = 88172645463325252;
static U next() { state ^= state << 13; state ^= state >> 7; return state ^= state << 17; }
static unsigned pick() {
  static const unsigned corners[] = {0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 31, 32, 63, 64, 65, 100, 192, 1u << 23,
      1u << 24, 1u << 25, (1u << 26) + 1, 1u << 31, (1u << 31) - 1, -1u, -2u, -64u};
  return next() % 5 ? corners[next() % (sizeof corners / sizeof *corners)] : next() >> next() % 64;
}

typedef bool Allowed();
typedef bool Lane(U *value);  // false if the lane does not count

static bool block_disagrees(Lane lane, bool *faulted) {
  unsigned linear = 0; bool seen = false; U first = 0, value;
  for (threadIdx.z = 0; threadIdx.z < blockDim.z; threadIdx.z++)
  for (threadIdx.y = 0; threadIdx.y < blockDim.y; threadIdx.y++)
  for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++) {
    if (linear++ % warpSize == 0) seen = false;
    key = next() % 4 ? pick() : k; fault = false;
    bool counts = lane(&value);
    *faulted |= fault;
    if (!counts || fault) continue;
    if (seen && value != first) return true;
    seen = counted = true; first = value;
  }
  return false;
}

// Every shape from `low` to `high` of at most `limit` threads.
static void search(int claim, Allowed allowed, Lane lane, int wave, Dim low, Dim high, unsigned limit,
                   int draws, bool may_fault) {
  warpSize = wave; cells = {};
  for (unsigned x = low.x; x <= high.x; x++)
  for (unsigned y = low.y; y <= high.y && x * y <= limit; y++)
  for (unsigned z = low.z; z <= high.z && x * y * z <= limit; z++)
  for (int draw = 0; draw < draws; draw++) {
    blockDim = {x, y, z}; blockIdx = {pick() % -2u, 0, 0}; n = pick(); k = pick();
    gridDim = {blockIdx.x + 1 + unsigned(next() % 2), 1, 1};
    bool faulted = false;
    if (!allowed()) continue;
    bool differs = block_disagrees(lane, &faulted);
    if (!differs && (may_fault || !faulted)) continue;
    printf("%d %s: wave %d, block %ux%ux%u, blockIdx.x %u, n %d, k %u\n", claim,
           differs ? "differs" : "leaves lanes out", wave, x, y, z, blockIdx.x, n, k);
    return;
  }
}

static void replay(int claim, Allowed allowed, Lane lane, U stated) {
  U value; fault = false;
  if (!allowed() || !lane(&value) || fault) printf("%d a lane of the counterexample does not count\n", claim);
  else if (value != stated) printf("%d a lane has %ld, not %ld\n", claim, value, stated);
}
"""


def braces(numbers):
    return "{" + ", ".join(f"{number}u" for number in numbers) + "}"


def unsigned_long(number):
    return f"{int(number) % 2**64}ul"


def shape_ranges(keys):
    """(lowest shape, highest shape, most threads) for each part of the launch."""
    if "blocks" not in keys:
        return [([1, 1, 1], [keys["max_block_threads"]] * 3, keys["max_block_threads"])]
    return [([1, 1, 1] if keys["partial_blocks"] else block, block, 1024) for block in keys["blocks"]]


def searches(judged, keys, may_fault):
    for low, high, limit in shape_ranges(keys):
        for wave in keys["wave"]:
            draws = 300 if low == high else 6
            yield f"search({judged}, {wave}, {braces(low)}, {braces(high)}, {limit}, {draws}, {may_fault:d});"


def check_launch(keys, witness):
    x, y, _ = shape = witness.block_dim
    assert witness.wave in keys["wave"]
    assert any(
        prod(shape) <= limit and all(a <= size <= b for a, size, b in zip(low, shape, high, strict=True))
        for low, high, limit in shape_ranges(keys)
    )
    bounded = [(witness.block_idx, witness.grid_dim), *((lane.thread_idx, shape) for lane in witness.lanes)]
    assert all(0 <= i < size for index, sizes in bounded for i, size in zip(index, sizes, strict=True))
    for lane in witness.lanes:
        linear = lane.thread_idx[0] + x * (lane.thread_idx[1] + y * lane.thread_idx[2])
        assert divmod(linear, witness.wave) == (witness.wave_index, lane.lane)
    assert len({lane.value for lane in witness.lanes}) == len({lane.lane for lane in witness.lanes}) == 2


def replays(judged, witness):
    cells = (
        f"{{{unsigned_long(cell[len('table[') : -1])}, {value}}}" for cell, value in witness.memory.items()
    )
    yield f"{{ std::initializer_list<Cell> memory = {{{', '.join(cells)}}}; cells = memory;"
    yield f"warpSize = {witness.wave}; blockDim = {braces(witness.block_dim)};"
    yield f"gridDim = {braces(witness.grid_dim)}; blockIdx = {braces(witness.block_idx)};"
    yield f"n = {witness.args['n']}; k = {witness.args['k']};"
    for lane in witness.lanes:
        yield f"threadIdx = {braces(lane.thread_idx)}; key = {lane.varying['key']};"
        yield f"replay({judged}, {unsigned_long(lane.value)});"
    yield "}"


def decide(spec):
    """Each claim's result, or None where the prover refuses the claim because no lane counts for it."""
    try:
        return prove_spec(spec, Effort(budget=BUDGET))
    except InputError as error:
        assert error.cause.startswith("no lane")
        if len(spec.claims) == 1:
            return [None]
        return [result for claim in spec.claims for result in decide(replace(spec, claims=(claim,)))]


def judge(specs, folder, verdicts):
    """What g++ holds against the verdicts on these specs."""
    definitions, checks, claims = [], [], []
    for spec in specs:
        document = yaml.safe_dump(spec.document(), width=1000)
        results = decide(read_specs(Source("random.yaml", document))[0])
        allowed = " && ".join(f"({text})" for text in spec.keys["assume"]) or "true"
        for (text, when), result in zip(spec.claims, results, strict=True):
            number = len(claims)
            verdict = result.verdict if result else "vacuous"
            claims.append(f"`{text.spec}` is {verdict} in\n{document}")
            verdicts[verdict] += 1
            assert not (result and "contradicts" in result.reason), claims[-1]
            definitions.append(f"""
                static bool allowed{number}() {{ return {allowed}; }}
                static bool lane{number}(U *value) {{
                  {spec.code.checked.replace("return;", "return false;")}
                  if (fault || !({when or "true"})) return false;
                  *value = U({text.checked}); return true;
                }}""")
            judged = f"{number}, allowed{number}, lane{number}"
            if verdict == "vacuous":
                checks += ["counted = false;", *searches(judged, spec.keys, may_fault=True)]
                checks.append(f'if (counted) puts("{number} a lane counts");')
            elif verdict == "uniform":
                checks += searches(judged, spec.keys, result.leaves_lanes_out)
            elif verdict == "divergent":
                check_launch(spec.keys, result.counterexample)
                checks += replays(judged, result.counterexample)
    (folder / "judge.cpp").write_text("\n".join([PRELUDE, *definitions, "int main() {", *checks, "}"]))
    subprocess.run(["g++", "-Og", "-fwrapv", "-w", "judge.cpp"], cwd=folder, check=True)
    lines = subprocess.run([folder / "a.out"], capture_output=True, text=True, check=True).stdout.splitlines()
    return [f"{line}\n{claims[int(line.split()[0])]}" for line in lines]


@needs("g++")
def test_verdicts_agree_with_brute_force(tmp_path):
    generator, verdicts = Generator(random.Random(SEED)), Counter()
    while (missing := CLAIMS - verdicts.total()) > 0:
        count = min(SPECS_PER_PROGRAM, -(-missing // CLAIMS_PER_SPEC))
        faults = judge([generator.spec(CLAIMS_PER_SPEC) for _ in range(count)], tmp_path, verdicts)
        assert not faults, "\n".join(faults)
        print(dict(verdicts))
    assert min(verdicts["uniform"], verdicts["divergent"]) > CLAIMS // 4
    assert verdicts["unknown"] <= CLAIMS // 20
