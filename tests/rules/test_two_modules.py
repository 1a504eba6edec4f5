"""What lies outside a function's text, and can differ only between two modules."""

import pytest

from uniprove import Source, verify

TABLE = """
target triple = "amdgcn-amd-amdhsa"
@table = addrspace(4) constant [2 x i32] [i32 1, i32 2]
define i32 @f() {{
  %v = load i32, ptr addrspace(4) {address}
  ret i32 %v
}}
"""
KERNEL = """
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %x, ptr addrspace(1) %p
  ret void
}
"""


def verdict(source, target):
    [result] = verify(Source("source.ll", source), Source("target.ll", target)).results
    return result.verdict


@pytest.mark.parametrize("address", ["@table", "getelementptr (i32, ptr addrspace(4) @table, i32 1)"])
def test_a_constant_must_keep_its_contents(address):
    source = TABLE.format(address=address)
    assert verdict(source, source) == "valid"
    assert verdict(source, source.replace("[i32 1, i32 2]", "[i32 3, i32 4]")) == "invalid"


def test_the_target_must_pack_threads_if_the_source_does():
    assert verdict(KERNEL, KERNEL) == "valid"
    assert verdict(KERNEL, KERNEL.replace("amdhsa", "amdpal")) == "unknown"
