"""Calls that try each AMDGPU row of the table of meanings, and why some rows have none."""

import re
from itertools import product
from typing import NamedTuple

from machine import GFX90A, GFX1100_WAVE64

AMD = "llvm.amdgcn"
SHARED = "%shared"  # an operand whose name begins so is uniform, as its intrinsic demands

# Why a row has no exact meaning. For these, only the claim of uniformity is checked.
APPROXIMATE = "GPUs approximate it, so the table does not vouch for its bits"
LANE_WISE = "the table knows it only as a function of each lane's operands"
UNMODELLED = "the table knows only that it is uniform"
ARBITRARY = "it is fixed for a wave, and the table makes up a value"


NOT_RUN = {
    "it gives no value": f"""
        {AMD}.s.barrier {AMD}.s.barrier.signal {AMD}.s.barrier.wait {AMD}.wave.barrier {AMD}.s.sleep
        {AMD}.s.waitcnt {AMD}.s.setprio {AMD}.sched.barrier {AMD}.sched.group.barrier {AMD}.image.store.*""",
    "neither gfx90a nor gfx1100 has it": f"""
        {AMD}.wave.id {AMD}.cluster.id.* {AMD}.cluster.workgroup.* {AMD}.rcp.legacy.* {AMD}.rsq.legacy.*
        {AMD}.log.clamp.* {AMD}.cvt.f32.* {AMD}.s.barrier.signal.isfirst {AMD}.s.get.barrier.state
        {AMD}.s.get.named.barrier.state""",
    "the table claims nothing of it": f"""
        {AMD}.call.whole.wave.* {AMD}.else {AMD}.end.cf {AMD}.if {AMD}.if.break {AMD}.init.exec.*
        {AMD}.init.whole.wave
        {AMD}.kill {AMD}.loop {AMD}.set.inactive.chain.* {AMD}.softwqm {AMD}.strict.wqm {AMD}.wqm.*
        {AMD}.wqm.vote {AMD}.wwm""",
    "LLVM 22 no longer has it": f"{AMD}.ldexp.*",
    "only LLVM's own lowering of LDS gives it a value": f"{AMD}.lds.kernel.id",
    "the oracle has no images or buffer resources": f"""
        {AMD}.image.load.* {AMD}.image.sample.* {AMD}.image.gather4.* {AMD}.image.getresinfo.*
        {AMD}.s.buffer.load.* {AMD}.raw.buffer.load.* {AMD}.raw.ptr.buffer.load.* {AMD}.raw.tbuffer.load
        {AMD}.raw.ptr.tbuffer.load {AMD}.struct.buffer.load.* {AMD}.struct.ptr.buffer.load.*
        {AMD}.struct.tbuffer.load {AMD}.struct.ptr.tbuffer.load""",
    "the oracle has no clocks or hardware registers": f"""
        {AMD}.s.getreg {AMD}.s.memtime {AMD}.s.memrealtime {AMD}.s.sendmsg.rtn
        {AMD}.s.get.waveid.in.workgroup {AMD}.pops.exiting.wave.id""",
    "the table claims only that its result is in a scalar register": f"""
        {AMD}.s.wqm {AMD}.s.quadmask {AMD}.s.bitreplicate""",
    "its pseudocode leaves the result unwritten for most operands": f"{AMD}.div.scale.*",
    "its pseudocode needs 1,201 bits of pi": f"{AMD}.trig.preop.*",
    "its pseudocode changes the rounding mode": f"{AMD}.cvt.pkrtz.*",
}


class Case(NamedTuple):
    callee: str
    parameters: dict  # each one's type
    result: str  # the type of %r
    body: str
    inexact: str  # the reason, if it is


def _call(result, name, operands="", *, inexact="", then=None):
    """`then` is the type and the instructions that make %r from the call's result, %given."""
    callee, parameters, lines = name if name.startswith("llvm.") else f"{AMD}.{name}", {}, []
    for type_, parameter in re.findall(r"(<.*?>|\w+) (%\w+)", operands):
        if type_.startswith("<"):
            lines.append(f"{parameter} = bitcast i32 {parameter}.bits to {type_}")
            type_, parameter = "i32", f"{parameter}.bits"
        parameters[parameter] = type_
    if result.startswith("<"):
        then = "i32", f"%r = bitcast {result} %given to i32"
    lines.append(f"{'%given' if then else '%r'} = call {result} @{callee}({operands}) convergent")
    result, *rest = then or (result,)
    return Case(callee, parameters, result, "\n  ".join([*lines, *rest]), inexact)


