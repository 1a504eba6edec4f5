"""Launch files: what the user knows about the launches of kernels, by name pattern."""

from __future__ import annotations

from uniprove.errors import InputError, Place, Source
from uniprove.frontend.facts.user import Condition, Promise
from uniprove.frontend.spec.documents import Node, read_documents
from uniprove.frontend.spec.launch_keys import LAUNCH_KEYS, read_launch_keys

_AN_ENTRY = "an entry with `kernel:` and launch keys such as `block:`"


def read_launch_file(source: Source) -> tuple[Promise, ...]:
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


def _entry(node: Node) -> Promise:
    fields = node.fields(_AN_ENTRY, ("kernel", *LAUNCH_KEYS))
    if "kernel" not in fields:
        raise node.error("`kernel` is missing; write `kernel: '*'` for every kernel")
    pattern = fields["kernel"]
    keys = read_launch_keys(fields)
    return Promise(
        pattern=pattern.text("a kernel name or pattern"),
        place=pattern.place,
        waves=keys.waves,
        target=keys.target,
        blocks=keys.blocks,
        max_threads=keys.max_block_threads,
        partial_blocks=keys.partial_blocks,
        conditions=tuple(Condition(snippet.text, snippet.place) for snippet in keys.assume),
    )
