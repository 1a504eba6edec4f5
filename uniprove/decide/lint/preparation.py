"""A kernel with every callee inlined that has a site, and with its assertions taken to hold."""

from __future__ import annotations

from functools import cached_property

from uniprove.frontend.call_graph import CallGraph
from uniprove.ir.launch import Launch
from uniprove.ir.model import DEFINED, Function, Instruction, Module
from uniprove.prover.lint.kernel import Kernel
from uniprove.semantics.requirements import is_solitary, requirements
from uniprove.transforms.aborts import assume_no_abort
from uniprove.transforms.prepare import prepare


class Kernels:
    def __init__(self, module: Module) -> None:
        self.module = module

    def has_sites(self, function: Function) -> bool:
        return function.name in self._with_sites

    def prepare(self, function: Function, launch: Launch) -> Kernel:
        def matters(instruction: Instruction) -> bool:
            return _is_a_site(instruction) or (
                instruction.predicate == DEFINED and instruction.callee in unseen
            )

        unseen = self._with_sites
        prepared = assume_no_abort(prepare(function, self.module, wanted=unseen), matters)
        return Kernel(prepared, launch, unseen)

    @cached_property
    def _with_sites(self) -> frozenset[str]:
        # A user may give a C++ function the name of one of OpenCL's.
        own = [it for it in self.module.definitions if it.name.startswith("_Z") or not is_solitary(it.name)]
        direct = (function for function in own if any(map(_is_a_site, function.instructions())))
        return frozenset(function.name for function in CallGraph(own).with_callers(*direct))


def _is_a_site(instruction: Instruction) -> bool:
    if instruction.opcode not in ("call", "unmodelled", "asm.scalar", "asm.mask"):
        return False
    # Assembly that has not been read yet may turn out to be anything.
    return (instruction.is_assembly and not instruction.predicate) or any(
        requirements(instruction, wave64=True)
    )
