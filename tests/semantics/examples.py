"""Instructions that use each row of the table of meanings. A new row needs one here.

An operand's name gives its type. A member mask is always `%members`. Callees are spelled without their types.
"""

import re
from dataclasses import dataclass, replace

from uniprove import Source
from uniprove.frontend.load import read_module
from uniprove.ir.model import Function, Instruction

_TYPES = {
    "i1": "t",
    "i16": "h",
    "i32": "a b c members",
    "i64": "l",
    "float": "x y z",
    "double": "d",
    "<2 x i16>": "hh",
    "<2 x half>": "ff",
    "<2 x i32>": "aa",
    "<4 x i32>": "buffer sampler",
    "<8 x i32>": "image",
    "{ i32, float }": "pair",
    "ptr": "flat",
    "ptr addrspace(1)": "global",
    "ptr addrspace(3)": "shared",
    "ptr addrspace(4)": "constant",
    "ptr addrspace(5)": "private",
    "ptr addrspace(7)": "fat",
    "ptr addrspace(8)": "resource",
}
_TYPE_OF = {f"%{name}": type_ for type_, names in _TYPES.items() for name in names.split()}


def calls(result, prefix, names, operands=""):
    """A call of each name. An operand that is only a name is given its type."""
    typed = re.sub(r"(^|, )(%\w+)", lambda match: f"{match[1]}{_TYPE_OF[match[2]]} {match[2]}", operands)
    return [f"{'%r = ' * (result != 'void')}call {result} @{prefix}{name}({typed})" for name in names.split()]


def _each(opcodes, rest):
    return [f"%r = {opcode.replace('+', ' ')} {rest}" for opcode in opcodes.split()]


def _axes(stems):
    return " ".join(f"{stem}.{axis}" for stem in stems.split() for axis in "xyz")


LLVM, AMD, NVVM = "llvm.", "llvm.amdgcn.", "llvm.nvvm."
_BY_DIMENSION = (
    "local_id group_id local_size enqueued_local_size num_groups global_size global_offset global_id"
)
_SAMPLER = "%image, %sampler, i1 false, i32 0, i32 0"
_TO_LDS = "%shared, i32 4, %a, %b, i32 0, i32 0"
_STACK = "%slot = alloca i32, addrspace(5)\n"

INSTRUCTIONS = [
    *_each("add sub mul shl lshr ashr udiv urem sdiv srem and or xor icmp+ult", "i32 %a, %b"),
    *_each("add+nsw mul+nuw shl+nuw lshr+exact sdiv+exact or+disjoint icmp+samesign+slt", "i32 %a, %b"),
    *_each("shl lshr ashr", "i32 %a, 3"),
    "%r = add <2 x i32> %aa, %aa",
    "%r = icmp eq ptr addrspace(7) %fat, %fat",
    *_each("trunc trunc+nuw", "i32 %a to i16"),
    *_each("zext zext+nneg sext", "i32 %a to i64"),
    *_each("ptrtoint ptrtoaddr", "ptr %flat to i64"),
    "%r = inttoptr i64 %l to ptr",
    *_each("fadd fsub fmul fdiv frem fcmp+olt fadd+fast", "float %x, %y"),
    *_each("fneg fneg+nsz", "float %x"),
    "%r = fpext float %x to double",
    "%r = fptrunc double %d to float",
    *_each("fptosi fptoui", "float %x to i32"),
    *_each("sitofp uitofp", "i32 %a to float"),
    *_each("select select+nnan", "i1 %t, float %x, float %y"),
    "%r = freeze i32 %a",
    "%r = bitcast <2 x i32> %aa to i64",
    *(f"%r = extractelement <2 x i32> %aa, i32 {index}" for index in ("%a", 1, 2)),
    *(f"%r = insertelement <2 x i32> %aa, i32 %b, i32 {index}" for index in ("%a", 1, 2)),
    *(
        f"%r = shufflevector <2 x i32> %aa, <2 x i32> %aa, <2 x i32> <i32 3, i32 {last}>"
        for last in (0, "poison")
    ),
    "%r = extractvalue { i32, float } %pair, 1",
    "%r = insertvalue { i32, float } %pair, i32 %a, 0",
    "br label %next\nnext:\n%r = phi i32 [ %a, %entry ]",
    *_each("getelementptr getelementptr+inbounds", "i32, ptr %flat, i32 %a"),
    *(f"%r = load i32, {_TYPE_OF[p]} {p}" for p in ("%flat", "%global", "%shared", "%constant", "%private")),
    "%r = load volatile i32, ptr addrspace(1) %global",
    "%r = load atomic i32, ptr addrspace(1) %global acquire, align 4",
    f"%packet = call ptr addrspace(4) @{AMD}dispatch.ptr()\n%r = load i64, ptr addrspace(4) %packet",
    *(f"store {flag}i32 %a, ptr addrspace(1) %global" for flag in ("", "volatile ")),
    *(
        f"%r = addrspacecast {_TYPE_OF[p]} {p} to ptr"
        for p in ("%global", "%shared", "%constant", "%private")
    ),
    "%r = alloca i32, addrspace(5)",
    "%r = alloca i32, i32 %a, addrspace(5)",
    "%r = atomicrmw add ptr %flat, i32 %a monotonic",
    "%r = cmpxchg ptr %flat, i32 %a, i32 %b monotonic monotonic",
    "fence seq_cst",
    '%r = call i32 asm "", "=v"()',
    *calls("i32", "", "elsewhere", "%a"),
    "%r = call i32 @elsewhere(i32 %a) convergent",
]

