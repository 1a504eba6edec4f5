"""A target with each lane's own atomic put back, and the proof about the real target that follows."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from uniprove.interpreter.shapes import cases
from uniprove.ir.model import Value
from uniprove.prover.atomics.lemma import Lemma
from uniprove.prover.atomics.region import Aggregation, Region
from uniprove.prover.atomics.wave import MaskedWave
from uniprove.prover.dataflow import Groundwork
from uniprove.prover.poison import doubtful_loads
from uniprove.prover.proof import BUDGET, Proof, Refines
from uniprove.prover.refinement.attributes import IN_TERMS, Obligations, require_none
from uniprove.prover.refinement.rewrite import Rewrite, Undecided
from uniprove.prover.refinement.undef import possibly_undef
from uniprove.prover.seal import DATA_FLOW, premises_of, seal
from uniprove.prover.symbolic_launch import SymbolicLaunch
from uniprove.prover.uniformity import Prover
from uniprove.results import Obligation
from uniprove.semantics.pointers import may_be_private
from uniprove.semantics.program import Program
from uniprove.terms.term import TooManyTermsError

_TRUSTED = (
    "one atomic of the fold of the active lanes' operands does what theirs do, one straight after another",
    "a count of lanes or a fold of their operands is the same in any order and grouping",
    "a loop that takes the lowest lane left on each trip takes each active lane once, from the lowest up",
    DATA_FLOW,
)


class Contraction:
    """The real target refines `target`, which starts as that very one."""

    def __init__(self, rewrite: Rewrite) -> None:
        self._rewrite, self._target = rewrite, rewrite.target
        self._obligations: list[Obligation] = []

    @property
    def target(self) -> Program:
        return self._target

    @property
    def rewrite(self) -> Rewrite:
        """What is left to prove."""
        original = self._rewrite
        texts = {i.span: text for i, text in original.texts.items() if i in original.target.flow.position}
        copies = {i: texts[i.span] for i in self._target.flow.position if i.opcode == "unmodelled"}
        return replace(original, target=self._target, texts={**original.texts, **copies})

    def contract(self, hint: Aggregation) -> None:
        """Raises `Undecided`, and changes nothing, unless the hint is proved of the present `target`."""
        program = self._target
        if program.refusal:
            raise Undecided(f"unmodelled: {program.refusal}")
        region, pointer = Region(program, hint), hint.atomic.operands[0]
        prover = Prover(Groundwork(program, exact=True), self._rewrite.queries)
        # Data flow takes what memory holds for plain bits, and each use of undef may see other bits.
        unsteady = possibly_undef(program) | program.downstream(doubtful_loads(program), lambda user: True)

        def is_uniform(value: Value) -> bool:
            block = region.guarded
            return prover.settled.is_uniform_at(value, block) or prover.has_no_varying_bit(value, block)

        if not unsteady.isdisjoint((pointer, hint.operand)):
            raise Undecided("it may be given undef")
        if may_be_private(pointer, program.function) or not is_uniform(pointer):
            raise Undecided("no proof that all lanes name the same memory")
        function, removed = region.contracted()
        attributes = Obligations(self.rewrite, loops_end=False)
        require_none(unmet for i in removed for unmet in attributes.of_instruction(i, None, IN_TERMS))
        uniform_operand = is_uniform(hint.operand)
        lemmas = [Lemma(region, prover, wave, uniform_operand=uniform_operand) for wave in self._waves]
        try:
            for lemma in lemmas:
                lemma.check()
        except TooManyTermsError:
            raise Undecided(BUDGET) from None
        self._obligations += (obligation for lemma in lemmas for obligation in lemma.obligations)
        self._obligations += attributes.promises.obligations
        self._target = Program(function, program.launch)

    def concluded(self, rest: Proof) -> Proof:
        """From a proof of what was left."""
        source, target = self._rewrite.source, self._rewrite.target
        # A source whose loops were rotated is a copy, which has the very same arguments.
        is_of_source = rest.program.function.arguments is source.function.arguments
        if not is_of_source or rest.claim != Refines(self._target):
            raise ValueError("a proof is about something else")
        # What the heading promises must hold of the real code too, with its convergent operations.
        require_none(Obligations(self._rewrite, loops_end=True).of_heading())
        given = tuple(dict.fromkeys((*premises_of(source, target, exact=True), *rest.premises)))
        obligations = (*self._obligations, *rest.obligations)
        return seal(Refines(target), source, given, obligations, (*_TRUSTED, *rest.trusted))

    @cached_property
    def _waves(self) -> list[MaskedWave]:
        """A region reads nothing of the launch but the lane. The regions share terms, which saves work."""
        target = self._rewrite.target
        kinds = {
            (it.size, it.permutes_in_halves): it for it in cases(target.launch, permutes=target.permutes)
        }
        return [MaskedWave(SymbolicLaunch(target.launch, case), target) for case in kinds.values()]
