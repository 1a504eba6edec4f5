"""Time a hunt through `instcombine` and the uniform combine, beside `opt` alone, and list what it finds.

usage: python benchmarks/hunt.py [--opt PROGRAM] [--seed S]

The target is five minutes on two cores. It is held as CPU seconds, which a busy machine does not change.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import UNIPROVE, Target, cpu_seconds, judge, print_table, run

from uniprove.hunting.frames import module_of
from uniprove.hunting.generator import Generator
from uniprove.hunting.gpus import gpus_for
from uniprove.hunting.vocabulary import vocabulary_for

PASSES, COUNT, BATCH = "instcombine,amdgpu-uniform-intrinsic-combine", 2000, 50

# The wrong folds of LLVM 22 that were known before any hunt, by the operations that they remove.
KNOWN = {
    "a reduction of a constant": {f"llvm.amdgcn.wave.reduce.{kind}" for kind in ("add", "sub", "xor")},
    "a permute within halves": {"llvm.amdgcn.ds.bpermute"},
    "a value that is not uniform": {f"llvm.amdgcn.{name}" for name in ("readlane", "permlane64", "ballot")},
}


def opt_alone(opt: str, seed: int) -> float:
    """CPU seconds for as many functions, in batches of the same size."""
    [gpu] = gpus_for("gfx90a", None)
    generator = Generator(gpu, vocabulary_for(gpu.dialect, seed), seed, {})
    modules = [module_of(map(generator.function, range(n, n + BATCH)), gpu) for n in range(0, COUNT, BATCH)]
    start = cpu_seconds()
    for module in modules:
        subprocess.run(
            [opt, f"-passes={PASSES}", "-S", "-o", os.devnull], input=module, text=True, check=True
        )
    return cpu_seconds() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--opt", default="opt-22")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as out:
        options = f"--count {COUNT} --seed {arguments.seed} --passes {PASSES} --jobs 2 --format json".split()
        hunt = run(*UNIPROVE, "hunt", *options, "--opt", arguments.opt, "--out", out, exit_codes=(0, 1))
        files = len(list(Path(out).rglob("*.ll")))
    [result] = json.loads(hunt.output)["results"]
    found = result["miscompiles"]
    print_table(
        ("pass", "removes", "hits"), ((it["pass_name"], " ".join(it["removed"]), it["hits"]) for it in found)
    )
    times = ("uniprove hunt", hunt.cpu_seconds), ("opt alone", opt_alone(arguments.opt, arguments.seed))
    print_table((f"{COUNT:,} functions", "CPU seconds"), times)
    removed = {name for finding in found for name in finding["removed"]}
    return judge(
        Target("CPU seconds", hunt.cpu_seconds, at_most=600),
        Target(
            "known wrong folds", sum(not names.isdisjoint(removed) for names in KNOWN.values()), at_least=3
        ),
        Target("files", files, at_most=20),
    )


if __name__ == "__main__":
    sys.exit(main())
