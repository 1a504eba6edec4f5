"""Each spelling of a launch fact proves what it says, and no more."""

import pytest
from rules.expectations import surprises

from uniprove import Facts, Source, analyze

WHOLE = '"uniform-work-group-size"="true"'
GFX9 = '"target-cpu"="gfx90a"'
LINEAR = f'{GFX9} {WHOLE} "amdgpu-flat-work-group-size"="256,256"'
UNIFORM, DIVERGENT = "uniform", "divergent"


def amdgpu(code, verdict, attributes, shape=None, kind="amdgpu_kernel", system="amdhsa"):
    required = "!reqd_work_group_size !0" if shape else ""
    node = "!0 = !{{i32 {}, i32 {}, i32 {}}}".format(*shape) if shape else ""
    return f"""
target triple = "amdgcn-amd-{system}"
define {kind} void @k() convergent {attributes} {required} {{
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %v = {code} ; EXPECT: {verdict}
  ret void
}}
{node}
"""


@pytest.mark.parametrize(
    ("shape", "code", "verdict"),
    [
        ((128, 2, 1), "lshr i32 %x, 6", UNIFORM),
        ((192, 2, 1), "lshr i32 %x, 6", UNIFORM),
        ((192, 2, 1), "add i32 %y, 0", UNIFORM),
        ((65, 1, 1), "lshr i32 %x, 6", UNIFORM),  # lanes past the end never run
        ((65, 2, 1), "lshr i32 %x, 6", DIVERGENT),  # rows are not padded
        ((96, 2, 1), "add i32 %y, 0", DIVERGENT),
        ((16, 8, 1), "lshr i32 %y, 2", UNIFORM),  # x varies fastest
        ((16, 8, 1), "lshr i32 %y, 1", DIVERGENT),
        ((8, 8, 4), "add i32 %z, 0", UNIFORM),
        ((8, 7, 4), "add i32 %z, 0", DIVERGENT),
        ((1, 1, 1024), "lshr i32 %z, 6", UNIFORM),  # z is not limited to 64
        ((1, 1, 1024), "icmp ugt i32 %z, 1000", DIVERGENT),
        ((128, 1, 1), "icmp ult i32 %x, 64", UNIFORM),
        ((128, 1, 1), "icmp ule i32 %x, 64", DIVERGENT),
        ((128, 1, 1), "or i32 %x, 63", UNIFORM),
        ((128, 1, 1), "or i32 %x, 62", DIVERGENT),
        ((256, 1, 1), "udiv i32 %x, 192", UNIFORM),
        ((256, 1, 1), "udiv i32 %x, 96", DIVERGENT),
    ],
)
def test_work_items_fill_waves_in_linear_order(shape, code, verdict):
    assert surprises(amdgpu(code, verdict, f"{GFX9} {WHOLE}", shape)) == []


@pytest.mark.parametrize(
    ("attribute", "verdict"),
    [
        (WHOLE, UNIFORM),
        ('"uniform-work-group-size"', UNIFORM),
        ('"uniform-work-group-size"="false"', DIVERGENT),
        ("", DIVERGENT),
        ('"amdgpu-flat-work-group-size"="256,256"', DIVERGENT),  # the minimum does not bind an edge group
    ],
)
def test_only_a_promise_rules_out_edge_groups(attribute, verdict):
    assert surprises(amdgpu("add i32 %y, 0", verdict, f"{GFX9} {attribute}", (64, 4, 1))) == []


@pytest.mark.parametrize(
    ("attributes", "verdict"),
    [
        ('"amdgpu-flat-work-group-size"="1,129"', UNIFORM),  # a row of more than 64 is the only row
        ('"amdgpu-flat-work-group-size"="1,130"', DIVERGENT),
        ('"amdgpu-flat-work-group-size"="256,256"', DIVERGENT),  # it allows 128x2, and any edge group
        ('"amdgpu-flat-work-group-size"="64,1"', DIVERGENT),  # an invalid pair says nothing
        ('"amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z"', DIVERGENT),
        ('"amdgpu-no-workitem-id-x"', DIVERGENT),
    ],
)
def test_attributes_bound_only_the_product(attributes, verdict):
    assert surprises(amdgpu("lshr i32 %x, 6", verdict, f"{GFX9} {attributes}")) == []


@pytest.mark.parametrize(("limits", "verdict"), [("1,1", UNIFORM), ("1,2", DIVERGENT)])
def test_a_lone_lane_agrees_with_itself(limits, verdict):
    assert surprises(amdgpu("add i32 %x, %y", verdict, f'"amdgpu-flat-work-group-size"="{limits}"')) == []


