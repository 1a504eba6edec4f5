"""The arithmetic that leads from thread ids to a value, cut out of its kernel as a function of its own.

It is where a condition is sought. The proof is then about the kernel.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from uniprove.ir.model import Argument, Block, Constant, Function, Instruction, Value
from uniprove.ir.types import VOID
from uniprove.prover.dataflow import Dataflow
from uniprove.semantics import integers, launch_reads, nvptx

_COMPUTABLE = {*integers.OPERATIONS.values(), *nvptx.integers.OPERATIONS.values(), *launch_reads.LAUNCH_READS}
_PASS_ALONG = ("select", "copy", "getelementptr", "bitcast", "addrspacecast", "asm.input")
_MAX_DEPTH = 16


@dataclass(frozen=True)
class Slice:
    function: Function
    copies: dict[Value, Value]  # of the kernel's values
    unknowns: tuple[Argument, ...]  # these stand for uniform values that were not followed


class Slicer:
    """`depths` has each instruction that a slice can compute."""

    def __init__(self, settled: Dataflow) -> None:
        self._settled, self._program = settled, settled.groundwork.program
        self.depths: dict[Value, int] = {}
        for instruction in self._program.operations:
            if self._can_copy(instruction) and all(self._has(v, instruction) for v in instruction.operands):
                depth = 1 + max((self.depths.get(operand, 0) for operand in instruction.operands), default=0)
                if depth <= _MAX_DEPTH:
                    self.depths[instruction] = depth

    def cut(self, roots: Sequence[Instruction]) -> Slice:
        """Its inputs include the arguments that the launch's assumptions name."""
        kernel, block = self._program.function, Block("slice")
        arguments: list[Argument] = []
        unknowns: list[Argument] = []
        copies: dict[Value, Value] = {}

        def copy(value: Value) -> Value:
            if value in copies or isinstance(value, Constant):
                return copies.get(value, value)
            if isinstance(value, Argument):
                arguments.append(replace(value, index=len(arguments)))
                return copies.setdefault(value, arguments[-1])
            if isinstance(value, Instruction) and value in self.depths:
                operands = list(map(copy, value.operands))
                name = f"%slice {len(block.instructions)}"
                block.instructions.append(
                    replace(value, name=name, operands=operands, block=block, token=None)
                )
                return copies.setdefault(value, block.instructions[-1])
            unknowns.append(Argument(value.type, f"%unknown {len(unknowns)}", len(arguments), {}))
            arguments.append(unknowns[-1])
            return copies.setdefault(value, unknowns[-1])

        assumed = {a.name for it in self._program.launch.assumptions for a in it.function.arguments}
        for value in list[Value]([*roots, *(it for it in kernel.arguments if it.name in assumed)]):
            copy(value)
        block.instructions.append(Instruction(VOID, "", "ret", [], block))
        return Slice(Function("slice", VOID, arguments, [block], kernel.convention), copies, tuple(unknowns))

    def _can_copy(self, instruction: Instruction) -> bool:
        operation, kind = self._program.operations[instruction], instruction.type.kind
        if instruction.opcode == "load":  # of the launch's blocks, since a slice has no other pointer
            return kind == "int" and instruction not in self._settled.divergent
        if kind == "pointer":
            return operation in launch_reads.LAUNCH_BLOCKS or instruction.opcode in _PASS_ALONG
        return kind == "int" and (operation in _COMPUTABLE or instruction.opcode in _PASS_ALONG)

    def _has(self, operand: Value, user: Instruction) -> bool:
        """Whether a slice can compute an operand, or else take it as an input that all lanes share."""
        assert user.block
        if isinstance(operand, Instruction):
            if not operand.block or self._settled.leaves_apart(operand.block, user.block):
                return False
            if operand in self.depths:
                return True
        elif not isinstance(operand, Argument | Constant):
            return False
        plain = operand not in self._settled.divergent and operand not in self._settled.groundwork.poison
        return plain and operand.type.kind == "int" and operand.type.bits <= 64


def fingerprint(function: Function) -> tuple[object, ...]:
    """Equal for slices that compute the same."""
    positions: dict[Value, int] = {value: n for n, value in enumerate(function.instructions())}
    positions |= {argument: ~argument.index for argument in function.arguments}
    found: list[object] = [(a.type.text, *a.attributes.items()) for a in function.arguments]
    for i in function.instructions():
        found += i.type.text, i.opcode, i.flags, i.predicate, i.callee, str(i.element), *i.attributes.items()
        found += [(v.type.text, v.elements) if isinstance(v, Constant) else positions[v] for v in i.operands]
    return tuple(found)
