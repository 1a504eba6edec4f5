"""Time `verify` on each rule of specs/rewrites, beside one run of `opt` on the same rule.

usage: python benchmarks/verify_rules.py [--opt PROGRAM]
"""

from __future__ import annotations

import argparse
import os
import re
import statistics
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from measuring import cpu_seconds
from tabulate import tabulate

import uniprove

RULES = Path(__file__).parents[1] / "specs" / "rewrites"
PAIR = re.compile(r"^define [^\n]*@(src\w*).*?^}\n.*?^}\n", re.MULTILINE | re.DOTALL)


def rules() -> Iterator[uniprove.Source]:
    """Each pair as a module of its own, so that its time includes reading it."""
    for path in sorted(RULES.glob("*.ll")):
        text = path.read_text()
        for pair in PAIR.finditer(text):
            yield uniprove.Source(f"{path.stem}.{pair[1]}.ll", PAIR.sub("", text) + pair[0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--opt", default="opt-22")
    peer = [parser.parse_args().opt, "-passes=instcombine", "-o", os.devnull]
    uniprove.verify(next(rules()))  # imports are paid once for a whole run, not for each rule
    ours, theirs, verdicts = {}, {}, Counter[str]()
    for rule in rules():
        start = cpu_seconds()
        [result] = uniprove.verify(rule).results
        middle = cpu_seconds()
        subprocess.run(peer, input=rule.text, text=True, check=True)
        ours[rule.name], theirs[rule.name] = middle - start, cpu_seconds() - middle
        verdicts[result.verdict] += 1
    rows = [
        (name, statistics.median(times.values()), max(times.values()), sum(times.values()))
        for name, times in (("uniprove verify", ours), (" ".join(peer[:2]), theirs))
    ]
    print(tabulate(rows, ("CPU seconds", "median", "worst", "total"), tablefmt="github", floatfmt=".3f"))
    print(f"\nRatio of the totals: {sum(ours.values()) / sum(theirs.values()):.1f}")
    print(f"Slowest rule: {max(ours, key=ours.__getitem__).removesuffix('.ll')}")
    print(f"{len(ours)} rules:", ", ".join(f"{verdicts[v]} {v}" for v in ("valid", "invalid", "unknown")))
    return 1 if verdicts["unknown"] else 0


if __name__ == "__main__":
    sys.exit(main())
