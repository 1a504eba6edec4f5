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


def search(*effects, base=BASE, unlikely=(), shape=None, synergy=None, thorough=True):
    """The positions of the edits that are kept, and the sets that were compiled.

    Each edit adds its own amounts to the cost. Those in `synergy` save 10 more if all of them are made.
    """
    changes = [
        Change(Edit(str(n)), shape=(64, 1, 1) if n == shape else None, prospect=0 if n in unlikely else 20)
        for n in range(len(effects))
    ]
    compiled = set()

    def measure(chosen):
        compiled.add(positions := frozenset(map(changes.index, chosen)))
        totals = {name: sum(effects[n].get(name, 0) for n in positions) for name in vars(base)}
        totals["weighted"] -= 10 * bool(synergy and synergy <= positions)
        return replace(base, **{name: getattr(base, name) + total for name, total in totals.items()})

    return list(map(changes.index, paying(changes, measure, thorough=thorough))), compiled


def kept(*effects, **options):
    return search(*effects, **options)[0]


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


def test_edits_that_pay_only_together_are_found_beside_one_that_spoils_them():
    assert kept({"weighted": 2}, {"weighted": 30}, {"weighted": 2}, synergy={0, 2}) == [0, 2]


def test_edits_whose_losses_add_up_are_not_taken_apart():
    _, compiled = search(*[{"weighted": 2}] * 5)
    assert sorted(map(len, compiled)) == [0, 1, 1, 1, 1, 1, 5]


def test_in_a_large_function_each_likely_edit_is_tried_once():
    effects = {"weighted": -5}, {"weighted": 2}, {"weighted": -5}, {"weighted": 1}
    chosen, compiled = search(*effects, unlikely={3}, thorough=False)
    assert chosen == [0, 2]
    assert sorted(map(sorted, compiled)) == [[], [0], [0, 2], [1], [2]]


def test_in_a_large_function_an_edit_that_could_save_next_to_nothing_is_not_compiled():
    assert kept({"weighted": -5}, base=replace(BASE, weighted=10_000), thorough=False) == [0]
    assert search({"weighted": -5}, base=replace(BASE, weighted=100_000), thorough=False) == (
        [],
        {frozenset()},
    )


def test_in_a_large_function_edits_that_paid_alone_are_not_taken_apart():
    chosen, compiled = search(*[{"weighted": -5}] * 3, thorough=False)
    assert (chosen, sorted(map(len, compiled))) == ([0, 1, 2], [0, 1, 1, 1, 3])


def test_in_a_large_function_no_edit_rides_along_with_its_neighbours():
    assert kept(*[{"weighted": -5}, {"weighted": 2}] * 8, thorough=False) == list(range(0, 16, 2))


def test_a_shape_is_tried_with_the_reads_only_if_it_changes_the_code():
    read = {"weighted": 2}
    assert search({}, read, shape=0)[1] == {frozenset(), frozenset({0}), frozenset({1})}
    assert kept({"salu": 1, "weighted": 1}, read, shape=0, synergy={0, 1}) == [0, 1]


@pytest.mark.parametrize(("vgprs", "expected"), [(129, [0]), (135, [])])
def test_an_unlikely_edit_is_tried_if_one_register_stands_in_the_way_of_a_wave(vgprs, expected):
    base = replace(BASE, vgprs=vgprs, occupancy=3)
    assert kept({"vgprs": -1, "occupancy": 1}, base=base, unlikely={0}, thorough=False) == expected


def test_a_large_kernel_has_the_read_that_makes_a_load_scalar(kernel, patch):
    padding = "".join(f"%n{n + 1} = add i32 %n{n}, 1\n" for n in range(500))
    body = f"%n0 = add i32 %n, 1\n{padding}%wave = lshr i32 %x, 6\nLOOK UP %wave"
    [result] = patch(kernel(body), block="256").kernels
    assert result.costs["patch"].vector_loads == 0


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