@pytest.mark.parametrize(
    ("cpu", "features", "sizes"),
    [
        *[(cpu, "", {64}) for cpu in ("gfx600", "gfx803", "gfx90a", "gfx942", "gfx950", "gfx9-generic")],
        *[(cpu, "", {32}) for cpu in ("gfx1010", "gfx1100", "gfx1201", "gfx1250", "gfx10-3-generic")],
        ("gfx1100", "+wavefrontsize64", {64}),
        ("gfx1100", "-wavefrontsize32", {32}),
        ("", "+wavefrontsize32", {32}),
        ("", "+wavefrontsize64", {64}),
        ("", "", {32, 64}),
    ],
)
def test_wave_sizes(cpu, features, sizes):
    attributes = f'{WHOLE} "target-cpu"="{cpu}" "target-features"="{features}"'
    text = amdgpu("lshr i32 %x, 5", UNIFORM if sizes == {32} else DIVERGENT, attributes, (128, 1, 1))
    only_in_wave64 = f"""
  %size = call i32 @llvm.amdgcn.wavefrontsize()
  %mask = and i32 %size, 32
  %low = mul i32 %x, %mask ; EXPECT: {UNIFORM if sizes == {64} else DIVERGENT}
  ret void"""
    assert surprises(text.replace("  ret void", only_in_wave64)) == []


@pytest.mark.parametrize(
    ("cpu", "feature"), [("gfx90a", "+wavefrontsize32"), ("gfx1250", "+wavefrontsize64")]
)
def test_a_wave_size_that_the_gpu_lacks_is_refused(cpu, feature):
    text = amdgpu("lshr i32 %x, 5", UNIFORM, f'"target-cpu"="{cpu}" "target-features"="{feature}"')
    [error] = analyze(Source("k.ll", text)).errors
    assert cpu in error.cause


@pytest.mark.parametrize(
    ("kind", "system", "verdict"),
    [
        ("amdgpu_kernel", "amdhsa", UNIFORM),
        ("amdgpu_kernel", "amdpal", DIVERGENT),
        ("amdgpu_cs", "amdpal", DIVERGENT),
        ("", "amdhsa", DIVERGENT),  # a kernel of another shape may call it
    ],
)
def test_packing_is_promised_only_in_kernels(kind, system, verdict):
    assert surprises(amdgpu("lshr i32 %x, 6", verdict, LINEAR, (256, 1, 1), kind, system)) == []


@pytest.mark.parametrize(
    ("facts", "verdict"),
    [
        (Facts(block="64x4", partial_blocks=False), UNIFORM),
        (Facts(block="64x4"), DIVERGENT),
        (Facts(block="32x4", partial_blocks=False), DIVERGENT),
        (Facts(block="32x4", partial_blocks=False, wave=32), UNIFORM),
        (Facts(block="32x4", partial_blocks=False, mcpu="gfx1100"), UNIFORM),
        (Facts(assume=("blockDim.x % 64 == 0",), partial_blocks=False), UNIFORM),
        (Facts(assume=("blockDim.x % 32 == 0",), partial_blocks=False), DIVERGENT),
    ],
)
def test_facts_from_the_user(facts, verdict):
    assert surprises(amdgpu("add i32 %y, 0", verdict, ""), facts) == []


@pytest.mark.parametrize(
    ("attribute", "annotations", "verdict"),
    [
        ('"nvvm.reqntid"="32,4"', "", UNIFORM),
        ('"nvvm.reqntid"="48,4"', "", DIVERGENT),
        ('"nvvm.reqntid"="48"', "", UNIFORM),
        ('"nvvm.maxntid"="256"', "", DIVERGENT),
        ('"nvvm.maxntid"="32,4"', "", DIVERGENT),
        ("", ', !"reqntidx", i32 32, !"reqntidy", i32 4', UNIFORM),
        ("", ', !"reqntidx", i32 16, !"reqntidy", i32 4', DIVERGENT),
        ("", ', !"maxntidx", i32 32', DIVERGENT),
    ],
)
def test_nvptx_shapes(attribute, annotations, verdict):
    old_spelling = f'!nvvm.annotations = !{{!0}}\n!0 = !{{ptr @k, !"kernel", i32 1{annotations}}}'
    text = f"""
target triple = "nvptx64-nvidia-cuda"
define {"" if annotations else "ptx_kernel"} void @k() {attribute} {{
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y() ; EXPECT: {verdict}
  ret void
}}
{old_spelling if annotations else ""}
"""
    assert surprises(text) == []
