"""AMDGPU's registers, images and buffers, barriers, and the intrinsics that change which lanes run."""

from __future__ import annotations

import re
from dataclasses import replace

from uniprove import premises
from uniprove.ir.launch import Launch
from uniprove.ir.model import Constant, Function, Instruction, Literal
from uniprove.semantics.cross_lane import crossing
from uniprove.semantics.effects import Scope, State, returning
from uniprove.semantics.geometry import W
from uniprove.semantics.markers import BARRIER, CHANGES_LANES, UNMODELLED_INTRINSIC, scalar_register
from uniprove.semantics.operation import Operation, effect, never
from uniprove.semantics.wave import Elements, Scalar, UnmodelledError, Wave

_SCALAR_NAME = re.compile(r'"(m0|s\d+|s\[\d+:\d+\]|(exec|vcc|flat_scratch)(_lo|_hi)?)"')


def _register_name(call: Instruction) -> str:
    names = (_SCALAR_NAME.search(name.text) for name in call.operands if isinstance(name, Literal))
    return next((match[1] for match in names if match), "")


def _read_exec(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    if instruction.type.bits != wave.geometry.size:
        raise UnmodelledError(f"a read of exec as {instruction.type} on wave{wave.geometry.size}")
    return [Scalar(wave.ballot(wave.active))]


_STEERS_THE_WAVE = returning(reads=State.WORLD, writes=State.WORLD, convergent=True, may_be_undefined=False)
READ_REGISTER = replace(scalar_register(), effects=replace(_STEERS_THE_WAVE, writes=State.NOTHING))
# It may read a clock, or what other waves change, so two readings may not be merged.
_READ_STATE = replace(scalar_register(), effects=_STEERS_THE_WAVE)
_READ_EXEC = crossing(_read_exec, Scope.WAVE, never)


def read_of_register(call: Instruction) -> Operation:
    """A vector register differs by lane. Only a convergent call is sure to read exec where it stands."""
    name = _register_name(call)
    if name == "exec" and "convergent" in call.attributes:
        return _READ_EXEC
    return READ_REGISTER if name else UNMODELLED_INTRINSIC


def _scalar_on_amd(instruction: Instruction, function: Function, launch: Launch) -> Scope:
    """An NVIDIA thread has clocks of its own."""
    return Scope.WAVE if launch.counts_work_items else Scope.LANE


def _read_resource(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return wave.outside(instruction, operands, effect=False)


def reads_into_memory(row: Operation, call: Instruction) -> bool:
    """The families of reads have members that return nothing and write instead, such as `.lds`."""
    return row.run is _read_resource and call.type.kind == "void"


def _leaves_channels_unwritten(call: Instruction) -> bool:
    """An image's channels come back packed, one for each bit of the first operand. A gather gives four."""
    if ".image." not in call.callee or ".gather4." in call.callee:
        return False
    mask, texel = call.operands[:1], call.type.members[0] if call.type.kind == "struct" else call.type
    channels = mask[0].elements[0] if mask and isinstance(mask[0], Constant) else None
    return not isinstance(channels, int) or (channels & 15).bit_count() < len(texel.leaves or ())


def _resource_scope(instruction: Instruction, function: Function, launch: Launch) -> Scope:
    policy = instruction.operands[-1] if instruction.operands else None
    if not isinstance(policy, Constant) or not isinstance(bits := policy.elements[0], int):
        return Scope.LANE
    volatile = bits >> 31
    # Without a level or gradient of its own, a lane depends on its neighbours. `.cd` takes one for a quad.
    filtered = re.match(r"llvm\.amdgcn\.image\.(sample|gather4)", instruction.callee)
    implicit = filtered and not re.search(r"\.(lz|l|d)\.", instruction.callee)
    return Scope.LANE if volatile or implicit or _leaves_channels_unwritten(instruction) else Scope.WAVE


def _resource(reads: State, *, convergent: bool) -> Operation:
    effects = returning(reads=reads, writes=State.NOTHING, convergent=convergent, may_be_undefined=False)
    return Operation(
        _read_resource, effects, _resource_scope, makes_poison=_leaves_channels_unwritten, approximate=True
    )


def _buffer_load(reads: State) -> Operation:
    return replace(_resource(reads, convergent=False), premise=premises.PLAIN_DESCRIPTORS)


def _each(names: str, operation: Operation) -> dict[str, Operation]:
    return {f"llvm.amdgcn.{name}": operation for name in names.split()}


_WRITES_AN_IMAGE = returning(
    reads=State.NOTHING, writes=State.WORLD, convergent=False, may_be_undefined=False
)

# These make inactive lanes compute, or stop active ones, so the control flow no longer tells which lanes run.

OPERATIONS: dict[str, Operation] = {
    "llvm.read_register": READ_REGISTER,
    "llvm.write_register": CHANGES_LANES,
    **_each("s.getpc lds.kernel.id cluster.id.* cluster.workgroup.*", scalar_register()),
    **_each(
        "s.getreg s.memtime s.memrealtime s.sendmsg.rtn s.get.waveid.in.workgroup pops.exiting.wave.id",
        _READ_STATE,
    ),
    **_each("s.get.barrier.state s.get.named.barrier.state", _READ_STATE),
    **_each("s.barrier.signal.isfirst", replace(_READ_STATE, effects=BARRIER.effects)),
    # Of an operand that differs by lane, these take one lane's, as `readlane` does of its index.
    **_each("s.wqm s.quadmask s.bitreplicate", scalar_register()),
    **{
        f"llvm.{name}": replace(_READ_STATE, scope=_scalar_on_amd)
        for name in ("readcyclecounter", "readsteadycounter", "get.rounding", "get.fpenv", "get.fpmode")
    },
    **_each("image.load.* image.getresinfo.* s.buffer.load.*", _resource(State.WORLD, convergent=False)),
    **_each(
        "raw.buffer.load.* raw.tbuffer.load struct.buffer.load.* struct.tbuffer.load",
        _buffer_load(State.WORLD),
    ),
    **_each(
        "raw.ptr.buffer.load.* raw.ptr.tbuffer.load struct.ptr.buffer.load.* struct.ptr.tbuffer.load",
        _buffer_load(State.MEMORY),
    ),
    **_each("image.sample.* image.gather4.*", _resource(State.WORLD | State.LANES, convergent=True)),
    **_each("image.store.*", Operation(effect, _WRITES_AN_IMAGE, Scope.LANE, approximate=True)),
    **_each("s.barrier wave.barrier s.barrier.signal s.barrier.wait", BARRIER),
    **_each(
        "s.sleep s.waitcnt s.setprio sched.barrier sched.group.barrier",
        Operation(effect, _STEERS_THE_WAVE, Scope.LANE),
    ),
    **_each(
        """set.inactive.chain.* strict.wqm wwm wqm.* softwqm init.whole.wave init.exec.* kill
        call.whole.wave.*""",
        CHANGES_LANES,
    ),
    **_each("wqm.vote", UNMODELLED_INTRINSIC),
}
