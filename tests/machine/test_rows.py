"""Each AMDGPU row of the table of meanings gives what its machine code gives, on random active masks.

For a long run, set UNIPROVE_LAUNCHES to the number of blocks for each call. UNIPROVE_SEED picks them, and
the calls' constant operands.
"""

import os
import random
from fnmatch import fnmatchcase
from functools import cache

import numpy as np
import pytest
from programs import needs

from machine import GPUS, PROGRAMS, Launch, adapter, compile_module, run_block
from machine.cases import AMD, ARBITRARY, NOT_RUN, SHARED, cases

LAUNCHES = int(os.environ.get("UNIPROVE_LAUNCHES", "1"))
SEED = int(os.environ.get("UNIPROVE_SEED", "0"))

CASES = {gpu: cases(gpu, random.Random(f"{SEED} {gpu}")) for gpu in GPUS}
TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'
WIDTHS = {"float": 32, "double": 64, "ptr": 64, "i1": 1, "i16": 16, "i32": 32, "i64": 64}
SHAPES = [(128, 1, 1), (64, 2, 1), (16, 4, 2), (13, 3, 3), (150, 1, 1), (8, 4, 2)]
SLOTS = 192  # for each operand: whole waves that hold any of those shapes
SPECIAL_FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, np.inf, -np.inf, np.nan, 1e-40]


def test_every_amdgpu_row_has_a_case_or_a_reason():
    rows = {row for row in adapter.rows() if row.startswith((AMD, "llvm.read_register"))}
    callees = {case.callee for own in CASES.values() for case in own}
    tried = {row for row in rows for c in callees if c == row or fnmatchcase(f"{c}.", row)}
    excused = {row for names in NOT_RUN.values() for row in names.split()}
    assert rows - tried == excused


def as_function(case, gpu):
    parameters = ", ".join(f"{type_} {name}" for name, type_ in case.parameters.items())
    heading = f"define {case.result} @f({parameters}) convergent {gpu.attributes}"
    return f"{TRIPLE}{heading} {{\n  {case.body}\n  ret {case.result} %r\n}}\n"


def as_kernel(case, gpu, name):
    """Each thread has slots of 64 bits: whether it is active, its operands, and its result."""
    loads = "".join(
        f"  %slot{n} = getelementptr i64, ptr addrspace(1) %own, i32 {SLOTS * n}\n"
        f"  {parameter} = load {type_}, ptr addrspace(1) %slot{n}\n"
        for n, (parameter, type_) in enumerate({"%active": "i1", **case.parameters}.items())
    )
    return f"""
define amdgpu_kernel void @{name}(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %width, i32 %area) \
convergent {gpu.attributes} {{
  %x = call i32 @{AMD}.workitem.id.x()
  %y = call i32 @{AMD}.workitem.id.y()
  %z = call i32 @{AMD}.workitem.id.z()
  %row = mul i32 %y, %width
  %plane = mul i32 %z, %area
  %start = add i32 %row, %plane
  %thread = add i32 %start, %x
  %own = getelementptr i64, ptr addrspace(1) %in, i32 %thread
{loads}  br i1 %active, label %call, label %end
call:
  {case.body}
  %result = getelementptr i64, ptr addrspace(1) %out, i32 %thread
  store {case.result} %r, ptr addrspace(1) %result
  br label %end
end:
  ret void
}}
"""


@cache
def compiled(gpu):
    """One module for all cases, since starting llc takes longer than a case does."""
    kernels = (as_kernel(case, gpu, f"k{n}") for n, case in enumerate(CASES[gpu]))
    return compile_module(TRIPLE + "".join(kernels), gpu)


def random_launch(rng, size):
    """Of two or three waves, and often in an edge block."""
    while True:
        shape, full_blocks = SHAPES[rng.integers(len(SHAPES))], rng.integers(1, 1000, 3)
        remainder = rng.integers(shape) * rng.integers(2, size=3)
        block = np.where((remainder > 0) & (rng.random(3) < 0.5), full_blocks, rng.integers(full_blocks))
        launch = Launch(shape, *(tuple(part.tolist()) for part in (full_blocks, remainder, block)))
        if size < len(launch.threads) <= 3 * size:
            return launch


