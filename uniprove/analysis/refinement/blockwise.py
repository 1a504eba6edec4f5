"""Refinement between functions with the same control flow, by induction over their execution.

Each value of the target either refines a value of the source, by its form or by a proof, or is open. An open
value is pure, and is written in the source's terms. Whatever the outside can see must refine its counterpart.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

from uniprove.analysis.encoding import Encoding
from uniprove.analysis.lane_pair import LanePair
from uniprove.analysis.poison import possibly_undef
from uniprove.analysis.prover import Outcome, Prover
from uniprove.analysis.refinement import promises
from uniprove.analysis.refinement.behaviour import Undecided, fails_to_refine
from uniprove.ir.model import Argument, Block, Constant, Global, Instruction, Literal, Value
from uniprove.results import Obligation
from uniprove.semantics.aggregates import under_fast_math
from uniprove.semantics.execution import merged
from uniprove.semantics.program import Program, constant_value, has_undef, is_local
from uniprove.semantics.samples import Sample
from uniprove.semantics.table import PHI, TOKEN, describe
from uniprove.semantics.wave import Elements, Scalar
from uniprove.terms.term import Term

Spelling = Callable[[Instruction], str]


def same_control_flow(source: Program, target: Program) -> bool:
    def outline(program: Program) -> list[object]:
        index = program.flow.index
        return [(b.terminator.opcode, [index[s] for s in b.successors]) for b in program.flow.order]

    return outline(source) == outline(target)


class Blockwise:
    """`spell` gives the text of an instruction, from either side, which is all that is known of an unmodelled one."""

    def __init__(
        self,
        source: Program,
        target: Program,
        prover: Prover,
        spell: Spelling,
        after_failure: Callable[[Sample | None], None],
    ) -> None:
        self._source, self._target, self._prover, self._spell = source, target, prover, spell
        self.proof: list[Obligation] = []
        self._asked, self._after_failure = False, after_failure
        self._home = dict(zip(target.flow.order, source.flow.order, strict=True))
        self._refines: dict[Value, Value] = dict(
            zip(target.function.arguments, source.function.arguments, strict=True)
        )
        self._own_terms: set[Value] = set()  # open, or less often poison than its counterpart
        self._by_form: dict[object, list[Instruction]] = {}
        self._computed: dict[tuple[Encoding, Instruction], tuple[Elements[Term], list[Term]]] = {}

    @property
    def applied_rule(self) -> bool:
        """Whether a proof may rest on the rule that reading an inactive lane gives poison."""
        return self._asked and any(encoding.rule_applied for encoding in self._prover.encodings)

    def check(self) -> None:
        """Raise `Undecided` unless the target is proved to refine the source."""
        self._require_none(promises.of_function(self._target, self._source.function))
        for new, old in self._home.items():
            self._check_block(new, old)
        for loop in self._target.flow.loops:
            for phi in loop.header.phis():
                self._check_incoming(phi)

    def _check_block(self, new_block: Block, old_block: Block) -> None:
        new_phis, old_phis = list(new_block.phis()), list(old_block.phis())
        named = {instruction.name: instruction for instruction in old_block.instructions if instruction.name}
        if [phi.type for phi in new_phis] != [phi.type for phi in old_phis]:
            raise Undecided(f"the phis of %{new_block.name} differ")
        for new, old in zip(new_phis, old_phis, strict=True):
            self._match_phi(new, old)
        ours, theirs = _stretches(self._source, old_block), _stretches(self._target, new_block)
        if len(ours) != len(theirs):
            raise Undecided(f"the memory operations and calls of %{new_block.name} differ")
        for (*old_pure, old_anchor), (*new_pure, new_anchor) in zip(ours, theirs, strict=True):
            for old in old_pure:
                self._by_form.setdefault(self._form(self._source, old, lambda value: value), []).append(old)
            for new in new_pure:
                if not self._match_by_form(new):
                    self._open(new, old_anchor, old_pure, named.get(new.name))
            self._check_anchor(new_anchor, old_anchor)

    def _match_phi(self, new: Instruction, old: Instruction) -> None:
        assert new.block
        if not new.flags <= old.flags:
            raise Undecided(f"only the target's {new.name} has {', '.join(sorted(new.flags - old.flags))}")
        self._require_none(promises.of_instruction(self._target, new, old))
        alike = all(self._is_like(a, b) for a, b, _ in self._incoming_pairs(new, old))
        # A header's phi is the induction hypothesis; its incoming values are checked at the end.
        if alike or self._target.flow.headed_by(new.block):
            self._refines[new] = old
        else:
            self._open(new, old, (), old)

    def _incoming_pairs(self, new: Instruction, old: Instruction) -> Iterator[tuple[Value, Value, Block]]:
        olds = dict(zip(old.blocks, old.operands, strict=True))
        for value, origin in zip(new.operands, new.blocks, strict=True):
            yield value, olds[self._home[origin]], self._home[origin]

    def _check_incoming(self, new: Instruction) -> None:
        old = self._refines[new]
        assert isinstance(old, Instruction)
        for value, counterpart, origin in self._incoming_pairs(new, old):
            if not self._is_like(value, counterpart):
                self._require(
                    self._prove_refines(value, counterpart, origin.terminator), f"what {new.name} receives"
                )

    def _check_anchor(self, new: Instruction, old: Instruction) -> None:
        what = new.name or f"the {describe(new)} in %{new.block and new.block.name}"
        ordering = {"volatile", "atomic", "weak"}
        if (
            _shape(new) != _shape(old)
            or not (new.flags <= old.flags and new.flags & ordering == old.flags & ordering)
            or any(new.attributes.get(key) != old.attributes.get(key) for key in _PART_OF_THE_OPERATION)
            or (new.token and self._refines.get(new.token)) is not old.token
            or (new.opcode == "unmodelled" and not self._spell(new) == self._spell(old) != "")
        ):
            raise Undecided(f"{what} differs from the source's {describe(old)}")
        self._require_none(promises.of_instruction(self._target, new, old))
        for value, counterpart in zip(new.operands, old.operands, strict=True):
            if not self._is_like(value, counterpart):
                self._require(self._prove_refines(value, counterpart, old), f"an operand of {what}")
        self._refines[new] = old

    def _form(
        self, program: Program, instruction: Instruction, counterpart: Callable[[Value], Value | None]
    ) -> object:
        operation = program.operations[instruction]
        placed = operation.crosses_lanes or operation is TOKEN or instruction.opcode == "freeze"
        block = instruction.block and self._home.get(instruction.block, instruction.block)
        token = instruction.token and counterpart(instruction.token) if operation is TOKEN else None
        operands = tuple(counterpart(v) if is_local(v) else _spelled(v) for v in instruction.operands)
        return _shape(instruction), operands, block if placed else None, token

    def _match_by_form(self, new: Instruction) -> bool:
        assert new.block
        alike = self._by_form.get(self._form(self._target, new, self._refines.get), [])
        for old in sorted(alike[-16:], key=lambda old: old.name != new.name):
            assert old.block
            if (
                new.flags <= old.flags
                and self._source.flow.dominates(old.block, self._home[new.block])
                and not any(promises.of_instruction(self._target, new, old))
            ):
                self._refines[new] = old
                if new.opcode == "freeze" or self._target.operations[new] is TOKEN:
                    alike.remove(old)  # two freezes may choose differently
                elif new.flags != old.flags or not self._own_terms.isdisjoint(new.operands):
                    self._own_terms.add(new)
                return True
        return False

    def _is_like(self, new: Value, old: Value) -> bool:
        return (
            self._refines.get(new) is old
            if is_local(new)
            else not is_local(old) and _spelled(new) == _spelled(old)
        )

    def _open(
        self,
        new: Instruction,
        anchor: Instruction,
        beside: Sequence[Instruction],
        namesake: Instruction | None,
    ) -> None:
        if new.opcode != "phi":
            self._require_none(promises.of_instruction(self._target, new, None, promises.MODELLED))
        self._own_terms.add(new)
        if any(self._faults(encoding, new) for encoding in self._prover.encodings):
            goals = partial(self._undefined, new, anchor, beside)
            self._require(
                self._decide(f"{new.name or describe(new)} is undefined", anchor, goals),
                f"that {new.name or describe(new)} is defined",
            )
        position = self._source.flow.position
        namesake = (
            namesake if namesake and position[namesake] <= position[anchor] - (new.opcode != "phi") else None
        )
        old = namesake if namesake and namesake.type == new.type else self._wrapped_value(new)
        if old and self._prove_refines(new, old, anchor).status == "unsat":
            self._refines[new] = old
            self._own_terms.remove(new)

    def _wrapped_value(self, new: Instruction) -> Value | None:
        """The value that an inserted broadcast, and the casts around it, stand for."""
        value: Value = new
        while (
            isinstance(value, Instruction)
            and value not in self._refines
            and value.operands
            and value.opcode != "phi"
        ):
            value = value.operands[0]
        return (
            self._refines.get(value)
            if value.type == new.type and new.opcode in ("call", "trunc", "bitcast", "copy")
            else None
        )

    # Proofs.

    def _prove_refines(self, new: Value, old: Value, point: Instruction) -> Outcome:
        def goals(encoding: Encoding, pair: LanePair) -> list[Term]:
            assert point.block
            broken = fails_to_refine(
                encoding.value(old, point.block), self._terms(encoding, new, point.block)
            )
            return [
                encoding.assumed,
                pair.first(encoding.reaching(point)),
                pair.first(broken or encoding.terms.false),
            ]

        if new.type.leaves is None or isinstance(new, Literal) or isinstance(old, Literal):
            raise Undecided(f"unmodelled: an operand of {describe(point)}")
        return self._decide(
            f"{getattr(new, 'name', 'a constant')} does not refine {getattr(old, 'name', 'a constant')}",
            point,
            goals,
        )

    def _undefined(
        self,
        new: Instruction,
        anchor: Instruction,
        beside: Sequence[Instruction],
        encoding: Encoding,
        pair: LanePair,
    ) -> list[Term]:
        here = encoding.reaching(anchor)
        divisions = (old for old in beside if old.opcode in ("udiv", "urem", "sdiv", "srem"))
        defined = here.implies(
            ~encoding.terms.any(fault for old in divisions for fault in encoding.faults(old))
        )
        undefined = here & encoding.terms.any(self._faults(encoding, new))
        return [encoding.assumed, pair.every(defined), pair.first(undefined)]

    def _decide(
        self, title: str, point: Instruction, goals: Callable[[Encoding, LanePair], list[Term]]
    ) -> Outcome:
        assert point.block
        outcome = self._prover.decide(title, point.block, goals)
        self._asked = True
        self.proof += outcome.proof
        if outcome.status != "unsat":
            self._after_failure(outcome.sample)
        return outcome

    @staticmethod
    def _require(outcome: Outcome, what: str) -> None:
        if outcome.status != "unsat":
            raise Undecided(f"no proof about {what}" if outcome.status == "sat" else outcome.status)

    @staticmethod
    def _require_none(stated: Iterator[str]) -> None:
        if promise := next(stated, None):
            raise Undecided(f"only the target states {promise}")

    # The target's values, in the source's terms.

    def _faults(self, encoding: Encoding, new: Instruction) -> list[Term]:
        assert new.block
        self._terms(encoding, new, self._home[new.block])
        return [fault for fault in self._computed[encoding, new][1] if fault.value != 0]

    def _terms(self, encoding: Encoding, value: Value, seen_from: Block) -> Elements[Term]:
        needed, pending = {}, [value]
        while pending:
            new = pending.pop()
            if (
                isinstance(new, Instruction)
                and new in self._own_terms
                and new not in needed
                and (encoding, new) not in self._computed
            ):
                needed[new] = self._target.flow.position[new]
                pending += new.operands
        for new in sorted(needed, key=needed.__getitem__):
            self._computed[encoding, new] = self._compute(encoding, new)
        return self._known_terms(encoding, value, seen_from)

    def _known_terms(self, encoding: Encoding, value: Value, seen_from: Block) -> Elements[Term]:
        if isinstance(value, Instruction) and value.block and value in self._own_terms:
            home = self._home[value.block]
            elements = self._computed[encoding, value][0]
            return [Scalar(*(word and encoding.leave(word, home, seen_from) for word in e)) for e in elements]
        old = self._refines[value] if is_local(value) else value
        # The source may take one value for an undef, but the target could take another at each use.
        if has_undef(old) or old in self._undef:
            raise Undecided("a changed value depends on undef")
        return encoding.value(old, seen_from) if is_local(old) else constant_value(encoding, old)

    @cached_property
    def _undef(self) -> set[Value]:
        return possibly_undef(self._source)

    def _compute(self, encoding: Encoding, new: Instruction) -> tuple[Elements[Term], list[Term]]:
        assert new.block
        home = self._home[new.block]
        operands = [self._known_terms(encoding, operand, home) for operand in new.operands]
        operation = self._target.operations[new]
        if operation is PHI:
            result = None
            for elements, origin in zip(operands, new.blocks, strict=True):
                result = merged(encoding.way(self._home[origin], home), elements, result)
            return under_fast_math(encoding, new, result or []), []
        return encoding.compute(new, home.terminator, operands.copy, operation)


_PART_OF_THE_OPERATION = ("asm", "constraints", "sideeffect", "ordering", "syncscope")


def _shape(instruction: Instruction) -> object:
    details = instruction.predicate, instruction.element, instruction.indices
    types = tuple(operand.type for operand in instruction.operands)
    # One intrinsic has had several spellings, with and without its types.
    return instruction.opcode, instruction.callee.removesuffix(".i32"), instruction.type, types, details


def _spelled(value: Value) -> object:
    match value:
        case Constant():
            return value.type, value.elements
        case Global():
            return value.type, value.name, value.contents
        case Literal():
            return value.type, value.text
        case Instruction():
            return _shape(value), value.flags, tuple(map(_spelled, value.operands))
        case Argument():
            return value


def _stretches(program: Program, block: Block) -> list[list[Instruction]]:
    """Runs of pure instructions, each with the anchor that ends it: an access, a call or the terminator."""
    stretches: list[list[Instruction]] = [[]]
    for instruction in block.instructions:
        operation = program.operations.get(instruction)
        if operation is not PHI:
            stretches[-1].append(instruction)
            if operation and not operation.pure:
                stretches.append([])
    return stretches
