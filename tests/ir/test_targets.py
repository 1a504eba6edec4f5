import pytest

from uniprove.ir.launch import Launch
from uniprove.ir.targets import target_named


@pytest.mark.parametrize(
    ("names", "default", "waves", "in_halves"),
    [
        ("gfx600 fiji gfx90a gfx942:xnack+ gfx950 gfx9-generic gfx9-4-generic", 64, (64,), False),
        ("gfx1010 gfx1030 gfx1151 gfx10-3-generic gfx11-generic", 32, (32, 64), True),
        ("gfx1201 gfx12-generic", 32, (32, 64), False),
        ("gfx1250 sm_70 sm_90a sm_100", 32, (32,), False),
    ],
)
def test_wave_sizes(names, default, waves, in_halves):
    for target in map(target_named, names.split()):
        assert (target.default_wave, target.waves, target.permutes_in_halves) == (default, waves, in_halves)


@pytest.mark.parametrize("name", ["", "generic", "gfx", "gfx9", "x86-64", "sm_"])
def test_unknown_names(name):
    assert target_named(name) is None


def test_limits_only_narrow():
    launch = target_named("sm_90").limit(Launch(max_grid=(8, 2**20, 1)))
    assert (launch.max_block, launch.max_grid) == ((1024, 1024, 64), (8, 65535, 1))
    assert not launch.counts_work_items
    assert target_named("gfx90a").limit(Launch()).counts_work_items
