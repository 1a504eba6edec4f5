"""The certificate file: SMT-LIB 2 under a header of comments. Writing it, and reading it back."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from uniprove.errors import InputError, Place, Source
from uniprove.report.document import spans
from uniprove.report.strings import legible_json
from uniprove.results import Certificate, Obligation
from uniprove.versions import version

FORMAT = 1
NO_FILE = "-"  # stands for the path of an input that was not read from a file

_DIGEST = re.compile(r"^; digest: (.*)\n", re.MULTILINE)
_INPUT = re.compile(r'^; input: ("(?:[^"\\]|\\["\\bfnrt]|\\u[0-9a-f]{4})*") sha256 (\w+)$', re.MULTILINE)
_RESET = "\n(reset)\n"


@dataclass(frozen=True)
class CertificateFile:
    claim: str
    inputs: tuple[tuple[str, str], ...]  # a path relative to the certificate, and that file's SHA-256
    obligations: tuple[Obligation, ...]
    intact: bool  # the digest matches
    command: str


def format_certificate(certificate: Certificate, inputs: Mapping[str, str], command: str) -> str:
    """`inputs` maps each path, relative to the certificate, to its SHA-256."""
    header = [
        f"uniprove certificate, format {FORMAT}. Every (check-sat) must answer unsat.",
        f"claim: {certificate.claim}",
        f"command: {command}",
        *(f"{side} IR: sha256 {digest}" for side, digest in certificate.modules),
        *(f"assumption: {assumption}" for assumption in certificate.assumptions),
        *(f"premise: {premise}" for premise in certificate.premises),
        *(f"trusted: {step}" for step in certificate.trusted),
        f"proved by: uniprove {version()}, Z3 {version('z3-solver')}",
    ]
    head = "".join(map(_comment, header))
    head += "".join(
        f"; input: {legible_json(json.dumps(path))} sha256 {digest}\n" for path, digest in inputs.items()
    )
    body = _RESET.join(
        f"\n{_comment(f'obligation {number}: {obligation.title}')}{obligation.script.strip()}"
        for number, obligation in enumerate(certificate.obligations, 1)
    )
    body += "\n"
    return f"{head}; digest: {_digest(head + body)}\n{body}"


def parse_certificate(source: Source) -> CertificateFile:
    text = source.text.replace("\r\n", "\n")  # git may have changed the line endings
    if not _is_intact(text):  # or an editor, the space at the ends of lines and of the file
        text = "\n".join(line.rstrip(" \t") for line in re.split("[\r\n]", text)).rstrip("\n") + "\n"
    stated = re.match(r"; uniprove certificate, format (\d+)", text)
    if not stated:
        raise InputError("it is not a certificate that `--proofs` wrote", Place(source.name))
    if stated[1] != str(FORMAT):
        raise InputError(
            f"it has format {stated[1]}, and this uniprove reads format {FORMAT}", source.place(0)
        )
    head, _, body = text.partition("\n\n")
    claim, command = (re.search(f"^; {key}: (.*)", head, re.MULTILINE) for key in ("claim", "command"))
    return CertificateFile(
        claim[1] if claim else "",
        tuple((json.loads(path, strict=False), digest) for path, digest in _INPUT.findall(head)),
        tuple(_obligation(script) for script in body.split(_RESET) if script.strip()),
        intact=_is_intact(text),
        command=command[1] if command else "",
    )


def _is_intact(text: str) -> bool:
    digest = _DIGEST.search(text)
    return digest is not None and digest[1] == _digest(_DIGEST.sub("", text, count=1))


def _obligation(script: str) -> Obligation:
    title = re.match(r"\s*; obligation \d+: (.*)", script)
    return Obligation(title[1] if title else "untitled", script)


def _comment(text: str) -> str:
    """On one line whatever the text holds, so that a claim cannot add commands."""
    return f"; {''.join(span.text for span in spans(text))}\n"


def _digest(text: str) -> str:
    return "sha256 " + hashlib.sha256(text.encode()).hexdigest()
