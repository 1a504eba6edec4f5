"""Follows a kernel's address through host code, to each launch or to where it is lost from sight."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache

from uniprove.frontend.debug_info import source_place
from uniprove.frontend.host.model import HostLaunch
from uniprove.frontend.host.runtime import CONFIGURE, INSPECTS, LAUNCH, STUB
from uniprove.frontend.host.values import Calls, HostValues
from uniprove.ir.graph import predecessors_of, users_among
from uniprove.ir.model import INTERPOSABLE_LINKAGES, Function, Global, Instruction, Module, Value

_MENTION = re.compile(r'@([-\w$.]+|"[^"]*")|"[^"]*"')
_MAX_CALLS = 6
_MAX_STATES = 10_000


@dataclass(frozen=True)
class Uses:
    launches: tuple[HostLaunch, ...] = ()
    refusal: str = ""  # why there may be others


class _Lost(Exception):
    """The argument says where."""


def uses_of(module: Module, symbols: Collection[str], handles: Collection[str]) -> dict[str, Uses]:
    """`handles` are the variables that may hold a stub's address, since they are among the `symbols`."""
    tracker = _Tracker(module)
    mentions: dict[str, list[int]] = {symbol: [] for symbol in symbols}
    # By the text, so that no use is missed for being in a constant or an instruction that the reader skips.
    for match in _MENTION.finditer(module.source.text):
        if (name := (match[1] or "").strip('"')) in mentions:
            mentions[name].append(match.start())
    return {symbol: tracker.uses(symbol, offsets, handles) for symbol, offsets in mentions.items()}


class _Tracker:
    def __init__(self, module: Module) -> None:
        self._module, self._values = module, HostValues(module)
        self._instructions = [i for function in module.definitions for i in function.instructions()]
        self._starts = [instruction.span[0] for instruction in self._instructions]
        self._users = users_among(self._instructions)
        self._predecessors = cache(lambda function: predecessors_of(function.blocks))

    def uses(self, symbol: str, offsets: list[int], handles: Collection[str]) -> Uses:
        """Where the address is lost on one path, the others are still followed."""
        pending: list[tuple[Instruction, Value | None, Calls]] = []
        counts: dict[Instruction, int] = {}
        launches, losses = list[HostLaunch](), list[_Lost]()
        for offset in offsets:
            user = self._instructions[bisect_right(self._starts, offset) - 1] if self._starts else None
            if user and user.span[0] <= offset < user.span[1]:
                counts[user] = counts.get(user, 0) + 1
            elif not self._is_own_line(offset, handles):
                losses.append(_Lost("a variable holds its address"))
        for user, count in counts.items():
            plain = [v for v in user.operands if isinstance(v, Global) and v.name == symbol]
            called = [None] * (user.callee == symbol)
            if count != len(plain) + len(called):
                losses.append(self._escape(user))
            pending += ((user, value, ()) for value in (*called, *plain))
        seen = set(pending)
        while pending:
            user, address, calls = pending.pop(0)
            try:
                if self._is_launch(user, address):
                    launches += self._configured(user, calls)
                    continue
                for onward, inner in self._onward(user, address, calls):
                    steps = ((it, onward, inner) for it in self._users.get(onward, ()))
                    fresh = [step for step in steps if step not in seen]
                    seen.update(fresh)
                    pending += fresh
            except _Lost as lost:
                losses.append(lost)
            if len(seen) > _MAX_STATES:
                losses.append(self._escape(user))
                break
        return Uses(tuple(dict.fromkeys(launches)), str(losses[0]) if losses else "")

    def _is_own_line(self, offset: int, handles: Collection[str]) -> bool:
        place = self._module.source.place(offset)
        line = place.line_text
        if line.startswith(("declare ", "@llvm.used ", "@llvm.compiler.used ")):
            return True
        return line.startswith("@") and (place.column == 1 or line.split()[0][1:].strip('"') in handles)

    def _is_launch(self, user: Instruction, address: Value | None) -> bool:
        if address is None:
            return True
        if user.opcode != "call" or user.operands.count(address) != 1:
            return False
        return user.callee in (LAUNCH, "") and user.operands[0 if user.callee else -1] is address

    def _onward(self, user: Instruction, address: Value | None, calls: Calls) -> list[tuple[Value, Calls]]:
        """The values that stand for the kernel after this use."""
        if user.opcode in ("phi", "select", "freeze") or (
            user.opcode == "load" and user.type.kind == "pointer"
        ):
            return [(user, calls)]
        if user.opcode == "icmp" or INSPECTS.fullmatch(user.callee):
            return []
        callee = self._module.functions.get(user.callee)
        if callee and _is_followed(callee, user) and len(calls) < _MAX_CALLS:
            passed = zip(callee.arguments, user.operands, strict=True)
            return [(argument, (*calls, user)) for argument, given in passed if given is address]
        raise self._escape(user)

    def _configured(self, launch: Instruction, calls: Calls) -> Iterator[HostLaunch]:
        given = [] if launch.callee == LAUNCH else launch.operands[: None if launch.callee else -1]
        arguments = tuple(self._values.at(v, launch, calls) if v.type.kind == "int" else None for v in given)
        configurations, between = self._configurations(launch)
        for configuration in configurations:
            sizes = tuple(self._values.at(size, configuration, calls) for size in configuration.operands)
            equal = tuple(
                (index, position)
                for index, argument in enumerate(given)
                for position, size in enumerate(configuration.operands)
                if argument is size and argument not in between
            )
            yield HostLaunch(self._place(calls[0] if calls else configuration), sizes, arguments, equal)

    def _configurations(self, launch: Instruction) -> tuple[list[Instruction], set[Value]]:
        """The last one on each path to a launch, and the instructions that may run after it."""
        assert launch.block
        predecessors = self._predecessors(self._values.function_of[launch.block])
        found, between, seen = list[Instruction](), set[Value](), set()
        pending = [(launch.block, launch.block.instructions.index(launch))]
        while pending:
            block, stop = pending.pop()
            for instruction in reversed(block.instructions[:stop]):
                if instruction.callee == CONFIGURE:
                    found.append(instruction)
                    break
                if _may_take_a_configuration(instruction):
                    raise _Lost(f"the sizes of its launch at {self._place(launch)} were not found")
                between.add(instruction)
            else:
                if not predecessors[block]:
                    raise _Lost(f"the sizes of its launch at {self._place(launch)} were not found")
                earlier = [origin for origin in predecessors[block] if origin not in seen]
                seen.update(earlier)
                pending += ((origin, len(origin.instructions)) for origin in earlier)
        return found, between

    def _escape(self, user: Instruction) -> _Lost:
        return _Lost(f"its address escapes at {self._place(user)}")

    def _place(self, instruction: Instruction) -> str:
        assert instruction.block
        function = self._values.function_of[instruction.block]
        place = source_place(self._module, instruction) or source_place(self._module, function)
        return f"{place.file}:{place.line}" if place else self._module.source.name


def _is_followed(callee: Function, call: Instruction) -> bool:
    is_final = bool(callee.blocks) and callee.linkage not in INTERPOSABLE_LINKAGES
    return is_final and len(callee.arguments) == len(call.operands)


def _may_take_a_configuration(instruction: Instruction) -> bool:
    """As a launch among the arguments of another does. A stub returns nothing."""
    is_indirect = instruction.opcode == "call" and not instruction.callee and not instruction.name
    return is_indirect or instruction.callee == LAUNCH or STUB in instruction.callee
