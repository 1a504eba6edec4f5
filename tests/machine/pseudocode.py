"""Translates an instruction's pseudocode, once, into closures that run it for all lanes together."""

import re
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

from lark import Lark, LarkError

from machine.errors import MachineError
from machine.functions import CONSTANTS, function_named
from machine.values import (
    BINARY,
    UNARY,
    Value,
    bits,
    choose,
    convert,
    integer,
    ones,
    per_lane,
    real,
    reinterpret,
    truth,
)

_NUMBER = re.compile(r"(?:(\d+)')?(0x[0-9a-f]+|[\d.]+)(\w*)")
_ZERO = Value("u", 32, 0)


@dataclass
class Frame:
    """One run of a routine."""

    variables: dict
    vgprs: Any = None  # what `VGPR[lane][number]` names
    memory: Any = None  # what `MEM[address]` names
    lanes: Any = True  # those that may touch memory
    live: Any = True  # those that reach the current statement: all, none, or a flag for each
    result: Any = None  # of a lambda


class Routine:
    """`instruction_named` gives the routine of another instruction, which this one may call."""

    def __init__(self, text, instruction_named):
        try:
            tree = _parser().parse(text)
        except LarkError as error:
            raise MachineError(f"pseudocode that does not parse: {error}") from None
        self.names = {str(node.children[0]) for node in tree.find_data("name")}
        self.assigned = set()
        self._instruction_named = instruction_named
        self._arrays = {}  # the type of each one's elements; an array is held as one wide integer
        self._lambdas = {}
        self.run = self._translate(tree)

    def _translate(self, node):
        return getattr(self, f"_{node.data}")(*node.children)

    # Statements

    def _block(self, *nodes):
        statements = [statement for node in nodes if (statement := self._translate(node))]

        def run(frame):
            for statement in statements:
                if frame.live is not False:
                    statement(frame)

        return run

    def _assign(self, *nodes):
        source, targets = self._translate(nodes[-1]), [self._target(node) for node in nodes[:-1]]

        def run(frame):
            value = source(frame)
            for target in targets:
                target(frame, value)

        return run

    def _update(self, node, sign, change):
        target, source = self._target(node), self._binary(node, sign[0], change)
        return lambda frame: target(frame, source(frame))

    def _declare(self, name, type_, count):
        kind, width = _type(type_)
        if count:
            self._arrays[name] = kind, width
        zero = Value("u", width * int(count or 1), 0)
        return lambda frame: frame.variables.setdefault(name, zero)

    def _define(self, name, parameters, node):
        body = self._translate(node)

        def call(frame, *arguments):
            inner = Frame(frame.variables | dict(zip(parameters.children, arguments, strict=True)))
            return body(inner) or inner.result

        self._lambdas[name.children[0]] = call

    def _branch(self, condition, then, otherwise=None):
        condition, then = self._translate(condition), self._translate(then)
        otherwise = self._translate(otherwise) if otherwise else lambda frame: None

        def run(frame):
            holds = truth(condition(frame))
            if not per_lane(holds):
                (then if holds else otherwise)(frame)
                return
            entering, leaving = frame.live, False
            for lanes, side in ((entering & holds, then), (entering & ~holds, otherwise)):
                if lanes.any():
                    frame.live = lanes
                    side(frame)
                    leaving = leaving | frame.live
            frame.live = leaving

        return run

    def _loop(self, name, first, last, node):
        if any(node.find_data("give")):
            raise MachineError("pseudocode that returns from within a loop")
        first, last, body = map(self._translate, (first, last, node))

        def run(frame):
            entering = frame.live
            for number in range(first(frame).data, last(frame).data + 1):
                frame.variables[name] = Value("i", 32, number)
                body(frame)
            frame.live = entering

        return run

    def _leave(self):
        return lambda frame: setattr(frame, "live", False)

    def _give(self, node):
        source = self._translate(node)

        def run(frame):
            value = source(frame)
            frame.result, frame.live = choose(frame.live, value, frame.result or value), False

        return run

    # What may be assigned to

    def _target(self, node):
        match node.data, node.children:
            case "name", [name]:
                self.assigned.add(str(name))

                def assign(frame, value):
                    frame.variables[name] = choose(frame.live, value, frame.variables.get(name, value))

                return assign
            case "join", parts:
                return self._split(parts)
            case "view", [inner, view] if address := _subscript(inner, "MEM"):
                address, (kind, width) = self._translate(address), _type(view)
                return lambda frame, value: frame.memory.store(
                    address(frame).data, width // 8, _stored(value, kind, width), frame.lanes & frame.live
                )
            case "index", [inner, number] if lane := _subscript(inner, "VGPR"):
                lane, number = self._translate(lane), self._translate(number)
                return lambda frame, value: frame.vgprs.set_lane(
                    number(frame).data, lane(frame).data, bits(value)
                )
        whole, span = self._field(node)
        assign, kind = self._target(whole), _type(node.children[1])[0] if node.data == "view" else "u"
        name = whole.children[0]

        def assign_part(frame, value):
            (low, width), old = span(frame), frame.variables.get(name, _ZERO)
            data = bits(old) & ~(ones(width) << low) | _stored(value, kind, width) << low
            assign(frame, Value("u", max(old.width, width if per_lane(low) else low + width), data))

        return assign_part

    def _split(self, parts):
        targets = [(self._target(part), _type(part.children[1])[1]) for part in reversed(parts)]

        def assign(frame, value):
            data = bits(value)
            for target, width in targets:
                target(frame, Value("u", width, data & ones(width)))
                data = data >> width

        return assign

    def _field(self, node):
        """The variable that a part lies in, and a closure for the part's lowest bit and width."""
        inner, *rest = node.children
        if node.data != "view":
            inner = _unviewed(inner)
        whole, outer = (inner, lambda frame: (0, 0)) if inner.data == "name" else self._field(inner)
        if node.data == "view":
            width = _type(rest[0])[1]
            return whole, lambda frame: (outer(frame)[0], width)
        if inner is not whole:
            raise MachineError("pseudocode that assigns to a part of a part")
        high, low = self._translate(rest[0]), self._translate(rest[-1])
        if node.data == "index":
            _, width = self._element(inner)
            return whole, lambda frame: (low(frame).data * width, width)
        return whole, lambda frame: (low(frame).data, high(frame).data - low(frame).data + 1)

    def _element(self, node):
        return self._arrays.get(node.children[0], ("u", 1)) if node.data == "name" else ("u", 1)

    # Expressions

    def _number(self, text):
        size, digits, suffix = _NUMBER.fullmatch(text).groups()
        if "." in digits:
            value = real(int(size or (32 if suffix else 64)), float(digits))
        else:
            number = int(digits, 0)
            width = int(size or (64 if "LL" in suffix or number >> 32 else 32))
            value = integer("u" if "U" in suffix or number >> width - 1 else "i", width, number)
        return lambda frame: value

    def _name(self, name):
        def read(frame):
            if value := frame.variables.get(name) or CONSTANTS.get(name):
                return value
            raise MachineError(f"pseudocode that reads {name}")

        name = str(name)
        return read

    def _view(self, node, view):
        kind, width = _type(view)
        if address := _subscript(node, "MEM"):
            address = self._translate(address)

            def source(frame):
                data = frame.memory.load(address(frame).data, width // 8, frame.lanes & frame.live)
                return Value("u", width, data)
        else:
            source = self._translate(node)
        return lambda frame: reinterpret(source(frame), kind, width)

    def _index(self, node, position):
        position = self._translate(position)
        if lane := _subscript(node, "VGPR"):
            lane = self._translate(lane)
            return lambda frame: Value("u", 32, frame.vgprs[position(frame).data][lane(frame).data])
        source, (kind, width) = self._translate(_unviewed(node)), self._element(node)
        return lambda frame: integer(kind, width, bits(source(frame)) >> position(frame).data * width)

    def _slice(self, node, first, last):
        source, first, last = map(self._translate, (_unviewed(node), first, last))

        def read(frame):
            data, high, low = bits(source(frame)), first(frame).data, last(frame).data
            if high >= low:
                return integer("u", high - low + 1, data >> low)
            return Value("u", low - high + 1, sum((data >> n & 1) << low - n for n in range(high, low + 1)))

        return read

    def _cast(self, type_, node):
        (kind, width), source = _type(type_), self._translate(node)
        return lambda frame: convert(source(frame), kind, width)

    def _join(self, *nodes):
        def joined(high, low):
            return Value("u", high.width + low.width, bits(high) << low.width | bits(low))

        parts = list(map(self._translate, nodes))
        return lambda frame: reduce(joined, (part(frame) for part in parts))

    def _unary(self, sign, node):
        compute, operand = UNARY[sign], self._translate(node)
        return lambda frame: compute(operand(frame))

    def _binary(self, left, sign, right):
        compute, left, right = BINARY[sign], self._translate(left), self._translate(right)
        return lambda frame: compute(left(frame), right(frame))

    def _choice(self, *nodes):
        condition, if_true, if_false = map(self._translate, nodes)
        return lambda frame: choose(truth(condition(frame)), if_true(frame), if_false(frame))

    def _call(self, name, *nodes):
        arguments = list(map(self._translate, nodes))
        if local := self._lambdas.get(name):
            return lambda frame: local(frame, *(argument(frame) for argument in arguments))
        function = function_named(name) or self._as_function(name)
        return lambda frame: function(*(argument(frame) for argument in arguments))

    def _as_function(self, name):
        if not name.startswith("v_"):
            return _missing(name)
        routine, (kind, width) = self._instruction_named(name.upper()), _type(name.rpartition("_")[2])

        def call(*arguments):
            frame = Frame({f"S{n}": argument for n, argument in enumerate(arguments)})
            routine.run(frame)
            return reinterpret(frame.variables["D0"], kind, width)

        return call


@cache
def _parser():
    return Lark.open("pseudocode.lark", rel_to=__file__, start="block", parser="lalr")


def _missing(name):
    raise MachineError(f"pseudocode that calls {name}")


def _type(text):
    """From `.u32` or `32'U`. Plain bits count as unsigned."""
    return re.search("[a-z]", text.lower())[0].replace("b", "u"), int(re.search(r"\d+", text)[0])


def _subscript(node, name):
    """The `x` of `name[x]`, if that is what the node is."""
    is_one = node.data == "index" and node.children[0].data == "name" and node.children[0].children == [name]
    return node.children[1] if is_one else None


def _unviewed(node):
    """`S0.u32[63 : 32]` reaches past the view, so bits are counted in the variable itself."""
    return node.children[0] if node.data == "view" and node.children[0].data == "name" else node


def _stored(value, kind, width):
    if value.kind == "f":
        return bits(convert(value, "f", width) if kind == "f" else value) & ones(width)
    return value.data & ones(width)