GENERIC = [
    *calls("i32", LLVM, "umin umax smin smax expect scmp ucmp ushl.sat sshl.sat", "%a, %b"),
    *calls("i32", LLVM, "sadd.sat uadd.sat ssub.sat usub.sat", "%a, %b"),
    *(
        call
        for name in ("sadd", "uadd", "ssub", "usub", "smul", "umul")
        for call in calls("{ i32, i1 }", LLVM, f"{name}.with.overflow", "%a, %b")
    ),
    *calls("i32", LLVM, "abs ctlz cttz", "%a, i1 true"),
    *calls("i32", LLVM, "ctpop bswap bitreverse", "%a"),
    *calls("i32", LLVM, "fshl fshr", "%a, %b, %c"),
    *calls("i32", LLVM, "vector.reduce.add", "%aa"),
    *calls("ptr", LLVM, "ptrmask", "%flat, %l"),
    *calls("float", LLVM, "sqrt floor ceil trunc rint nearbyint round roundeven canonicalize fabs", "%x"),
    *calls("float", LLVM, "exp exp2 exp10 log log2 log10 sin cos tan asin acos atan sinh cosh tanh", "%x"),
    *calls("float", LLVM, "minnum maxnum minimum maximum minimumnum maximumnum pow copysign atan2", "%x, %y"),
    *calls("float", LLVM, "fma fmuladd", "%x, %y, %z"),
    *calls("float", LLVM, "ldexp powi", "%x, %a"),
    *calls("i64", LLVM, "lround llround lrint llrint fptosi.sat fptoui.sat", "%x"),
    *calls("i1", LLVM, "is.fpclass", "%x, i32 3"),
    *calls("{ float, float }", LLVM, "modf sincos", "%x"),
    *calls("{ float, i32 }", LLVM, "frexp", "%x"),
    *calls("void", LLVM, "assume", "%t"),
    *(_STACK + call for call in calls("void", LLVM, "lifetime.start lifetime.end", "ptr addrspace(5) %slot")),
    *calls("void", LLVM, "memcpy memmove", "%global, %shared, %l, i1 false"),
    *calls("void", LLVM, "memcpy", "%global, %shared, %l, i1 true"),
    *calls("void", LLVM, "memset", "%global, i8 0, %l, i1 false"),
    *calls("void", LLVM, "memset", "%global, i8 0, %l, i1 true"),
    *calls("void", LLVM, "experimental.noalias.scope.decl", "metadata !0"),
    *calls("token", LLVM, "experimental.convergence.entry experimental.convergence.anchor"),
    """%outer = call token @llvm.experimental.convergence.anchor()\nbr label %next\nnext:
    %r = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]""",
]

