"""What a statement is read into, and what is said of one that is not understood."""

import random
import re

import pytest
from assembly.ptx_cases import CASES
from assembly.statements import AMDGPU, NVPTX, program_of
from rules.expectations import RULES

import uniprove
from uniprove.ir.model import Constant


def kernel(triple, call):
    convention, cpu = ("ptx_kernel", "sm_90") if triple == NVPTX else ("amdgpu_kernel", "gfx90a")
    heading = f'define {convention} void @k(i32 %a, i64 %l, ptr %p) convergent "target-cpu"="{cpu}"'
    return f"{triple}\n{heading} {{\n  {call} convergent\n  ret void\n}}\n"


def values_of(text):
    report = uniprove.analyze(uniprove.Source("kernel.ll", text))
    assert [error.cause for error in report.errors] == []
    assert [function.failure for function in report.results if function.failure] == []
    return [value for function in report.results for value in function.values]


@pytest.mark.parametrize(
    ("triple", "text", "constraints", "what"),
    [
        (NVPTX, "mov.b32 $0, $1; tex.1d.v4.u32.s32 {$0}, [t];", "=r,r", "`tex.1d.v4.u32.s32`"),
        (NVPTX, "cvt.rs.f16x2.f32 $0, $1, $1, $1;", "=r,r", "`cvt.rs.f16x2.f32`"),
        (NVPTX, "mov.u32 $0, %clock;", "=r,r", "`%clock`"),
        (NVPTX, "mov.u32 $0, counter;", "=r,r", "`counter`"),
        (NVPTX, "add.u32 $0, $1, 2 * 3;", "=r,r", "`2*3`"),
        (NVPTX, "{ again: mov.b32 $0, $1; bra again; }", "=r,r", "`again:`"),
        (NVPTX, ".reg .u32 t; mov.b32 $0, $1;", "=r,r", "registers that other statements can see"),
        (NVPTX, "{ mov.b32 $0, $1;", "=r,r", "registers that other statements can see"),
        (NVPTX, "addc.u32 $0, $1, $1;", "=r,r", "a carry into `addc.u32` from elsewhere"),
        (
            NVPTX,
            "sub.cc.u32 $0, $1, 1; addc.u32 $0, $0, 0;",
            "=r,r",
            "a carry into `addc.u32` from elsewhere",
        ),
        (NVPTX, "add.u32 $1, $1, 1; mov.b32 $0, $1;", "=r,r", "a write to the input `%1`"),
        (NVPTX, "add.u64 $0, $1, $1;", "=r,r", "64 bits read from `%1`"),
        (NVPTX, "add.u32 $0, $1;", "=r,r", "these operands of `add.u32`"),
        (NVPTX, "", "=r,r", "no value for `%0`"),
        (NVPTX, "mov.b32 $0, $2;", "=r,r", "`$2`"),
        (NVPTX, "mov.b32 $0, ${1:x};", "=r,r", "`${1:x}`"),
        (NVPTX, "mov.b32 $0, $1;", "=r,n", "the constraint `n` on i32"),
        (NVPTX, "mov.b32 $0, $1;", "=r,r|l", "the constraint `r|l`"),
        (NVPTX, "mov.b32 $0, $1;", "=r", "constraints that do not fit its operands"),
        (AMDGPU, "v_mfma_f32_4x4x1f32 $0, $1, $1, 0", "=v,v", "`v_mfma_f32_4x4x1f32`"),
        (AMDGPU, "v_mov_b32_sdwa $0, $1 dst_sel:WORD_1", "=v,v", "`v_mov_b32_sdwa dst_sel:WORD_1`"),
        (AMDGPU, "v_mov_b32_dpp $0, $1 row_shr:1 fi:1", "=v,v", "`row_shr:1 fi:1`"),
        (AMDGPU, "v_mov_b32_dpp $0, $1 dpp8:[0,0,0,0,0,0,0,0]", "=v,v", "`v_mov_b32 dpp8:[0,0,0,0,0,0,0,0]`"),
        (AMDGPU, "s_mov_b64 exec, 1\\0Av_mov_b32 $0, $1", "=v,v", "`exec`"),
        (AMDGPU, "ds_swizzle_b32 $0, $1 offset:31", "=v,v", "a result that it does not wait for"),
        (AMDGPU, "v_mov_b32 $0, $1", "={v0},v", "the constraint `{v0}` on i32"),
        (AMDGPU, "v_mov_b32 $0, $1", "=v,v,~{exec}", "a clobber of `exec`"),
    ],
)
def test_what_is_not_understood_is_named(triple, text, constraints, what):
    [value] = values_of(kernel(triple, f'%r = call i32 asm "{text}", "{constraints}"(i32 %a)'))
    assert (value.verdict, value.reason) == ("unknown", f"unmodelled: inline assembly with {what}")


