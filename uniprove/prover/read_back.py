"""The only maker of a `Condition`: its text is compiled as the user's would be, and that is proved."""

from __future__ import annotations

from functools import cache

from uniprove.errors import InputError
from uniprove.frontend.facts import user
from uniprove.frontend.spec import Spec
from uniprove.frontend.spec.lower import lower_spec
from uniprove.interpreter.shapes import allowed_shapes, is_about_shape
from uniprove.ir.model import Function
from uniprove.prover.conditions import ConditionProver
from uniprove.prover.enumeration import Waves
from uniprove.prover.proof import Conjuncts, Necessary, Proof
from uniprove.prover.queries import Queries
from uniprove.results import Condition

NOT_PROVED = Condition("false", exact=False)


class ReadBack:
    """`source` is the spec or the kernel from which the prover's program was made."""

    def __init__(self, source: Spec | Function, prover: ConditionProver) -> None:
        self._source, self.prover = source, prover
        self.read = cache(self._read)

    def condition(
        self, text: str, lemmas: list[Proof], witnesses: Waves | None, queries: Queries
    ) -> Condition:
        """`NOT_PROVED` unless the lemmas cover it. With no `witnesses`, necessity is not tried."""
        try:
            prover, condition = self.prover, self.read(text)
        except InputError:
            return NOT_PROVED
        launch, on_shapes = prover.assuming(condition), all(map(is_about_shape, condition))
        sizes = [size for size in launch.waves if len(allowed_shapes(prover.program.launch, size))]
        shapes = {size: allowed_shapes(launch, size) for size in sizes}
        is_void = not any(map(len, shapes.values()))
        is_covered = prover.by_cases(condition, lemmas, None if on_shapes else queries)
        if not is_covered or is_void != (text == "false"):
            return NOT_PROVED
        exact = False
        if witnesses is not None:
            proof = prover.by_witnesses(condition, witnesses)
            # That each shape diverges for some grid and memory is less than "never".
            exact = bool(proof and isinstance(proof.claim, Necessary) and (proof.claim.always or not is_void))
            exact = exact or bool(prover.by_first_threads(condition, queries))
        if text in ("true", "false") or not on_shapes:
            return Condition(text, exact)
        return Condition(text, exact, {size: tuple(map(tuple, it.tolist())) for size, it in shapes.items()})

    def _read(self, text: str) -> Conjuncts:
        if isinstance(self._source, Spec):
            given = len(self.prover.program.launch.assumptions)
            return lower_spec(self._source.assuming(text)).launch.assumptions[given:]
        compiled = user.assumptions_for(user.Condition(text), self._source)
        if isinstance(compiled, InputError):
            raise compiled
        return compiled
