"""Brings a function into the form that the analyses expect."""

from __future__ import annotations

from collections.abc import Container

from uniprove.errors import InputError
from uniprove.ir.flow import Flow, IrreducibleError
from uniprove.ir.graph import reachable
from uniprove.ir.model import Block, Function, Instruction, Module, Value, name_of
from uniprove.semantics.whole_wave import WholeWave
from uniprove.transforms.editing import copy_function
from uniprove.transforms.inline import can_inline, inline_calls
from uniprove.transforms.irreducible import Dispatched, make_reducible, no_cycle
from uniprove.transforms.promote import find_variables, promote
from uniprove.transforms.saved_masks import lower_saved_masks, saves_masks

MAX_INLINED_SIZE = 150  # instructions that do something, once the callee itself is prepared
MAX_INLINING_DEPTH = 8

_MAX_UNPREPARED_SIZE = 4 * MAX_INLINED_SIZE
_FREE_OPCODES = ("copy", "alloca", "addrspacecast")
_PROMOTION_ROUNDS = 4  # a promoted pointer can free the variable that it pointed to


def prepare(
    function: Function, module: Module, *, wanted: Container[str] = (), dispatched: Dispatched = no_cycle
) -> Function:
    """A reducible equivalent with no unreachable blocks, small calls inlined and local variables in SSA form.

    Inline assembly is read into instructions. The `wanted` callees are inlined whatever their size.
    It has the same `Argument` objects, and each named instruction that can be reached keeps its name.
    The input is never changed; it is given back if there is nothing to do.
    """
    return prepare_with_flow(function, module, wanted=wanted, dispatched=dispatched)[0]


def prepare_with_flow(
    function: Function, module: Module, *, wanted: Container[str] = (), dispatched: Dispatched = no_cycle
) -> tuple[Function, Flow | None]:
    """Also gives the control flow of a function that needed no change."""
    preparer = _Preparer(module, wanted, dispatched)
    prepared = preparer.prepare(function)
    # Late, since whether two operands may share a register depends on all the code around a statement.
    if any(call.is_assembly for call in prepared.calls()):
        from uniprove.transforms.assembly import expand_assembly

        prepared = copy_function(function, function.blocks) if prepared is function else prepared
        expand_assembly(prepared, module)
    if WholeWave(prepared).instructions:
        prepared = copy_function(prepared, prepared.blocks)
        WholeWave(prepared).mark()
    return prepared, preparer.flows[function] if prepared is function else None


class _Preparer:
    def __init__(self, module: Module, wanted: Container[str], dispatched: Dispatched) -> None:
        self.module, self._wanted, self._dispatched = module, wanted, dispatched
        self.flows: dict[Function, Flow] = {}
        self._callers: list[str] = []
        self._inlinable: dict[str, Function | None] = {}

    def prepare(self, original: Function) -> Function:
        function = original

        def editable() -> Function:
            return copy_function(original, blocks) if function is original else function

        blocks = reachable(original)
        if len(blocks) < len(original.blocks):
            function = editable()
        try:
            flow = Flow(function)
        except IrreducibleError:
            make_reducible(function := editable(), self._dispatched)
            flow = Flow(function)
        _check_dominance(flow, self.module)
        self.flows[original] = flow
        if saves_masks(function):
            lower_saved_masks(function := editable())
        if callees := self._callees(function):
            inline_calls(function := editable(), callees, self._wanted)
        if find_variables(function):
            function = editable()
            for _ in range(_PROMOTION_ROUNDS):
                if not (variables := find_variables(function)):
                    break
                promote(function, variables)
        return function

    def _callees(self, function: Function) -> dict[str, Function]:
        """The prepared forms of the callees that are worth inlining."""
        if len(self._callers) >= MAX_INLINING_DEPTH:
            return {}
        self._callers.append(function.name)
        names = dict.fromkeys(call.callee for call in function.calls() if not call.token)
        for name in names:
            if name not in self._inlinable and name not in self._callers:
                self._inlinable[name] = self._small_callee(name)
        self._callers.pop()
        return {name: callee for name in names if (callee := self._inlinable.get(name))}

    def _small_callee(self, name: str) -> Function | None:
        callee = self.module.functions.get(name)
        is_wanted = name in self._wanted
        if not callee or not callee.size or (callee.size > _MAX_UNPREPARED_SIZE and not is_wanted):
            return None
        callee = self.prepare(callee)
        small = sum(i.opcode not in _FREE_OPCODES for i in callee.instructions()) <= MAX_INLINED_SIZE
        recursive = any(i.callee == name or i.callee in self._callers for i in callee.instructions())
        return callee if (small or is_wanted) and not recursive and can_inline(callee) else None


def _check_dominance(flow: Flow, module: Module) -> None:
    def precedes(above: Block, below: Block) -> bool:
        return above in flow.index and flow.dominates(above, below)

    def undefined(value: Value, user: Instruction) -> InputError:
        return InputError(f"'{name_of(value)}' is not defined on every path to this use", module.place(user))

    for block in flow.function.blocks:
        available: set[Value] = set()
        for user in block.instructions:
            if user.opcode == "phi":
                for value, origin in zip(user.operands, user.blocks, strict=True):
                    if isinstance(value, Instruction) and value.block and not precedes(value.block, origin):
                        raise undefined(value, user)
            elif user.token or not available.issuperset(user.operands):
                for value in [*user.operands, user.token] if user.token else user.operands:
                    if value not in available:
                        home = value.block if isinstance(value, Instruction) else None
                        if home and (home is block or not precedes(home, block)):
                            raise undefined(value, user)
                        available.add(value)
            available.add(user)
