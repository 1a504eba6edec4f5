"""Reshapes control flow, and moves instructions between blocks."""

from __future__ import annotations

import re
from random import Random
from typing import NamedTuple

from uniprove.hunting.mutator.draft import (
    Draft,
    Edit,
    is_phi,
    is_speculatable,
    name_of,
    renamed,
    type_of,
)

_BRANCH = re.compile(r"br i1 (\S+), label %([\w.]+), label %([\w.]+)")
_EDGE = re.compile(r"\[ *([^,\]]+), %([\w.]+) *\]")


class _Diamond(NamedTuple):
    head: str
    condition: str
    last: tuple[str, ...]  # the block before the join, if the condition holds and if not: an arm or the head
    join: str

    @property
    def arms(self) -> list[str]:
        return [label for label in self.last if label != self.head]


def _branch(draft: Draft, rng: Random) -> tuple[str, ...] | None:
    """The label, condition and two successors of a conditional branch, or `None`."""
    found = [
        (label, *at.groups()) for label, lines in draft.blocks.items() if (at := _BRANCH.match(lines[-1]))
    ]
    found = [each for each in found if each[2] != each[3]]
    return rng.choice(found) if found else None


def _diamond(draft: Draft, rng: Random) -> _Diamond | None:
    if not (branch := _branch(draft, rng)):
        return None
    head, condition, *targets = branch
    is_arm = [draft.predecessors(each) == [head] and len(draft.successors(each)) == 1 for each in targets]
    joins = {draft.successors(each)[0] if arm else each for each, arm in zip(targets, is_arm, strict=True)}
    last = tuple(each if arm else head for each, arm in zip(targets, is_arm, strict=True))
    if len(joins) > 1 or set(draft.predecessors(join := joins.pop())) != set(last):
        return None
    diamond = _Diamond(head, condition, last, join)
    return None if any(map(draft.phi_count, diamond.arms)) else diamond


def _copy(draft: Draft, line: str) -> str:
    return renamed(line, f"%{draft.fresh('copy')}")


def _may_regroup(draft: Draft, line: str) -> bool:
    """Whether it is all one which other lanes run it at the same time."""
    return not draft.is_convergent(line) and not re.search(r"\b(atomic\w*|cmpxchg|volatile|alloca) ", line)


def flip_branch(draft: Draft, rng: Random) -> bool | None:
    if not (branch := _branch(draft, rng)):
        return None
    label, condition, yes, no = branch
    lines, negated = draft.blocks[label], rng.random() < 0.8
    if negated:
        lines.insert(-1, f"%{(name := draft.fresh('not'))} = xor i1 {condition}, true")
        condition = f"%{name}"
    lines[-1] = f"br i1 {condition}, label %{no}, label %{yes}"
    return negated


def split_block(draft: Draft, rng: Random) -> bool | None:
    label, tail = rng.choice(list(draft.blocks)), draft.fresh("split")
    lines = draft.blocks[label]
    row = rng.randrange(draft.phi_count(label), len(lines))
    draft.blocks[label], draft.blocks[tail] = [*lines[:row], f"br label %{tail}"], lines[row:]
    draft.redirect_phis(label, tail)
    return True


def merge_blocks(draft: Draft, rng: Random) -> bool | None:
    label = rng.choice(list(draft.blocks))
    match draft.successors(label):
        case [tail] if draft.predecessors(tail) == [label] and not draft.phi_count(tail):
            draft.blocks[label][-1:] = draft.blocks.pop(tail)
            draft.redirect_phis(tail, label)
            return True
    return None


def hoist(draft: Draft, rng: Random) -> bool | None:
    if not (sites := draft.instructions()):
        return None
    label, row, line = rng.choice(sites)
    if not (earlier := [each for each in draft.predecessors(label) if each != label]):
        return None
    del draft.blocks[label][row]
    draft.blocks[rng.choice(earlier)].insert(-1, line)
    return is_speculatable(line) and len(draft.predecessors(label)) == 1


def sink(draft: Draft, rng: Random) -> bool | None:
    if not (sites := draft.instructions()):
        return None
    label, row, line = rng.choice(sites)
    if not (later := [each for each in draft.successors(label) if each != label]):
        return None
    target = rng.choice(later)
    del draft.blocks[label][row]
    draft.blocks[target].insert(draft.phi_count(target), line)
    return is_speculatable(line) and draft.predecessors(target) == [label]


def move_across_branch(draft: Draft, rng: Random) -> bool | None:
    """From just before a branch to just after its join, or back: the same lanes run it, at another time."""
    if not (diamond := _diamond(draft, rng)):
        return None
    head, join, first = draft.blocks[diamond.head], draft.blocks[diamond.join], draft.phi_count(diamond.join)
    passed = [line for arm in diamond.arms for line in draft.blocks[arm][:-1]]
    if rng.random() < 0.5:
        rows = [row for row, line in enumerate(head[:-1]) if not (is_phi(line) or is_speculatable(line))]
        if not rows:
            return None
        line = head.pop(rows[-1])
        join.insert(first, line)
    elif first < len(join) - 1:
        line = join.pop(first)
        head.insert(-1, line)
    else:
        return None
    commutes = all(is_speculatable(other) or other == line for other in passed)
    return is_speculatable(line) or (commutes and _may_regroup(draft, line))