def _lane_reads(gpu):
    for type_ in ("i32", "i64", "float", "i16"):
        yield _call(type_, "readfirstlane", f"{type_} %a")
        yield _call(type_, "readlane", f"{type_} %a, i32 %shared_lane")
    for type_ in ("i32", "i64"):
        yield _call(type_, "writelane", f"{type_} %shared_new, i32 %shared_lane, {type_} %old")
        # On wave32 it writes nothing.
        if gpu == GFX1100_WAVE64:
            yield _call(type_, "permlane64", f"{type_} %a")
    for name, flags in product(("permlane16", "permlanex16"), product(("false", "true"), repeat=2)):
        if gpu != GFX90A:
            operands = "i32 %old, i32 %a, i32 %shared_low, i32 %shared_high, i1 {}, i1 {}"
            yield _call("i32", name, operands.format(*flags))
    yield _call("i32", "ds.bpermute", "i32 %address, i32 %a")
    yield _call("i32", "wave.shuffle", "i32 %a, i32 %lane")


def _masks(gpu, rng):
    mask = f"i{gpu.wave}"
    for type_ in dict.fromkeys((mask, "i64")):
        yield _call(type_, "ballot", "i1 %a")
    for predicate in range(32, 42):
        type_ = rng.choice(("i32", "i64"))
        yield _call(mask, "icmp", f"{type_} %a, {type_} %b, i32 {predicate}")
    for predicate in range(1, 15):  # all but `false` and `true`
        type_ = rng.choice(("float", "double"))
        inexact = "llc selects v_cmp_neq for `one`, which holds for a NaN" if predicate == 6 else ""
        yield _call(mask, "fcmp", f"{type_} %a, {type_} %b, i32 {predicate}", inexact=inexact)
    yield _call("i1", "inverse.ballot", f"{mask} %shared_mask")
    for half in ("lo", "hi"):
        yield _call("i32", f"mbcnt.{half}", "i32 %mask, i32 %base")
        yield _call("i32", f"mbcnt.{half}", "i32 -1, i32 %base")
    if gpu.wave == 64:
        yield _call("i64", "llvm.read_register", 'metadata !{!"exec"}')


def _reductions(rng):
    for name in ("add", "sub", "and", "or", "xor", "min", "max", "umin", "umax"):
        type_ = rng.choice(("i32", "i64"))
        yield _call(type_, f"wave.reduce.{name}", f"{type_} %a, i32 {rng.randrange(3)}")
    for name in ("fadd", "fsub", "fmin", "fmax"):
        yield _call("float", f"wave.reduce.{name}", "float %a, i32 0", inexact=UNMODELLED)


def _patterns(gpu, rng):
    controls = [rng.randrange(256), *(base + rng.randint(1, 15) for base in (0x100, 0x110, 0x120))]
    controls += [0x140, 0x141, 0x150 + rng.randrange(16)]
    controls += [0x130, 0x134, 0x138, 0x13C, 0x142, 0x143] if gpu == GFX90A else [0x160 + rng.randrange(16)]

    def fields(control):
        rows, banks = (rng.choice((15, rng.randint(1, 15))) for _ in range(2))
        # Row 0 and the last row are kept, so that some lane of a full wave has a source.
        rows |= 1 if control < 0x142 or control > 0x143 else 8
        banks |= {0x10: 1, 0x11: 8}.get(control >> 4, 0)
        return f"i32 {control}, i32 {rows}, i32 {banks}, i1 {rng.choice(('true', 'false'))}"

    for control in controls:
        type_ = rng.choice(("i32", "i32", "i64"))
        yield _call(type_, "update.dpp", f"{type_} %old, {type_} %a, {fields(control)}")
    for control in rng.sample(controls, 3):
        yield _call("i32", "mov.dpp", f"i32 %a, {fields(control)}")
    for pattern in (0x8000 + rng.randrange(256), rng.randrange(0x8000), rng.randrange(32) << 10 | 31):
        yield _call("i32", "ds.swizzle", f"i32 %a, i32 {pattern}")


def _row_permutes(gpu):
    for name in ("permlane16", "permlanex16") if gpu != GFX90A else ():
        for type_, fetches, fills in (("i32", 0, 0), ("i32", 0, 1), ("i32", 1, 0), ("i64", 0, 0)):
            selectors = f"i32 %shared_low, i32 %shared_high, i1 {fetches}, i1 {fills}"
            yield _call(type_, name, f"{type_} %old, {type_} %a, {selectors}")


