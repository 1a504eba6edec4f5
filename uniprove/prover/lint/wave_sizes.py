"""That a kernel does the same in waves of either size, because nothing in it can tell them apart."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial

from uniprove.ir.graph import closure
from uniprove.ir.model import Argument, Constant, Global, Instruction, Value
from uniprove.ir.types import SHARED
from uniprove.prover.encoding import Encoding
from uniprove.prover.lint.kernel import Kernel
from uniprove.prover.lint.sites import SiteProver
from uniprove.prover.proof import Failure, Proof, SameForWaveSizes
from uniprove.prover.queries import Queries
from uniprove.prover.seal import premises_of, seal
from uniprove.prover.theory import USUAL_LIMITS
from uniprove.semantics.amdgpu.lanes import PERMUTE
from uniprove.semantics.effects import State
from uniprove.semantics.launch_reads import sees_the_wave
from uniprove.semantics.markers import MEMORY_COPY, MEMORY_SET
from uniprove.semantics.operation import describe
from uniprove.semantics.requirements import Kind, half_counted, is_a_library_fence
from uniprove.semantics.table import is_understood
from uniprove.semantics.wave import Elements, Scalar, UnmodelledError
from uniprove.terms.term import Term

_ARITHMETIC = frozenset(
    {
        "add",
        "sub",
        "and",
        "or",
        "xor",
        "shl",
        "lshr",
        "ashr",
        "icmp",
        "select",
        "zext",
        "sext",
        "trunc",
        "copy",
    }
)
_MAX_STEPS = 100  # from the rest of the code to a shuffle's choice of a lane


def same_for_wave_sizes(kernel: Kernel, other: Kernel, queries: Queries) -> Proof | Failure:
    """They must have the same code, but for how shuffles choose a lane, and those must read one thread."""
    ours, theirs = _skeleton(kernel), _skeleton(other)
    if obstacle := _obstacle(kernel, ours):
        return Failure(obstacle)
    if variable := next(_variables([*kernel.flow.users, *other.flow.users]), None):
        return Failure(f"what @{variable.name} holds may differ between the wave sizes")
    if list(_form(kernel, ours)) != list(_form(other, theirs)):
        return Failure("the code differs between the wave sizes, and no run has shown that it matters")
    if any(kernel.operations.get(it) is PERMUTE for it in ours):
        (narrow, own), (wide, twins) = sorted(
            [(kernel, ours), (other, theirs)], key=lambda it: it[0].launch.waves
        )
        if not _shuffles_agree(narrow, wide, dict(zip(own, twins, strict=True)), queries):
            return Failure("a shuffle may read another thread or none, and no run has shown that it matters")
    return seal(SameForWaveSizes(other), kernel, premises_of(kernel, other, exact=False))


def _compared(kernel: Kernel, instruction: Instruction) -> list[Value]:
    return instruction.operands[kernel.operations.get(instruction) is PERMUTE :]


def _skeleton(kernel: Kernel) -> list[Instruction]:
    """In order, all but the arithmetic that serves only to choose the lanes of shuffles."""

    def operands(user: Instruction) -> list[Instruction]:
        return [it for it in _compared(kernel, user) if isinstance(it, Instruction) and it.block]

    def is_arithmetic(it: Instruction) -> bool:
        return it.type.kind == "int" and (it.opcode in _ARITHMETIC or half_counted(it) is not None)

    kept = set(closure((it for it in kernel.flow.position if not is_arithmetic(it)), operands))
    return [it for it in kernel.flow.position if it in kept]


def _obstacle(kernel: Kernel, instructions: Sequence[Instruction]) -> str:
    barriers = {it.instruction for it in kernel.requirements if it.kind is Kind.ALIGNED_BARRIER}
    for instruction in instructions:
        operation = kernel.operations.get(instruction)
        if instruction in barriers or is_a_library_fence(instruction):
            continue
        if operation in (MEMORY_COPY, MEMORY_SET, PERMUTE):
            continue
        if instruction.opcode == "unmodelled" or (operation and not is_understood(operation)):
            return f"unmodelled: {describe(instruction)}"
        if operation and (
            operation.effects.convergent
            or State.LANES in operation.effects.reads
            or sees_the_wave(instruction.callee)
            or "volatile" in instruction.flags  # as code has it that relies on lanes running in step
        ):
            return f"{describe(instruction)} may depend on the wave size, and no run has shown that"
    return ""


def _shuffles_agree(
    narrow: Kernel, wide: Kernel, twins: dict[Instruction, Instruction], queries: Queries
) -> bool:
    """By induction, twins hold the same values so far. `twins` maps the narrow kernel's to the wide one's."""
    if (narrow.launch.waves, wide.launch.waves) != ((32,), (64,)) or narrow.refusal or wide.refusal:
        return False
    ours, theirs = (SiteProver(it, queries, {}, USUAL_LIMITS) for it in (narrow, wide))
    reads = {
        it.instruction: it for each in (narrow, wide) for it in each.requirements if it.kind is Kind.LANE_READ
    }
    return narrow.launch.packed and all(
        ours.always_reads(reads[it]) and theirs.always_reads(reads[twin], partial(_source, narrow, twins, it))
        for it, twin in twins.items()
        if narrow.operations.get(it) is PERMUTE
    )


def _source(narrow: Kernel, twins: dict[Instruction, Instruction], read: Instruction, wide: Encoding) -> Term:
    """The lane of a wide wave whose thread a shuffle reads in a narrow one."""
    like, lane, steps = twins[read], wide.geometry.lane, iter(range(_MAX_STEPS))

    @cache
    def value(it: Value) -> Elements[Term]:
        assert like.block
        if isinstance(it, Argument | Constant):
            return wide.value(it, like.block)
        if not (isinstance(it, Instruction) and it.block) or next(steps, None) is None:
            raise UnmodelledError("a shuffle's choice of a lane")
        if it in twins:
            return wide.value(twins[it], like.block)
        operands = [value(operand) for operand in it.operands]
        if (half := half_counted(it)) is not None:
            return [Scalar(operands[1][0].bits + (0 if half else lane.low(5).zext(32)))]
        return wide.compute(it, like, operands.copy, narrow.operations[it])[0]

    return lane & 32 | value(read.operands[0])[0].bits.extract(2, 5).zext(6)


def _variables(values: Iterable[Value]) -> Iterator[Global]:
    """Those whose initialiser, if they have one, is not known here."""
    for value in values:
        if isinstance(value, Instruction) and not value.block:
            yield from _variables(value.operands)
        elif isinstance(value, Global) and value.contents is None and value.type.space != SHARED:
            yield value


def _form(kernel: Kernel, instructions: Sequence[Instruction]) -> Iterator[object]:
    flow, position = kernel.flow, {it: n for n, it in enumerate(instructions)}

    def spelt(value: Value) -> object:
        if isinstance(value, Instruction):
            return position[value] if value.block else shape(value)
        if isinstance(value, Argument):
            return "argument", value.index, value.type
        if isinstance(value, Global):
            return value.name, value.contents, value.size
        return value.type, value.elements if isinstance(value, Constant) else value.text

    def shape(it: Instruction) -> object:
        parts = it.type, it.opcode, it.callee, it.predicate, it.element, it.indices, it.flags
        return *parts, [*map(spelt, _compared(kernel, it))], [flow.index[block] for block in it.blocks]

    return map(shape, instructions)
