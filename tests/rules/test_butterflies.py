"""The total after a butterfly is uniform, and the nearest things to it are not."""

import pytest
from programs import needs

import uniprove

AMD, HALVES = "@llvm.amdgcn", "<2 x half>"


def permute(distance):
    return f"%at$ = xor i32 %four, {4 * distance}\n%got$ = call i32 {AMD}.ds.bpermute(i32 %at$, i32 %give$)"


def swizzle(distance):
    return f"%got$ = call i32 {AMD}.ds.swizzle(i32 %give$, i32 {distance << 10 | 31})"


def dpp(control, rows=15):
    pattern = f"i32 {control}, i32 {rows}, i32 15, i1 false"
    return f"%got$ = call i32 {AMD}.update.dpp.i32(i32 undef, i32 %give$, {pattern})"


def shuffle(distance, members=-1, width=32):
    operands = f"i32 {members}, i32 %give$, i32 {distance}, i32 {(32 - width) << 8 | 31}"
    return f"%got$ = call i32 @llvm.nvvm.shfl.sync.bfly.i32({operands})"


def in_ptx(distance):
    text = f"shfl.sync.bfly.b32 $0, $1, {distance}, 31, 0xffffffff;"
    return f'%got$ = call i32 asm sideeffect "{text}", "=r,r"(i32 %give$) convergent'


def each(move, *distances, **options):
    return [move(distance, **options) for distance in distances]


WAVE64, WAVE32 = each(permute, 32, 16, 8, 4, 2, 1), each(permute, 16, 8, 4, 2, 1)
WARP = each(shuffle, 16, 8, 4, 2, 1)
QUADS, ROTATIONS, MIRRORS = each(dpp, 0xB1, 0x4E), each(dpp, 0x124, 0x128), each(dpp, 0x141, 0x140)
SAME_COLUMNS = f"i32 {0x76543210}, i32 {0xFEDCBA98}, i1 false, i1 false"
OTHER_ROW = f"%got$ = call i32 {AMD}.permlanex16.i32(i32 0, i32 %give$, {SAME_COLUMNS})"
OTHER_HALF = f"%got$ = call i32 {AMD}.permlane64.i32(i32 %give$)"


def moved(move, kind, step):
    """From `%v<step>` to `%other<step>`, a word at a time."""
    if kind in ("i32", "float", HALVES):
        lines = f"%give$ = bitcast {kind} %v$ to i32\n{move}\n%other$ = bitcast i32 %got$ to {kind}"
        return lines.replace("$ ", f"{step} ").replace("$,", f"{step},").replace("$)", f"{step})")
    low, high = (
        move.replace("$ ", f"{half}{step} ").replace("$,", f"{half}{step},").replace("$)", f"{half}{step})")
        for half in ("lo", "hi")
    )
    return f"""%givelo{step} = trunc i64 %v{step} to i32\n%top{step} = lshr i64 %v{step}, 32
        %givehi{step} = trunc i64 %top{step} to i32\n{low}\n{high}
        %lo{step} = zext i32 %gotlo{step} to i64\n%hi{step} = zext i32 %gothi{step} to i64
        %up{step} = shl i64 %hi{step}, 32\n%other{step} = or i64 %up{step}, %lo{step}"""


def kernel(moves, combine="add", kind="i32", *, cpu="gfx90a", start="", guard="true", use="", head="kernel"):
    """`start` makes `%v0` from `%x`, and `use` makes `%result` from `%total`."""
    is_amd = cpu.startswith("gfx")
    lines = [start or f"%v0 = bitcast {kind} %x to {kind}"]
    for step, move in enumerate(moves):
        own, other = f"%v{step}", f"%other{step}"
        applied = f"{combine} {kind} {own}, {other}"
        if combine.startswith("@"):
            applied = f"call {kind} {combine}({kind} {own}, {kind} {other})"
        lines += [moved(move, kind, step), f"%v{step + 1} = {applied}"]
    convention = {"kernel": "amdgpu_kernel" if is_amd else "ptx_kernel", "function": ""}[head]
    body = "\n".join(lines)
    return f"""target triple = "{"amdgcn-amd-amdhsa" if is_amd else "nvptx64-nvidia-cuda"}"
        define {convention} void @k(ptr addrspace(1) %p, i32 %n) #0 {{
        entry:
          %id = call i32 {f"{AMD}.workitem.id.x" if is_amd else "@llvm.nvvm.read.ptx.sreg.tid.x"}()
          %four = shl i32 %id, 2
          %mine = getelementptr {kind}, ptr addrspace(1) %p, i32 %id
          %x = load {kind}, ptr addrspace(1) %mine
          %word = load i32, ptr addrspace(1) %mine
          %some = icmp ult i32 %id, %n
          %all_or_none = icmp ult i32 %id, 64
          br i1 {guard}, label %body, label %end
        body:
          {body}
          %total = bitcast {kind} %v{len(moves)} to {kind}
          {use or f"%result = bitcast {kind} %total to {kind}"}
          br label %end
        end:
          ret void
        }}
        attributes #0 = {{ "target-cpu"="{cpu}" "uniform-work-group-size"="true" }}"""


