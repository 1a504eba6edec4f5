"""The short cut through function bodies must be invisible: the same module, or the same error."""

import dataclasses
import random
import re

import pytest

from uniprove.errors import InputError, Source
from uniprove.frontend.llvm.body import BodyReader
from uniprove.frontend.llvm.forms import FormReader
from uniprove.frontend.llvm.module import parse_module
from uniprove.ir.model import Argument, Block, Instruction

REGULAR = """
%pair = type { i32, float }
@table = addrspace(4) constant [2 x i32] [i32 1, i32 2]
declare i32 @g(i32 noundef)

define i32 @f(i32 %0, ptr %p, ptr %callee) {
  %2 = add nsw i32 %0, 1, !dbg !1
  %3 = add nsw i32 %2, 1, !dbg !2   ; the same form
    #dbg_value(i32 %3, !1, !DIExpression(), !2)
  %field = getelementptr %pair, ptr %p, i32 %3, i32 1
  %entry = load i32, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 4), align 4, !range !0
  br label %loop

loop:                ; preds = %loop, %1
  %i = phi i32 [ 0, %1 ], [ %next, %loop ]
  %next = tail call i32 @g(i32 %i) nounwind
  %far = call i32 %callee(i32 %next, ptr %field)
  store i32 %far, ptr %p
  switch i32 %next, label %loop [
    i32 3, label %end
    i32 4, label %end
  ]

end:
  ret i32 %entry
}

define void @h(i32 %a, ptr %q) {
start:
  %b = add nsw i32 %a, 1, !dbg !2
  store i32 %b, ptr %q
  ret void
}
!0 = !{i32 0, i32 9}
!1 = !DILocation(line: 1)
!2 = !DILocation(line: 2)
"""


def describe(item):
    if isinstance(item, list | tuple):
        return [describe(element) for element in item]
    if isinstance(item, Instruction) and item.block is None:
        return fields(item)
    if isinstance(item, Instruction):
        return item.name, item.span  # a stand-in has no span
    return item.name if isinstance(item, Argument | Block) else repr(item)


def fields(instruction):
    return [describe(getattr(instruction, field.name)) for field in dataclasses.fields(instruction)]


def outcome(text):
    try:
        module = parse_module(Source("t.ll", text))
    except InputError as error:
        return error.cause, error.place
    return module.address_taken, [fields(i) for f in module.definitions for i in f.instructions()]


def without_short_cut(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(FormReader, "read", lambda *_: False)
        return outcome(text)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_regular_bodies_take_the_short_cut(ending, monkeypatch):
    text = REGULAR.replace("\n", ending)
    expected = without_short_cut(text)
    monkeypatch.delattr(BodyReader, "read")
    assert outcome(text) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ret void", "ret i32 %a"),
        ("%a, 1, !dbg !2", "%a, 1, !dbg %a"),
        ("{ i32, float }", "{ i32, %absent }"),
        ("%field", "%pair"),
        ("%field", '%"field"'),
        ("%far = ", ""),
        ("%i) nounwind", "%i)\n nounwind"),
        ("%b, ptr %q", "%b, ptr %q\n , align 2"),
        ("i32 @g(i32 %i)", 'i32 asm "mov %i", "=v,v"(i32 %i)'),
        ("start:", "#dbg_value(i32 %a)\nstart:"),
        ("start:", "a:"),
    ],
)
def test_irregular_bodies_read_alike(old, new):
    text = REGULAR.replace(old, new)
    assert text != REGULAR
    assert outcome(text) == without_short_cut(text)


def test_a_copy_has_every_field():
    original = Instruction(*([field.name] for field in dataclasses.fields(Instruction)))
    assert dataclasses.astuple(original.copy(original.block)) == dataclasses.astuple(original)


def mutate(generator, text):
    pieces = re.findall(r".*\n" if generator.random() < 0.3 else r"[-\w%@!#.]+|\s+|.", text)
    at, other = generator.randrange(len(pieces)), generator.choice(pieces)
    alike = generator.choice([piece for piece in pieces if piece[0] == pieces[at][0]])
    pieces[at] = generator.choice(["", "\n", other, alike, alike, f"{pieces[at]} {other}"])
    return "".join(pieces)


def test_mutated_bodies_read_alike(rounds=150):
    generator = random.Random(1)
    for _ in range(rounds):
        text = mutate(generator, REGULAR)
        assert outcome(text) == without_short_cut(text), text
