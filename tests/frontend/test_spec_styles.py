"""However a spec is laid out, it means what its author wrote, or it is refused.

UNIPROVE_FUZZ and UNIPROVE_SEED set the number of random layouts and the seed.
"""

import json
import os
import random

import pytest
import yaml

from uniprove.decide.claims import prove_spec
from uniprove.errors import InputError, Source
from uniprove.frontend.c.tokens import tokenize
from uniprove.frontend.spec import read_specs
from uniprove.frontend.spec.launch_file import read_launch_file
from uniprove.frontend.spec.lower import lower_spec
from uniprove.options import Effort

ROUNDS = int(os.environ.get("UNIPROVE_FUZZ", "300"))
SEED = int(os.environ.get("UNIPROVE_SEED", "0"))

INPUTS = "args: {n: int, m: int, p: const int*}\n"
CLAIM = "claims:\n  - uniform: n\n"


def read(text):
    [spec] = read_specs(Source("k.yaml", text))
    lower_spec(spec)
    return spec


def words(snippet):
    return " ".join(token.text for token in tokenize(snippet))


def meaning(spec):
    claims = [(words(claim.expression), claim.guard and words(claim.guard)) for claim in spec.claims]
    return spec.launch.blocks, [*map(words, spec.assumptions)], spec.code and words(spec.code), claims


def verdicts(spec):
    return [result.verdict for result in prove_spec(spec, Effort())]


# Each `~` is a place where the author may start a new line. Losing any line changes a verdict.
CODE = "int w = threadIdx.x / 64;~w += n ?~threadIdx.x : 0;~if (m != '\\n')~w = 0;"
ASSUMED = ["!(n == 0)~&& min(n, 7) > 0", "m~+ 1 == 11"]
CLAIMS = [("w", "!m~|| n > 0"), ("*p~+ threadIdx.x~- __lane_id()", None), ("!threadIdx.x~+ 1", "n ? 1 :~0")]
VERDICTS = ["divergent", "uniform", "divergent"]
REMARKS = [" // the wave", " // w = 0;", " // why?", " /* a */", " // it's #1", " // note: this", " // a, b"]


def typed(rng, c, indent, in_flow):
    lines = [""]
    for piece in c.split("~"):
        lines[-1] += f" {piece}" if lines[-1] else piece
        if rng.random() < 0.5:
            lines[-1] += rng.choice(REMARKS) if rng.random() < 0.3 else ""
            lines += [""] * rng.choice([1, 1, 1, 1, 2])
    text, margin = "\n".join(lines).strip(), "\n" + " " * indent
    styles = [
        text,
        f"\n{text}",
        "'" + text.replace("'", "''") + "'",
        json.dumps(text),
        '"' + text.replace("\\", "\\\\") + '"',
        *([] if in_flow else [f"{header}\n{text}" for header in ("|", "|-", ">", ">+", "> # C")]),
    ]
    anchor = f"&a{rng.getrandbits(32)} " if rng.random() < 0.1 else ""
    return anchor + rng.choice(styles).replace("\n", margin)


def typed_spec(rng):
    def listed(write, values):
        if rng.random() < 0.3:
            return "[" + ", ".join(write(value, True) for value in values) + "]"
        return "".join(f"\n  - {write(value, False)}" for value in values)

    def claim(parts, in_flow):
        keyed = zip(("uniform", "when"), parts, strict=True)
        pairs = [f"{key}: {typed(rng, c, 6, in_flow)}" for key, c in keyed if c]
        return "{" + ", ".join(pairs) + "}" if in_flow else "\n    ".join(pairs)

    entries = [
        INPUTS.strip(),
        "name: 'bug #12' # if n > 0",
        f"block:{rng.choice([' ', chr(9)])}{rng.choice(['256', '[256]', '256x1'])}",
        f"code: {typed(rng, CODE, 2, False)}",
        f"assume: {listed(lambda c, in_flow: typed(rng, c, 4, in_flow), ASSUMED)}",
        f"claims: {listed(claim, CLAIMS)}",
    ]
    return "\n".join(rng.sample(entries, len(entries))) + rng.choice(["", "\n"])


