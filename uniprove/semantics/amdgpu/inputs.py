"""The inputs that AMDGPU code gets only if it may need them. An `amdgpu-no-*` attribute says it does not."""

from __future__ import annotations

import re
from collections.abc import Iterator

from uniprove.ir.model import Global, Instruction, Literal, Value
from uniprove.ir.types import FLAT, PRIVATE, SHARED
from uniprove.semantics.pointers import LOAD, base_and_offset
from uniprove.semantics.program import Program
from uniprove.semantics.table import row_of

_NO_AGPRS = "amdgpu-agpr-alloc"
_CLUSTER_IDS = {f"cluster-id-{axis}" for axis in "xyz"}
_GROUP_IDS = {f"workgroup-id-{axis}" for axis in "xyz"}
# Where the pointers to the runtime's services lie among the implicit arguments, before version 5 and since.
_SERVICES = {
    "hostcall-ptr": (24, 80),
    "multigrid-sync-arg": (48, 88),
    "heap-ptr": (96,),
    "default-queue": (32, 104),
    "completion-action": (40, 112),
    "queue-ptr": (200,),
}
_READ_BY = {
    **{f"workitem.id.{axis}": {f"workitem-id-{axis}"} for axis in "xyz"},
    **{f"workgroup.id.{axis}": {f"workgroup-id-{axis}", f"cluster-id-{axis}"} for axis in "xyz"},
    "cluster": _CLUSTER_IDS | _GROUP_IDS,
    "dispatch.ptr": {"dispatch-ptr"},
    "dispatch.id": {"dispatch-id"},
    "queue.ptr": {"queue-ptr"},
    "implicitarg.ptr": {"implicitarg-ptr"},
    "lds.kernel.id": {"lds-kernel-id"},
}
_INPUTS = {"flat-scratch-init", *_SERVICES}.union(*_READ_BY.values())
_EVERY_KERNEL_HAS = {"workitem-id-x", "workgroup-id-x", "cluster-id-x"}


def does_without(program: Program, attribute: str) -> bool:
    """Whether a function keeps an `amdgpu-no-*` attribute, or a limit on its accumulation registers."""
    name = attribute.removeprefix("amdgpu-no-")
    if name not in _INPUTS and attribute != _NO_AGPRS:
        return False
    if program.function.is_kernel and name in _EVERY_KERNEL_HAS:
        return True
    return all(
        _is_known(instruction, attribute) and name not in _needed_by(program, instruction)
        for instruction in program.flow.position
    )


def _is_known(instruction: Instruction, attribute: str) -> bool:
    if instruction.is_intrinsic:
        return not row_of(instruction).effects.may_not_return
    return instruction.opcode not in ("call", "unmodelled") or instruction.attributes.get(attribute) in (
        "",
        "0",
    )


def _needed_by(program: Program, value: Value) -> Iterator[str]:
    if isinstance(value, Literal) and value.type.leaves:
        yield from _INPUTS
    if isinstance(value, Global) and value.type.space == SHARED and not program.function.is_kernel:
        yield "lds-kernel-id"
    if not isinstance(value, Instruction):
        return
    for operand in value.operands:
        if not (isinstance(operand, Instruction) and operand.block):
            yield from _needed_by(program, operand)
    stem = value.callee.removeprefix("llvm.amdgcn.")
    yield from (name for start, names in _READ_BY.items() if stem.startswith(start) for name in names)
    if stem == "implicitarg.ptr":
        yield from _services_read(program, value)
    cast = value.operands[0].type.scalar.space if value.opcode == "addrspacecast" else FLAT
    if cast == PRIVATE:
        yield "flat-scratch-init"
    has_apertures = re.match(r"gfx(9|1\d)", program.function.attributes.get("target-cpu", ""))
    if (cast in (SHARED, PRIVATE) or stem in ("is.shared", "is.private")) and not has_apertures:
        yield from ("queue-ptr", "implicitarg-ptr")


def _services_read(program: Program, block: Instruction) -> Iterator[str]:
    for user in program.downstream([block], lambda user: user.opcode != "load"):
        for load in program.flow.users.get(user, ()) if user.type.scalar.kind == "pointer" else ():
            if load.opcode in ("getelementptr", "copy", "select", "phi"):
                continue
            base, start = base_and_offset(user)
            if row_of(load) is not LOAD or base is not block:
                yield from _SERVICES
                return
            for name, offsets in _SERVICES.items():
                offset = offsets[-1] if program.launch.code_object >= 5 else offsets[0]
                if start < offset + 8 and offset < start + load.type.size:
                    yield name
