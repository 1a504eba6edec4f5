"""Rows that compute nothing: assumptions, tokens, lifetimes, fences, and what is not understood."""

from __future__ import annotations

from dataclasses import replace

from uniprove.ir.model import Constant, Instruction
from uniprove.semantics.effects import ANY, NONE, TRAPS, Effects, Scope, State, returning
from uniprove.semantics.geometry import W
from uniprove.semantics.operation import NO_OPERAND, Operation, effect, never, unmodelled
from uniprove.semantics.wave import FALSE_ASSUMPTION, POISON_ASSUMPTION, Elements, Wave


def _nothing(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    return []


def _assume(wave: Wave[W], instruction: Instruction, operands: list[Elements[W]]) -> Elements[W]:
    wave.must_be_defined(operands[0][0], POISON_ASSUMPTION)
    wave.undefined_if(~operands[0][0].bits, FALSE_ASSUMPTION)
    return []


def _opaque(effects: Effects) -> Operation:
    return Operation(unmodelled, effects, Scope.LANE, approximate=True)


def _token() -> Operation:
    effects = replace(NONE, reads=State.CHOICE, convergent=True)
    return Operation(_nothing, effects, Scope.BLOCK, NO_OPERAND, never)


def scalar_register() -> Operation:
    """A read of a register that a wave has one of."""
    effects = returning(reads=State.REGISTERS, writes=State.NOTHING, convergent=True, may_be_undefined=False)
    return Operation(unmodelled, effects, Scope.WAVE, NO_OPERAND, never, approximate=True)


def may_be_volatile(transfer: Instruction) -> bool:
    """The last operand of a `memcpy` or `memset` says so. Of an atomic one it is a size, and never zero."""
    return not any(isinstance(flag, Constant) and flag.elements == (0,) for flag in transfer.operands[-1:])


_IN_MEMORY = returning(reads=State.MEMORY, writes=State.MEMORY, convergent=False, may_be_undefined=True)
_SHARED = State.WORLD | State.ORDER
_ORDERS = returning(reads=_SHARED, writes=_SHARED, convergent=False, may_be_undefined=False)
_OF_ONE_LANE = ~(State.LANES | State.PARTNERS)

UNMODELLED = _opaque(ANY)
UNMODELLED_INTRINSIC = _opaque(replace(ANY, may_unwind=False))
CHANGES_LANES = _opaque(replace(ANY, writes=ANY.writes | State.LANES))
# Any function may stand behind a declaration, so what it is passed is behaviour in itself.
CONVERGENT_CALL = Operation(unmodelled, ANY, Scope.LANE)
PLAIN_CALL = Operation(
    unmodelled,
    replace(ANY, reads=ANY.reads & _OF_ONE_LANE, writes=ANY.writes & _OF_ONE_LANE, convergent=False),
    Scope.LANE,
)
MEMORY_COPY, MEMORY_SET = _opaque(_IN_MEMORY), _opaque(replace(_IN_MEMORY, reads=State.NOTHING))
VOLATILE_TRANSFERS = {
    row: _opaque(Effects.of_all([row.effects, _ORDERS])) for row in (MEMORY_COPY, MEMORY_SET)
}

ASSUME = Operation(_assume, TRAPS, Scope.BLOCK, makes_poison=never, traps_on_poison=(0,))
PHI = Operation(_nothing, NONE, Scope.BLOCK, makes_poison=never)  # control flow gives it its meaning
FENCE = Operation(effect, _ORDERS, Scope.LANE)
BARRIER = Operation(effect, replace(_ORDERS, convergent=True), Scope.LANE)
LIFETIME_START, LIFETIME_END = (Operation(effect, _IN_MEMORY, Scope.LANE, approximate=True) for _ in range(2))
TOKENS = ENTRY_TOKEN, LOOP_TOKEN, ANCHOR_TOKEN = _token(), _token(), _token()

OPERATIONS: dict[str, Operation] = {
    "phi": PHI,
    "fence": FENCE,
    "llvm.assume": ASSUME,
    "llvm.lifetime.start": LIFETIME_START,
    "llvm.lifetime.end": LIFETIME_END,
    "llvm.memcpy.*": MEMORY_COPY,
    "llvm.memmove.*": MEMORY_COPY,
    "llvm.memset.*": MEMORY_SET,
    "llvm.experimental.noalias.scope.decl": Operation(
        effect, replace(NONE, reads=State.REGISTERS, writes=State.REGISTERS), Scope.LANE, approximate=True
    ),
    "llvm.experimental.convergence.entry": ENTRY_TOKEN,
    "llvm.experimental.convergence.loop": LOOP_TOKEN,
    "llvm.experimental.convergence.anchor": ANCHOR_TOKEN,
}
