"""Changes the number and the order of loads, stores, atomics, calls and barriers."""

from __future__ import annotations

import re
from random import Random

from uniprove.hunting.mutator.draft import (
    ID_READ,
    Draft,
    Edit,
    Site,
    is_speculatable,
    matched,
    name_of,
    renamed,
    type_of,
)

_EFFECT = rf"^(\S+ = )?(tail )?(load|store|atomicrmw|cmpxchg|fence|call) (?!.*{ID_READ})"
_LOAD = re.compile(r"\S+ = load (\w+), (ptr[^,]*)")
_STORE = re.compile(r"store (\w+) (\S+), (ptr[^,]*)")


def _effect(draft: Draft, rng: Random) -> Site:
    sites = draft.instructions(_EFFECT)
    return rng.choice(sites) if sites else ("", 0, "")


def drop(draft: Draft, rng: Random) -> bool | None:
    label, row, line = _effect(draft, rng)
    if not line:
        return None
    used = draft.is_used(name_of(line))
    del draft.blocks[label][row]
    if used:
        draft.replace_uses(name_of(line), "0" if re.match(r"i\d", type_of(line)) else "zeroinitializer")
    return bool(_LOAD.match(line)) and not used


def duplicate(draft: Draft, rng: Random) -> bool | None:
    label, row, line = _effect(draft, rng)
    if not line:
        return None
    draft.blocks[label].insert(row + rng.randrange(2), renamed(line, f"%{draft.fresh('again')}"))
    return bool(_LOAD.match(line) or _STORE.match(line))


def swap(draft: Draft, rng: Random) -> bool | None:
    """Takes an effect above the one before it."""
    label, row, line = _effect(draft, rng)
    earlier = [
        n for at, n, other in draft.instructions() if at == label and n < row and not is_speculatable(other)
    ]
    if not earlier:
        return None
    lines = draft.blocks[label]
    other = lines.pop(earlier[-1])
    lines.insert(row, other)
    return bool(_LOAD.match(line) and _LOAD.match(other))


def forward(draft: Draft, rng: Random) -> bool | None:
    """Replaces a load by the value of an earlier access to its address, or a call by an earlier one."""
    sites = draft.instructions()
    pairs = [(a, b, value) for n, b in enumerate(sites) for a in sites[:n] if (value := _known(a[2], b[2]))]
    if not pairs:
        return None
    (first_label, first_row, first), (label, row, line), value = rng.choice(pairs)
    between = draft.blocks[label][first_row + 1 : row]
    del draft.blocks[label][row]
    draft.replace_uses(name_of(line), value)
    undisturbed = first_label == label and all(is_speculatable(each) or _LOAD.match(each) for each in between)
    return bool(_LOAD.match(line)) and undisturbed and "!" not in first


def _known(earlier: str, line: str) -> str | None:
    if not (name_of(line) and re.search(_EFFECT, line)):
        return None
    load, store = _LOAD.match(line), _STORE.match(earlier)
    if load and store and load.groups() == store.group(1, 3):
        return store[2]
    return name_of(earlier) if renamed(earlier, name_of(line)) == line else None


def store_back(draft: Draft, rng: Random) -> bool | None:
    """Stores what was just loaded, which changes no byte but needs the right to write."""
    if not (loads := draft.instructions(_LOAD)):
        return None
    label, row, line = rng.choice(loads)
    draft.blocks[label].insert(row + 1, f"store {type_of(line)} {name_of(line)}, {matched(_LOAD, line)[2]}")
    return False


def toggle_volatile(draft: Draft, rng: Random) -> bool | None:
    if not (sites := draft.instructions(r"^(store|\S+ = load) ")):
        return None
    label, row, line = rng.choice(sites)
    plain = line.replace(" volatile ", " ")
    draft.blocks[label][row] = (
        plain if plain != line else re.sub(r"(load|store) ", r"\1 volatile ", line, count=1)
    )
    return False


def change_operand(draft: Draft, rng: Random) -> bool | None:
    """Of a call, a store or an atomic, even one whose result is not used."""
    label, row, line = _effect(draft, rng)
    if not (line and (operands := list(re.finditer(r"\bi32 (%[\w.]+)", line)))):
        return None
    operand = rng.choice(operands)
    value = rng.choice(("0", "999", *re.findall(r"\bi32 [a-z ]*(%[\w.]+)", draft.header)))
    draft.blocks[label][row] = f"{line[: operand.start(1)]}{value}{line[operand.end(1) :]}"
    return False


EDITS: tuple[Edit, ...] = (
    *[drop, duplicate] * 2,
    *[swap, forward] * 6,
    store_back,
    toggle_volatile,
    change_operand,
)
