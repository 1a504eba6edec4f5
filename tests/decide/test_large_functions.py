"""A large function gets less effort for each value. What matters most must still be found."""

import pytest

import uniprove

FILLER = "".join(f"  %f{n + 1} = xor i32 %f{n}, {n}\n" for n in range(1500))
MODULE = f"""
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %table, i32 %n, i32 %f0) #0 {{
entry:
{FILLER}  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = udiv i32 %x, 192
  %half = lshr i32 %x, 5
  %p = getelementptr i32, ptr addrspace(1) %table, i32 %wave
  %row = load i32, ptr addrspace(1) %p
  %base = shl i32 %row, 6
  %id = add i32 %base, %x
  %through_load = lshr i32 %id, 6
  %early = icmp ult i32 %x, 128
  %is_first = icmp eq i32 %x, 0
  br i1 %is_first, label %alone, label %loop
alone:
  %lone = mul i32 %x, %id
  br label %loop
loop:
  %i = phi i32 [ %x, %entry ], [ %x, %alone ], [ %next, %loop ]
  %trip = phi i32 [ 0, %entry ], [ 0, %alone ], [ %trip.next, %loop ]
  %strided = lshr i32 %i, 6
  %next = add i32 %i, 384
  %trip.next = add i32 %trip, 1
  %invariant = add i32 %n, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %last = add i32 %trip, %invariant
  ret void
}}
attributes #0 = {{ "target-cpu"="gfx90a" "uniform-work-group-size"="true" }}
"""


def analyze(**options):
    source = uniprove.Source("large.ll", MODULE)
    return uniprove.analyze(source, facts=uniprove.Facts(block="384"), **options).results[0]


def test_wave_ids_are_proved_and_their_neighbours_refuted():
    verdicts = {value.name: value.verdict for value in analyze().values}
    for name in ("%wave", "%row", "%through_load", "%early", "%lone", "%strided", "%trip"):
        assert verdicts[name] == "uniform", name
    for name in ("%half", "%id", "%is_first", "%i"):
        assert verdicts[name] == "divergent", name
    assert verdicts["%last"] != "uniform"


def test_without_witnesses_the_same_values_are_proved_and_none_is_divergent():
    usual, proofs_only = analyze(), analyze(witnesses=False)
    assert proofs_only.roots == usual.roots
    for full, brief in zip(usual.values, proofs_only.values, strict=True):
        if full.verdict == "uniform":
            assert brief == full
        else:
            assert (brief.verdict, brief.reason) == ("unknown", "no proof found, and no witness sought")


def test_an_explanation_has_its_witness_even_where_no_others_are_sought():
    [explanation] = analyze(witnesses=False, explain=["%half"]).explanations
    assert explanation.verdict == "divergent"
    assert len({lane.value for lane in explanation.counterexample.lanes}) == 2


def test_a_root_comes_with_its_loads_and_a_counter_with_its_late_uses():
    function = analyze()
    assert [load.name for load in function.roots[0].loads] == ["%row"]
    late = {value.name: value.divergent_uses for value in function.values if value.divergent_uses}
    assert late == {"%trip": ("%last",)}


def verdicts_in_a_large_function(body, **options):
    start = MODULE.index("  %wave = udiv")
    text = MODULE[:start] + body + MODULE[MODULE.index("  ret void") :]
    values = uniprove.analyze(uniprove.Source("large.ll", text), **options).results[0].values
    return {value.name: (value.verdict, value.reason) for value in values}


def test_a_uniform_element_of_a_divergent_vector_is_proved():
    found = verdicts_in_a_large_function("""
      %half = insertelement <2 x i32> poison, i32 %x, i32 0
      %pair = insertelement <2 x i32> %half, i32 %n, i32 1
      %squares = mul <2 x i32> %pair, %pair
      %swapped = shufflevector <2 x i32> %squares, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
      %of_n = extractelement <2 x i32> %swapped, i32 0
      %of_x = extractelement <2 x i32> %swapped, i32 1
    """)
    assert (found["%of_n"], found["%of_x"]) == (("uniform", ""), ("divergent", ""))


