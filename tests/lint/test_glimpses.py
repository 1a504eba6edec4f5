"""Host code that loses sight of a kernel's address can put a violation in doubt, and can prove nothing."""

import pytest
from programs import needs

import uniprove

pytestmark = needs("clang-22")

SOURCE = """\
#include <cuda_runtime.h>
void remember(const void *);
static __global__ void pairs(int *v, int n) {
  if (threadIdx.x >= n) return;
  v[threadIdx.x] = __shfl_xor_sync(0xffffffff, v[threadIdx.x], 1);
}
void run(int *v, int n) {
  ESCAPE
  if (n % STEP == 0) pairs<<<1, 128>>>(v, n);
}
"""
ESCAPE = "remember((const void *)pairs);"


def read_in(path, escape, step):
    path.write_text(SOURCE.replace("ESCAPE", escape).replace("STEP", str(step)))
    [kernel] = uniprove.lint(path, execution=uniprove.Execution(cache=True)).results
    return next(site for site in kernel.sites if site.rule == "absent-lane")


def test_a_violation_needs_a_launch_in_sight_that_allows_it(tmp_path):
    path = tmp_path / "k.cu"  # one path, so that the cache has to tell the launches apart
    assert read_in(path, "", 32).verdict == "proved"
    guarded = read_in(path, ESCAPE, 32)
    assert guarded.verdict == "unknown" and "host code" in guarded.reason
    unguarded = read_in(path, ESCAPE, 1)
    assert unguarded.level == "error" and unguarded.counterexample.block_dim == (128, 1, 1)


@pytest.mark.parametrize("launch", ["", "pairs<<<1, 4096>>>(v, 32);"])
def test_with_no_possible_launch_in_sight_a_violation_stands(tmp_path, launch):
    path = tmp_path / "k.cu"
    path.write_text(
        SOURCE.replace("ESCAPE", ESCAPE).replace("if (n % STEP == 0) pairs<<<1, 128>>>(v, n);", launch)
    )
    [kernel] = uniprove.lint(path).results
    assert [site.level for site in kernel.sites if site.rule == "absent-lane"] == ["error"]
