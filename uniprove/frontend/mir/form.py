"""Checks that a machine function is well formed, and lies between `finalize-isel` and PHI elimination."""

from __future__ import annotations

from uniprove.errors import InputError, Source
from uniprove.ir.machine import Label, MachineFunction, MachineInstruction, Register

_RANGE = "uniprove reads machine IR from finalize-isel to PHI elimination"
_MOVES = ("COPY", "SI_CALL", "SI_CALL_ISEL", "IMPLICIT_DEF")  # what writes a numbered register in SSA form


class StageError(InputError):
    """Machine IR from too early or too late in the compiler."""


def check_form(source: Source, function: MachineFunction) -> None:
    if not function.blocks:
        raise InputError(f"'{function.name}' has no body", source.place(function.span[0]))
    defined = _check_stage(source, function)
    blocks = {block.name for block in function.blocks}
    for instruction in function.instructions():
        for operand in (*instruction.results, *instruction.operands, *instruction.implicit_uses):
            cause = ""
            if isinstance(operand, Label) and operand.block not in blocks:
                cause = f"there is no block %{operand.block}"
            elif isinstance(operand, Register) and operand.is_virtual:
                if operand.name not in defined and not operand.is_undef:
                    cause = f"{operand.name} is used but never defined"
                elif operand.name not in function.classes:
                    cause = f"{operand.name} has no register class"
            if cause:
                raise InputError(cause, source.place(instruction.span[0]))


def _check_stage(source: Source, function: MachineFunction) -> set[str]:
    """Gives the virtual registers that are defined."""

    def refuse(instruction: MachineInstruction, cause: str) -> StageError:
        return StageError(f"{cause}; {_RANGE}", source.place(instruction.span[0]))

    defined: set[str] = set()
    for instruction in function.instructions():
        if instruction.opcode.startswith("G_"):
            raise refuse(instruction, f"{instruction.opcode} is a generic opcode, from before selection")
        for register in (*instruction.results, *instruction.implicit_defs):
            if register.is_virtual:
                if register.name in defined or register.subregister:
                    raise refuse(
                        instruction, f"{register.name} is written in parts or twice, so this is not SSA"
                    )
                defined.add(register.name)
    for instruction in () if defined else function.instructions():
        if instruction.opcode not in _MOVES and any("gpr" in result.name for result in instruction.results):
            raise refuse(instruction, f"'{function.name}' has had its registers allocated")
    return defined
