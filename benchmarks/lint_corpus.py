"""Lint a folder of real kernels with no launch facts: the verdicts, and the cost beside `llc -O3`.

usage: python benchmarks/lint_corpus.py FOLDER
"""

from __future__ import annotations

import json
import os
import sys
from collections import Counter
from pathlib import Path

from measuring import UNIPROVE, Target, bytecode_kept, judge, print_table, run

VERDICTS = ("proved", "conditional", "violated", "unknown")


def main(folder: Path) -> int:
    paths = sorted(folder.glob("*.ll"))
    command = (*UNIPROVE, "lint", *paths, "--format", "json", "--no-cache")
    with bytecode_kept():
        run(*command, exit_codes=(0, 1))  # which leaves the bytecode
        linted = run(*command, exit_codes=(0, 1))
    compiling = sum(run("llc-22", "-O3", path, "-o", os.devnull).cpu_seconds for path in paths)
    kernels = json.loads(linted.output)["functions"]
    counts = Counter((site["rule"], site["verdict"]) for kernel in kernels for site in kernel["sites"])
    rows = {rule: [counts[rule, verdict] for verdict in VERDICTS] for rule, _ in sorted(counts)}
    print_table(("rule", *VERDICTS), ([rule, *row] for rule, row in rows.items()))
    print_table(("", "CPU seconds"), [("lint", linted.cpu_seconds), ("llc -O3", compiling)])
    return judge(
        Target("share of barriers decided", 1 - counts["barrier", "unknown"] / sum(rows["barrier"]), 0.9),
        Target("CPU time over llc's", linted.cpu_seconds / compiling, at_most=0.5),
    )


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
