import os
import signal
import subprocess
import sys

import psutil
import pytest
from run.toys import HANG_GUARD, Toy, run, wait_for

from uniprove.results import FunctionResult, shared_value
from uniprove.run.pool import Job, run_in_workers
from uniprove.run.task import TaskResults
from uniprove.run.wire import Packer, Unpacker


@pytest.mark.parametrize("jobs", [0, 1, 3])
def test_results_come_in_the_order_of_the_inputs(jobs):
    outcomes = run("a", "b c d e f", "", "g h", jobs=jobs)
    assert [outcome.results for outcome in outcomes] == [["a"], list("bcdef"), [], ["g", "h"]]
    assert all(outcome.notes == ["a note"] for outcome in outcomes)


def test_two_workers_share_one_task(tmp_path):
    [outcome] = run("meet meet", folder=tmp_path, jobs=2)
    assert outcome.results == ["meet", "meet"]


@pytest.mark.parametrize("jobs", [0, 1])
def test_an_exception_costs_one_result(jobs):
    [outcome] = run("a bug b", jobs=jobs)
    first, lost, last = outcome.results
    assert (first, last) == ("a", "b")
    assert lost.startswith("unknown: internal error: KeyError at toys.py:")
    assert "toy0: no answer for bug: internal error" in outcome.notes[-1]


@pytest.mark.parametrize("jobs", [0, 1])
def test_bad_input_hides_nothing_else(jobs):
    unreadable, partly = run("unreadable", "a bad b", jobs=jobs)
    assert list(map(str, unreadable.errors)) == ["toy0: error: no good"]
    assert list(map(str, partly.errors)) == ["toy1: error: a bad part"]
    assert partly.results == ["a", "b"]


def test_a_crash_costs_one_result():
    crashed, other = run("a crash b crash", "c", jobs=1)
    lost = f"unknown: the worker crashed ({signal.strsignal(signal.SIGKILL)})"
    assert crashed.results == ["a", lost, "b", lost]
    assert other.results == ["c"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_crash_among_hundreds_of_quick_parts_is_put_down_to_its_own(jobs):
    words = [f"part{n}" for n in range(700)]
    words[1] = words[300] = words[-1] = "crash"
    [outcome] = run(" ".join(words), jobs=jobs)
    assert ["crash" if "crashed" in result else result for result in outcome.results] == words


def test_an_answer_that_cannot_be_sent_costs_one_result():
    [outcome] = run("a b unsendable c d", jobs=1)
    assert ["lost" if "crashed" in it else it for it in outcome.results] == ["a", "b", "lost", "c", "d"]


def test_values_that_were_sent_before_arrive_whole_and_in_fewer_bytes():
    values = tuple(shared_value(f"%{n}", "unknown", "a reason", ("%use",), "branch") for n in range(100))
    results = [FunctionResult("m.ll", name, name, True, (), (*values,)) for name in ("f", "g")]
    packer, unpacker = Packer(), Unpacker()
    first, second = (packer.pack({0: it}) for it in results)
    assert [unpacker.unpack(message)[0] for message in (first, second)] == results
    assert len(second) < len(first) / 3


def test_a_crash_while_reading_costs_one_input():
    crashed, other = run("abort", "a", jobs=1)
    assert "crashed" in str(crashed.errors[0])
    assert other.results == ["a"]


def test_a_hang_costs_one_result():
    job = Job(Toy("toy", b"a hang b"), TaskResults())
    run_in_workers([job], lambda job: None, 1, time_limit=4)
    results = [job.task_results.answers[n].result for n in range(3)]
    assert results == ["a", "unknown: the worker hung, and was stopped after 4 s", "b"]


def test_no_worker_outlives_a_run():
    before = psutil.Process().children()
    run("a b", "c", jobs=2)
    assert psutil.Process().children() == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_the_parent_stops_a_busy_solver_and_a_running_tool(tmp_path, stop):
    script = f"""
import signal
from run.toys import run
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    run("solve", "tool", folder={str(tmp_path)!r}, jobs=2)
except KeyboardInterrupt:
    print("interrupted")
"""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, **pipes) as parent:
        wait_for(lambda: len(os.listdir(tmp_path)) == 3)
        descendants = [psutil.Process(int(pid)) for pid in os.listdir(tmp_path)]
        parent.send_signal(stop)
        output = parent.communicate(timeout=HANG_GUARD / 2)
    assert output == (b"interrupted\n" if stop == signal.SIGINT else b"", b"")
    wait_for(lambda: not any(map(is_alive, descendants)))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
