"""How a hunt is cut into rounds and batches. None of it depends on the number of workers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from random import Random

from uniprove.hunting.generator import Generator
from uniprove.hunting.gpus import Dialect, Gpu
from uniprove.hunting.model import Question, Tally
from uniprove.hunting.screening import Screened, screen_generated, screen_mutants
from uniprove.hunting.seeds import Seed
from uniprove.hunting.vocabulary import Vocabulary
from uniprove.semantics.table import TABLE

_FIRST_ROUND, _LARGEST_ROUND = 200, 6400  # in functions; each round is twice the one before
_LARGEST_BATCH = 50
_LEAST_FAVOUR, _MOST_FAVOUR = 0.25, 12  # what has not been changed so far may still be what goes wrong
_PRIOR = 5  # imagined draws at the usual rate, so that a rare feature is not judged by chance


@dataclass(frozen=True)
class Batch:
    numbers: range
    screen: Callable[[], Screened]


def rounds(count: int) -> Iterator[range]:
    start, size = 0, _FIRST_ROUND
    while start < count:
        yield range(start, min(start + size, count))
        start, size = start + size, min(2 * size, _LARGEST_ROUND)


@dataclass(frozen=True)
class Sources:
    """Where functions come from."""

    gpus: Sequence[Gpu]
    seeds: Sequence[Seed]
    vocabularies: Mapping[Dialect, Vocabulary]


def batches(question: Question, numbers: range, sources: Sources, so_far: Tally) -> Iterator[Batch]:
    """With seeds, the even numbers are theirs and the odd ones are generated."""
    gpus, seeds, vocabularies = sources.gpus, sources.seeds, sources.vocabularies
    mutated, generated = (numbers[::2], numbers[1::2]) if seeds else (range(0), numbers)
    order = Random(f"{question.seed} seeds").sample(seeds, len(seeds))
    for start in range(0, len(mutated), _LARGEST_BATCH // 2):
        part = mutated[start : start + _LARGEST_BATCH // 2]
        chosen = {number: order[number // 2 % len(order)] for number in part}
        yield Batch(part, partial(screen_mutants, question, chosen, 2 * len(seeds), vocabularies))
    # Even a short hunt tries each GPU.
    count, favour = max(len(gpus), -(-len(generated) // _LARGEST_BATCH)), favour_after(so_far)
    for index, gpu in zip(range(min(count, len(generated))), cycle(gpus)):
        part = generated[index::count]
        generator = Generator(gpu, vocabularies[gpu.dialect], question.seed, favour)
        yield Batch(part, partial(screen_generated, question, part, generator))


def favour_after(so_far: Tally) -> dict[str, float]:
    """How much oftener than other rows the pipeline changed each; and so for kinds of statement."""
    favour = {}
    for are_rows in (True, False):
        drawn = {it: count for it, count in so_far.drawn.items() if (it in TABLE) == are_rows}
        usual = (sum(so_far.touched[it] for it in drawn) + 1) / (sum(drawn.values()) + 1)
        for feature, count in drawn.items():
            rate = (so_far.touched[feature] + _PRIOR * usual) / (count + _PRIOR)
            favour[feature] = min(_LEAST_FAVOUR + rate / usual, _MOST_FAVOUR)
    return favour
