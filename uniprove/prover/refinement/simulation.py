"""The proof of refinement: by induction over the segments that lanes run."""

from __future__ import annotations

from collections.abc import Iterator

from uniprove import premises
from uniprove.interpreter.shapes import Case, cases
from uniprove.ir.model import Block, Instruction
from uniprove.prover.encoding import Encoding
from uniprove.prover.proof import BUDGET, Failure, Proof, Refines
from uniprove.prover.refinement.alignment import Alignment, Pairing, Segment, segment_pairs
from uniprove.prover.refinement.attributes import IN_TERMS, IN_TERMS_OF_AN_ACCESS, Obligations, require_none
from uniprove.prover.refinement.conditions import (
    added_launch_facts,
    changed_allocas,
    mixed_latitudes,
    shared_allocas,
)
from uniprove.prover.refinement.lockstep.walk import Lockstep
from uniprove.prover.refinement.relation import Relation
from uniprove.prover.refinement.rewrite import Rewrite, Undecided
from uniprove.prover.refinement.segments import SegmentPair
from uniprove.prover.refinement.symbolic_run import is_event
from uniprove.prover.seal import DATA_FLOW, premises_of, seal
from uniprove.results import Obligation
from uniprove.semantics.effects import NONE, TRAPS
from uniprove.semantics.pointers import LOAD, STORE
from uniprove.semantics.table import flags_refine
from uniprove.terms.term import TooManyTermsError

_TRUSTED = (
    "values of the same form, with operands that refine, refine; and by induction so does the whole run",
    DATA_FLOW,
)


