"""Stating the block shape, and guarding facts on the host."""

import pytest

WAVE_LOOKUP = "%wave = lshr i32 %x, 6\nLOOK UP %wave"


def test_the_shape_is_stated_on_that_kernel_alone(kernel, patch):
    other = "define void @other() #0 {\n  ret void\n}\n"
    result = patch(kernel(WAVE_LOOKUP, whole_blocks=True) + other, block="128x2", everything=True)
    assert "i32 noundef %n) convergent #1 !reqd_work_group_size !0 {" in result.patched
    assert "!0 = !{i32 128, i32 2, i32 1}" in result.patched
    assert '#0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,256"' in result.patched
    assert '#1 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="256,256"' in result.patched
    assert other in result.patched


def test_a_proof_wins_where_the_metadata_does_not_help(kernel, patch):
    [report] = patch(kernel(WAVE_LOOKUP, whole_blocks=True).replace("1,256", "1,512"), block="192x2").kernels
    loads = {name: cost.vector_loads for name, cost in report.costs.items()}
    assert loads == {"original": 1, "metadata": 1, "patch": 0}


def test_no_shape_is_stated_where_blocks_may_be_partial(kernel, patch):
    result = patch(kernel(WAVE_LOOKUP), block="256", everything=True)
    assert "reqd_work_group_size" not in result.patched
    assert any("partial blocks" in note for note in result.kernels[0].notes)


@pytest.mark.parametrize("thread", ["%x", "%linear", "%low", "%rest"])
def test_no_shape_is_stated_where_llvm_would_miscompile_a_mask(kernel, patch, thread):
    body = f"""
        %y = call i32 @llvm.amdgcn.workitem.id.y()
        %linear = add i32 %x, %y
        %low = and i32 %x, 1023
        %rest = urem i32 %x, 128
        %mask = shl i32 {thread}, 6
        %index = and i32 {thread}, %mask
        LOOK UP %index
    """
    result = patch(kernel(body, whole_blocks=True), block="128", everything=True)
    assert "reqd_work_group_size" not in result.patched
    assert "might then take %index for uniform" in result.kernels[0].notes[0]


IN_A_CYCLE = """
    %odd = trunc i32 %n to i1
    br i1 %odd, label %a, label %b
    a:
    %mask = shl i32 %x, 6
    %index = and i32 %x, %mask
    LOOK UP %index
    br label %b
    b:
    %again = load volatile i1, ptr addrspace(4) null
    br i1 %again, label %a, label %exit
    exit:
"""
UNOPTIMISED_CALLEE = """
define i32 @index_of(i32 %id, ...) {
  %slot = alloca i32, addrspace(5)
  store i32 %id, ptr addrspace(5) %slot
  %copy = load i32, ptr addrspace(5) %slot
  %mask = shl i32 %copy, 6
  %index = and i32 %copy, %mask
  ret i32 %index
}
"""


@pytest.mark.parametrize(
    ("body", "callee"),
    [
        (IN_A_CYCLE, ""),
        ("%index = call i32 (i32, ...) @index_of(i32 %x)\nLOOK UP %index", UNOPTIMISED_CALLEE),
    ],
    ids=["irreducible cycle", "unoptimised callee"],
)
def test_no_shape_is_stated_where_such_a_mask_is_out_of_sight(kernel, patch, body, callee):
    result = patch(kernel(body, whole_blocks=True) + callee, block="128", everything=True)
    assert "reqd_work_group_size" not in result.patched
    assert "might take a masked thread id for uniform" in result.kernels[0].notes[0]


def test_the_host_checks_each_fact_that_the_ir_lacks(kernel, patch):
    facts = {"block": "64x4", "partial_blocks": False, "assume": ("n > 0",)}
    check = patch(kernel(WAVE_LOOKUP).replace("gfx90a", "gfx1100"), **facts).kernels[0].host_check
    assert "assert(blockDim.x == 64 && blockDim.y == 4 && blockDim.z == 1);" in check
    assert "globalSize.x % blockDim.x == 0" in check
    assert "assert(warpSize == 32);" in check
    assert "assert((int)n > 0);" in check
