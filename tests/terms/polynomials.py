"""Random sums and products over a packed thread id, with extensions, truncations and wrapping."""

from terms.recipes import awkward

from uniprove.terms.polynomial import Packing
from uniprove.terms.term import Terms

WIDTHS = (8, 16, 32, 32, 32, 64)


class Block:
    def __init__(self):
        self.terms = terms = Terms(6)
        self.ids = tuple(terms.fresh(f"threadIdx.{axis}", 10) for axis in "xyz")
        self.sizes = tuple(terms.fresh(f"blockDim.{axis}", 11, upper=1024).zext(16) for axis in "xyz")
        self.linear = terms.fresh("linear", 10)
        self.others = [terms.fresh("n", 32), terms.fresh("small", 32, upper=100), terms.fresh("byte", 8)]
        self.packing = Packing(self.ids, self.sizes, self.linear)

    def spellings(self, width):
        """Of the linear id: the first two are right, and the others are near misses."""
        x, y, z, across, down, _ = (term.resize(width) for term in (*self.ids, *self.sizes))
        return [
            (z * down + y) * across + x,
            z * down * across + y * across + x,
            y * across + x,
            (z * across + y) * down + x,
        ]

    def expression(self, random, width, depth=3):
        if not depth:
            leaf = random.choice([*self.ids, *self.sizes, *self.others]).resize(width)
            number = self.terms.constant(awkward(random, width), width)
            return random.choice([leaf, leaf, number, random.choice(self.spellings(width))])
        if random.random() < 0.25:
            other = self.expression(random, random.choice(WIDTHS), depth - 1)
            return other.sext(width) if random.random() < 0.2 else other.resize(width)
        a, b = (self.expression(random, width, random.randrange(depth)) for _ in range(2))
        amount = random.randrange(width + 2)
        return random.choice([a + b, a + b, a - b, a * b, a * b, a << amount, a >> amount, a // 3 * b])

    def draw_values(self, random):
        across = random.choice([1, 2, 65, 1024, random.randint(1, 100)])
        down = random.randint(1, 1024 // across)
        deep = 1024 // (across * down)
        linear = random.choice([across * down * deep - 1, random.randrange(across * down * deep)])
        ids = linear % across, linear // across % down, linear // (across * down)
        return {
            self.linear: linear,
            **dict(zip(self.ids, ids, strict=True)),
            **dict(zip((size.args[0] for size in self.sizes), (across, down, deep), strict=True)),
            **{term: min(awkward(random, term.width), term.upper) for term in self.others},
        }
