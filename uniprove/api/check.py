"""`check`: replay certificates with a second solver."""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass, replace

from uniprove.api.inputs import Content, Input, read, read_all
from uniprove.api.report_builder import IN_PROCESS, Exit, ReportBuilder
from uniprove.errors import InputError
from uniprove.frontend.files import decode
from uniprove.options import Effort
from uniprove.report.certificate import NO_FILE, CertificateFile, parse_certificate
from uniprove.report.model import Report
from uniprove.results import CheckResult
from uniprove.run.execution import Execution
from uniprove.run.task import Part, Plan, Task
from uniprove.smt.cvc5_replay import MalformedScript, replay, require_cvc5

_EXITS = {"confirmed": Exit.HOLDS, "timeout": Exit.UNDECIDED}
_ALTERED = "the file does not match its digest"


def check(
    *inputs: Input, timeout: float = Effort.timeout, execution: Execution = IN_PROCESS
) -> Report[CheckResult]:
    """Replay certificates, or folders of them, with cvc5. Each obligation has `timeout` seconds."""
    builder = ReportBuilder[CheckResult](Effort(timeout=timeout), execution)
    with builder.catching():
        require_cvc5()
        builder.run(read_all(inputs, (".smt2",)), lambda content: _task(content, timeout))
    return builder.report("check", lambda result: _EXITS.get(result.verdict, Exit.REFUTED))


@dataclass(frozen=True)
class CheckTask(Task[CheckResult]):
    certificate: CertificateFile
    changed_input: str  # how an input differs from the one that was proved, if it does
    timeout: float

    def plan(self) -> Plan[CheckResult]:
        claim = self.certificate.claim
        unchecked = any(path == NO_FILE for path, _ in self.certificate.inputs)
        notes = [f"{self.name}: its input was not a file, so a change to it goes unseen"] if unchecked else []
        return Plan(
            [Part(claim, self._check, lambda why: CheckResult(self.name, claim, "timeout", why))], notes
        )

    def _check(self) -> CheckResult:
        return replace(self._replay(), command=self.certificate.command)

    def _replay(self) -> CheckResult:
        certificate = self.certificate
        about = self.name, certificate.claim
        if not certificate.obligations:
            return CheckResult(*about, "altered", "the file has no obligations")
        if certificate.intact and self.changed_input:
            return CheckResult(*about, "input changed", self.changed_input)
        undecided = ""
        for number, obligation in enumerate(certificate.obligations, 1):
            which = f"obligation {number} ({obligation.title})"
            try:
                status = replay(obligation.script, self.timeout)
            except MalformedScript as error:
                return CheckResult(*about, "altered", f"{which} is malformed: {error}")
            if status == "sat":
                also = "" if certificate.intact else f", and {_ALTERED}"
                return CheckResult(*about, "refuted", f"cvc5 finds a counterexample to {which}{also}")
            if status == "timeout" and not undecided:
                undecided = f"cvc5 did not decide {which} in {self.timeout:g} s"
        if not certificate.intact:
            return CheckResult(*about, "altered", _ALTERED)
        return CheckResult(*about, "timeout" if undecided else "confirmed", undecided)


def _task(content: Content, timeout: float) -> CheckTask | InputError:
    try:
        certificate = parse_certificate(decode(content.name, content.data))
    except InputError as error:
        return error
    folder = os.path.dirname(os.path.realpath(content.name)) if content.on_disk else ""
    changes = [_change(folder, path, digest) for path, digest in certificate.inputs if path != NO_FILE]
    return CheckTask(content.name, content.data, certificate, "; ".join(filter(None, changes)), timeout)


def _change(folder: str, path: str, digest: str) -> str:
    file = os.path.join(folder, path)
    if not os.path.isfile(file):
        return f"{path} is missing"
    try:
        same = hashlib.sha256(read(file).data).hexdigest() == digest
    except InputError as error:
        return f"{path}: {error.cause}"
    return "" if same else f"{path} has changed since the proof"
