"""The prover checks what the search hands it."""

import json

import numpy as np
import pytest

from uniprove import Effort
from uniprove.api.specs import one_spec_for_each_claim
from uniprove.frontend.spec.lower import lower_spec
from uniprove.interpreter.shapes import allowed_shapes
from uniprove.prover.conditions import ConditionProver
from uniprove.prover.enumeration import blank_waves
from uniprove.prover.proof import Proof
from uniprove.prover.queries import Queries
from uniprove.prover.read_back import NOT_PROVED, ReadBack
from uniprove.semantics.program import Program

ROWS = "blockDim.y == 1 || blockDim.x % warpSize == 0"


def reader_for(claim, when=None, **keys):
    claims = [{"uniform": claim, **({"when": when} if when else {})}]
    text = json.dumps({"wave": 32, "max_block_threads": 96, "args": {"n": "int"}, **keys, "claims": claims})
    [spec] = one_spec_for_each_claim("spec.yaml", text.encode())
    lowered = lower_spec(spec)
    program = Program(lowered.function, lowered.launch)
    return ReadBack(spec, ConditionProver(program, lowered.claims[0].result.value))


def queries():
    return Queries(Effort(), total=1e7, each=1e7)


def lemmas(reader, *cases):
    found = [reader.prover.by_solver(reader.read(case), queries()) for case in cases]
    assert all(isinstance(proof, Proof) for proof in found)
    return found


def every_shape(reader):
    program = reader.prover.program
    shapes = allowed_shapes(program.launch, 32)
    waves = blank_waves(program.function, len(shapes))
    waves["size"], waves["enqueued"] = 32, shapes
    return waves


@pytest.mark.parametrize(
    ("claim", "cases"),
    [("threadIdx.y", ROWS.split(" || ")), ("threadIdx.y * n", ["blockDim.y == 1", "n == 0"])],
)
def test_the_cases_must_cover_the_condition(claim, cases):
    reader, text = reader_for(claim), " || ".join(cases)
    proofs = lemmas(reader, *cases)
    assert reader.condition(text, proofs, None, queries()).text == text
    assert reader.condition(text, proofs[:1], None, queries()) is NOT_PROVED
    assert reader.condition(text, proofs[1:], None, queries()) is NOT_PROVED


def test_a_lemma_about_another_value_counts_for_nothing():
    other = reader_for("threadIdx.z")
    proofs = [*lemmas(other, "blockDim.z == 1"), other.prover.by_enumeration(every_shape(other))[0]]
    assert reader_for("threadIdx.y").condition("blockDim.z == 1", proofs, None, queries()) is NOT_PROVED


def test_a_run_under_a_guard_says_nothing_of_the_value_without_it():
    reader, guarded = reader_for("threadIdx.y"), reader_for("threadIdx.y", "threadIdx.x == 0")
    proof, _ = guarded.prover.by_enumeration(every_shape(guarded))
    assert guarded.condition("blockDim.x >= 32", [proof], None, queries()) is not NOT_PROVED
    assert reader.condition("blockDim.x >= 32", [proof], None, queries()) is NOT_PROVED


@pytest.mark.parametrize("claim", ["threadIdx.x * (n - 1)", "threadIdx.x * blockIdx.x"])
def test_running_each_shape_proves_nothing_of_a_value_that_reads_more(claim):
    reader = reader_for(claim)
    assert reader.prover.by_enumeration(every_shape(reader)) is None


def test_a_shape_that_was_not_run_is_not_proved():
    reader = reader_for("threadIdx.y")
    proof, _ = reader.prover.by_enumeration(every_shape(reader)[1:])
    assert reader.condition(ROWS, [proof], None, queries()) is NOT_PROVED


def test_exact_needs_a_wave_that_differs_for_each_other_shape():
    reader = reader_for("threadIdx.y")
    waves = every_shape(reader)
    proof, differing = reader.prover.by_enumeration(waves)
    assert not reader.condition(ROWS, [proof], waves, queries()).exact  # some first waves agree
    waves["wave_index"] = differing.clip(0)
    assert reader.condition(ROWS, [proof], waves, queries()).exact
    assert not reader.condition(ROWS, [proof], np.delete(waves, differing.argmax()), queries()).exact
    assert not reader.condition("blockDim.y == 1", [proof], waves, queries()).exact


def test_an_edge_block_is_no_witness_where_the_launch_has_none():
    reader = reader_for("threadIdx.y", block=[32, 2])
    waves = every_shape(reader)
    waves["block"][:, 0], waves["remainder"][:, 0] = 1, 16
    assert reader.condition("false", [], waves, queries()) == NOT_PROVED
