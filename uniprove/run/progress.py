"""A progress bar for long runs, on a terminal only."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 1.0


@contextmanager
def progress_bar(files: int, wanted: bool, noun: str = "input") -> Iterator[Callable[[float], object]]:
    """Gives a function that advances the bar by a number of files, which may be a fraction."""
    if not (wanted and sys.stderr and sys.stderr.isatty()):
        yield lambda files: None
        return
    from tqdm import tqdm

    layout = f"{{percentage:3.0f}}% |{{bar}}| of {files} {noun}{'s' * (files != 1)}, {{elapsed}}"
    # A little over, because fractions that add up to more than the total make tqdm warn.
    with tqdm(total=files + 1e-6, delay=_QUIET_SECONDS, leave=False, miniters=0, bar_format=layout) as bar:
        yield bar.update
