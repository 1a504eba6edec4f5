"""The claims of one spec share the lowering of its code, and nothing else."""

from dataclasses import replace

import uniprove
from uniprove.frontend.spec import read_specs
from uniprove.frontend.spec.lower import lower_spec
from uniprove.transforms.claim_slices import ClaimSlices

HEAD = """\
wave: 64
block: 128
args: {n: int, table: const int*}
code: |
  int id = threadIdx.x, wave = id / 64, odd = id & 1;
  if (id == n) return;
  int share = n > 0 ? 100 / (wave + n) : wave;
claims:
"""
CLAIMS = [
    "{uniform: odd, when: 'id / n == 0 && odd'}",
    "{uniform: id++ / 64}",
    "{uniform: 'table[id / 64]'}",
    "{uniform: id, when: id == n + 1}",
    "{uniform: share}",
    "{uniform: id / id}",
    "{uniform: odd}",
    "{divergent: id}",
]


def spec(claims, head=HEAD):
    return uniprove.Source("spec.yaml", head + "".join(f"  - {claim}\n" for claim in claims))


def results(claims):
    return [replace(result, place=None) for result in uniprove.prove(spec(claims)).results]


def test_each_claim_gets_the_result_that_it_has_alone():
    together = results(CLAIMS)
    assert [result.verdict for result in together] == ["uniform"] * 6 + ["divergent"] * 2
    assert together == [result for claim in CLAIMS for result in results([claim])]


def test_a_faulty_claim_costs_no_other():
    report = uniprove.prove(spec(["uniform: wave", "uniform: waves", "uniform: share"]))
    assert [result.verdict for result in report.results] == ["uniform", "uniform"]
    assert [error.place.line for error in report.errors] == [10]


def test_a_slice_does_not_grow_with_the_other_claims_and_their_code():
    def size_of_last(count):
        code = "".join(f"  int v{n} = threadIdx.x / 64 + {n};\n" for n in range(count))
        [read] = read_specs(spec([f"uniform: v{n}" for n in range(count)], f"code: |\n{code}claims:\n"))
        return ClaimSlices(lower_spec(read)).of(count - 1).function.size

    assert size_of_last(40) == size_of_last(4)
