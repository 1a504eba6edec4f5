"""A function's results do not depend on the functions beside it, or on what was analysed before it."""

import re

import pytest
from oracle import random_kernel

import uniprove

SEEDS = [seed for seed in range(20) if not random_kernel(seed).shape]


def parts_of(seed):
    """A random kernel's definition under a name of its own, and the rest of its module."""
    text = random_kernel(seed).text
    definition = re.search(r"^define .*?^}$", text, re.MULTILINE | re.DOTALL)[0]
    return re.sub(r"@[\w.]+", f"@kernel{seed}", definition, count=1), text.replace(definition, "")


def results_of(definitions, rest, **options):
    report = uniprove.analyze(uniprove.Source("k.ll", "\n".join([rest, *definitions])), **options)
    assert report.errors == ()
    return {it.name: (it.values, [root.site.name for root in it.roots]) for it in report.results}


@pytest.mark.parametrize("witnesses", [True, False])
def test_results_are_the_same_alone_and_in_any_order_among_others(witnesses):
    definitions, rest = [parts_of(seed)[0] for seed in SEEDS], parts_of(0)[1]
    filler = "".join(f"  %f{n + 1} = xor i32 %f{n}, {n}\n" for n in range(5000))
    large = f"define i32 @large(i32 %f0) {{\n{filler}  ret i32 %f5000\n}}"
    forward = results_of([large, *definitions], rest, witnesses=witnesses)
    assert forward == results_of([*reversed(definitions), large], rest, witnesses=witnesses)
    for definition in definitions:
        assert results_of([definition], rest, witnesses=witnesses).items() <= forward.items()
