"""Runs one wave through one function, a lane at a time."""

import random
from collections import defaultdict
from typing import NamedTuple

from oracle import attributes, cross_lane, integers, memory, warp
from oracle.effects import Effects, Environment, Halted
from oracle.integers import Undefined
from oracle.runs import Run
from oracle.schedule import schedule
from oracle.text import bits, strides

_BLOCK_LIMIT = 250  # a run that takes more is left unfinished
_SIGN = 1 << 31


def run(function, wave, arguments, *, flags=True, seed=0, environment=None, choose=True, apart=False):
    """`arguments` maps each name to a number, or to a number for each lane. `seed` fills memory.

    Without `flags`, `nsw`, `range` and their kin are ignored and integers wrap.
    Without `choose`, a value that could be one of several is poison, so one run stands for all of a source's.
    With `apart`, odd and even lanes make the call separately, as they may if the function is not convergent.
    """
    machine = _Machine(function, wave, flags, seed, environment or Environment(), choose)
    try:
        machine.enter(arguments)
        machine.execute(apart)
    except Undefined as error:
        machine.run.undefined = str(error)
    except Halted:
        machine.run.halted = len(machine.lanes) == len(wave.ids)
    return machine.run


class _Position(NamedTuple):
    """The earliest runs first."""

    rank: int  # of the block, in the schedule
    row: int
    party: int  # lanes of different parties never run together


class _Arrival(NamedTuple):
    """A lane that waits at a `.sync` operation."""

    position: _Position
    instruction: object
    name: str
    mask: int
    operands: list