def _whole_wave(gpu, rng):
    """Each move of the optimizer's scans, and then all in a row, with the inactive lanes filled."""

    def dpp(control, rows=15):
        return f"update.dpp(T 5, T %in, i32 {control}, i32 {rows}, i32 15, i1 false)"

    moves = [dpp(0x110 + n) for n in (1, 2, 4, 8)]
    if gpu == GFX90A:
        moves += [dpp(0x142, 10), dpp(0x143, 12), dpp(0x138)]
    else:
        moves += [dpp(0x160 + n) for n in (1, 8)] + [dpp(0xE4, 10)]
        moves += [f"permlanex16(T poison, T %in, i32 {n}, i32 {n}, i1 false, i1 false)" for n in (-1, 0)]
        moves += ["permlane64(T %in)"] * (gpu.wave == 64)
    moves += [f"readlane(T %in, i32 {lane})" for lane in (15, gpu.wave - 1)]
    moves += ["writelane(T 9, i32 16, T %in)"]
    for callee, steps in [*(("set.inactive", [move]) for move in moves), ("strict.wwm", moves)]:
        lines = [f"%sum0 = call T @{AMD}.set.inactive(T %a, T {rng.getrandbits(31)})"]
        for n, step in enumerate(steps):
            lines.append(f"%moved{n} = call T @{AMD}.{step.replace('%in', f'%sum{n}')}")
            lines.append(f"%sum{n + 1} = add T %sum{n}, %moved{n}")
        lines.append(f"%r = call T @{AMD}.strict.wwm(T %sum{len(steps)})")
        type_ = rng.choice(("i32", "i32", "i64"))
        yield Case(f"{AMD}.{callee}", {"%a": type_}, type_, re.sub(r"\bT\b", type_, "\n  ".join(lines)), "")


def _launch_reads():
    for axis in "xyz":
        yield _call("i32", f"workitem.id.{axis}")
        yield _call("i32", f"workgroup.id.{axis}")
    yield _call("i32", "wavefrontsize")
    pointer = "ptr addrspace(4)"
    fields = {
        "dispatch.ptr": {4: "i32", 8: "i16", 12: "i64", 20: "i32"},
        "implicitarg.ptr": {0: "i64", 8: "i64", 16: "i64", 40: "i64"},
    }
    for name, types in fields.items():
        for offset, type_ in types.items():
            load = (
                f"%at = getelementptr i8, {pointer} %given, i64 {offset}",
                f"%r = load {type_}, {pointer} %at, align 4",
            )
            yield _call(pointer, name, then=(type_, *load))
    for name in ("kernarg.segment.ptr", "queue.ptr"):
        yield _call(pointer, name, inexact=ARBITRARY, then=("i64", f"%r = ptrtoint {pointer} %given to i64"))
    yield _call("i64", "dispatch.id", inexact=ARBITRARY)
    yield _call("i32", "groupstaticsize", inexact=ARBITRARY)
    yield _call("i64", "s.getpc", inexact=UNMODELLED)


def _arithmetic(gpu):
    def operands(*types):
        return ", ".join(f"{type_} %{name}" for type_, name in zip(types, "abcd", strict=False))

    def lane_wise(result, names, *types, more=""):
        return [_call(result, name, operands(*types) + more, inexact=LANE_WISE) for name in names.split()]

    for name in ("mul.u24", "mul.i24"):
        for type_ in ("i32", "i64"):
            yield _call(type_, name, operands("i32", "i32"))
    for name in ("exp2", "log", "rcp", "sqrt", "rsq", "fract"):
        yield _call("float", name, "float %a", inexact=APPROXIMATE)
    three_floats, three_words, shorts = ["float"] * 3, ["i32"] * 3, "<2 x i16>"
    yield _call("float", "fmed3", operands(*three_floats), inexact=APPROXIMATE)
    yield from lane_wise("float", "sin cos frexp.mant rsq.clamp", "float")
    yield from lane_wise("float", "fmul.legacy", "float", "float")
    yield from lane_wise("float", "div.fixup", *three_floats)
    yield from lane_wise("float", "div.fmas", *three_floats, "i1")
    yield from lane_wise("float", "fmad.ftz" if gpu == GFX90A else "fma.legacy", *three_floats)
    yield from lane_wise("float", "fdot2", "<2 x half>", "<2 x half>", "float", more=", i1 false")
    yield from lane_wise("i1", "class", "float", "i32")
    yield from lane_wise("i1", "is.shared is.private", "ptr")
    yield from lane_wise("i32", "sffbh", "i32")
    yield from lane_wise("i32", "mulhi.u24", "i32", "i32")
    yield from lane_wise("i32", "ubfe sbfe perm alignbyte lerp sad.u8", *three_words)
    yield from lane_wise("i32", "sdot4 udot4 sdot8 udot8", *three_words, more=", i1 false")
    if gpu == GFX90A:
        yield from lane_wise("i32", "sdot2 udot2", shorts, shorts, "i32", more=", i1 false")
    yield from lane_wise(shorts, "cvt.pk.u16", "i32", "i32")
    yield from lane_wise(shorts, "cvt.pknorm.i16", "float", "float")
    resource = "ptr addrspace(8)"
    low_bits = "i64", f"%bits = ptrtoint {resource} %given to i128", "%r = trunc i128 %bits to i64"
    yield _call(
        resource, "make.buffer.rsrc", operands("ptr", "i16", "i64", "i32"), inexact=LANE_WISE, then=low_bits
    )


