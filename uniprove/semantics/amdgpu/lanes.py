"""AMDGPU's lane reads and writes, votes and reductions."""

from __future__ import annotations

from functools import reduce

from uniprove.ir.launch import Launch
from uniprove.ir.model import Constant, Function, Instruction
from uniprove.semantics.cross_lane import FOLDS, any_poison, crossing, fetch, immediate, read
from uniprove.semantics.effects import NONE, Scope
from uniprove.semantics.floats import compare
from uniprove.semantics.geometry import Geometry, W
from uniprove.semantics.integers import COMPARISONS
from uniprove.semantics.operation import FIRST_OPERAND, Operation, Step, never
from uniprove.semantics.wave import Elements, Scalar, UnmodelledError, Wave, choose, either
from uniprove.terms.word import ones


def _read_first_lane(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    first = wave.first(wave.active)
    return [fetch(wave, element, first) for element in operands[0]]


def _read_lane(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    index = operands[1][0]
    lane = index.bits.low(wave.geometry.lane.width)
    first = wave.at(lane, wave.first(wave.active))
    return read(
        wave, operands[0], first, any_poison(wave, index), ~wave.at(wave.active, first) | ~wave.agrees(lane)
    )


def _write_lane(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    news, (index,), olds = operands
    own = wave.geometry.lane
    lane = index.bits.low(own.width)
    result = []
    for new, old in zip(news, olds, strict=True):
        # The new value is a scalar operand, so poison in any lane's copy may be the one that is written.
        bits, poison = choose(own.eq(lane), Scalar(new.bits, any_poison(wave, new)), old)
        written = Scalar(bits, either(poison, any_poison(wave, index)))
        # A value that differs by lane spoils only the lane that is written: hardware leaves the others alone.
        differs, key = ~wave.agrees(new.bits), [bits, own]
        written = wave.unspecified(written, differs, key, poison=False)
        result.append(wave.unspecified(written, ~wave.agrees(lane) | differs & own.eq(lane), key))
    return result


def _permute_halves(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    own = wave.geometry.lane
    if wave.geometry.size == 32:  # the instruction writes nothing, and `llc` reads the unwritten register
        return read(wave, operands[0], own, None, wave.constant(1, 1))
    return read(wave, operands[0], own ^ 32, None)


def row_source(lane: W, selectors: W, *, across: bool) -> W:
    chosen = (selectors >> ((lane & 15).zext(64) << 2)).low(4).zext(lane.width)
    return (lane ^ 16 * across) & ~15 | chosen


def _permute_rows(*, across: bool) -> Operation:
    """Each lane reads one of a row of 16: its own row, or the other of a pair."""

    def run(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
        olds, news, (low,), (high,) = operands[:4]
        fetches_inactive, zero_fill = map(immediate, operands[4:])
        own, selectors = wave.geometry.lane, high.bits.concat(low.bits)
        source = row_source(own, selectors, across=across)
        present, differ = wave.at(wave.active, source), ~wave.agrees(selectors)
        poison = either(any_poison(wave, low), any_poison(wave, high))
        found = read(wave, news, source, None, differ | ~present if fetches_inactive else differ, key=own)
        served = present | differ | fetches_inactive
        fillers = (Scalar(old.bits.like(0)) if zero_fill else old for old in olds)
        results = (choose(served, new, filler) for new, filler in zip(found, fillers, strict=True))
        return [Scalar(bits, either(spoilt, poison)) for bits, spoilt in results]

    return crossing(run, Scope.LANE)


def permute_source(geometry: Geometry[W], address: W) -> W:
    lane = address.extract(2, geometry.lane.width)
    return lane & 31 | geometry.lane & 32 if geometry.permutes_in_halves else lane


def _permute(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    (address,) = operands[0]
    return read(wave, operands[1], permute_source(wave.geometry, address.bits), address.poison)


def _permute_scope(instruction: Instruction, function: Function, launch: Launch) -> Scope:
    return Scope.LANE if 64 in launch.waves and launch.permutes_in_halves is not False else Scope.WAVE


def _shuffle(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    (index,) = operands[1]
    own = wave.geometry.lane
    lane = index.bits.low(own.width)
    # Where it is made of two permutes, each half of a wave64 gets other bits from an inactive lane.
    key = own.extract(5, 1).concat(lane) if wave.geometry.size == 64 else lane
    return read(wave, operands[0], lane, index.poison, key=key)


def _mask(wave: Wave[W], instruction: Instruction, vote: Scalar[W]) -> Elements[W]:
    if instruction.type.bits < wave.geometry.size:
        raise UnmodelledError(f"@{instruction.callee} on wave{wave.geometry.size}")
    return [Scalar(wave.ballot(wave.active & vote.bits).zext(instruction.type.bits), any_poison(wave, vote))]


def _ballot(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return _mask(wave, instruction, operands[0][0])


_ORDERED_AND_UNEQUAL = 6  # LLVM folds it as `one`, and compiles it as `une`, which holds for a NaN


def _has_no_predicate(call: Instruction) -> bool:
    """LLVM gives poison for a number that is no predicate of the operands' kind."""
    if len(call.operands) != 3 or not isinstance(number := call.operands[2], Constant):
        return True
    return number.elements[0] not in (range(16) if call.operands[0].type.kind == "float" else range(32, 42))


def _compare(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    (a,), (b,), predicate = operands[0], operands[1], immediate(operands[2])
    step, is_float = Step(wave, instruction, [a, b]), instruction.operands[0].type.kind == "float"
    if _has_no_predicate(instruction) or predicate == _ORDERED_AND_UNEQUAL:
        raise UnmodelledError(f"the predicate {predicate}")
    if is_float:
        vote = compare(step, predicate, a.bits, b.bits)
    else:
        vote = list(COMPARISONS.values())[predicate - 32](a.bits, b.bits)
    return _mask(wave, instruction, Scalar(vote, step.poison))


def _inverse_ballot(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    (mask,), own = operands[0], wave.geometry.lane
    if mask.bits.width != wave.geometry.size:
        raise UnmodelledError(f"@{instruction.callee} on wave{wave.geometry.size}")
    bit = Scalar(mask.bits.bit(own), any_poison(wave, mask))
    return [wave.unspecified(bit, ~wave.agrees(mask.bits), [mask.bits, own])]


def _count_below(*, high: bool) -> Operation:
    def run(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
        (mask,), (base,) = operands
        lane = wave.geometry.lane.zext(32)
        in_high_half, rank = lane.extract(5, 1), lane & 31
        covered = (
            in_high_half.choose(rank, rank.like(0)) if high else in_high_half.choose(rank.like(32), rank)
        )
        below = mask.bits & (rank.like(1) << covered) - 1
        count = covered if mask.bits.value == ones(32) else below.count_ones()
        return [Scalar(base.bits + count, either(mask.poison, base.poison))]

    return Operation(run, NONE, Scope.LANE, makes_poison=never)


def _reduced(wave: Wave[W], name: str, word: W, depth: int = 3) -> W:
    # Solvers cannot regroup a sum of 64 terms, so it is given in the forms that they would have to find.
    if name == "add" and word.upper == 1:
        return wave.ballot(wave.active & word.low(1)).count_ones().resize(word.width)
    if depth and name in ("add", "xor", "and", "or") and (parts := wave.operands_of(word, name)):
        left, right = (_reduced(wave, name, part, depth - 1) for part in parts)
        return left.binary(name, right)
    combine, neutral = FOLDS[name]
    active, lane = wave.active, wave.geometry.lane
    counted = active.choose(word, word.like(neutral(word.width)))
    first, agreed = wave.at(word, wave.first(active)), wave.agrees(word)
    count = wave.ballot(active).count_ones().resize(word.width)
    if_agreed = {"add": first * count, "xor": count.low(1).choose(first, first.like(0))}.get(name, first)
    if agreed.value:
        return if_agreed

    def definition() -> W:
        total: W = reduce(combine, (wave.at(counted, lane.like(n)) for n in range(wave.geometry.size)))
        return total

    def facts(result: W) -> list[W]:
        found = [(active & agreed).implies(result.eq(if_agreed))]
        if name not in ("add", "xor"):
            found.append(active.implies(combine(result, word).eq(result)))
        if name in ("min", "max", "umin", "umax"):
            holds_it = active & word.eq(result)
            found.append(active.implies(wave.at(holds_it, wave.first(holds_it))))
        return found

    return wave.summary(f"reduce.{name}", word, definition, facts)


def _reduction(name: str) -> Operation:
    def run(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
        if instruction.type.kind != "int" or name not in (*FOLDS, "sub"):
            raise UnmodelledError(f"@{instruction.callee}")
        (element,) = operands[0]
        bits = -_reduced(wave, "add", element.bits) if name == "sub" else _reduced(wave, name, element.bits)
        return [Scalar(bits, any_poison(wave, element))]

    return crossing(run, Scope.WAVE, never)


_AMD = "llvm.amdgcn"

READ_FIRST_LANE = crossing(_read_first_lane, Scope.WAVE, never)
READ_LANE = crossing(_read_lane, Scope.WAVE)
PERMUTE = crossing(_permute, _permute_scope, follows=FIRST_OPERAND)
SHUFFLE = crossing(_shuffle, _permute_scope, follows=slice(1, None))

OPERATIONS: dict[str, Operation] = {
    f"{_AMD}.readfirstlane": READ_FIRST_LANE,
    f"{_AMD}.readlane": READ_LANE,
    f"{_AMD}.writelane": crossing(_write_lane, Scope.LANE),
    f"{_AMD}.permlane64": crossing(_permute_halves, Scope.LANE),
    f"{_AMD}.permlane16": _permute_rows(across=False),
    f"{_AMD}.permlanex16": _permute_rows(across=True),
    f"{_AMD}.ds.bpermute": PERMUTE,
    f"{_AMD}.wave.shuffle": SHUFFLE,
    f"{_AMD}.ballot": crossing(_ballot, Scope.WAVE, never),
    f"{_AMD}.icmp": crossing(_compare, Scope.WAVE, _has_no_predicate),
    f"{_AMD}.fcmp": crossing(_compare, Scope.WAVE, _has_no_predicate),
    f"{_AMD}.inverse.ballot": crossing(_inverse_ballot, Scope.LANE),
    f"{_AMD}.mbcnt.lo": _count_below(high=False),
    f"{_AMD}.mbcnt.hi": _count_below(high=True),
    **{f"{_AMD}.wave.reduce.{name}": _reduction(name) for name in (*FOLDS, "sub")},
    **{f"{_AMD}.wave.reduce.{name}": _reduction(name) for name in ("fadd", "fsub", "fmin", "fmax")},
}

REDUCTIONS = tuple(row for name, row in OPERATIONS.items() if ".wave.reduce." in name)
