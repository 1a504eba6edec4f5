"""An encoding that follows each element through vectors and aggregates, and nothing else.

Data flow has one verdict for a whole vector. To see past that takes no terms for the scalars that go into it,
of which there are many more.
"""

from __future__ import annotations

from uniprove.ir.model import Instruction
from uniprove.prover.encoding import Encoding
from uniprove.prover.recursion import Recursion

_HAND_ON_AN_ELEMENT = frozenset({"extractelement", "extractvalue", "copy"})


class ElementEncoding(Encoding):
    """Of any other scalar it knows only what data flow does."""

    def _defined(self, instruction: Instruction) -> Recursion:
        if instruction.type.members or instruction.opcode in _HAND_ON_AN_ELEMENT:
            return (yield from super()._defined(instruction))
        return self._opaque(instruction, per_lane=instruction in self.settled.divergent)
