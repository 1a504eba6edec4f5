"""Random control flow: branches, switches, nested loops with many exits, and early returns."""

from dataclasses import dataclass, field

from oracle.expressions import Place, Writer


@dataclass
class _Loop:
    header: str
    exit: str
    tests_at_top: bool
    again: list[Place] = field(default_factory=list)
    leaving: list[Place] = field(default_factory=list)


class FlowWriter(Writer):
    """Subclasses say what a plain statement is, and how the function returns."""

    def __init__(self, rng, wave_size, flag_rate):
        super().__init__(rng, wave_size, flag_rate)
        self.loops = []

    def body(self):
        return "".join(
            f"{label}:\n" + "".join(f"  {line}\n" for line in lines) for label, lines in self.blocks.items()
        )

    def statements(self, count, depth):
        for _ in range(count):
            if self.loops and self.chance(0.25):
                self._jump()
            elif depth and self.chance(0.35):
                self.pick(self._branch, self._branch, self._switch, self._loop, self._loop, self._return)(
                    depth - 1
                )
            else:
                self.plain_statement()

    def _enter(self, label, before):
        self.blocks[label] = []
        self.place = Place(label, list(before.steady), list(before.varying))

    def _guard(self):
        """A condition, and the values that it may make uniform where it holds."""
        if self.chance(0.6):
            return self.condition(), []
        value = self.varying()
        if self.chance(0.5):
            return self.op(f"icmp {self.pick('eq', 'eq', 'ne')}", value, self.steady()), [value]
        return self.op("icmp ult", value, self.near_wave()), [self.coarse(value)]

    def _arm(self, label, before, join, depth, guarded=()):
        self._enter(label, before)
        self.place.steady += [self.op("add", value, 1) for value in guarded]
        self.statements(self.rng.randint(0, 2), depth)
        self.line(f"br label %{join}")
        return self.place

    def _branch(self, depth):
        condition, guarded = self._guard()
        before, then, join = self.place, self.fresh("then"), self.fresh("join")
        other = self.pick(join, self.fresh("else"))
        self.line(f"br i1 {condition}, label %{then}, label %{other}")
        first = self._arm(then, before, join, depth, guarded)
        self._join(join, [first, before if other == join else self._arm(other, before, join, depth, guarded)])

    def _switch(self, depth):
        chooser = self.op("and", self.value(), 3)
        before, join = self.place, self.fresh("join")
        default, one, two = (self.fresh("case") for _ in range(3))
        cases = f"i32 0, label %{one} i32 1, label %{two} i32 2, label %{self.pick(one, two, default)}"
        self.line(f"switch i32 {chooser}, label %{default} [ {cases} ]")
        self._join(join, [self._arm(label, before, join, depth, [chooser]) for label in (default, one, two)])

    def _join(self, label, ends):
        """Only what every edge has dominates the join. After a loop, that includes values from inside it."""
        steady = [value for value in ends[0].steady if all(value in end.steady for end in ends)]
        varying = [value for value in ends[0].varying if all(value in end.varying for end in ends)]
        self._enter(label, Place(label, steady, varying))
        for _ in range(self.rng.randint(0, 2)):
            incoming = self.pick(
                [end.steady[-1] for end in ends],
                [self.pick(0, 1, 64) for _ in ends],
                [self.pick(steady[-1], steady[-1], steady[-1], "undef", "poison") for _ in ends],
                [self.pick(end.steady[-1], end.varying[-1]) for end in ends],
            )
            self.place.steady.append(self.emit(_phi(zip(incoming, ends, strict=True))))

    def _return(self, _depth):
        condition, label, rest = self.condition(), self.fresh("out"), self.fresh("rest")
        before = self.place
        self.line(f"br i1 {condition}, label %{label}, label %{rest}")
        self._enter(label, before)
        self.finish()
        self._enter(rest, before)

    def _jump(self, condition=None, leave=False):
        """A conditional `break` or `continue`, perhaps of an outer loop."""
        loop = self.loops[-1] if leave or self.chance(0.7) else self.pick(*self.loops)
        # A `continue` that skipped the loop's test could keep it from ever ending.
        leave = leave or not loop.tests_at_top or self.chance(0.5)
        condition, rest = condition or self.condition(), self.fresh("rest")
        self.line(f"br i1 {condition}, label %{loop.exit if leave else loop.header}, label %{rest}")
        (loop.leaving if leave else loop.again).append(self.place)
        self._enter(rest, self.place)

    def _loop(self, depth):
        loop = _Loop(self.fresh("loop"), self.fresh("exit"), self.chance(0.6))
        last = self.pick(lambda: 2, *[lambda: self.op("and", self.value(), 3)] * 3)()
        start, stride = self.varying(), self.pick(self.aligned, self.aligned, self.steady)()
        first, before = self.pick(self.steady(), 0), self.place
        self.line(f"br label %{loop.header}")
        self._enter(loop.header, before)
        trip, strided, carried = self.fresh("%trip"), self.fresh("%strided"), self.fresh("%carried")
        next_trip, next_strided = self.op("add", trip, 1), self.op("add", strided, stride)
        self.place.steady += [carried, self.coarse(strided), trip]
        self.place.varying.append(strided)
        self.loops.append(loop)
        done = self.op("icmp uge", trip, last)
        if loop.tests_at_top:
            self._jump(done, leave=True)
        self.statements(self.rng.randint(1, 3), depth)
        self.place.steady.append(self.mixed(carried, self.steady()))
        if loop.tests_at_top:
            self.line(f"br label %{loop.header}")
        else:
            self.line(f"br i1 {done}, label %{loop.exit}, label %{loop.header}")
            loop.leaving.append(self.place)
        loop.again.append(self.place)
        self.loops.pop()
        self.blocks[loop.header][:0] = [
            f"{trip} = {_phi([(0, before), *((next_trip, end) for end in loop.again)])}",
            f"{strided} = {_phi([(start, before), *((next_strided, end) for end in loop.again)])}",
            f"{carried} = {_phi([(first, before), *((end.steady[-1], end) for end in loop.again)])}",
        ]
        self._join(loop.exit, loop.leaving)
        # Lanes may have left on different trips, so this use is where that shows.
        self.place.steady.append(self.op("xor", self.pick(trip, carried, self.steady()), 1))


def _phi(edges):
    return "phi i32 " + ", ".join(f"[ {value}, %{end.label} ]" for value, end in edges)
