"""A disk cache of final answers, keyed by content. No fault in it is more than a miss."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from uniprove.errors import InputError
from uniprove.output import write_file
from uniprove.run.task import R, Task, TaskResults
from uniprove.run.wire import pack, unpack_plain_data
from uniprove.versions import build_digest

_SEAL_BYTES = 32
_DEFAULT_MEGABYTES = 1000
_DISK_BLOCK = 4096  # the least that a file takes up
# An entry, or the draft of one that a killed run left. The folder may be one that holds other things too.
_OUR_FILE = re.compile(r"[0-9a-f]{62}|\.uniprove-[0-9a-f]+\.tmp")


def cache_folder() -> Path:
    if chosen := os.environ.get("UNIPROVE_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "uniprove")


def size_limit() -> int:
    """In bytes."""
    megabytes = os.environ.get("UNIPROVE_CACHE_MB") or str(_DEFAULT_MEGABYTES)
    if not re.fullmatch(r"[0-9]{1,12}", megabytes):
        raise InputError(f"UNIPROVE_CACHE_MB must be a whole number of megabytes, not `{megabytes}`")
    return int(megabytes) * 10**6


def load(task: Task[R]) -> TaskResults[R]:
    """The answers that earlier runs left and that still hold; no results if there are none."""
    stored = (key := _key(task)) and read(key)
    if not isinstance(stored, TaskResults):
        return TaskResults()
    stored.answers = {
        index: it for index, it in stored.answers.items() if it.result and task.is_current(it.result)
    }
    return stored


def store(task: Task[R], task_results: TaskResults[R]) -> None:
    """Keep the final answers, so that the next run tries only the others again."""
    final = {
        index: replace(answer, seconds=None)
        for index, answer in task_results.answers.items()
        if answer.result is not None and not answer.failure and task.is_final(answer.result)
    }
    if final and (key := _key(task)):
        write(key, TaskResults(task_results.outline, final))


def key_of(*identity: object) -> str:
    return hashlib.sha256(ascii((build_digest(), *identity)).encode()).hexdigest()


def read(key: str) -> object:
    """None if there is no such entry."""
    with contextlib.suppress(Exception):  # unpickling can raise anything
        entry = _path(key).read_bytes()
        seal, body = entry[:_SEAL_BYTES], entry[_SEAL_BYTES:]
        if seal == _seal(key, body):
            with contextlib.suppress(OSError):  # it may be read-only
                os.utime(_path(key))
            return unpack_plain_data(zlib.decompress(body))
    return None


def write(key: str, results: object) -> None:
    body = zlib.compress(pack(results), level=1)
    with contextlib.suppress(InputError):
        write_file(_path(key), _seal(key, body) + body)


def trim(limit: int) -> None:
    """Delete the least recently used entries, down to `limit` bytes. To another run that is only a miss."""
    total = 0
    for _, size, path in sorted(_entries(), reverse=True):
        total += size
        if total > limit:
            with contextlib.suppress(OSError):
                os.unlink(path)


def _entries() -> Iterator[tuple[int, int, str]]:
    """When each was last used, the room that it takes, and its path."""
    for shelf in range(256):
        with contextlib.suppress(OSError), os.scandir(cache_folder() / f"{shelf:02x}") as files:
            for file in files:
                if _OUR_FILE.fullmatch(file.name):
                    with contextlib.suppress(OSError):  # another run may have just deleted it
                        status = file.stat()
                        yield status.st_mtime_ns, max(status.st_size, _DISK_BLOCK), file.path


def _key(task: Task[R]) -> str | None:
    if (options := task.options()) is None:
        return None
    return key_of(type(task).__qualname__, task.name, hashlib.sha256(task.data).hexdigest(), options)


def _path(key: str) -> Path:
    return cache_folder() / key[:2] / key[2:]


def _seal(key: str, body: bytes) -> bytes:
    """Covers the key too, so that an entry under the wrong name counts as damaged."""
    return hashlib.sha256(key.encode() + body).digest()
