"""NVPTX's shuffles and votes, as the PTX ISA defines them."""

from __future__ import annotations

from functools import reduce

from uniprove.ir.model import Instruction
from uniprove.semantics.cross_lane import any_poison, crossing, read
from uniprove.semantics.geometry import W
from uniprove.semantics.operation import Operation, always_uniform, never, per_lane
from uniprove.semantics.wave import Elements, Scalar, UnmodelledError, Wave, either


def _members(wave: Wave[W], operand: Elements[W]) -> W:
    if wave.geometry.size != 32:
        raise UnmodelledError("a warp of 64 lanes")
    (mask,) = operand
    wave.must_be_defined(mask, "a member mask is poison")
    wave.undefined_if(~mask.bits.bit(wave.geometry.lane), "a lane is not in its own member mask")
    return mask.bits


def _shuffle(mode: str) -> Operation:
    def run(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
        members, (b,), (c,) = _members(wave, operands[0]), operands[2], operands[3]
        own = wave.geometry.lane.zext(8)
        amount, clamp, segment = (
            word.zext(8) for word in (b.bits.low(5), c.bits.low(5), c.bits.extract(8, 5))
        )
        bound = own & segment | clamp & ~segment
        wanted = {
            "up": own - amount,
            "down": own + amount,
            "bfly": own ^ amount,
            "idx": own & segment | amount & ~segment,
        }[mode]
        in_range = ~wanted.slt(bound) if mode == "up" else wanted.ule(bound)
        source = in_range.choose(wanted, own).low(5)
        poison = reduce(either, [b.poison, c.poison, operands[0][0].poison])
        result = read(wave, operands[1], source, poison, ~members.bit(source))
        return [*result, Scalar(in_range, poison)] if instruction.type.kind == "struct" else result

    return crossing(run, per_lane)


def _vote(kind: str) -> Operation:
    def run(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
        members, (vote,) = _members(wave, operands[0]), operands[1]
        present = wave.ballot(wave.active)
        voters, ayes = members & present, members & wave.ballot(wave.active & vote.bits)
        outcome = {
            "ballot": ayes,
            "any": ayes.ne(0),
            "all": ayes.eq(voters),
            "uni": ayes.eq(0) | ayes.eq(voters),
        }[kind]
        spoilt = vote.poison and (members & wave.ballot(wave.active & vote.poison)).ne(0)
        result = Scalar(outcome, either(spoilt, any_poison(wave, operands[0][0])))
        # A member that never entered is taken to have exited. One that did may vote from another branch.
        result = wave.unspecified(result, (members & ~present).ne(0), [outcome, members], poison=False)
        elsewhere = members & wave.ballot(wave.entered) & ~present
        return [wave.unknown_if(elsewhere.ne(0), result, members)]

    return crossing(run, lambda instruction, *_: instruction.operands[:1])


def is_vote(instruction: Instruction) -> bool:
    """Lanes on other branches may see its operand, so it matters even where its result does not."""
    return instruction.callee.startswith("llvm.nvvm.vote.")


def _active_mask(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return [Scalar(wave.ballot(wave.active).resize(32))]


OPERATIONS: dict[str, Operation] = {
    **{f"llvm.nvvm.shfl.sync.{mode}": _shuffle(mode) for mode in ("up", "down", "bfly", "idx")},
    **{f"llvm.nvvm.vote.{kind}.sync": _vote(kind) for kind in ("ballot", "any", "all", "uni")},
    "llvm.nvvm.activemask": crossing(_active_mask, always_uniform, never),
}
