"""Changes the initialisers and the constness of global variables."""

from __future__ import annotations

import re
from random import Random

from uniprove.hunting.mutator.draft import Draft, Edit, matched


def _definition(draft: Draft, rng: Random) -> tuple[list[str], int]:
    found = draft.outside(r"@[\w.]+ = (?!external )[^\[]*\b(global|constant) ")
    return rng.choice(found) if found else ([""], 0)


def change_initialiser(draft: Draft, rng: Random) -> bool | None:
    lines, row = _definition(draft, rng)
    line = lines[row]
    if not (numbers := list(re.finditer(r"(?<=\bi32 )-?\d+", line))):
        return None
    number = rng.choice(numbers)
    value = rng.choice((int(number[0]) + 1, int(number[0]) + 1, 0, "poison"))
    lines[row] = f"{line[: number.start()]}{value}{line[number.end() :]}"
    return False


def zero_initialiser(draft: Draft, rng: Random) -> bool | None:
    lines, row = _definition(draft, rng)
    lines[row] = re.sub(r"(?<=\] )\[.*\]", "zeroinitializer", lines[row])
    return False


def toggle_constant(draft: Draft, rng: Random) -> bool | None:
    lines, row = _definition(draft, rng)
    other = {"global": "constant", "constant": "global"}
    lines[row] = re.sub(r"(?<= )(global|constant)(?= )", lambda kind: other[kind[0]], lines[row], count=1)
    return False


def fold_initialiser(draft: Draft, rng: Random) -> bool | None:
    """Takes a load of a global to give the first number of its initialiser."""
    if not (loads := draft.instructions(r"= load i32, ptr[^@%]*@[\w.]+(,|$)")):
        return None
    label, row, line = rng.choice(loads)
    name = matched(r"@[\w.]+", line)[0]
    for lines, at in draft.outside(rf"{re.escape(name)} = "):
        if first := re.search(r" (global|constant) (?:\[\d+ x i32\] \[)?i32 (-?\d+)", lines[at]):
            draft.blocks[label][row] = f"{line.split()[0]} = add i32 {first[2]}, 0"
            return first[1] == "constant" and not re.search(r"weak|linkonce|externally_init", lines[at])
    return None


EDITS: tuple[Edit, ...] = (
    change_initialiser,
    change_initialiser,
    zero_initialiser,
    toggle_constant,
    fold_initialiser,
)
