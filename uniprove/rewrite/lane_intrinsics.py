"""Folds and hoists the lane intrinsics that a function already has."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from uniprove.ir.flow import Loop
from uniprove.ir.model import Block, Constant, Instruction, Value, name_of
from uniprove.rewrite.changes import Change, Splice
from uniprove.rewrite.draft import READ_FIRST_LANE, READ_LANE, is_numbered, is_ours
from uniprove.rewrite.knowledge import Knowledge
from uniprove.rewrite.reads import Reader, UnwritableError, bits_of, can_read
from uniprove.semantics.table import calls

# Each of these gives back a uniform operand, at the position shown. A sum or xor counts the lanes.
_IDEMPOTENT = ("min", "umin", "max", "umax", "and", "or")
_SCALAR_RESULTS = (READ_FIRST_LANE, READ_LANE, *(f"llvm.amdgcn.wave.reduce.{op}" for op in _IDEMPOTENT))
_DATA_OPERAND = {
    **dict.fromkeys((*_SCALAR_RESULTS, "llvm.amdgcn.permlane64", "llvm.amdgcn.wave.shuffle"), 0),
    "llvm.amdgcn.ds.bpermute": 1,
}

# No division: the value of an inactive lane could make it undefined behaviour.
_HOISTED_THROUGH = frozenset(
    {"add", "sub", "mul", "shl", "lshr", "ashr", "and", "or", "xor", "icmp", "select", "getelementptr"}
    | {"fneg", "fadd", "fsub", "fmul", "zext", "sext", "trunc", "bitcast"}
)


def lane_intrinsic_changes(knowledge: Knowledge) -> Iterator[Change]:
    for instruction in knowledge.program.flow.position:
        written = instruction.name and instruction.operands and knowledge.draft.written(instruction)
        if not written:
            continue
        site = _Site(knowledge, instruction, written)
        with contextlib.suppress(UnwritableError):
            if instruction.opcode == "icmp":
                change = site.fold_ballot()
            elif not calls(instruction, *_DATA_OPERAND) or is_ours(instruction):
                continue
            else:
                change = site.fold()
                if not change and calls(instruction, READ_FIRST_LANE, READ_LANE):
                    change = site.hoist_out_of_loops() or site.hoist_through_operations()
            if change:
                flags = knowledge.draft.flags_upstream(instruction, knowledge.varies)
                yield replace(change, flags=tuple(flags))


class _Site:
    """The instruction keeps its name, if need be as a `bitcast` that does nothing, so no use changes."""

    def __init__(self, knowledge: Knowledge, instruction: Instruction, written: Instruction) -> None:
        assert instruction.block
        self.knowledge, self.draft, self.flow = knowledge, knowledge.draft, knowledge.program.flow
        self.instruction, self.written, self.block = instruction, written, instruction.block

    def fold(self) -> Change | None:
        call = self.instruction
        intrinsic = next(name for name in _DATA_OPERAND if calls(call, name))
        value = call.operands[min(_DATA_OPERAND[intrinsic], len(call.operands) - 1)]
        if not self._is_proved(value) or value.type != call.type or call.type.kind in ("struct", "array"):
            return None
        what = f"{call.name}, a {intrinsic.removeprefix('llvm.amdgcn.')} of the uniform {name_of(value)}"
        if self.knowledge.is_scalar(value, self.block) or intrinsic not in _SCALAR_RESULTS:
            return Change(self.draft.edit(f"fold {what}", self.written), (self._alias(name_of(value)),))
        if intrinsic == READ_FIRST_LANE:
            return None  # it is what tells LLVM that the value is uniform
        reader = Reader(self.draft, self.written, self.block)
        operation = reader.read(value.type, name_of(value))
        return self._in_place(reader, f"readfirstlane in place of {what}", operation)

    def fold_ballot(self) -> Change | None:
        ballot, zero = sorted(self.instruction.operands, key=lambda operand: isinstance(operand, Constant))
        if not (isinstance(ballot, Instruction) and calls(ballot, "llvm.amdgcn.ballot") and ballot.operands):
            return None
        vote, predicate = ballot.operands[0], self.instruction.predicate
        is_zero = isinstance(zero, Constant) and zero.elements == (0,)
        if not (is_zero and predicate in ("eq", "ne") and self._is_proved(vote)):
            return None
        name = name_of(vote)
        splice = self._alias(name) if predicate == "ne" else self._becoming(f"xor i1 {name}, true")
        description = f"fold {self.written.name}, a test of a ballot of the uniform {name}"
        return Change(self.draft.edit(description, self.written), (splice,))

    def hoist_out_of_loops(self) -> Change | None:
        value, outermost = self.instruction.operands[0], None
        for loop in self.flow.enclosing(self.block):
            if any(self._is_inside(loop, operand) for operand in self.instruction.operands):
                break
            # Unless the value is uniform, the same lane must be read before the loop and on every trip.
            if not self._is_proved(value) and not self._all_lanes_come(loop):
                break
            outermost = loop
        if not outermost or not self.draft.is_written(value):
            return None
        above = self.flow.idom[outermost.header]
        if not (terminator := self.draft.written(above.terminator)):
            return None
        reader = self._reader(above)
        hoisted = reader.define(reader.read(value.type, name_of(value)))
        description = f"hoist {self.written.name} out of the loop at %{outermost.header.name}"
        splices = self.draft.text.before(terminator.span, reader.lines), self._alias(hoisted)
        return reader.change(self.draft.edit(description, self.written), splices)

    def hoist_through_operations(self) -> Change | None:
        value, passed = self.instruction.operands[0], list[tuple[Instruction, Value]]()
        while step := self._step_up(value):
            passed.append(step)
            value = step[1]
        # Reading more registers than before would undo the gain.
        while passed and not self._is_cheap_to_read(passed[-1][1]):
            passed.pop()
        if not passed:
            return None
        reader, (_, source) = self._reader(self.block), passed[-1]
        operation = reader.read(source.type, name_of(source))
        for written, operand in reversed(passed):
            operation = self.draft.text.copy_of(written, {name_of(operand): reader.define(operation)})
        names = ", ".join(written.name for written, _ in passed)
        change = self._in_place(reader, f"hoist {self.written.name} through {names}", operation)
        return replace(change, splices=(*change.splices, *self._deleting([written for written, _ in passed])))

    def _step_up(self, value: Value) -> tuple[Instruction, Value] | None:
        """The operation as written and its one operand that is not uniform, if nothing else needs it."""
        if not isinstance(value, Instruction) or value.opcode not in _HOISTED_THROUGH:
            return None
        written = self.draft.written(value)
        varying = {v for v in value.operands if not self.knowledge.is_proved(v, self.block)}
        if not written or len(varying) != 1 or len(set(self.flow.users[value])) != 1:
            return None
        [operand] = varying
        return (written, operand) if self.draft.is_written(operand) else None

    def _is_cheap_to_read(self, value: Value) -> bool:
        fits = bits_of(value.type) <= max(32, bits_of(self.instruction.type))
        return fits and can_read(value.type, overloaded=self.draft.overloaded)

    def _deleting(self, dead: list[Instruction]) -> Iterator[Splice]:
        """Each uses the next. A number cannot be taken out, and then what it uses must stay too."""
        for instruction in dead:
            if is_numbered(instruction) or self.draft.mentions(instruction) > 2:
                return
            yield self.draft.text.deleting(instruction)

    def _all_lanes_come(self, loop: Loop) -> bool:
        """Whether no branch parts the lanes between the block above the loop and here."""
        above = self.flow.idom[loop.header]
        between = self.flow.order[self.flow.index[above] : self.flow.index[self.block]]
        proved = self.knowledge.proved
        return loop not in proved.split and not any(block.terminator in proved.divergent for block in between)

    def _is_inside(self, loop: Loop, value: Value) -> bool:
        return isinstance(value, Instruction) and bool(value.block and self.flow.contains(loop, value.block))

    def _is_proved(self, value: Value) -> bool:
        return self.draft.is_written(value) and self.knowledge.is_proved(value, self.block)

    def _reader(self, block: Block) -> Reader:
        if not calls(self.instruction, READ_LANE):
            return Reader(self.draft, self.written, block)
        lane = self.instruction.operands[-1]
        if isinstance(lane, Constant) and isinstance(lane.elements[0], int):
            return Reader(self.draft, self.written, block, str(lane.elements[0]))
        if not self.draft.is_written(lane):
            raise UnwritableError("the lane is not a plain value")
        return Reader(self.draft, self.written, block, name_of(lane))

    def _in_place(self, reader: Reader, description: str, operation: str) -> Change:
        splices = self.draft.text.before(self.written.span, reader.lines), self._becoming(operation)
        return reader.change(self.draft.edit(description, self.written), splices)

    def _alias(self, name: str) -> Splice:
        return self._becoming(f"bitcast {self.written.type} {name} to {self.written.type}")

    def _becoming(self, operation: str) -> Splice:
        return Splice(*self.draft.text.operation(self.written), operation)
