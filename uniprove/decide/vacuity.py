"""Refusing launch facts that nothing satisfies."""

from __future__ import annotations

from uniprove.errors import InputError, Place
from uniprove.interpreter.samples import Sample
from uniprove.prover.proof import Proof
from uniprove.prover.uniformity import Prover


def require_a_launch(prover: Prover, place: Place | None, of: str = "") -> tuple[Sample, ...]:
    """Raise if the facts contradict each other, since everything would then be provable.

    The error points to the first assumption that has a place, or else to `place`. Gives any launch that
    the solver found.
    """
    outcome = prover.unreached(prover.program.flow.order[0])
    if isinstance(outcome, Proof):
        assumptions = prover.program.launch.assumptions
        texts = " && ".join(assumption.text for assumption in assumptions)
        launch = f"launch of {of}" if of else "launch"
        place = next((assumption.place for assumption in assumptions if assumption.place), place)
        raise InputError(f"no {launch} satisfies the assumptions: {texts}", place)
    return outcome.samples
