"""Seeded edits of LLVM IR text, some right by construction and the others right or wrong by chance.

It needs llvmlite, for LLVM's verifier, and knows nothing of the reader or of whatever judges a mutant.

    mutant = mutate(text, "k", random.Random(seed), ["attributes", "control flow"])
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from llvmlite import binding

from uniprove.hunting.mutator import attributes, control_flow, effects, lanes, peephole, variables
from uniprove.hunting.mutator.draft import Draft

FAMILIES = {
    "attributes": attributes.EDITS,
    "globals": variables.EDITS,
    "control flow": control_flow.EDITS,
    "effects": effects.EDITS,
    "lanes": lanes.EDITS,
    "peephole": peephole.EDITS,
}
_ATTEMPTS = 100


@dataclass(frozen=True)
class Mutant:
    text: str
    edit: str
    refines: bool  # by construction; if not, it still may


def mutate(text: str, function: str, rng: Random, families: Iterable[str] = tuple(FAMILIES)) -> Mutant | None:
    """A well-formed module that differs by one edit of `function` or of what it names, or `None`."""
    edits = [edit for family in families for edit in FAMILIES[family]]
    unchanged = Draft(text, function).text()
    for _ in range(_ATTEMPTS):
        draft, edit = Draft(text, function), rng.choice(edits)
        refines = edit(draft, rng)
        # Edits leave dominance, and where an attribute may stand, to the verifier.
        if refines is not None and (changed := draft.text()) != unchanged and well_formed(changed):
            return Mutant(changed, edit.__name__, refines)
    return None


def well_formed(text: str) -> bool:
    try:
        binding.parse_assembly(text, binding.create_context()).verify()
    except RuntimeError:
        return False
    return True
