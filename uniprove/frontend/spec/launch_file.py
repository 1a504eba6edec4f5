"""Launch files: what the user knows about the launches of kernels, by name pattern."""

from __future__ import annotations

from dataclasses import dataclass

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.spec.documents import Node, read_documents
from uniprove.frontend.spec.launch_keys import LAUNCH_KEYS, LaunchKeys, read_launch_keys

_AN_ENTRY = "an entry with `kernel:` and launch keys such as `block:`"


@dataclass(frozen=True, kw_only=True)
class LaunchEntry(LaunchKeys):
    kernel: str  # a pattern for the mangled or demangled name
    place: Place


def read_launch_file(source: Source) -> tuple[LaunchEntry, ...]:
    documents = read_documents(source)
    if not documents:
        raise InputError(f"it is empty; expected {_AN_ENTRY}", Place(source.name))
    return tuple(_entry(node) for document in documents for node in _entries(document))


def _entries(document: Node) -> list[Node]:
    """A document is a list of entries, one entry, or a mapping that lists them under `kernels`."""
    document.check_version()
    keys = {key.text("a key") for key, _ in document.pairs(_AN_ENTRY)} if document.is_mapping else set()
    if not keys & {"version", "kernels"}:
        return document.items()
    fields = document.fields("`kernels:`", ("version", "kernels"))
    if "kernels" not in fields:
        raise document.error("`kernels` is missing")
    return fields["kernels"].items()


def _entry(node: Node) -> LaunchEntry:
    fields = node.fields(_AN_ENTRY, ("kernel", *LAUNCH_KEYS))
    if "kernel" not in fields:
        raise node.error("`kernel` is missing; write `kernel: '*'` for every kernel")
    pattern = fields["kernel"]
    keys = read_launch_keys(fields)
    return LaunchEntry(kernel=pattern.text("a kernel name or pattern"), place=pattern.place, **vars(keys))
