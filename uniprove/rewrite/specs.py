"""The patch for a spec: a `readfirstlane` on each claim that is proved, whatever it costs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from uniprove.decide.claims import prove_spec
from uniprove.decide.values import Uniformity
from uniprove.errors import InputError, Source
from uniprove.frontend.facts import launch_for
from uniprove.frontend.spec import read_specs
from uniprove.frontend.spec.kernel import KernelClaim, spec_kernels
from uniprove.ir.graph import closure
from uniprove.ir.model import Function, Instruction
from uniprove.ir.types import GLOBAL
from uniprove.options import Effort
from uniprove.results import ClaimResult, Edit
from uniprove.rewrite.changes import Change
from uniprove.rewrite.draft import Draft, computed
from uniprove.rewrite.functions import choose
from uniprove.rewrite.proposals import Proposal, unpatched
from uniprove.rewrite.reads import read_result
from uniprove.rewrite.trials import Workbench
from uniprove.rewrite.vector_loads import vector_load_notes
from uniprove.semantics.program import Program
from uniprove.transforms.prepare import prepare


@dataclass(frozen=True)
class SpecModule:
    text: str
    claims: Mapping[str, tuple[KernelClaim, ...]]  # those that are proved, by kernel
    host_checks: Mapping[str, str]
    notes: tuple[str, ...]


def spec_module(source: Source, effort: Effort) -> SpecModule:
    """One module for all the specs of a file."""
    texts, claims, checks, notes = [], {}, {}, list[str]()
    specs = read_specs(source)
    for number, spec in enumerate(specs, 1):
        if sum(other.name == spec.name for other in specs) > 1:
            spec = replace(spec, name=f"{spec.name}_{number}")
        lowered = spec_kernels(spec)
        notes += (f"{spec.name}: {note}" if len(specs) > 1 else note for note in lowered.notes)
        if not lowered.kernels:
            continue
        texts.append(lowered.text)
        results = prove_spec(spec, effort)
        notes += [
            f"{r.place}: no readfirstlane on `{r.claim}`: {why}" for r in results if (why := _obstacle(r))
        ]
        for name, own in lowered.kernels.items():
            checks[name] = "\n".join(f"assert({a.one_line});" for a in spec.assumptions)
            claims[name] = tuple(claim for claim, r in zip(own, results, strict=True) if not _obstacle(r))
    if not texts:
        raise InputError(notes[0], specs[0].launch.place)
    return SpecModule(_linked(texts), claims, checks, tuple(notes))


def _obstacle(result: ClaimResult) -> str:
    if result.verdict != "uniform":
        return "it is divergent" if result.verdict == "divergent" else f"it is undecided ({result.reason})"
    return "a lane may divide by zero or shift by the width or more" if result.leaves_lanes_out else ""


def _linked(texts: Sequence[str]) -> str:
    """Keep one copy of the lines that modules share."""
    lines: list[str] = []
    for text in texts:
        shared = {line for line in lines if line.startswith(("target ", "declare ", "!"))}
        lines += (line for line in text.splitlines() if line not in shared)
    return "\n".join(lines) + "\n"


def propose_claims(bench: Workbench, kernel: Function, spec: SpecModule) -> Proposal:
    if not spec.claims[kernel.name]:
        return unpatched(kernel)
    module = bench.assembler.module
    launch = launch_for(module, kernel, bench.user)
    program = Program(prepare(kernel, module), launch)
    divergent = Uniformity(program, replace(bench.effort, certificates=False)).final.divergent
    draft = Draft(bench.assembler.text, kernel, program.flow, overloaded=bench.overloaded)
    values = {instruction.name: instruction for instruction in program.flow.position}
    descriptions: dict[Instruction, str] = {}
    for proved in spec.claims[kernel.name]:
        if value := values.get(proved.value):
            claim = proved.claim
            text = f"`{claim.text}`" + (f" when `{claim.when}`" if claim.when else "")
            for index in closure([value], lambda user: computed(user.operands)):
                if index.name in proved.indices and index not in divergent:
                    descriptions.setdefault(index, f"readfirstlane on {index.name}, an index in {text}")
            descriptions[value] = f"readfirstlane on {text}"

    def change(value: Instruction) -> Change:
        flags = tuple(draft.flags_upstream(value, lambda _: True))
        return replace(read_result(draft, value), edit=Edit(descriptions[value]), flags=flags)

    candidates = [change(value) for value in program.flow.position if value in descriptions]
    proposal = choose(bench, kernel, launch, candidates, must_pay=False)
    if proposal.changes:
        proposal = replace(
            proposal, kernel=replace(proposal.kernel, host_check=spec.host_checks[kernel.name])
        )

    def reads_one_cell(load: Instruction) -> bool:
        return load.operands[0].type.space == GLOBAL and load.operands[0] not in divergent

    return proposal.noting(*vector_load_notes(program.flow, reads_one_cell))
