"""What one run of a wave leaves to be seen, and whether one run refines another."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from oracle.memory import Memory


class Event(NamedTuple):
    """An effect that no later one undoes: a barrier, a message, a volatile access, or a call that writes."""

    name: str
    values: tuple  # its operands, and the memory that it reads
    lanes: tuple = ()  # those that take part, if it is convergent


@dataclass
class Run:
    memory: Memory
    undefined: str = ""  # the undefined behaviour that ended it
    finished: bool = False
    halted: bool = False  # every lane is in one call, which never returns
    chose: bool = False  # it froze poison, read undef or the like, so that other runs are possible
    differing: set[str] = field(default_factory=set)  # values that lanes computed together, unequally
    differing_uses: set[tuple[str, str]] = field(default_factory=set)  # (value, the instruction that read it)
    returned: dict[int, int | None] = field(default_factory=dict)  # by lane
    events: dict[int, list[Event]] = field(default_factory=lambda: defaultdict(list))  # by lane
    dereferenced: set[int] = field(default_factory=set)  # addresses, reached through an argument
    # By (lane, callee, operands): which of `nounwind` and `willreturn` the first such call does not promise.
    unpromised: dict[tuple, set[str]] = field(default_factory=dict)

    @property
    def conclusive(self):
        """Whether a target can be held to this run of its source."""
        return (self.finished or self.halted) and not (self.chose or self.memory.raced)


def violation(source, target):
    """How the target's run fails to refine the source's, or nothing if these two runs do not show that."""
    if not source.conclusive:
        return ""
    if not (source.finished and target.finished):
        return target.undefined
    return next(_differences(source, target), "")


def _differences(source, target):
    for lane in sorted(source.events.keys() | target.events.keys()):
        for before, after in zip_longest(source.events[lane], target.events[lane]):
            if not (before and after and _same_event(before, after)):
                yield f"lane {lane}: {before} became {after}"
    for call, unpromised in source.unpromised.items():
        if promised := unpromised - target.unpromised.get(call, set()):
            yield f"only the target takes (lane, callee, operands) {call} to be {min(promised)}"
    for lane, value in source.returned.items():
        if not _refines(value, target.returned.get(lane)):
            yield f"result of lane {lane}: {value} became {target.returned.get(lane)}"
    if extra := target.memory.written - source.memory.written:
        yield f"only the target stores to {min(extra):#x}"
    if extra := target.dereferenced - source.dereferenced:
        yield f"only the target needs {min(extra):#x} to be dereferenceable"
    for address in sorted(source.memory.written):
        before, after = source.memory.byte(None, address), target.memory.byte(None, address)
        if not _refines(before, after):
            yield f"byte at {address:#x}: {before} became {after}"


def _same_event(before, after):
    same = (before.name, before.lanes) == (after.name, after.lanes)
    return same and all(map(_refines, before.values, after.values))


def _refines(before, after):
    return before is None or before == after
