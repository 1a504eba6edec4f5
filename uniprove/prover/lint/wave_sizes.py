"""That a kernel does the same in waves of either size, because nothing in it can tell them apart."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from uniprove.ir.model import Argument, Constant, Global, Instruction, Value
from uniprove.ir.types import SHARED
from uniprove.prover.lint.kernel import Kernel
from uniprove.prover.proof import Failure, Proof, SameForWaveSizes
from uniprove.prover.seal import premises_of, seal
from uniprove.semantics.effects import State
from uniprove.semantics.launch_reads import sees_the_wave
from uniprove.semantics.markers import MEMORY_COPY, MEMORY_SET
from uniprove.semantics.operation import describe
from uniprove.semantics.requirements import Kind
from uniprove.semantics.table import is_understood


def same_for_wave_sizes(kernel: Kernel, other: Kernel) -> Proof | Failure:
    barriers = {it.instruction for it in kernel.requirements if it.kind is Kind.ALIGNED_BARRIER}
    for instruction in kernel.flow.position:
        operation = kernel.operations.get(instruction)
        if instruction in barriers or operation in (MEMORY_COPY, MEMORY_SET):
            continue
        if instruction.opcode == "unmodelled" or (operation and not is_understood(operation)):
            return Failure(f"unmodelled: {describe(instruction)}")
        if operation and (
            operation.effects.convergent
            or State.LANES in operation.effects.reads
            or sees_the_wave(instruction.callee)
            or "volatile" in instruction.flags  # as code has it that relies on lanes running in step
        ):
            return Failure(f"{describe(instruction)} may depend on the wave size, and no run has shown that")
    if variable := next(_variables(kernel.flow.users), None):
        return Failure(f"what @{variable.name} holds may differ between the wave sizes")
    if list(_form(kernel)) != list(_form(other)):
        return Failure("the code differs between the wave sizes, and no run has shown that it matters")
    return seal(SameForWaveSizes(other), kernel, premises_of(kernel, other, exact=False))


def _variables(values: Iterable[Value]) -> Iterator[Global]:
    """Those whose initialiser, if they have one, is not known here."""
    for value in values:
        if isinstance(value, Instruction) and not value.block:
            yield from _variables(value.operands)
        elif isinstance(value, Global) and value.contents is None and value.type.space != SHARED:
            yield value


def _form(kernel: Kernel) -> Iterator[object]:
    flow = kernel.flow

    def spelt(value: Value) -> object:
        if isinstance(value, Instruction):
            return flow.position[value] if value.block else shape(value)
        if isinstance(value, Argument):
            return "argument", value.index, value.type
        if isinstance(value, Global):
            return value.name, value.contents, value.size
        return value.type, value.elements if isinstance(value, Constant) else value.text

    def shape(it: Instruction) -> object:
        parts = it.type, it.opcode, it.callee, it.predicate, it.element, it.indices, it.flags
        return *parts, [*map(spelt, it.operands)], [flow.index[block] for block in it.blocks]

    return map(shape, flow.position)
