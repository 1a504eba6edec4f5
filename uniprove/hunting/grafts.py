"""The edit that takes a row of the table of meanings into a function that is already written."""

from __future__ import annotations

from random import Random

from uniprove.hunting.mutator import well_formed
from uniprove.hunting.mutator.draft import Draft, name_of, renamed, type_of
from uniprove.hunting.vocabulary import Call, Vocabulary

_ATTEMPTS = 10


def graft(text: str, function: str, vocabulary: Vocabulary, rng: Random) -> str | None:
    """Passes one value through a cross-lane operation."""
    draft, weights = Draft(text, function), vocabulary.weights["across lanes"]
    sites = draft.instructions()
    for name in rng.choices(list(weights), list(weights.values()), k=_ATTEMPTS if sites else 0):
        label, row, line = rng.choice(sites)
        call, old = rng.choice(vocabulary.calls[name]), f"%{draft.fresh('old')}"
        if type_of(line) == call.signature.result and old in (operands := _operands(call, old, rng)):
            new = f"{name_of(line)} = {call.text(operands)}"
            draft.blocks[label][row : row + 1] = [renamed(line, old), new]
            if f"@{call.signature.callee}(" not in text:
                draft.after += [call.signature.declaration, ""]
            return changed if well_formed(changed := draft.text()) else None
    return None


def _operands(call: Call, value: str, rng: Random) -> list[str]:
    """It carries the value, if that has the type of its result. The others are small numbers."""

    def operand(position: int, type_: str) -> str:
        if position == call.carried and type_ == call.signature.result:
            return value
        return str(rng.choice((0, 1, 5, 31, 32))) if type_ in ("i16", "i32", "i64") else "zeroinitializer"

    return [call.constants[n] or operand(n, type_) for n, type_ in enumerate(call.signature.operands)]