LIBRARY = [
    *calls("i64", "__ockl_get_", _BY_DIMENSION, "%a"),
    *calls("i64", "_Z", " ".join(f"{len(name) + 4}get_{name}j" for name in _BY_DIMENSION.split()), "%a"),
    *calls("i64", "", "__ockl_get_local_linear_id _Z19get_local_linear_idv"),
    *calls("i32", "", "__ockl_lane_u32 _Z22get_sub_group_local_idv _Z16get_sub_group_idv"),
    *calls("i32", "", "__ockl_get_work_dim _Z12get_work_dimv"),
]

AMDGPU = [
    *calls("i32", AMD, _axes("workitem.id workgroup.id cluster.id cluster.workgroup.id")),
    *calls("i32", AMD, "wavefrontsize wave.id groupstaticsize lds.kernel.id"),
    *calls("i64", AMD, "dispatch.id s.getpc s.memtime s.memrealtime"),
    *calls("ptr addrspace(4)", AMD, "dispatch.ptr implicitarg.ptr kernarg.segment.ptr queue.ptr"),
    *calls("i32", AMD, "s.getreg s.sendmsg.rtn", "i32 131"),
    *calls("i32", AMD, "s.get.waveid.in.workgroup pops.exiting.wave.id"),
    *calls("i32", AMD, "s.get.barrier.state s.wqm s.quadmask", "%a"),
    *calls("i32", AMD, "s.get.named.barrier.state", "%shared"),
    *calls("i1", AMD, "s.barrier.signal.isfirst", "i32 -1"),
    *calls("i64", AMD, "s.bitreplicate", "%a"),
    *calls("i64", LLVM, "readcyclecounter readsteadycounter get.fpenv"),
    *calls("i32", LLVM, "get.rounding get.fpmode"),
    *(f'%r = call i32 @llvm.read_register(metadata !{{!"{name}"}})' for name in ("m0", "v0")),
    '%r = call i64 @llvm.read_register(metadata !{!"exec"}) convergent',
    *calls("void", LLVM, "write_register", 'metadata !{!"exec"}, %l'),
    # Across lanes.
    *calls("i32", AMD, "readfirstlane permlane64", "%a"),
    *calls("i32", AMD, "readlane ds.bpermute wave.shuffle mbcnt.lo mbcnt.hi", "%a, %b"),
    *calls("i32", AMD, "writelane", "%a, %b, %c"),
    *calls("i32", AMD, "permlane16 permlanex16", "%a, %b, %c, i32 7, i1 false, i1 false"),
    *calls("i32", AMD, "permlane16", "%a, %b, %c, i32 7, i1 true, i1 true"),
    *calls("i64", AMD, "ballot", "%t"),
    *calls("i1", AMD, "inverse.ballot", "%l"),
    *calls("i64", AMD, "icmp", "%a, %b, i32 36"),
    *calls("i64", AMD, "fcmp", "%x, %y, i32 4"),
    *calls("i32", f"{AMD}wave.reduce.", "add sub and or xor min max umin umax", "%a, i32 0"),
    *calls("float", f"{AMD}wave.reduce.", "fadd fsub fmin fmax", "%x, i32 0"),
    *(
        call
        for control in (0x1B, 0x111, 0x130, 0x142)
        for call in calls("i32", AMD, "update.dpp", f"%a, %b, i32 {control}, i32 15, i32 7, i1 false")
    ),
    *calls("i32", AMD, "mov.dpp", "%a, i32 273, i32 15, i32 15, i1 false"),
    *calls("i32", AMD, "ds.swizzle", "%a, i32 1055"),
    *calls("i32", AMD, "ds.swizzle", "%a, i32 32795"),
    *(
        call
        for flags in ("i1 false, i1 false", "i1 false, i1 true", "i1 true, i1 false")
        for call in calls("i32", AMD, "permlane16 permlanex16", f"%a, %b, %c, i32 19088743, {flags}")
    ),
    *calls("i32", AMD, "set.inactive", "%a, %b"),
    *calls("i32", AMD, "strict.wwm", "%a"),
    *calls("i1", AMD, "wqm.vote", "%t"),
    # Within a lane.
    *calls("float", AMD, "exp2 log log.clamp rcp rcp.legacy rsq rsq.legacy rsq.clamp sqrt", "%x"),
    *calls("float", AMD, "fract sin cos frexp.mant", "%x"),
    *calls("float", AMD, "fmul.legacy", "%x, %y"),
    *calls("float", AMD, "fmed3 div.fixup fma.legacy fmad.ftz", "%x, %y, %z"),
    *calls("float", AMD, "ldexp.f32 trig.preop", "%x, %a"),
    *calls("float", AMD, "div.fmas", "%x, %y, %z, %t"),
    *calls("{ float, i1 }", AMD, "div.scale", "%x, %y, i1 true"),
    *calls("i1", AMD, "class", "%x, %a"),
    *calls("i32", AMD, "sffbh", "%a"),
    *calls("i32", AMD, "mul.u24 mul.i24 mulhi.u24", "%a, %b"),
    *calls("i32", AMD, "ubfe sbfe perm alignbyte lerp sad.u8", "%a, %b, %c"),
    *calls("i32", AMD, "sdot4 sdot8 udot4 udot8", "%a, %b, %c, i1 false"),
    *calls("i32", AMD, "sdot2 udot2", "%hh, %hh, %a, i1 false"),
    *calls("float", AMD, "fdot2", "%ff, %ff, %x, i1 false"),
    *calls("<2 x half>", AMD, "cvt.pkrtz", "%x, %y"),
    *calls("<2 x i16>", AMD, "cvt.pknorm.i16", "%x, %y"),
    *calls("i32", AMD, "cvt.pk.fp8.f32", "%x, %y, %a, i1 true"),
    *calls("float", AMD, "cvt.f32.fp8", "%a, i32 1"),
    *calls("i1", AMD, "is.shared is.private", "%flat"),
    *calls("ptr addrspace(8)", AMD, "make.buffer.rsrc", "%global, %h, %l, %a"),
    # Images and buffers.
    *calls("<2 x float>", AMD, "image.load.1d image.getresinfo.1d", "i32 3, %a, %image, i32 0, i32 0"),
    *calls("<2 x float>", AMD, "image.load.1d", "i32 1, %a, %image, i32 0, i32 0"),
    *calls("float", AMD, "image.sample.1d image.sample.lz.1d", f"i32 1, %x, {_SAMPLER}"),
    *calls("void", AMD, "image.sample.1d.nortn", f"i32 1, %x, {_SAMPLER}"),
    *calls("<4 x float>", AMD, "image.gather4.2d image.gather4.lz.2d", f"i32 1, %x, %y, {_SAMPLER}"),
    *calls("void", AMD, "image.store.1d", "%x, i32 1, %a, %image, i32 0, i32 0"),
    *calls("i32", AMD, "s.buffer.load", "%buffer, %a, i32 0"),
    *calls("float", AMD, "raw.buffer.load raw.buffer.load.format", "%buffer, %a, %b, i32 0"),
    *calls("float", AMD, "raw.ptr.buffer.load raw.ptr.buffer.load.format", "%resource, %a, %b, i32 0"),
    *calls("float", AMD, "raw.tbuffer.load", "%buffer, %a, %b, i32 22, i32 0"),
    *calls("float", AMD, "raw.ptr.tbuffer.load", "%resource, %a, %b, i32 22, i32 0"),
    *calls("float", AMD, "struct.buffer.load struct.buffer.load.format", "%buffer, %a, %b, %c, i32 0"),
    *calls("float", AMD, "struct.ptr.buffer.load", "%resource, %a, %b, %c, i32 0"),
    *calls("float", AMD, "struct.tbuffer.load", "%buffer, %a, %b, %c, i32 22, i32 0"),
    *calls("float", AMD, "struct.ptr.tbuffer.load", "%resource, %a, %b, %c, i32 22, i32 0"),
    *calls("void", AMD, "struct.buffer.load.lds", "%buffer, %shared, i32 4, %a, %b, %c, i32 0, i32 0"),
    *calls("void", AMD, "raw.buffer.load.lds", f"%buffer, {_TO_LDS}"),
    *calls("void", AMD, "raw.ptr.buffer.load.lds", f"%resource, {_TO_LDS}"),
    # Barriers and scheduling.
    *calls("void", AMD, "s.barrier wave.barrier"),
    *calls("void", AMD, "s.barrier.signal s.sleep s.waitcnt sched.barrier", "i32 1"),
    *calls("void", AMD, "s.barrier.wait s.setprio", "i16 1"),
    *calls("void", AMD, "sched.group.barrier", "i32 1, i32 1, i32 0"),
    # These change which lanes run.
    *calls("i32", AMD, "set.inactive.chain.arg", "%a, %b"),
    *calls("i32", AMD, "strict.wqm wwm wqm softwqm", "%a"),
    *calls("void", AMD, "kill wqm.demote", "%t"),
    *calls("i1", AMD, "init.whole.wave"),
    *calls("void", AMD, "init.exec", "i64 1"),
    f"%r = call i32 (ptr, ...) @{AMD}call.whole.wave(ptr @whole_wave)",
    *calls("{ i1, i64 }", AMD, "if", "%t"),
    *calls("{ i1, i64 }", AMD, "else", "%l"),
    *calls("i64", AMD, "if.break", "%t, %l"),
    *calls("i1", AMD, "loop", "%l"),
    *calls("void", AMD, "end.cf", "%l"),
]

