"""Asking the prover whether a condition is sufficient, and suggesting cases where that is too hard."""

from __future__ import annotations

import numpy as np

from uniprove.inference.subject import Subject
from uniprove.interpreter.shapes import allowed_shapes
from uniprove.prover.proof import BUDGET, Failure, Proof
from uniprove.prover.queries import Queries
from uniprove.terms.arrays import Data

_MAX_CASES = 8
_QUICK_SHARE = 0.12


def sufficiency(subject: Subject, text: str, queries: Queries, *, patient: bool = True) -> Failure | None:
    """None if the condition is proved sufficient, and is then among the subject's lemmas.

    If `patient`, a query that is too hard is split into cases.
    """
    prover, condition, launch = subject.prover, subject.read(text), subject.launch_assuming(text)
    proof, cases = prover.by_cases(condition, subject.lemmas, None), list[Proof]()
    for size in () if proof else launch.waves:
        # The prover takes listed shapes one by one already.
        splits = patient and (launch.blocks is None or launch.edges == "smaller")
        shapes, of_size = allowed_shapes(launch, size), condition + subject.read(f"warpSize == {size}")
        by_size = _cases_by_size(shapes) if splits else []
        outcome = prover.by_solver(of_size, queries, _QUICK_SHARE if by_size else 1)
        if splits and isinstance(outcome, Failure) and outcome.reason == BUDGET:
            for case in by_size or _cases_by_alignment(shapes, size):
                outcome = prover.by_solver(of_size + subject.read(case), queries)
                if isinstance(outcome, Failure):
                    break
                cases.append(outcome)
        if isinstance(outcome, Failure):
            return outcome
        cases.append(outcome)
    if not (proof := proof or prover.by_cases(condition, cases, None)):
        return Failure(BUDGET)
    subject.lemmas.append(proof)
    return None


def _cases_by_size(shapes: Data) -> list[str]:
    """A condition for each value of the block's row, plane or volume, if one of them has few.

    Knowing that number takes a multiplier out of the query.
    """
    values = {
        " * ".join(f"blockDim.{axis}" for axis in axes): np.unique(shapes[:, : len(axes)].prod(axis=1))
        for axes in ("xyz", "xy", "x")
    }
    few = [extent for extent in values if 1 < len(values[extent]) <= _MAX_CASES]
    extent = min(few, key=lambda extent: len(values[extent]), default=None)
    return [f"{extent} == {value}" for value in values[extent]] if extent else []


def _cases_by_alignment(shapes: Data, size: int) -> list[str]:
    """A condition for each power of two that a row can share with the wave size, if there are several."""
    shared = np.unique(np.gcd(shapes[:, 0], size)).tolist()
    cases = [f"blockDim.x % {min(2 * power, size)} == {power % size}" for power in shared]
    return cases if len(cases) > 1 else []
