"""The lowered IR, compiled for the host, must compute what g++ computes from the same text."""

import random
import subprocess

import pytest
import yaml
from programs import needs

from uniprove.errors import Source
from uniprove.frontend.c.builder import Builder
from uniprove.frontend.c.builtins import LaunchValues
from uniprove.frontend.c.expressions import Context
from uniprove.frontend.c.types import ULONG
from uniprove.frontend.spec import read_specs
from uniprove.frontend.spec.body import declare_parameter, lower_body

pytestmark = needs("clang-22", "g++")

INPUTS = {"a": "int", "n": "int", "u": "unsigned", "w": "long", "z": "size_t", "s": "short", "c": "uint8_t"}
TRICKY = """
    (uint)-a; (n) * a; (n) & a; (n) - a * u; (n) + a * 3; (uint)(a) + 1; (a * (n)) - 1; (min(a, n)) - 1
    a < n > u; a < n > (u); a < n && u > (c); a < n || s > -1; a < n >> 1; a < 4 ? n : s > (c); a < (n) >> 2
    sizeof(int) - 1; sizeof(n) - 5; sizeof c + 1; sizeof(c + c); sizeof(a / 0); sizeof(size_t) * -1
    sizeof(a ? c : c); sizeof(a ? 'a' : (signed char)c); sizeof(std::min(c, c)); sizeof(min(c, c)); sizeof(!w)
    -1u; -1 < u; -1L < u; -2147483648 < 0u; -0x80000000 < 0; 0xFFFFFFFF + a; 4294967295 + a; 0b101 + 017
    1'000'000ull * a; 18446744073709551615u + a; 7lu - a; 'a' + '\\n' + '\\x80' + '\\377' + '\\'' + '\\0'
    true + true; ~c; -c; +s; !w; ~true; - -a; a - -1; (bool)w + (bool)256; (char)u; (unsigned char)s
    int(w); uint{c}; unsigned(s); int(); static_cast<unsigned long long>(a); static_cast<const short>(u)
    (std::size_t)a; (long unsigned int)s; std::uint16_t(a); (signed)z; (int)(short)(uint8_t)-a
    a / n; a % n; u / n; w / u; z % a; s / c; a / -1; a % -1; u / -1; a / 64; a % -7; -7 / 2; -7 % 2
    a << c; a >> n; u >> w; w << 40; c << 24; s >> 1; 1 << 31; 1u << s; -1 >> 1; z >> 63; (bool)a << 3
    n && a / n; !n || a % n; n ? a / n : w; a ? u : s; a ? 1 : n ? 2 : 3; a ? n, u : c; a and not n or c
    a & n == u; a | n ^ u & c; a + n << 2; a == n != u; a bitand compl n; 1 ? a : a / 0; (a, w)
    min(a, u); max(s, c); std::max<long>(a, u); std::min<uint8_t>(a, n); abs(s); std::abs(w / 2)
    __builtin_popcount(a); __builtin_popcountll(a); __builtin_ffs(a); __builtin_ffsll(w)
    INT_MAX + a; UINT_MAX + a; INT64_MIN < w; UINT8_MAX - 256 < 0; std::numeric_limits<short>::min() + s
    a++; (++a, a); (a--, a); c += 200; s *= s; ((u >>= 3), u); ((a = n = w), a + n); -a++; !c--; ++(a) * 2
    (n && a++, a); (n ? a++ : a--, a); c /= a; s <<= 9; (w, a ^= n, n ^= a, a ^= n, a - n)
"""
PROGRAMS = [
    ("int x = a, y = x + 1, k{3}, j(4), e{}; a * n; x = y * k + j + e;", ["x", "y"]),
    (
        "int x = 1; { int x = a; x++; n = x; } auto y = u + x; const auto k = c;",
        ["x", "n", "y - 9", "k - 300"],
    ),
    ("long x; if (a < 0) x = -a; else if (a == 0) { x = w; } else if (n) x = u; else x = 7;", ["x"]),
    ("int x = 0; if (a) if (n) x = 1; else x = 2; if (c) { int x = 9; }", ["x"]),
    ("int x; if (a > n) return; else x = a; if (u & 1) { if (c) return; x /= 2; }", ["x", "x++", "x"]),
    ("bool b = w; b |= a; uchar k = b; k -= 2; // \\\n k = 0;\n /* k = 1; */ ;", ["b", "k"]),
    ("static constexpr int K = 1 << 5; int half = K / 2; if constexpr (K > 8) half += a;", ["half % K"]),
    ("if (n == 0) { return; a = 1; } int a2 = a; { unsigned a = a2; w = a; }", ["w", "a"]),
]

