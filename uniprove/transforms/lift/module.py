"""Lifts a file of machine IR, for the GPU and the wave size that it or the user names."""

from __future__ import annotations

import re

from uniprove.errors import InputError, Place
from uniprove.frontend.facts import UserFacts
from uniprove.frontend.facts.hardware import hardware_launch
from uniprove.frontend.run_lines import RunTarget
from uniprove.ir.machine import MachineFunction, MachineModule
from uniprove.ir.model import Block, Function, Module
from uniprove.ir.targets import family_of, target_named
from uniprove.ir.types import VOID
from uniprove.transforms.lift.function import Purpose, lift_function

# The attributes of the embedded IR that are about the launch. The others describe code that is gone.
_KEPT = (
    "target-cpu",
    "target-features",
    "amdgpu-flat-work-group-size",
    "amdgpu-max-num-workgroups",
    "uniform-work-group-size",
    "!reqd_work_group_size",
)
_NO_GPU = "nothing shows which GPU this machine IR is for; give --mcpu, or a RUN line with -mcpu"
_UNDERSTOOD = re.compile(r"gfx(9|10|11|120|12-generic)")


class NoGpuError(InputError):
    """Nothing names the GPU."""


def lift_module(
    machine: MachineModule,
    user: UserFacts,
    named: RunTarget,
    purpose: Purpose,
    *,
    only: str | None = None,
) -> Module:
    """`named` fills in for what neither the embedded IR nor the user says."""
    module = heading_of(machine, user, named, only)
    for name, function in module.functions.items():
        wave = wave_of(module, function, user)
        written = machine.ir.functions.get(name) if machine.ir else None
        is_hsa = written and written.is_kernel and "amdhsa" in module.triple
        declared, function.arguments = function.arguments if is_hsa else None, []
        lift_function(machine.source, machine.functions[name], function, declared, wave, purpose)
        if not _UNDERSTOOD.match(gpu := function.attributes["target-cpu"]):
            function.refusal = f"the opcodes of {gpu}; those of gfx9 to gfx12.0 are understood"
    return module


def heading_of(machine: MachineModule, user: UserFacts, named: RunTarget, only: str | None = None) -> Module:
    """Its functions have a target, the arguments of an embedded kernel, and a stand-in for a body."""
    ir, source = machine.ir, machine.source
    triple = (ir.triple if ir else "") or named.triple or "amdgcn"
    if family_of(triple) != "amd":
        raise InputError(f"the target is {triple}, and only AMDGPU's machine IR is read", Place(source.name))
    module = Module(source, triple, is_machine=True)
    if ir:
        module.metadata, module.named = ir.metadata, ir.named
    for name in machine.functions if only is None else [only]:
        function = module.functions[name] = _heading(
            machine.functions[name], ir.functions.get(name) if ir else None
        )
        attributes = dict(function.attributes)
        given = (it.target.name for it in user.within(module) if it.target and it.covers(function))
        gpu = attributes.get("target-cpu") or next(given, "") or named.cpu
        if not (target := target_named(gpu)):
            raise NoGpuError(f"unknown GPU `{gpu}`; give --mcpu" if gpu else _NO_GPU, module.place(function))
        attributes["target-cpu"] = target.name
        if named.features and gpu == (named.cpu or gpu):
            attributes["target-features"] = f"{attributes.get('target-features', '')},{named.features}"
        function.attributes = attributes
    return module


def wave_of(module: Module, function: Function, user: UserFacts) -> int:
    waves = hardware_launch(module, function, [it for it in user.within(module) if it.covers(function)]).waves
    if len(waves) > 1:
        raise InputError("machine IR is for one wave size; give just that", module.place(function))
    return waves[0]


def _heading(machine: MachineFunction, written: Function | None) -> Function:
    attributes = {key: text for key, text in (written.attributes if written else {}).items() if key in _KEPT}
    attributes["convergent"] = ""
    convention, inputs = written.convention if written else "", machine.info.get("argumentInfo", ())
    if not convention and machine.info.get("isEntryFunction") == "true" and "workItemIDX" in inputs:
        convention = "amdgpu_kernel"  # a shader has no such ids
    arguments = written.arguments if written and written.is_kernel else []
    return Function(
        machine.name, VOID, arguments, [Block("")], convention, attributes=attributes, span=machine.span
    )