def _statement(text, constraints, *, inexact="", result="i32"):
    """LLVM gives an input a scalar register only if it can see that it is uniform."""
    codes = [code for code in constraints.split(",") if code[0] not in "=~"]
    parameters = {f"%a{n}": "i32" for n in range(len(codes))}
    names = [f"%{'s' if code == 's' else 'a'}{n}" for n, code in enumerate(codes)]
    reads = (f"%s{n} = call i32 @{AMD}.readfirstlane(i32 %a{n})" for n, it in enumerate(codes) if it == "s")
    inputs = ", ".join(f"i32 {name}" for name in names)
    body = "\n  ".join([*reads, f'%r = call {result} asm "{text}", "{constraints}"({inputs}) convergent'])
    return Case(f"asm {text.split()[0]}", parameters, result, body, inexact)


def _assembly(gpu, rng):
    def each(names, sources, unit="v", inexact=""):
        operands, constraints = (
            ", ".join(f"${n}" for n in range(sources + 1)),
            f"={unit}" + f",{unit}" * sources,
        )
        flags = ",~{scc}" * (unit == "s")
        for name in names.split():
            yield _statement(f"{unit}_{name} {operands}", constraints + flags, inexact=inexact)

    add = "add_u32" if gpu == GFX90A else "add_nc_u32"
    for unit in "sv":
        yield from each("mov_b32 not_b32", 1, unit)
        yield from each(
            "and_b32 or_b32 xor_b32 mul_hi_u32 mul_hi_i32 min_u32 min_i32 max_u32 max_i32", 2, unit
        )
    yield from each("add_u32 add_i32 sub_u32 sub_i32 mul_i32 lshl_b32 lshr_b32 ashr_i32", 2, "s")
    yield from each(f"{add} {add.replace('add', 'sub')} lshlrev_b32 lshrrev_b32 ashrrev_i32 mul_lo_u32", 2)
    yield from each("mul_u32_u24 mul_i32_i24 mbcnt_lo_u32_b32 mbcnt_hi_u32_b32", 2)
    yield from each("add3_u32 or3_b32 and_or_b32 lshl_or_b32 lshl_add_u32 mad_u32_u24 mad_i32_i24", 3)
    yield from each("bfe_u32 bfi_b32 sad_u32", 3)
    yield from each("perm_b32 fma_f32 pk_mad_u16", 3, inexact=LANE_WISE)
    yield from each("mul_f32 pk_add_f16", 2, inexact=LANE_WISE)
    yield _statement("v_fmac_f32 $0, $1, $2", "=v,v,v,0", inexact=LANE_WISE)
    yield _statement("v_readfirstlane_b32 $0, $1", "=s,v")
    yield _statement("v_readlane_b32 $0, $1, $2", "=s,v,s")
    yield _statement(f"v_writelane_b32 $0, $1, {rng.randrange(32)}", "=v,s,0")
    for test in ("eq_u32", "lt_u32", "le_i32", "gt_i32"):
        yield _statement(f"v_cmp_{test} $0, $1, $2", "=s,v,v", result=f"i{gpu.wave}")
    wait = "\\0As_waitcnt lgkmcnt(0)"
    yield _statement(f"ds_bpermute_b32 $0, $1, $2 offset:{4 * rng.randrange(64)}{wait}", "=v,v,v")
    yield _statement(f"ds_swizzle_b32 $0, $1 offset:0x401f{wait}", "=v,v")
    patterns = ["quad_perm:[1,3,0,0]", "row_shl:1", "row_shr:3", "row_ror:5", "row_mirror", "row_half_mirror"]
    of_gfx9 = ["wave_shl:1", "wave_rol:1", "wave_shr:1", "wave_ror:1", "row_bcast:15", "row_bcast:31"]
    for pattern in patterns + (
        [*of_gfx9, "row_newbcast:2"] if gpu == GFX90A else ["row_share:2", "row_xmask:5"]
    ):
        fields = rng.choice(("", "bound_ctrl:0", "row_mask:0xb bank_mask:0xd", "bank_mask:0xe bound_ctrl:1"))
        yield _statement(f"v_mov_b32_dpp $0, $1 {pattern} {fields}", "=v,v,0")
        yield _statement(f"v_{add.replace('add', 'sub')}_dpp $0, $1, $2 {pattern} {fields}", "=v,v,v,0")


def cases(gpu, rng):
    """The generator draws operands that must be constants, such as a DPP pattern."""
    groups = _lane_reads(gpu), _masks(gpu, rng), _reductions(rng), _patterns(gpu, rng)
    groups += _row_permutes(gpu), _whole_wave(gpu, rng)
    return [
        case for group in (*groups, _launch_reads(), _arithmetic(gpu), _assembly(gpu, rng)) for case in group
    ]
