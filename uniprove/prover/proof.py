"""What the prover answers: a proof of a claim, or why there is none."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from uniprove.ir.launch import Assumption
from uniprove.ir.model import Block, Instruction
from uniprove.results import Certificate, Obligation
from uniprove.semantics.effects import Scope
from uniprove.semantics.program import Program

if TYPE_CHECKING:
    from uniprove.interpreter.samples import Sample
    from uniprove.semantics.requirements import Requirement


class Uniform(NamedTuple):
    """The threads of one scope that run an instruction together get the same result, or go the same way."""

    instruction: Instruction
    scope: Scope


class EachUniform(NamedTuple):
    """`Uniform`, for each of many instructions."""

    instructions: frozenset[Instruction]
    scope: Scope


class RunsAlone(NamedTuple):
    """No two threads of one scope run a block together."""

    block: Block
    scope: Scope


class Unreached(NamedTuple):
    block: Block


class Holds(NamedTuple):
    """The threads that run an instruction meet one of its requirements."""

    requirement: Requirement


class SameForWaveSizes(NamedTuple):
    """A kernel stores what another does, whose waves have the other size."""

    other: Program


class Refines(NamedTuple):
    target: Program


class Removable(NamedTuple):
    """Putting a call's operand in its place is a refinement."""

    call: Instruction


Conjuncts = tuple[Assumption, ...]


class Sufficient(NamedTuple):
    """An instruction is uniform in each wave of the launches that satisfy a condition."""

    instruction: Instruction
    condition: Conjuncts


class UniformInShapes(NamedTuple):
    instruction: Instruction
    shapes: bytes  # an array of `shape_code`s, which cannot be changed


class Necessary(NamedTuple):
    """Whatever shape and shared scalar arguments make a condition false, some wave can diverge."""

    instruction: Instruction
    condition: Conjuncts
    always: bool  # one does in every grid, whatever memory and the lanes' own inputs hold


Claim = (
    Uniform
    | EachUniform
    | RunsAlone
    | Unreached
    | Refines
    | Removable
    | Sufficient
    | UniformInShapes
    | Necessary
    | Holds
    | SameForWaveSizes
)


class Proof:
    """That a claim holds of a program in each of its launches. Only `seal` can make one."""

    __slots__ = ("claim", "obligations", "premises", "program", "trusted")

    claim: Claim
    program: Program
    premises: tuple[str, ...]  # beside the facts that the launch states
    trusted: tuple[str, ...]  # the steps that no obligation covers
    obligations: tuple[Obligation, ...]  # kept only if certificates are wanted

    def __init__(self) -> None:
        raise TypeError("only the prover makes proofs")

    def __setattr__(self, name: str, value: object) -> None:
        raise TypeError("a proof cannot be changed")

    def certificate(self, statement: str) -> Certificate:
        facts = self.program.launch.stated
        return Certificate(statement, facts, self.trusted, self.obligations, self.premises)


@dataclass(frozen=True)
class Failure:
    """No proof. The samples come from the solver's models, and are not known to be counterexamples."""

    reason: str
    samples: tuple[Sample, ...] = ()


# The reasons that the solver gives.
HAS_A_MODEL, BUDGET, TIMEOUT = "witness not reproduced", "budget", "timeout"
