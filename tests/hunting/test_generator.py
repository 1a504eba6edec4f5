"""Generated functions and mutants are well formed, repeatable, and made of what the table holds."""

from random import Random

import pytest
from programs import needs

from uniprove import Source
from uniprove.frontend.load import read_module
from uniprove.hunting.folds import operations_in
from uniprove.hunting.frames import module_of
from uniprove.hunting.generator import Generator
from uniprove.hunting.gpus import gpus_for
from uniprove.hunting.model import Tally
from uniprove.hunting.mutator import well_formed
from uniprove.hunting.rounds import favour_after
from uniprove.hunting.seeds import mutant_of, seeds_in
from uniprove.hunting.vocabulary import vocabulary_for
from uniprove.semantics.amdgpu.lanes import PERMUTE
from uniprove.semantics.table import TABLE, intrinsic

[AMD], [NVIDIA] = gpus_for("gfx90a", None), gpus_for("sm_90", None)


def written(gpu, count, seed=0, favour=None):
    generator = Generator(gpu, vocabulary_for(gpu.dialect, 0), seed, favour or {})
    return module_of(map(generator.function, range(count)), gpu)


def operations(text):
    return {name for it in read_module(Source("m.ll", text)).definitions for name in operations_in(it)}


@pytest.mark.parametrize("gpu", [AMD, NVIDIA], ids=lambda gpu: gpu.name)
def test_every_function_passes_the_verifier_and_every_exact_lane_operation_is_used(gpu):
    text = written(gpu, 400)
    assert well_formed(text)
    prefix = "llvm.amdgcn." if gpu is AMD else "llvm.nvvm."
    rows = {name for name, row in TABLE.items() if name.startswith(prefix) and row.effects.crosses_lanes}
    inexact = {name for name in rows if ".reduce.f" in name or ".elect." in name}  # no run knows the result
    assert {*(rows - inexact), "phi", "switch", "load", "store", "atomicrmw"} - operations(text) == set()


def test_a_seed_fixes_the_functions():
    assert written(AMD, 20, seed=1) == written(AMD, 20, seed=1) != written(AMD, 20, seed=2)


def test_a_new_row_is_hunted(monkeypatch, request):
    name = "llvm.amdgcn.ds.permute"
    assert name not in TABLE
    request.addfinalizer(intrinsic.cache_clear)
    intrinsic.cache_clear()
    monkeypatch.setitem(TABLE, name, PERMUTE)
    assert f"call i32 @{name}(i32 " in written(AMD, 100)


def test_what_a_pipeline_changes_is_written_more_often():
    changed, other = "llvm.amdgcn.writelane", "llvm.amdgcn.readfirstlane"
    tally = Tally()
    tally.drawn.update({changed: 50, other: 50, "llvm.amdgcn.ballot": 100})
    tally.touched.update({changed: 40})
    plain, favoured = written(AMD, 150), written(AMD, 150, favour=favour_after(tally))
    assert favoured.count(changed) > 2 * plain.count(changed)
    assert 0 < favoured.count(other) < plain.count(other)


SEED = """
; RUN: opt -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -passes=sink -S %s
@table = addrspace(4) constant [1 x ptr] [ptr @apart]
define internal i32 @helper(i32 %v) { ret i32 %v }
define void @apart() { ret void }
define i32 @"a name"(i32 %0, ptr addrspace(1) readonly captures(none) %p) memory(argmem: read) {
  %2 = load i32, ptr addrspace(1) %p
  %"so far" = add i32 %2, %0
  %3 = call i32 @helper(i32 %"so far")
  ret i32 %3
}
"""


@needs("opt-22")
def test_a_seed_is_one_function_with_its_target_and_no_promise_that_an_edit_could_break():
    seed = seeds_in("s.ll", SEED.encode(), "opt-22", None, None)[-1]
    module = read_module(Source("s.ll", seed.text))
    assert [function.name for function in module.definitions] == ["helper", "a name"]
    function = module.functions["a name"]
    assert dict(function.attributes) == {"target-cpu": "gfx90a"} and not function.arguments[1].attributes
    vocabulary = vocabulary_for(seed.dialect, 0)
    mutants = {mutant_of(seed, vocabulary, Random(n)) for n in range(40)}
    assert all(map(well_formed, mutants)) and len(mutants) > 25
    assert len({name for it in mutants for name in operations(it) if name.startswith("llvm.")}) > 5