def test_a_sample_that_may_depend_on_its_neighbours_says_so():
    found = verdicts_in_a_large_function("""
      %texel = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float 0.5, <8 x i32> zeroinitializer,
          <4 x i32> zeroinitializer, i1 false, i32 0, i32 0)
      %twice = fadd float %texel, %texel
    """)
    assert found["%texel"] == found["%twice"]
    assert found["%texel"][0] == "unknown"
    assert found["%texel"][1].startswith("unmodelled: how @llvm.amdgcn.image.sample")


def test_an_element_of_a_terminator_s_result_is_unknown():
    found = verdicts_in_a_large_function("""
      %rare = icmp eq i32 %n, 7
      br i1 %rare, label %asm, label %next
    asm:
      %pair = callbr <2 x i32> asm "", "=v"() to label %next []
    next:
      %either = phi <2 x i32> [ zeroinitializer, %entry ], [ %pair, %asm ]
      %mixed = insertelement <2 x i32> %either, i32 %x, i32 1
      %one = extractelement <2 x i32> %mixed, i32 0
    """)
    assert (found["%mixed"][0], found["%one"][0]) == ("divergent", "unknown")


@pytest.mark.parametrize("witnesses", [True, False])
def test_what_is_uniform_in_every_shape_is_proved(witnesses):
    body = """
      %moved = add i32 %x, %n
      %back = sub i32 %moved, %x
      %beyond = lshr i32 %x, 10
      %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
      %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
      %is_first_column = icmp eq i32 %x, 0
      br i1 %is_first_column, label %column, label %next
    column:
      %in_a_column = lshr i32 %lane, 5
      br label %next
    next:
      %is_first_lane = icmp eq i32 %lane, 0
      br i1 %is_first_lane, label %alone, label %end
    alone:
      %wave = lshr i32 %x, 6
      br label %end
    end:
    """
    found = verdicts_in_a_large_function(body, witnesses=witnesses)
    assert {name for name in ("%back", "%beyond", "%wave") if found[name][0] != "uniform"} == set()
    assert found["%in_a_column"][0] == ("divergent" if witnesses else "unknown")


def block_id_verdict(triple, gpu, convention, block, size, thread, *, witnesses):
    """Of `(block * size + thread) / size`, in a block of any shape."""
    text = f"""
target triple = "{triple}"
define {convention} void @k(i32 %f0) "target-cpu"="{gpu}" "uniform-work-group-size"="true" {{
{"".join(FILLER.splitlines(keepends=True)[:80])}
  %block = call i32 @llvm.{block}()
  {size}
  %thread = call i32 @llvm.{thread}()
  %first = mul i32 %block, %size
  %id = add i32 %first, %thread
  %row = udiv i32 %id, %size
  ret void
}}
"""
    [function] = uniprove.analyze(uniprove.Source("rows.ll", text), witnesses=witnesses).results
    return function.values[-1].verdict


@pytest.mark.parametrize("witnesses", [True, False])
def test_a_global_id_over_its_blocks_size_is_uniform_only_where_the_id_cannot_wrap(witnesses):
    size = """%arguments = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %place = getelementptr i8, ptr addrspace(4) %arguments, i64 {}
  %short = load i16, ptr addrspace(4) %place
  %size = zext i16 %short to i32"""
    amd = "amdgcn-amd-amdhsa", "gfx90a", "amdgpu_kernel", "amdgcn.workgroup.id.x"
    along_x, along_y = size.format(12), size.format(14)
    assert block_id_verdict(*amd, along_x, "amdgcn.workitem.id.x", witnesses=witnesses) == "uniform"
    assert block_id_verdict(*amd, along_y, "amdgcn.workitem.id.x", witnesses=witnesses) != "uniform"

    # CUDA's grids may hold more than 2^32 threads.
    read = "nvvm.read.ptx.sreg"
    nvidia = "nvptx64-nvidia-cuda", "sm_80", "ptx_kernel", f"{read}.ctaid.x"
    along_x = f"%size = call i32 @llvm.{read}.ntid.x()"
    assert block_id_verdict(*nvidia, along_x, f"{read}.tid.x", witnesses=witnesses) != "uniform"
