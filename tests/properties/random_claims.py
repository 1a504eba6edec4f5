"""Random specs, built around the ids that kernels use so that many claims are uniform or only just not."""

from dataclasses import dataclass

ARGS = {"n": "int", "k": "unsigned"}
IDS = """
unsigned ltid = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
unsigned size = blockDim.x * blockDim.y * blockDim.z;
unsigned gtid = blockIdx.x * size + ltid;
int tid = blockIdx.x * blockDim.x + threadIdx.x;
"""
SHAPES = [
    *([x, 1, 1] for x in (1, 33, 64, 65, 96, 128, 192, 256)),
    *([x, y, 1] for x, y in ((64, 2), (65, 2), (32, 4), (16, 8), (48, 4), (96, 2), (128, 2), (3, 43))),
    *([8, 8, 2], [64, 1, 3], [4, 8, 4], [5, 3, 7], [32, 2, 2]),
]
ASSUMPTIONS = ["gridDim.x <= 65535", "k >= 1 && k <= 16", "n > 0", "k < 32", "blockIdx.x < 4"]
SHAPE_ASSUMPTIONS = [
    "blockDim.x % warpSize == 0",
    "blockDim.y == 1 && blockDim.z == 1",
    "blockDim.x * blockDim.y * blockDim.z % warpSize == 0",
]
GUARDS = [
    *("tid < n", "tid >= 0", "tid >= 0 && tid < n", "threadIdx.y == 0", "ltid < 32", "key != 3", "key == k"),
    *(
        "threadIdx.x % 64 < 32",
        "threadIdx.x % 32 == 0",
        "ltid % 64 == 0",
        "ltid % 2 == 0",
        "k >= 6",
        "k % 64 == 0",
    ),
]
CHECKED = {"/": "quotient", "%": "modulo", "<<": "left", ">>": "right"}


@dataclass(frozen=True)
class Text:
    """C for the spec, and for g++ with each partial operator as a call that notes a fault."""

    spec: str
    checked: str


def form(template, *parts):
    parts = [part if isinstance(part, Text) else Text(str(part), str(part)) for part in parts]
    return Text(template.format(*(p.spec for p in parts)), template.format(*(p.checked for p in parts)))


def binary(left, operator, right):
    plain = form(f"({{}} {operator} {{}})", left, right)
    if operator not in CHECKED:
        return plain
    return Text(plain.spec, form(f"{CHECKED[operator]}({{}}, {{}})", left, right).checked)


@dataclass(frozen=True)
class RandomSpec:
    keys: dict  # the launch keys
    code: Text
    claims: list  # of (Text, guard or None)

    def document(self):
        claims = [{"uniform": text.spec, **({"when": when} if when else {})} for text, when in self.claims]
        inputs = {"args": {**ARGS, "table": "const int*"}, "varying": {"key": "unsigned"}}
        return {**self.keys, **inputs, "code": self.code.spec, "claims": claims}


class Generator:
    def __init__(self, rng):
        self.rng = rng
        self.pick = lambda *options: rng.choice(options)

    def spec(self, claims):
        guards = [self.rng.choice(GUARDS) if self.rng.random() < 0.25 else None for _ in range(claims)]
        keys = self.launch()
        if any(guard in ("k >= 6", "k % 64 == 0") for guard in guards):
            keys["assume"] = [text for text in keys["assume"] if not text.startswith("k")]
        return RandomSpec(keys, self.code(), [(self.claim(2, "chosen"), guard) for guard in guards])

    def launch(self):
        keys = {
            "wave": self.pick([32], [64], [64], [32, 64]),
            "assume": self.rng.sample(ASSUMPTIONS, self.pick(0, 1)),
        }
        if self.rng.random() < 0.15:
            keys["assume"] += self.rng.sample(SHAPE_ASSUMPTIONS, self.pick(0, 1))
            return {**keys, "block": "any", "max_block_threads": self.pick(64, 70, 96)}
        blocks = self.rng.sample(SHAPES, self.pick(1, 1, 2))
        return {**keys, "blocks": blocks, "partial_blocks": self.rng.random() < 0.12}

    def code(self):
        condition = self.pick("n > 3", "threadIdx.x < 64", "ltid < 96", "threadIdx.y != 0", "key & 1")
        branches = form("if ({}) chosen = {}; else chosen += {};", condition, self.wave_id(), self.shared())
        leave = self.pick("", "", "", "if (ltid % 64 >= 32) return;", "if (tid < 0) return;")
        return form("{}{}\nunsigned chosen = k;\n{}\n", IDS, leave, self.pick("", branches))

    def shared(self):
        return self.pick(
            1, 3, 32, 64, "64u", 192, -64, "n", "k", "blockIdx.x", "blockDim.x", "gridDim.x", "size"
        )

    def thread_id(self):
        base = self.pick(
            *["ltid"] * 5, *["gtid"] * 2, *["threadIdx.x"] * 2, "tid", "(int)ltid",
            "threadIdx.y", "threadIdx.z",
            "(threadIdx.y * blockDim.x + threadIdx.x)", "((size_t)blockIdx.x * size + ltid)",
        )  # fmt: skip
        offset = self.pick(64, 128, 32, 1, 63, "k * 64", "n * warpSize", "k * 32", "n", "key * 64")
        cast = self.pick("uint8_t", "int8_t", "short", "int", "long", "size_t", "uint16_t")
        return self.pick(
            *[base] * 8,
            binary(base, self.pick("+", "+", "-", "^"), f"({offset})"),
            binary(base, "*", self.pick(2, 3, -1, 0x4000001)),
            form("({}){}", cast, base),
            form("{}({}, {})", self.pick("min", "max"), base, self.pick(63, "64u", 127, "n")),
        )

    def wave_id(self):
        """A value with the lane's bits removed, or nearly."""
        thread = self.thread_id()
        divisor = self.pick(
            *["warpSize"] * 4, 64, "64u", 128, 192, 32, 48, 65, -64, "(3 * warpSize)", "(k * 64)", "k"
        )
        return self.pick(
            *[binary(thread, "/", divisor)] * 3,
            binary(thread, ">>", self.pick(6, 6, 7, 5, 4, "k", "(k | 6)")),
            binary(thread, "&", self.pick("~63", "~31", 960, 96, "-warpSize", "(k * 64)", "(key * 64)")),
            binary(thread, "|", self.pick(63, 31, 62, 127, "(warpSize - 1)")),
            binary(thread, self.pick("<", ">=", "<=", ">"), self.pick(64, 128, 63, 96, 127, "n")),
            binary(thread, "-", binary(thread, "%", divisor)),
        )

    def claim(self, depth, *variables):
        if depth == 0 or self.rng.random() < 0.5:
            return form("{}", self.pick(*[self.wave_id()] * 9, self.thread_id(), self.shared(), *variables))
        a, b = self.claim(depth - 1, *variables), self.claim(depth - 1)
        return self.pick(
            binary(a, self.pick("+", "-", "*", "^", "&", "|", "==", "<", "&&", "||"), b),
            binary(a, self.pick("+", "*", "%", "/"), self.shared()),
            binary(a, self.pick("<<", ">>"), self.pick(1, 5, 31, "n")),
            binary(self.shared(), self.pick("/", "%"), binary(a, self.pick("|", "+"), "k")),
            form("({} ? {} : {})", a, b, self.shared()),
            form("{}({})", self.pick("-", "~", "!", "(char)", "(bool)"), a),
            form("table[{}]", a),
        )
