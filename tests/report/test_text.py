from dataclasses import replace

from report.samples import claim, every_report, function, odd_block, report, rewrite, site, two_paths

from uniprove import InputError, Place, render
from uniprove import results as r
from uniprove.report.diagnostics import format_error
from uniprove.report.lanes import draw_wave


def words(text):
    """Each line, with its spacing taken out."""
    return [" ".join(line.split()) for line in text.splitlines()]


def test_a_counterexample_has_its_launch_and_both_lanes_side_by_side():
    lines = words(render(report("prove", claim(verdict="divergent", counterexample=odd_block()))))
    assert "4 threadIdx.x / 64 REFUTED: divergent, not uniform" in lines
    assert "Wave 1 of blockIdx (0, 0, 0): warpSize 64, blockDim 65x2x1, gridDim 1x1x1, with n = 0" in lines
    start = lines.index("threadIdx (64, 0, 0) (0, 1, 0)")
    assert lines[start + 1 : start + 4] == [f"key {2**63} -1", "row 0 1", "threadIdx.x / 64 1 0"]


def test_a_wave_is_drawn_lane_by_lane():
    example = replace(odd_block(), wave_values=(-5, *[70] * 9, None, None, -5, -5, 70, 70))
    assert draw_wave(example).splitlines() == [
        "lane   0       8",
        "value  ABBBBBBBBB..AABB",
        "       ^^",
        "A = -5  in lanes 0, 12-13",
        "B = 70  in lanes 1-9, 14-15",
        ". is a lane that takes no part",
    ]


def test_a_long_legend_keeps_the_values_of_the_two_lanes():
    lanes = (r.Lane(40, (40, 0, 0), 40), r.Lane(63, (63, 0, 0), 63))
    legend = draw_wave(replace(odd_block(), lanes=lanes, wave_values=tuple(range(64)))).splitlines()[3:]
    assert legend == ["A =  0  in lane 0", "o = 40  in lane 40", "# = 63  in lane 63", "and 61 other values"]


def test_lanes_that_are_left_out_are_mentioned():
    assert "divide by zero" in render(report("prove", claim(leaves_lanes_out=True)))
    assert "divide by zero" not in render(report("prove", claim()))


def test_premises_are_stated_once():
    for each in every_report("x"):
        assert render(each).count("lanes rejoin") == (each.command != "check")


def test_conditions_say_always_and_never_plainly():
    def inferred(text, exact):
        result = r.InferResult("f", "s", "c", None, Place("f"), r.Condition(text, exact))
        return words(render(report("infer", result)))[2]

    assert inferred("true", True) == "is always uniform"
    assert inferred("false", True) == "is never uniform"
    assert inferred("false", False) == "is not proved uniform under any condition"
    assert inferred("k == 0", False) == "is uniform if k == 0 (sufficient, and perhaps not necessary)"


def test_an_analysis_leads_with_roots_and_ends_with_totals():
    root = r.Root(site(), (site("%v", "%v = load i32, ptr %p"),), ())
    lines = words(render(report("analyze", function(roots=(root,)), function("dull"))))
    assert lines[:5] == [
        "k(int*) (k.ll)",
        "uniform: %wave = lshr i32 %x, 6 (my kernel.hip:12)",
        "source: int wave = x / 64;",
        "",
        "- load %v = load i32, ptr %p (my kernel.hip:12)",
    ]
    assert {"Nothing to act on in 1 function", "- dull(int*)", "all values 2 2 2", "budget 2"} <= set(lines)
    assert lines.count("Assuming throughout: wave 64.") == 1


def test_helpers_and_copies_are_shown_only_if_they_add_something():
    roots, unsafe = (r.Root(site(), (), ()),), (r.LaneRead(site(), "unsafe"),)
    text = render(
        report(
            "analyze",
            function("inlined", roots=roots),
            function("__clang_ocl_kern_imp_inlined", is_kernel=False, roots=roots),
            function("stub"),
            function("__clang_ocl_kern_imp_stub", is_kernel=False, roots=roots),
            function("__ockl_harmless", is_kernel=False, roots=roots),
            function("__ockl_doubtful", is_kernel=False, lane_reads=unsafe),
        )
    )
    assert [name for name in ("imp_inlined", "imp_stub", "harmless", "doubtful") if name in text] == [
        "imp_stub",
        "doubtful",
    ]
    assert "not shown: 2 functions" in text


def test_a_rewrite_shows_the_mask_the_paths_and_both_results():
    lines = words(render(report("verify", rewrite(counterexample=two_paths()))))
    expected = ["Active mask 0x00000021: lanes 0, 5", "%v 7 9", "source 7 9", "target 7 poison"]
    assert {*expected, "path entry > exit entry > then (2 times) > exit"} <= set(lines)


def test_reading_an_inactive_lane_is_not_called_a_miscompile():
    text = " ".join(render(report("verify", rewrite(reads_inactive_lane=True))).split())
    assert "invalid (by the inactive-lane rule)" in text
    assert "not evidence of a compiler bug" in text
    assert "miscompile" not in text


def test_a_patch_has_its_cost_table_and_says_that_it_is_static():
    [patch] = [each for each in every_report("x") if each.command == "patch"]
    assert "original 12 20 8 0 355 2 1 3" in words(render(patch))
    assert "static counts" in render(patch)


def test_colour_and_times_appear_only_when_asked():
    proved = report("prove", claim())
    assert "\x1b" not in render(proved)
    assert "\x1b[32muniform\x1b[0m" in render(proved, colour=True)
    assert "Times" not in render(proved)
    assert "Times" in render(proved, stats=True)


def test_an_error_points_at_its_column():
    error = InputError("no such name", Place("a.yaml", 3, 7, "\t字  + nope"))
    assert format_error(error).splitlines() == [
        "a.yaml:3:7: error: no such name",
        "   字  + nope",
        "         ^",
    ]


def test_a_long_line_is_clipped_around_the_caret():
    line = "a + " * 5000 + "@" + " + b" * 5000
    _, shown, caret = format_error(InputError("bad", Place("f", 1, 20001, line))).splitlines()
    assert len(shown) < 130
    assert shown[caret.index("^")] == "@"