def duplicate_into_arms(draft: Draft, rng: Random) -> bool | None:
    """The last effect before a branch, or the first after its join, goes into each arm."""
    if not (diamond := _diamond(draft, rng)) or len(diamond.arms) < 2:
        return None
    from_head = rng.random() < 0.5
    label = diamond.head if from_head else diamond.join
    rows = [row for at, row, line in draft.instructions() if at == label and not is_speculatable(line)]
    if not rows:
        return None
    line = draft.blocks[label].pop(rows[-1 if from_head else 0])
    copies = {arm: _copy(draft, line) for arm in diamond.arms}
    for arm, copy in copies.items():
        draft.blocks[arm].insert(0 if from_head else -1, copy)
    if draft.is_used(name_of(line)):
        edges = ", ".join(f"[ {name_of(copy)}, %{arm} ]" for arm, copy in copies.items())
        draft.blocks[diamond.join].insert(0, f"{name_of(line)} = phi {type_of(line)} {edges}")
    return _may_regroup(draft, line)


def merge_from_arms(draft: Draft, rng: Random) -> bool | None:
    """Like instructions that begin or end both arms become one."""
    if not (diamond := _diamond(draft, rng)) or len(diamond.arms) < 2:
        return None
    arms, row = [draft.blocks[arm] for arm in diamond.arms], rng.choice((0, -2))
    if min(map(len, arms)) < 2:
        return None
    kept, other = (arm.pop(row) for arm in arms)
    if renamed(kept, "%x") != renamed(other, "%x"):
        return None
    if name_of(other):
        draft.replace_uses(name_of(other), name_of(kept))
    if row:
        draft.blocks[diamond.join].insert(draft.phi_count(diamond.join), kept)
    else:
        draft.blocks[diamond.head].insert(-1, kept)
    return _may_regroup(draft, kept)


def branch_to_select(draft: Draft, rng: Random) -> bool | None:
    if not (diamond := _diamond(draft, rng)):
        return None
    speculated = [line for arm in diamond.arms for line in draft.blocks.pop(arm)[:-1]]
    draft.blocks[diamond.head][-1:] = [*speculated, f"br label %{diamond.join}"]
    join = draft.blocks[diamond.join]
    for row, phi in enumerate(join[: draft.phi_count(diamond.join)]):
        values = {label: value for value, label in _EDGE.findall(phi)}
        choices = ", ".join(f"{type_of(phi)} {values[label]}" for label in diamond.last)
        join[row] = f"{name_of(phi)} = select i1 {diamond.condition}, {choices}"
    return all(map(is_speculatable, speculated))


def select_to_branch(draft: Draft, rng: Random) -> bool | None:
    if not (selects := draft.instructions(r"= select i1 \S+, i\d+ \S+, i\d+ \S+$")):
        return None
    label, row, line = rng.choice(selects)
    name, _, _, _, condition, type_, yes, _, no = line.replace(",", "").split()
    lines, arm, join = draft.blocks[label], draft.fresh("arm"), draft.fresh("join")
    draft.blocks[label], frozen = lines[:row], rng.random() < 0.6
    if frozen:  # a branch on poison is undefined, and a select is not
        draft.blocks[label].append(f"%{join}.if = freeze i1 {condition}")
        condition = f"%{join}.if"
    draft.blocks[label].append(f"br i1 {condition}, label %{arm}, label %{join}")
    draft.blocks[arm] = [f"br label %{join}"]
    draft.blocks[join] = [f"{name} = phi {type_} [ {yes}, %{arm} ], [ {no}, %{label} ]", *lines[row + 1 :]]
    draft.redirect_phis(label, join)
    return frozen


def change_bound(draft: Draft, rng: Random) -> bool | None:
    """Of a comparison that decides a branch, such as a loop's."""
    branch = _branch(draft, rng)
    if not (branch and (sites := draft.instructions(rf"^{re.escape(branch[1])} = icmp ult i32 \S+, \S+$"))):
        return None
    [(label, row, line)] = sites
    start, _, bound = line.rpartition(" ")
    choices = [(line.replace(" ult ", f" {predicate} "), False) for predicate in ("ne", "ule", "slt")]
    if bound.isdigit() and int(bound):
        choices += [(f"{start} {int(bound) + step}", False) for step in (-1, 1)]
        choices += [(f"{start.replace(' ult ', ' ule ')} {int(bound) - 1}", True)] * 2
    draft.blocks[label][row], refines = rng.choice(choices)
    return refines


# Those that seldom apply are tried more often.
EDITS: tuple[Edit, ...] = (
    *(flip_branch, split_block, change_bound),
    *[merge_blocks, hoist, sink, select_to_branch, branch_to_select] * 2,
    *[move_across_branch, duplicate_into_arms, merge_from_arms] * 6,
)
