"""Joins and loop exits, against lanes that walk random control flow."""

from collections import defaultdict
from random import Random

from uniprove.errors import Source
from uniprove.frontend.llvm.module import parse_module
from uniprove.ir.launch import Launch
from uniprove.prover.dataflow import Dataflow, Groundwork
from uniprove.semantics.program import Program
from uniprove.transforms.prepare import prepare


def random_program(random, size=9):
    """Each block branches on `%own` or `%shared`, and has a phi that says where the lane came from."""
    targets = [
        random.sample(range(1 if random.random() < 0.25 else n + 1, size + 2), 2) if n else [1, 1]
        for n in range(size)
    ] + [[size + 1] * 2]
    lines = ["define void @f(i1 %own, i1 inreg %shared) {"]
    for n in range(size + 2):
        origins = [f"[{m}, %b{m}]" for m, pair in enumerate(targets) for target in pair if target == n]
        lines += [f"b{n}:", f"%from{n} = phi i32 {', '.join(origins)}" if origins else ""]
        condition = random.choice(["%own", "%shared", "%shared"])
        lines.append(
            "ret void" if n > size else "br i1 {}, label %b{}, label %b{}".format(condition, *targets[n])
        )
    module = parse_module(Source("f.ll", "\n".join([*lines, "}"])), "amdgcn")
    return Program(prepare(module.functions["f"], module), Launch())


def walk(flow, random, shared_choices):
    """Each block that a lane runs, with the trips of the loops around it and the block before."""
    block, before, trips = flow.order[0], None, {}
    for _ in range(40):
        trips = {loop: trips.get(loop, 0) + (loop.header is block) for loop in flow.enclosing(block)}
        instance = block, tuple(trips.values())
        yield instance, before
        if not block.successors:
            return
        is_shared = block.terminator.operands and block.terminator.operands[0].name == "%shared"
        before, block = (
            block,
            block.successors[shared_choices[instance] if is_shared else random.randrange(2)],
        )


def test_a_phi_that_data_flow_calls_uniform_has_one_origin_in_each_instance():
    random, uniform, divergent = Random(1), 0, 0
    for _ in range(300):
        program = random_program(random)
        if any(instruction.opcode == "unmodelled" for instruction in program.operations):
            continue  # irreducible
        settled = Dataflow(Groundwork(program, exact=False))
        for _ in range(6):
            origins, shared_choices = defaultdict(set), defaultdict(lambda: random.randrange(2))
            for _ in range(8):
                for instance, before in walk(program.flow, random, shared_choices):
                    origins[instance].add(before)
            for (block, _), seen in origins.items():
                for phi in block.phis():
                    assert len(seen) == 1 or phi in settled.divergent
                    divergent += len(seen) > 1
                    uniform += len(set(phi.blocks)) > 1 and phi not in settled.divergent
    assert min(uniform, divergent) > 300
