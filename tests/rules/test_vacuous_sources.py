"""A source that can never run without undefined behaviour would make any target valid, so it is refused."""

import pytest

import uniprove


def verify(body):
    text = f"""
target triple = "amdgcn-amd-amdhsa"
define i32 @src(i32 noundef %v) convergent "target-cpu"="gfx90a" {{
  {body}
  ret i32 1
}}
define i32 @tgt(i32 noundef %v) convergent "target-cpu"="gfx90a" {{
  ret i32 2
}}
"""
    return uniprove.verify(uniprove.Source("pair.ll", text))


ASSUME = "\n  call void @llvm.assume(i1 %holds)"
MASK = "%on = call i64 @llvm.amdgcn.ballot.i64(i1 true)\n  "


@pytest.mark.parametrize(
    ("never", "rarely"),
    [
        ("%q = udiv i32 1, 0", "%q = udiv i32 1, %v"),
        (f"%holds = icmp ult i32 %v, 0{ASSUME}", f"%holds = icmp eq i32 %v, 123456789{ASSUME}"),
        (f"{MASK}%holds = icmp eq i64 %on, 0{ASSUME}", f"{MASK}%holds = icmp eq i64 %on, 1234567{ASSUME}"),
    ],
)
def test_a_source_must_have_one_defined_run(never, rarely):
    refused = verify(never)
    assert (refused.exit_code, refused.results) == (2, ())
    assert [result.verdict for result in verify(rarely).results] == ["invalid"]
