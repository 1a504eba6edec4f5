"""The table of meanings. It is an allow-list: whatever it lacks is unmodelled, and may differ by lane."""

from __future__ import annotations

import re
from functools import lru_cache

from uniprove.ir.model import Instruction, Literal
from uniprove.semantics import (
    aggregates,
    cross_lane,
    floats,
    integers,
    launch_reads,
    nvptx,
    pointers,
)
from uniprove.semantics.amdgpu import dpp
from uniprove.semantics.geometry import W
from uniprove.semantics.operation import Operation, always_uniform, its_operands, never, per_lane
from uniprove.semantics.wave import (
    FALSE_ASSUMPTION,
    POISON_ASSUMPTION,
    Elements,
    Scalar,
    UnmodelledError,
    Wave,
)

_TYPE_SUFFIX = re.compile(r"\.(?:(?:v\d+)?(?:[ifp]\d+|bf16)+p?|sl_\w+s)$")
_FLAGS = frozenset(
    {"nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "inbounds", "nusw", "volatile", "atomic", "weak"}
    | {"nnan", "ninf"}
    | floats.LOOSE_FLAGS
)

# These make inactive lanes compute, or stop active ones, so the control flow no longer tells which lanes run.
CHANGES_ACTIVE_LANES = re.compile(
    r"llvm\.amdgcn\.(set\.inactive|strict\.wwm|strict\.wqm|wwm|wqm(?!\.vote)|softwqm|init\.whole\.wave"
    r"|init\.exec|kill|call\.whole\.wave|if|else|loop|end\.cf)(\.|$)"
)


def describe(instruction: Instruction) -> str:
    if instruction.opcode != "call":
        return instruction.predicate if instruction.opcode == "unmodelled" else instruction.opcode
    return {"": "an indirect call", "asm": "inline assembly"}.get(
        instruction.callee, f"@{instruction.callee}"
    )


def _unmodelled(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return wave.unmodelled(instruction, operands, describe(instruction))


def _nothing(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return []


def _assume(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    wave.must_be_defined(operands[0][0], POISON_ASSUMPTION)
    wave.undefined_if(~operands[0][0].bits, FALSE_ASSUMPTION)
    return []


def _effect(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return wave.outside(instruction, operands, effect=True)


UNMODELLED = Operation(_unmodelled, per_lane, pure=False)
ASSUME = Operation(_assume, its_operands, never)
TOKEN = Operation(_nothing, always_uniform, never)
PHI = Operation(_unmodelled, its_operands, never)  # control flow gives it its meaning
_SCALAR_REGISTER = Operation(_unmodelled, always_uniform, never, pure=False)

_SCALAR_READS = """
    llvm.read_register llvm.amdgcn.s.getpc llvm.amdgcn.s.getreg llvm.amdgcn.s.memtime
    llvm.amdgcn.s.memrealtime llvm.amdgcn.s.sendmsg.rtn llvm.amdgcn.lds.kernel.id llvm.amdgcn.cluster.id.*
    llvm.amdgcn.cluster.workgroup.* llvm.nvvm.read.ptx.sreg.warpid llvm.nvvm.read.ptx.sreg.smid
    llvm.nvvm.read.ptx.sreg.nsmid llvm.nvvm.read.ptx.sreg.nwarpid
"""
_PLAIN_EFFECTS = """
    fence llvm.lifetime.start llvm.lifetime.end llvm.amdgcn.s.barrier llvm.amdgcn.wave.barrier
    llvm.amdgcn.s.sleep llvm.amdgcn.s.waitcnt llvm.amdgcn.s.setprio llvm.amdgcn.sched.barrier
    llvm.amdgcn.sched.group.barrier llvm.amdgcn.s.barrier.signal llvm.amdgcn.s.barrier.wait
    llvm.amdgcn.image.store.* llvm.nvvm.barrier0 llvm.nvvm.bar.warp.sync
    llvm.nvvm.barrier.cta.sync.aligned.all llvm.experimental.noalias.scope.decl
"""

_TABLE: dict[str, Operation] = {
    **integers.OPERATIONS,
    **floats.OPERATIONS,
    **aggregates.OPERATIONS,
    **pointers.OPERATIONS,
    **launch_reads.OPERATIONS,
    **cross_lane.OPERATIONS,
    **dpp.OPERATIONS,
    **nvptx.OPERATIONS,
    **dict.fromkeys(_SCALAR_READS.split(), _SCALAR_REGISTER),
    **dict.fromkeys(_PLAIN_EFFECTS.split(), Operation(_effect, per_lane, pure=False)),
    **{f"llvm.experimental.convergence.{kind}": TOKEN for kind in ("entry", "loop", "anchor")},
    "llvm.assume": ASSUME,
    "phi": PHI,
}


@lru_cache(maxsize=4096)
def _called(callee: str) -> Operation:
    """An exact name, then the name without its types, then a family such as `image.load.*`."""
    if not callee.startswith("llvm."):
        return _TABLE.get(callee, UNMODELLED) if callee.startswith("_") else UNMODELLED
    stem = callee
    while stem not in _TABLE and (shorter := _TYPE_SUFFIX.sub("", stem)) != stem:
        stem = shorter
    parts = stem.split(".")
    families = (".".join([*parts[:length], "*"]) for length in range(len(parts), 1, -1))
    return next((_TABLE[name] for name in (stem, *families) if name in _TABLE), UNMODELLED)


def _read_exec(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    if instruction.type.bits != wave.geometry.size:
        raise UnmodelledError(f"a read of exec as {instruction.type} on wave{wave.geometry.size}")
    return [Scalar(wave.ballot(wave.active))]


_EXEC_REGISTER = cross_lane.crossing(_read_exec, always_uniform, never)


def operation_of(instruction: Instruction) -> Operation:
    found = _called(instruction.callee) if instruction.opcode == "call" else _TABLE.get(instruction.opcode)
    if found is None or (instruction.flags and not instruction.flags <= _FLAGS):
        return UNMODELLED
    if found is _SCALAR_REGISTER and _names_exec(instruction):
        return _EXEC_REGISTER
    if found is TOKEN or found.run is _effect or found is _SCALAR_REGISTER:
        return found
    for operand in instruction.operands:
        if operand.type.leaves is None or type(operand) is Literal:
            return UNMODELLED
    return found if instruction.type.leaves is not None else UNMODELLED


def _names_exec(call: Instruction) -> bool:
    """Only a convergent call is sure to read it where it stands."""
    is_a_read = call.callee.startswith("llvm.read_register") and "convergent" in call.attributes
    return is_a_read and any(type(name) is Literal and '"exec"' in name.text for name in call.operands)


def execute(
    wave: Wave[W], operation: Operation, instruction: Instruction, operands: list[Elements[W]]
) -> Elements[W]:
    if instruction.operand_attributes and wave.exact:
        promised = map(wave.promised, operands, instruction.operand_attributes)
        operands = [*promised, *operands[len(instruction.operand_attributes) :]]
    try:
        result = operation.run(wave, instruction, operands)
    except UnmodelledError as error:
        result = wave.unmodelled(instruction, operands, str(error))
    except (AssertionError, IndexError, TypeError, ValueError):
        if instruction.opcode != "call":
            raise
        # The reader does not know each intrinsic's signature, and LLVM changes them.
        result = wave.unmodelled(instruction, operands, f"{describe(instruction)} with this signature")
    return wave.promised(result, instruction.attributes) if instruction.attributes else result
