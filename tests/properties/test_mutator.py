"""The mutator is repeatable, makes every kind of edit, and is right when it says so. No prover runs here."""

import random

from oracle.judge import Judge
from oracle.programs import random_program
from properties.rewrite_fuzzer import rewrite_of

from uniprove.hunting.mutator import FAMILIES, mutate

# As a compiler writes it: numbered values, no label on the entry, comments, and a switch over several lines.
COMPILED = """
target triple = "amdgcn-amd-amdhsa"

define i32 @f(i32 noundef %0, ptr addrspace(1) %1) local_unnamed_addr #0 {
  %3 = load i32, ptr addrspace(1) %1, align 4
  switch i32 %0, label %6 [
    i32 0, label %4
  ]

4:                                                ; preds = %2
  %5 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %3)
  br label %6

6:                                                ; preds = %4, %2
  %7 = phi i32 [ %5, %4 ], [ %3, %2 ]
  ret i32 %7
}

attributes #0 = { convergent nounwind }
"""


def test_a_seed_fixes_the_rewrite():
    assert [rewrite_of(seed) for seed in range(10)] == [rewrite_of(seed) for seed in range(10)]


def test_no_run_contradicts_an_edit_that_is_right_by_construction():
    judged = 0
    for seed in range(150):
        if (rewrite := rewrite_of(seed)).refines:
            judge = Judge(rewrite.program, rewrite.source, seed)
            assert not judge.objection(rewrite.target), (seed, rewrite.edits)
            judged += judge.can_judge()
    assert judged >= 20


def test_every_edit_beyond_the_peephole_is_made():
    missing = {family: {edit.__name__ for edit in edits} for family, edits in FAMILIES.items()}
    del missing["peephole"]
    for seed in range(1000):
        text, rng = random_program(seed).text, random.Random(seed)
        for family, names in missing.items():
            if names and (mutant := mutate(text, "k", rng, [family])):
                names.discard(mutant.edit)
        if not any(missing.values()):
            break
    assert not any(missing.values()), missing


def test_compiled_code_is_mutated():
    families = ("attributes", "control flow", "effects", "lanes")
    edits = {
        mutate(COMPILED, "f", random.Random(seed), [each]).edit for each in families for seed in range(20)
    }
    assert {"split_block", "add_memory_attribute", "duplicate", "remove_lane_copy"} <= edits


def test_there_is_no_mutant_if_no_edit_applies():
    assert mutate(COMPILED, "f", random.Random(0), ["globals"]) is None