class _Machine:
    def __init__(self, function, wave, flags, seed, environment, choose):
        self.function, self.wave, self.flags = function, wave, flags
        self.environment, self.choose = environment, choose
        self.run = Run(memory.Memory(wave, seed, function.module.globals, environment.overwritten))
        self.rng = random.Random(seed)
        self.values = defaultdict(dict)
        self.paths = {lane: [] for lane in wave.ids}  # the blocks that each lane has left
        self.waiting, self.arrivals, self.live = defaultdict(list), {}, set(wave.ids)
        self.overtook = False  # lanes have gone on while others waited, so they need not have rejoined
        self.label, self.lanes = "", []
        self.stack_top = 0

    def enter(self, arguments):
        parameters = zip(self.function.parameters, self.function.attributes.operands, strict=True)
        for (type_, name), words in parameters:
            given = arguments[name]
            by_lane = given if isinstance(given, dict) else dict.fromkeys(self.wave.ids, given)
            self.values[name] = self._constrained(by_lane, type_, words)
        self.effects = Effects(self.function, self.values, self.environment, self.run)

    def execute(self, apart):
        self.order, self.back_edges = schedule(self.function)
        for lane in self.wave.ids:
            self.waiting[_Position(0, 0, lane % 2 * apart)].append(lane)
        for _ in range(_BLOCK_LIMIT):
            if not self.waiting:
                self.run.finished = not self.arrivals  # a deadlock is no verdict on either side
                return
            position = min(self.waiting)
            self._block(position, sorted(self.waiting.pop(position)))
            self._meet()
            if not self.run.memory.invariant.isdisjoint(self.run.memory.changed):
                raise Undefined("memory changes under an invariant load")

    def _block(self, position, lanes):
        """Runs the rest of a block, or as far as a `.sync` operation."""
        place = self.order[position.rank]
        self.label, self.lanes = place[1] if isinstance(place, tuple) else place, lanes
        *body, terminator = self.function.blocks[self.label]
        phis = [instruction for instruction in body if instruction.opcode == "phi"]
        # Phis read all their operands before any of them is written.
        for phi, result in [(phi, self._incoming(phi, lanes)) for phi in phis if not position.row]:
            self._define(phi, result)
        for row in range(position.row or len(phis), len(body)):
            instruction = body[row]
            operands, name = self._operands(instruction, lanes), instruction.opcode.removeprefix("llvm.nvvm.")
            if warp.synchronises(name):
                self._arrive(position._replace(row=row + 1), instruction, name, _by_lane(operands, lanes))
                return
            self._define(instruction, self._compute(instruction, lanes, operands))
        for lane, target in self._leave(terminator, lanes, self._operands(terminator, lanes)).items():
            self.paths[lane].append(self.label)
            place = ("again", target) if (self.label, target) in self.back_edges else target
            self.waiting[_Position(self.order.index(place), 0, position.party)].append(lane)

    def _arrive(self, position, instruction, name, operands):
        for lane, values in operands.items():
            mask = warp.member_mask(name, values)
            if mask is None or not mask >> lane & 1:
                raise Undefined("a lane is not in its own member mask")
            self.arrivals[lane] = _Arrival(position, instruction, name, mask, values)

    def _meet(self):
        """Completes each `.sync` operation that all of its members have come to."""
        for name, mask in sorted({(arrival.name, arrival.mask) for arrival in self.arrivals.values()}):
            met = {n: each for n, each in self.arrivals.items() if (each.name, each.mask) == (name, mask)}
            members = {lane for lane in self.wave.ids if mask >> lane & 1}
            if members & self.live != met.keys():
                if not self.wave.independent_threads:
                    raise Undefined("before sm_70, members must run one instruction together")
                self.overtook = True
                continue
            # A lane that has returned may not have exited, and before sm_70 may not have had its turn.
            if members - self.live and not (self.function.is_kernel and self.wave.independent_threads):
                self.run.chose = True
            self._complete(name, met)

    def _complete(self, name, met):
        if warp.is_block_barrier(name):
            if len({id(arrival.instruction) for arrival in met.values()}) > 1:
                raise Undefined("a warp is split over two aligned barriers")
            for lane, arrival in met.items():
                self.effects.signal(arrival.instruction, lane, arrival.operands, met)
        if "bar" in name and met.keys() == self.live:
            self.run.memory.synchronise(met)
        for lane, result in warp.apply(name, {lane: each.operands for lane, each in met.items()}).items():
            arrival = self.arrivals.pop(lane)
            self._define(arrival.instruction, {lane: result})
            self.waiting[arrival.position].append(lane)

    def _incoming(self, phi, lanes):
        by_edge = dict(zip(phi.labels, phi.operands, strict=True))
        return {lane: self._read(*by_edge[self.paths[lane][-1]], [lane])[lane] for lane in lanes}

    def _define(self, instruction, result):
        if "noreturn" in self.effects.promises(instruction):
            raise Undefined("a noreturn call returns")
        if instruction.type == "void" or instruction.opcode == "store":
            return
        words = [word for each in self.function.module.attributes_of(instruction) for word in each.result]
        result = self._constrained(result, instruction.type, words)
        self.values[instruction.name].update(result)
        if len(set(result.values())) > 1:
            self.run.differing.add(instruction.name)

    def _constrained(self, values, type_, words):
        if not (words and self.flags):
            return dict(values)
        return {lane: attributes.constrained(value, bits(type_), words) for lane, value in values.items()}

    def _operands(self, instruction, lanes):
        operands = [self._read(type_, value, lanes) for type_, value in instruction.operands]
        for n, (type_, value) in enumerate(instruction.operands):
            if len(set(operands[n].values())) > 1:
                user = instruction.name or f"{instruction.text.split()[0]} in %{self.label}"
                self.run.differing_uses.add((value, user))
            if instruction.is_call:
                words = [
                    word
                    for each in self.function.module.attributes_of(instruction)
                    for word in each.operands[n]
                ]
                operands[n] = self._constrained(operands[n], type_, words)
        return operands

    def _read(self, type_, value, lanes):
        if value[0] == "%":
            held = self.values[value]
            return {lane: held[lane] for lane in lanes}
        if value[0] == "@":
            name, _, offset = value.partition("+")
            return dict.fromkeys(lanes, memory.global_address(name) + int(offset or 0))
        if value == "undef":
            return {lane: self._choice(self.rng.getrandbits(bits(type_))) for lane in lanes}
        return dict.fromkeys(lanes, None if value == "poison" else int(value) % 2 ** bits(type_))

    def _choice(self, value):
        self.run.chose |= self.choose
        return value if self.choose else None

    def _leave(self, terminator, lanes, operands):
        if terminator.opcode == "ret":
            if "noreturn" in self.function.attributes.function:
                raise Undefined("a noreturn function returns")
            for result in operands:
                words = self.function.attributes.result
                self.run.returned.update(self._constrained(result, terminator.type, words))
            self.live.difference_update(lanes)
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
            return self._amdgpu(instruction, opcode.removeprefix("llvm.amdgcn."), lanes, operands)
        if opcode == "llvm.nvvm.activemask":
            return self._active_mask(lanes)
        if opcode.startswith("llvm.nvvm."):
            return {lane: self._launch_value(opcode.rpartition("sreg.")[2], lane) for lane in lanes}
        by_lane = _by_lane(operands, lanes)
        if instruction.is_call and not opcode.startswith(("llvm.", "__ockl_")):
            self.run.chose |= self.overtook and self.effects.is_convergent(opcode)
            return self.effects.call(instruction, by_lane)
        return {lane: self._in_lane(instruction, lane, values) for lane, values in by_lane.items()}

    def _amdgpu(self, instruction, name, lanes, operands):
        if name.startswith(("image.", "raw.buffer.")):
            by_lane = _by_lane(operands, lanes)
            return {lane: self.effects.resource(instruction, lane, by_lane[lane]) for lane in lanes}
        if name in ("s.barrier", "s.sendmsg"):
            for lane, values in _by_lane(operands, lanes).items():
                self.effects.signal(instruction, lane, values, lanes if name == "s.barrier" else ())
            if name == "s.barrier" and self.live == set(lanes):
                self.run.memory.synchronise(lanes)
            return {}
        if name.startswith("permlane64") and self.wave.size == 32:  # the register is left as it was
            return {lane: self._choice(self.rng.getrandbits(bits(instruction.type))) for lane in lanes}
        if not operands:
            return {lane: self._launch_value(name, lane) for lane in lanes}
        widths = [bits(instruction.type), *(bits(type_) for type_, _ in instruction.operands)]
        return cross_lane.apply(name, self.wave, lanes, widths, operands)

    def _active_mask(self, lanes):
        if not self.wave.independent_threads:
            return dict.fromkeys(lanes, sum(1 << lane for lane in lanes))
        # Lanes that have taken different paths are left apart, and at times others too.
        parties = self.rng.choice((1, 1, 2))
        keys = {lane: (self.paths[lane], self.rng.randrange(parties)) for lane in lanes}
        return {lane: self._choice(sum(1 << n for n in lanes if keys[n] == keys[lane])) for lane in lanes}

    def _launch_value(self, name, lane):
        match name.split("."):
            case ["workitem", "id", axis] | ["tid", axis]:
                return self.wave.ids[lane]["xyz".index(axis)]
            case ["workgroup", "id", axis]:
                return self.wave.group["xyz".index(axis)]
        return {
            "laneid": lane,
            "wavefrontsize": self.wave.size,
            "dispatch.ptr": memory.DISPATCH_PACKET,
            "implicitarg.ptr": memory.IMPLICIT_ARGUMENTS,
        }[name]

    def _in_lane(self, instruction, lane, values):
        opcode, flags = instruction.opcode, instruction.flags if self.flags else ()
        type_, first = instruction.operands[0][0], values[0]
        if "<" in type_ + instruction.type:
            raise NotImplementedError(instruction.text)
        width = bits(type_)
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
                return self._choice(self.rng.getrandbits(width)) if first is None else first
            case ["bitcast"]:
                return first
            case ["fneg"]:
                return None if first is None else first ^ _SIGN
            case ["llvm", "fabs", "f32"]:
                return None if first is None else first & ~_SIGN
            case ["llvm", "assume"]:
                if not first:
                    raise Undefined("a false assumption")
                return None
            case ["llvm", *_]:
                return integers.intrinsic(opcode.removeprefix("llvm."), width, values)
            case ["__ockl_get_local_size"]:
                return self.wave.actual_shape[first]
            case ["getelementptr"]:
                return _element_address(instruction, values)
            case ["addrspacecast"]:
                return _flat(type_, first)
            case ["load"]:
                return self.effects.access(instruction, lane, _flat(type_, first))
            case ["store"]:
                return self.effects.access(
                    instruction, lane, _flat(instruction.operands[1][0], values[1]), first
                )
            case ["atomicrmw"]:
                return self.effects.access(instruction, lane, _flat(type_, first), values[1])
        raise NotImplementedError(instruction.text)


def _by_lane(operands, lanes):
    return {lane: [each[lane] for each in operands] for lane in lanes}


def _element_address(instruction, values):
    if None in values:
        return None
    address, *indices = values
    steps = zip(strides(instruction.detail, len(indices)), instruction.operands[1:], indices, strict=True)
    offset = sum(size * integers.signed(index, bits(type_)) for size, (type_, _), index in steps)
    return (address + offset) % 2 ** bits(instruction.type)


def _flat(type_, address):
    return memory.PRIVATE_APERTURE + address if type_.endswith("(5)") and address is not None else address