def dumped_spec(rng):
    """As a program writes it, with long lines wrapped."""

    def c(text):
        return "".join(
            piece + rng.choice([" ", "\n", f"{rng.choice(REMARKS)}\n"]) for piece in text.split("~")
        )

    claims = [{"uniform": c(value), **({"when": c(when)} if when else {})} for value, when in CLAIMS]
    document = {"block": "256", "assume": [*map(c, ASSUMED)], "code": c(CODE), "claims": claims}
    return yaml.safe_dump(
        yaml.safe_load(INPUTS) | document,
        default_style=rng.choice([None, "'", '"', "|", ">"]),
        default_flow_style=rng.random() < 0.3,
        width=rng.choice([30, 50, 80, 80, 80]),
    )


@pytest.mark.parametrize("write", [typed_spec, dumped_spec])
def test_every_style_gives_one_verdict_or_a_refusal(write):
    rng, specs = random.Random(SEED), []
    for _ in range(ROUNDS):
        text = write(rng).replace("\n", rng.choice(["\n", "\r\n", "\r"]))
        try:
            specs.append((text, read(text)))
        except InputError as error:
            assert error.place.line, text
    claims = [{"uniform": value, **({"when": when} if when else {})} for value, when in CLAIMS]
    document = {"block": 256, "assume": ASSUMED, "code": CODE, "claims": claims}
    plain = read(json.dumps(yaml.safe_load(INPUTS) | document).replace("~", " "))
    for text, spec in specs:
        assert meaning(spec) == meaning(plain), text
    assert len(specs) > ROUNDS // 2
    assert [verdicts(spec) for spec in (plain, specs[0][1], specs[-1][1])] == [VERDICTS] * 3


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("code:\n  n = 1; // one\n  m = 2;", "code: n = 1; m = 2;"),
        ("code: >\n  n = 1; // one\n  m = 2;", "code: n = 1; m = 2;"),
        ("code: 'n = 1; // one\n  m = 2;'", "code: n = 1; m = 2;"),
        ('code: "n = 1; // one\\rm = 2;"', "code: n = 1; m = 2;"),
        ("code: 'n = 1; // one, and\n  only one.\n\n  m = 2;'", "code: n = 1; m = 2;"),
        ("code: |\n  n = 1; // one \\ \n  m = 2;", "code: n = 1;"),
        ("code:\n  # define n as one\n  #pragma unroll\n  n = 1; #if needed\n  # else", "code: n = 1;"),
        ("#define m 16\n#define OTHER n\n# define n first\ncode: m = 16;", "code: m = 16;"),
        ("code: n = (1, 2) + min(m + 1,128) + 010;", "code: n = (1, 2) + min(m + 1, 128) + 010;"),
        ("# it's\nassume: !n", "assume: '!n'"),
        ("name: 'a #1'\nassume: [!n, ! m]", "assume: ['!n', '!m']"),
        ("assume: [min(n, m) > 0, 128 > m]", "assume: ['min(n, m) > 0', 128 > m]"),
        ("assume: [n != '(', m > 0]", "assume:\n- n != '('\n- m > 0"),
        ("assume:\n- n\n  ? m\n  : 1", "assume: n ? m : 1"),
        ("assume:\n- blockDim.x\n  - n == 0", "assume: blockDim.x - n == 0"),
        ("assume:\n- n >= blockDim.x\n  - 64", "assume: n >= blockDim.x - 64"),
        ("assume:\n- n > 0 &&\n  - m > 0", "assume: n > 0 && -m > 0"),
        ("assume:\n- -n > 0", "assume: -n > 0"),
        ("assume: [&n n > 0, *n, &low -m < 0]", "assume: [n > 0, n > 0, -m < 0]"),
        ("assume: [&m -n > 0, *m]", "assume: [-n > 0, -n > 0]"),
        ("assume:\n- n == 4 * 64 // 256\n- m // 64 lanes", "assume: [n == 4 * 64, m]"),
        ("blocks: dim3(64, 4)", "block: 64x4"),
        ("blocks:\n- 64, 4\n- 128", "blocks: [64x4, 128]"),
        ("block: 1,256", "block: 1x256"),
    ],
)
def test_read_as_meant(written, meant, newline):
    first, second = (f"{INPUTS}{text}\n{CLAIM}" for text in (written, meant))
    assert meaning(read(first.replace("\n", newline))) == meaning(read(second))