class Simulation:
    """One attempt: in lockstep with a `Pairing`, or by running the segments of an `Alignment`."""

    def __init__(self, rewrite: Rewrite, hint: Pairing | Alignment) -> None:
        self._rewrite, self._source, self._target, self._hint = rewrite, rewrite.source, rewrite.target, hint
        unrolls = isinstance(hint, Alignment) and hint.cuts.keys().isdisjoint(
            it.header for it in self._target.flow.loops
        )
        self._attributes = Obligations(rewrite, loops_end=unrolls or not self._target.flow.loops)
        self._relation = Relation(rewrite)
        self._obligations: list[Obligation] = []
        self._applied_rule, self._premises = False, set[str]()
        self.running: SegmentPair | None = None  # the pair of segments that the latest failure is about

    def steps(self) -> Iterator[Failure | Proof]:
        """Each query that fails, which may hold a counterexample; and last a proof, or why there is none."""
        try:
            yield from self._prove()
        except Undecided as undecided:
            yield Failure(str(undecided))
        except (TooManyTermsError, RecursionError):
            yield Failure(BUDGET)
        else:
            given = (*premises_of(self._source, self._target, exact=True), *sorted(self._premises))
            rule = (premises.INACTIVE_LANE_RULE,) if self._applied_rule else ()
            yield seal(
                Refines(self._target),
                self._source,
                (*given, *rule),
                [*self._obligations, *self._attributes.promises.obligations],
                _TRUSTED,
            )

    def _prove(self) -> Iterator[Failure]:
        source, target = self._source, self._target
        if refusal := source.refusal or target.refusal:
            raise Undecided(f"unmodelled: {refusal}")
        if isinstance(self._hint, Pairing):
            yield from self._in_lockstep(self._hint)
        else:
            self._alignment = self._hint
            yield from self._by_segments()
        # These come last, since the solver's models may show that the target breaks them.
        require_none(f"the two modules define {name} differently" for name in self._rewrite.redefined)
        stated = added_launch_facts(source.launch, self._rewrite.requires)
        require_none(f"only the target states {fact}" for fact in stated)
        require_none(self._attributes.of_heading())
        require_none(shared_allocas(target, self._relation.refines))
        require_none(mixed_latitudes(target, self._relation.refines))

    def _in_lockstep(self, pairing: Pairing) -> Iterator[Failure]:
        lockstep = Lockstep(self._rewrite, pairing, self._relation, self._attributes)
        try:
            self._premises = lockstep.check()
        except Undecided:
            yield from (failure for failure in lockstep.lemmas.failures if failure.samples)
            raise
        self._obligations += lockstep.lemmas.obligations
        if lockstep.lemmas.has_asked:
            self._note_encodings()
        require_none(lockstep.likeness.mixed_choices(in_terms=lockstep.lemmas.has_asked))

    def _note_encodings(self) -> None:
        """The source's encoding follows the rule, and its facts are given to queries."""
        self._applied_rule |= any(encoding.rule_applied for encoding in self._rewrite.theory.encodings)

    def _by_segments(self) -> Iterator[Failure]:
        source, target = self._source, self._target
        pairs = segment_pairs(source.flow, target.flow, self._alignment)
        self._relation.home = {block: old.head for old, new in pairs for block in new.blocks}
        self._assume_phis_refine()
        if not self._attributes.adds_to_arguments():
            self._relation.refines |= zip(target.function.arguments, source.function.arguments, strict=True)
        if any(len(segment.instructions) > self._alignment.most_run for pair in pairs for segment in pair):
            raise Undecided("the code is too large to run symbolically")
        for old, new in pairs:
            self.running = None
            yield from self._run(old, new)
        if self._obligations and len(pairs) > 1:
            self._note_encodings()

    def _assume_phis_refine(self) -> None:
        """The induction hypothesis. Each segment shows it of the cuts that it leads to."""
        for cut, counterpart in self._alignment.cuts.items():
            for new in cut.phis():
                old = self._alignment.values.get(new)
                if not (old and old.opcode == "phi" and old.block is counterpart and old.type == new.type):
                    continue
                if flags_refine(new, old) and not any(self._attributes.of_instruction(new, old)):
                    self._relation.refines[new] = old

    def _run(self, old: Segment, new: Segment) -> Iterator[Failure]:
        rewrite, source, target = self._rewrite, self._source, self._target
        states: list[Case] | list[Encoding]
        if old.head is source.flow.order[0]:
            states = list(cases(source.launch, permutes=source.permutes or target.permutes))
        else:
            states = list(rewrite.theory.encodings)
        lasting = {i: self._alignment.values.get(i) for i in self._outliving(new)}
        failures: list[Undecided] = []
        for state in states:
            pair = self.running = SegmentPair(
                rewrite, self._alignment, self._relation, self._attributes, (old, new), state
            )
            try:
                yield from pair.check()
            except Undecided as undecided:
                failures.append(undecided)  # another case may still hold a counterexample
                continue
            lasting = {
                i: it if it and self._may_carry(i, it, old) and pair.carries_over(i, it) else None
                for i, it in lasting.items()
            }
            self._obligations += pair.obligations
            self._applied_rule |= self._alignment.follows_rule and pair.wave.rule_applied
        if failures:
            raise failures[0]
        require_none(self._beyond_terms(old, new))
        self._relate(new, lasting)

    def _outliving(self, segment: Segment) -> Iterator[Instruction]:
        flow, blocks = self._target.flow, set(segment.blocks)
        for instruction in segment.instructions:
            is_hypothesis = instruction.opcode == "phi" and instruction.block is segment.head
            users = flow.users.get(instruction, ())
            if not is_hypothesis and any(
                not blocks.issuperset(_used_in(user, instruction)) for user in users
            ):
                yield instruction

    def _may_carry(self, new: Instruction, old: Instruction, segment: Segment) -> bool:
        """Not from an unrolled loop, of which a run keeps only the last trip."""
        assert new.block
        source, target = self._source.flow, self._target.flow
        depth = len(list(source.enclosing(segment.head)))
        return old.block in segment.blocks and depth == len(list(source.enclosing(old.block))) == len(
            list(target.enclosing(new.block))
        )

    def _relate(self, segment: Segment, lasting: dict[Instruction, Instruction | None]) -> None:
        """A value with no counterpart can be computed again, if it is a function of the lane's operands."""
        relation, operations = self._relation, self._target.operations
        relation.refines |= {new: old for new, old in lasting.items() if old}
        for new in segment.instructions:
            is_open = new not in relation.refines and new.opcode != "phi" and new in operations
            if is_open and operations[new].effects in (NONE, TRAPS):
                relation.own_terms.add(new)

    def _beyond_terms(self, old: Segment, new: Segment) -> Iterator[str]:
        """What the target relies on that its terms do not show."""
        stated = changed_allocas(self._source, self._target, old.instructions, new.instructions)
        yield from (f"only the target states {fact}" for fact in stated)
        for instruction in new.instructions:
            operation = self._target.operations.get(instruction)
            if (operation and is_event(operation)) or instruction in self._relation.refines:
                continue  # it has been held against its counterpart
            excused = IN_TERMS_OF_AN_ACCESS if operation in (LOAD, STORE) else IN_TERMS
            yield from self._attributes.of_instruction(instruction, None, excused)
            if operation is STORE and (stored := instruction.operands[0].type).has_padding:
                yield f"only the target states that the padding of {stored} may be overwritten"


def _used_in(user: Instruction, value: Instruction) -> list[Block | None]:
    """A phi uses a value at the end of the block that it comes from."""
    if user.opcode != "phi":
        return [user.block]
    return [origin for operand, origin in zip(user.operands, user.blocks, strict=True) if operand is value]