HARNESS = """
#include <algorithm>
#include <climits>
#include <csetjmp>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <limits>
typedef unsigned long U; typedef unsigned char uchar;
template <class A, class B> auto min(A a, B b) -> decltype(a + b) { return b < a ? b : a; }
template <class A, class B> auto max(A a, B b) -> decltype(a + b) { return a < b ? b : a; }
static const U POOL[] = {0, 0, 1, 2, 3, 7, 31, 32, 63, 64, 200, 40000, 1ul << 31, 1ul << 32, 1ul << 63,
                         -1ul, -2ul, -64ul, (1ul << 31) - 1, 0x123456789abcdef};
static U pick() { return POOL[rand() % (sizeof POOL / sizeof *POOL)]; }
static U lowered[4096], expected; static bool counted[4096], reached; static sigjmp_buf trap;
extern "C" void report(int claim, U value) { lowered[claim] = value; counted[claim] = true; }
extern "C" void spec(PARAMETERS);
static void reference(int claim, PARAMETERS) { { CODE
  switch (claim) { CASES } reached = true; } }
int main() {
  signal(SIGFPE, [](int) { siglongjmp(trap, 1); });  // x86 traps on INT_MIN / -1
  for (int round = 0; round < 300; round++) {
    DRAW
    std::fill_n(counted, COUNT, false);
    spec(ARGUMENTS);
    for (volatile int claim = 0; claim < COUNT; claim++) {
      if (!counted[claim] || sigsetjmp(trap, 1)) continue;
      reached = false;
      reference(claim, ARGUMENTS);
      printf("%d %d\\n", claim, reached && expected == lowered[claim]);
    }
  }
}
"""


def host_module(code, expressions):
    """The spec's function, changed to call `report` in each lane that counts for a claim."""
    text = yaml.safe_dump(
        {"args": INPUTS, "code": code, "claims": [{"uniform": e} for e in expressions]}, sort_keys=False
    )
    [spec] = read_specs(Source("host.yaml", text))
    builder = Builder()
    context = Context.over(LaunchValues(builder, {}), guarded=True)
    parameters = [f"{entry.type.ir} {declare_parameter(context, entry)}" for entry in spec.inputs]
    for number, body in enumerate(lower_body(spec, context)):
        builder.enter(body.counted)
        value = context.arithmetic.convert(body.result, ULONG)
        builder.block.lines.append(f"call void @report(i32 {number}, {value.typed})")
    return builder.module(f"void @spec({', '.join(parameters)})") + "declare void @report(i32, i64)\n"


def compare(folder, code, expressions):
    """The expressions that ever differ from g++, and those that no lane counted for."""
    program = HARNESS
    for name, text in {
        "PARAMETERS": ", ".join(f"{ctype} {name}" for name, ctype in INPUTS.items()),
        "ARGUMENTS": ", ".join(INPUTS),
        "DRAW": "".join(f"{ctype} {name} = pick();" for name, ctype in INPUTS.items()),
        "COUNT": str(len(expressions)),
        "CASES": "".join(f"case {n}: expected = (U)({e}); break;\n" for n, e in enumerate(expressions)),
        "CODE": code,
    }.items():
        program = program.replace(name, text)
    (folder / "spec.ll").write_text(host_module(code, expressions))
    (folder / "main.cpp").write_text(program)
    subprocess.run(["clang-22", "-w", "-c", "spec.ll"], cwd=folder, check=True)
    subprocess.run(["g++", "-std=c++17", "-fwrapv", "-w", "main.cpp", "spec.o"], cwd=folder, check=True)
    lines = subprocess.run([folder / "a.out"], capture_output=True, text=True, check=True).stdout.splitlines()
    runs = {(expressions[int(line.split()[0])], line.endswith("1")) for line in set(lines)}
    return {text for text, agrees in runs if not agrees}, set(expressions) - {text for text, _ in runs}


def tricky_expressions():
    return [text.strip() for line in TRICKY.strip().splitlines() for text in line.split(";")]


def unparenthesised(rng, depth):
    """Mostly flat text, so that precedence and the cast ambiguities decide what it means."""
    if depth == 0:
        return rng.choice([*INPUTS, *INPUTS, "1", "3", "5u", "2l", "0x80000000", "'a'", "true"])
    parts = [unparenthesised(rng, rng.randrange(depth)) for _ in range(3)]
    operator = rng.choice(
        ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "<", "<", ">", ">", "<=", "==", "&&", "||"]
    )
    binary = f"{{}} {operator} {{}}"
    ctype = rng.choice(["uint", "int", "uchar", "short", "bool", "int64_t", "size_t"])
    forms = [*[binary] * 8, "({})", "({})", "- {}", "~{}", "!{}", "{} ? {} : {}", "min({}, {})", "sizeof({})"]
    return rng.choice([*forms, f"({ctype}){{}}", f"{ctype}({{}})", f"static_cast<{ctype}>({{}})"]).format(
        *parts
    )


def test_tricky_expressions(tmp_path):
    assert compare(tmp_path, "", tricky_expressions()) == (set(), set())


def test_constants_fold_to_the_same_values(tmp_path):
    code = "a = -77; n = 5; u = 4000000000; w = 9; z = -3; s = 11; c = 3;"
    assert compare(tmp_path, code, tricky_expressions()) == (set(), set())


@pytest.mark.parametrize(("code", "expressions"), PROGRAMS)
def test_statements(tmp_path, code, expressions):
    assert compare(tmp_path, code, expressions) == (set(), set())


def test_random_expressions(tmp_path):
    rng = random.Random(1)
    expressions = [unparenthesised(rng, 5) for _ in range(600)]
    wrong, never_counted = compare(tmp_path, "", expressions)
    assert not wrong
    assert len(never_counted) < 40
