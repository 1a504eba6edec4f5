"""The control flow of a machine function, and the proof that exec is just the lanes that follow it.

That holds if each mask that `SI_IF`, `SI_ELSE` or `SI_IF_BREAK` saves is restored on every path, innermost
first, where the lanes that it holds would arrive. Nothing else may write exec.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import takewhile

from uniprove.ir.flow import Flow, IrreducibleError, Loop
from uniprove.ir.graph import reachable
from uniprove.ir.machine import (
    Label,
    MachineBlock,
    MachineFunction,
    MachineInstruction,
    Operand,
    Register,
    UnliftableError,
)
from uniprove.ir.model import Block, Function, Instruction
from uniprove.ir.types import VOID
from uniprove.semantics.machine.opaque import RETURNS

# With the number of operands before the label.
_CONDITIONAL = {
    **dict.fromkeys(("SI_IF", "SI_ELSE", "SI_LOOP"), 1),
    **{f"S_CBRANCH_{test}": 0 for test in ("SCC0", "SCC1", "VCCZ", "VCCNZ")},
}
TERMINATORS = frozenset({*_CONDITIONAL, *RETURNS, "S_BRANCH"})


@dataclass(eq=False)
class Arm:
    """What runs between `SI_IF` or `SI_ELSE` and its target. The wave may skip it if no lane takes it."""

    head: Block
    join: Block
    mask: str


@dataclass(eq=False)
class DivergentLoop:
    """Lanes leave it only at its `SI_LOOP`, and wait in `after`."""

    loop: Loop
    latch: Block
    after: Block
    mask: str  # of its `SI_IF_BREAK`


Region = Arm | DivergentLoop


class Regions:
    """Its blocks hold only a terminator, for `flow`, which says where they lead."""

    def __init__(self, machine: MachineFunction) -> None:
        self._definitions = {result.name: i for i in machine.instructions() for result in i.results}
        self.named = {written.name: Block(written.name) for written in machine.blocks}
        self.written = dict(zip(self.named.values(), machine.blocks, strict=True))
        self.branch: dict[Block, MachineInstruction] = {}  # the conditional one, or the return
        for block, following in zip(self.written, [*machine.blocks[1:], None], strict=True):
            targets = self._targets(block, following)
            block.instructions = [
                Instruction(VOID, "", "br" if targets else "ret", [], block, blocks=targets)
            ]
        function = Function(machine.name, VOID, [], list(self.written))
        function.blocks = reachable(function)
        try:
            self.flow = Flow(function)
        except IrreducibleError:
            raise UnliftableError("an irreducible cycle") from None
        self.around: dict[Block, tuple[Region, ...]] = {}  # once its SI_END_CF has run; outermost first
        self.joins: dict[Block, Arm] = {}
        self.idle: dict[Block, DivergentLoop] = {}  # run with exec = 0, between a loop and its SI_END_CF
        self.saved: set[str] = set()  # the registers that hold saved masks
        self._opened: dict[Block, Region] = {}  # by its branch
        for block in self.flow.order:
            self._enter(block)
            self._leave(block)

    def is_inside(self, block: Block, region: Region) -> bool:
        return region in self.around[block]

    def loops_left(self, origin: Block, destination: Block) -> list[DivergentLoop]:
        """Innermost first."""
        kept = self.around[destination]
        return [it for it in self.around[origin][::-1] if isinstance(it, DivergentLoop) and it not in kept]

    def loop_at(self, latch: Block) -> DivergentLoop:
        found = self._opened[latch]
        assert isinstance(found, DivergentLoop)
        return found

    def _targets(self, block: Block, following: MachineBlock | None) -> tuple[Block, ...]:
        """The label of a conditional branch comes first."""
        written = self.written[block]
        body = list(takewhile(lambda i: i.opcode not in TERMINATORS, written.instructions))
        ending, targets = written.instructions[len(body) :], []
        if ending and ending[0].opcode != "S_BRANCH":
            self.branch[block] = branch = ending.pop(0)
            if branch.opcode in RETURNS and not ending:
                return ()
            targets.append(self._label(branch, _CONDITIONAL.get(branch.opcode, -1)))
        if [it.opcode for it in ending] == ["S_BRANCH"]:
            targets.append(self._label(ending[0], 0))
        elif ending:
            raise UnliftableError(f"{ending[0].opcode} among the terminators of {block.name}")
        elif following and written.successors != ():
            targets.append(self.named[following.name])
        stated = {it.name for it in targets} if written.successors is None else set(written.successors)
        if stated != {it.name for it in targets} or (block in self.branch and len(stated) != 2):
            raise UnliftableError(f"the successors of {block.name} are not those of its branches")
        return tuple(targets)

    def _label(self, branch: MachineInstruction, position: int) -> Block:
        if len(branch.operands) != position + 1 or not isinstance(label := branch.operands[-1], Label):
            raise UnliftableError(f"{branch.opcode} with these operands")
        return self.named[label.block]

    def _origin(self, operand: Operand) -> str:
        """The register that this one is a copy of."""
        seen = set()
        while isinstance(operand, Register) and operand.is_virtual and operand.name not in seen:
            if operand.subregister or operand.is_undef:
                break
            seen.add(operand.name)
            made = self._definitions.get(operand.name)
            if not made or (made.opcode, len(made.operands)) not in (("COPY", 1), ("PHI", 2)):
                return operand.name
            operand = made.operands[0]
        return ""

    def _crossing(self, origin: Block) -> tuple[Region, ...]:
        opened, around = self._opened.get(origin), self.around[origin]
        return around if opened is None else (*around, opened) if isinstance(opened, Arm) else around[:-1]

    def _enter(self, block: Block) -> None:
        origins, loop = self.flow.entering(block), self.flow.headed_by(block)
        arriving = {self._crossing(origin) for origin in origins} or {()}
        if len(arriving) > 1 or (loop and not origins):
            raise UnliftableError(f"the paths to {block.name} have different saved masks")
        around, owed = arriving.pop(), None
        waiting = [self.idle.get(it) or self._opened.get(it) for it in origins]
        left = next((it for it in waiting if isinstance(it, DivergentLoop)), None)
        if left:
            owed = left.mask
        elif around and isinstance(arm := around[-1], Arm) and arm.join is block:
            self.joins[block], around, owed = arm, around[:-1], arm.mask
        closers = [i for i in self.written[block].instructions if i.opcode in ("SI_END_CF", "SI_ELSE")]
        restored = [self._origin(it.operands[0]) if it.operands else "" for it in closers]
        is_plain = not left or (len(origins) == 1 and not any(it.opcode == "SI_ELSE" for it in closers))
        if left and is_plain and not (restored or loop) and len(self.flow.successors[block]) == 1:
            self.idle[block] = left
        elif restored != [owed] * bool(owed) or (owed and loop) or not is_plain:
            what = f"the mask {owed}" if owed else "a mask that is not the last to be saved"
            raise UnliftableError(f"{block.name} {'does not restore' if owed else 'restores'} {what}")
        if loop and any(self._ends_with(latch, "SI_LOOP") for latch in loop.latches):
            around = (*around, self._divergent(loop))
        self.around[block] = around

    def _ends_with(self, block: Block, *opcodes: str) -> bool:
        return block in self.branch and self.branch[block].opcode in opcodes

    def _leave(self, block: Block) -> None:
        successors = self.flow.successors[block]
        if self._ends_with(block, "SI_IF", "SI_ELSE"):
            results = self.branch[block].results
            if len(results) != 1 or not results[0].is_virtual:
                raise UnliftableError(f"{self.branch[block].opcode} with these operands")
            self._opened[block] = Arm(block, successors[0], results[0].name)
            self.saved.add(results[0].name)
        elif self._ends_with(block, "SI_LOOP") and self.around[block][-1:] != (self._opened.get(block),):
            raise UnliftableError(f"the SI_LOOP of {block.name} does not close its own loop")
        elif not successors and self.around[block]:
            raise UnliftableError(f"{block.name} ends the wave while some lanes are turned off")
        for header in successors:
            is_repeated = self.flow.index[header] <= self.flow.index[block] and not self._ends_with(
                block, "SI_LOOP"
            )
            if is_repeated and (self._crossing(block) != self.around[header] or block in self.idle):
                raise UnliftableError(f"the paths to {header.name} have different saved masks")

    def _divergent(self, loop: Loop) -> DivergentLoop:
        latch, name = loop.latches[0], loop.header.name
        if len(loop.latches) > 1 or len(loop.exits) != 1 or self.flow.successors[latch][0] is not loop.header:
            raise UnliftableError(f"the divergent loop at {name} has another latch or exit")
        mask = self._origin(self.branch[latch].operands[0])
        breaks = self._definitions.get(mask)
        is_break = breaks and breaks.opcode == "SI_IF_BREAK" and len(breaks.operands) == 2
        phi = self._definitions.get(self._origin(breaks.operands[1])) if breaks and is_break else None
        if not (phi and phi.opcode == "PHI" and phi in self.written[loop.header].instructions):
            raise UnliftableError(f"the loop at {name} does not gather its lanes with SI_IF_BREAK")
        for value, origin in zip(phi.operands[::2], phi.operands[1::2], strict=False):
            made = self._definitions.get(self._origin(value))
            is_zero = made and made.opcode in ("S_MOV_B32", "S_MOV_B64") and made.operands == (0,)
            if not (made is breaks if origin == Label(latch.name) else is_zero):
                raise UnliftableError(f"the mask of the loop at {name} does not start at 0, or loses lanes")
        self.saved |= {mask, phi.results[0].name}
        found = self._opened[latch] = DivergentLoop(loop, latch, self.flow.successors[latch][1], mask)
        return found
