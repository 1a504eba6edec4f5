"""Scalar ALU instructions and branches."""

from machine.manuals import routine
from machine.operands import Bound, constant, register, source

_STATES = {"S_BARRIER": "at a barrier", "S_ENDPGM": "ended"}
_FREE_VGPRS = 3  # a message


def scalar_step(gpu, instruction, text):
    name = instruction.op_name
    if name == "S_SENDMSG" and instruction.simm16 == _FREE_VGPRS:
        return lambda wave: None
    if name in _STATES:
        return lambda wave: setattr(wave, "state", _STATES[name])
    operands, literal = {}, getattr(instruction, "literal", None)
    for field, (format_, width, _) in instruction.operands.items():
        if field == "sdst":
            operands["D0"] = register(gpu, instruction.sdst.offset, width)
        elif field.startswith("ssrc"):
            number = getattr(instruction, field).offset
            operands[f"S{field[-1]}"] = source(gpu, number, width, format_.name, literal)
    if hasattr(instruction, "simm16"):
        # One manual calls the immediate SIMM16, and the other counts it among the sources.
        immediate = operands["SIMM16"] = constant(instruction.simm16, 16)
        operands |= {"S0": operands["D0"], "S1": immediate} if "CMPK" in name else {"S0": immediate}
    return Bound(gpu, routine(gpu.isa, text), operands)
