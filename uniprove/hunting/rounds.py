"""How a hunt is cut into rounds and batches. None of it depends on the number of workers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random

from uniprove.hunting.gpus import Gpu
from uniprove.hunting.model import Question, Tally
from uniprove.hunting.screening import Screened, screen_generated, screen_mutants
from uniprove.hunting.seeds import Seed

_FIRST_ROUND, _LARGEST_ROUND = 400, 12_800  # in functions; each round is twice the one before
_LARGEST_BATCH = 50
_LEAST_FAVOUR = 0.25  # what a pipeline has not changed so far may still be what it gets wrong


@dataclass(frozen=True)
class Batch:
    numbers: range
    screen: Callable[[], Screened]


def rounds(count: int) -> Iterator[range]:
    start, size = 0, _FIRST_ROUND
    while start < count:
        yield range(start, min(start + size, count))
        start, size = start + size, min(2 * size, _LARGEST_ROUND)


def batches(
    question: Question, numbers: range, gpus: Sequence[Gpu], seeds: Sequence[Seed], so_far: Tally
) -> Iterator[Batch]:
    """With seeds, the even numbers are theirs and the odd ones are generated."""
    mutated, generated = (numbers[::2], numbers[1::2]) if seeds else (range(0), numbers)
    order = Random(f"{question.seed} seeds").sample(seeds, len(seeds))
    for start in range(0, len(mutated), _LARGEST_BATCH // 2):
        part = mutated[start : start + _LARGEST_BATCH // 2]
        chosen = {number: order[number // 2 % len(order)] for number in part}
        yield Batch(part, partial(screen_mutants, question, chosen, 2 * len(seeds)))
    # Even a short hunt tries each GPU.
    count, favour = max(len(gpus), -(-len(generated) // _LARGEST_BATCH)), _favour(so_far)
    for index in range(count):
        if part := generated[index::count]:
            yield Batch(part, partial(screen_generated, question, part, gpus[index % len(gpus)], favour))


def _favour(so_far: Tally) -> dict[str, float]:
    """For each feature, how much oftener than the others the pipeline changed it."""
    usual = (so_far.touched.total() + 1) / (so_far.drawn.total() + 1)
    # Ten imagined draws at the usual rate keep a rare feature from being judged by chance.
    rates = {it: (so_far.touched[it] + 10 * usual) / (drawn + 10) for it, drawn in so_far.drawn.items()}
    return {feature: min(_LEAST_FAVOUR + rate / usual, 4) for feature, rate in rates.items()}
