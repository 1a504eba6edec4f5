"""No run of a whole block contradicts a `proved`. UNIPROVE_LINT_SEEDS sets how many kernels are tried."""

import os
from collections import Counter

from lint.random_kernels import Generator, Printer, Run

import uniprove

SEEDS = int(os.environ.get("UNIPROVE_LINT_SEEDS", "60"))
MEETING = 862  # its shuffles meet on the two arms of a branch, and a later one hangs
ARGUMENTS = (0, 1, 2, 3, 4, 0xFFFF, 2**32 - 1)


def test_no_run_contradicts_a_verdict():
    seen = Counter()
    for seed in (*range(SEEDS), MEETING):
        kernel = Generator(seed)
        printed = Printer(kernel)
        source = uniprove.Source("k.ll", "\n".join(printed.text))
        report = uniprove.lint(source, facts=uniprove.Facts(block=str(kernel.threads)))
        assert not report.errors and not report.results[0].failure, (seed, report)
        broken = set().union(*(Run(kernel, n).broken for n in ARGUMENTS))
        sites = {(printed.lines.get(it.site.place.line), it.rule): it for it in report.results[0].sites}
        assert broken <= sites.keys(), seed
        for key, site in sites.items():
            seen[site.rule, site.verdict] += 1
            seen[site.rule, "broken"] += key in broken
            assert site.verdict != "proved" or key not in broken, (seed, key)
            # After one barrier has failed, what shared memory holds is not known to the other run.
            if site.counterexample and site.rule == "barrier":
                found = Run(kernel, site.counterexample.args["n"] % 2**32).broken
                assert any(rule == "barrier" for _, rule in found), (seed, key)
    print(sorted(seen.items()))
    for rule in ("barrier", "sync-mask", "absent-lane", "scalar-operand"):
        assert seen[rule, "proved"] and seen[rule, "violated"] and seen[rule, "broken"], seen
