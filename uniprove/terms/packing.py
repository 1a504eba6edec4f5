"""How threads fill lanes, and what follows for two lanes of one wave."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from uniprove.terms.lemmas import Lemma
from uniprove.terms.polynomial import Packing
from uniprove.terms.term import Term, Terms


def is_within(sizes: Sequence[Term], most: int, narrow: int) -> tuple[Term, Term]:
    """Whether a block has at most `most` threads, which fits `narrow` bits; and how many it then has."""
    x, y, z = (size.zext(32) for size in sizes)
    # In two steps, to keep the multipliers narrow.
    plane = x.product(y)
    threads = plane.low(narrow).zext(32).product(z)
    return plane.ule(most) & threads.ule(most), threads


def is_placed(packing: Packing, narrow: int) -> Term:
    """Whether the ids lie in the block and add up to the linear id, in `narrow` bits."""
    x, y, z = ids = [word.resize(narrow) for word in packing.ids]
    sizes = [size.resize(narrow) for size in packing.sizes]
    adds_up = (x + sizes[0].product(y + sizes[1].product(z))).eq(packing.linear.resize(narrow))
    return x.terms.all(map(Term.ult, ids, sizes)) & adds_up


@dataclass(frozen=True)
class WholeWavesRule:
    """If a row, or a plane, is made of whole waves, two lanes of a wave lie in the same one.

    Their offsets in it then differ only in the lane's bits.
    """

    axes: int  # 1 for a row, 2 for a plane
    lane_bits: int
    most: int
    narrow: int

    def instance(self, a: Packing, b: Packing) -> Term:
        terms, bits = a.linear.terms, self.lane_bits
        across, down, _ = (size.zext(32) for size in a.sizes)

        def offset(packing: Packing) -> Term:
            x, y, _ = (word.resize(32) for word in packing.ids)
            return x if self.axes == 1 else x + across * y

        whole = (across if self.axes == 1 else across * down).low(bits).eq(0)
        fits, _ = is_within(a.sizes, self.most, self.narrow)
        placed = fits & is_placed(a, self.narrow) & is_placed(b, self.narrow)
        one_wave = (a.linear.resize(32) >> bits).eq(b.linear.resize(32) >> bits)
        same_one = terms.all(map(Term.eq, a.ids[self.axes :], b.ids[self.axes :]))
        return (whole & placed & one_wave).implies(same_one & (offset(a) >> bits).eq(offset(b) >> bits))

    def __call__(self) -> Iterator[Lemma]:
        """Every size and id of a launch fits `narrow` bits."""
        terms = Terms(lane_bits=1)
        sizes = tuple(terms.fresh(name, self.narrow) for name in "XYZ")
        a, b = (
            Packing(
                tuple(terms.fresh(f"{axis}.{lane}", self.narrow) for axis in "xyz"),
                sizes,
                terms.fresh(f"linear.{lane}", self.narrow),
            )
            for lane in "ab"
        )
        part = "row" if self.axes == 1 else "plane"
        title = f"a wave of {1 << self.lane_bits} lies in one {part}, if a {part} has whole waves"
        yield Lemma(f"{title} (up to {self.most} threads)", self.instance(a, b))
