"""The calls that functions are made of: each row of the table of meanings whose misuse a run can show."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import islice
from random import Random
from typing import Literal

from uniprove.errors import Source
from uniprove.frontend.facts import UserFacts, launch_for
from uniprove.frontend.load import read_module
from uniprove.hunting.gpus import Gpu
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
    constants: tuple[str | None, ...]  # for each operand, its value if that must be a constant
    members: int | None  # the operand that names the lanes which take part

    def text(self, operands: list[str]) -> str:
        typed = map(" ".join, zip(self.signature.operands, operands, strict=True))
        return f"call {self.signature.result} @{self.signature.callee}({', '.join(typed)})"


def rows_for(gpu: Gpu) -> dict[Role, dict[str, float]]:
    """The names of the rows by the part that they play, each with how often it is drawn."""
    foreign = "llvm.nvvm." if gpu.is_amd else "llvm.amdgcn."
    found: dict[Role, dict[str, float]] = {}
    for name, row in TABLE.items():
        is_named = name.startswith("llvm.") and not name.startswith(foreign) and not name.endswith("*")
        if is_named and _can_show(row) and (signature := _any_signature(name)):
            # Runs know little of float arithmetic, and most ids are the same in all lanes.
            weight = 0.15 if signature.result == "float" and not row.effects.convergent else 1
            found.setdefault(_role(row, signature), {})[name] = 8 if name == gpu.thread_id("x") else weight
    # Nine reductions are not nine times as likely to be wrong as one lane read.
    lanes = found["across lanes"]
    kin = Counter(map(_family, lanes))
    found["across lanes"] = {name: weight / kin[_family(name)] ** 0.7 for name, weight in lanes.items()}
    return found


def _family(name: str) -> str:
    """The first word after the target's."""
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


@cache
def _any_signature(name: str) -> Signature | None:
    rng = Random(name)
    return next(filter(None, (random_signature(name, rng) for _ in range(_DRAWS))), None)


@cache
def calls_of(name: str, triple: str, wave: int, seed: int) -> list[Call]:
    """Ways to call a row, common ones more than once. The seed decides which constants they have."""
    rng, row = Random(f"{seed} {name}"), TABLE[name]
    members = row.traps_on_poison[0] if State.PARTNERS in row.effects.reads and row.traps_on_poison else None
    signatures = filter(None, (random_signature(name, rng) for _ in range(_DRAWS)))
    drawn = (Call(signature, _constants(signature, rng), members) for signature in signatures)
    usable = (call for call in drawn if not row.effects.crosses_lanes or _has_meaning(call, triple, wave))
    return list(islice(usable, _FORMS))


def _constants(signature: Signature, rng: Random) -> tuple[str | None, ...]:
    def constant(position: int) -> str:
        if signature.operands[position] == "i1":
            return rng.choice(("true", "false"))
        return str(rng.choice(rng.choice(_FIRST if position == min(signature.immediates) else _SETTINGS)))

    return tuple(constant(n) if n in signature.immediates else None for n in range(len(signature.operands)))


@cache
def _has_meaning(call: Call, triple: str, wave: int) -> bool:
    """A row may leave out some uses, such as a mask that is narrower than the wave."""
    result = call.signature.result
    operands = [constant or "zeroinitializer" for constant in call.constants]
    if call.members is not None:
        operands[call.members] = "-1"
    body = f"%r = {call.text(operands)}\nret {result} %r"
    text = f"define {result} @f() convergent {{\n{body}\n}}\n{call.signature.declaration}"
    module = read_module(Source("<call>", text), triple)
    function = module.functions["f"]
    program = Program(function, launch_for(module, function, UserFacts()))
    if program.refusal:
        return False
    run = Run(program, Sampler(program).draw(wave, 1), exact=True)
    return not any(bits.doubt is not None and bits.doubt.all() for bits, _ in run.returned or ())
