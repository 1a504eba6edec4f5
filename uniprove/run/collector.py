"""Python's collector of cycles, set for work on large modules."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

YOUNG_OBJECTS = 1_500_000


@contextmanager
def rare_collections() -> Iterator[None]:
    """A module is millions of objects that stay alive. Walking them would take a third of the time."""
    usual = gc.get_threshold()
    is_raised = 0 < usual[0] < YOUNG_OBJECTS  # and not by another thread, which will put it back
    if is_raised:
        gc.set_threshold(YOUNG_OBJECTS)
    try:
        yield
    finally:
        if is_raised:
            gc.set_threshold(*usual)
