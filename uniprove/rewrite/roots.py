"""Puts `readfirstlane` on the few values from which LLVM then propagates uniformity."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from uniprove.ir.model import Block, Instruction, Value, name_of
from uniprove.ir.types import CONSTANT, GLOBAL
from uniprove.rewrite.changes import Change
from uniprove.rewrite.knowledge import Knowledge
from uniprove.rewrite.prospects import prospect
from uniprove.rewrite.reads import Reader, UnwritableError, read_result
from uniprove.semantics.launch_reads import WORK_ITEM_IDS
from uniprove.semantics.table import row_of

# Reading a pointer hides what it points into, and an i1 has to go through a vector register first. So the
# integers that these are made from are read: op(read(x)) is read(op(x)), even where x is not uniform.
_FROM_INTEGERS = ("getelementptr", "icmp")
_MAX_RECOMPUTED = 8


def root_changes(knowledge: Knowledge, *, shape_is_stated: bool, hopeful: bool) -> Iterator[Change]:
    """With `hopeful`, also for the roots that no other uniform value depends on."""
    draft, flow = knowledge.draft, knowledge.program.flow
    for root in sorted(knowledge.patched.roots, key=flow.position.__getitem__):
        if shape_is_stated and row_of(root) in WORK_ITEM_IDS and knowledge.program.follows(root) is not None:
            continue  # the shape makes it the constant 0
        with contextlib.suppress(UnwritableError):
            if _reads_operands(knowledge, root):
                change = _read_operands(knowledge, root)
            elif root.name and (hopeful or _feeds_uniform_work(knowledge, root)):
                change = read_result(draft, root)
            else:
                continue
            flags = tuple(draft.flags_upstream(root, knowledge.varies))
            yield replace(change, flags=flags, prospect=prospect(knowledge, root))


def _feeds_uniform_work(knowledge: Knowledge, root: Instruction) -> bool:
    users = knowledge.program.flow.users.get(root, ())
    return any(user not in knowledge.patched.divergent and user.opcode != "store" for user in users)


def _reads_operands(knowledge: Knowledge, root: Instruction) -> bool:
    assert root.block
    if root.opcode == "load":  # its address is uniform only under the guards above it
        if root.operands[0].type.space not in (GLOBAL, CONSTANT) or root.flags & {"volatile", "atomic"}:
            return False
    elif root.opcode not in (*_FROM_INTEGERS, "br", "switch"):
        return False
    varying = _varying(knowledge, root, root.block)
    return bool(varying) and all(map(knowledge.draft.is_written, varying))


def _varying(knowledge: Knowledge, user: Instruction, at: Block) -> list[Value]:
    return [operand for operand in dict.fromkeys(user.operands) if not knowledge.is_scalar(operand, at)]


def _read_operands(knowledge: Knowledge, root: Instruction) -> Change:
    draft, written, block = knowledge.draft, knowledge.draft.written(root), root.block
    assert written and block
    reader, read = Reader(draft, written, block), list[str]()

    def first_lanes(user: Instruction, depth: int) -> dict[str, str]:
        return {name_of(v): reader.define(first_lane(v, depth)) for v in _varying(knowledge, user, block)}

    def first_lane(value: Value, depth: int) -> str:
        if isinstance(value, Instruction) and value.opcode in _FROM_INTEGERS and depth < _MAX_RECOMPUTED:
            original = draft.written(value)
            if original and all(map(draft.is_written, _varying(knowledge, value, block))):
                return draft.text.copy_of(original, first_lanes(value, depth + 1))
        read.append(name_of(value))
        return reader.read(value.type, name_of(value))

    names = first_lanes(root, 0)
    subject = root.name or f"the branch that ends %{block.name}"
    description = f"readfirstlane on {' and '.join(dict.fromkeys(read or names))}, for {subject}"
    edit = draft.edit(description, written, root.type)
    splices = [draft.text.before(written.span, reader.lines), *draft.text.substituting(written, names)]
    return reader.change(edit, splices)
