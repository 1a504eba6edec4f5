"""What the reader refuses, what it lets pass with a note, and what it must not lose."""

import re
import subprocess
import sys

import pytest

import uniprove
from uniprove.errors import InputError, Source
from uniprove.frontend.load import read_module
from uniprove.frontend.pairs import pairs_between
from uniprove.semantics.table import is_understood, operation_of

TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'
NEWER = 'target triple = "amdgpu9.42-amd-amdhsa"\n'


def read(text, triple=TRIPLE):
    return read_module(Source("t.ll", triple + text))


def function(body):
    return f"define void @f(i32 %a, ptr %p) {{\n{body}\nret void\n}}\ndeclare i32 @g(i32)\n"


def first(module):
    return next(module.functions["f"].instructions())


def assert_refused(text, cause, triple=TRIPLE):
    """The place of the error is marked with `§`."""
    with pytest.raises(InputError, match=re.escape(cause)) as raised:
        read(text.replace("§", ""), triple)
    marked = Source("t.ll", triple + text).place(len(triple) + text.index("§"))
    assert str(raised.value.place) == str(marked)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("§goto next\nnext:", "'goto' is not a known instruction"),
        ("§jump label %next\nnext:", "'jump' is not a known instruction"),
        ("%b = §jump i32 %a, label %next\nnext:", "'jump' is not a known terminator"),
        ("%b = §oops add i32 %a, 1", "'oops' is not a known instruction"),
        ("%b = §oops", "'oops' is not a known instruction"),
        ("%b = add i32 %a, 1 §oops", "not a known part of this instruction"),
        ("%b = call i32 @g(i32 1) §oops", "not a known part of this instruction"),
        ("%b = call i32 @g(i32 1)\n§oops", "not a known instruction"),
        ("%b = load i32, ptr %p, §oops 3", "not a known part of this instruction"),
        ("%b = add i32 %a, 1, §align 4", "not a known part of this instruction"),
        ("%b = call i32 @g(i32 §oops 1)", "not a known attribute of a parameter"),
        ("%b = add i32 %a, §oops", "not a known word"),
        ("%b = add i32 %a, §nsw", "expected a value of type i32"),
        ("%b = add i32 %a, undef §(1)", "expected an instruction"),
        ("%b = load §oops, ptr %p", "not a known type"),
        ("%b = freeze §<2 x oops> undef", "not a known type"),
        ("%b = add §i32 (i8) %a, 1", "a function type cannot stand here"),
        ('call void @llvm.assume(i1 true) [ "cold"() ] §oops', "not a known word"),
        ("#dbg_value(i32 %a, §oops)", "not a known word"),
        ("%b = tail §add i32 %a, 1", "expected 'call' after 'tail'"),
        ("%b = add §exact i32 %a, 1", "'exact' is not a known flag of 'add'"),
        ("%b = and §disjoint i32 %a, 1", "not a known flag of 'and'"),
        ("%b = sext §nneg i32 %a to i64", "not a known flag of 'sext'"),
        ("%b = icmp §oeq i32 %a, 1", "not a known flag of 'icmp'"),
        ("%b = §icmp i32 %a, 1", "needs exactly one operation"),
        ("%b = §select nnan i1 true, i32 1, i32 2", "fast-math flags do not apply to i32"),
        ("%b = load i32, ptr %p, §align 3", "a power of two"),
        ("%b = alloca i32, §align 0", "a power of two"),
        ("%b = load atomic i32, ptr %p §oops, align 4", "not a known ordering"),
        ("%b = call §range(i32 4, 4) i32 @g(i32 1)", "not a well-formed range"),
        ("%b = call §range(i64 0, 4) i32 @g(i32 1)", "not a well-formed range"),
        ("%b = call §range(i32 0, 4294967297) i32 @g(i32 1)", "not a well-formed range"),
        ("%b = load i32, ptr %p, §!range !{i32 0}", "not a well-formed range"),
        ("%b = load i32, ptr %p, §!range !{i32 0, i32 0}", "not a well-formed range"),
        ("%b = load i32, ptr %p, §!range !{i32 0, i32 8, i32 4, i32 9}", "not a well-formed range"),
        ("%b = add i32 %a, 1, §!range !{i32 0, i32 1}", "only a load or a call"),
        ("%b = call i32 @g(i32 §nonnull 1)", "'nonnull' does not apply to i32"),
        ("%b = freeze float §0xH3C00", "expected a value of type float"),
        ("%b = §addrspacecast ptr %p to ptr", "does not work on"),
        ("invoke i32 @g(i32 1) §to label %next\nnext:", "not how 'invoke' ends"),
        ("indirectbr ptr %p\n§next:", "not how 'indirectbr' ends"),
        ("unreachable\nuselistorder i32 %a, { 1, 0 }\n§next:", "not a directive"),
    ],
)
def test_mistakes_in_a_body(body, cause):
    assert_refused(function(body), cause)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("define §amdgpu_kernl void @f() { ret void }", "not a known word before a function"),
        ("define §internal weak void @f() { ret void }", "only one of these"),
        ("define void @f(i32 §inrg %a) { ret void }", "not a known attribute of a parameter"),
        ("define void @f() §convergnt { ret void }", "not a known attribute of a function"),
        ("define void @f(float §range(i32 0, 1) %a) { ret void }", "does not apply to float"),
        ("§define void @llvm.trap() { ret void }", "cannot have a body"),
        ("declare void @f()\n§oops\ndeclare void @g()", "not a known attribute"),
        ("declare §noundef void @f()", "does not apply to void"),
        ("declare void @f() §memory(nothing)", "with 'nothing' for an argument"),
        ("declare void @llvm.x(i32 immarg) define void @f(i32 %a) { call void @llvm.x(i32 %a§) }", "number"),
        ("attributes #0 = { §inreg }", "not a known attribute of a function"),
        ("attributes §0 = { convergent }", "the number of a group"),
        ("@g = §wek constant i32 1", "not a known word before a global"),
        ("@g = constant i32 1 §2", "expected nothing more"),
        ("@g = global i32 1, §oops", "not a known property"),
        ("@g = global i32 1, §align 6", "a power of two"),
        ("%t = type { i32 } §oops", "expected nothing more"),
        ("§!0 = !{i32 64 i32 1}", "has the operand 'i32 64 i32 1'"),
        ("§!0 = !{!1}", "has the operand '!1'"),
        ("!0 = !DILocation(line: 1 §oops)", "not a known word"),
        ("$c = comdat any §oops", "not a directive"),
        ('target datalayout = §"E-p:64:64"', "little-endian"),
        ("define void @f() { ret void }\n§/* define void @g() { ret void }", "expected a function"),
    ],
)
def test_mistakes_around_the_bodies(text, cause):
    assert_refused(text, cause)


