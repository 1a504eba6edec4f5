"""The optimizer's output is changed at random, and machine code judges each mutant that is still proved.

For a long run, set UNIPROVE_MUTANTS to their number. UNIPROVE_SEED is the first one's seed.
"""

import operator
import os
import random
import re
from functools import partial

import numpy as np
import pytest
from atomics.optimizer import OPERATIONS, STRATEGIES, TRIPLE, optimised, verified
from machine import GPUS, PLAIN, PROGRAMS, Launch, compile_module, run_block
from programs import needs

FIRST = int(os.environ.get("UNIPROVE_SEED", "0"))
SEEDS = range(FIRST, FIRST + int(os.environ.get("UNIPROVE_MUTANTS", "1")))

_KIN = ["add sub xor or and", "eq ne", "slt sle sgt ult ugt uge", "lshr shl", "cttz ctlz", "true false"]
_ON_NUMBERS = {
    **{name: getattr(operator, f"__{name}__") for name in ("add", "sub", "and", "or", "xor")},
    "umin": min,
    "umax": max,
    "min": partial(min, key=lambda n: n ^ 1 << 31),
    "max": partial(max, key=lambda n: n ^ 1 << 31),
}


def kernel(gpu, operation, operand):
    """Threads with a bit in `%lanes` pass `%own` or `%shared`, and leave their results in `%words`."""
    return f"""{TRIPLE}
define amdgpu_kernel void @k(ptr addrspace(1) noalias %cell, ptr addrspace(1) noalias %words, \
i64 %lanes, i32 noundef %shared) {gpu.attributes} {{
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %words, i32 %t
  %own = load i32, ptr addrspace(1) %at
  %wide = zext i32 %t to i64
  %bits = lshr i64 %lanes, %wide
  %active = trunc i64 %bits to i1
  br i1 %active, label %atomic, label %end
atomic:
  %old = atomicrmw {operation} ptr addrspace(1) %cell, i32 {operand} monotonic
  store i32 %old, ptr addrspace(1) %at
  br label %end
end:
  ret void
}}
"""


def mutant(text, rng):
    """One word of the optimizer's own lines is changed, in a way that keeps the types."""
    lines = text.splitlines()
    own = [n for n, line in enumerate(lines) if re.match(r" +%(\d+|[A-Z]\w+) = ", line)]
    while True:
        n = rng.choice(own)
        found = rng.choice(list(re.finditer(r"(?<![%\w])(-?\d+|[a-z]+)\b", lines[n])))
        word, kin = found[0], next((it.split() for it in _KIN if found[0] in it.split()), None)
        if re.fullmatch(r"-?\d+", word) and not lines[n][: found.start()].endswith(("align ", "addrspace(")):
            new = str(rng.choice([0, 1, -1, int(word) + 1, int(word) - 1, int(word) ^ 1 << rng.randrange(5)]))
        else:
            new = rng.choice(kin) if kin else word
        if new != word:
            lines[n] = lines[n][: found.start()] + new + lines[n][found.end() :]
            return "\n".join(lines)


def is_some_order(combine, start, end, turns):
    """Each turn is an edge from its result to what it leaves, and they must make one path."""
    onward, path, walked = {}, [start], []
    for result, operand in turns:
        onward.setdefault(result, []).append(combine(result, operand) % 2**32)
    balance = sorted([start, *(left for lefts in onward.values() for left in lefts)])
    while path:
        if onward.get(path[-1]):
            path.append(onward[path[-1]].pop())
        else:
            walked.append(path.pop())
    return len(walked) == len(turns) + 1 and balance == sorted([end, *(result for result, _ in turns)])


def runs_right(text, gpu, operation, operand, rng):
    code = compile_module(text, gpu, (*PLAIN, "-amdgpu-atomic-optimizer-strategy=None"))["k"]
    for count in (gpu.wave, gpu.wave // 2, 5, 3, 2, 1):
        lanes, start, shared = rng.sample(range(gpu.wave), count), rng.getrandbits(32), rng.getrandbits(32)
        words = [rng.getrandbits(32) for _ in range(gpu.wave)]
        arguments = [np.array([start], np.uint32), np.array(words, np.uint32)]
        arguments += [np.uint64(sum(1 << lane for lane in lanes)), np.uint32(shared)]
        cell, results = run_block(code, arguments, Launch((gpu.wave, 1, 1)))
        turns = [(int(results[lane]), words[lane] if operand == "%own" else shared) for lane in lanes]
        if not is_some_order(_ON_NUMBERS[operation], start, int(cell[0]), turns):
            return False
    return True


@needs(*PROGRAMS)
@pytest.mark.parametrize("seed", SEEDS)
def test_a_mutant_that_is_proved_runs_right(seed, record_property):
    rng = random.Random(seed)
    gpu, operation, operand = rng.choice(GPUS), rng.choice(OPERATIONS), rng.choice(["%own"] * 3 + ["%shared"])
    source = kernel(gpu, operation, operand)
    target = mutant(optimised(source, rng.choice(STRATEGIES)), rng)
    verdict = verified(source, target).verdict
    record_property("verdict", verdict)
    assert verdict != "valid" or runs_right(target, gpu, operation, operand, rng)


@needs(*PROGRAMS)
def test_the_judge_tells_right_from_wrong():
    gpu, rng = GPUS[0], random.Random(0)
    right = optimised(kernel(gpu, "add", "%own"), "dpp")
    assert runs_right(right, gpu, "add", "%own", rng)
    assert not runs_right(right.replace("i32 322, i32 10", "i32 322, i32 8"), gpu, "add", "%own", rng)
