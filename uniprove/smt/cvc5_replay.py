"""A second opinion on an SMT-LIB script, from cvc5."""

from __future__ import annotations

import importlib.util
import re
import time
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal

from uniprove.errors import InputError

Status = Literal["unsat", "sat", "timeout"]

_BITS = {"bitblast": "eager"}
_INTEGERS = {"solve-bv-as-int": "iand"}
_WIDE_VARIABLE = re.compile(r"\(declare-const .* \(_ BitVec (?:32|64)\)\)")

# Anything else could write a file (`set-option`) or change the question (`pop`).
_STATEMENTS = {
    "set-logic",
    "set-info",
    "declare-sort",
    "declare-const",
    "declare-fun",
    "define-fun",
    "assert",
}


class MalformedScript(Exception):
    """A script is not a list of declarations and assertions that ends with one `check-sat`."""


def require_cvc5() -> None:
    if importlib.util.find_spec("cvc5") is None:
        raise InputError("checking certificates needs cvc5: pip install cvc5")


@lru_cache(maxsize=1024)  # many certificates rest on the same lemmas
def replay(script: str, timeout: float) -> Status:
    deadline = time.monotonic() + timeout
    for options, share in _attempts(script):
        seconds = min(share * timeout, deadline - time.monotonic())
        if (status := _attempt(script, options, seconds)) != "timeout":
            return status
    return "timeout"


def _attempts(script: str) -> list[tuple[Mapping[str, str], float]]:
    """Options to try in turn, each with its share of the time. A wrong choice never gives up early."""
    if "(set-logic QF_BV)" not in script:
        return [({}, 1.0)]
    if _is_division_lemma(script):
        return [(_INTEGERS, 0.3), (_BITS, 1.0)]
    return [(_BITS, 0.2), (_INTEGERS, 0.2), (_BITS, 1.0)]


def _is_division_lemma(script: str) -> bool:
    variables = script.count("(declare-")
    if "(bvudiv " in script and variables <= 2:
        return True
    is_wide = len(_WIDE_VARIABLE.findall(script)) == variables
    return ("(bvudiv " in script or "(bvurem " in script) and is_wide and variables <= 4


def _attempt(script: str, options: Mapping[str, str], seconds: float) -> Status:
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    milliseconds = max(1, int(min(seconds * 1000, 2**31)))  # 0 would mean no limit
    for name, value in {**options, "incremental": "false", "tlimit-per": str(milliseconds)}.items():
        solver.setOption(name, value)
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "obligation")
    try:
        while not (command := parser.nextCommand()).isNull() and command.getCommandName() in _STATEMENTS:
            if (complaint := command.invoke(solver, parser.getSymbolManager())).startswith("(error"):
                raise MalformedScript(complaint.strip())
        if command.isNull() or command.getCommandName() != "check-sat" or not parser.nextCommand().isNull():
            raise MalformedScript("it must hold only declarations and assertions, and end with (check-sat)")
    except RuntimeError as error:
        raise MalformedScript(str(error)) from None
    result = solver.checkSat()
    return "unsat" if result.isUnsat() else "sat" if result.isSat() else "timeout"
