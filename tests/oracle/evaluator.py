"""Runs one wave through one function, a lane at a time."""

import random
from collections import defaultdict
from dataclasses import dataclass, field

from oracle import cross_lane, integers, memory
from oracle.integers import Undefined
from oracle.schedule import schedule
from oracle.text import bits

_BLOCK_LIMIT = 250  # a run that takes more is left unfinished
_LITERALS = {"true": 1, "false": 0, "null": 0, "poison": None}


@dataclass
class Run:
    undefined: str = ""  # the undefined behaviour that ended it
    finished: bool = False
    chose: bool = False  # it froze poison or read undef, so that other runs are possible
    differing: set[str] = field(default_factory=set)  # values that lanes computed together, unequally
    differing_uses: set[tuple[str, str]] = field(default_factory=set)  # (value, the instruction that read it)
    returned: dict[int, int | None] = field(default_factory=dict)  # by lane
    stored: dict[tuple[int, int], int | None] = field(default_factory=dict)  # by lane and address


def run(function, wave, arguments, *, flags=True, seed=0):
    """`arguments` maps each name to a number, or to a number for each lane. `seed` fills memory.

    Without `flags`, `nsw` and its kin are ignored and integers wrap.
    """
    machine = _Machine(function, wave, arguments, flags, seed)
    try:
        machine.execute()
    except Undefined as error:
        machine.run.undefined = str(error)
    return machine.run


def violation(source, target):
    """How the target's run fails to refine the source's, or nothing if these two runs do not show that."""
    if not source.finished or source.chose:
        return ""
    if not target.finished:
        return target.undefined
    if extra := target.stored.keys() - source.stored.keys():
        return f"only the target stores to (lane, address) {min(extra)}"
    for what, before, after in (
        ("result of lane", source.returned, target.returned),
        ("store to (lane, address)", source.stored, target.stored),
    ):
        for key, value in before.items():
            if value is not None and after.get(key) != value:
                return f"{what} {key}: {value} became {after.get(key)}"
    return ""