def random_masks(rng, size, threads):
    """The first wave is full, so that every call is defined somewhere. No wave is empty."""
    waves, lanes = -(-threads // size), np.arange(size)
    masks = [np.ones(size, bool)]
    for wave in range(1, waves):
        low, high = sorted(rng.integers(size + 1, size=2))
        mask = (low <= lanes) & (lanes < high) if rng.random() < 0.2 else rng.random(size) < rng.random()
        mask[rng.integers(min(size, threads - wave * size))] = True
        masks.append(mask & (wave * size + lanes < threads))
    return np.array(masks)


def random_operand(rng, type_, shape):
    width = WIDTHS[type_]
    anything = rng.integers(2**width, size=shape, dtype=np.uint64)
    if type_ in ("float", "double"):
        pools = rng.choice(SPECIAL_FLOATS, shape), rng.normal(0, 4, shape)
        likely = [pool.astype(f"f{width // 8}").view(f"u{width // 8}").astype(np.uint64) for pool in pools]
    else:
        edges = np.array([0, 1, 2**width - 1, 2 ** (width - 1), 2 ** (width - 1) - 1], np.uint64)
        likely = [rng.choice(edges, shape), anything & np.uint64(255)]
    # Now and then a wave has no edge values, which would decide most reductions.
    pool = np.where(
        rng.random((shape[0], 1)) < 0.5, rng.integers(3, size=shape), rng.integers(2, size=(shape[0], 1)) * 2
    )
    return np.choose(pool, [anything, *likely])


def machine_results(kernel, launch, operands, active):
    slots = np.zeros((1 + operands.shape[1], SLOTS), np.uint64)
    slots[:, : active.size] = [active.ravel(), *(own.ravel() for own in operands.swapaxes(0, 1))]
    width, height, _ = (last + 1 for last in launch.threads[-1])
    arguments = [slots, np.zeros(SLOTS, np.uint64), np.uint32(width), np.uint32(width * height)]
    _, out = run_block(kernel, arguments, launch)
    return out[: active.size].reshape(active.shape)


def disagreements(gpu, n, launches):
    """Yields what the table and the machine differ in for a case, each time with the inputs."""
    case, rng = CASES[gpu][n], np.random.default_rng([SEED, GPUS.index(gpu), n])
    meaning = adapter.Meaning(as_function(case, gpu))
    given = meaning.uniform_given()
    assert given is not None or not case.inexact, "the table claims nothing that could be checked"
    # A claim that rests on some operands gets a launch in which just those are uniform.
    premises = [given] if case.inexact else [set(), given] if given else [set()]
    for uniform in premises * launches:
        launch = random_launch(rng, gpu.wave)
        active = random_masks(rng, gpu.wave, len(launch.threads))
        operands = np.zeros((len(active), len(case.parameters), gpu.wave), np.uint64)
        for position, (name, type_) in enumerate(case.parameters.items()):
            drawn = random_operand(rng, type_, active.shape)
            is_uniform = name in uniform or name.startswith(SHARED)
            operands[:, position] = np.where(active, drawn[:, :1], drawn) if is_uniform else drawn
        found = machine_results(compiled(gpu)[f"k{n}"], launch, operands, active)
        expected, defined = meaning.results(launch, operands, active)
        inputs = case.body, launch, active, operands
        is_uniform = all(len(set(wave[lanes])) == 1 for wave, lanes in zip(found, active, strict=True))
        if given is not None and given <= uniform and not is_uniform:
            yield "uniformity", inputs
        if not case.inexact:
            assert defined.any(), inputs
            if (found != expected)[defined].any():
                yield "bits", inputs
        elif case.inexact != ARBITRARY:
            assert not defined.any(), "the row has an exact meaning now, so its case should be exact"


@needs(*PROGRAMS)
@pytest.mark.parametrize(
    ("gpu", "callee"),
    [(gpu, callee) for gpu in GPUS for callee in dict.fromkeys(case.callee for case in CASES[gpu])],
    ids=lambda part: str(part).removeprefix(f"{AMD}."),
)
def test_a_row_agrees_with_the_machine(gpu, callee):
    for n, case in enumerate(CASES[gpu]):
        if case.callee == callee:
            assert next(disagreements(gpu, n, LAUNCHES), None) is None
