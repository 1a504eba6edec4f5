"""A prepared function with each instruction's meaning looked up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import filterfalse

from uniprove import premises
from uniprove.ir.flow import Flow, Loop
from uniprove.ir.launch import Launch
from uniprove.ir.model import (
    Argument,
    Constant,
    Function,
    Global,
    Instruction,
    Literal,
    Undefined,
    Value,
)
from uniprove.ir.types import FLAT
from uniprove.semantics.amdgpu.lanes import PERMUTE
from uniprove.semantics.amdgpu.masks import fault_in_masks
from uniprove.semantics.amdgpu.modes import SET_INACTIVE, STRICT_WWM
from uniprove.semantics.effects import ANY, Effects, Scope, State
from uniprove.semantics.geometry import W
from uniprove.semantics.launch_reads import LAUNCH_READS
from uniprove.semantics.markers import ENTRY_TOKEN, LOOP_TOKEN, TOKENS
from uniprove.semantics.operation import FIRST_OPERAND, Operation
from uniprove.semantics.table import execute, intrinsic, not_understood, operation_of, row_of
from uniprove.semantics.wave import Elements, Scalar, Wave
from uniprove.semantics.whole_wave import MOVE_IN_WHOLE_WAVE, WholeWave, is_marked


class Program:
    def __init__(self, function: Function, launch: Launch, flow: Flow | None = None) -> None:
        self.function = function
        self.launch = launch
        self.flow = flow or Flow(function)
        self.operations: dict[Instruction, Operation] = {
            instruction: self._meaning_of_call(instruction)
            if instruction.callee or instruction.token
            else operation_of(instruction)
            for block in self.flow.order
            for instruction in block.instructions[:-1]
        }

    def scope(self, instruction: Instruction) -> Scope:
        """The widest in which an instruction is uniform, if the operands that it follows are."""
        operation = self.operations.get(instruction)
        if operation is None:
            return Scope.LANE if instruction.opcode == "unmodelled" else Scope.BLOCK
        if instruction in self.loads_of_undef and "!noundef" not in instruction.attributes:
            return Scope.LANE
        return operation.scope_in(instruction, self.function, self.launch)

    def follows(self, instruction: Instruction, scope: Scope = Scope.WAVE) -> Sequence[Value] | None:
        """The operands whose uniformity in a scope makes an instruction so, or None if nothing does."""
        if self.scope(instruction) < scope:
            return None
        operation = self.operations.get(instruction)
        return instruction.operands[operation.follows if operation else FIRST_OPERAND]

    def scope_of_argument(self, argument: Argument) -> Scope:
        if self.function.is_kernel:
            return Scope.BLOCK
        return Scope.WAVE if self.function.shares(argument) else Scope.LANE

    @cached_property
    def rows(self) -> frozenset[Operation]:
        return frozenset(self.operations.values())

    @cached_property
    def effects(self) -> Effects:
        """Of all its instructions. Whether its loops end is not among them."""
        unread = [ANY for block in self.flow.order if block.terminator.opcode == "unmodelled"]
        return Effects.of_all([*unread, *(operation.effects for operation in self.rows)])

    @cached_property
    def premises(self) -> frozenset[str]:
        """What its meaning takes for granted, beyond what that of any program does."""
        function, rows = self.function, self.rows
        is_generic = any(it.type.kind == "pointer" and it.type.space == FLAT for it in function.arguments)
        holds = {
            premises.FINITE_TRIPS: bool(self.flow.loops),
            premises.LANES_RETURN: any(State.CODE in row.effects.writes for row in rows),
            premises.USUAL_LIBRARY: any(
                not i.is_intrinsic for i, row in self.operations.items() if row in LAUNCH_READS
            ),
            premises.GLOBAL_ARGUMENTS: is_generic and function.convention == "ptx_kernel",
        }
        return frozenset({*(row.premise for row in rows), *filter(holds.get, holds)} - {""})

    def downstream(self, sources: Iterable[Value], passes: Callable[[Instruction], bool]) -> set[Value]:
        found, users = set(sources), self.flow.users
        pending = list(found)
        while pending:
            for user in users.get(pending.pop(), ()):
                if user not in found and passes(user):
                    found.add(user)
                    pending.append(user)
        return found

    @cached_property
    def addresses_of_undef(self) -> set[Value]:
        """What is derived from the address of a global that `holds_undef`."""

        def derived(sources: Iterable[Value]) -> set[Value]:
            return self.downstream(sources, lambda i: i.opcode != "load" or _has_pointer(i))

        constants = filterfalse(self.operations.__contains__, self.flow.users)
        if not (found := derived(filter(_names_undef, constants))):
            return found
        impure = [i for i, row in self.operations.items() if not row.effects.pure]
        handed_on = (
            i.operands[:1] if i.opcode == "store" else i.operands for i in impure if i.opcode != "load"
        )
        if any(
            value in found and value.type.scalar.kind == "pointer" for part in handed_on for value in part
        ):
            found |= derived(filter(_has_pointer, impure))  # it may come back from memory or a call
        return found

    @cached_property
    def loads_of_undef(self) -> set[Instruction]:
        """Those that may read `undef` or poison from an initialiser."""
        users = (user for address in self.addresses_of_undef for user in self.flow.users.get(address, ()))
        return {user for user in users if user.opcode == "load"}

    @cached_property
    def refusal(self) -> str:
        """Why nothing can be said about this function's lanes, if that is so."""
        if self.function.refusal:
            return self.function.refusal
        if self.function.convention == "amdgpu_gfx_whole_wave":
            return "a whole-wave function runs its inactive lanes"
        if fault := fault_in_masks(self.operations, max(self.launch.waves)):
            return fault
        called = list(dict.fromkeys([(call.callee, self.operations[call]) for call in self._calls]))
        operands = (value for i in self.flow.position if i.opcode == "unmodelled" for value in i.operands)
        hidden = [value.text for value in operands if isinstance(value, Literal)]
        called += ((name, intrinsic(name)) for name in hidden)
        changing = [name for name, row in called if State.LANES in row.effects.writes]
        # Whole-wave mode has a meaning only where the calls that switch it have one.
        unread = [*hidden, *(name for name, row in called if not row.effects.pure)]
        changing += (name for name in unread if intrinsic(name) in (SET_INACTIVE, STRICT_WWM))
        return (
            f"@{changing[0]} changes which lanes run" if changing else next(self.whole_wave.obstacles(), "")
        )

    @cached_property
    def whole_wave(self) -> WholeWave:
        return WholeWave(self.function)

    @cached_property
    def sought_words(self) -> list[int]:
        """The constants for which loaded words are tested, such as a list's end marker."""
        found: dict[int, None] = {}
        for test in self.flow.position:
            if test.opcode == "switch" or test.predicate in ("eq", "ne"):
                tested, *constants = test.operands
                if isinstance(tested, Instruction) and tested.opcode == "load" and tested.type.bits == 32:
                    numbers = (n for c in constants if isinstance(c, Constant) for n in c.elements)
                    found |= {number: None for number in numbers if isinstance(number, int)}
        return list(found)

    @cached_property
    def permutes(self) -> bool:
        return any(operation_of(i) is PERMUTE for i in self._calls if intrinsic(i.callee) is PERMUTE)

    @cached_property
    def _calls(self) -> list[Instruction]:
        return [instruction for instruction in self.operations if instruction.callee]

    @cached_property
    def escapes(self) -> dict[Loop, list[tuple[Instruction, Instruction]]]:
        """For each loop, the definitions in it and their uses outside it."""
        found: dict[Loop, list[tuple[Instruction, Instruction]]] = {loop: [] for loop in self.flow.loops}
        for block in self.flow.loop_of:
            for definition in block.instructions:
                for use in self.flow.users.get(definition, ()):
                    if use.block and use.block is not block:
                        for loop in self.flow.left(block, use.block):
                            found[loop].append((definition, use))
        return found

    def _meaning_of_call(self, call: Instruction) -> Operation:
        if not self._honours_token(call):
            return not_understood(row_of(call))
        return MOVE_IN_WHOLE_WAVE if is_marked(call) else operation_of(call)

    def _honours_token(self, instruction: Instruction) -> bool:
        """Whether its token makes it converge as the control flow does: once for each trip of each loop."""
        if instruction.token is None or row_of(instruction) in TOKENS:
            return True
        assert instruction.block
        token: Instruction | None = instruction.token
        for loop in self.flow.enclosing(instruction.block):
            if not token or token.block is not loop.header or row_of(token) is not LOOP_TOKEN:
                return False
            token = token.token
        return token is not None and row_of(token) is ENTRY_TOKEN


