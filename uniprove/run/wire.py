"""Results as bytes, for pipes and for the cache."""

from __future__ import annotations

import dataclasses
import io
import operator
import pickle
from types import MappingProxyType
from typing import Any

from uniprove import results
from uniprove.errors import InputError, Place
from uniprove.run.task import Answer, Outline, Sheet

_PLAIN_DATA = {
    (kind.__module__, kind.__name__): kind
    for kind in (*vars(results).values(), Place, InputError, Answer, Outline, Sheet, dict)
    if kind in (dict, InputError) or (isinstance(kind, type) and dataclasses.is_dataclass(kind))
}
_value_fields = operator.attrgetter(*(field.name for field in dataclasses.fields(results.ValueResult)))


def pack(message: object) -> bytes:
    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {
        # A module has a great many of these, and the default for a class with slots is several times slower.
        results.ValueResult: lambda value: (results.ValueResult, _value_fields(value)),
        MappingProxyType: lambda mapping: (dict, (dict(mapping),)),
    }
    pickler.dump(message)
    return buffer.getvalue()


def unpack_plain_data(data: bytes) -> Any:
    """Read bytes that anyone may have written. They can build result objects, and call nothing else."""
    return _PlainDataUnpickler(io.BytesIO(data)).load()


class _PlainDataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        if (module, name) not in _PLAIN_DATA:
            raise pickle.UnpicklingError(f"{module}.{name} is not a result type")
        return _PLAIN_DATA[module, name]
