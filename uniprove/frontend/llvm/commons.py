"""What means the same in every module of one data layout, and so is read only once.

Nothing here names a global, a named type, an attribute group or metadata. Within a module, things that are
spelled alike are one object and others are not, whichever modules were read before.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

from uniprove.ir.model import Constant
from uniprove.ir.types import Type

if TYPE_CHECKING:
    from uniprove.frontend.llvm.forms import Form

_MAX_ENTRIES = 50_000


@dataclass(frozen=True)
class Commons:
    types: dict[str, Type] = field(default_factory=dict)
    constants: dict[tuple[str, str], Constant] = field(default_factory=dict)  # by type and spelling
    forms: dict[str, Form] = field(default_factory=dict)


def commons_of(data_layout: str) -> Commons:
    found = _latest(data_layout)
    if len(found.types) + len(found.constants) + len(found.forms) > _MAX_ENTRIES:
        _latest.cache_clear()
    return _latest(data_layout)


@lru_cache(maxsize=4)
def _latest(data_layout: str) -> Commons:
    return Commons()
