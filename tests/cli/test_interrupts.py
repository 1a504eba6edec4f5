"""Ctrl-C with `--jobs 0`, during a query that would never end."""

import signal
import subprocess
import sys

import psutil
import pytest
from run.toys import HANG_GUARD, wait_for

from uniprove.report.certificate import format_certificate
from uniprove.results import Certificate, Obligation

ENDLESS = """(set-logic QF_BV) (declare-const x (_ BitVec 128)) (declare-const y (_ BitVec 128))
(assert (= (bvmul x y) (_ bv170141183460469231731687303715884105727 128)))
(assert (bvult (bvor x y) (_ bv18446744073709551616 128)))
(check-sat)"""

SCRIPT = f"""
import signal, sys
import z3
from uniprove.decide import claims
from uniprove.cli import main

def prove_spec(spec, effort):
    solver = z3.SolverFor("QF_BV")
    solver.set(ctrl_c=False)
    solver.from_string({ENDLESS!r})
    solver.check()

claims.prove_spec = prove_spec
signal.signal(signal.SIGINT, signal.default_int_handler)
print("started", flush=True)
sys.exit(main([*sys.argv[1:], "--jobs", "0", "--timeout", "1000"]))
"""


def interrupt(*words):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", SCRIPT, *words], **pipes) as command:
        try:
            command.stdout.readline()
            process = psutil.Process(command.pid)
            in_the_solver = process.cpu_times().user + 1
            wait_for(lambda: process.cpu_times().user > in_the_solver)
            command.send_signal(signal.SIGINT)
            assert command.communicate(timeout=HANG_GUARD / 2) == (b"", b"")
        finally:
            command.kill()
    return command.returncode


def test_it_stops_z3(tmp_path):
    (tmp_path / "a.yaml").write_text("claims: [{uniform: threadIdx.x}]")
    assert interrupt("prove", tmp_path / "a.yaml") == 130


def test_it_stops_cvc5(tmp_path):
    pytest.importorskip("cvc5")
    certificate = Certificate("a prime", (), (), (Obligation("it has no factors", ENDLESS),))
    (tmp_path / "a.smt2").write_text(format_certificate(certificate, {}, ""))
    assert interrupt("check", tmp_path / "a.smt2") == -signal.SIGINT  # which a shell reports as 130