@pytest.mark.parametrize("newline", ["\n", "\r"])
@pytest.mark.parametrize(
    ("written", "pointed_at", "cure"),
    [
        ("code:\n  #define warpSize 16\n  n = warpSize;", "#define", "`const`"),
        ("code:\n  # define warpSize 16\n  n = warpSize;", "# define", "`const`"),
        ("#define warpSize 16\ncode: |\n  n = warpSize;", "#define", "`const`"),
        ("code: | #define n threadIdx.x\n  m = 1;", "#define", "`const`"),
        ("code:\n  #define n threadIdx.x // the lane", "#define", "`const`"),
        ("code:\n  #if 0\n  n = 0;\n  #endif", "#if", "`const`"),
        ("code: #ifdef A\n  n = 0;\n  #endif // A", "#endif", "`const`"),
        ("code:\n  n = 0; // see #1\n  m = 0;", "m = 0", "`|`"),
        ("code:\n  // note: zero\n  n = 0;", "n = 0", "`|`"),
        ("code: { n = 0; }", "{ n", "`|`"),
        ("code: 'n = 1; // was\n  n = 0;\n\n  m = 2;'", "// was", "`|`"),
        ('code: "n = 1; // one\\Lm = 2;"', "// one", "line break"),
        ("code: \"n = '\\t';\"", "'\\t'", "twice"),
        ("code: n = '\t';", "'\t'", "one ASCII character"),
        ("code: n = m % 1,024;", ",024", "without commas"),
        ("code: n = (m % 65, 536);", ", 536", "without commas"),
        ("code: n = min(m % 1,024);", ",024", "without commas"),
        ("code: if (m < 0,5) n = 0;", ",5", "without commas"),
        ("assume: [n < 1,024]", "024", "without commas"),
        ("assume: [n % 65,536 == 0]", "536", "without commas"),
        ("assume: [n < 65, 535]", "535", "without commas"),
        ("assume: [n > 0 // , m > 0\n  ]", "m > 0", "`#`"),
        ("assume: n > 0, m > 0", ", m >", "`&&`"),
        ("assume: 0 < n <= 64", "<=", "&&"),
        ("assume:\n- n >= 64\n  - m == 0", "- m", "line it up"),
        ("assume:\n- n >= 64 // why\n  - (m == 0 || n)", "- (m", "line it up"),
        ("assume:\n- n\n  - !m", "- !m", "line it up"),
        ("assume:\n- n > 0\n  -m > 0", "-m", "line it up"),
        ("assume:\n  -n > 0", "-n", "`- `"),
        ("assume: |\n  - n > 0", "- n", "`- `"),
        ("assume: &n + 1", "&n", "quotes"),
        ("blocks: 128, 8", "128", "[128, 8]"),
        ("blocks: '[128, 8]'", "'[", "[128, 8]"),
        ("block: 8x4, 16", "8x4", "64x4"),
        ("max_block_threads: 2048\nblock: 1,536", "1,536", "1536"),
        ("name: why?\n  block: 64", ": 64", "indentation"),
        ("claims:\n- uniform: threadIdx.x, n", ", n", "on its own"),
        ("claims:\n- {uniform: threadIdx.x % 1,024}", "024", "without one"),
        ("claims:\n- uniform: n // threadIdx.x", "//", "divide"),
        ("claims:\n- {uniform: n, when: threadIdx.x // 64 == 0}", "//", "divide"),
        ("claims:\n- {uniform: n, when: n = 1}", "= 1", "`==`"),
        ("claims:\n- {uniform: &p n, when: *p}", "*p}", "p[0]"),
    ],
)
def test_refused_with_place_and_cure(written, pointed_at, cure, newline):
    text = f"{INPUTS}{written}\n{'' if 'claims' in written else CLAIM}"
    with pytest.raises(InputError) as caught:
        read(text.replace("\n", newline))
    assert caught.value.place == Source("k.yaml", text).place(text.index(pointed_at, len(INPUTS)))
    assert cure in caught.value.cause


def test_a_claim_is_echoed_as_the_same_c():
    [claim] = read(f"{INPUTS}claims:\n- uniform: n // first\n    + m /* // */ + 1").claims
    assert claim.text == "n + m /* // */ + 1"


def test_a_launch_file_in_flow_style_keeps_a_signature_whole():
    [entry] = read_launch_file(Source("launch.yaml", "[{kernel: k(int*, int*), assume: [!n]}]"))
    assert (entry.pattern, entry.conditions[0].text) == ("k(int*, int*)", "!n")
