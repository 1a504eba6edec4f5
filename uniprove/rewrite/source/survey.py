"""Finds the expressions that may be worth an edit: those on a line with a value that LLVM takes to differ."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from uniprove.decide.values import Uniformity
from uniprove.frontend.debug_info import frames, is_library_header
from uniprove.frontend.facts import FactUses, fact_uses, launch_for
from uniprove.frontend.files import read_bytes
from uniprove.frontend.source.expressions import Expression, expressions_in, syntax_trees
from uniprove.ir.model import Function, Instruction, Module
from uniprove.prover.dataflow import Dataflow
from uniprove.rewrite.knowledge import as_llvm_sees
from uniprove.rewrite.source.builds import Build
from uniprove.rewrite.source.text import MACRO
from uniprove.semantics.amdgpu.lanes import READ_FIRST_LANE
from uniprove.semantics.program import Program
from uniprove.semantics.table import row_of
from uniprove.transforms.prepare import prepare

_USE_OF_MACRO = re.compile(rf"\b{MACRO}(_64)?\(".encode())


@dataclass(frozen=True)
class Survey:
    expressions: tuple[Expression, ...]
    facts: dict[str, tuple[str, ...]]  # about the launch of each function
    patched: frozenset[str]  # the functions that hold an edit already
    fact_uses: FactUses
    idle: frozenset[str]  # the functions that this file is known not to launch


def survey(build: Build) -> Survey:
    module, real_path = build.original(), cache(build.real_path)
    is_own = cache(lambda path: real_path(path) in build.files and not is_library_header(real_path(path)))
    marked = cache(_marked_lines)
    lines, names, facts, patched = set[tuple[str, int]](), set[str](), {}, set[str]()
    for function in module.definitions if build.is_measured else ():
        facts[function.name] = launch_for(module, function, build.user).stated
        calls = (i for i in function.instructions() if row_of(i) is READ_FIRST_LANE)
        own = (frame for call in calls for frame in frames(module, call) if is_own(frame.path))
        if any(not frame.line or frame.line in marked(frame.path) for frame in own if marked(frame.path)):
            patched.add(function.name)
            continue
        for instruction, is_root in _gains(build, module, function):
            for frame in (frame for frame in frames(module, instruction) if is_own(frame.path)):
                lines.add((real_path(frame.path), frame.line))
                if is_root and not frame.function.startswith("operator"):
                    names.add(frame.function.partition("<")[0])
    # The filter of clang's dump takes any name that holds the one given.
    filters = [name for name in sorted(names) if name and not any(o and o in name for o in names - {name})]
    found = {
        expression: None
        for name in filters
        for tree in syntax_trees(build.path, build.compiler, name)
        for expression in expressions_in(tree)
        if any(
            (expression.start.file, n) in lines
            for n in range(expression.start.line, expression.stop.line + 1)
        )
    }
    used = {kernel.name for kernel in build.user.host if kernel.launches or kernel.refusal}
    idle = frozenset(module.functions if build.is_host_read else ()) - used - module.address_taken
    return Survey(tuple(found), facts, frozenset(patched), fact_uses(module, build.user), idle)


def uniformity_of(build: Build, module: Module, function: Function) -> Uniformity | None:
    program = Program(prepare(function, module), launch_for(module, function, build.user))
    return None if program.refusal else Uniformity(program, build.effort)


def _gains(build: Build, module: Module, function: Function) -> Iterator[tuple[Instruction, bool]]:
    """The values that are uniform unknown to LLVM and the users of the first ones, which are the roots."""
    if uniformity := uniformity_of(build, module, function):
        proved, flow = uniformity.final, uniformity.program.flow
        groundwork = as_llvm_sees(proved.groundwork)
        varying = Dataflow(groundwork).divergent
        gained = {i for i in flow.position if i in varying and i not in proved.divergent}
        yield from ((instruction, False) for instruction in gained)
        for root in Dataflow(groundwork, gained).roots:
            if root.type.kind == "int" and root.type.bits > 1:
                yield from ((instruction, True) for instruction in (root, *flow.users.get(root, ())))


def _marked_lines(path: str) -> frozenset[int]:
    lines = enumerate(read_bytes(path).splitlines(), 1)
    return frozenset(number for number, line in lines if _USE_OF_MACRO.search(line))
