"""The patch for one function."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from uniprove.decide.values import Uniformity
from uniprove.errors import InputError
from uniprove.frontend.demangle import demangle
from uniprove.frontend.facts import UserFacts, launch_for
from uniprove.frontend.run_lines import run_line_target
from uniprove.ir.launch import Launch
from uniprove.ir.model import LOCAL_LINKAGES, Function, Instruction, Module
from uniprove.ir.targets import Target, target_named
from uniprove.results import KernelPatch
from uniprove.rewrite.backend import BackendError, Machine
from uniprove.rewrite.changes import Change
from uniprove.rewrite.draft import Draft
from uniprove.rewrite.knowledge import Knowledge
from uniprove.rewrite.lane_intrinsics import lane_intrinsic_changes
from uniprove.rewrite.metadata import REQUIRED_SIZE, metadata_change
from uniprove.rewrite.proposals import Proposal, unpatched
from uniprove.rewrite.roots import root_changes
from uniprove.rewrite.trials import Trials, Workbench
from uniprove.rewrite.vector_loads import vector_load_notes
from uniprove.semantics.program import Program
from uniprove.transforms.prepare import prepare

_STAND_INS = {32: "gfx1100", 64: "gfx90a"}  # by wave size, where nothing names a GPU


def propose(bench: Workbench, function: Function, *, everything: bool) -> Proposal:
    module, graph = bench.assembler.module, bench.assembler.calls
    launch = launch_for(module, function, bench.user)
    program = Program(prepare(function, module), launch)
    if program.refusal:
        return unpatched(function, f"left alone: {program.refusal}")
    if program.whole_wave.switches:
        return unpatched(function, "left alone: it uses whole-wave mode")
    draft = Draft(bench.assembler.text, function, program.flow, overloaded=bench.overloaded)
    knowledge = Knowledge(
        draft, Uniformity(program, replace(bench.effort, certificates=False), witnesses=False)
    )
    metadata = metadata_change(draft.text, function, launch, overloaded=bench.overloaded)
    shapes, refusal = ([metadata], "") if isinstance(metadata, Change) else ([], metadata)
    shape_is_stated = bool(shapes) or (function.is_kernel and REQUIRED_SIZE in function.attributes)
    candidates = [
        *shapes,
        *root_changes(knowledge, shape_is_stated=shape_is_stated, hopeful=everything),
        *lane_intrinsic_changes(knowledge),
    ]
    if not candidates:
        return unpatched(function, refusal)
    newly_convergent = [
        f for f in graph.with_callers(function) if not f.is_kernel and "convergent" not in f.attributes
    ]
    if taken := next((f for f in newly_convergent if f.name in module.address_taken), None):
        return unpatched(
            function, f"left alone: @{taken.name} is not convergent, and may be called indirectly"
        )

    proposal = choose(bench, function, launch, candidates, must_pay=not everything).noting(refusal)
    if any(change.declarations for change in proposal.changes):
        exported = [f"@{f.name}" for f in newly_convergent if f.linkage not in LOCAL_LINKAGES]
        if exported:
            proposal = proposal.noting(f"other modules must now declare {', '.join(exported)} `convergent`")

    def has_newly_uniform_address(load: Instruction) -> bool:
        assert load.block
        return knowledge.varies(load.operands[0]) and knowledge.is_proved(load.operands[0], load.block)

    costs = proposal.kernel.costs
    if costs and costs.get("patch", costs["original"]).vector_loads:
        return proposal.noting(*vector_load_notes(program.flow, has_newly_uniform_address))
    return proposal


def choose(
    bench: Workbench, function: Function, launch: Launch, candidates: Sequence[Change], *, must_pay: bool
) -> Proposal:
    """Keep the candidates that pass the checks and, if they must, pay."""
    module = bench.assembler.module
    target = _target(module, function, bench.user)
    machine = _machine(module, function, target, launch)
    trials = Trials(bench, function, machine)
    if isinstance(complaint := trials.compile(()), str):
        _require_readable(bench, machine)
        return unpatched(function, f"left alone: it does not compile as it is ({complaint})")
    chosen = trials.settle(candidates, must_pay=must_pay)
    variants = {"metadata": [change for change in candidates if change.shape], "patch": chosen}
    costs = {"original": trials.cost(())} | {name: trials.cost(own) for name, own in variants.items() if own}
    kernel = KernelPatch(
        name=function.name,
        demangled=demangle(function.name),
        assumptions=launch.stated,
        edits=tuple(change.edit for change in chosen),
        costs={name: cost for name, cost in costs.items() if cost},
        notes=tuple(_notes(trials, len(candidates), chosen)),
    )
    if chosen:
        wave_is_fixed = _states_wave(function) or bool(target and len(target.waves) == 1)
        check = _host_check(launch, launch_for(module, function, UserFacts()), wave_is_fixed=wave_is_fixed)
        proved = trials.verify(chosen)
        kernel = replace(kernel, host_check=check, certificate=proved.certificate, premises=proved.premises)
    proposal = Proposal(kernel, tuple(chosen), machine)
    return proposal if target else proposal.noting(f"no GPU is named, so the costs are for {machine.cpu}")


def _notes(trials: Trials, candidates: int, chosen: Sequence[Change]) -> Iterator[str]:
    for change, fault in trials.dropped.items():
        yield f"dropped `{change.edit.description}`: {fault}"
    if idle := candidates - len(chosen) - len(trials.dropped):
        edits = "1 edit does" if idle == 1 else f"{idle} edits do"
        yield f"{edits} not improve the code; --all keeps every edit that can be checked"
    if chosen and trials.verify(chosen).reads_inactive_lane:
        yield "the proof rests on the inactive-lane rule"


def _require_readable(bench: Workbench, machine: Machine) -> None:
    try:
        bench.backend.verify(bench.assembler.text.text, machine)
    except BackendError as error:
        advice = "if a newer LLVM wrote it, name that LLVM's llc with --llc"
        raise InputError(
            f"LLVM rejects this module, so no patch can be checked ({error}); {advice}"
        ) from None


def _target(module: Module, function: Function, user: UserFacts) -> Target | None:
    promised = (promise.target for promise in user.within(module) if promise.covers(function))
    own = target_named(function.attributes.get("target-cpu", ""))
    return own or next(filter(None, promised), None) or target_named(run_line_target(module.source).cpu)


def _machine(module: Module, function: Function, target: Target | None, launch: Launch) -> Machine:
    wave = launch.waves[-1]
    cpu = target.name if target else _STAND_INS[wave]
    needs_feature = target and launch.waves == (wave,) and wave != target.default_wave
    features = f"+wavefrontsize{wave}" if needs_feature and not _states_wave(function) else ""
    return Machine(module.triple, cpu, features)


def _states_wave(function: Function) -> bool:
    return "+wavefrontsize" in function.attributes.get("target-features", "")


def _host_check(launch: Launch, stated: Launch, *, wave_is_fixed: bool) -> str:
    """Host code that guards the facts which a patch rests on, beyond what the IR alone has `stated`."""
    conditions = list(_conditions(launch, stated, wave_is_fixed))
    heading = "// blockDim and gridDim are the launch's; warpSize is the one that the kernel is compiled for"
    return "\n".join([heading, *conditions]) if conditions else ""


def _conditions(launch: Launch, stated: Launch, wave_is_fixed: bool) -> Iterator[str]:
    if launch.blocks and launch.blocks != stated.blocks:
        shapes = [f"blockDim.x == {x} && blockDim.y == {y} && blockDim.z == {z}" for x, y, z in launch.blocks]
        yield f"assert({shapes[0] if len(shapes) == 1 else ' || '.join(f'({shape})' for shape in shapes)});"
    elif launch.max_threads < stated.max_threads:
        yield f"assert(blockDim.x * blockDim.y * blockDim.z <= {launch.max_threads});"
    if launch.edges != stated.edges:
        whole = " && ".join(f"globalSize.{axis} % blockDim.{axis} == 0" for axis in "xyz")
        yield f"assert({whole});  // the grid, in threads"
    if len(launch.waves) == 1 and not wave_is_fixed:
        yield f"assert(warpSize == {launch.waves[0]});"
    for assumption in launch.assumptions:
        # The host may declare an argument unsigned, and would then check less than was assumed.
        yield f"assert({' '.join((assumption.with_casts or assumption.text).split())});"
