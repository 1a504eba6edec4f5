"""The comment above an edit, with the facts that it needs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from uniprove.ir.launch import show_shape
from uniprove.rewrite.source.checks import Proved

_MAX_LISTED = 4


def comment(proofs: Sequence[Proved], gpus: Iterable[str]) -> str:
    """`proofs` are those of every function that shares the edit."""
    needs = list(dict.fromkeys(map(_needs, proofs)))
    if needs == [""]:
        claim = "Uniform in any launch"
    elif len(needs) == 1:
        claim = f"Uniform if {needs[0]}"
    else:
        listed = [need for need in needs if need]
        shown = "; ".join(listed[:_MAX_LISTED]) + "; ..." * (len(listed) > _MAX_LISTED)
        claim = f"Uniform if each instance or caller keeps its launch: {shown}"
    return f"{claim} (proved for {', '.join(dict.fromkeys(gpus))})."


def _needs(proof: Proved) -> str:
    shapes = [f"blockDim is {' or '.join(map(show_shape, proof.blocks))}"] if proof.blocks else []
    conditions = (f"({text})" if "||" in text else text for text in proof.conditions)
    return " and ".join([*shapes, *conditions])