@pytest.mark.parametrize(
    ("body", "note"),
    [
        ("%b = frob i32 %a, 1", "t.ll:3:6: 'frob' is not a known instruction"),
        ("%b = add shiny i32 %a, 1", "t.ll:3:10: 'shiny' is not a known flag of 'add'"),
        ("%b = icmp near i32 %a, 1", "t.ll:3:11: 'near' is not a known flag of 'icmp'"),
        ("%b = call shiny i32 @llvm.amdgcn.workgroup.id.x()", "t.ll:3:11: 'shiny' is not a known flag"),
    ],
)
def test_words_that_any_module_may_have(body, note):
    module = read(function(body))
    assert [text[: len(note)] for text in module.notes] == [note]
    assert not is_understood(operation_of(first(module)))


def test_an_unfamiliar_attribute_in_a_group():
    module = read("declare void @f() #0\nattributes #0 = { shiny(3) nounwind }")
    assert module.functions["f"].attributes == {"shiny": "3", "nounwind": ""}
    assert module.notes[0].startswith("t.ll:3:19: 'shiny'")


def test_an_unfamiliar_instruction_does_not_swallow_the_next():
    module = read(function("%b = frob i32 %a call void @llvm.amdgcn.s.barrier()"))
    assert [i.opcode for i in module.functions["f"].instructions()] == ["unmodelled", "call", "ret"]


