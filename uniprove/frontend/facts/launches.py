"""Puts together the launches that a proof about one function must cover."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

from uniprove.errors import InputError
from uniprove.frontend.call_graph import CallGraph
from uniprove.frontend.facts.hardware import hardware_launch
from uniprove.frontend.facts.host import NO_OTHER_LAUNCHES, host_promise
from uniprove.frontend.facts.shapes import state, with_shapes
from uniprove.frontend.facts.user import Promise, UserFacts, assumptions_for
from uniprove.frontend.host.model import KernelLaunches
from uniprove.frontend.llvm.metadata import fields
from uniprove.ir.launch import Assumption, Launch
from uniprove.ir.model import LOCAL_LINKAGES, Function, Module

_PACKING_CONVENTIONS = ("amdgpu_kernel", "ptx_kernel")
_GRAPHICS_TRIPLE = re.compile(r"-(amdpal|mesa3d)\b")
_VERSION_FLAG = re.compile(r'!"amd(?:hsa|gpu)_code_object_version", i32 ([0-9]{3})')
_TYPED_POINTER = re.compile(r"^(?:define|declare) [^\n;]*addrspace\([0-9]+\)\*", re.MULTILINE)


def launch_for(module: Module, function: Function, user: UserFacts) -> Launch:
    """A user's fact that contradicts the IR is an error."""
    if module not in _SURVEYS:
        _SURVEYS[module] = _Survey(module)
    survey = _SURVEYS[module]
    kernels = [] if function.is_kernel else survey.kernels_above(function)
    launches = [_own_launch(module, survey, kernel, user) for kernel in kernels]
    if launches and all(launch.packed for launch in launches):
        return replace(_covering(launches), place=module.place(function))
    return _own_launch(module, survey, function, user)


def _own_launch(module: Module, survey: _Survey, function: Function, user: UserFacts) -> Launch:
    promises = [promise for promise in user.within(module) if promise.covers(function)]
    hardware = hardware_launch(module, function, promises)
    launch = with_shapes(hardware, function, promises)
    if (kernel := _in_host_code(module, function, user, promises)) is not None:
        if isinstance(found := host_promise(kernel, function, launch), str):
            launch = state(launch, f"no facts from host code: {found}")
        else:
            promises.append(found)
            launch = with_shapes(hardware, function, promises)
            launch = launch if kernel.is_local else state(launch, NO_OTHER_LAUNCHES)
    is_compute = function.is_kernel and function.convention in _PACKING_CONVENTIONS
    packed = is_compute and not _GRAPHICS_TRIPLE.search(module.triple)
    launch = replace(launch, packed=packed, all_lanes_enter=function.is_kernel)
    if not packed:
        launch = state(launch, "thread ids may be spread over lanes in any way")
    if not function.is_kernel:
        launch = state(launch, "any set of lanes may enter")
    if launch.counts_work_items:
        version, is_stated = survey.code_object
        launch = replace(launch, code_object=version)
        if not is_stated and survey.has_implicit_arguments:
            launch = state(launch, f"code object version {version} (assumed)")
    for promise in promises:
        for condition in promise.conditions:
            assumptions = assumptions_for(condition, function)
            for assumption in () if isinstance(assumptions, InputError) else assumptions:
                if assumption.text in user.withheld:
                    continue
                launch = replace(launch, assumptions=(*launch.assumptions, assumption))
                launch = state(launch, f"{_one_line(assumption)} ({promise.origin('--assume')})")
    return launch


def _in_host_code(
    module: Module, function: Function, user: UserFacts, promises: list[Promise]
) -> KernelLaunches | None:
    """The user's own facts about a kernel take the place of the host's."""
    if not function.is_kernel or any(each.blocks or each.max_threads or each.conditions for each in promises):
        return None
    kernel = next((kernel for kernel in user.host if kernel.name == function.name), None)
    if kernel and function.name in module.address_taken:
        return replace(kernel, refusal="device code takes its address")
    return kernel


def _one_line(assumption: Assumption) -> str:
    return " ".join(assumption.text.split())


def _covering(launches: list[Launch]) -> Launch:
    """A launch for a function that only these kernels reach."""
    first = launches[0]
    listed = [shape for launch in launches for shape in launch.blocks or ()]
    x, y, z = (max(launch.max_grid[axis] for launch in launches) for axis in range(3))
    halves = {launch.permutes_in_halves for launch in launches}
    shared = [
        assumption
        for assumption in first.assumptions
        if not assumption.function.arguments
        and all(any(other.text == assumption.text for other in launch.assumptions) for launch in launches)
    ]
    about_arguments = tuple(f"{_one_line(a)} (" for a in first.assumptions if a.function.arguments)
    facts = [fact for fact in first.stated if all(fact in launch.stated for launch in launches)]
    return replace(
        first,
        waves=tuple(sorted({wave for launch in launches for wave in launch.waves})),
        blocks=tuple(dict.fromkeys(listed)) if all(launch.blocks for launch in launches) else None,
        min_threads=min(launch.min_threads for launch in launches),
        max_threads=max(launch.max_threads for launch in launches),
        max_grid=(x, y, z),
        edges="partial" if any(launch.edges == "partial" for launch in launches) else "none",
        all_lanes_enter=False,
        permutes_in_halves=halves.pop() if len(halves) == 1 else None,
        independent_threads=any(launch.independent_threads for launch in launches),
        assumptions=tuple(shared),
        stated=(
            "any launch of the kernels that call it; any set of lanes may enter",
            *(fact for fact in facts if not fact.startswith(about_arguments)),
        ),
    )


class _Survey:
    """What takes a pass over a whole module. It does not hold the module, which may then be freed."""

    def __init__(self, module: Module) -> None:
        self._definitions = module.definitions
        self._address_taken = module.address_taken
        self.code_object = _code_object(module)
        self.has_implicit_arguments = "@llvm.amdgcn.implicitarg.ptr" in module.source.text

    def kernels_above(self, function: Function) -> list[Function]:
        """The kernels that can reach a function; none if anything else can."""
        return self._kernels_above.get(function, [])

    @cached_property
    def _kernels_above(self) -> dict[Function, list[Function]]:
        graph, found = CallGraph(self._definitions), dict[Function, list[Function]]()
        entries = (
            function
            for function in self._definitions
            if not function.is_kernel
            and (
                function.is_called
                or function.linkage not in LOCAL_LINKAGES
                or function.name in self._address_taken
            )
        )
        exposed = set(graph.with_callees(*entries))
        for kernel in (function for function in self._definitions if function.is_kernel):
            for callee in graph.with_callees(kernel):
                if callee not in exposed:
                    found.setdefault(callee, []).append(kernel)
        return found


_SURVEYS: WeakKeyDictionary[Module, _Survey] = WeakKeyDictionary()


def _code_object(module: Module) -> tuple[int, bool]:
    """The version, and whether the module states it."""
    for reference in fields(module.metadata.get("!llvm.module.flags", "")):
        if match := _VERSION_FLAG.search(", ".join(fields(module.metadata.get(reference, reference)))):
            return max(4, int(match[1]) // 100), True
    # Typed pointers date a module to the releases whose default was version 4.
    old = _GRAPHICS_TRIPLE.search(module.triple) or _TYPED_POINTER.search(module.source.text)
    return 4 if old else 5, False
