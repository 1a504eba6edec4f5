"""The state that all the C of one function shares."""

from __future__ import annotations

from dataclasses import dataclass, field

from uniprove.frontend.c.arithmetic import Arithmetic
from uniprove.frontend.c.builder import Operand
from uniprove.frontend.c.builtins import Builtins, LaunchValues
from uniprove.frontend.c.variables import Variables


@dataclass(frozen=True)
class Load:
    array: str
    text: str
    index_text: str
    index: Operand
    value: Operand


@dataclass
class Context:
    arithmetic: Arithmetic
    builtins: Builtins
    variables: Variables
    loads: list[Load] = field(default_factory=list)

    @staticmethod
    def over(launch: LaunchValues, *, guarded: bool) -> Context:
        arithmetic = Arithmetic(launch.builder, guarded=guarded)
        return Context(arithmetic, Builtins(arithmetic, launch), Variables(launch.builder))