NVPTX = [
    *calls("i32", f"{NVVM}read.ptx.sreg.", _axes("tid ntid ctaid nctaid")),
    *calls("i32", f"{NVVM}read.ptx.sreg.", "laneid warpsize gridid warpid nwarpid smid nsmid"),
    *calls("i32", f"{NVVM}read.ptx.sreg.lanemask.", "eq lt le ge gt"),
    *calls("i32", f"{NVVM}shfl.sync.", "up.i32 down.i32 bfly.i32 idx.i32", "%members, %a, %b, %c"),
    *calls("{ float, i1 }", NVVM, "shfl.sync.up.f32p", "%members, %x, %b, %c"),
    *calls("i32", NVVM, "vote.ballot.sync", "%members, %t"),
    *calls("i1", NVVM, "vote.any.sync vote.all.sync vote.uni.sync", "%members, %t"),
    *calls("i32", NVVM, "activemask"),
    *calls("void", NVVM, "barrier0 exit"),
    *calls("void", NVVM, "barrier.cta.sync.aligned.all", "%a"),
    *calls("void", NVVM, "bar.warp.sync", "%members"),
    *calls("i32", f"{NVVM}read.ptx.sreg.", _axes("clusterid nclusterid cluster.ctaid cluster.nctaid")),
    *calls("i32", f"{NVVM}read.ptx.sreg.", "cluster.ctarank cluster.nctarank envreg1 envreg2"),
    *calls("i32", f"{NVVM}read.ptx.sreg.", "dynamic_smem_size total_smem_size"),
    *calls("i32", NVVM, "match.any.sync.i32", "%members, %a"),
    *calls("i32", NVVM, "match.any.sync.i64", "%members, %l"),
    *calls("{ i32, i1 }", NVVM, "match.all.sync.i32p", "%members, %a"),
    *calls("i32", f"{NVVM}redux.sync.", "add and or xor min max umin umax", "%a, %members"),
    *calls("{ i32, i1 }", NVVM, "elect.sync", "%members"),
    # Barriers and fences.
    *calls("void", f"{NVVM}barrier.cta.", "sync.all", "%a"),
    *calls("void", f"{NVVM}barrier.cta.", "sync.count sync.aligned.count", "%a, %b"),
    *calls("void", f"{NVVM}barrier.cta.", "arrive.count arrive.aligned.count", "%a, %b"),
    *(
        call
        for result, kind in (("i32", "popc"), ("i1", "and"), ("i1", "or"))
        for threads, operands in (("all", "%a, %t"), ("count", "%a, %b, %t"))
        for call in calls(result, f"{NVVM}barrier.cta.red.{kind}.", f"{threads} aligned.{threads}", operands)
    ),
    *calls("void", f"{NVVM}barrier.cluster.", "arrive arrive.relaxed wait"),
    *calls("void", f"{NVVM}barrier.cluster.", "arrive.aligned arrive.relaxed.aligned wait.aligned"),
    *calls("void", NVVM, "membar.cta membar.gl membar.sys fence.sc.cluster"),
    # Within a lane.
    *calls("i16", NVVM, "mulhi.s mulhi.us", "%h, %h"),
    *calls("i32", NVVM, "mulhi.i mulhi.ui mul24.i mul24.ui bmsk.clamp bmsk.wrap", "%a, %b"),
    *calls("i64", NVVM, "mulhi.ll mulhi.ull", "%l, %l"),
    *calls("i16", NVVM, "sad.s sad.us", "%h, %h, %h"),
    *calls("i64", NVVM, "sad.ll sad.ull", "%l, %l, %l"),
    *calls("i32", NVVM, "prmt prmt.f4e fns sad.i sad.ui", "%a, %b, %c"),
    *calls("i32", f"{NVVM}idp4a.", "s.s s.u u.s u.u", "%a, %b, %c"),
    *calls("i32", NVVM, "idp2a.s.u", "%a, %b, i1 true, %c"),
    *calls("i32", NVVM, "flo.s flo.u", "%a, i1 true"),
    *calls("i1", NVVM, "isspacep.shared", "%flat"),
    *calls("ptr", NVVM, "mapa", "%flat, %a"),
    *calls("i32", NVVM, "getctarank", "%flat"),
    *calls("float", NVVM, "add.rz.f mul.rn.ftz.f", "%x, %y"),
    *calls("float", NVVM, "fabs round.f trunc.f floor.f ceil.f", "%x"),
    *(
        call
        for short, floating, operand in (("f", "float", "%x"), ("d", "double", "%d"))
        for name, whole, number in (("i", "i32", "%a"), ("ll", "i64", "%l"))
        for call in (
            *calls(whole, NVVM, f"{short}2{name}.rn {short}2u{name}.rz", operand),
            *calls(floating, NVVM, f"{name}2{short}.rn u{name}2{short}.rp", number),
        )
    ),
    *calls("float", NVVM, "d2f.rn", "%d"),
    *calls("i32", NVVM, "d2i.lo d2i.hi", "%d"),
    *calls("double", NVVM, "lohi.i2d", "%a, %b"),
    *calls("i16", NVVM, "f2h.rn", "%x"),
    *calls("half", NVVM, "f2f16.rn", "%x"),
    *calls("bfloat", NVVM, "f2bf16.rn", "%x"),
    *calls("i32", NVVM, "f2tf32.rna", "%x"),
    *calls("<2 x half>", NVVM, "ff2f16x2.rn", "%x, %y"),
    *calls("<2 x bfloat>", NVVM, "ff2bf16x2.rn", "%x, %y"),
    *calls("float", NVVM, "ex2.approx lg2.approx.f sin.approx.f cos.approx.f", "%x"),
    *calls("float", NVVM, "rcp.rn.f rsqrt.approx.f sqrt.rn.f saturate.f", "%x"),
    *calls("float", NVVM, "fmin.f fmax.f div.rn.f", "%x, %y"),
    *calls("float", NVVM, "fma.rn.f", "%x, %y, %z"),
]

