"""Proofs that a condition on the launch is sufficient, or necessary, for a value to be uniform in a wave."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from uniprove.interpreter.shapes import cases, is_about_shape, reads_only_the_shape
from uniprove.ir.launch import Launch
from uniprove.ir.model import Instruction
from uniprove.prover.dataflow import Dataflow, Groundwork
from uniprove.prover.dependence import (
    Reads,
    operand_closure,
    reads_of,
    same_function_of_shape,
    without_offsets,
)
from uniprove.prover.encoding import Encoding
from uniprove.prover.enumeration import Waves, observe, shape_code, shape_codes, waves_in_block
from uniprove.prover.lane_pair import LanePair
from uniprove.prover.poison import has_firm_range, may_not_return
from uniprove.prover.proof import Claim, Conjuncts, Failure, Necessary, Proof, Sufficient, UniformInShapes
from uniprove.prover.queries import Queries
from uniprove.prover.seal import DATA_FLOW, premises_of, seal
from uniprove.prover.theory import ALL_GUARDS, Goals, Tactic, Theory
from uniprove.semantics.markers import ASSUME
from uniprove.semantics.program import Program
from uniprove.terms.arrays import Data
from uniprove.terms.term import Term

_RUNS = "the interpreter's runs of waves, and its lists of the shapes that a condition allows"


class ConditionProver:
    """About one value. Cases and waves are hints: a wrong one costs a proof, and makes none."""

    def __init__(self, program: Program, instruction: Instruction) -> None:
        if program.refusal or not (program.launch.packed and program.launch.all_lanes_enter):
            raise ValueError("only a kernel whose lanes are modelled has conditions")
        assert instruction.block
        self.program, self.instruction, self._block = program, instruction, instruction.block
        self._settled = Dataflow(Groundwork(program, exact=False))
        self._shapes_of = cache(self._shapes_proved_by)

    @cached_property
    def reads(self) -> Reads:
        return reads_of(self._settled, self.instruction)

    def assuming(self, condition: Conjuncts) -> Launch:
        return replace(self.program.launch, assumptions=self.program.launch.assumptions + condition)

    def by_solver(self, condition: Conjuncts, queries: Queries, share: float = 1) -> Proof | Failure:
        def differ(encoding: Encoding, pair: LanePair) -> list[Term]:
            elements = encoding.value(self.instruction, self._block)
            return [*pair.both(encoding.reaching(self.instruction)), pair.differ(elements)]

        return self._refute(Sufficient(self.instruction, condition), condition, differ, queries, share)

    def by_enumeration(self, launches: Waves) -> tuple[Proof, Data] | None:
        """Run every wave of each launch's block. Also gives, for each, a wave that differs or else -1."""
        if not self.reads.only_the_shape:
            return None
        counts, differing = waves_in_block(launches), np.full(len(launches), -1)
        agreed = counts > 0
        for index in range(int(counts.max(initial=0))):
            waves = launches[rows := np.flatnonzero((differing < 0) & (counts > index))]
            waves["wave_index"] = index
            observed = observe(self.program, self.instruction, waves)
            agreed[rows] &= observed.agrees
            differing[rows[observed.differs]] = index
        shapes = shape_code(launches["size"], launches["enqueued"])[agreed]
        shapes = shapes[np.isin(shapes, shape_codes(self.program.launch))]
        return self._seal(UniformInShapes(self.instruction, shapes.tobytes())), differing

    def by_cases(
        self, condition: Conjuncts, lemmas: Iterable[Proof], queries: Queries | None
    ) -> Proof | None:
        """If each launch that satisfies the condition is one of some lemma's."""
        left, known = shape_codes(self.assuming(condition)), []
        for lemma in lemmas:
            case = lemma.claim
            if isinstance(case, UniformInShapes):
                left = left[~np.isin(left, self._shapes_of(lemma))]
            elif isinstance(case, Sufficient) and self._is_own(lemma, case.instruction):
                known.append(case.condition)
                if all(is_about_shape(it) or it in condition for it in case.condition):
                    left = left[~np.isin(left, shape_codes(self.assuming(case.condition)))]
        claim = Sufficient(self.instruction, condition)
        if not len(left):
            return self._seal(claim)

        def in_no_case(encoding: Encoding, pair: LanePair) -> list[Term]:
            return [encoding.assumed, *(~_holds(encoding, case) for case in known)]

        outcome = queries and self._refute(claim, condition, in_no_case, queries)
        return outcome if isinstance(outcome, Proof) else None

    def by_first_threads(self, condition: Conjuncts, queries: Queries) -> Proof | None:
        """That the grid's first two threads differ where it is false. Naming them spares a quantifier."""

        def agree(encoding: Encoding, pair: LanePair) -> list[Term]:
            running, (a, b) = encoding.running(self._block), pair.lanes
            differ = pair.differ(encoding.value(self.instruction, self._block))
            first = [encoding.space.wave_index, *(axis.block for axis in encoding.geometry.axes), a]
            apart = pair.first(running) & pair.second(running) & differ
            return [
                encoding.assumed,
                ~_holds(encoding, condition),
                *(w.eq(0) for w in first),
                b.eq(1),
                ~apart,
            ]

        flow = self.program.flow
        if any(i.block in flow.loop_of or may_not_return(self.program, i) for i in self._before):
            return None
        outcome = self._refute(Necessary(self.instruction, condition, always=True), (), agree, queries)
        return outcome if isinstance(outcome, Proof) else None

    def by_witnesses(self, condition: Conjuncts, witnesses: Waves) -> Proof | None:
        """For a condition on shapes, if each shape that it shuts out has a wave that differs when run."""
        if not all(map(is_about_shape, condition)):
            return None
        every, always = shape_codes(self.program.launch), True
        if len(shut_out := every[~np.isin(every, shape_codes(self.assuming(condition)))]):
            codes = shape_code(witnesses["size"], witnesses["enqueued"])
            if not (np.isin(shut_out, codes).all() and (needed := self._replayed())):
                return None
            differs = observe(self.program, self.instruction, witnesses, operand_closure(needed)).differs
            if not np.isin(shut_out, codes[differs]).all():
                return None
            always = self.reads.only_the_shape
        return self._seal(Necessary(self.instruction, condition, always))

    @cached_property
    def _before(self) -> list[Instruction]:
        """All that can run before the value is computed."""
        position, in_loop = self.program.flow.position, self._block in self.program.flow.loop_of
        return [i for i in position if in_loop or position[i] < position[self.instruction]]

    def _replayed(self) -> list[Instruction] | None:
        """What a witness must run, if it then is one for any values of the arguments that can be assumed."""
        program, operations, function = self.program, self.program.operations, self.program.function
        if any(
            operations.get(i) is ASSUME or i.opcode in ("unreachable", "unmodelled")
            for i in program.flow.position
        ):
            return None
        effects = {i: operations[i].effects for i in self._before if i in operations}
        if any(effect.writes or effect.may_not_return for effect in effects.values()):
            return None
        hazards = [
            i
            for i, effect in effects.items()
            if has_firm_range(i) or (effect.pure and effect.may_be_undefined)
        ]
        guards = [*hazards, *(i for i in self._before if i not in operations)]
        read = operand_closure([without_offsets(self._settled, self.instruction), *guards])
        if any(a in read and function.shares(a) and a.type.kind != "pointer" for a in function.arguments):
            return None
        # An assumption may tie an argument to the grid, which the witness has chosen.
        if not all(reads_only_the_shape(it) for it in program.launch.assumptions if it.function.arguments):
            return None
        return [self.instruction, *guards]

    def _is_own(self, lemma: Proof, instruction: Instruction) -> bool:
        return lemma.program is self.program and instruction is self.instruction

    def _shapes_proved_by(self, lemma: Proof) -> Data:
        """Those of a run of this value, or of one that every lane computes and that has the same terms."""
        claim, other = lemma.claim, lemma.program
        assert isinstance(claim, UniformInShapes)
        shapes = np.frombuffer(claim.shapes, np.uint64)
        if self._is_own(lemma, claim.instruction):
            return shapes
        theirs = Dataflow(Groundwork(other, exact=False))
        same = (
            same_function_of_shape(
                (Encoding(theirs, case), claim.instruction), (Encoding(self._settled, case), self.instruction)
            )
            for case in cases(other.launch)
        )
        is_unguarded = claim.instruction.block is other.flow.order[0]
        return shapes if is_unguarded and self.program.launch.edges != "partial" and all(same) else shapes[:0]

    def _refute(
        self, claim: Claim, condition: Conjuncts, goals: Goals, queries: Queries, share: float = 1
    ) -> Proof | Failure:
        # What data flow has settled holds in fewer launches too, and is slow to repeat on a large kernel.
        settled, groundwork, program = copy(self._settled), copy(self._settled.groundwork), copy(self.program)
        settled.groundwork, groundwork.program, program.launch = groundwork, program, self.assuming(condition)
        theory = Theory(settled, queries, {}, ALL_GUARDS, program.permutes)
        refuted = theory.refute(
            "a launch breaks the condition's claim", self._block, goals, Tactic(share=share)
        )
        return refuted if isinstance(refuted, Failure) else self._seal(claim)

    def _seal(self, claim: Claim) -> Proof:
        return seal(
            claim, self.program, premises_of(self.program.launch, exact=False), (), (DATA_FLOW, _RUNS)
        )


def _holds(encoding: Encoding, condition: Conjuncts) -> Term:
    wave = copy(encoding)
    wave.launch = replace(wave.launch, assumptions=condition)
    return wave.assumptions()
