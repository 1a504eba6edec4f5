"""Proofs that a condition on the launch is sufficient, or necessary, for a value to be uniform in a wave."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from uniprove.interpreter.shapes import cases, is_about_shape, reads_only_the_shape
from uniprove.ir.launch import Launch
from uniprove.ir.model import Instruction
from uniprove.prover import enumeration
from uniprove.prover.dataflow import Dataflow, Groundwork
from uniprove.prover.encoding import Encoding
from uniprove.prover.enumeration import (
    Waves,
    among,
    observe,
    shape_code,
    shape_codes,
    symbols_in,
    waves_in_block,
)
from uniprove.prover.lane_pair import LanePair
from uniprove.prover.proof import Claim, Conjuncts, Failure, Necessary, Proof, Sufficient, UniformInShapes
from uniprove.prover.queries import Queries
from uniprove.prover.seal import DATA_FLOW, premises_of, seal
from uniprove.prover.theory import ALL_GUARDS, Goals, Tactic, Theory
from uniprove.semantics.markers import ASSUME
from uniprove.semantics.program import Program
from uniprove.semantics.table import row_of
from uniprove.terms.arrays import Data
from uniprove.terms.term import Term

_TRUSTED = (DATA_FLOW, "the interpreter's runs of waves, and its lists of the shapes that a condition allows")


class ConditionProver:
    """About one value. Cases and waves are hints: a wrong one costs a proof, and makes none."""

    def __init__(self, program: Program, instruction: Instruction) -> None:
        if program.refusal or not (program.launch.packed and program.launch.all_lanes_enter):
            raise ValueError("only a kernel whose lanes are modelled has conditions")
        assert instruction.block
        self.program, self.instruction, self._block = program, instruction, instruction.block
        self._settled = Dataflow(Groundwork(program, exact=False))
        self._about, self._shapes_of = (program, instruction), cache(self._shapes_proved_by)

    @cached_property
    def reads(self) -> enumeration.Reads:
        return enumeration.reads_of(self._settled, self.instruction)

    def assuming(self, condition: Conjuncts) -> Launch:
        return replace(self.program.launch, assumptions=self.program.launch.assumptions + condition)

    def by_solver(self, condition: Conjuncts, queries: Queries, share: float = 1) -> Proof | Failure:
        def differ(encoding: Encoding, pair: LanePair) -> list[Term]:
            elements = encoding.observed(self.instruction, self._block)
            return [*pair.both(encoding.reaching(self.instruction)), pair.differ(elements)]

        return self._refute(Sufficient(self.instruction, condition), condition, differ, queries, share)

    def by_enumeration(self, launches: Waves) -> tuple[Proof, Data] | None:
        """Run every wave of each launch's block. Also gives, for each, a wave that differs or else -1."""
        if not (self.reads.only_the_shape and self.instruction.type.leaves):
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
        shapes = shapes[among(shapes, shape_codes(self.program.launch))]
        return self._seal(UniformInShapes(self.instruction, shapes.tobytes())), differing

    def by_cases(self, condition: Conjuncts, lemmas: list[Proof], queries: Queries | None) -> Proof | None:
        """If each launch that satisfies the condition is one of some lemma's."""
        left, known = shape_codes(self.assuming(condition)), []
        for lemma in lemmas:
            case = lemma.claim
            if isinstance(case, UniformInShapes):
                left = left[~among(left, self._shapes_of(lemma))]
            elif isinstance(case, Sufficient) and (lemma.program, case.instruction) == self._about:
                known.append(case.condition)
                if all(is_about_shape(it) or it in condition for it in case.condition):
                    left = left[~among(left, shape_codes(self.assuming(case.condition)))]

        def in_no_case(encoding: Encoding, pair: LanePair) -> list[Term]:
            return [encoding.assumed, *(~_holds(encoding, case) for case in known)]

        claim = Sufficient(self.instruction, condition)
        if not len(left):
            return self._seal(claim)
        outcome = queries and self._refute(claim, condition, in_no_case, queries)
        return outcome if isinstance(outcome, Proof) else None

    def by_first_threads(self, condition: Conjuncts, queries: Queries) -> Proof | None:
        """That the grid's first two threads differ where it is false. Naming them spares a quantifier."""

        def agree(encoding: Encoding, pair: LanePair) -> list[Term]:
            running, (a, b) = encoding.running(self._block), pair.lanes
            differ = pair.differ(encoding.observed(self.instruction, self._block))
            block = [axis.block for axis in encoding.geometry.axes]
            if symbols_in(block) & symbols_in([encoding.assumed]):
                block = []  # an assumption may leave out the first, so ask it of every block
            place = [encoding.space.wave_index, *block, a, b ^ 1]
            apart = pair.first(running) & pair.second(running) & differ
            return [encoding.assumed, ~_holds(encoding, condition), *(it.eq(0) for it in place), ~apart]

        if not self._surely_arrives() or any(i.block in self.program.flow.loop_of for i in self._until):
            return None
        outcome = self._refute(Necessary(self.instruction, condition, always=True), (), agree, queries)
        return outcome if isinstance(outcome, Proof) else None

    def by_witnesses(self, condition: Conjuncts, witnesses: Waves) -> Proof | None:
        """For a condition on shapes, if each shape that it shuts out has a wave that differs when run."""
        if not all(map(is_about_shape, condition)):
            return None
        every, always = shape_codes(self.program.launch), True
        if len(shut_out := every[~among(every, shape_codes(self.assuming(condition)))]):
            if not (len(witnesses) and self._surely_arrives() and self._ignores_arguments()):
                return None
            differs = observe(self.program, self.instruction, witnesses, self._until).differs
            if not among(shut_out, shape_code(witnesses["size"], witnesses["enqueued"])[differs]).all():
                return None
            always = self.reads.only_the_shape
        return self._seal(Necessary(self.instruction, condition, always))

    @cached_property
    def _until(self) -> set[Instruction]:
        """The value, and all that can run before it."""
        position, in_loop = self.program.flow.position, self._block in self.program.flow.loop_of
        return {i for i in position if in_loop or position[i] <= position[self.instruction]}

    def _surely_arrives(self) -> bool:
        """Whether only branches can keep a lane from the value, and nothing is written on the way."""
        effects = {i: row.effects for i, row in self.program.operations.items()}
        return all(
            not (effects[i].writes or effects[i].may_not_return) if i in effects else i.opcode != "unmodelled"
            for i in self._until
        )

    def _ignores_arguments(self) -> bool:
        """Whether a witness is one for any values of the arguments that a condition can name."""
        program, function = self.program, self.program.function
        named = (a for a in function.arguments if function.shares(a) and a.type.kind != "pointer")
        value, settled, branches = self.instruction, self._settled, self._until - program.operations.keys()
        # Adding one number to all lanes does not change which of them differ.
        while value.opcode in ("copy", "add", "sub", "xor") and value not in settled.groundwork.poison:
            varying = [operand for operand in value.operands if operand in settled.divergent]
            if settled.split or len(varying) != 1 or not isinstance(varying[0], Instruction):
                break
            value = varying[0]
        # A promise may rule the witness out, or tie an argument to the grid that it has chosen.
        return (
            program.downstream(named, lambda _: True).isdisjoint({value, *branches})
            and not any(row_of(i) is ASSUME or i.opcode == "unreachable" for i in program.flow.position)
            and all(reads_only_the_shape(it) for it in program.launch.assumptions if it.function.arguments)
        )

    def _shapes_proved_by(self, lemma: Proof) -> Data:
        """Those of a run of this value, or of one that every lane computes and that has the same terms."""
        claim, other = lemma.claim, lemma.program
        assert isinstance(claim, UniformInShapes)
        shapes = np.frombuffer(claim.shapes, np.uint64)
        if (other, claim.instruction) == self._about:
            return shapes
        if claim.instruction.block is not other.flow.order[0] or self.program.launch.edges == "partial":
            return shapes[:0]
        sides = {Dataflow(Groundwork(other, exact=False)): claim.instruction, self._settled: self.instruction}
        pairs = ([(Encoding(side, case), sides[side]) for side in sides] for case in cases(other.launch))
        return shapes if all(enumeration.same_function_of_shape(*pair) for pair in pairs) else shapes[:0]

    def _refute(
        self, claim: Claim, condition: Conjuncts, goals: Goals, queries: Queries, share: float = 1
    ) -> Proof | Failure:
        # What data flow has settled holds in fewer launches too, and is slow to repeat on a large kernel.
        settled, groundwork, program = copy(self._settled), copy(self._settled.groundwork), copy(self.program)
        settled.groundwork, groundwork.program, program.launch = groundwork, program, self.assuming(condition)
        theory = Theory(settled, queries, {}, ALL_GUARDS, program.permutes)
        refuted = theory.refute(type(claim).__name__, self._block, goals, Tactic(share=share))
        return refuted if isinstance(refuted, Failure) else self._seal(claim)

    def _seal(self, claim: Claim) -> Proof:
        return seal(claim, self.program, premises_of(self.program, exact=False), (), _TRUSTED)


def _holds(encoding: Encoding, condition: Conjuncts) -> Term:
    wave = copy(encoding)
    wave.launch = replace(wave.launch, assumptions=condition)
    return wave.assumptions()
