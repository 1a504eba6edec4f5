"""Time `uniprove infer` on each of some claims, over all block shapes and both wave sizes unless stated.

    python benchmarks/infer.py

Times are CPU seconds in one process, so the first claim pays for importing Z3, and one for importing sympy.
"""

from __future__ import annotations

import json
import statistics
import time

import uniprove

GLOBAL_ID = "(blockIdx.x * blockDim.x + threadIdx.x)"
LOCAL_ID = "((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)"
VOLUME = "(blockDim.x * blockDim.y * blockDim.z)"

# A claim, its guard, and the other keys of its spec.
CLAIMS: list[tuple[str, str | None, dict[str, object]]] = [
    ("threadIdx.x", None, {}),
    ("threadIdx.y", None, {}),
    ("threadIdx.z", None, {}),
    ("threadIdx.x / warpSize", None, {}),
    ("threadIdx.x / 32", None, {}),
    ("threadIdx.x >> 7", None, {}),
    ("threadIdx.x < 64", None, {}),
    ("threadIdx.y / 2", None, {}),
    ("threadIdx.z / 2", None, {}),
    ("threadIdx.y + threadIdx.z", None, {}),
    ("threadIdx.y", "threadIdx.x == 0", {}),
    ("threadIdx.y / 4", None, {"wave": 64, "assume": ["blockDim.z == 1"]}),
    ("threadIdx.y", None, {"blocks": ["256", "64x4", "32x8", "16x16"]}),
    ("(threadIdx.y * blockDim.x + threadIdx.x) / warpSize", None, {}),
    (f"{LOCAL_ID} / warpSize", None, {}),
    ("rows[blockIdx.y * blockDim.y + threadIdx.y]", None, {"args": {"rows": "const int*"}}),
    (f"{GLOBAL_ID} / warpSize", None, {}),
    ("(blockIdx.x * blockDim.x * blockDim.y + threadIdx.y * blockDim.x + threadIdx.x) / warpSize", None, {}),
    (f"(blockIdx.x * {VOLUME} + {LOCAL_ID}) / warpSize", None, {}),
    (f"(int){GLOBAL_ID} / warpSize", None, {}),
    (f"(int){GLOBAL_ID} / warpSize", None, {"block": 256}),
    ("threadIdx.x / k", None, {"args": {"k": "unsigned"}}),
]


def main() -> None:
    times = []
    for claim, when, keys in CLAIMS:
        guard = {"when": when} if when else {}
        spec = uniprove.Source(
            "benchmark.yaml", json.dumps({**keys, "claims": [{"uniform": claim, **guard}]})
        )
        start = time.process_time()
        [result] = uniprove.infer(spec, execution=uniprove.Execution(jobs=0, cache=False)).results
        times.append(time.process_time() - start)
        print(f"{times[-1]:5.2f} s  {claim}  {json.dumps(guard | keys) if guard or keys else ''}".rstrip())
        print(f"         {'iff' if result.condition.exact else 'if'} {result.condition.text}", flush=True)
    print(f"{len(times)} claims: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")


if __name__ == "__main__":
    main()
