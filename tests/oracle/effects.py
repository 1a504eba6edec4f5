"""Memory accesses, effectful intrinsics and calls of external functions, held to their attributes."""

import zlib
from collections import Counter
from dataclasses import dataclass, field

from oracle import attributes, integers, memory
from oracle.integers import Undefined
from oracle.runs import Event
from oracle.text import bits

_COMMUTATIVE = {"add", "and", "or", "xor", *integers.EXTREMES}


@dataclass(frozen=True)
class Environment:
    """The rest of the program. It does all that the source's module allows, whichever module is run."""

    callees: dict = field(default_factory=dict)  # the source's declarations
    overwritten: frozenset = frozenset()  # global variables that have been written before
    escaped: dict = field(default_factory=dict)  # by lane: addresses of words that its callees use
    halts: bool = False  # a callee that need not return does not


class Halted(Exception):
    """A call never returns."""


class Effects:
    def __init__(self, function, arguments, environment, run):
        self.function, self.environment, self.run, self.memory = function, environment, run, run.memory
        self.allowed = attributes.allowed_effects(function.attributes.function)
        self.used = {value for block in function.blocks.values() for i in block for _, value in i.operands}
        self.writing_calls = Counter()  # by lane: the state that callees keep to themselves
        self.pointers = {}  # the attributes of each argument, by its allocation
        for (type_, name), words in zip(function.parameters, function.attributes.operands, strict=True):
            if type_.startswith("ptr"):
                for address in set(arguments[name].values()) - {None}:
                    run.dereferenced.update(range(address, address + attributes.dereferenceable_bytes(words)))
                    if memory.allocation(address):
                        self.pointers[memory.allocation(address)] = words

    def access(self, instruction, lane, address, value=None):
        """A `load`, a `store` or an `atomicrmw`."""
        size = bits(instruction.type) // 8
        if address is None or address % instruction.alignment:
            raise Undefined("access through poison, or a pointer that is not aligned")
        self.memory.check_bounds(address, size)
        if memory.allocation(address) in self.pointers:
            self.run.dereferenced.update(range(address, address + size))
        if "invariant.load" in instruction.attributes.result:
            self.memory.invariant.update(range(address, address + size))
        if "volatile" in instruction.flags:
            self.run.events[lane].append(Event(f"volatile {instruction.opcode}", (address, value)))
        operation = instruction.detail if instruction.opcode == "atomicrmw" else instruction.opcode
        return self._update(instruction, operation, lane, address, value)

    def resource(self, instruction, lane, values):
        """An access to an image or a buffer, each of which stands for an allocation of its own."""
        match instruction.opcode.split(".")[2:], values:
            case ["image", "store", "1d", *_], [value, 1, x, image, _, _]:
                operation, address = "store", memory.resource_address(image, x and 4 * x)
            case ["image", "load", "1d", *_], [1, x, image, _, _]:
                operation, value, address = "load", None, memory.resource_address(image, x and 4 * x)
            case ["raw", "buffer", "load", _], [buffer, offset, 0, _]:
                operation, value, address = "load", None, memory.resource_address(buffer, offset)
            case ["raw", "buffer", *_, operation, _], [value, buffer, offset, 0, _]:
                address = memory.resource_address(buffer, offset)
            case _:
                raise NotImplementedError(instruction.text)
        if address is None:
            raise Undefined("access through poison")
        return self._update(instruction, operation, lane, address, value)

    def _update(self, instruction, operation, lane, address, value):
        width = bits(instruction.operands[0][0] if instruction.type == "void" else instruction.type)
        unordered = operation in _COMMUTATIVE and instruction.name not in self.used
        self.memory.note_access(lane, address, operation if operation == "load" or unordered else "write")
        old = None
        if operation != "store" and (
            self._allows(instruction, address, "read") or address in self.memory.written
        ):
            old = self.memory.load(lane, address, width // 8)
        if operation != "load":
            if not self._allows(instruction, address, "write"):
                raise Undefined(f"an attribute forbids the write of `{instruction.text}`")
            self.memory.store(lane, address, width // 8, _updated(operation, width, old, value))
        return old

    def _allows(self, instruction, address, access):
        if memory.is_private(address) or self.memory.is_constant(address):
            return True
        words = self.pointers.get(memory.allocation(address))
        effect = ("other" if words is None else "argmem", access)
        return effect in self._allowed_at(instruction) and attributes.pointer_allows(words or (), access)

    def _allowed_at(self, instruction):
        return self.allowed & attributes.allowed_effects(self.promises(instruction))

    def promises(self, instruction):
        return [word for each in self.function.module.attributes_of(instruction) for word in each.function]

    def signal(self, instruction, lane, values, lanes=()):
        """A barrier or a message: other waves see it, so it counts as a write."""
        if not any(access == "write" for _, access in self._allowed_at(instruction)):
            raise Undefined(f"an attribute forbids the effect of `{instruction.text}`")
        self.run.events[lane].append(Event(instruction.opcode, tuple(values), tuple(sorted(lanes))))

    def is_convergent(self, callee):
        return "convergent" in self._behaviour(callee)

    def _behaviour(self, callee):
        declared = self.environment.callees.get(callee) or self.function.module.declarations[callee]
        return declared.attributes.function

    def call(self, instruction, operands):
        """The result of an external function in each lane, from the operands of each."""
        callee = instruction.opcode
        promised = {*self.promises(instruction), *self.function.attributes.function}
        if self.environment.halts and "willreturn" not in self._behaviour(callee):
            if "willreturn" in promised:
                raise Undefined(f"@{callee} does not return")
            raise Halted
        results = {}
        for lane, values in operands.items():
            if None not in values:
                unpromised = {"nounwind", "willreturn"} - promised - {*self._behaviour(callee)}
                self.run.unpromised.setdefault((lane, callee, *values), unpromised)
            # A call that has lost `convergent` may be split up.
            together = operands if "convergent" in self.promises(instruction) else {lane: values}
            results[lane] = self._call(
                instruction, lane, values, together if self.is_convergent(callee) else {}
            )
        return results

    def _call(self, instruction, lane, values, together):
        callee, allowed = instruction.opcode, self._allowed_at(instruction)
        effects = {
            each for each in attributes.allowed_effects(self._behaviour(callee)) if each[0] != "argmem"
        }
        writes = {each for each in effects if each[1] == "write"}
        if writes - allowed:
            raise Undefined(f"an attribute forbids the writes of @{callee}")
        words, seen = self.environment.escaped.get(lane, ()), list(values)
        if ("inaccessiblemem", "read") in effects:
            seen.append(self.writing_calls[lane] if ("inaccessiblemem", "read") in allowed else None)
        for address in words if ("other", "read") in effects else ():
            self.memory.note_access(lane, address, "load")
            readable = ("other", "read") in allowed or address in self.memory.written
            seen.append(self.memory.load(lane, address, 4) if readable else None)
        if writes:
            self.run.events[lane].append(Event(callee, tuple(seen), tuple(together)))
        self.writing_calls[lane] += ("inaccessiblemem", "write") in effects
        others = [value for other, theirs in together.items() for value in (other, *theirs)]
        result = _digest(self.memory.seed, callee, *seen, *others)
        if ("other", "write") in effects and words:
            address = words[self.memory.seed // 2 % len(words)]
            self.memory.note_access(lane, address, "write")
            self.memory.store(lane, address, 4, result)
        return result


def _updated(operation, width, old, value):
    if operation in ("store", "xchg"):
        return value
    if operation in integers.BINARY:
        return integers.binary(operation, (), width, old, value)
    return integers.intrinsic(operation, width, [old, value])


def _digest(seed, *values):
    """Small for some seeds, so that a source which promises a range is defined in some runs."""
    if None in values:
        return None
    return zlib.crc32(repr((seed, values)).encode()) % (2**32 if seed % 3 else 4)