class SpecProgram(Program):
    """A spec's `args` are the same in a whole block, though its function takes others that vary."""

    def scope_of_argument(self, argument: Argument) -> Scope:
        return Scope.BLOCK if self.function.shares(argument) else Scope.LANE


def has_undef(value: Value) -> bool:
    if isinstance(value, Constant):
        return Undefined.UNDEF in value.elements
    return isinstance(value, Instruction) and value.block is None and any(map(has_undef, value.operands))


def _names_undef(value: Value) -> bool:
    if isinstance(value, Instruction):
        return value.block is None and any(map(_names_undef, value.operands))
    return isinstance(value, Global) and value.holds_undef


def _has_pointer(value: Value) -> bool:
    return any(leaf.kind == "pointer" for leaf in value.type.leaves or ())


def constant_value(wave: Wave[W], value: Value) -> Elements[W]:
    """The value of an operand that is neither an argument nor an instruction in a block."""
    leaves = value.type.leaves or ()
    if isinstance(value, Constant):
        return [
            Scalar(wave.constant(element, leaf.bits))
            if isinstance(element, int)
            else wave.undef(leaf.bits)
            if element is Undefined.UNDEF
            else Scalar(wave.constant(0, leaf.bits), wave.constant(1, 1))
            for element, leaf in zip(value.elements, leaves, strict=True)
        ]
    if isinstance(value, Instruction):
        return execute(wave, operation_of(value), value, [constant_value(wave, v) for v in value.operands])
    if isinstance(value, Global):
        return [Scalar(wave.address(value.name, value.type, value.contents))]
    assert isinstance(value, Literal)
    names = (f"constant {value.text} {position}" for position, _ in enumerate(leaves))
    lane = wave.geometry.lane  # it may be the address of a thread-local variable
    return [Scalar(wave.function(n, leaf.bits, [lane], None)) for n, leaf in zip(names, leaves, strict=True)]
