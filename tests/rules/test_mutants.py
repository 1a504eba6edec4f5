"""Breaks one rule of the product at a time, to show that the other tests would notice."""

import dataclasses
import importlib
from collections import Counter

import pytest
from properties.test_kernels import faults_of
from rules.expectations import RULES, surprises


def relaunched(monkeypatch, **changes):
    module = importlib.import_module("uniprove.api.analyze_task")
    launch_for = module.launch_for
    monkeypatch.setattr(
        module,
        "launch_for",
        lambda *given, **named: dataclasses.replace(launch_for(*given, **named), **changes),
    )


def waves_have_32_lanes(monkeypatch):
    relaunched(monkeypatch, waves=(32,))


def groups_are_whole(monkeypatch):
    relaunched(monkeypatch, edges="none")


def lanes_leave_loops_together(monkeypatch):
    monkeypatch.setattr("uniprove.prover.dataflow.Propagation._split", lambda *_: None)


def joins_keep_uniformity(monkeypatch):
    monkeypatch.setattr("uniprove.prover.dataflow.Propagation._join", lambda *_: None)


def private_memory_is_shared(monkeypatch):
    monkeypatch.setattr("uniprove.semantics.pointers.may_be_private", lambda *_: False)


def flags_make_no_poison(monkeypatch):
    monkeypatch.setattr("uniprove.semantics.operation.Step.has", lambda *_: False)


def freeze_is_a_copy(monkeypatch):
    monkeypatch.setattr("uniprove.prover.dataflow.possibly_poison", lambda *_, **__: set())


@pytest.mark.parametrize(
    ("mutate", "rules"),
    [
        (waves_have_32_lanes, "analyze/library-calls.ll"),
        (groups_are_whole, "analyze/launch-reads.ll"),
        (lanes_leave_loops_together, "analyze/control-flow.ll"),
        (joins_keep_uniformity, "analyze/control-flow.ll"),
        (private_memory_is_shared, "analyze/memory.ll"),
        (flags_make_no_poison, "verify/poison.ll"),
        (freeze_is_a_copy, "analyze/poison.ll"),
    ],
)
def test_the_rules_catch_a_false_proof(monkeypatch, mutate, rules):
    mutate(monkeypatch)
    found = surprises((RULES / rules).read_text())
    assert any(surprise.endswith(("found uniform", "found valid")) for surprise in found)


@pytest.mark.parametrize(
    ("mutate", "first"),
    [
        (waves_have_32_lanes, 21),
        (lanes_leave_loops_together, 50),
        (joins_keep_uniformity, 15),
        (private_memory_is_shared, 21),
    ],
)
def test_random_kernels_catch_a_false_proof(monkeypatch, mutate, first):
    mutate(monkeypatch)
    # The search starts at a kernel that is known to tell, only to save time.
    assert any(fault for seed in range(first, first + 60) for fault in faults_of(seed, Counter()))
