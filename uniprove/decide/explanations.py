"""Why a value is not uniform: the way back to its source of divergence."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from uniprove.assembly.names import as_written, is_helper
from uniprove.decide.values import Uniformity
from uniprove.decide.verdicts import uniformity_of
from uniprove.frontend.debug_info import source_place
from uniprove.frontend.llvm.names import readable
from uniprove.interpreter.counterexamples import Divergence, Label, argument_labels
from uniprove.ir.flow import Loop
from uniprove.ir.model import Argument, Instruction, Module
from uniprove.prover.dataflow import Dataflow
from uniprove.results import Certificate, Explanation, Site, Step
from uniprove.search.shrinking import smallest_divergence
from uniprove.semantics.effects import Scope
from uniprove.semantics.markers import UNMODELLED
from uniprove.semantics.operation import describe
from uniprove.semantics.program import Program
from uniprove.semantics.table import is_understood


def text_of(module: Module, instruction: Instruction) -> str:
    start, end = instruction.span
    return readable(" ".join(module.source.text[start:end].split()))


def about(module: Module, certificate: Certificate | None) -> Certificate | None:
    return certificate and replace(certificate, modules=(("source", module.source.digest),))


def site_of(module: Module, instruction: Instruction) -> Site:
    text = text_of(module, instruction)
    return Site(
        as_written(instruction.name), text, module.place(instruction), source_place(module, instruction)
    )


def explain_value(module: Module, uniformity: Uniformity, instruction: Instruction) -> Explanation:
    if proof := uniformity.prover.by_data_flow(instruction):
        why = "proved by the solver" if instruction in uniformity.proofs else "uniform by data flow"
        return Explanation(
            instruction.name, uniformity_of(instruction, proof), (Step(site_of(module, instruction), why),)
        )
    chain = list(causes_of(uniformity.final, instruction))
    steps = tuple(Step(site_of(module, link), why) for link, why in chain)
    program, witness = uniformity.program, uniformity.evidence.witnesses.get(instruction)
    if witness is None:
        return Explanation(instruction.name, "unknown", steps)
    result = Label(instruction.name, instruction)
    # The witness may come from a run that passed over a branch in doubt, on which the value does not depend.
    for needed in (None, uniformity.evidence.slicing.needed([instruction])):
        sample = smallest_divergence(program, witness.sample, instruction, needed)
        if (replay := Divergence(program, sample, result, needed)).reproduced:
            break
    shown = (link for link, _ in chain[:0:-1] if link.name and not is_helper(link))
    named = [Label(link.name, link) for link in shown if link in replay.values]
    found = replay.counterexample(argument_labels(program), named[-8:]) if replay.reproduced else None
    return Explanation(instruction.name, uniformity_of(instruction, witness), steps, found)


def causes_of(settled: Dataflow, instruction: Instruction) -> Iterator[tuple[Instruction, str]]:
    """From a divergent instruction back to the source of its divergence."""
    return _by_statement(list(_causes(settled, instruction)))


def _by_statement(chain: list[tuple[Instruction, str]]) -> Iterator[tuple[Instruction, str]]:
    """A statement of assembly is one step, for the reason that the last of its instructions gives."""
    first = None
    for (link, why), (cause, _) in zip(chain, [*chain[1:], (None, "")], strict=True):
        first = first or link
        if not (cause and is_helper(cause) and cause.span == link.span):
            yield first, as_written(why)
            first = None


def _causes(settled: Dataflow, instruction: Instruction) -> Iterator[tuple[Instruction, str]]:
    # A cause became divergent before its effect did, so the walk ends.
    while True:
        cause = settled.divergent[instruction]
        if isinstance(cause, Loop):
            loop = f"the loop at %{cause.header.name}"
            yield instruction, f"uses a value from {loop}, which lanes leave on different trips"
            instruction = settled.split[cause]
        elif isinstance(cause, Instruction) and cause.block:
            if cause is cause.block.terminator:
                yield instruction, f"joins lanes that parted in %{cause.block.name}"
            else:
                yield instruction, f"depends on {cause.name}"
            instruction = cause
        else:
            if isinstance(cause, Argument):
                yield instruction, f"depends on the argument {cause.name}, of which each lane has its own"
            else:
                yield (
                    instruction,
                    "depends on undef" if cause else _why_a_source(settled.groundwork.program, instruction),
                )
            return


def _why_a_source(program: Program, instruction: Instruction) -> str:
    if not is_understood(program.operations.get(instruction, UNMODELLED)):
        return f"{describe(instruction)} is not modelled, so it may differ by lane"
    if program.scope(instruction) is Scope.WAVE:
        is_load = instruction.opcode == "load"
        return "reads memory that may change between two waves' reads" if is_load else "may differ by wave"
    if instruction.opcode == "load":
        ordered = instruction.flags & {"volatile", "atomic"}
        return "is a volatile or atomic load" if ordered else "reads memory that may be private to the lane"
    if instruction.opcode == "freeze" and is_helper(instruction):
        return "reads a register that has not been written"
    if instruction.opcode == "freeze":
        return "may freeze poison, which each lane does its own way"
    return "differs by lane"
