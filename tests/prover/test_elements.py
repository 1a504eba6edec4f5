"""An element of a divergent vector: each that is proved, beside the nearest that must not be."""

import pytest

from uniprove import Effort, Source
from uniprove.frontend.facts import UserFacts, launch_for
from uniprove.frontend.load import read_module
from uniprove.prover.dataflow import Groundwork
from uniprove.prover.queries import Queries
from uniprove.prover.uniformity import Prover
from uniprove.semantics.program import Program
from uniprove.transforms.prepare import prepare

KERNEL = """
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(i32 %n, ptr addrspace(1) %table) {{
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %scaled = mul i32 %x, 3
  %next = add i32 %n, 1
  %half = insertelement <2 x i32> poison, i32 %scaled, i32 0
  %v = insertelement <2 x i32> %half, i32 %next, i32 1
  %of_lane = icmp ult i32 %x, %n
  %of_all = icmp ult i32 %n, 7
  {}
  ret void
}}
"""
SECOND = "\n%it = extractelement <2 x i32> %w, i32 1"
JOIN = """
  br i1 {}, label %arm, label %join
arm:
  %twice = add <2 x i32> %v, %v
  br label %join
join:
  %w = phi <2 x i32> [ %v, %entry ], [ %twice, %arm ]"""
LOOP = """
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %j = add i32 %i, 1
  %w = insertelement <2 x i32> %v, i32 %j, i32 1
  %more = icmp ult i32 %j, {}
  br i1 %more, label %loop, label %done
done:"""
CHOICE = "%w = select i1 {}, <2 x i32> %v, <2 x i32> zeroinitializer"
NARROWED = "%parts = bitcast <2 x i32> %v to <4 x i16>\n%it = extractelement <4 x i16> %parts, i32 {}"
FROZEN = (
    "%one = {} i32 1, %n\n%pair = insertelement <2 x i32> %v, i32 %one, i32 1\n%w = freeze <2 x i32> %pair"
)


def is_proved(body):
    module = read_module(Source("k.ll", KERNEL.format(body)))
    function = module.functions["k"]
    program = Program(prepare(function, module), launch_for(module, function, UserFacts()))
    prover = Prover(Groundwork(program, exact=False), Queries(Effort(), total=0, each=0))
    [value] = [it for it in program.operations if it.name == "%it"]
    assert not prover.by_data_flow(value)
    return prover.by_elements(value) is not None


@pytest.mark.parametrize(
    ("body", "right", "wrong"),
    [
        ("%it = extractelement <2 x i32> %v, i32 {}", "1", "0"),
        ("%it = extractelement <2 x i32> %v, i32 {}", "1", "%n"),
        ("%w = insertelement <2 x i32> %v, i32 %n, i32 {}" + SECOND, "%n", "%x"),
        (
            "%w = shufflevector <2 x i32> %v, <2 x i32> {}, <2 x i32> <i32 0, i32 2>" + SECOND,
            "splat (i32 1)",
            "undef",
        ),
        (CHOICE + SECOND, "%of_all", "%of_lane"),
        (JOIN + SECOND, "%of_all", "%of_lane"),
        (LOOP + SECOND, "%n", "%x"),
        (NARROWED, "2", "1"),
        (FROZEN + SECOND, "add", "shl"),
    ],
)
def test_an_element_is_proved_only_if_nothing_of_the_lane_reaches_it(body, right, wrong):
    assert (is_proved(body.format(right)), is_proved(body.format(wrong))) == (True, False)
