"""Takes a batch of functions through the pipeline, and picks out those that go wrong."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from random import Random
from typing import get_args

from uniprove.blame import Judge, Subject, first_at_fault
from uniprove.errors import InputError, Source
from uniprove.frontend.facts import UserFacts
from uniprove.frontend.load import read_module
from uniprove.frontend.pairs import Pair, pairs_changed_by
from uniprove.hunting.failures import HANG, excuse_for, failure_of
from uniprove.hunting.folds import Fold, operations_in, rows_folded, whole_fold
from uniprove.hunting.frames import Written, module_of
from uniprove.hunting.generator import Generator
from uniprove.hunting.gpus import Dialect
from uniprove.hunting.model import Candidate, Question, Suspect, Tally
from uniprove.hunting.seeds import Seed, mutant_of
from uniprove.hunting.vocabulary import Vocabulary
from uniprove.interpreter.samples import Sample
from uniprove.ir.flow import Flow, IrreducibleError
from uniprove.ir.model import Function
from uniprove.results import Rule
from uniprove.semantics.table import TABLE

_MAX_HANGS = 2  # in a batch, since each takes several runs to find
_SHARE_AFTER_A_HANG = 0.2  # of the time limit
_SOLVER_SIZE = 12  # instructions
_SOLVER_SHARE = 0.05  # of what a judge spends


@dataclass
class Screened:
    tally: Tally = field(default_factory=Tally)
    suspects: list[Suspect] = field(default_factory=list)


def screen_generated(question: Question, numbers: range, generator: Generator) -> Screened:
    """One run of `opt` serves the whole batch."""
    gpu, screen = generator.gpu, _Screen(question)
    written: dict[str, Written] = {}
    candidates = []
    for number in numbers:
        function = generator.function(number)
        written[function.name] = function
        candidates.append(Candidate(number, function.name, module_of([function], gpu)))
    pairs = screen.run(candidates, lambda some: module_of((written[it.name] for it in some), gpu))
    screen.found.tally.drawn.update(it for function in written.values() for it in function.features)
    for pair in pairs:
        folded = rows_folded(pair)
        touched = (it for it in written[pair.name].features if it in folded or it not in TABLE)
        screen.found.tally.touched.update(touched)
    return screen.found


def screen_mutants(
    question: Question, seeds: Mapping[int, Seed], originals: int, vocabularies: Mapping[Dialect, Vocabulary]
) -> Screened:
    """Each has a module of its own. The numbers below `originals` are for the seeds as they are."""
    screen = _Screen(question)
    for number, seed in seeds.items():
        rng = Random(f"{question.seed} mutant {number}")
        text = seed.text if number < originals else mutant_of(seed, vocabularies[seed.dialect], rng)
        screen.run([Candidate(number, seed.name, text, seed.file)], lambda alone: alone[0].text)
    return screen.found


class _Screen:
    def __init__(self, question: Question) -> None:
        self._question, self._pipeline, self._hangs = question, question.pipeline, 0
        self.found = Screened()

    def run(
        self, candidates: Sequence[Candidate], joined: Callable[[Sequence[Candidate]], str]
    ) -> list[Pair]:
        """The functions that change. If `opt` fails, each half is run by itself."""
        tally = self.found.tally
        if self._hangs >= _MAX_HANGS:
            tally.left_out["opt hung on others of their batch"] += len(candidates)
            return []
        try:
            changes = pairs_changed_by(Source("<batch>", joined(candidates)), self._pipeline)
        except InputError as error:
            if failure_of(error)[1] == HANG:  # the halves are small, and a suspect is run again at leisure
                limit = self._question.pipeline.time_limit * _SHARE_AFTER_A_HANG
                self._pipeline = replace(self._pipeline, time_limit=limit)
            if half := len(candidates) // 2:
                return self.run(candidates[:half], joined) + self.run(candidates[half:], joined)
            self._fail(candidates[0], error)
            return []
        by_name = {candidate.name: candidate for candidate in candidates}
        pairs = [pair for pair in changes.pairs if pair.name in by_name]
        tally.functions += len(candidates)
        tally.changed += len(pairs)
        for pair in pairs:
            self._check(by_name[pair.name], pair)
        return pairs

    def _fail(self, candidate: Candidate, error: InputError) -> None:
        tally = self.found.tally
        if excuse := excuse_for(error):
            tally.left_out[excuse] += 1
        elif error.place and error.place.line:
            tally.left_out[f"uniprove cannot read opt's output: {error.cause}"] += 1
        else:
            pass_name, failure = failure_of(error)
            function = read_module(candidate.source).functions[candidate.name]
            fold = Fold(pass_name, operations_in(function), failure=failure)
            self.found.suspects.append(Suspect(candidate, fold, function.size))
            self._hangs += failure == HANG
            tally.functions += 1

    def _check(self, candidate: Candidate, pair: Pair) -> None:
        if not (evidence := self._evidence(pair)):
            return
        rules, witness = evidence
        judge = Judge(UserFacts(), self._question.effort, rules)
        fold = whole_fold("", pair)
        with suppress(InputError):
            subject = Subject(read_module(candidate.source), candidate.name, self._question.pipeline)
            if culprit := first_at_fault(subject, judge, witness):
                fold = whole_fold(culprit.pass_name, culprit.step or pair)
        self.found.suspects.append(Suspect(candidate, fold, pair.source.size, rules))

    def _evidence(self, pair: Pair) -> tuple[tuple[Rule, ...], Sample | None] | None:
        """Runs come first. The solver is for the rare inputs of a peephole, where it is quick."""
        effort = self._question.effort
        judge = Judge(UserFacts(), replace(effort, budget=effort.budget * _SOLVER_SHARE), get_args(Rule))
        best = None
        for rules, sample in judge.failing_runs(pair):
            if not rules:
                return rules, sample
            best = best or (rules, sample)
        if best or pair.source.size > _SOLVER_SIZE * effort.budget or _has_a_cycle(pair.source):
            return best
        result = judge.refutation(pair)
        return (result.rests_on, None) if result else None


def _has_a_cycle(function: Function) -> bool:
    try:
        return bool(Flow(function).loops)
    except IrreducibleError:
        return True
