"""The machine's operations. Those on lanes are lines of LLVM IR, in which `%.` makes a name local."""

from __future__ import annotations

_WORDS = "<8 x i64>"


def _shift(name: str) -> str:
    return f"""%.fits = icmp ult {_WORDS} %vb, splat (i64 64)
        %.shifted = {name} {_WORDS} %va, %vb
        %.r = select <8 x i1> %.fits, {_WORDS} %.shifted, {_WORDS} zeroinitializer"""


def _truth(test: str) -> str:
    return f"%.holds = {test}\n%.r = zext <8 x i1> %.holds to {_WORDS}"


def _fetch(offsets: str, start: str, doubt: str) -> str:
    return f"""%.start = call {_WORDS} @splat(i64 {start})
        %.places = add {_WORDS} {offsets}, %.start
        %.both = call {{ {_WORDS}, i64 }} @fetch(ptr %words, ptr %doubts, {_WORDS} %.places)
        %.r = extractvalue {{ {_WORDS}, i64 }} %.both, 0
        %.held = extractvalue {{ {_WORDS}, i64 }} %.both, 1
        %.doubt = or i64 %.held, {doubt}"""


def _read(kind: str, register: str) -> str:
    if kind == "double":
        return f"%.{register} = bitcast {_WORDS} %v{register} to <8 x double>\n"
    return f"""%.{register}.low = trunc {_WORDS} %v{register} to <8 x i32>
        %.{register} = bitcast <8 x i32> %.{register}.low to <8 x float>\n"""


def _written(kind: str, computation: str) -> str:
    if kind == "double":
        return f"%.number = {computation}\n%.r = bitcast <8 x double> %.number to {_WORDS}"
    return f"""%.number = {computation}
        %.low = bitcast <8 x float> %.number to <8 x i32>
        %.r = zext <8 x i32> %.low to {_WORDS}"""


def _on_floats(kind: str) -> dict[str, str]:
    both, operands = _read(kind, "a") + _read(kind, "b"), f"<8 x {kind}> %.a, %.b"
    return {
        **{f"{op}.{kind}": both + _written(kind, f"{op} {operands}") for op in ("fadd", "fmul", "fdiv")},
        **{f"{test}.{kind}": both + _truth(f"fcmp {test} {operands}") for test in ("oeq", "olt")},
    }


# From `%va` and `%vb`, to `%.r`. It is in doubt where either is, unless the lines give `%.doubt`.
ON_VECTORS = {
    **{op: f"%.r = {op} {_WORDS} %va, %vb" for op in ("add", "sub", "mul", "and", "or", "xor")},
    **{op: _shift(op) for op in ("shl", "lshr")},
    **{test: _truth(f"icmp {test} {_WORDS} %va, %vb") for test in ("eq", "ne", "ult")},
    **_on_floats("float"),
    **_on_floats("double"),
    "widen": _read("float", "a") + _written("double", "fpext <8 x float> %.a to <8 x double>"),
    "narrow": _read("double", "a") + _written("float", "fptrunc <8 x double> %.a to <8 x float>"),
    "select": f"""%.vc = call {_WORDS} @words(ptr %plane.words, i64 %c)
        %.dc = call i64 @doubts(ptr %plane.doubts, i64 %c)
        %.takes = icmp ne {_WORDS} %.vc, zeroinitializer
        %.r = select <8 x i1> %.takes, {_WORDS} %va, {_WORDS} %vb
        %.bytes = sext <8 x i1> %.takes to <8 x i8>
        %.taken = bitcast <8 x i8> %.bytes to i64
        %.apart = xor i64 %da, %db
        %.changed = and i64 %.apart, %.taken
        %.chosen = xor i64 %db, %.changed
        %.doubt = or i64 %.chosen, %.dc""",
    "in_doubt": f"""%.bytes = bitcast i64 %da to <8 x i8>
        %.r = zext <8 x i8> %.bytes to {_WORDS}
        %.doubt = add i64 0, 0""",
    "row": f"%.r = call {_WORDS} @splat(i64 %row)",
    # The entry `a` of the table `c`. Inactive lanes compute one too, and so it is bounded.
    "gather": f"""%.entry = call {_WORDS} @llvm.umin.v8i64({_WORDS} %va, {_WORDS} splat (i64 $LAST_ENTRY))
        {_fetch("%.entry", "%c", "%da")}""",
    # `a` as the lane `b` has it. A thin wave has only one plane.
    "at": f"""%.last = call {_WORDS} @splat(i64 %last.plane)
        %.number = lshr {_WORDS} %vb, splat (i64 3)
        %.wanted = mul {_WORDS} %.number, splat (i64 $PLANE)
        %.plane = call {_WORDS} @llvm.umin.v8i64({_WORDS} %.wanted, {_WORDS} %.last)
        %.lane = and {_WORDS} %vb, splat (i64 7)
        %.offset = add {_WORDS} %.plane, %.lane
        {_fetch("%.offset", "%a", "%db")}""",
}


def _division(op: str, by_zero: str) -> str:
    return f"""%.divisor = call i64 @llvm.umax.i64(i64 %y, i64 1)
        %.divided = {op} i64 %x, %.divisor
        %.is.zero = icmp eq i64 %y, 0
        %.r = select i1 %.is.zero, i64 {by_zero}, i64 %.divided"""


def _on_doubles(computation: str) -> str:
    return f"""%.x = bitcast i64 %x to double
        %.y = bitcast i64 %y to double
        %.number = {computation}
        %.r = bitcast double %.number to i64"""


OF_ONE_DOUBLE = "sqrt floor ceil trunc rint exp exp2 log log2 log10 sin cos tan tanh".split()  # noqa: SIM905

# From `%x` and `%y`, to `%.r`.
ON_LANES = {
    "udiv": _division("udiv", "-1"),
    "urem": _division("urem", "%x"),
    "ctpop": "%.r = call i64 @llvm.ctpop.i64(i64 %x)",
    "sitofp": _on_doubles("sitofp i64 %x to double"),
    "fptosi": "%.x = bitcast i64 %x to double\n%.r = call i64 @llvm.fptosi.sat.i64.f64(double %.x)",
    "power": _on_doubles("call double @llvm.pow.f64(double %.x, double %.y)"),
    "fmod": _on_doubles("frem double %.x, %.y"),
    **{name: _on_doubles(f"call double @llvm.{name}.f64(double %.x)") for name in OF_ONE_DOUBLE},
}

# These are in `machine.ll`. `a`, `b` and `c` are the operands.
OF_A_WAVE = (
    "scatter",  # put `b` at the entry `a` of the table that stands for the result, in the lanes of `c`
    "ballot",
    "watch",  # note in the record `b` whether lanes differ in `a`
    "enter",  # go to the call `b` if no lane has `a`; else note a visit in the record `c`
    "repeat",  # go to the call `b` if some lane has `a`, while there is fuel
    "fault",  # stop if some lane surely has `a`
    "reject",  # stop if some lane may have `a`, and count nothing that the wave has shown
    "stop",
)

CODES = {name: code for code, name in enumerate([*ON_VECTORS, *ON_LANES, *OF_A_WAVE])}
