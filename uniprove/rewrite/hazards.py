"""Values that a kernel's own `reqd_work_group_size` makes LLVM call uniform although lanes differ."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from uniprove.decide.explanations import explain_value, site_of
from uniprove.decide.values import Uniformity
from uniprove.errors import InputError
from uniprove.frontend.opt import llvm_divergent, run_passes
from uniprove.ir.launch import Launch
from uniprove.ir.model import Constant, Function, Instruction, Module
from uniprove.options import Effort
from uniprove.results import Hazard
from uniprove.rewrite.draft import is_numbered
from uniprove.rewrite.metadata import REQUIRED_SIZE
from uniprove.semantics.launch_reads import WORK_ITEM_IDS
from uniprove.semantics.program import Program
from uniprove.semantics.table import row_of
from uniprove.transforms.prepare import prepare

_Verdicts = tuple[Module, dict[str, frozenset[str]]]  # with what LLVM calls divergent in each function


class HazardSearch:
    """It asks `opt`, and only about a module that has the metadata."""

    def __init__(self, module: Module, opt: str | None, mcpu: str | None) -> None:
        self._module, self._opt, self._mcpu = module, opt, mcpu
        if module.is_machine:  # `opt` has had its turn
            self._forms = []

    @property
    def notes(self) -> list[str]:
        if any(map(_states_shape, self._module.definitions)) and isinstance(self._forms, InputError):
            why = " ".join(self._forms.cause.splitlines()[:2])
            return [f"{self._module.source.name}: its reqd_work_group_size was not checked for harm: {why}"]
        return []

    def hazards(self, function: Function, launch: Launch, effort: Effort) -> tuple[Hazard, ...]:
        """Those in the function as it is written or, failing that, as the optimiser leaves it."""
        if not (_states_shape(function) and launch.packed) or isinstance(self._forms, InputError):
            return ()
        effort = replace(effort, certificates=False)
        found = (tuple(self._in_form(form, function, launch, effort)) for form in self._forms)
        return next(filter(None, found), ())

    @cached_property
    def _forms(self) -> list[_Verdicts] | InputError:
        try:
            optimised = run_passes(self._module, "default<O3>", self._opt, mcpu=self._mcpu)
            return [(m, llvm_divergent(m, self._opt, self._mcpu)) for m in (self._module, optimised)]
        except InputError as error:
            return error

    def _in_form(self, form: _Verdicts, own: Function, launch: Launch, effort: Effort) -> Iterator[Hazard]:
        module, divergent = form
        if own.name not in divergent:
            return
        function = module.functions[own.name]
        candidates = {
            value.name: value
            for value in function.instructions()
            if value.name not in divergent[own.name] and _has_a_faulty_rule(value, launch)
        }
        if not candidates or (program := Program(prepare(function, module), launch)).refusal:
            return
        uniformity = Uniformity(program, effort)
        for value in program.flow.position:
            if value.name in candidates and value in uniformity.evidence.witnesses:
                example = explain_value(module, uniformity, value).counterexample
                site, is_optimised = site_of(module, candidates[value.name]), function is not own
                if is_optimised:  # the user has no file with this instruction in it
                    site = replace(site, place=self._module.place(_namesake(value, own) or own))
                if example:
                    yield Hazard(site, example, is_optimised)


def _namesake(value: Instruction, function: Function) -> Instruction | None:
    """The optimiser gives a new instruction the name of the one that it replaces, but not its number."""
    return next((i for i in function.instructions() if i.name == value.name and not is_numbered(i)), None)


def _states_shape(function: Function) -> bool:
    return REQUIRED_SIZE in function.attributes and function.convention != "ptx_kernel"


def _has_a_faulty_rule(value: Instruction, launch: Launch) -> bool:
    """The metadata gives LLVM rules for ids, and for shifts and masks of one. Data flow does the rest.

    One rule never asks whether the mask is uniform, and all of them forget that a block may be partial.
    """
    takes_id = any(row_of(operand) in WORK_ITEM_IDS for operand in value.operands)
    if launch.edges != "none":
        return row_of(value) in WORK_ITEM_IDS or (takes_id and value.opcode in ("and", "lshr", "ashr"))
    return takes_id and value.opcode == "and" and not any(isinstance(v, Constant) for v in value.operands)
