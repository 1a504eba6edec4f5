"""A counterexample to one function is no fault of a pass that knows, or changes, the rest of the module."""

from __future__ import annotations

import re

from uniprove.blame.judge import Judge
from uniprove.blame.subject import Subject
from uniprove.errors import InputError
from uniprove.frontend.llvm.names import key_of
from uniprove.frontend.pairs import Pair, names_reached
from uniprove.interpreter.samples import Sample
from uniprove.ir.model import LOCAL_LINKAGES, Function, Module

_VARIABLE = re.compile(r'^(@(?:[-\w$.]+|"[^"]*")) = ((?:\w+(?:\(\w+\))? )*)global ', re.MULTILINE)


def standing_alone(subject: Subject, pair: Pair, judge: Judge, witness: Sample | None) -> Subject | str:
    """For an invalid pair: a subject that is invalid whatever uses its module, or why none was found."""
    if hidden := _hidden(pair.source_module, pair.source):
        try:
            pair = (subject := subject.exported()).pair
            is_invalid = judge.run_refutes(pair, witness) or bool(judge.refutation(pair))
        except InputError:
            is_invalid = False
        if not is_invalid:
            return (
                f"unmodelled: {hidden[0]} is internal, and the passes may rely on how the module uses it; "
                "with external linkage no counterexample was found"
            )
    before, after = pair.source_module, pair.target_module
    removed = _variables(before, pair.source).keys() - after.named.keys()
    added = _variables(after, pair.target).keys() - before.named.keys()
    if moved := sorted(removed | added):
        return f"unmodelled: the passes add or remove the variable {moved[0]}, so memory is laid out anew"
    if hidden := _hidden(after, pair.target):
        return f"unmodelled: the passes make {hidden[0]} internal, and may rely on how the module uses it"
    return subject


def _hidden(module: Module, function: Function) -> list[str]:
    """The function and its variables, where no other module can name them."""
    variables = [name for name, is_local in _variables(module, function).items() if is_local]
    return [f"@{function.name}", *variables] if function.linkage in LOCAL_LINKAGES else variables


def _variables(module: Module, function: Function) -> dict[str, bool]:
    """The writable variables that a function reaches by name, each with whether its linkage is local."""
    reached = names_reached(module, function)
    found = ((key_of(name), words) for name, words in _VARIABLE.findall(module.source.text))
    return {name: not LOCAL_LINKAGES.isdisjoint(words.split()) for name, words in found if name in reached}
