"""Results as bytes, for pipes and for the cache."""

from __future__ import annotations

import dataclasses
import io
import operator
import pickle
from collections.abc import Callable
from types import MappingProxyType
from typing import Any

from uniprove import results
from uniprove.errors import InputError, Place
from uniprove.run.task import Outline, PartResult, TaskResults

_NAMES = [field.name for field in dataclasses.fields(results.ValueResult)]
_FIELDS, _all_fields = list(map(operator.attrgetter, _NAMES)), operator.attrgetter(*_NAMES)


def _flatten(function: results.FunctionResult) -> Any:
    """Values are stored as a column for each field, and those that are alike become one object again."""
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
    _pickler(buffer, results.FunctionResult, _flatten).dump(message)
    return buffer.getvalue()


class Packer:
    """For one worker's answers. An object that has been sent is only referred to, so it must not change."""

    def __init__(self) -> None:
        self._buffer = io.BytesIO()
        self._pickler = _pickler(self._buffer, results.ValueResult, lambda it: (type(it), _all_fields(it)))

    def pack(self, message: object) -> bytes:
        _refill(self._buffer, b"")
        self._pickler.dump(message)
        return self._buffer.getvalue()


class Unpacker:
    """It must be given all that its `Packer` has made, in order."""

    def __init__(self) -> None:
        self._buffer = io.BytesIO()
        self._unpickler = pickle.Unpickler(self._buffer)

    def unpack(self, data: bytes) -> Any:
        _refill(self._buffer, data)
        return self._unpickler.load()


def _refill(buffer: io.BytesIO, data: bytes) -> None:
    buffer.seek(0)
    buffer.truncate(buffer.write(data))
    buffer.seek(0)


def _pickler(buffer: io.BytesIO, kind: type, reduce: Callable[[Any], Any]) -> pickle.Pickler:
    pickler = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {kind: reduce, MappingProxyType: lambda mapping: (dict, (dict(mapping),))}
    return pickler


def unpack_plain_data(data: bytes) -> Any:
    """Read bytes that anyone may have written. They can build result objects, and call nothing else."""
    return _PlainDataUnpickler(io.BytesIO(data)).load()


class _PlainDataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _PLAIN_DATA:
            raise pickle.UnpicklingError(f"{module}.{name} is not a result type")
        return _PLAIN_DATA[module, name]
