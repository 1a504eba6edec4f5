"""What an integer of host code may be, from how it is computed and from the branches that lead to its use."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_

from uniprove.frontend.host.numbers import BINARY, Numbers, binary, comparing, converted
from uniprove.ir.flow import Flow, IrreducibleError
from uniprove.ir.model import LOCAL_LINKAGES, Argument, Block, Function, Instruction, Module, Value, number_of

Calls = tuple[Instruction, ...]  # those by which a function was reached, outermost first, as far as is known

_STEPS = 3000  # for one value; then the rest of it may be anything
_MAX_DEPTH = 60
_MAX_TRIPS = 12  # enough for a size that doubles up to 1024
_MIRROR = str.maketrans("lg", "gl")  # of a predicate
_EXTREMES = ("llvm.umin.", "llvm.umax.", "llvm.smin.", "llvm.smax.")


@dataclass(frozen=True)
class _Test:
    """What is known of one value: the outcome of a condition, or the cases of a switch."""

    value: Value
    outcomes: Numbers


class HostValues:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.function_of = {block: function for function in module.definitions for block in function.blocks}
        self._flows: dict[Function, Flow | None] = {}
        self._tests: dict[Block, tuple[_Test, ...]] = {}
        self._supposed: dict[tuple[Instruction, Calls], Numbers] = {}  # for the phis that are being solved
        self._recurring: set[tuple[Instruction, Calls]] = set()  # those that depend on themselves
        self._steps = 0

    def at(self, value: Value, use: Instruction, calls: Calls) -> Numbers:
        assert use.block
        self._steps = _STEPS
        return self._value(value, self._tests_above(use.block), calls, 0)

    def _value(self, value: Value, tests: tuple[_Test, ...], calls: Calls, depth: int) -> Numbers:
        bits = value.type.bits
        if (number := number_of(value)) is not None:
            return Numbers.only(bits, number)
        self._steps -= 1
        found = Numbers.every(bits)
        if self._steps > 0 and depth < _MAX_DEPTH:
            if isinstance(value, Argument):
                found = self._argument(value, calls, depth + 1)
            elif isinstance(value, Instruction) and value.block:
                found = self._computed(value, tests, calls, depth + 1)

        def bound(other: Value) -> Numbers:
            return self._value(other, (), calls, depth + 1)

        for test in tests:
            if implied := _implied(value, test.value, test.outcomes, bound):
                found &= implied
        for test in tests:
            if _counts_bits(test.value, "cttz", value) and (members := found.members()):
                kept = (it for it in members if (_trailing_zeros(it, bits) & test.outcomes).ranges)
                found = Numbers.only(bits, *kept)
        return found

    def _computed(self, value: Instruction, tests: tuple[_Test, ...], calls: Calls, depth: int) -> Numbers:
        def operand(index: int, *more: _Test) -> Numbers:
            return self._value(value.operands[index], (*tests, *more), calls, depth)

        name = value.callee.split(".")[1] if value.callee.startswith(_EXTREMES) else value.opcode
        if name in BINARY:
            return binary(name, operand(0), operand(1))
        if name in ("zext", "sext", "trunc"):
            return converted(name, operand(0), value.type.bits)
        if name == "select":
            true, false = (_Test(value.operands[0], Numbers.only(1, outcome)) for outcome in (1, 0))
            return operand(1, true) | operand(2, false)
        return self._phi(value, calls, depth) if name == "phi" else Numbers.every(value.type.bits)

    def _phi(self, phi: Instruction, calls: Calls, depth: int) -> Numbers:
        """The least set that every edge keeps it in, if that is found soon."""
        assert phi.block
        key, bits = (phi, calls), phi.type.bits
        if key in self._supposed:
            self._recurring.add(key)
            return self._supposed[key]
        edges = [(*self._tests_above(origin), *_tests_on(origin, phi.block)) for origin in phi.blocks]
        self._supposed[key] = Numbers.only(bits)
        try:
            for trip in range(2 * _MAX_TRIPS):
                incoming = zip(phi.operands, edges, strict=True)
                found = reduce(or_, (self._value(value, tests, calls, depth) for value, tests in incoming))
                if found <= self._supposed[key] or key not in self._recurring:
                    return found
                found |= self._supposed[key]
                unbounded = Numbers.of(bits, Numbers.every(bits).ranges, found.zeros)
                self._supposed[key] = found if trip < _MAX_TRIPS else unbounded
            return Numbers.every(bits)
        finally:
            del self._supposed[key]

    def _argument(self, argument: Argument, calls: Calls, depth: int) -> Numbers:
        function = self._owners[argument]
        is_private = function.linkage in LOCAL_LINKAGES and function.name not in self.module.address_taken
        sites = calls[-1:] or (self._callers.get(function.name, []) if is_private else [])
        given = [
            self._value(site.operands[argument.index], self._tests_above(site.block), calls[:-1], depth)
            for site in sites
            if site.block
        ]
        return reduce(or_, given) if given else Numbers.every(argument.type.bits)

    def _tests_above(self, block: Block) -> tuple[_Test, ...]:
        """Of the edges that every path to a block takes."""
        if block not in self._tests:
            flow, tests, below = self._flow(self.function_of[block]), list[_Test](), block
            while flow and below in flow.idom:
                if len(flow.predecessors[below]) == 1:
                    tests += _tests_on(flow.idom[below], below)
                below = flow.idom[below]
            self._tests[block] = tuple(tests)
        return self._tests[block]

    def _flow(self, function: Function) -> Flow | None:
        if function not in self._flows:
            try:
                self._flows[function] = Flow(function)
            except IrreducibleError:
                self._flows[function] = None
        return self._flows[function]

    @cached_property
    def _owners(self) -> dict[Argument, Function]:
        return {argument: function for function in self.module.definitions for argument in function.arguments}

    @cached_property
    def _callers(self) -> dict[str, list[Instruction]]:
        found: dict[str, list[Instruction]] = {}
        for block in self.function_of:
            for instruction in block.instructions:
                if instruction.callee:
                    found.setdefault(instruction.callee, []).append(instruction)
        return found


def _tests_on(origin: Block, destination: Block) -> Iterator[_Test]:
    branch = origin.terminator
    if branch.opcode == "br" and len(set(branch.blocks)) == 2:
        yield _Test(branch.operands[0], Numbers.only(1, branch.blocks[0] is destination))
    elif branch.opcode == "switch" and branch.blocks[0] is not destination:
        value, *cases = branch.operands
        taken = (case for case, to in zip(cases, branch.blocks[1:], strict=True) if to is destination)
        yield _Test(value, Numbers.only(value.type.bits, *(number_of(case) or 0 for case in taken)))


def _implied(
    value: Value, tested: Value, outcomes: Numbers, bound: Callable[[Value], Numbers], depth: int = 0
) -> Numbers | None:
    """What `value` may be, given that `tested` is among `outcomes`. None if that says nothing of it."""
    if tested is value:
        return outcomes
    if not isinstance(tested, Instruction) or tested.type.kind != "int" or depth > 8:
        return None
    operands, only = tested.operands, outcomes.members(1)
    # LLVM turns a `switch` over powers of two into these two counts, and one over multiples into a rotation.
    if only == [1] and _counts_bits(tested, "ctpop", value):
        return Numbers.only(value.type.bits, *(1 << n for n in range(value.type.bits)))
    if before := _before_rotation(tested, outcomes):
        return _implied(value, operands[0], before, bound, depth + 1)
    if only and (logic := _as_logic(tested)):
        is_and, parts = logic
        first, second = (_implied(value, part, outcomes, bound, depth + 1) for part in parts)
        if is_and == bool(only[0]):  # both parts have this outcome
            return first & second if first and second else first or second
        return first | second if first and second else None
    if tested.opcode == "icmp" and only and value in operands:
        predicate = tested.predicate if operands[0] is value else tested.predicate.translate(_MIRROR)
        return comparing(predicate, bound(operands[operands[0] is value]), bool(only[0]))
    constant = number_of(operands[1]) if len(operands) == 2 and operands[0].type.kind == "int" else None
    if constant is None:
        return None
    bits = operands[0].type.bits
    if tested.opcode == "icmp" and only:
        before = comparing(tested.predicate, Numbers.only(bits, constant), bool(only[0]))
    elif tested.opcode == "add":
        before = binary("sub", outcomes, Numbers.only(bits, constant))
    elif tested.opcode == "and" and only == [0]:
        before = Numbers.of(bits, Numbers.every(bits).ranges, (~constant & (constant + 1)).bit_length() - 1)
    else:
        return None
    return _implied(value, operands[0], before, bound, depth + 1)


def _counts_bits(count: Value, name: str, value: Value) -> bool:
    if not isinstance(count, Instruction):
        return False
    return count.callee.startswith(f"llvm.{name}.") and count.operands[0] is value


def _trailing_zeros(number: int, bits: int) -> Numbers:
    return Numbers.only(bits, (number & -number).bit_length() - 1) if number else Numbers.every(bits)


def _before_rotation(tested: Instruction, outcomes: Numbers) -> Numbers | None:
    if not tested.callee.startswith("llvm.fshl.") or tested.operands[0] is not tested.operands[1]:
        return None
    bits, amount, members = outcomes.bits, number_of(tested.operands[2]), outcomes.members()
    if amount is None or not members:
        return None
    return Numbers.only(bits, *((it << bits | it) >> amount % bits for it in members))


def _as_logic(test: Instruction) -> tuple[bool, list[Value]] | None:
    """Whether it is `&&` or `||`, and of what."""
    if test.type.bits != 1:
        return None
    if test.opcode in ("and", "or"):
        return test.opcode == "and", test.operands
    if test.opcode == "select" and number_of(test.operands[2]) == 0:
        return True, test.operands[:2]
    if test.opcode == "select" and number_of(test.operands[1]) == 1:
        return False, test.operands[::2]
    return None
