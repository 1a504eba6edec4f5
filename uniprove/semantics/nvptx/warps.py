"""NVPTX's shuffles, votes, matches and reductions, as the PTX ISA defines them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any, Generic, NamedTuple

from uniprove import premises
from uniprove.ir.launch import Launch
from uniprove.ir.model import Function, Instruction
from uniprove.semantics.cross_lane import FOLDS, crossing, read
from uniprove.semantics.effects import Scope, State, returning
from uniprove.semantics.floats import under_fast_math
from uniprove.semantics.geometry import W
from uniprove.semantics.operation import EVERY_OPERAND, Operation, never
from uniprove.semantics.wave import Elements, Meeting, Scalar, UnmodelledError, Wave, either
from uniprove.terms.word import joined

_MEETS = returning(
    reads=State.LANES | State.PARTNERS, writes=State.PARTNERS, convergent=True, may_be_undefined=True
)


class Members(NamedTuple, Generic[W]):
    """Masks of the lanes that a `.sync` operation names."""

    named: W
    elsewhere: W  # those that are yet to meet it, at another instruction or with another mask


# Gives the result among the members that are here, and the mask of the lanes on which it depends. Any further
# words are those of a lane's own in which two lanes with equal masks must agree, to get the same result.
AmongMembers = Callable[[Wave[Any], Instruction, Members[Any], list[Elements[Any]]], tuple[Any, ...]]


def synchronising(among: AmongMembers, scope: Scope, *, mask: int) -> Operation:
    """A `.sync` operation, whose operand number `mask` names its members. They meet across branches."""

    def run(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
        members = _members(wave, operands[mask])
        result, inputs, *own = among(wave, instruction, members, operands[:mask] + operands[mask + 1 :])
        key = joined([*own, inputs, members.named])
        meeting = Meeting(members.elsewhere.ne(0), (members.elsewhere & inputs).ne(0), key)
        return under_fast_math(wave, instruction, wave.met(instruction, operands, meeting, result))

    return Operation(
        run, _MEETS, scope, slice(mask, mask + 1), traps_on_poison=(mask,), premise=premises.MEET_BEFORE_JOINS
    )


def _members(wave: Wave[W], operand: Elements[W]) -> Members[W]:
    if wave.geometry.size != 32:
        raise UnmodelledError("a warp of 64 lanes")
    (mask,), own = operand, wave.geometry.lane
    wave.must_be_defined(mask, "a member mask is poison")
    wave.undefined_if(~mask.bits.bit(own), "a lane is not in its own member mask")
    # A member that never entered is taken to have exited.
    away = mask.bits.like(0)
    if wave.active is not wave.entered:
        away = wave.ballot(wave.entered) & ~wave.ballot(wave.active)
    if mask.bits.value is None:
        for lane in map(own.like, range(32)):
            differs = wave.at(wave.active, lane) & wave.at(mask.bits, lane).ne(mask.bits)
            away |= differs.zext(32) << lane.zext(32)
    return Members(mask.bits, mask.bits & away)


def shuffle_source(mode: str, lane: W, b: W, c: W) -> tuple[W, W]:
    """The lane to read, and whether the one that is asked for is in range."""
    own = lane.zext(8)
    amount, clamp, segment = (word.zext(8) for word in (b.low(5), c.low(5), c.extract(8, 5)))
    bound = own & segment | clamp & ~segment
    wanted = {
        "up": own - amount,
        "down": own + amount,
        "bfly": own ^ amount,
        "idx": own & segment | amount & ~segment,
    }[mode]
    in_range = ~wanted.slt(bound) if mode == "up" else wanted.ule(bound)
    return in_range.choose(wanted, own).low(5), in_range


def _shuffle(mode: str) -> Operation:
    def among(
        wave: Wave[W], instruction: Instruction, members: Members[W], operands: list[Elements[W]]
    ) -> tuple[Elements[W], W]:
        values, (b,), (c,) = operands
        source, in_range = shuffle_source(mode, wave.geometry.lane, b.bits, c.bits)
        poison = either(b.poison, c.poison)
        comes = wave.at(wave.active, source) | members.elsewhere.bit(source)
        result = read(wave, values, source, poison, ~(comes & members.named.bit(source)))
        flag = [Scalar(in_range, poison)] if instruction.type.kind == "struct" else []
        return [*result, *flag], wave.constant(1, 32) << source.zext(32)

    return synchronising(among, Scope.LANE, mask=0)


def _vote(kind: str) -> Operation:
    def among(
        wave: Wave[W], instruction: Instruction, members: Members[W], operands: list[Elements[W]]
    ) -> tuple[Elements[W], W]:
        ((vote,),), named, present = operands, members.named, wave.ballot(wave.active)
        voters, ayes = named & present, named & wave.ballot(wave.active & vote.bits)
        outcome = {
            "ballot": ayes,
            "any": ayes.ne(0),
            "all": ayes.eq(voters),
            "uni": ayes.eq(0) | ayes.eq(voters),
        }[kind]
        return _of_all_members(wave, named, vote, [outcome]), named

    return synchronising(among, Scope.WAVE, mask=0)


def _of_all_members(wave: Wave[W], named: W, given: Scalar[W], outcomes: list[W], *own: W) -> Elements[W]:
    """Results that each member contributes to, from what those that are here have `given`."""
    poison = given.poison and (named & wave.ballot(wave.active & given.poison)).ne(0)
    some_absent, key = (named & ~wave.ballot(wave.active)).ne(0), joined([*own, named])
    return [wave.unspecified(Scalar(it, poison), some_absent, [it, key], poison=False) for it in outcomes]


def _in_each_lane(wave: Wave[W], word: W) -> list[W]:
    return [wave.at(word, wave.geometry.lane.like(lane)) for lane in range(32)]


def _match(kind: str) -> Operation:
    def among(
        wave: Wave[W], instruction: Instruction, members: Members[W], operands: list[Elements[W]]
    ) -> tuple[Elements[W], W, W]:
        ((given,),), named = operands, members.named
        voters = named & wave.ballot(wave.active)
        own = given.bits if kind == "any" else wave.at(given.bits, _lowest(voters))
        alike = voters & joined(other.eq(own) for other in _in_each_lane(wave, given.bits))
        agree = alike.eq(voters)
        outcomes = [alike] if kind == "any" else [agree.choose(voters, voters.like(0)), agree]
        key = own if kind == "any" else named
        return _of_all_members(wave, named, given, outcomes, key), named, key

    row = synchronising(among, Scope.WAVE, mask=0)
    return replace(row, follows=EVERY_OPERAND) if kind == "any" else row


def _reduction(name: str) -> Operation:
    def among(
        wave: Wave[W], instruction: Instruction, members: Members[W], operands: list[Elements[W]]
    ) -> tuple[Elements[W], W]:
        ((given,),), named, (combine, neutral) = operands, members.named, FOLDS[name]
        voters, nothing = named & wave.ballot(wave.active), given.bits.like(neutral(32))
        words = enumerate(_in_each_lane(wave, given.bits))
        total = reduce(combine, (voters.extract(lane, 1).choose(word, nothing) for lane, word in words))
        return _of_all_members(wave, named, given, [total]), named

    return synchronising(among, Scope.WAVE, mask=1)


def _lowest(mask: W) -> W:
    return (~mask & mask - 1).count_ones().low(5)


def _election() -> Operation:
    def among(
        wave: Wave[W], instruction: Instruction, members: Members[W], operands: list[Elements[W]]
    ) -> tuple[Elements[W], W]:
        # The manual says only that one mask always gives one leader. Hardware takes the lowest.
        voters = members.named & wave.ballot(wave.active)
        leader = wave.function("leader", 5, [voters], None if wave.exact else _lowest)
        return [Scalar(leader.zext(32)), Scalar(wave.constant(0, 1))], members.named

    row = synchronising(among, Scope.LANE, mask=0)

    def run(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
        leader, _ = row.run(wave, instruction, operands)  # it is the same for all, whoever else they meet
        return [leader, Scalar(leader.bits.eq(wave.geometry.lane.zext(32)), leader.poison)]

    return replace(row, run=run)


def _active_mask(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    together = wave.ballot(wave.active).resize(32)
    if wave.launch.independent_threads:  # lanes need not have rejoined: any set that holds the caller
        together &= wave.schedule() | wave.constant(1, 32) << wave.geometry.lane.zext(32)
    return [Scalar(together)]


def _active_mask_scope(instruction: Instruction, function: Function, launch: Launch) -> Scope:
    return Scope.LANE if launch.independent_threads else Scope.WAVE


OPERATIONS: dict[str, Operation] = {
    **{f"llvm.nvvm.shfl.sync.{mode}": _shuffle(mode) for mode in ("up", "down", "bfly", "idx")},
    **{f"llvm.nvvm.vote.{kind}.sync": _vote(kind) for kind in ("ballot", "any", "all", "uni")},
    **{f"llvm.nvvm.match.{kind}.sync": _match(kind) for kind in ("any", "all")},
    **{f"llvm.nvvm.redux.sync.{name}": _reduction(name) for name in FOLDS},
    "llvm.nvvm.elect.sync": _election(),
    "llvm.nvvm.activemask": replace(
        crossing(_active_mask, _active_mask_scope, never),
        # It sees which lanes happen to have arrived, and LLVM keeps two reads in order.
        effects=replace(_MEETS, reads=_MEETS.reads | State.CHOICE, may_be_undefined=False),
    ),
}