# LLVM 22 renames these, or has none.
NVPTX_OF_OTHER_RELEASES = [
    *calls("void", NVVM, "barrier.n bar.sync barrier.sync", "%a"),
    *calls("void", NVVM, "barrier barrier.sync.cnt", "%a, %b"),
    *calls("i32", f"{NVVM}barrier0.", "popc and or", "%a"),
    *calls("i32", f"{NVVM}read.ptx.sreg.", "reserved_smem_offset_1"),
]

BODIES = [*INSTRUCTIONS, *GENERIC, *LIBRARY, *AMDGPU, *NVPTX, *NVPTX_OF_OTHER_RELEASES]


@dataclass(frozen=True)
class Example:
    text: str
    function: Function
    instruction: Instruction

    @property
    def name(self):
        return self.instruction.callee or self.instruction.opcode


def module_of(bodies):
    """A function for each. The triple only gives pointers their sizes."""
    lines = ['target triple = "amdgcn-amd-amdhsa"', "declare amdgpu_gfx_whole_wave i32 @whole_wave(i1)"]
    for number, body in enumerate(bodies):
        names = dict.fromkeys(name for name in re.findall(r"%\w+", body) if name in _TYPE_OF)
        parameters = ", ".join(f"{_TYPE_OF[name]} {name}" for name in names)
        start = "define amdgpu_cs_chain void" if "chain.arg" in body else "define void"
        lines.append(f"{start} @f{number}({parameters}) convergent {{\nentry:\n{body}\nret void\n}}")
    external = re.findall(r"call (\w+) @(?!llvm\.)(\w+)\((i32)?", "\n".join(bodies))
    lines += (f"declare {result} @{name}({type_})" for result, name, type_ in dict.fromkeys(external))
    return "\n".join([*lines, "!0 = !{!1}", "!1 = distinct !{!1, !2}", "!2 = distinct !{!2}", ""])


