"""Each command takes a statement as one value, and shows none of the instructions that it is read into."""

from assembly.statements import AMDGPU, NVPTX
from programs import needs

import uniprove

BLOCK = uniprove.Facts(block="128")

KERNEL = uniprove.Source(
    "kernel.ll",
    f"""{NVPTX}
define ptx_kernel void @k(ptr %in, i32 %n) convergent "target-cpu"="sm_80" {{
  %t = call i32 asm "mov.u32 $0, %tid.x;", "=r"()
  %warp = call i32 asm "{{ .reg .u32 w; shr.u32 w, $1, 5; add.u32 $0, w, $2; }}", "=r,r,r"(i32 %t, i32 %n)
  %own = call i32 asm "{{ .reg .u32 w; shr.u32 w, $1, 5; add.u32 $0, w, $1; }}", "=r,r"(i32 %t)
  %at = getelementptr i32, ptr %in, i32 %warp
  %row = load i32, ptr %at
  %sum = call i32 asm sideeffect "{{ .reg .pred p; setp.lt.u32 p, $1, 16; mov.b32 $0, 0; \
@p redux.sync.add.u32 $0, $1, 0xffff; }}", "=&r,r"(i32 %own) convergent
  ret void
}}""",
)


def test_only_the_users_values_get_verdicts():
    [kernel] = uniprove.analyze(KERNEL, facts=BLOCK).results
    assert [value.name for value in kernel.values] == ["%t", "%warp", "%own", "%at", "%row", "%sum"]


def test_a_statement_is_no_root_if_only_a_step_of_it_is_uniform():
    [kernel] = uniprove.analyze(KERNEL, facts=BLOCK).results
    assert [(root.site.name, [load.name for load in root.loads]) for root in kernel.roots] == [
        ("%warp", ["%row"])
    ]


def test_a_statement_is_one_step_of_an_explanation():
    [kernel] = uniprove.analyze(KERNEL, facts=BLOCK, explain=["%sum"]).results
    [explanation] = kernel.explanations
    steps = [(step.site.name, step.why) for step in explanation.steps]
    assert steps == [("%sum", "depends on %own"), ("%own", "depends on %t"), ("%t", "differs by lane")]
    assert "#asm" not in repr(kernel)


def test_a_launch_condition_is_inferred_through_a_statement():
    [kernel] = uniprove.analyze(KERNEL, infer=True).results
    [root] = kernel.conditional_roots
    assert root.site.name == "%warp"
    assert "blockDim.x" in root.condition.text


def test_a_counterexample_shows_only_the_users_blocks():
    def function(name, test):
        guarded = f"{{ .reg .pred p; setp.{test}.u32 p, $1, 0; @p st.u32 [$0], $1; }}"
        call = f'call void asm "{guarded}", "l,r"(ptr %p, i32 %a)'
        return f"define void @{name}(ptr %p, i32 noundef %a) {{\nentry:\n{call}\nret void\n}}"

    text = "\n".join([NVPTX, function("src", "ne"), function("tgt", "eq")])
    [rewrite] = uniprove.verify(uniprove.Source("pair.ll", text)).results
    assert rewrite.verdict == "invalid"
    assert "#asm" not in repr(rewrite)


@needs("llc-22", "opt-22")
def test_a_patch_reads_the_result_of_a_statement(tmp_path):
    (path := tmp_path / "kernel.ll").write_text(f"""{AMDGPU}
define amdgpu_kernel void @k(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) #0 {{
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = call i32 asm "v_lshrrev_b32 $0, 6, $1", "=v,v"(i32 %t) nounwind memory(none)
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %wave
  %row = load i32, ptr addrspace(1) %at
  %square = mul i32 %row, %row
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %square, ptr addrspace(1) %own
  ret void
}}
attributes #0 = {{ "target-cpu"="gfx90a" "uniform-work-group-size"="true" }}
""")
    report = uniprove.patch(path, facts=BLOCK)
    assert "@llvm.amdgcn.readfirstlane.i32(i32 %wave" in repr(report)
    assert "#asm" not in repr(report)
