"""Seeded random functions that any set of lanes may enter, and small edits that may or may not be valid."""

import random
import re
from dataclasses import dataclass

from oracle.kernels import random_number
from oracle.statements import FlowWriter
from oracle.waves import Wave

_TARGETS = (
    ('"target-cpu"="gfx90a"', 64, False),
    ('"target-cpu"="gfx1100"', 32, False),
    ('"target-cpu"="gfx1100" "target-features"="+wavefrontsize64"', 64, True),
    ('"target-cpu"="gfx1201" "target-features"="+wavefrontsize64"', 64, False),
)
_PARAMETERS = "i32 noundef %a, i32 %b, i32 inreg noundef %s, i32 inreg noundef %t"
_READ_FIRST = "call i32 @llvm.amdgcn.readfirstlane.i32"
_BINARY = r"(?:add|sub|mul|and|or|xor|shl|lshr|ashr|[us]div|[us]rem)(?: nuw| nsw| exact| disjoint)*"


@dataclass(frozen=True)
class Callee:
    text: str  # defines @k
    wave_size: int
    split_permute: bool

    def launches(self, rng, count):
        """Pairs of a wave and the arguments."""
        for _ in range(count):
            size = self.wave_size
            lanes = rng.sample(range(size), rng.choice((1, 2, 3, 8, size // 2, size - 1, size)))
            lanes += rng.choice(([], [0], [0, 1]))
            wave = Wave(size, (1, 1, 1), (1, 1, 1), (0, 0, 0), dict.fromkeys(lanes), self.split_permute)
            # Lanes draw from few numbers, so that guards such as `a == s` hold in several of them.
            numbers = [random_number(rng) for _ in range(rng.choice((2, 4, 16)))]
            arguments = {
                "%a": {lane: rng.choice(numbers) for lane in lanes},
                "%b": {lane: rng.choice([*numbers, None][: rng.choice((2, 17))]) for lane in lanes},
                "%s": rng.choice(numbers),
                "%t": random_number(rng),
            }
            yield wave, arguments


def random_callee(seed):
    return callee(random.Random(seed), _CalleeWriter)


def callee(rng, writer_class):
    target, size, split_permute = rng.choice(_TARGETS)
    writer = writer_class(rng, size, flag_rate=rng.choice((0, 0.3)))
    writer.write()
    text = (
        f'target triple = "amdgcn-amd-amdhsa"\n\ndefine i32 @k({_PARAMETERS}) #0 {{\n{writer.body()}}}\n\n'
        f"attributes #0 = {{ convergent {target} }}\n"
    )
    return Callee(text, size, split_permute)


class _CalleeWriter(FlowWriter):
    def write(self):
        self.place.steady += ["%t", "%s"]
        self.place.varying += ["%b", "%a"]
        self.statements(self.rng.randint(1, 3), depth=self.pick(0, 1))
        self.plain_statement()
        self.finish()

    def plain_statement(self):
        def read_first(value):
            return self.call("readfirstlane.i32", f"i32 {value}")

        make = self.pick(
            lambda: self.mixed(self.steady(), self.value()),
            lambda: self.broadcast(self.value()),
            lambda: self.broadcast(self.mixed(self.value(), self.steady())),
            lambda: read_first(self.mixed(self.value(), self.steady())),
            lambda: read_first(self.steady()),
            lambda: self.exchange(self.value()),
        )
        self.place.steady.append(make())

    def finish(self):
        self.line(f"ret i32 {self.op('xor', self.place.steady[-1], self.steady())}")


def without_call(text, name):
    """The text with the call that defines `name` replaced by its first operand."""
    return re.sub(rf"({re.escape(name)} = )call i32 @[\w.]+\((i32 [^,)]+).*", r"\1add \2, 0", text)


def mutated(text, rng):
    """The text with one edit. It may no longer be well formed, since edits are blind to dominance."""
    while True:
        lines = text.split("\n")
        edit = rng.choice(_EDITS)
        rows = [n for n, line in enumerate(lines) if line.startswith("  ")]
        rng.shuffle(rows)
        for row in rows:
            edit(lines, row, rng)
            if (changed := "\n".join(lines)) != text:
                return changed


def _substitution(pattern, *replacements):
    def edit(lines, row, rng):
        lines[row] = re.sub(pattern, rng.choice(replacements), lines[row], count=1)

    return edit


def _drop_call(lines, row, _rng):
    lines[row] = without_call(lines[row], lines[row].split()[0])


def _hoist_through_operator(lines, row, rng):
    call = re.match(r"  (\S+) = (call i32 @llvm.amdgcn.(?!update|ds)[\w.]+\(i32 )(%\w+)(.*)", lines[row])
    operator = call and re.search(rf"{call[3]} = ({_BINARY}) i32 (\S+), (\S+)", "\n".join(lines))
    if operator:
        operands, side = [operator[2], operator[3]], rng.randrange(2)
        moved = f"  %moved = {call[2]}{operands[side]}{call[4]}"
        operands[side] = "%moved"
        lines[row] = f"{moved}\n  {call[1]} = {operator[1]} i32 {', '.join(operands)}"


def _move(lines, row, rng):
    """Takes a cross-lane operation or a division to the end of another block, where other lanes run."""
    if re.search(r"amdgcn\.(read|ballot|wave\.|update|ds|perm)|div ", lines[row]):
        ends = [n for n, line in enumerate(lines) if line.startswith(("  br ", "  switch ", "  ret "))]
        end = rng.choice(ends)
        lines[end], lines[row] = f"{lines[row]}\n{lines[end]}", ""


_EDITS = (
    *[_drop_call, _hoist_through_operator, _move] * 3,
    *[
        _substitution(
            rf"(%\w+) = ((?:{_BINARY}|freeze) i32 .*)", rf"%old = \2\n  \1 = {_READ_FIRST}(i32 %old)"
        )
    ]
    * 3,
    _substitution(
        r"readfirstlane.i32\((.*)\)", r"readlane.i32(\1, i32 0)", r"wave.reduce.umax.i32(\1, i32 0)"
    ),
    _substitution(r"readlane.i32\((i32 \S+), .*", r"readfirstlane.i32(\1)"),
    _substitution(r"(%\w+) = call i64 @llvm.amdgcn.ballot.i64\((.*)\)", r"\1 = sext \2 to i64"),
    _substitution(r"= (add|sub|mul|shl) i32", r"= \1 nsw i32", r"= \1 nuw i32"),
    _substitution(r" (nuw|nsw|exact|disjoint|samesign)", ""),
    _substitution(r"freeze (i32 \S+)", r"add \1, 0"),
    _substitution(rf"= ({_BINARY}|icmp \w+) i32 (\S+), (\S+)", r"= \1 i32 \3, \2"),
    _substitution(r"= (lshr|ashr|udiv|sdiv) (exact )?", "= lshr ", "= ashr ", "= udiv ", "= sdiv "),
    _substitution(r"select i1 \S+, (i32 \S+), .*", r"add \1, 0"),
    _substitution(r"\[ (poison|undef|\d+),", "[ 0,", "[ poison,"),
    _substitution(r"i1 (true|false)\)", "i1 true)", "i1 false)"),
    _substitution(r"(?<=, )(i32 )?(\d+)(\)?)$", r"\g<1>0\3", r"\g<1>1\3", r"\g<1>5\3", r"\g<1>32\3"),
)
