"""Modules share what names nothing of their own. No module may be read differently for that."""

import pytest

from uniprove.errors import InputError, Source
from uniprove.frontend.llvm.module import parse_module


def body_of(line, before=""):
    text = f"{before}\ndefine void @f(ptr %p, i32 %x) {{\n  {line}\n  ret void\n}}\n"
    return parse_module(Source("m.ll", text)).functions["f"].blocks[0].instructions


def test_a_line_takes_the_data_layout_of_its_own_module():
    for bits in (64, 32, 64):
        [step, _] = body_of(
            "%q = getelementptr ptr, ptr %p, i32 1", f'target datalayout = "e-p:{bits}:{bits}"'
        )
        assert (step.type.bits, step.element.size) == (bits, bits // 8)


@pytest.mark.parametrize("of", ["%t", "[2 x %t]", "{ %t, %t }"])
def test_a_named_type_is_that_of_its_own_module(of):
    for member in ("i8", "i64"):
        [copy, _] = body_of(f"%v = freeze {of} zeroinitializer", f"%t = type {{ {member} }}")
        assert {leaf.text for it in (copy, *copy.operands) for leaf in it.type.leaves} == {member}


def test_metadata_and_attribute_groups_are_those_of_their_own_module():
    for bound, word in ((9, "nounwind"), (17, "convergent")):
        before = f"declare i32 @g()\nattributes #0 = {{ {word} }}\n!0 = !{{i32 0, i32 {bound}}}"
        load, call, _ = body_of("%v = load i32, ptr %p, !range !0\n  %w = call i32 @g() #0", before)
        assert (load.attributes["!range"], set(call.attributes)) == (f"i32 0, i32 {bound}", {word})


def test_a_global_that_another_module_defined_is_still_missing():
    body_of("%v = load i32, ptr @g", "@g = global i32 0")
    with pytest.raises(InputError, match="undefined global '@g'"):
        body_of("%v = load i32, ptr @g")


def test_a_constant_is_one_object_in_a_known_line_and_in_a_new_one():
    body_of("%a = add i32 %x, 70001")
    known, new, _ = body_of("%a = add i32 %x, 70001\n  %b = mul nuw i32 %x, 70001")
    assert known.operands[1] is new.operands[1]


def test_changing_an_instruction_changes_no_later_module():
    [first, _] = body_of("%a = xor i32 %x, 70002")
    first.operands.reverse()
    first.opcode = "or"
    [second, _] = body_of("%a = xor i32 %x, 70002")
    assert (second.opcode, second.operands[1].elements) == ("xor", (70002,))
