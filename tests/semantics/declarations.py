"""Holds what a row declares against what it computes."""

import re
from dataclasses import replace

import numpy as np
from semantics.spy import BLOCKS, WAVES, Gpu, Spy

from uniprove.ir.model import Argument, Constant, Instruction
from uniprove.semantics.effects import Scope, State
from uniprove.semantics.program import constant_value
from uniprove.semantics.table import operation_of
from uniprove.semantics.wave import Scalar, UnmodelledError
from uniprove.terms.arrays import Array, constant

AMD = (Gpu("gfx90a", 64), Gpu("gfx1100", 64, permutes_in_halves=True), Gpu("gfx1250", 32))
NVIDIA = (Gpu("sm_60", 32), Gpu("sm_80", 32))

NEVER_RUNS = "its meaning covers this example on no GPU"

# PTX names every instruction that takes a member mask so. A block's barrier takes none.
_TAKES_MEMBERS = re.compile(r"llvm\.nvvm\.(?!barrier|bar\.sync).*\.sync\b")
_OUTSIDE = State.MEMORY | State.REGISTERS | State.WORLD | State.ORDER

# For each thing that a row may ask of its wave: what it must then declare, and the test of that.
_NEEDS = {
    "lanes": ("read LANES and be convergent", lambda e: State.LANES in e.reads and e.convergent),
    "partners": ("read and write PARTNERS", lambda e: State.PARTNERS in e.reads & e.writes),
    "choice": ("read CHOICE", lambda e: State.CHOICE in e.reads),
    "undefined": ("be may_be_undefined", lambda e: e.may_be_undefined),
    "load": ("read MEMORY", lambda e: State.MEMORY in e.reads),
    "store": ("write MEMORY", lambda e: State.MEMORY in e.writes),
    "outside": ("read something outside the wave", lambda e: e.reads & _OUTSIDE),
    "effect": ("write something outside the wave", lambda e: e.writes & _OUTSIDE),
    "unmodelled": ("not be pure", lambda e: not e.pure),
}


def faults(example):
    """Each declaration of the example's row that is false."""
    found, ran = set(), False
    for gpu in _gpus(example.name):
        try:
            found.update(_Trials(example, gpu).faults())
            ran = True
        except UnmodelledError:
            continue
    return sorted(found) if ran else [NEVER_RUNS]


def _gpus(name):
    if name in ("addrspacecast", "alloca"):
        return AMD + NVIDIA
    return NVIDIA if name.startswith("llvm.nvvm") else AMD if name.startswith("llvm.amdgcn") else AMD[:1]


def _word(spy, name, width, scope):
    """Some blocks get small numbers or extremes. Inactive lanes hold anything."""
    word = spy.noise(name, width, scope)
    kind = spy.noise(f"{name} kind", 2, Scope.BLOCK)
    extreme = word.low(1).choose(word.like(1 << (width - 1)), word.like(0))
    word = kind.ult(2).choose(kind.eq(0).choose(word, word & 31), kind.eq(2).choose(extreme, word.like(-1)))
    return Array(spy.running, 1).choose(word, spy.noise(f"{name} stale", width, Scope.LANE))


class _Trials:
    def __init__(self, example, gpu):
        self.gpu, self.instruction = gpu, example.instruction
        self.row = operation_of(self.instruction)
        function = replace(example.function, attributes={"target-cpu": gpu.cpu})
        self.scope = self.row.scope_in(self.instruction, function, gpu.launch)
        self.asked = set()

    def faults(self):
        for exact in (False, True):
            yield from self._of_results(exact)
            yield from self._of_poison_operands(exact)
        yield from self._of_members()
        effects = self.row.effects
        for asked in self.asked & _NEEDS.keys():
            declaration, holds = _NEEDS[asked]
            if not holds(effects):
                yield f"it must {declaration}"
        if "one wave" in self.asked and self.scope is not Scope.WAVE and not effects.convergent:
            yield "it uses what belongs to one wave"

    def _run(self, *, exact, shared=Scope.LANE, poisoned=None):
        """The operands that it follows are the same throughout `shared`."""
        spy, operands = Spy(self.gpu, exact=exact), []
        followed = self.instruction.operands[self.row.follows]
        for position, value in enumerate(self.instruction.operands):
            if isinstance(value, Argument):
                scope = shared if value in followed else Scope.LANE
                leaves = enumerate(value.type.leaves)
                elements = [Scalar(_word(spy, f"{value.name} {n}", leaf.bits, scope)) for n, leaf in leaves]
            else:
                elements = constant_value(spy, value) if isinstance(value, Constant | Instruction) else []
            operands.append([Scalar(e.bits, constant(1, 1)) if position == poisoned else e for e in elements])
        spy.asked.clear()
        with np.errstate(divide="ignore"):
            result = self.row.run(spy, self.instruction, operands)
        self.asked |= spy.asked
        return spy, result, spy.running & ~spy.undefined[:, None]

    def _of_results(self, exact):
        # With flags, and from calls and memory, the exact prover expects poison whatever the row says.
        expected = exact and (self.instruction.flags or self.instruction.opcode in ("call", "load", "copy"))
        for scope in Scope:
            if scope > self.scope:
                break
            spy, result, counted = self._run(exact=exact, shared=scope)
            if scope is self.scope > Scope.LANE and not counted.any():
                yield "no wave is defined, so its scope is not tried"
            for bits, poison in result:
                spoilt = spy.everywhere(poison or constant(0, 1))
                if (spoilt & counted).any() and not (expected or self.row.makes_poison(self.instruction)):
                    yield "it makes poison"
                if scope > Scope.LANE and (
                    _differs(spoilt, counted, scope)
                    or _differs(spy.everywhere(bits), counted & ~spoilt, scope)
                ):
                    yield f"it differs within a {scope.name.lower()}"

    def _of_poison_operands(self, exact):
        for position, value in enumerate(self.instruction.operands):
            if isinstance(value, Constant):
                continue
            spy, result, counted = self._run(exact=exact, poisoned=position)
            if exact and position in self.row.traps_on_poison and not self._traps(position):
                yield f"it does not trap on poison in operand {position}"
            spoilt = (spy.everywhere(poison or constant(0, 1))[counted].all() for _, poison in result)
            if self.row.spreads_poison and not all(spoilt):
                yield f"it does not spread poison from operand {position}"

    def _traps(self, position):
        """Shared operands leave some waves defined but for the poison."""
        return self._run(exact=True, shared=Scope.WAVE, poisoned=position)[0].undefined.all()

    def _of_members(self):
        names = [value.name if isinstance(value, Argument) else "" for value in self.instruction.operands]
        if "%members" not in names:
            if _TAKES_MEMBERS.match(self.instruction.callee):
                yield "its example must name its member mask"
        elif self.instruction.type.kind == "void" and "effect" in self.asked:
            return  # it passes nothing to its members, and every use of it is compared
        elif "partners" not in self.asked:
            yield "it takes a member mask, so it must be made by `synchronising`"
        elif self.row.traps_on_poison != (names.index("%members"),):
            yield "it takes another operand for its member mask"


def _differs(data, counted, scope):
    groups = BLOCKS * WAVES if scope is Scope.WAVE else BLOCKS
    data, counted = data.reshape(groups, -1), counted.reshape(groups, -1)
    first = data[np.arange(groups), counted.argmax(axis=1)][:, None]
    return ((data != first) & counted).any()
