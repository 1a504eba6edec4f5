"""What generated code costs, and which edits are kept for it."""

from dataclasses import replace

import pytest

from uniprove.results import Cost, Edit
from uniprove.rewrite.changes import Change
from uniprove.rewrite.costs import cost_of
from uniprove.rewrite.search import paying

NESTED_LOOPS = """\
k:      ; -- Begin function k
; %bb.0:
	s_load_dword s0, s[4:5], 0x0
	s_waitcnt lgkmcnt(0)
.LBB0_1:                ; %outer
                        ; =>This Loop Header: Depth=1
                        ;     Child Loop BB0_2 Depth 2
	s_add_i32 s1, s1, 1
.LBB0_2:                ;   Parent Loop BB0_1 Depth=1
                        ; =>  This Inner Loop Header: Depth=2
	v_add_u32_e32 v0, 1, v0
; %bb.3:                ;   in Loop: Header=BB0_1 Depth=1
	s_cbranch_scc1 .LBB0_1
; %bb.4:
	global_store_dword v0, v0, s[0:1]
	s_endpgm
        ; -- End function
"""
BASE = Cost(8, 8, 8, 0, 50, 0, 0, 0, salu=10, weighted=100)


def test_instructions_weigh_by_kind_and_loop_depth():
    cost = cost_of(NESTED_LOOPS, "k")
    assert (cost.valu, cost.salu, cost.scalar_loads) == (1, 1, 1)
    assert cost.weighted == 2 + 8 + 64 + 8 + 16 + 1


def kept(*effects):
    """The positions of the edits that are kept, where each adds its own amounts to the cost."""
    changes = {Change(Edit(str(n))): effect for n, effect in enumerate(effects)}

    def measure(chosen):
        totals = {name: sum(changes[c].get(name, 0) for c in chosen) for name in vars(BASE)}
        return replace(BASE, **{name: getattr(BASE, name) + total for name, total in totals.items()})

    return [int(change.edit.description) for change in paying(list(changes), measure)]


@pytest.mark.parametrize(
    "effect",
    [
        {"valu": -1, "salu": 4, "weighted": 3},
        {"exec_branches": -1, "weighted": 1},
        {"occupancy": 1, "weighted": 1},
        {"occupancy": -1, "weighted": -9},
        {"spills": 1, "weighted": -9},
        {},
    ],
)
def test_an_edit_that_makes_anything_worse_or_nothing_better_is_left_out(effect):
    assert kept(effect) == []


def test_no_edit_rides_along_with_its_neighbours():
    assert kept(*[{"weighted": -5}, {"weighted": 2}] * 8) == list(range(0, 16, 2))


def test_a_read_that_only_adds_scalar_work_is_not_kept(kernel, patch):
    body = """
        %wave = lshr i32 %x, 6
        %wide = zext i32 %wave to i64
        %p = getelementptr i32, ptr addrspace(1) %table, i64 %wide
        %v = load volatile i32, ptr addrspace(1) %p
        store i32 %v, ptr addrspace(1) %own
    """
    [forced] = patch(kernel(body), block="256", everything=True).kernels
    assert forced.costs["patch"].salu > forced.costs["original"].salu
    assert forced.costs["patch"].weighted > forced.costs["original"].weighted
    assert patch(kernel(body), block="256").diff == ""
