"""Where `readfirstlane` goes, and how it is spelled."""

import re

import pytest

READ = "call i32 @llvm.amdgcn.readfirstlane.i32"
WAVE_LOOKUP = "%wave = lshr i32 %x, 6\nLOOK UP %wave"


def test_the_first_uniform_value_is_read_and_its_load_becomes_scalar(kernel, patch):
    result = patch(kernel("%wave = lshr i32 %x, 6\n%row = mul i32 %wave, %n\nLOOK UP %row"), block="256")
    assert f"  %wave.lane = lshr i32 %x, 6\n  %wave = {READ}(i32 %wave.lane)\n  %row =" in result.patched
    assert result.patched.count(READ) == 1
    costs = result.kernels[0].costs
    assert (costs["original"].vector_loads, costs["patch"].vector_loads) == (1, 0)


@pytest.mark.parametrize("block", [None, "65x2"])
def test_a_value_that_may_differ_is_left_alone(kernel, patch, block):
    assert patch(kernel(WAVE_LOOKUP), block=block, everything=True).diff == ""


def test_a_comparison_has_its_integer_read(kernel, patch):
    body = """
        %low = icmp ult i32 %x, 64
        br i1 %low, label %then, label %done
        then:
        store i32 %n, ptr addrspace(1) %own
        br label %done
        done:
    """
    result = patch(kernel(body), block="256")
    assert f"%low.first = {READ}(i32 %x)\n  %low = icmp ult i32 %low.first, 64" in result.patched


def test_an_index_that_is_uniform_under_a_guard_is_read_there(kernel, patch):
    body = """
        %p = getelementptr inbounds i32, ptr addrspace(1) %table, i32 %x
        %hit = icmp eq i32 %x, %n
        br i1 %hit, label %then, label %done
        then:
        %v = load i32, ptr addrspace(1) %p, align 4
        store i32 %v, ptr addrspace(1) %own
        br label %done
        done:
    """
    result = patch(kernel(body), block="256")
    assert f"then:\n  %v.first = {READ}(i32 %x)" in result.patched
    assert result.kernels[0].costs["patch"].vector_loads == 0


def test_numbered_phis_keep_their_numbers(kernel, patch):
    body = """
        %bit = and i32 %x, 1
        %sum = add i32 %n, %bit
        %less = sub i32 %sum, 1
        %odd = trunc i32 %x to i1
        br i1 %odd, label %left, label %join
        left:
        br label %join
        join:
        %0 = phi i32 [ %less, %left ], [ %sum, %entry ]
        %1 = phi i32 [ 1, %left ], [ 2, %entry ]
        store i32 %1, ptr addrspace(1) %own
        LOOK UP %0
    """
    result = patch(kernel(body), block="256", everything=True)
    assert "  %0 = phi i32 [ %less, %left ], [ %sum, %entry ]\n  %1 = phi" in result.patched
    assert f"%v0.first = {READ}(i32 %0)" in result.patched
    assert "ptr addrspace(1) %table, i32 %v0.first" in result.patched


def test_a_loop_counter_becomes_scalar(kernel, patch):
    body = """
        %wave = lshr i32 %x, 6
        br label %loop
        loop:
        %i = phi i32 [ %wave, %entry ], [ %next, %loop ]
        LOOK UP %i
        %next = add i32 %i, 4
        %more = icmp ult i32 %next, %n
        br i1 %more, label %loop, label %done
        done:
    """
    [report] = patch(kernel(body), block="256").kernels
    assert [edit.description for edit in report.edits] == ["readfirstlane on %wave"]
    assert (report.costs["original"].exec_branches, report.costs["patch"].exec_branches) == (1, 0)


# Only the last lane of a wave is not poison, and only that lane uses the value.
POISONED = """
    %flipped = xor i32 %x, 63
    %wave = {}
    %row = mul i32 %wave, %n
    %lane = and i32 %x, 63
    %last = icmp eq i32 %lane, 63
    %kept = select i1 %last, i32 %row, i32 %x
    store i32 %kept, ptr addrspace(1) %own
"""


def test_a_flag_that_poisons_some_lanes_is_dropped(kernel, patch):
    result = patch(kernel(POISONED.format("lshr exact i32 %flipped, 6")), block="256", everything=True)
    assert f"%wave.lane = lshr i32 %flipped, 6\n  %wave = {READ}" in result.patched


def test_an_edit_that_would_spread_poison_is_dropped_with_a_note(kernel, patch):
    text = kernel(POISONED.format("call i32 @llvm.umin.i32(i32 range(i32 0, 1) %low, i32 0)"))
    result = patch(text.replace("  %wave =", "  %low = and i32 %flipped, 63\n  %wave ="), everything=True)
    assert result.diff == ""
    assert "dropped `readfirstlane on %wave`: verify" in result.kernels[0].notes[0]


