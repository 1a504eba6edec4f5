"""The two sides of a rewrite of machine IR, each lifted only when it is wanted."""

from __future__ import annotations

from dataclasses import dataclass

from uniprove.errors import InputError, Place
from uniprove.frontend.facts import UserFacts
from uniprove.frontend.pairs import Pair, checked_pair
from uniprove.frontend.run_lines import RunTarget
from uniprove.ir.machine import MachineFunction, MachineInstruction, MachineModule
from uniprove.ir.model import Function, Module
from uniprove.transforms.lift.function import Purpose
from uniprove.transforms.lift.inputs import share_arguments
from uniprove.transforms.lift.module import lift_module, wave_of


@dataclass(frozen=True)
class MachinePair:
    source_module: MachineModule
    source: MachineFunction
    target_module: MachineModule
    target: MachineFunction
    named: RunTarget

    @property
    def place(self) -> Place:
        return self.source_module.source.place(self.source.span[0])

    @property
    def is_changed(self) -> bool:
        return _code(self.source) != _code(self.target)

    def lifted(self, user: UserFacts, purpose: Purpose = Purpose.PROOF) -> Pair:
        def side(machine: MachineModule, name: str) -> tuple[Module, Function]:
            module = lift_module(machine, user, self.named, purpose, only=name)
            return module, module.functions[name]

        before, source = side(self.source_module, self.source.name)
        after, target = side(self.target_module, self.target.name)
        gpus = [
            f"{function.attributes['target-cpu']} in wave{wave_of(module, function, user)}"
            for module, function in ((before, source), (after, target))
        ]
        if gpus[0] != gpus[1]:
            raise InputError(
                f"'{target.name}' is for {gpus[1]}, but its source is for {gpus[0]}", after.place(target)
            )
        share_arguments(source, target)
        return checked_pair(before, source, after, target)


def pairs_in_file(module: MachineModule, named: RunTarget) -> list[MachinePair]:
    """Each `src*` with the `tgt*` that ends alike."""
    pairs = []
    for name, function in module.functions.items():
        partner = {"src": "tgt", "tgt": "src"}.get(name[:3], name[:3]) + name[3:]
        if partner not in module.functions:
            raise InputError(
                f"'{name}' has no '{partner}' to go with it", module.source.place(function.span[0])
            )
        if name.startswith("src"):
            pairs.append(MachinePair(module, function, module, module.functions[partner], named))
    if not pairs:
        cause = "it defines no src and tgt; give a second file, or --passes to make one"
        raise InputError(cause, Place(module.source.name))
    return pairs


def pairs_between_files(source: MachineModule, target: MachineModule, named: RunTarget) -> list[MachinePair]:
    for name, function in source.functions.items():
        if name not in target.functions:
            raise InputError(
                f"{target.source.name} does not define '{name}'", source.source.place(function.span[0])
            )
    return [
        MachinePair(source, it, target, target.functions[name], named)
        for name, it in source.functions.items()
    ]


def spelling(instruction: MachineInstruction) -> object:
    registers = instruction.results, instruction.implicit_defs, instruction.implicit_uses
    return instruction.opcode, instruction.operands, registers


def _code(function: MachineFunction) -> object:
    return [
        (
            block.name,
            [(spelling(it), [function.classes.get(r.name) for r in it.results]) for it in block.instructions],
        )
        for block in function.blocks
    ]