class _Machine:
    def __init__(self, function, wave, arguments, flags, seed):
        self.function, self.wave, self.flags = function, wave, flags
        self.run, self.memory, self.rng = Run(), memory.Memory(wave, seed), random.Random(seed)
        self.values = defaultdict(dict)
        for _, name in function.parameters:
            given = arguments[name]
            self.values[name] = given if isinstance(given, dict) else dict.fromkeys(wave.ids, given)
        self.came_from = {}
        self.label = ""
        self.stack_top = 0

    def execute(self):
        order, back_edges = schedule(self.function)
        waiting = defaultdict(list, {order[0]: list(self.wave.ids)})
        for _ in range(_BLOCK_LIMIT):
            if not waiting:
                self.run.finished = True
                return
            place = min(waiting, key=order.index)
            label = place[1] if isinstance(place, tuple) else place
            for lane, target in self._block(label, sorted(waiting.pop(place))).items():
                self.came_from[lane] = label
                waiting[("again", target) if (label, target) in back_edges else target].append(lane)

    def _block(self, label, lanes):
        """Runs a block, and says where each lane goes."""
        *body, terminator = self.function.blocks[label]
        self.label = label
        phis = [instruction for instruction in body if instruction.opcode == "phi"]
        # Phis read all their operands before any of them is written.
        for phi, result in [(phi, self._incoming(phi, lanes)) for phi in phis]:
            self._define(phi.name, result)
        for instruction in body[len(phis) :]:
            result = self._compute(instruction, lanes, self._operands(instruction, lanes))
            if instruction.name:
                self._define(instruction.name, result)
        return self._leave(terminator, lanes, self._operands(terminator, lanes))

    def _incoming(self, phi, lanes):
        by_edge = dict(zip(phi.labels, phi.operands, strict=True))
        return {lane: self._read(*by_edge[self.came_from[lane]], [lane])[lane] for lane in lanes}

    def _define(self, name, result):
        self.values[name].update(result)
        if len(set(result.values())) > 1:
            self.run.differing.add(name)

    def _operands(self, instruction, lanes):
        operands = [self._read(type_, value, lanes) for type_, value in instruction.operands]
        for (_, value), operand in zip(instruction.operands, operands, strict=True):
            if len(set(operand.values())) > 1:
                user = instruction.name or f"{instruction.text.split()[0]} in %{self.label}"
                self.run.differing_uses.add((value, user))
        return operands

    def _read(self, type_, value, lanes):
        if value[0] == "%":
            held = self.values[value]
            return {lane: held[lane] for lane in lanes}
        if value == "undef":
            return {lane: self._choose(bits(type_)) for lane in lanes}
        return dict.fromkeys(lanes, _LITERALS[value] if value in _LITERALS else int(value) % 2 ** bits(type_))

    def _choose(self, width):
        self.run.chose = True
        return self.rng.getrandbits(width)

    def _leave(self, terminator, lanes, operands):
        if terminator.opcode == "ret":
            self.run.returned.update(*operands)
            return {}
        if terminator.opcode == "unreachable":
            raise Undefined("unreachable")
        labels = terminator.labels
        if not operands:
            return dict.fromkeys(lanes, labels[0])
        chooser, *cases = operands
        if None in chooser.values():
            raise Undefined("branch on poison")
        if terminator.opcode == "br":
            return {lane: labels[1 - chooser[lane]] for lane in lanes}
        targets = {case[lanes[0]]: label for case, label in zip(cases, labels[1:], strict=True)}
        return {lane: targets.get(chooser[lane], labels[0]) for lane in lanes}

    def _compute(self, instruction, lanes, operands):
        opcode = instruction.opcode
        if opcode == "alloca":
            self.stack_top += 4096
            return dict.fromkeys(lanes, self.stack_top)
        if opcode.startswith("llvm.amdgcn."):
            name = opcode.removeprefix("llvm.amdgcn.")
            if not operands:
                return {lane: self._launch_value(name, lane) for lane in lanes}
            widths = [bits(instruction.type), *(bits(type_) for type_, _ in instruction.operands)]
            return cross_lane.apply(name, self.wave, lanes, widths, operands)
        return {lane: self._in_lane(instruction, lane, [each[lane] for each in operands]) for lane in lanes}

    def _launch_value(self, name, lane):
        match name.split("."):
            case ["workitem", "id", axis]:
                return self.wave.ids[lane]["xyz".index(axis)]
            case ["workgroup", "id", axis]:
                return self.wave.group["xyz".index(axis)]
        return {
            "wavefrontsize": self.wave.size,
            "dispatch.ptr": memory.DISPATCH_PACKET,
            "implicitarg.ptr": memory.IMPLICIT_ARGUMENTS,
        }[name]

    def _in_lane(self, instruction, lane, values):
        opcode, flags = instruction.opcode, instruction.flags if self.flags else ()
        width, first = bits(instruction.operands[0][0]), values[0]
        if opcode in integers.BINARY:
            return integers.binary(opcode, flags, width, *values)
        if opcode in integers.CASTS:
            return integers.cast(opcode, flags, width, bits(instruction.type), first)
        match opcode.split("."):
            case ["icmp"]:
                return integers.compare(instruction.detail, flags, width, *values)
            case ["select"]:
                return None if first is None else values[2 - first]
            case ["freeze"]:
                return self._choose(width) if first is None else first
            case ["llvm", name, _] if name in integers.EXTREMES:
                return integers.extreme(name, width, values)
            case ["llvm", "ctpop", _]:
                return None if first is None else first.bit_count()
            case ["llvm", "assume"]:
                if not first:
                    raise Undefined("a false assumption")
                return None
            case ["__ockl_get_local_size"]:
                return self.wave.actual_shape[first]
            case ["getelementptr"]:
                if None in values:
                    return None
                index = integers.signed(values[1], bits(instruction.operands[1][0]))
                return (first + index * bits(instruction.detail) // 8) % 2**width
            case ["addrspacecast"]:
                return _flat(instruction.operands[0][0], first)
            case ["load"] | ["store"]:
                return self._access(instruction, lane, values)
        raise NotImplementedError(instruction.text)

    def _access(self, instruction, lane, values):
        address, size = _flat(instruction.operands[-1][0], values[-1]), bits(instruction.type) // 8
        if address is None:
            raise Undefined("access through poison")
        if instruction.opcode == "load":
            return self.memory.load(lane, address, size)
        if not memory.is_private(address):
            self.run.stored[lane, address] = values[0]
        return self.memory.store(lane, address, size, values[0])


def _flat(type_, address):
    return memory.PRIVATE_APERTURE + address if type_.endswith("(5)") and address is not None else address
