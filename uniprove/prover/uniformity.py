"""Proofs about the threads of one function: that they agree on a value, or do not meet in a block."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from uniprove.ir.graph import reachable
from uniprove.ir.model import Block, Function, Instruction, Value
from uniprove.prover import unrolling
from uniprove.prover.cycles import divergent_cycles
from uniprove.prover.dataflow import Dataflow, Groundwork
from uniprove.prover.elements import ElementEncoding
from uniprove.prover.encoding import Encoding
from uniprove.prover.invariants import Candidates
from uniprove.prover.lane_pair import LanePair
from uniprove.prover.poison import doubtful_loads
from uniprove.prover.proof import Claim, EachUniform, Failure, Proof, Removable, RunsAlone, Uniform, Unreached
from uniprove.prover.queries import Queries
from uniprove.prover.seal import DATA_FLOW, premises_of, seal
from uniprove.prover.theory import USUAL_LIMITS, USUAL_TACTIC, Goals, Limits, Tactic, Theory
from uniprove.results import Obligation
from uniprove.semantics.amdgpu.lanes import READ_FIRST_LANE
from uniprove.terms.lane_bits import LaneBits
from uniprove.terms.term import Term, TooManyTermsError
from uniprove.transforms import irreducible

if TYPE_CHECKING:
    from uniprove.prover.exchanges import Exchanges


class Prover:
    """`lemmas` are proofs of uniformity in the same groundwork. They stop the spread of divergence."""

    def __init__(
        self,
        groundwork: Groundwork,
        queries: Queries,
        candidates: Candidates | None = None,
        limits: Limits = USUAL_LIMITS,
        lemmas: Iterable[Proof] = (),
    ) -> None:
        self.program, self.scope, self.queries = groundwork.program, groundwork.scope, queries
        self.premises = premises_of(self.program, exact=groundwork.exact)
        self.settled = Dataflow(groundwork, frozenset(map(self._uniform_by, lemmas)))
        self.theory = Theory(self.settled, queries, candidates or {}, limits, self.program.permutes)
        self._lane_bits = LaneBits()
        self._trusted = (DATA_FLOW, unrolling.TRUSTED) if limits.unrolls else (DATA_FLOW,)
        refusal = self.program.refusal or (irreducible.REASON if divergent_cycles(self.settled) else "")
        self._refusal = Failure(f"unmodelled: {refusal}") if refusal else None

    def suggest(self, candidates: Candidates) -> None:
        """Other invariants to try from now on."""
        self.theory = replace(self.theory, candidates=candidates)

    def by_data_flow(self, instruction: Instruction) -> Proof | None:
        if (
            self._refusal
            or instruction in self.settled.divergent
            or instruction not in self.program.flow.position
        ):
            return None
        return self._seal(Uniform(instruction, self.scope))

    def all_by_data_flow(self) -> dict[Instruction, Proof]:
        """What `by_data_flow` proves, in one proof."""
        spared = () if self._refusal else self.program.flow.position.keys() - self.settled.divergent.keys()
        claim = EachUniform(frozenset(spared), self.scope)
        return dict.fromkeys(claim.instructions, self._seal(claim))

    def by_absence(self, written: Function) -> dict[Block, Proof]:
        """For the blocks of the function as it was written that no path leads to."""
        reached = set(reachable(written))
        return {block: self._seal(Unreached(block)) for block in written.blocks if block not in reached}

    def by_bits(self, instruction: Instruction) -> Proof | None:
        """If no bit of its terms can depend on the thread, which takes no solver."""
        assert instruction.block
        is_uniform = self.has_no_varying_bit(instruction, instruction.block)
        return self._seal(Uniform(instruction, self.scope)) if is_uniform else None

    def by_elements(self, instruction: Instruction) -> Proof | None:
        """As `by_bits`, and quicker, for what is picked out of a vector of which only a part differs."""
        assert instruction.block
        is_uniform = self._has_no_varying_bit(self._elements, instruction, instruction.block)
        return self._seal(Uniform(instruction, self.scope)) if is_uniform else None

    @cached_property
    def _elements(self) -> Theory:
        return replace(self.theory, kind=ElementEncoding)

    @cached_property
    def exchanges(self) -> Exchanges:
        from uniprove.prover.exchanges import Exchanges

        return Exchanges(self.settled, self.theory.limits.terms)

    def by_exchange(self, instruction: Instruction) -> Proof | None:
        """If each lane of a whole wave folds the same values, which takes no solver."""
        if self._refusal or not self.exchanges.agree(instruction):
            return None
        trusted = (DATA_FLOW, unrolling.TRUSTED, self.exchanges.TRUSTED)
        return seal(Uniform(instruction, self.scope), self.program, self.premises, (), trusted)

    def by_solver(
        self, instruction: Instruction, tactic: Tactic = USUAL_TACTIC, name: str = ""
    ) -> Proof | Failure:
        block = instruction.block
        assert block

        def differ(encoding: Encoding, pair: LanePair) -> list[Term]:
            elements = encoding.observed(instruction, block)
            return [*pair.both(encoding.reaching(instruction)), pair.differ(elements)]

        title = f"two lanes differ in {name or instruction.name or 'the branch of ' + block.name}"
        return self._prove(Uniform(instruction, self.scope), title, block, differ, tactic)

    def by_running_alone(self, instruction: Instruction, alone: Proof) -> Proof | None:
        """Threads that were alone in a block are so after it, until they leave a loop and meet."""
        flow, block, claim = self.program.flow, instruction.block, self._claim_of(alone)
        if not (block and isinstance(claim, RunsAlone) and claim.scope >= self.scope):
            return None
        if not flow.dominates(claim.block, block) or any(flow.left(claim.block, block)):
            return None
        return self._seal(Uniform(instruction, self.scope), alone.obligations)

    def by_uniform_operand(self, read: Instruction) -> Proof | None:
        """That a `readfirstlane` changes nothing. Data flow takes what memory holds for plain bits."""
        is_plain = [operand.type for operand in read.operands] == [read.type]
        if self._refusal or not (is_plain and self.program.operations.get(read) is READ_FIRST_LANE):
            return None
        assert read.block
        if not self.settled.groundwork.exact or read.operands[0] in self._from_undef_in_memory:
            return None
        is_uniform = self.settled.is_uniform_at(read.operands[0], read.block)
        return self._seal(Removable(read)) if is_uniform else None

    @cached_property
    def _from_undef_in_memory(self) -> set[Value]:
        return self.program.downstream(doubtful_loads(self.program), lambda user: True)

    def runs_alone(self, block: Block, tactic: Tactic = USUAL_TACTIC) -> Proof | Failure:
        def meet(encoding: Encoding, pair: LanePair) -> list[Term]:
            return pair.both(encoding.running(block))

        return self._prove(RunsAlone(block, self.scope), f"two lanes run {block.name}", block, meet, tactic)

    def unreached(self, block: Block) -> Proof | Failure:
        def runs(encoding: Encoding, pair: LanePair) -> list[Term]:
            return [encoding.assumed, pair.first(encoding.running(block))]

        return self._prove(Unreached(block), "some lane runs it", block, runs, USUAL_TACTIC)

    def has_no_varying_bit(self, value: Value, seen_from: Block) -> bool:
        return self._has_no_varying_bit(self.theory, value, seen_from)

    def _has_no_varying_bit(self, theory: Theory, value: Value, seen_from: Block) -> bool:
        try:
            elements = (e for it in theory.encodings for e in it.on_some_trip(value, seen_from))
            varying = (word and self._lane_bits.varying(word) for element in elements for word in element)
            return not (self._refusal or any(varying))
        except TooManyTermsError:
            return False

    def _prove(self, claim: Claim, title: str, block: Block, goals: Goals, tactic: Tactic) -> Proof | Failure:
        refuted = self._refusal or self.theory.refute(title, block, goals, tactic)
        return refuted if isinstance(refuted, Failure) else self._seal(claim, refuted)

    def _seal(self, claim: Claim, obligations: Iterable[Obligation] = ()) -> Proof:
        return seal(claim, self.program, self.premises, obligations, self._trusted)

    def _claim_of(self, proof: Proof) -> Claim:
        if proof.program is not self.program or proof.premises != self.premises:
            raise ValueError("a lemma is about another program, or has other premises")
        return proof.claim

    def _uniform_by(self, lemma: Proof) -> Instruction:
        claim = self._claim_of(lemma)
        if not (isinstance(claim, Uniform) and claim.scope >= self.scope):
            raise ValueError("a lemma is not about uniformity in this scope")
        return claim.instruction
