"""One claim of a lowered spec, without the other claims and the code that it does not read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from uniprove.frontend.spec.lower import LoweredSpec
from uniprove.ir.graph import closure
from uniprove.ir.model import Block, Instruction, Value
from uniprove.ir.types import VOID
from uniprove.transforms.editing import jump


class ClaimSlices:
    """A slice takes time for its own size only. Every branch of the code stays, so the same lanes count."""

    def __init__(self, lowered: LoweredSpec) -> None:
        self._lowered = lowered
        self._position = {item: n for n, item in enumerate(lowered.function.instructions())}

    def of(self, number: int) -> LoweredSpec:
        """It has no variables and no reads, and so cannot show a counterexample."""
        lowered, claim = self._lowered, self._lowered.claims[number]
        first, start, end = (lowered.seams[n] for n in (0, number, number + 1))
        shortcuts = {first: jump(start)} if number else {}
        shortcuts[end] = Instruction(VOID, "", "ret", [])

        def exit_of(block: Block) -> Instruction:
            return shortcuts.get(block) or block.terminator

        reached = closure(lowered.function.blocks[:1], lambda block: exit_of(block).blocks)
        kept = sorted(reached, key=lambda block: self._position[block.terminator])
        needed = closure(
            _computed([claim.result.value, *(v for b in kept for v in exit_of(b).operands)]), _inputs
        )
        blocks = {block: Block(block.name) for block in kept}
        values: dict[Value, Value] = {}
        placed = [(item.block, item) for item in sorted(needed, key=self._position.__getitem__)]
        for block, item in (*placed, *((block, exit_of(block)) for block in kept)):
            assert block
            values[item] = copy = item.copy(blocks[block])
            # There are no loops, so each operand comes before its user.
            copy.operands = [values[v] if isinstance(v, Instruction) else v for v in item.operands]
            copy.blocks = tuple(blocks[target] for target in item.blocks)
            blocks[block].instructions.append(copy)
        alone = replace(
            claim,
            result=replace(claim.result, value=values[claim.result.value]),
            guarded=blocks[claim.guarded],
            left_out=tuple(blocks[block] for block in claim.left_out),
            reads=(),
        )
        function = replace(lowered.function, blocks=list(blocks.values()))
        return LoweredSpec(function, lowered.launch, lowered.inputs, (), (alone,))


def _computed(values: Sequence[Value]) -> Iterator[Instruction]:
    return (value for value in values if isinstance(value, Instruction))


def _inputs(instruction: Instruction) -> Iterator[Instruction]:
    return _computed(instruction.operands)
