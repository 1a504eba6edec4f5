"""The calls that functions are made of: each row of the table of meanings whose misuse a run can show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from random import Random
from typing import Literal

from uniprove.errors import Source
from uniprove.frontend.facts import UserFacts, launch_for
from uniprove.frontend.load import read_module
from uniprove.hunting.gpus import Dialect
from uniprove.hunting.signatures import Signature, random_signature
from uniprove.interpreter.runs import Run
from uniprove.search.sampling import Sampler
from uniprove.semantics.effects import Scope, State
from uniprove.semantics.operation import Operation
from uniprove.semantics.program import Program
from uniprove.semantics.table import TABLE

Role = Literal["across lanes", "id", "in a lane", "barrier"]

_DRAWS, _FORMS = 48, 10
# Switches, full masks of rows, and other small masks.
_SETTINGS = (range(3), range(15, 16), range(15, 16), range(16))
# The first constant may also be one of LLVM's integer predicates, or a pattern of lanes.
_FIRST = (range(3), range(3), range(16), range(32, 42), range(0x170), range(0x100, 0x170), range(1 << 16))


@dataclass(frozen=True)
class Call:
    signature: Signature
    constants: tuple[str | None, ...]  # for each operand, its value if that is not free to choose
    carried: int | None  # the operand that it is mainly about, where the others may pick a lane

    def text(self, operands: list[str]) -> str:
        typed = map(" ".join, zip(self.signature.operands, operands, strict=True))
        return f"call {self.signature.result} @{self.signature.callee}({', '.join(typed)})"


@dataclass(frozen=True)
class Vocabulary:
    """It takes a second or two to learn, so workers are sent it."""

    weights: Mapping[Role, Mapping[str, float]]  # how often each row is drawn, by the part that it plays
    calls: Mapping[str, Sequence[Call]]  # ways to call each, common ones more than once


def vocabulary_for(dialect: Dialect, seed: int) -> Vocabulary:
    """The seed decides which constants the calls have."""
    foreign = "llvm.nvvm." if dialect.is_amd else "llvm.amdgcn."
    named = (it for it in TABLE if it.startswith("llvm.") and not (it.startswith(foreign) or "*" in it))
    calls = {it: found for it in named if _can_show(TABLE[it]) and (found := _calls(it, dialect, seed))}
    roles = {name: _role(TABLE[name], found[0].signature) for name, found in calls.items()}
    kin = Counter(_family(name) for name, role in roles.items() if role == "across lanes")
    weights: dict[Role, dict[str, float]] = {}
    for name, role in roles.items():
        if role == "across lanes":  # nine reductions are not nine times as likely to be wrong as one read
            weight = kin[_family(name)] ** -0.7
        elif name == dialect.thread_id("x"):  # most other ids are the same in all lanes
            weight = 8
        else:  # runs know little of float arithmetic
            weight = 0.15 if calls[name][0].signature.result == "float" else 1
        weights.setdefault(role, {})[name] = weight
    return Vocabulary(weights, calls)


def _family(name: str) -> str:
    """As far as the first word after the target's."""
    return ".".join(name.split(".")[:3])


def _can_show(row: Operation) -> bool:
    """By its result or, for a barrier, by the lanes that run it."""
    writes = row.effects.writes
    return State.CODE not in writes if State.ORDER in writes else row.effects.pure and not row.approximate


def _role(row: Operation, signature: Signature) -> Role:
    if State.ORDER in row.effects.writes:
        return "barrier"
    if row.effects.convergent or (signature.operands and row.scope is Scope.LANE):
        return "across lanes"
    return "in a lane" if signature.operands else "id"


def _calls(name: str, dialect: Dialect, seed: int) -> list[Call]:
    rng, row = Random(f"{seed} {name}"), TABLE[name]
    signatures = filter(None, (random_signature(name, rng) for _ in range(_DRAWS)))
    drawn = (_call(signature, row, rng) for signature in signatures)
    usable = (call for call in drawn if not row.effects.crosses_lanes or _has_meaning(call, dialect))
    return list(islice(usable, _FORMS))


def _call(signature: Signature, row: Operation, rng: Random) -> Call:
    member_masks = row.traps_on_poison if State.PARTNERS in row.effects.reads else ()

    def constant(position: int, type_: str) -> str | None:
        if position not in signature.immediates:
            return "-1" if position in member_masks else None
        if type_ == "i1":
            return rng.choice(("true", "false"))
        return str(rng.choice(rng.choice(_FIRST if position == min(signature.immediates) else _SETTINGS)))

    constants = tuple(constant(*operand) for operand in enumerate(signature.operands))
    free = [position for position, fixed in enumerate(constants) if not fixed]
    # An operand that makes the result uniform by being so picks the lane, if there is another to be read.
    choosing = range(len(constants))[row.follows]
    return Call(signature, constants, min(free, key=lambda position: position in choosing, default=None))


@cache
def _has_meaning(call: Call, dialect: Dialect) -> bool:
    """A row may leave out some uses, such as a mask that is narrower than the wave."""
    result = call.signature.result
    operands = [constant or "zeroinitializer" for constant in call.constants]
    body = f"%r = {call.text(operands)}\nret {result} %r"
    text = f"define {result} @f() convergent {{\n{body}\n}}\n{call.signature.declaration}"
    module = read_module(Source("<call>", text), dialect.triple)
    function = module.functions["f"]
    program = Program(function, launch_for(module, function, UserFacts()))
    if program.refusal:
        return False
    run = Run(program, Sampler(program).draw(dialect.wave, 1), exact=True)
    return not any(bits.doubt is not None and bits.doubt.all() for bits, _ in run.returned or ())
