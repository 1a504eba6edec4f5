"""Writing certificates into a folder."""

from __future__ import annotations

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from uniprove.api.inputs import Content
from uniprove.options import Effort
from uniprove.output import Outputs
from uniprove.results import Certificate

_SLUG_LENGTH = 60


class ProofFolder:
    """With no path, it asks for no certificates and writes none. They go out with the other `outputs`."""

    def __init__(self, path: str | os.PathLike[str] | None, outputs: Outputs) -> None:
        self._path, self._outputs = path, outputs
        self._outputs.reserve("--proofs", path)
        self._uses = Counter[str]()

    def asking(self, effort: Effort) -> Effort:
        return effort if self._path is None else replace(effort, certificates=True)

    def write(
        self, inputs: Sequence[Content], proofs: Iterable[tuple[str, Certificate | None]], command: str
    ) -> list[str]:
        """Write each proof about `inputs[0]` to a file that is named after its subject. Returns notes."""
        if self._path is None:
            return []
        from uniprove.report.certificate import NO_FILE, format_certificate

        folder, notes = Path(self._path), []

        def relative(content: Content) -> str:
            return os.path.relpath(os.path.realpath(content.name), folder.resolve())

        hashes = {relative(c) if c.on_disk else NO_FILE: hashlib.sha256(c.data).hexdigest() for c in inputs}
        for subject, certificate in proofs:
            if certificate and certificate.obligations:
                path = folder / self._file_name(Path(inputs[0].name).stem, subject)
                self._outputs.reserve("--proofs", path)
                self._outputs.add(path, format_certificate(certificate, hashes, command))
            elif certificate:
                notes.append(
                    f"{inputs[0].name}: no certificate for {subject}: its proof has only trusted steps"
                )
        return notes

    def _file_name(self, stem: str, subject: str) -> str:
        """The hash tells `a / b` from `a % b`, and no name depends on the order of the claims."""
        mark = hashlib.sha256(ascii(subject).encode()).hexdigest()[:6]
        name = f"{slug(stem)}.{slug(subject)}.{mark}"
        self._uses[name.lower()] += 1
        uses = self._uses[name.lower()]
        return f"{name}.smt2" if uses == 1 else f"{name}-{uses}.smt2"


def slug(text: str) -> str:
    words = "-".join(re.findall(r"\w+", text)).encode()  # a file's name is limited in bytes
    return words[:_SLUG_LENGTH].decode(errors="ignore").rstrip("-") or "proof"