@pytest.mark.parametrize(("bits", "reads"), [(8, 1), (24, 1), (48, 2), (128, 4)])
def test_types_that_crash_the_back_end_are_widened_or_split(kernel, patch, bits, reads):
    there, back = ("trunc", "zext") if bits < 32 else ("zext", "trunc")
    body = f"""
        %cast = {there} i32 %x to i{bits}
        %wave = lshr i{bits} %cast, 6
        %index = {back} i{bits} %wave to i32
        LOOK UP %index
    """
    result = patch(kernel(body), block="256", everything=True)
    assert re.findall(r"call \S+ @llvm.amdgcn.readfirstlane[.\w]*", result.patched) == [READ] * reads


def test_a_vector_is_read_as_words(kernel, patch):
    body = """
        %bytes = bitcast i32 %x to <4 x i8>
        %high = and <4 x i8> %bytes, <i8 192, i8 255, i8 0, i8 0>
        %index = bitcast <4 x i8> %high to i32
        LOOK UP %index
    """
    assert "%high = bitcast i32 %high.first to <4 x i8>" in patch(kernel(body), block="256").patched


def test_old_ir_gets_the_old_spelling(kernel, patch):
    body = """
        %wide = zext i32 %x to i64
        %wave = lshr i64 %wide, 6
        %index = trunc i64 %wave to i32
        LOOK UP %index
    """
    text = kernel(body) + '!llvm.ident = !{!0}\n!0 = !{!"clang version 17.0.6"}\n'
    patched = patch(text, block="256").patched
    assert "declare i32 @llvm.amdgcn.readfirstlane(i32)" in patched
    assert "readfirstlane." not in patched


def test_a_read_takes_the_token_of_its_loop(kernel, patch):
    body = """
        %outer = call token @llvm.experimental.convergence.entry()
        br label %loop
        loop:
        %i = phi i32 [ %x, %entry ], [ %next, %loop ]
        %trip = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
        %row = lshr i32 %i, 6
        LOOK UP %row
        %next = add i32 %i, 256
        %more = icmp ult i32 %next, %n
        br i1 %more, label %loop, label %done
        done:
    """
    result = patch(kernel(body).replace("= { ", "= { convergent "), block="256", everything=True)
    assert f'{READ}(i32 %row.lane) [ "convergencectrl"(token %trip) ]' in result.patched


CALLS = """\
target triple = "amdgcn-amd-amdhsa"

define internal i32 @leaf(ptr addrspace(4) inreg noundef %table) unnamed_addr #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %p = getelementptr i32, ptr addrspace(4) %table, i32 %wave
  %v = load i32, ptr addrspace(4) %p
  ret i32 %v
}

define internal i32 @middle(ptr addrspace(4) inreg noundef %table) #0 {
  %v = call i32 @leaf(ptr addrspace(4) inreg %table) #1
  ret i32 %v
}

define i32 @bystander(i32 %a) #0 {
  ret i32 %a
}

define amdgpu_kernel void @k(ptr addrspace(4) noundef %table, ptr addrspace(1) noundef %out) {
  %v = call i32 @middle(ptr addrspace(4) inreg %table)
  store i32 %v, ptr addrspace(1) %out
  ret void
}

attributes #0 = { noinline speculatable }
attributes #1 = { speculatable }
"""


def test_callers_become_convergent_and_shared_groups_stay(patch):
    patched = patch(CALLS, block="256", mcpu="gfx90a", everything=True).patched
    assert "%table) unnamed_addr convergent #2 {" in patched
    assert "@middle(ptr addrspace(4) inreg noundef %table) convergent #2 {" in patched
    assert "%out) convergent {" in patched
    assert "@bystander(i32 %a) #0 {" in patched
    assert "{ noinline speculatable }" in patched
    assert "attributes #2 = { noinline }" in patched


def test_a_function_with_unknown_callers_is_not_made_convergent(patch):
    result = patch(
        CALLS.replace("lshr i32 %x, 6", "sub i32 %x, %x") + "@pointer = addrspace(1) global ptr @middle\n",
        block="256",
        everything=True,
    )
    assert any("may be called indirectly" in note for kernel in result.kernels for note in kernel.notes)
    assert "%wave.lane" not in result.patched


def test_an_edit_that_does_not_pay_needs_all(kernel, patch):
    text = kernel("%wave = lshr i32 %x, 6\nstore i32 %wave, ptr addrspace(1) %own")
    assert patch(text, block="256").diff == ""
    assert READ in patch(text, block="256", everything=True).patched


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("  %v = load", "  store i32 0, ptr addrspace(1) %own\n  %v = load", "`__restrict__`"),
        ("%p, align 4", "%p, align 1", "an alignment of 4"),
        ("load i32", "load volatile i32", "volatile or atomic"),
    ],
)
def test_the_report_says_why_a_load_stays_a_vector_load(kernel, patch, old, new, reason):
    text = kernel(WAVE_LOOKUP).replace("noalias ", "").replace(old, new)
    [report] = patch(text, block="256").kernels
    assert any(note.startswith("%v stays a vector load") and reason in note for note in report.notes)


def test_a_function_that_is_always_undefined_is_left_alone(kernel, patch):
    result = patch(kernel(f"{WAVE_LOOKUP}\ncall void @llvm.assume(i1 false)"), block="256", everything=True)
    assert result.diff == ""
