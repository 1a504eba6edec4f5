"""The operations that only lifted machine IR has. An instruction's `predicate` tells those of a row apart."""

from __future__ import annotations

from dataclasses import replace

from uniprove import premises
from uniprove.ir.model import Instruction
from uniprove.semantics.cross_lane import crossing
from uniprove.semantics.effects import NONE, Scope, State, returning
from uniprove.semantics.geometry import W
from uniprove.semantics.launch_reads import launch_bytes
from uniprove.semantics.machine.floats import computation
from uniprove.semantics.markers import BARRIER, UNMODELLED_INTRINSIC
from uniprove.semantics.operation import Operation, effect, lanewise, never
from uniprove.semantics.wave import Elements, Scalar, Wave


def _function(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    words = [element.bits for (element,) in operands]
    compute = computation(instruction.predicate, exact=wave.exact)
    return [Scalar(wave.function(instruction.predicate, instruction.type.bits, words, compute))]


def _unknown_in_each_lane(
    wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]
) -> Elements[W]:
    return _function(wave, instruction, [[Scalar(wave.geometry.lane)]])


def _across_lanes(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return [Scalar(wave.unknown(instruction.type.bits, wave.geometry.lane).bits)]


def _unsettled(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return [Scalar(wave.unknown(instruction.type.bits, wave.constant(0, 1)).bits)]


def _stale(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return [Scalar(wave.shared(instruction.predicate, instruction.type.bits))]


def _launch(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return [Scalar(launch_bytes(wave, instruction.predicate, instruction.indices[0], 4))]


def _tuple(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return [element for (element,) in operands]


def _texel(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return [Scalar(bits) for bits, _ in wave.outside(instruction, operands, effect=False)]


def _image_read(reads: State, scope: Scope) -> Operation:
    effects = returning(
        reads=reads, writes=State.NOTHING, convergent=State.LANES in reads, may_be_undefined=False
    )
    return Operation(_texel, effects, scope, makes_poison=never, approximate=True)


_WRITES = returning(reads=State.NOTHING, writes=State.WORLD, convergent=False, may_be_undefined=False)

OPERATIONS: dict[str, Operation] = {
    # An unknown function of one lane's operands or, with none, a constant such as a global's address.
    "machine.function": Operation(_function, NONE, Scope.WAVE, makes_poison=never),
    "machine.undefined.scalar": Operation(
        _function, NONE, Scope.WAVE, makes_poison=never, premise=premises.STEADY_UNDEFINED
    ),
    "machine.undefined.vector": Operation(
        _unknown_in_each_lane, NONE, Scope.LANE, makes_poison=never, premise=premises.STEADY_UNDEFINED
    ),
    # What a register holds in a lane that has never run. Any bits are possible, so a run may choose them.
    "machine.stale": Operation(
        _stale, NONE, Scope.WAVE, makes_poison=never, premise=premises.STEADY_UNDEFINED
    ),
    # An unknown function of the active lanes' operands.
    "machine.crossing": crossing(_across_lanes, Scope.LANE, never),
    # A scalar that depends on whether the wave skips code that no lane runs.
    "machine.unsettled": replace(crossing(_unsettled, Scope.WAVE, never), approximate=True),
    "machine.launch": Operation(_launch, NONE, Scope.BLOCK, makes_poison=never),
    "machine.bit": replace(lanewise(lambda step, mask: mask.bit(step.wave.geometry.lane)), scope=Scope.LANE),
    "machine.concat": lanewise(lambda step, high, low: high.concat(low)),
    "machine.high": lanewise(lambda step, pair: pair.extract(32, 32)),
    "machine.tuple": Operation(_tuple, NONE, Scope.BLOCK, makes_poison=never),
    "machine.image.load": _image_read(State.WORLD, Scope.WAVE),
    "machine.image.sample": _image_read(State.WORLD | State.LANES, Scope.LANE),
    "machine.image.store": Operation(effect, _WRITES, Scope.LANE, approximate=True),
    # Its operands are seen from outside, as those of a return are.
    "machine.output": replace(BARRIER),
    "machine.effect": replace(UNMODELLED_INTRINSIC),
}
