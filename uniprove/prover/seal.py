"""Making a `Proof`. An import contract keeps this module to the prover."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from uniprove import premises
from uniprove.prover.proof import Claim, Proof
from uniprove.prover.queries import NOTHING_TO_CHECK
from uniprove.results import Obligation
from uniprove.semantics.program import Program

DATA_FLOW = "data flow: which loop phis and opaque results are uniform, and which loops lanes leave together"

_ALWAYS_TRUSTED = (
    "the reading of the input, and the encoding of each operation's meaning",
    "threads fill lanes in linear order, an equation over the integers and so at every width",
    "block sizes lie within the bounds found by enumerating the shapes that the assumptions allow",
    "constant folding, local identities such as x + 0 = x, and unsigned bounds from intervals",
    "each application of an unknown function is a variable, equal to another where their arguments are; "
    "so may be a wide product, in either order of its factors, a quotient or a remainder",
    "sums and products of n-bit words are those of the integers, modulo 2^n",
    "a query holds instances of the lemmas before it, and its sums are in the normal forms that they give",
)


def premises_of(*programs: Program, exact: bool) -> tuple[str, ...]:
    """Those that every proof about these programs has. They share a launch."""
    launch = programs[0].launch
    edges = {"none": (), "smaller": (premises.DENSE_EDGES,), "partial": (premises.EITHER_EDGES,)}
    packing = (premises.LINEAR_PACKING, *edges[launch.edges]) if launch.packed else ()
    inputs = (premises.NO_UNDEF_INPUTS,) if exact else (premises.NO_UNDEF_INPUTS, premises.NO_POISON_INPUTS)
    return (*premises.GENERAL, *packing, *inputs, *sorted({it for p in programs for it in p.premises}))


def seal(
    claim: Claim,
    program: Program,
    given: tuple[str, ...],
    obligations: Iterable[Obligation] = (),
    trusted: tuple[str, ...] = (),
) -> Proof:
    distinct = dict.fromkeys(obligations)
    if distinct:
        folded = (it.title for it in distinct if it.script == NOTHING_TO_CHECK)
        trusted += tuple(f"folding and bounds alone rule out: {title}" for title in folded)
    proof, assign = object.__new__(Proof), object.__setattr__
    assign(proof, "claim", claim)
    assign(proof, "program", program)
    assign(proof, "premises", given)
    assign(proof, "trusted", _with_usual_trust(trusted))
    assign(proof, "obligations", tuple([it for it in distinct if it.script != NOTHING_TO_CHECK]))
    return proof


@lru_cache(maxsize=16)
def _with_usual_trust(trusted: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*_ALWAYS_TRUSTED, *trusted)))
