"""Folding and hoisting the lane intrinsics that a kernel has."""

import pytest

READ = "call i32 @llvm.amdgcn.readfirstlane.i32"
STORE = "store i32 %r, ptr addrspace(1) %own"


@pytest.mark.parametrize(
    "call",
    [
        "readfirstlane.i32(i32 %u)",
        "readlane.i32(i32 %u, i32 0)",
        "ds.bpermute(i32 %x, i32 %u)",
        "wave.reduce.umax.i32(i32 %u, i32 0)",
    ],
)
def test_an_intrinsic_of_a_uniform_value_is_folded(kernel, patch, call):
    text = kernel(f"%u = mul i32 %n, %n\n%r = call i32 @llvm.amdgcn.{call}\n{STORE}")
    assert "%r = bitcast i32 %u to i32" in patch(text, everything=True).patched


def test_a_sum_over_lanes_is_not_folded(kernel, patch):
    text = kernel(f"%r = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %n, i32 0)\n{STORE}")
    assert patch(text, everything=True).diff == ""


def test_the_read_that_makes_a_value_scalar_stays(kernel, patch):
    text = kernel(f"%wave = udiv i32 %x, 192\n%r = {READ}(i32 %wave)\nLOOK UP %r")
    assert patch(text, block="256", everything=True).diff == ""


def test_a_reduction_of_a_proved_value_goes(kernel, patch):
    text = kernel(
        f"%u = lshr i32 %x, 6\n%r = call i32 @llvm.amdgcn.wave.reduce.umin.i32(i32 %u, i32 0)\n{STORE}"
    )
    assert "call i32 @llvm.amdgcn.wave.reduce" not in patch(text, block="256").patched


@pytest.mark.parametrize(("predicate", "folded"), [("ne", "bitcast i1 %c to i1"), ("eq", "xor i1 %c, true")])
def test_a_ballot_of_a_uniform_condition_is_folded(kernel, patch, predicate, folded):
    body = f"""
        %c = icmp ult i32 %n, 9
        %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %c)
        %any = icmp {predicate} i64 %mask, 0
        %r = zext i1 %any to i32
        {STORE}
    """
    assert f"%any = {folded}" in patch(kernel(body), everything=True).patched


@pytest.mark.parametrize(("name", "lane"), [("readfirstlane", ""), ("readlane", ", i32 0")])
def test_a_read_is_hoisted_through_operations_with_uniform_operands(kernel, patch, name, lane):
    body = f"""
        %u = mul i32 %n, %n
        %a = xor i32 %x, %u
        %b = mul i32 %a, %u
        %r = call i32 @llvm.amdgcn.{name}.i32(i32 %b{lane})
        {STORE}
    """
    patched = patch(kernel(body)).patched
    assert f"%r.first = call i32 @llvm.amdgcn.{name}.i32(i32 %x{lane})" in patched
    assert "%r.first2 = xor i32 %r.first, %u\n  %r = mul i32 %r.first2, %u" in patched
    assert "%a =" not in patched


def test_a_read_is_not_hoisted_through_a_division(kernel, patch):
    text = kernel(f"%q = udiv i32 100, %x\n%r = call i32 @llvm.amdgcn.readlane.i32(i32 %q, i32 5)\n{STORE}")
    assert patch(text, everything=True).diff == ""


LOOP = f"""
    %wave = lshr i32 %x, 6
    br label %loop
    loop:
    %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    %read = {READ}(i32 {{value}})
    %r = add i32 %read, %i
    store volatile i32 %r, ptr addrspace(1) %own
    %next = add i32 %i, 1
    %more = icmp ult i32 %next, {{bound}}
    br i1 %more, label %loop, label %done
    done:
"""


@pytest.mark.parametrize(("value", "bound"), [("%wave", "%x"), ("%x", "%n")])
def test_a_read_leaves_a_loop_if_it_gives_the_same_on_every_trip(kernel, patch, value, bound):
    patched = patch(kernel(LOOP.format(value=value, bound=bound)), block="256").patched
    assert f"%read.first = {READ}(i32 {value})\n  br label %loop" in patched


def test_a_read_stays_in_a_loop_that_lanes_leave_one_by_one(kernel, patch):
    assert patch(kernel(LOOP.format(value="%x", bound="%x")), block="256", everything=True).diff == ""
