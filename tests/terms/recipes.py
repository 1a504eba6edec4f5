"""Random expressions as lists of steps, and what Z3 makes of them with nothing folded."""

import operator
from dataclasses import dataclass

import z3


def _bit(condition):
    return z3.If(condition, z3.BitVecVal(1, 1), z3.BitVecVal(0, 1))


# The name of a Word's method, and Z3's meaning of it.
SAME_WIDTH = {
    "__add__": operator.add,
    "__sub__": operator.sub,
    "__mul__": operator.mul,
    "__floordiv__": z3.UDiv,
    "__mod__": z3.URem,
    "__and__": operator.and_,
    "__or__": operator.or_,
    "__xor__": operator.xor,
    "__lshift__": operator.lshift,
    "__rshift__": z3.LShR,
    "ashr": operator.rshift,
    "sdiv": operator.truediv,
    "srem": z3.SRem,
}
COMPARISONS = {
    "eq": lambda a, b: _bit(a == b),
    "ult": lambda a, b: _bit(z3.ULT(a, b)),
    "ule": lambda a, b: _bit(z3.ULE(a, b)),
    "slt": lambda a, b: _bit(a < b),
}
MEANINGS = {
    **SAME_WIDTH,
    **COMPARISONS,
    "concat": z3.Concat,
    "extract": lambda a, low, width: z3.Extract(low + width - 1, low, a),
    "zext": lambda a, width: z3.ZeroExt(width - a.size(), a),
    "sext": lambda a, width: z3.SignExt(width - a.size(), a),
    "choose": lambda condition, a, b: z3.If(condition == 1, a, b),
}


@dataclass(frozen=True)
class Step:
    """A `variable` whose number is its bound, a `constant`, or a method applied to earlier steps."""

    op: str
    width: int
    operands: tuple[int, ...] = ()
    numbers: tuple[int, ...] = ()


def awkward(random, width):
    """A number near the edges at which identities go wrong."""
    power = 1 << random.randrange(width + 1)
    choices = [0, 1, 2, -1, width, power, power - 1, power + 1, 3 * power, random.getrandbits(width)]
    return random.choice(choices) % (1 << width)


def recipe(random, widest, length=14):
    steps = []

    def add(*fields):
        steps.append(Step(*fields))
        return len(steps) - 1

    def operand(width):
        earlier = [index for index, step in enumerate(steps) if step.width == width]
        if earlier and random.random() < 0.55:
            return random.choice(earlier[-4:])
        if random.random() < 0.7:
            return add("constant", width, (), (awkward(random, width),))
        return add("variable", width, (), (random.choice([awkward(random, width), (1 << width) - 1]),))

    for _ in range(2):
        add("variable", widest, (), (random.choice([awkward(random, widest), (1 << widest) - 1]),))
    for _ in range(length):
        a = random.choice(range(len(steps))[-5:])
        width = steps[a].width
        op = random.choice([*MEANINGS, "__add__", "__add__", "__sub__", "choose", "extract", "eq"])
        if op in SAME_WIDTH or op in COMPARISONS:
            pair = (a, operand(width))[:: random.choice([1, 1, -1])]
            add(op, 1 if op in COMPARISONS else width, pair)
        elif op == "choose":
            add(op, width, (operand(1), random.choice([a, operand(width)]), operand(width)))
        elif op == "extract":
            low = random.choice([0, random.randrange(width)])
            kept = random.randint(1, width - low)
            add(op, kept, (a,), (low, kept))
        elif width < widest:
            wider = random.choice([widest, random.randint(width + 1, widest)])
            if op == "concat":
                add(op, wider, (a, operand(wider - width)))
            else:
                add(op, wider, (a,), (wider,))
    return steps


def follow(steps, variable, constant, apply=lambda op, first, *rest: getattr(first, op)(*rest)):
    """The result of each step. By default, the operations are those of a Word."""
    results = []
    for index, step in enumerate(steps):
        if step.op == "variable":
            results.append(variable(index, step))
        elif step.op == "constant":
            results.append(constant(*step.numbers, step.width))
        else:
            results.append(apply(step.op, *(results[operand] for operand in step.operands), *step.numbers))
    return results


def in_z3(steps, variable):
    return follow(steps, variable, z3.BitVecVal, lambda op, *operands: MEANINGS[op](*operands))


def as_terms(steps, terms):
    def variable(index, step):
        return terms.fresh(f"v.{index}", step.width, upper=step.numbers[0])

    return follow(steps, variable, terms.constant)


def draw_values(random, steps):
    """For each variable, by the number of its step."""
    return {
        index: min(awkward(random, step.width), step.numbers[0])
        for index, step in enumerate(steps)
        if step.op == "variable"
    }
