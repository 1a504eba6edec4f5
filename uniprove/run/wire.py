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
from uniprove.run.task import Outline, PartResult, TaskResults

# Values travel as a column for each field, and those that are alike become one object again.
_FIELDS = [operator.attrgetter(field.name) for field in dataclasses.fields(results.ValueResult)]


def _flatten(function: results.FunctionResult) -> Any:
    return _unflatten, (
        {**vars(function), "values": [list(map(field, function.values)) for field in _FIELDS]},
    )


def _unflatten(fields: dict[str, Any]) -> results.FunctionResult:
    return results.FunctionResult(**{**fields, "values": tuple(map(results.shared_value, *fields["values"]))})


_RESULT_TYPES: list[Any] = [kind for kind in vars(results).values() if dataclasses.is_dataclass(kind)]
_PLAIN_DATA: dict[tuple[str, str], Any] = {
    (maker.__module__, maker.__name__): maker
    for maker in (*_RESULT_TYPES, Place, InputError, PartResult, Outline, TaskResults, dict, _unflatten)
}


def pack(message: object) -> bytes:
    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {
        results.FunctionResult: _flatten,
        MappingProxyType: lambda mapping: (dict, (dict(mapping),)),
    }
    pickler.dump(message)
    return buffer.getvalue()


def unpack_plain_data(data: bytes) -> Any:
    """Read bytes that anyone may have written. They can build result objects, and call nothing else."""
    return _PlainDataUnpickler(io.BytesIO(data)).load()


class _PlainDataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _PLAIN_DATA:
            raise pickle.UnpicklingError(f"{module}.{name} is not a result type")
        return _PLAIN_DATA[module, name]