def result_of(text, **facts):
    report = uniprove.analyze(
        uniprove.Source("butterfly.ll", text), facts=uniprove.Facts(**{"block": "128"} | facts)
    )
    assert [error.cause for error in report.errors] == []
    [function] = report.results
    return next(value for value in function.values if value.name == "%result")


FROM_INTEGERS, IS_LARGE = "%v0 = sitofp i32 %word to float", "%result = fcmp ogt float %total, 1.0"
FIRST_HALF = f"%half = extractelement {HALVES} %total, i32 0\n"
AS_HALF = FIRST_HALF + "%result = fcmp ogt half %half, 1.0"
AS_BFLOAT = FIRST_HALF + "%cast = bitcast half %half to bfloat\n%result = fcmp ogt bfloat %cast, 1.0"
PRODUCT = "%v0 = fmul contract float %x, %x"
SUCCESSOR = "%v0 = fadd contract ninf float %x, 1.0"


def after_a_product(rest):
    start = f"%y = bitcast i32 %n to float\n%square = fmul contract float %x, %x\n{rest}"
    return kernel(WAVE64, "fadd contract", "float", start=start, use=IS_LARGE)


def reloaded(value):
    return f"store float {value}, ptr addrspace(1) %mine\n%v0 = load float, ptr addrspace(1) %mine"


TOTALS = {
    **{name: kernel(WAVE64, name) for name in ("add", "mul", "and", "or", "xor", "@llvm.smin", "@llvm.umax")},
    **{f"wide {name}": kernel(WAVE64, name, "i64") for name in ("add", "xor", "@llvm.smax")},
    "any order": kernel(each(permute, 2, 32, 1, 8, 16, 4)),
    "other distances that span the wave": kernel(each(permute, 1, 3, 7, 15, 31, 63)),
    "a step twice": kernel([*WAVE64, permute(4)]),
    "wave32": kernel(WAVE32, cpu="gfx1100"),
    "swizzles": kernel([*each(swizzle, 1, 2, 4, 8, 16), permute(32)]),
    "mirrors": kernel([*QUADS, *MIRRORS, swizzle(16), permute(32)]),
    "rotations": kernel([*QUADS, *ROTATIONS, OTHER_ROW], cpu="gfx1100"),
    "rotations of a maximum": kernel([*QUADS, *ROTATIONS, OTHER_ROW], "@llvm.smax", cpu="gfx1100"),
    "warp": kernel(WARP, cpu="sm_80"),
    "inline PTX": kernel(each(in_ptx, 1, 2, 4, 8, 16), cpu="sm_80"),
    "behind a guard that whole waves pass": kernel(WAVE64, guard="%all_or_none"),
    "of values that may be poison": kernel(WAVE64, "or", start="%v0 = shl i32 1, %x"),
    "a sum of whole floats": kernel(WAVE64, "fadd", "float", start=FROM_INTEGERS),
    "a maximum of whole floats": kernel(WAVE64, "@llvm.maxnum", "float", start=FROM_INTEGERS),
    "a test of a float sum": kernel(WAVE64, "fadd contract", "float", use=IS_LARGE),
    "a test of a sum of rounded products": kernel(WAVE64, "fadd", "float", start=PRODUCT, use=IS_LARGE),
    "a test of a product": kernel(WAVE64, "fmul contract ninf", "float", use=IS_LARGE),
    "a test of a product of rounded sums": kernel(WAVE64, "fmul", "float", start=SUCCESSOR, use=IS_LARGE),
    "a test of a sum of partial sums": after_a_product("%v0 = fadd contract float %square, %y"),
    "a test of a sum of products plus zero": after_a_product("%v0 = fadd contract float %square, 0.0"),
    "a test of a sum of stored sums": after_a_product("%s = fadd float %square, %y\n" + reloaded("%s")),
    "a test of a sum of halves": kernel(WAVE64, "fadd", HALVES, use=AS_HALF),
    "a test of a strict maximum": kernel(WAVE64, "@llvm.maximum", "float", use=IS_LARGE),
}

