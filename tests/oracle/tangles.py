"""Seeded random control flow that no nesting of `if` and `while` gives, though it is still reducible.

Variables live in stack slots, as in unoptimised code, so that any graph makes a well-formed function.
"""

import random

from oracle.expressions import Place
from oracle.rewrites import callee
from oracle.statements import FlowWriter

_VARIABLES = ("%p", "%q", "%r")


def random_tangle(seed):
    return callee(random.Random(seed), _TangleWriter)


class _TangleWriter(FlowWriter):
    def write(self):
        count = self.rng.randint(4, 9)
        forward, back = self._graph(count)
        slots = [*_VARIABLES, *(f"%trips{header}" for header in sorted(set(back.values())))]
        for slot in slots:
            self.line(f"{slot} = alloca i32, addrspace(5)")
            self._set(slot, 0)
        self.line("br label %b0")
        divergence = self.pick(0.15, 0.4)
        for block in range(count):
            self.blocks[f"b{block}"], self.place = [], Place(f"b{block}")
            if block in back.values():
                self._set(f"%trips{block}", self.op("add", self._get(f"%trips{block}"), 1))
            self._assign(block)
            if block in back:
                # The header's count of trips is never reset, which ends every loop.
                more = self.op("icmp ult", self._get(f"%trips{back[block]}"), self.pick(2, 3, 4))
                again = self.emit(f"or i1 {self._bit(divergence)}, {self.pick('true', 'false', 'false')}")
                condition = self.emit(f"and i1 {more}, {again}")
                self.line(f"br i1 {condition}, label %b{back[block]}, label %b{forward[block][0]}")
            elif len(forward[block]) == 2:
                self.line("br i1 {}, label %b{}, label %b{}".format(self._bit(divergence), *forward[block]))
            elif forward[block]:
                self.line(f"br label %b{forward[block][0]}")
            else:
                self.line(f"ret i32 {self.op('xor', self._get(), self._get())}")

    def _graph(self, count):
        """Each block's forward successors, and for some blocks a dominator that they may go back to."""
        forward, back, dominators = {}, {}, {0: {0}}
        for block in range(count):
            later = range(block + 1, count)
            # Nothing may be left unreachable, so the next block needs an edge by now.
            needed = [block + 1] if later and block + 1 not in dominators else []
            loops = later and self.chance(0.3)
            wanted = 1 if loops else self.pick(1, 2, 2, 2)
            targets = [*needed, *self.rng.sample(later, min(2, len(later)))]
            forward[block] = list(dict.fromkeys(targets))[:wanted]
            if loops:
                back[block] = self.pick(*sorted(dominators[block]))
            for target in forward[block]:
                through = dominators[block] | {target}
                dominators[target] = dominators.get(target, through) & through
        return forward, back

    def _get(self, slot=None):
        return self.emit(f"load i32, ptr addrspace(5) {slot or self.pick(*_VARIABLES)}")

    def _set(self, slot, value):
        self.line(f"store i32 {value}, ptr addrspace(5) {slot}")

    def _assign(self, block):
        value = self.pick(
            lambda: block,
            lambda: self.op("add", self._get(), 1),
            lambda: self.op("add", self._get(), 1),
            lambda: self.call("readfirstlane.i32", f"i32 {self.pick(self._get(), '%a')}"),
        )()
        self._set(self.pick(*_VARIABLES), value)

    def _bit(self, divergence):
        word = self.op("add", "%a" if self.chance(divergence) else self.pick("%s", "%t"), self._get())
        return self.op("icmp ne", self.op("and", word, self.pick(1, 2, 3, 4)), 0)
