"""A proof carries the premises that its program needs, and no others."""

import pytest

from uniprove import Source, premises, verify

AMD, NVIDIA = "amdgcn-amd-amdhsa", "nvptx64-nvidia-cuda"
BUFFER_LOAD = "%v = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> splat (i32 1), i32 0, i32 0, i32 0)"
NEEDS = {
    premises.FINITE_TRIPS: (AMD, "void @k(i1 %c)", "br label %l\nl:\n br i1 %c, label %l, label %e\ne:"),
    premises.LANES_RETURN: (AMD, "void @k()", "call void @g()"),
    premises.USUAL_LIBRARY: (AMD, "void @k()", "%x = call i64 @__ockl_get_local_id(i32 0)"),
    premises.PLAIN_DESCRIPTORS: (AMD, "void @k()", BUFFER_LOAD),
    premises.MEET_BEFORE_JOINS: (
        NVIDIA,
        "void @k()",
        "%v = call i1 @llvm.nvvm.vote.any.sync(i32 -1, i1 true)",
    ),
    premises.GLOBAL_ARGUMENTS: (NVIDIA, "ptx_kernel void @k(ptr %p)", ""),
}


@pytest.mark.parametrize("premise", NEEDS)
def test_a_premise_is_stated_where_it_is_needed(premise):
    triple, heading, body = NEEDS[premise]
    text = f"""target triple = "{triple}"
    declare void @g()
    declare i64 @__ockl_get_local_id(i32)
    define {heading} {{
    {body}
    ret void
    }}"""
    [result] = verify(Source("a.ll", text), Source("b.ll", text)).results
    assert NEEDS.keys() & set(result.premises) == {premise}
