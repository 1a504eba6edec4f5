"""A spec as real AMDGPU kernels, for `patch` to work on and LLVM to compile."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import prod

from uniprove.errors import InputError
from uniprove.frontend.c.arithmetic import Arithmetic
from uniprove.frontend.c.builder import Builder, Operand, constant
from uniprove.frontend.c.builtins import AXES, LaunchValues
from uniprove.frontend.c.expressions import Context, Expressions
from uniprove.frontend.c.syntax import Syntax
from uniprove.frontend.c.types import BOOL, INT, UINT, ULONG, USHORT, CType
from uniprove.frontend.llvm.names import canonical
from uniprove.frontend.spec.body import ClaimBody, declare_parameter, lower_body, refused_builtins
from uniprove.frontend.spec.lower import lower_spec
from uniprove.frontend.spec.model import Claim, Spec
from uniprove.ir.launch import Shape, show_shape

_HARDWARE_THREADS = 1024
_READ_ONLY = "ptr addrspace(1) noalias noundef readonly"

# The implicit arguments of code object versions 5 and 6: the byte offset of each x field, and its type.
_FULL_BLOCKS, _ENQUEUED_SIZE, _EDGE_SIZE, _GLOBAL_OFFSET = (0, UINT), (12, USHORT), (18, USHORT), (40, ULONG)

_DECLARE_IMPLICIT = "declare ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()"
_DECLARE_ASSUME = "declare void @llvm.assume(i1)"


@dataclass(frozen=True)
class KernelClaim:
    """Names are IR names with their `%`. Each is an instruction that runs only where its use does."""

    claim: Claim
    value: str
    indices: tuple[str, ...]  # the non-constant indices of the loads in the code, the `when` and the claim


@dataclass(frozen=True)
class SpecKernels:
    text: str
    kernels: Mapping[str, tuple[KernelClaim, ...]]  # by name, without `@`
    notes: tuple[str, ...]  # launches that have no kernel, and why


def spec_kernels(spec: Spec) -> SpecKernels:
    """One kernel for each wave size and listed shape. Each stores every claim to a buffer, by thread."""
    lower_spec(spec)  # for its errors: a kernel would accept a per-lane assumption
    if spec.target and spec.target.family != "amd":
        raise InputError(f"a patch is for AMD GPUs, but the target is {spec.target.name}", spec.place)
    kernels, definitions, notes = {}, [], []
    declarations: dict[str, None] = {}
    for wave in spec.launch.waves:
        for block in spec.launch.blocks or (None,):
            launch = f"wave {wave}, block {show_shape(block) if block else 'any'}"
            if block and prod(block) > _HARDWARE_THREADS:
                notes.append(
                    f"no kernel for {launch}: AMD GPUs run at most {_HARDWARE_THREADS} threads a block"
                )
                continue
            writer = _KernelWriter(spec, wave, block)
            if not writer.assume():
                notes.append(f"no kernel for {launch}: the assumptions rule it out")
                continue
            kernels[writer.name], definition = writer.finish()
            definitions.append(definition)
            declarations |= writer.builder.declarations
    if not kernels:
        raise InputError(notes[0], spec.launch.place)
    footer = (
        *sorted(declarations, key=lambda line: line.startswith("!")),
        "!llvm.module.flags = !{!1}",
        '!1 = !{i32 1, !"amdhsa_code_object_version", i32 600}',
        *(
            line
            for line in (_DECLARE_IMPLICIT, _DECLARE_ASSUME)
            if spec.launch.blocks and line not in declarations
        ),
    )
    text = "\n\n".join(('target triple = "amdgcn-amd-amdhsa"', *definitions, "\n".join(footer)))
    return SpecKernels(text + "\n", kernels, tuple(notes))


class _KernelLaunch(LaunchValues):
    """The launch as a kernel sees it: constants where they are fixed, or else its implicit arguments."""

    def __init__(self, builder: Builder, spec: Spec, wave: int, block: Shape | None) -> None:
        super().__init__(builder, refused_builtins(spec))
        self._wave, self._block, self._has_edges = wave, block, spec.launch.edges != "none"
        self._arithmetic = Arithmetic(builder, guarded=False)
        self._implicit = ""

    def read(self, quantity: str, axis: int) -> Operand:
        if quantity == "warpSize":
            return constant(INT, self._wave)
        if quantity == "globalOffset":
            return self._field(_GLOBAL_OFFSET, axis)
        if quantity not in ("blockDim", "gridDim"):
            return super().read(quantity, axis)
        size = self._block_size(axis) if quantity == "blockDim" else self._grid_size(axis)
        self.builder.rename(size, f"{quantity}.{AXES[axis]}")
        return size

    def _block_size(self, axis: int) -> Operand:
        size = constant(UINT, self._block[axis]) if self._block else self._field(_ENQUEUED_SIZE, axis)
        if not self._has_edges or size.constant == 1:
            return size
        is_full = self._arithmetic.binary("<", self.get("blockIdx", axis), self._field(_FULL_BLOCKS, axis))
        return self._arithmetic.select(is_full, size, self._field(_EDGE_SIZE, axis))

    def _grid_size(self, axis: int) -> Operand:
        full = self._field(_FULL_BLOCKS, axis)
        if not self._has_edges:
            return full
        return self._arithmetic.binary(
            "+", full, self._arithmetic.convert(self._field(_EDGE_SIZE, axis), BOOL)
        )

    def _field(self, field: tuple[int, CType], axis: int) -> Operand:
        (offset, ctype), builder = field, self.builder
        if not self._implicit:
            builder.declarations[_DECLARE_IMPLICIT] = None
            self._implicit = builder.emit(
                "implicit.args", "call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()"
            )
        step = f"getelementptr i8, ptr addrspace(4) {self._implicit}, i64 {offset + axis * ctype.size}"
        load = f"load {ctype.ir}, ptr addrspace(4) {builder.emit('implicit.field', step)}, align {ctype.size}"
        return self._arithmetic.convert(builder.compute(ctype, load), ULONG if ctype == ULONG else UINT)


class _KernelWriter:
    def __init__(self, spec: Spec, wave: int, block: Shape | None) -> None:
        self.spec, self.wave, self.block = spec, wave, block
        stem = re.sub(r"\W+|^(?=[0-9])", "_", spec.name[:100])
        self.name = f"{stem}_wave{wave}_{show_shape(block) if block else 'any'}"
        self.threads = prod(block) if block else min(spec.launch.max_threads, _HARDWARE_THREADS)
        self.builder = Builder()
        self.context = Context.over(_KernelLaunch(self.builder, spec, wave, block), guarded=False)
        if block:
            self.builder.block.lines += _assuming_shape(block)
        self.parameters: list[str] = []
        for entry in spec.inputs:
            if not entry.varying:
                ir_type = _READ_ONLY if entry.is_pointer else f"{entry.type.ir} noundef"
                self.parameters.append(f"{ir_type} {declare_parameter(self.context, entry)}")

    def assume(self) -> bool:
        """State the spec's assumptions, unless one is plainly false for this wave size and shape."""
        for condition in self.spec.assumptions:
            syntax = Syntax(condition)
            holds = Expressions(syntax, self.context).value_as(syntax.root, BOOL)
            if holds.constant == 0:
                return False
            if holds.constant is None:
                self.builder.declarations[_DECLARE_ASSUME] = None
                self.builder.block.lines.append(f"call void @llvm.assume({holds.typed})")
        return True

    def finish(self) -> tuple[tuple[KernelClaim, ...], str]:
        thread = self._thread_number()
        for entry in self.spec.inputs:
            if entry.varying:
                stored = entry.type.in_memory
                address = self._cell(_READ_ONLY, f"{entry.name}.in", stored, thread)
                self.builder.declarations["!0 = !{}"] = None
                load = f"load {stored.ir}, {address}, align {stored.size}, !noundef !0"
                value = self.builder.compute(stored, load)
                self.context.variables.define(entry.name, self.context.arithmetic.convert(value, entry.type))
        bodies = lower_body(self.spec, self.context)
        for number, body in enumerate(bodies, 1):
            self.builder.enter(body.counted)
            value = self.context.arithmetic.convert(body.result, body.result.type.in_memory)
            address = self._cell(
                "ptr addrspace(1) noalias noundef writeonly", f"claim{number}.out", value.type, thread
            )
            self.builder.block.lines.append(f"store {value.typed}, {address}, align {value.type.size}")

        symbol = canonical(f'@"{self.name}"')
        signature = f"define amdgpu_kernel void {symbol}({', '.join(self.parameters)})"
        claims = tuple(map(self._claim, self.spec.claims, bodies))
        return claims, f"{signature} {self._attributes()} {{\n{self.builder.body()}\n}}"

    def _thread_number(self) -> Operand:
        """Differs between any two threads of the grid."""
        arithmetic = self.context.arithmetic
        block = self._linear("blockIdx", "gridDim", ULONG)
        first = arithmetic.binary("*", block, constant(ULONG, self.threads))
        number = arithmetic.binary("+", first, self._linear("threadIdx", "blockDim", UINT))
        self.builder.rename(number, "thread.number")
        return number

    def _linear(self, index: str, size: str, ctype: CType) -> Operand:
        arithmetic, get = self.context.arithmetic, self.context.builtins.launch.get
        highest, *lower = [
            axis for axis in (2, 1) if size == "gridDim" or not self.block or self.block[axis] > 1
        ] + [0]
        linear = arithmetic.convert(get(index, highest), ctype)
        for axis in lower:
            linear = arithmetic.binary("+", arithmetic.binary("*", linear, get(size, axis)), get(index, axis))
        return linear

    def _cell(self, pointer: str, stem: str, ctype: CType, thread: Operand) -> str:
        """Add a buffer to the parameters, and give the typed address of this thread's cell in it."""
        buffer = self.builder.fresh(stem)
        self.parameters.append(f"{pointer} {buffer}")
        step = f"getelementptr {ctype.ir}, ptr addrspace(1) {buffer}, {thread.typed}"
        return f"ptr addrspace(1) {self.builder.emit(f'{stem}.address', step)}"

    def _claim(self, claim: Claim, body: ClaimBody) -> KernelClaim:
        indices = (self.builder.name_of(load.index) for load in body.loads if load.index.constant is None)
        return KernelClaim(claim, self.builder.name_of(body.result), tuple(indices))

    def _attributes(self) -> str:
        # A code object is for one GPU, so a module with both wave sizes needs one that runs both.
        default_cpu = "gfx1100" if 32 in self.spec.launch.waves else "gfx90a"
        attributes = {
            "amdgpu-flat-work-group-size": f"{self.threads if self.block else 1},{self.threads}",
            "target-cpu": self.spec.target.name if self.spec.target else default_cpu,
            "target-features": f"+wavefrontsize{self.wave}",
            "uniform-work-group-size": "true" if self.spec.launch.edges == "none" else "false",
        }
        return " ".join(f'"{key}"="{value}"' for key, value in attributes.items())


def _assuming_shape(block: Shape) -> list[str]:
    """Not `reqd_work_group_size`, with which LLVM would miscompile a mask that differs by lane."""
    x, y, z = block
    return [
        "%shape..args = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()",
        "%shape..field = getelementptr i8, ptr addrspace(4) %shape..args, i64 12",
        "%shape..sizes = load i48, ptr addrspace(4) %shape..field, align 4",
        f"%shape..holds = icmp eq i48 %shape..sizes, {x | y << 16 | z << 32} ; {show_shape(block)}",
        "call void @llvm.assume(i1 %shape..holds)",
    ]
