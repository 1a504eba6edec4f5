"""The two sides of a question of refinement."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from uniprove.frontend.facts import UserFacts, launch_for
from uniprove.frontend.pairs import Pair
from uniprove.ir.flow import Flow
from uniprove.ir.launch import Launch
from uniprove.ir.model import NO_ATTRIBUTES, Block, Function, Instruction, Module
from uniprove.prover.dataflow import Groundwork
from uniprove.prover.queries import Queries
from uniprove.prover.theory import Theory
from uniprove.prover.uniformity import Prover
from uniprove.semantics.program import Program
from uniprove.transforms import irreducible
from uniprove.transforms.editing import copy_function
from uniprove.transforms.prepare import prepare
from uniprove.transforms.rotate import can_rotate, rotate


class Undecided(Exception):
    """One way of checking a rewrite does not apply or did not succeed, for the reason given."""


@dataclass(frozen=True)
class Rewrite:
    """Both sides run in the source's launch. The target's own is something that it `requires`."""

    prover: Prover  # of the source
    target: Program
    requires: Launch
    texts: Mapping[Instruction, str]  # all that is known of an instruction that the reader did not follow
    redefined: tuple[str, ...] = ()  # terms know a variable or a type by its name alone

    def __post_init__(self) -> None:
        if not self.prover.settled.groundwork.exact or self.target.launch is not self.source.launch:
            raise ValueError("refinement needs exact poison, and one launch")

    @property
    def source(self) -> Program:
        return self.prover.program

    @property
    def queries(self) -> Queries:
        return self.prover.queries

    @cached_property
    def theory(self) -> Theory:
        theory = self.prover.theory
        return replace(theory, permutes=True) if self.target.permutes and not theory.permutes else theory

    def with_rotated(self, turns: Mapping[Block, int]) -> Rewrite:
        """The same question, with each of these loops of the source rotated up to so many times."""
        source = self.source
        function = copy_function(source.function, source.function.blocks)
        originals = dict(zip(function.instructions(), source.function.instructions(), strict=True))
        for header, original in list(zip(function.blocks, source.function.blocks, strict=True)):
            for _ in range(turns.get(original, 0)):
                flow = Flow(function)
                if (loop := flow.headed_by(header)) and can_rotate(flow, loop):
                    header = rotate(function, flow, loop)
        texts = {**self.texts, **{i: self.texts[old] for i, old in originals.items() if old in self.texts}}
        prover = Prover(Groundwork(Program(function, source.launch), exact=True), self.queries)
        return replace(self, prover=prover, texts=texts)

    @staticmethod
    def of_pair(prover: Prover, pair: Pair, user: UserFacts) -> Rewrite:
        source = prover.program
        target = Program(prepare(pair.target, pair.target_module), source.launch)

        def text(module: Module, function: Function, instruction: Instruction) -> str:
            if instruction.predicate != irreducible.REASON:
                return " ".join(module.source.text[slice(*instruction.span)].split())
            # Only the whole body shows what is in it, and its text hides what `#0` and `!0` stand for.
            body = module.source.text[slice(*function.span)].partition("{")[2]
            return " ".join(body.split()) if pair.has_same_code else ""

        sides = (source, pair.source_module, pair.source), (target, pair.target_module, pair.target)
        texts = {i: text(module, function, i) for side, module, function in sides for i in _unread(side)}
        return Rewrite(
            prover, target, launch_for(pair.target_module, pair.target, user), texts, pair.redefined
        )

    @staticmethod
    def without(prover: Prover, call: Instruction) -> Rewrite:
        """The source, with a call's operand in its place."""
        source = prover.program
        function = copy_function(source.function, source.function.blocks)
        copy = next(instruction for instruction in function.instructions() if instruction.name == call.name)
        copy.opcode, copy.callee, copy.token, copy.flags = "copy", "", None, frozenset()
        copy.attributes, copy.declared, copy.operand_attributes = NO_ATTRIBUTES, NO_ATTRIBUTES, ()
        target = Program(function, source.launch)
        texts = {i: str(n) for side in (source, target) for n, i in enumerate(_unread(side))}
        return Rewrite(prover, target, source.launch, texts)


def _unread(program: Program) -> list[Instruction]:
    return [instruction for instruction in program.flow.position if instruction.opcode == "unmodelled"]
