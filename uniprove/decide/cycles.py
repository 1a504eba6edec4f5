"""Choosing which irreducible cycles to look into."""

from __future__ import annotations

from uniprove.ir.launch import Launch
from uniprove.ir.model import Function, Module
from uniprove.prover.cycles import dispatchers, divergent_cycles
from uniprove.prover.dataflow import Dataflow, Groundwork
from uniprove.semantics.program import Program
from uniprove.transforms.prepare import prepare, prepare_with_flow

_MAX_ROUNDS = 4  # what leaves a collapsed cycle may make another divergent


def with_uniform_cycles(function: Function, module: Module, launch: Launch) -> Program:
    """The prepared function, with only those cycles collapsed in which lanes may part."""
    collapsed: set[int] = set()
    for _ in range(_MAX_ROUNDS):
        prepared, flow = prepare_with_flow(function, module, dispatched=lambda key: key not in collapsed)
        program = Program(prepared, launch, flow)
        divergent = dispatchers(program) and divergent_cycles(Dataflow(Groundwork(program, exact=False)))
        if not divergent:
            return program
        collapsed.update(divergent)
    return Program(prepare(function, module), launch)
