"""Holds a target to the runs of its source, over launches of a random program."""

import random

from oracle.effects import Environment
from oracle.evaluator import run
from oracle.runs import violation
from oracle.text import parse

_LAUNCHES = 8


class Judge:
    def __init__(self, program, source, seed):
        """`source` is the text of the program, or of a mutant of it."""
        self.source, self._launches, self._runs = parse(source)["k"], [], {}
        module = self.source.module
        variables = frozenset(name for name, each in module.globals.items() if not each.constant)
        count = _LAUNCHES + bool(module.declarations)
        for number, (wave, arguments) in enumerate(program.launches(random.Random(seed), count)):
            environment = Environment(
                callees=module.declarations,
                overwritten=variables if number % 2 else frozenset(),
                escaped=program.escaped(wave, arguments),
                halts=number == _LAUNCHES,
            )
            self._launches.append({"wave": wave, "arguments": arguments, "environment": environment})

    def _conclusive_runs(self):
        for number, launch in enumerate(self._launches):
            if number not in self._runs:
                self._runs[number] = run(self.source, **launch, seed=number, choose=False)
            if self._runs[number].conclusive:
                yield number, self._runs[number]

    def can_judge(self):
        """Whether the source is defined, and free of races, in some launch."""
        return any(self._conclusive_runs())

    def objection(self, text):
        """How the module's @k fails to refine the source, or nothing if no run shows that."""
        target = parse(text)["k"]
        apart = "convergent" in {*self.source.attributes.function} - {*target.attributes.function}
        for number, before in self._conclusive_runs():
            if problem := violation(before, run(target, **self._launches[number], seed=number, apart=apart)):
                return f"launch {number}: {problem}"
        return ""
