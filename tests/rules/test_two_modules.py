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
CYCLE = """
target triple = "amdgcn-amd-amdhsa"
@table = addrspace(4) constant i32 1
declare void @g(i32)
define void @f(i1 %c) {
  br i1 %c, label %a, label %b
a:
  %v = load i32, ptr addrspace(4) @table, !range !0
  call void @g(i32 %v) #0
  br label %b
b:
  br i1 %c, label %a, label %exit
exit:
  ret void
}
attributes #0 = { cold }
!0 = !{i32 0, i32 8}
"""
BUNDLE = """
target triple = "amdgcn-amd-amdhsa"
declare void @g()
define void @f() {
  call void @g() #0 [ "tag"() ]
  ret void
}
attributes #0 = { cold }
"""
FIELD = """
target triple = "amdgcn-amd-amdhsa"
%pair = type { i32, i32 }
@g = external addrspace(1) global i8
define void @f() {
  store i32 0, ptr addrspace(1) getelementptr (%pair, ptr addrspace(1) @g, i32 0, i32 1)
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


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        (CYCLE, "cold", "noreturn"),
        (CYCLE, "i32 0, i32 8", "i32 4, i32 8"),
        (CYCLE, "constant i32 1", "constant i32 2"),
        (BUNDLE, "cold", "noreturn"),
    ],
    ids=["attribute in a cycle", "metadata in a cycle", "constant in a cycle", "attribute beside a bundle"],
)
def test_unmodelled_code_of_one_text_may_still_differ(source, old, new):
    assert verdict(source, source) == "valid"
    assert verdict(source, source.replace(old, new)) == "unknown"


def test_a_type_in_a_constant_expression_must_keep_its_layout():
    report = verify(Source("source.ll", FIELD), Source("target.ll", FIELD.replace("{ i32,", "{ i64,")))
    assert [error.cause for error in report.errors] == [
        "the type %pair is laid out differently in the two modules"
    ]


LOADS, STORES = "%v = load ptr, ptr @g\n  call void @use(ptr %v)", "store i32 1, ptr @g"


def module_with(definitions, body):
    return f"""
target triple = "amdgcn-amd-amdhsa"
{definitions}
@a = global i32 0
@b = global i32 0
declare void @use(ptr)
define void @f() {{
  {body}
  ret void
}}
"""


@pytest.mark.parametrize(
    ("old", "new", "body"),
    [
        ("@g = global i64 9", "@g = global i64 10", LOADS),
        ("@g = global i32 0", "@g = constant i32 0", STORES),
        ("@g = global [4 x i32] undef", "@g = global i8 undef", STORES),
        ("@g = global i32 0, align 4", "@g = global i32 0, align 1", STORES),
        ("@g = external global i32", "@g = extern_weak global i32", STORES),
        ("@g = alias i32, ptr @a", "@g = alias i32, ptr @b", STORES),
        ("@g = constant ptr @a", "@g = constant ptr @b", LOADS),
        ("@g = constant ptr @h\n@h = constant i32 1", "@g = constant ptr @h\n@h = constant i32 2", LOADS),
        ('@"g h" = constant i32 1', '@"g h" = constant i32 2', 'call void @use(ptr @"g h") [ "x"() ]'),
        ("declare extern_weak void @g()", "declare void @g()", "call void @use(ptr @g)"),
        ("@g = alias void (), ptr @f", "define void @g() { unreachable }", "call void @use(ptr @g)"),
        ("%t = type { i32, i32 }", "%t = type { i32 }", "call void @use(ptr byval(%t) @a)"),
    ],
)
def test_what_a_function_reaches_by_name_must_keep_its_definition(old, new, body):
    assert verdict(module_with(old, body), module_with(old, body)) == "valid"
    assert verdict(module_with(old, body), module_with(new, body)) != "valid"
    assert verdict(module_with(old, ""), module_with(new, "")) == "valid"


@pytest.mark.parametrize(
    "new",
    [
        "@g = global <2 x float> <float 0.0, float 0.0>",
        "@g = dso_local local_unnamed_addr global i64 0, align 16",
    ],
)
def test_a_definition_may_be_respelled_or_more_aligned(new):
    assert verdict(module_with("@g = global i64 0", STORES), module_with(new, STORES)) == "valid"


def test_an_offset_changes_only_the_index_bits_of_a_pointer():
    text = """
    target triple = "amdgcn-amd-amdhsa"
    target datalayout = "{layout}"
    define ptr @src(ptr %p) {{
      %q = getelementptr i8, ptr %p, i64 4294967296
      ret ptr %q
    }}
    define ptr @tgt(ptr %p) {{
      ret ptr %p
    }}
    """
    found = [verify(Source("k.ll", text.format(layout=it))).results for it in ("p:64:64:64:32", "p:64:64")]
    assert [result.verdict for [result] in found] == ["valid", "invalid"]