NEAR_MISSES = {
    "a step missing": kernel(each(permute, 32, 16, 8, 2, 1)),
    "distances that do not span the wave": kernel(each(permute, 32, 16, 8, 3, 5, 6)),
    "half of a wave64": kernel(WAVE32),
    "a difference": kernel(WAVE64, "sub"),
    "rotations in the wrong number": kernel([*QUADS, dpp(0x124), dpp(0x124), OTHER_ROW], cpu="gfx1100"),
    "a row left out": kernel([*QUADS, dpp(0x141), dpp(0x140, rows=7), swizzle(16), permute(32)]),
    "segments of 16": kernel(each(shuffle, 16, 8, 4, 2, 1, width=16), cpu="sm_80"),
    "a lane that is no member": kernel(each(shuffle, 16, 8, 4, 2, 1, members=-2), cpu="sm_80"),
    "inactive lanes": kernel(WAVE64, guard="%some"),
    "inactive lanes of a warp": kernel(WARP, cpu="sm_80", guard="%some"),
    "outside a kernel": kernel(WAVE64, head="function"),
    "of undef": kernel(WAVE64, start="%v0 = add i32 %x, undef"),
    "a float sum": kernel(WAVE64, "fadd", "float"),
    "a float maximum": kernel(WAVE64, "@llvm.maxnum", "float"),
    "a test of a loose maximum": kernel(WAVE64, "@llvm.maxnum", "float", use=IS_LARGE),
    "a test of a NaN's bits, as another type": kernel(WAVE64, "fadd", HALVES, use=AS_BFLOAT),
    "a test of fused products": kernel(WAVE64, "fadd contract", "float", start=PRODUCT, use=IS_LARGE),
    "a test of a product of fused sums": kernel(
        WAVE64, "fmul contract ninf", "float", start=SUCCESSOR, use=IS_LARGE
    ),
    "products plus a negative zero": after_a_product("%v0 = fadd contract float %square, -0.0"),
    "products plus a zero of either sign": after_a_product("%v0 = fadd nsz float %square, 0.0"),
    "products that pass through memory": after_a_product(reloaded("%square")),
    "doubles of a copy": after_a_product("%same = freeze float %x\n%v0 = fadd contract float %x, %same"),
    "a test of a sum that may be regrouped": kernel(WAVE64, "fadd reassoc", "float", use=IS_LARGE),
    "whole floats, summed in other groups": kernel(
        [*QUADS, *ROTATIONS, OTHER_ROW], "fadd", "float", cpu="gfx1100", start=FROM_INTEGERS
    ),
}


@pytest.mark.parametrize("name", TOTALS)
def test_a_total_is_uniform(name):
    assert result_of(TOTALS[name]).verdict == "uniform"


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_near_miss_is_not(name):
    assert result_of(NEAR_MISSES[name]).verdict != "uniform"


@pytest.mark.parametrize(
    ("facts", "is_proved"),
    [
        ({"block": "16x4"}, True),
        ({"block": "96"}, False),
        ({"block": None}, False),
        ({"block": None, "assume": ("blockDim.x % 64 == 0",)}, True),
    ],
)
def test_each_wave_must_be_whole(facts, is_proved):
    lane = f"%low = call i32 {AMD}.mbcnt.lo(i32 -1, i32 0)\n%lane = call i32 {AMD}.mbcnt.hi(i32 -1, i32 %low)"
    text = kernel(WAVE64).replace("%four = shl i32 %id", f"{lane}\n%four = shl i32 %lane")
    assert (result_of(text, **facts).verdict == "uniform") == is_proved


def test_an_edge_block_may_hold_part_of_a_wave():
    assert result_of(kernel(WAVE64).replace('size"="true"', 'size"="false"')).verdict != "uniform"


@pytest.mark.parametrize(("last", "verdict"), [(permute(32), "divergent"), (OTHER_HALF, "uniform")])
def test_a_permute_stays_in_its_half_of_an_rdna_wave64(last, verdict):
    assert result_of(kernel([*WAVE32, last], cpu="gfx1100"), wave=64).verdict == verdict


def test_an_unproved_float_total_says_why():
    value = result_of(kernel(WARP, "@llvm.maxnum", "float", cpu="sm_80", start="%v0 = fmul float %x, %x"))
    assert (value.verdict, "swapped" in value.reason) == ("unknown", True)


def test_the_total_of_a_large_function():
    chain = "".join(f"%w{n + 1} = {'mul' if n % 2 else 'xor'} i32 %w{n}, %word\n" for n in range(3000))
    text = kernel(WAVE64, start=f"%w0 = add i32 %x, %n\n{chain}%v0 = add i32 %w3000, 1")
    assert result_of(text).verdict == "uniform"


@needs("clang-22")
def test_a_spec_proves_a_total_from_a_loop_that_stays_rolled():
    spec = """
block: 128
varying: {key: long}
code: |
  long most = key, part = key;
  #pragma nounroll
  for (int d = 1; d < warpSize; d *= 2) most = max(most, __shfl_xor(most, d));
  #pragma nounroll
  for (int d = 2; d < warpSize; d *= 2) part = max(part, __shfl_xor(part, d));
claims:
  - uniform: most
  - divergent: part
"""
    report = uniprove.prove(uniprove.Source("total.yaml", spec))
    assert [result.verdict for result in report.results] == ["uniform", "divergent"]
