"""Each DPP pattern reads the lane that AMD's ISA manuals give, and not its mirror image."""

import pytest
from rules.expectations import surprises

# For each pattern: its control word, a lane, the lane that it reads, and a likely mistake.
PATTERNS = {
    "quad_perm": (0b00_11_10_01, 22, 23, 21),
    "row_shl": (0x103, 20, 23, 17),
    "row_shr": (0x113, 20, 17, 23),
    "row_ror": (0x123, 17, 30, 20),
    "wave_shl": (0x130, 31, 32, 30),
    "wave_rol": (0x134, 63, 0, 62),
    "wave_shr": (0x138, 32, 31, 33),
    "wave_ror": (0x13C, 0, 63, 1),
    "row_mirror": (0x140, 18, 29, 21),
    "row_half_mirror": (0x141, 18, 21, 29),
    "row_bcast15": (0x142, 50, 47, 63),
    "row_bcast31": (0x143, 50, 31, 47),
    "row_share": (0x155, 18, 21, 5),
    "row_xmask": (0x165, 19, 22, 21),
}


def rewrite(lane, controls, right, wrong, *, active=-1, cpu="gfx90a"):
    """In `lane`, with the `active` lanes running, the DPP move gives `right` and does not give `wrong`."""
    control, rows, banks, zero_fill = controls
    move = (
        f"call i32 @llvm.amdgcn.update.dpp.i32(i32 %old, i32 %v, i32 {control}, i32 {rows}, i32 {banks}, "
        f"i1 {zero_fill})"
    )

    def function(name, value):
        return f"""define i32 @{name}(i32 noundef %v, i32 inreg noundef %old) #0 {{
  %on = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %as_given = icmp eq i64 %on, {active}
  call void @llvm.assume(i1 %as_given)
  %moved = {value}
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %moved, i32 {lane})
  ret i32 %r
}}
"""

    return (
        'target triple = "amdgcn-amd-amdhsa"\n'
        f"; EXPECT: valid\n{function('src', move)}{function('tgt', right)}"
        f"; EXPECT: invalid\n{function('src_wrong', move)}{function('tgt_wrong', wrong)}"
        f'attributes #0 = {{ convergent "target-cpu"="{cpu}" "target-features"="+wavefrontsize64" }}\n'
    )


def read(lane):
    return f"call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 {lane})"


OLD, ZERO = "add i32 %old, 0", "add i32 0, 0"


@pytest.mark.parametrize("name", PATTERNS)
def test_the_lane_that_is_read(name):
    control, lane, source, mistake = PATTERNS[name]
    cpu = "gfx1100" if name in ("row_share", "row_xmask") else "gfx90a"
    assert surprises(rewrite(lane, (control, 15, 15, "false"), read(source), read(mistake), cpu=cpu)) == []


@pytest.mark.parametrize(
    ("lane", "controls", "active", "right", "wrong"),
    [
        pytest.param(16, (0x111, 15, 15, "false"), -1, OLD, read(15), id="past the row"),
        pytest.param(16, (0x111, 15, 15, "true"), -1, ZERO, OLD, id="past the row, zero fill"),
        pytest.param(1, (0x111, 15, 15, "false"), -2, OLD, ZERO, id="inactive source"),
        pytest.param(1, (0x111, 15, 15, "true"), -2, ZERO, OLD, id="inactive source, zero fill"),
        pytest.param(17, (0x111, 0b1101, 15, "true"), -1, OLD, ZERO, id="masked row"),
        pytest.param(21, (0x111, 15, 0b1101, "true"), -1, OLD, read(20), id="masked bank"),
        pytest.param(24, (0x111, 15, 0b1101, "true"), -1, read(23), OLD, id="source in a masked bank"),
    ],
)
def test_lanes_that_read_nothing(lane, controls, active, right, wrong):
    assert surprises(rewrite(lane, controls, right, wrong, active=active)) == []
