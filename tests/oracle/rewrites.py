"""Seeded random functions that any set of lanes may enter."""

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