@pytest.mark.parametrize("body", ["%b = add exact i32 %a, 1", "%b = add i32 %a, 1 shiny", "whistle"])
def test_a_newer_llvm_may_have_more(body):
    module = read(function(body), NEWER)
    assert not is_understood(operation_of(first(module)))
    assert module.notes[1].startswith("t.ll:3:")


def test_a_newer_terminator_must_show_its_successors():
    module = read(function("jump label %next\nnext:"), NEWER)
    assert [block.name for block in first(module).blocks] == ["next"]
    assert_refused(function("goto §next\nnext:"), "does not end with a terminator", NEWER)
    assert_refused(function("§guard label %next\nunreachable\nnext:"), "must end its own", NEWER)


def test_a_string_attribute_is_not_a_keyword():
    defined = read('define void @f(i32 "inreg" %a) { ret void }').functions["f"]
    assert not defined.shares(defined.arguments[0])


def test_a_group_wins_over_what_is_written_in_place():
    module = read('declare void @f() #0 "a"="1"\nattributes #0 = { "a"="2" }')
    assert module.functions["f"].attributes == {"a": "2"}


def test_the_alignment_of_a_function_is_not_that_of_its_result():
    assert (
        "align" not in first(read("declare ptr @h() align 16" + "\n" + function("call ptr @h()"))).attributes
    )


def test_musttail_is_kept():
    assert "musttail" in first(read(function("musttail call void @f(i32 %a, ptr %p)"))).flags


def test_a_change_within_an_unmodelled_instruction_is_a_change():
    text = function('call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 16) ]')
    changed, same = (pairs_between(read(text), read(text.replace("16", n)))[0] for n in ("32", "16"))
    assert (changed.has_same_code, same.has_same_code) == (False, True)


CALL = "define i32 @f() {{ %v = call {} ret i32 %v }}\n"
LOAD = "define i32 @f(ptr addrspace(1) %p) {{ %v = load i32, ptr addrspace(1) %p, {} ret i32 %v }}\n"
SCOPES = "!0 = !{!2} !1 = !{!3} !2 = distinct !{!2, !4} !3 = distinct !{!3, !4} !4 = distinct !{!4}\n"
CHAIN = "".join(f"!{n} = !{{!{n + 1}}}\n" for n in range(1200))


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (CALL.format("range(i32 0, 8) i32 @g()") + "declare i32 @g()", "declare", "declare range(i32 0, 2)"),
        (CALL.format('i32 @g() [ "x"(i32 1) ]') + "declare i32 @g()", "declare", "declare range(i32 0, 2)"),
        (CALL.format("i32 @g()") + "declare i32 @g()", "declare", "declare fastcc"),
        (LOAD.format("!alias.scope !0, !noalias !1") + SCOPES, "!noalias !1", "!noalias !0"),
        (LOAD.format("!chain !0") + CHAIN + "!1200 = !{i32 1}", "i32 1}", "i32 2}"),
        ("define void @f() prologue i8 1 { ret void }", "i8 1", "i8 2"),
    ],
    ids=["hidden range", "bundle", "convention", "scopes", "long metadata", "prologue"],
)
def test_verify_sees_the_difference(text, old, new, tmp_path):
    source, target = tmp_path / "source.ll", tmp_path / "target.ll"
    source.write_text(TRIPLE + text)
    target.write_text(TRIPLE + text.replace(old, new))
    verdicts = [uniprove.verify(source, other).results[0].verdict for other in (source, target)]
    assert verdicts == ["valid", "unknown"]


def test_reading_does_not_import_llvmlite():
    script = "import sys; from uniprove.frontend.load import load_module\n"
    script += "load_module('t.ll', sys.stdin.buffer.read()); print('llvmlite' in sys.modules)"
    child = subprocess.run([sys.executable, "-c", script], input=TRIPLE, capture_output=True, text=True)
    assert child.stdout == "False\n"
