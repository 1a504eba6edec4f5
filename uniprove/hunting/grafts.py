"""The edit that takes a row of the table of meanings into a function that is already written."""

from __future__ import annotations

from random import Random

from uniprove.hunting.gpus import gpus_for
from uniprove.hunting.intrinsics import calls_of, rows_for
from uniprove.hunting.mutator import well_formed
from uniprove.hunting.mutator.draft import Draft, name_of, renamed, type_of

_ATTEMPTS = 10


def graft(text: str, function: str, triple: str, seed: int, rng: Random) -> str | None:
    """Passes one value through a cross-lane operation, whose other operands are small numbers."""
    gpu, draft = rng.choice(gpus_for(None, triple)), Draft(text, function)
    rows, sites = list(rows_for(gpu)["across lanes"]), draft.instructions()
    for _ in range(_ATTEMPTS if sites else 0):
        label, row, line = rng.choice(sites)
        type_, calls = type_of(line), calls_of(rng.choice(rows), triple, gpu.wave, seed)
        if fitting := [it for it in calls if it.signature.result == type_ and type_ in it.signature.operands]:
            call, old = rng.choice(fitting), f"%{draft.fresh('old')}"
            operands = [
                "-1"
                if n == call.members
                else constant or (old if of == type_ and rng.random() < 0.7 else _small(of, rng))
                for n, (of, constant) in enumerate(zip(call.signature.operands, call.constants, strict=True))
            ]
            draft.blocks[label][row : row + 1] = [
                renamed(line, old),
                f"{name_of(line)} = {call.text(operands)}",
            ]
            if f"@{call.signature.callee}(" not in text:
                draft.after += [call.signature.declaration, ""]
            return changed if well_formed(changed := draft.text()) else None
    return None


def _small(type_: str, rng: Random) -> str:
    return str(rng.choice((0, 1, 5, 31, 32))) if type_ in ("i16", "i32", "i64") else "zeroinitializer"
