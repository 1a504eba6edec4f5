"""Edits of one instruction, or of an operator and the AMDGPU lane read that uses it."""

from __future__ import annotations

import re
from random import Random

from uniprove.hunting.mutator.draft import Draft, Edit, matched

_BINARY = r"(?:add|sub|mul|and|or|xor|shl|lshr|ashr|[us]div|[us]rem)(?: nuw| nsw| exact| disjoint)*"


def _substitution(name: str, pattern: str, *replacements: str, refines: bool = False) -> Edit:
    def edit(draft: Draft, rng: Random) -> bool | None:
        blocks = draft.blocks.values()
        sites = [
            (lines, row) for lines in blocks for row, line in enumerate(lines) if re.search(pattern, line)
        ]
        if not sites:
            return None
        lines, row = rng.choice(sites)
        lines[row] = re.sub(pattern, rng.choice(replacements), lines[row], count=1)
        return refines

    edit.__name__ = name
    return edit


def hoist_through_operator(draft: Draft, rng: Random) -> bool | None:
    pattern = r"(\S+) = (call i32 @llvm.amdgcn.(?!update|ds)[\w.]+\(i32 )(%[\w.]+)(.*)"
    if not (calls := draft.instructions(pattern)):
        return None
    label, row, line = rng.choice(calls)
    name, start, operand, end = matched(pattern, line).groups()
    if not (operator := re.search(rf"{re.escape(operand)} = ({_BINARY}) i32 (\S+), (\S+)", draft.text())):
        return None
    operands, side, moved = [operator[2], operator[3]], rng.randrange(2), f"%{draft.fresh('moved')}"
    call = f"{moved} = {start}{operands[side]}{end}"
    operands[side] = moved
    draft.blocks[label][row : row + 1] = [call, f"{name} = {operator[1]} i32 {', '.join(operands)}"]
    return False


def move_to_another_block(draft: Draft, rng: Random) -> bool | None:
    """Takes a cross-lane operation or a division to the end of any block, where other lanes run."""
    if not (sites := draft.instructions(r"amdgcn\.(read|ballot|wave\.|update|ds|perm)|div ")):
        return None
    label, row, line = rng.choice(sites)
    del draft.blocks[label][row]
    rng.choice(list(draft.blocks.values())).insert(-1, line)
    return False


EDITS: tuple[Edit, ...] = (
    *[hoist_through_operator, move_to_another_block] * 3,
    _substitution("ballot_to_sext", r"call i64 @llvm.amdgcn.ballot.i64\((.*)\)", r"sext \1 to i64"),
    _substitution("add_flag", r"= (add|sub|mul|shl) i32", r"= \1 nsw i32", r"= \1 nuw i32"),
    _substitution("drop_flag", r" (nuw|nsw|exact|disjoint|samesign)\b", "", refines=True),
    _substitution("drop_freeze", r"freeze (i32 \S+)", r"add \1, 0"),
    _substitution("swap_operands", rf"= ({_BINARY}|icmp \w+) i32 (\S+), (\S+)", r"= \1 i32 \3, \2"),
    _substitution(
        "change_opcode", r"= (lshr|ashr|udiv|sdiv) (exact )?", "= lshr ", "= ashr ", "= udiv ", "= sdiv "
    ),
    _substitution("drop_select", r"select i1 \S+, (i32 \S+), .*", r"add \1, 0"),
    _substitution("change_incoming", r"\[ (poison|undef|\d+),", "[ 0,", "[ poison,"),
    _substitution("change_flag_operand", r"i1 (true|false)\)", "i1 true)", "i1 false)"),
    _substitution(
        "change_constant", r"(?<=, )(i32 )?(\d+)(\)?)$", r"\g<1>0\3", r"\g<1>1\3", r"\g<1>5\3", r"\g<1>32\3"
    ),
)
