"""Which of this project's own rules a counterexample rests on."""

from __future__ import annotations

from uniprove.interpreter.comparison import FULL_FUEL, Comparison, Difference
from uniprove.interpreter.runs import Run
from uniprove.interpreter.samples import Sample
from uniprove.ir.model import Instruction
from uniprove.results import Rule
from uniprove.semantics.effects import State
from uniprove.semantics.program import Program
from uniprove.semantics.wave import Elements
from uniprove.terms.arrays import Array


def rules_behind(comparison: Comparison, difference: Difference) -> tuple[Rule, ...]:
    """It errs towards naming a rule: the operation that used one may not have led to the difference."""
    sample, sides = comparison.old.wave.samples[difference.row], (comparison.old, comparison.new)
    rules: list[Rule] = ["inactive-lane"] if comparison.reads_inactive(difference.row) else []
    if any(_crosses_with_poison(side.program, sample) for side in sides):
        rules.append("poison-by-lane")
    return tuple(rules)


def _crosses_with_poison(program: Program, sample: Sample) -> bool:
    """Whether some lanes bring poison to a cross-lane operation, or several bring a choice of their own."""
    crossing = {
        i for i, row in program.operations.items() if row.effects.reads & (State.LANES | State.PARTNERS)
    }

    def uneven(*, doubts_choices: bool) -> tuple[set[Instruction], set[Instruction]]:
        poisoned, doubted = set[Instruction](), set[Instruction]()

        def observe(run: Run, instruction: Instruction, _: Elements[Array]) -> None:
            if instruction not in crossing or program.operations[instruction].effects.writes & State.CODE:
                return
            wave = run.wave
            active = wave.everywhere(wave.active.data)
            for bits, poison in (
                element for operand in instruction.operands for element in run.value(operand)
            ):
                if poison is not None and len(set(wave.everywhere(poison.data)[active])) > 1:
                    poisoned.add(instruction)
                if bits.doubt is not None and wave.everywhere(bits.doubt)[active].sum() > 1:
                    doubted.add(instruction)

        Run(program, [sample], exact=True, doubts_choices=doubts_choices, fuel=FULL_FUEL, observer=observe)
        return poisoned, doubted

    if not crossing:
        return False
    # What is in doubt either way comes from an unmodelled operation, and not from a choice.
    poisoned, unmodelled = uneven(doubts_choices=False)
    return bool(poisoned or uneven(doubts_choices=True)[1] - unmodelled)