def read(bodies, text=None):
    """The last instruction of each body. `text` is their module, once LLVM has printed it."""
    functions = read_module(Source("examples.ll", text or module_of(bodies))).definitions
    return [
        Example(body.splitlines()[-1].strip(), function, function.blocks[-1].instructions[-2])
        for body, function in zip(bodies, functions, strict=True)
    ]


def _made_up(result, opcodes, operands, predicate=""):
    """These have no spelling: only a transform makes one."""
    [like] = read(calls(result, LLVM, "made.up", operands))
    return [
        Example(
            opcode, like.function, replace(like.instruction, opcode=opcode, callee="", predicate=predicate)
        )
        for opcode in opcodes.split()
    ]


def _ptx(names, signs=("",)):
    return " ".join(f"ptx.{name}{sign}" for name in names.split() for sign in signs)


_SIGNS = ".s", ".u"

EXAMPLES = [
    *read(BODIES),
    *_made_up("i32", "copy asm.input asm.scalar", "%a"),
    *_made_up("ptr", "address", "%flat, %a", "an address in a type that is not defined"),
    *_made_up("i64", "asm.mask", "%t"),
    *_made_up("i32", "asm.load", "%global"),
    *_made_up("void", "asm.marker", "%a"),
    *_made_up("i32", "asm.lanewise", "%a, %b", "add.f16x2"),
    *_made_up("i32", _ptx("shl bmsk.clamp bmsk.wrap"), "%a, %b"),
    *_made_up("i32", _ptx("shr div rem mul.hi mul24.lo mul24.hi", _SIGNS), "%a, %b"),
    *_made_up("i64", _ptx("mul.wide", _SIGNS), "%a, %b"),
    *_made_up("i32", _ptx("bfind", _SIGNS), "%a, %t"),
    *_made_up("i32", _ptx("bfe sad dp4a.s dp4a.u", _SIGNS), "%a, %b, %c"),
    *_made_up("i32", _ptx("prmt fns shf.l.clamp shf.l.wrap shf.r.clamp shf.r.wrap"), "%a, %b, %c"),
    *_made_up("i32", _ptx("bfi lop3"), "%a, %b, %c, i32 9"),
]
