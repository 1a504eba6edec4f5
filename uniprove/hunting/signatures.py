"""The types that an intrinsic takes, learnt from LLVM's verifier, since the table of meanings has none.

The verifier matches a signature from left to right, and says whether one is wrong or only too short.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from random import Random

from llvmlite import binding

# Each with how often it is taken, where there is a choice.
_OPERANDS = {"i32": 100, "i64": 30, "i16": 4, "i1": 1, "float": 12, "<2 x i32>": 8}
_RESULTS = {**_OPERANDS, "void": 1, "{ i32, i1 }": 12}
_SUFFIXES = (".i32", ".i64", ".f32", ".i32p")  # some NVVM names spell their types without being overloaded
_TOO_SHORT = "not defined with variable arguments"


@dataclass(frozen=True)
class Signature:
    callee: str  # with the types that it is overloaded on
    result: str
    operands: tuple[str, ...]
    immediates: frozenset[int]  # the operands that must be constants

    @property
    def declaration(self) -> str:
        return f"declare {self.result} @{self.callee}({', '.join(self.operands)})"


def random_signature(stem: str, rng: Random) -> Signature | None:
    """None if LLVM lacks the intrinsic, or if this draw leads to a type that functions are not made of."""
    starts = [(name, result) for name in _spellings(stem) for result in _RESULTS if _answer(name, result, ())]
    if not starts:
        return None
    [(name, result)] = rng.choices(starts, [_RESULTS[result] for _, result in starts])
    operands: tuple[str, ...] = ()
    while not isinstance(answer := _answer(name, result, operands), Signature):
        if not (fitting := [type_ for type_ in _OPERANDS if _answer(name, result, (*operands, type_))]):
            return None
        operands += tuple(rng.choices(fitting, [_OPERANDS[type_] for type_ in fitting]))
    return answer


@cache
def _spellings(stem: str) -> list[str]:
    return [stem] if _is_current(stem) else [stem + end for end in _SUFFIXES if _is_current(stem + end)]


def _is_current(name: str) -> bool:
    """LLVM marks a name that it does not know, and drops one that it upgrades to other code."""
    printed = str(_parsed(f"declare i32 @{name}(i32, i32)"))
    return f"@{name}" in printed and "Unknown intrinsic" not in printed


@cache
def _answer(name: str, result: str, operands: tuple[str, ...]) -> Signature | bool:
    """A whole signature, or else whether more operands could make one of it."""
    arguments = ", ".join(f"{type_} zeroinitializer" for type_ in operands)
    caller = f"define void @caller() {{ call {result} @{name}({arguments}) ret void }}"
    try:
        module = _parsed(f"declare {result} @{name}({', '.join(operands)})\n{caller}")
        module.verify()
    except RuntimeError as error:
        return _TOO_SHORT in str(error)
    if not (declared := re.search(r"^declare [^@]*@([\w.]+)\((.*)\)", str(module), re.MULTILINE)):
        return False
    parameters = re.sub(r"\(.*?\)", "", declared[2]).split(",")
    immediates = frozenset(n for n, parameter in enumerate(parameters) if "immarg" in parameter)
    return Signature(declared[1], result, operands, immediates) if len(parameters) >= len(operands) else False


def _parsed(text: str) -> binding.ModuleRef:
    return binding.parse_assembly(text, binding.create_context())
