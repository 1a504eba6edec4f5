"""Stating the block shape, and guarding facts on the host."""

import pytest

WAVE_LOOKUP = "%wave = lshr i32 %x, 6\nLOOK UP %wave"
THREE_IDS = """
    %y = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y()
    %z = call i32 @llvm.amdgcn.workitem.id.z()
    %row = add i32 %y, %z
    LOOK UP %row
"""


def test_the_shape_is_a_flat_size_with_bounds_on_the_ids(kernel, patch):
    patched = patch(kernel(THREE_IDS, whole_blocks=True), block="48x5", everything=True).patched
    assert '#1 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="240,240"' in patched
    assert "%x = call range(i32 0, 48) i32 @llvm.amdgcn.workitem.id.x()" in patched
    assert "%y = call noundef range(i32 0, 5) i32 @llvm.amdgcn.workitem.id.y()" in patched
    assert "%z = bitcast i32 0 to i32" in patched
    assert "reqd_work_group_size" not in patched


def test_the_shape_is_stated_on_that_kernel_alone(kernel, patch, tmp_path):
    others = """
define internal i32 @row() noinline #0 {
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  ret i32 %y
}

define amdgpu_kernel void @other(ptr addrspace(1) %out) #0 {
  %row = call i32 @row()
  store i32 %row, ptr addrspace(1) %out
  ret void
}
"""
    (launch := tmp_path / "launch.yaml").write_text("- {kernel: k, block: 128, partial_blocks: false}")
    text = kernel("%row = call i32 @row()\nLOOK UP %row") + others
    patched = patch(text, launch_file=str(launch), everything=True).patched
    assert '"amdgpu-flat-work-group-size"="128,128"' in patched
    assert '#0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,256"' in patched
    assert others in patched


@pytest.mark.parametrize("bounds", ["0, 32", "1, 1024"])
def test_a_range_that_says_more_is_kept(kernel, patch, bounds):
    text = kernel("LOOK UP %x", whole_blocks=True).replace("%x = call", f"%x = call range(i32 {bounds})")
    patched = patch(text, block="128", everything=True).patched
    assert f"range(i32 {bounds})" in patched
    assert '"128,128"' in patched


def test_old_ir_gets_range_metadata(kernel, patch):
    text = kernel("LOOK UP %x", whole_blocks=True) + '!llvm.ident = !{!0}\n!0 = !{!"clang version 17.0.0"}\n'
    patched = patch(text, block="128", everything=True).patched
    assert "%x = call i32 @llvm.amdgcn.workitem.id.x(), !range !{i32 0, i32 128}\n" in patched


def test_a_proof_wins_where_the_metadata_does_not_help(kernel, patch):
    [report] = patch(kernel(WAVE_LOOKUP, whole_blocks=True).replace("1,256", "1,512"), block="192x2").kernels
    loads = {name: cost.vector_loads for name, cost in report.costs.items()}
    assert loads == {"original": 1, "metadata": 1, "patch": 0}


def test_no_shape_is_stated_where_blocks_may_be_partial(kernel, patch):
    result = patch(kernel(WAVE_LOOKUP), block="256", everything=True)
    assert '"256,256"' not in result.patched
    assert any("partial blocks" in note for note in result.kernels[0].notes)


def test_the_host_checks_each_fact_that_the_ir_lacks(kernel, patch):
    facts = {"block": "64x4", "partial_blocks": False, "assume": ("n > 0",)}
    check = patch(kernel(WAVE_LOOKUP).replace("gfx90a", "gfx1100"), **facts).kernels[0].host_check
    assert "assert(blockDim.x == 64 && blockDim.y == 4 && blockDim.z == 1);" in check
    assert "globalSize.x % blockDim.x == 0" in check
    assert "assert(warpSize == 32);" in check
    assert "assert((int)n > 0);" in check