def test_true_is_no_immediate():
    [value] = values_of(kernel(AMDGPU, '%r = call i32 asm "v_mov_b32 $0, $1", "=v,n"(i1 true)'))
    assert value.verdict == "unknown"


@pytest.mark.parametrize(
    ("text", "intrinsic", "operands"),
    [
        ("bar.sync 2;", "barrier.cta.sync.aligned.all", [2]),
        ("bar.sync $0, $1;", "barrier.cta.sync.aligned.count", ["%a", 64]),
        ("barrier.sync 1, $1;", "barrier.cta.sync.count", [1, 64]),
        ("barrier.cta.arrive.aligned 1, $0;", "barrier.cta.arrive.aligned.count", [1, "%a"]),
        ("{ .reg .pred p; barrier.red.or.pred p, 3, 96, 1; }", "barrier.cta.red.or.count", [3, 96, 1]),
        ("{ .reg .u32 n; bar.red.popc.u32 n, 3, 0; }", "barrier.cta.red.popc.aligned.all", [3, 0]),
        ("barrier.cluster.wait.acquire.aligned;", "barrier.cluster.wait.aligned", []),
        ("bar.warp.sync $0;", "bar.warp.sync", ["%a"]),
        (
            "{ .reg .b32 m; mov.b32 m, 0xff; shfl.sync.up.b32 m, $0, 1, 0, m; }",
            "shfl.sync.up.i32",
            [255, "%a", 1, 0],
        ),
        ("{ .reg .b32 t; vote.sync.ballot.b32 t, 1, $0; }", "vote.ballot.sync", ["%a", 1]),
        ("{ .reg .b32 t; match.any.sync.b32 t, 5, $1; }", "match.any.sync.i32", [64, 5]),
        ("{ .reg .b32 t; redux.sync.max.u32 t, 5, $1; }", "redux.sync.umax", [5, 64]),
    ],
)
def test_barriers_and_masks_stay_as_operands_of_intrinsics(text, intrinsic, operands):
    def origin(value):
        return value.elements[0] if isinstance(value, Constant) else value.operands[0].name

    module = kernel(NVPTX, f'call void asm sideeffect "{text}", "r,r"(i32 %a, i32 64)')
    [call] = (i for i in program_of(module).operations if i.opcode == "call")
    assert (call.callee, list(map(origin, call.operands))) == (f"llvm.nvvm.{intrinsic}", operands)
    assert text in module[slice(*call.span)]


def test_a_guarded_barrier_is_behind_a_branch():
    text = "{ .reg .pred p; setp.ne.u32 p, $0, 0; @p bar.sync 0; }"
    program = program_of(kernel(NVPTX, f'call void asm sideeffect "{text}", "r"(i32 %a)'))
    [call] = (i for i in program.operations if i.opcode == "call")
    assert list(program.flow.control_dependences[call.block]) == [program.flow.order[0]]


def mistyped(text, words, rng):
    """With a word or a sign dropped, or replaced by another."""
    pieces = re.findall(r"[$%]?\w+|.", text)
    pieces[rng.choice([n for n, piece in enumerate(pieces) if piece != " "])] = rng.choice(
        ["", *rng.sample(words, 3)]
    )
    return "".join(pieces)


def mistyped_module(target, seed, count):
    rng, rules = random.Random(seed), (RULES / "analyze" / f"assembly-{target}.ll").read_text()
    texts = re.findall(r'asm (?:sideeffect )?"([^"]+)"', rules.replace("\\0A", "\n"))
    triple, codes = AMDGPU, {"i32": "vvs", "i64": "vs", "i16": "v"}
    if target == "nvptx":
        triple, codes = NVPTX, {"i32": "r", "i64": "l", "i16": "h"}
        texts += (re.sub(r"%(?=\d)", "$", case.text) for case in CASES)
    words, functions = sorted({*re.findall(r"[$%]?\w+|\S", " ".join(texts))}), [triple]
    for n in range(count):
        text = mistyped(rng.choice(texts), words, rng).replace("\n", "\\0A")
        usual = "i64" if "64" in text else "i16" if "16" in text else "i32"
        result, *types = (usual if rng.random() < 0.9 else rng.choice(list(codes)) for _ in range(5))
        constraints = "=&" + ",".join(rng.choice(codes[type_]) for type_ in (result, *types))
        inputs = ", ".join(f"{type_} %a{position}" for position, type_ in enumerate(types))
        call = f'%r = call {result} asm sideeffect "{text}", "{constraints}"({inputs}) convergent'
        functions.append(f"define void @f{n}({inputs}) convergent {{\n  {call}\n  ret void\n}}")
    return "\n".join(functions)


@pytest.mark.parametrize("target", ["nvptx", "amdgpu"])
def test_a_mistyped_statement_is_no_failure(target):
    assert len(values_of(mistyped_module(target, seed=0, count=300))) == 300
