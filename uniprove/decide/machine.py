"""The results for machine IR, in terms of the user's registers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from uniprove.decide.rewrites import verify_with_witness
from uniprove.frontend.facts import UserFacts, launch_for
from uniprove.frontend.pairs import Pair
from uniprove.interpreter.counterexamples import show
from uniprove.interpreter.runs import Run
from uniprove.interpreter.samples import Sample
from uniprove.ir.machine import MachineFunction, Register
from uniprove.ir.model import Instruction, number_of
from uniprove.options import Effort
from uniprove.prover.proof import HAS_A_MODEL
from uniprove.results import Counterexample, FunctionResult, RewriteResult, Shown
from uniprove.semantics.machine.accesses import access_of
from uniprove.semantics.machine.builder import HELPER
from uniprove.semantics.operation import describe
from uniprove.semantics.program import Program
from uniprove.semantics.wave import Elements
from uniprove.terms.arrays import Array
from uniprove.transforms.lift.function import Purpose
from uniprove.transforms.lift.pairs import MachinePair, spelling

_MAX_REGISTERS, _MAX_BLOCKS = 8, 3
_NO_MEANING = re.compile(f"unmodelled: no proof without the meaning of [^;]*|{HAS_A_MODEL}")
_ALIASING = re.compile(r" from |invariant |!|addrspace 4")

_Seen = dict[str, dict[int, Shown]]  # by the label of a row, and then by lane


def by_register(result: FunctionResult) -> FunctionResult:
    """Without the values that the lift has added."""
    values = tuple(
        replace(
            value,
            divergent_uses=tuple(dict.fromkeys(use.partition(HELPER)[0] for use in value.divergent_uses)),
        )
        for value in result.values
        if HELPER not in value.name
    )
    roots = (
        replace(it, site=replace(it.site, name=it.site.name.partition(HELPER)[0])) for it in result.roots
    )
    return replace(result, values=values, roots=tuple({root.site.name: root for root in roots}.values()))


def verify_machine_pair(
    pair: MachinePair, user: UserFacts, effort: Effort, passes: str | None = None
) -> RewriteResult:
    lifted = pair.lifted(user)
    result, witness = verify_with_witness(lifted, user, effort, passes=passes)
    if result.verdict == "unknown" and (names := _opaque_changes(lifted)):
        reason = f"unmodelled: no proof without the meaning of {', '.join(names[:3])}"
        return replace(result, reason=_NO_MEANING.sub(lambda _: reason, result.reason, count=1))
    if not (witness and result.counterexample):
        return result
    if _may_rest_on_aliasing(pair):
        reason = "unmodelled: what the memory operand of a moved load says of the stores that it passes"
        return replace(result, verdict="unknown", reason=reason, counterexample=None, rests_on=())
    return replace(result, counterexample=_with_registers(result.counterexample, pair, user, witness))


def _opaque_changes(pair: Pair) -> list[str]:
    """The opcodes with no exact meaning that only one side has, or has in a block."""
    ours, theirs = (
        {
            (describe(it), it.predicate, block.name, tuple(map(number_of, it.operands)))
            for block in side.blocks
            for it in block.instructions
            if it.opcode.startswith("machine.") and it.predicate and it.opcode != "machine.output"
        }
        for side in (pair.source, pair.target)
    )
    return sorted({found[0] for found in ours ^ theirs})


def _may_rest_on_aliasing(pair: MachinePair) -> bool:
    """A run lets any two addresses meet, where LLVM may know from the IR that they do not."""

    def loads(function: MachineFunction) -> dict[object, int]:
        """Each with the number of stores above it."""
        found: dict[object, int] = {}
        stores = 0
        for instruction in function.instructions():
            access = access_of(instruction.opcode)
            stores += bool(access and access.is_store)
            if access and instruction.results and _ALIASING.search(instruction.memory):
                found[instruction.results] = stores
        return found

    after = loads(pair.target)
    return any(after.get(load, stores) != stores for load, stores in loads(pair.source).items())


def _with_registers(
    found: Counterexample, pair: MachinePair, user: UserFacts, witness: Sample
) -> Counterexample:
    """Adds exec and the registers of the changed instructions, and the first that get other values."""
    lifted, lanes = pair.lifted(user, Purpose.DISPLAY), [lane.lane for lane in found.lanes]
    if lifted.source.refusal or lifted.target.refusal:
        return found
    launch = launch_for(lifted.source_module, lifted.source, user)
    old, new = (_watch(Program(side, launch), witness, lanes) for side in (lifted.source, lifted.target))
    changed = [*_changes(pair.source, pair.target), *_changes(pair.target, pair.source)]
    blocks = list(dict.fromkeys(f"exec in {block}" for block, _ in changed))[:_MAX_BLOCKS]
    differing = [name for name in old if name[0] == "%" and new.get(name, old[name]) != old[name]]
    registers = list(dict.fromkeys([*differing[:2], *(name for _, names in changed for name in names)]))
    order = {name: position for position, name in enumerate(old | new)}
    rows: _Seen = {}
    for label in (*blocks, *sorted(registers[:_MAX_REGISTERS], key=lambda name: order.get(name, 0))):
        sides = {side: seen[label] for side, seen in (("source", old), ("target", new)) if label in seen}
        is_same = len(sides) == 2 and sides["source"] == sides["target"]
        rows |= {label: old[label]} if is_same else {f"{label}, {side}": row for side, row in sides.items()}
    shown = (
        replace(it, named={label: row.get(it.lane, "-") for label, row in rows.items()}) for it in found.lanes
    )
    return replace(found, lanes=tuple(shown))


def _changes(function: MachineFunction, other: MachineFunction) -> Iterator[tuple[str, list[str]]]:
    """The block and the virtual registers of each instruction that the other side does not have there."""
    kept = {(block.name, spelling(it)) for block in other.blocks for it in block.instructions}
    for block in function.blocks:
        for it in block.instructions:
            if (block.name, spelling(it)) not in kept:
                operands = (*it.results, *it.operands, *it.implicit_uses)
                yield block.name, [r.name for r in operands if isinstance(r, Register) and r.is_virtual]


def _watch(program: Program, witness: Sample, lanes: list[int]) -> _Seen:
    """What each lane last wrote, and its bit of exec when each block last ran."""
    seen: _Seen = {}

    def observe(run: Run, instruction: Instruction, result: Elements[Array]) -> None:
        active = {lane: run.wave.active.cell(0, lane) for lane in lanes}
        if instruction.block and instruction is instruction.block.terminator:
            is_idle = instruction.block.name in program.function.idle_blocks
            seen[f"exec in {instruction.block.name}"] = {
                n: 0 if is_idle else bit for n, bit in active.items()
            }
        elif instruction.name and HELPER not in instruction.name:
            values = {lane: show(result, instruction.type, 0, lane) for lane in lanes if active[lane]}
            seen.setdefault(instruction.name, {}).update(values)

    Run(program, [witness], exact=True, observer=observe)
    return seen
