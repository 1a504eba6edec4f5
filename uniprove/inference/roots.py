"""Conditions for the values of a kernel that, if they were uniform, would make loads or branches so."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from uniprove.decide.explanations import site_of
from uniprove.errors import InputError
from uniprove.frontend.c.assumptions import compile_assumption
from uniprove.inference.proofs import sufficiency
from uniprove.inference.search import QUICK, find_condition
from uniprove.inference.slices import Slice, Slicer, fingerprint
from uniprove.inference.spelling import is_disjunction
from uniprove.inference.subject import Parameter, Subject
from uniprove.interpreter.samples import Sample
from uniprove.interpreter.shapes import allowed_shapes
from uniprove.ir.launch import Assumption, Launch
from uniprove.ir.model import Argument, Function, Instruction, Module
from uniprove.options import Effort
from uniprove.prover.dataflow import Dataflow, Groundwork
from uniprove.prover.queries import Queries
from uniprove.results import Condition, ConditionalRoot, ValueResult
from uniprove.search.evidence import Evidence
from uniprove.semantics.markers import ASSUME
from uniprove.semantics.program import Program
from uniprove.semantics.table import row_of
from uniprove.transforms.prepare import prepare

_MAX_SEARCHES = 12  # for one kernel
_TRIALS = 96
_WHOLE_WAVES = "blockDim.x % warpSize == 0"
_TAKEN_NAMES = re.compile(r"arg\d+|(block|grid)Dim|(block|thread)Idx|warpSize|size_t|true|false")


def conditional_roots(
    module: Module, kernel: Function, launch: Launch, verdicts: Sequence[ValueResult], effort: Effort
) -> tuple[ConditionalRoot, ...]:
    """`verdicts` are those of `analyze`. Only a kernel has a launch of its own to restrict."""
    if not (kernel.is_kernel and launch.packed):
        return ()
    program = Program(prepare(kernel, module), launch)
    if program.refusal:
        return ()
    uniform = {value.name for value in verdicts if value.verdict == "uniform"}
    open_names = {value.name for value in verdicts} - uniform
    groundwork = Groundwork(program, exact=False)
    settled = Dataflow(groundwork, proved := {i for i in program.operations if i.name in uniform})
    slicer = Slicer(settled)
    candidates = [i for i in program.operations if i in slicer.depths and i.name in open_names]
    hopeful = _uniform_at_best(slicer, candidates, launch)
    hoped = Dataflow(groundwork, proved | hopeful)
    roots = [root for root in hoped.roots if root in hopeful and _feeds(root, settled, hoped)]
    return tuple(
        ConditionalRoot(site_of(module, root), condition)
        for root, condition in _conditions(program, slicer, roots, effort)
        if _is_of_use(condition, launch)
    )


def _uniform_at_best(slicer: Slicer, candidates: list[Instruction], launch: Launch) -> set[Instruction]:
    """The cheap filter: those that stay uniform with flat blocks of whole waves, and with round arguments."""
    if not candidates:
        return set()
    piece = slicer.cut(candidates)
    copies = {root: copy for root in candidates if isinstance(copy := piece.copies[root], Instruction)}
    evidence = Evidence(Program(piece.function, replace(launch, assumptions=())), copies.values())
    evidence.run_in_full(list(_best_launches(piece, launch)))
    return {root for root, copy in copies.items() if copy not in evidence.witnesses}


def _best_launches(piece: Slice, launch: Launch) -> Iterator[Sample]:
    size = max(launch.waves, key=lambda size: (len(allowed_shapes(launch, size)) > 0, -size))
    shapes, random = allowed_shapes(launch, size), np.random.default_rng(54010)
    x, y, z = min(shapes.tolist(), key=lambda s: (s[0] % size != 0, s[1] * s[2], -s[0]))
    is_unknown = np.array([argument in piece.unknowns for argument in piece.function.arguments], bool)
    for trial in range(_TRIALS):
        # No condition can name an unknown value or the global offset, so they get no favours.
        near = trial % 2
        values = random.integers(1, 128 if near else 2048, len(is_unknown), np.uint64)
        values = np.where(is_unknown, values, (values % (2 if near else 8) + 1) * 64)
        yield Sample(
            size=size,
            enqueued=(x, y, z),
            arguments=np.repeat(values[:, None], size, axis=1),
            block=(0 if near else trial % 3, 0, 0),
            full_blocks=(min(4, launch.max_grid[0]), 1, 1),
            offset=(trial % 3, 0, 0),
            wave_index=(trial // 2 % 4 if near else trial // 2) % -(-x * y * z // size),
        )


def _feeds(root: Instruction, settled: Dataflow, hoped: Dataflow) -> bool:
    users, pending, seen = settled.groundwork.program.flow.users, [root], {root}
    while pending:
        for user in users.get(pending.pop(), ()):
            if user not in seen and user in settled.divergent and user not in hoped.divergent:
                if user.opcode in ("load", "br", "switch"):
                    return True
                seen.add(user)
                pending.append(user)
    return False


def _conditions(
    program: Program, slicer: Slicer, roots: Sequence[Instruction], effort: Effort
) -> Iterator[tuple[Instruction, Condition]]:
    kernel, asked = program.function, set[_Question]()
    assumptions = any(row_of(i) is ASSUME or i.opcode == "unreachable" for i in kernel.instructions())
    for root in roots:
        piece = slicer.cut([root])
        question = _question(piece, root, program.launch, effort)
        if question in asked or len(asked) < _MAX_SEARCHES * effort.budget:
            asked.add(question)
            condition = _answer(question)
            # The kernel may rule out, by a guard or a promise, the lanes that differ in its slice.
            faithful = root.block is program.flow.order[0] and not (piece.unknowns or assumptions)
            text = _in_terms_of(kernel, piece, condition.text)
            yield root, replace(condition, text=text, exact=condition.exact and faithful)


@dataclass(frozen=True)
class _Question:
    """Kernels repeat the same few expressions, so questions that are equal share an answer."""

    key: tuple[object, ...]
    effort: Effort
    subject: Subject = field(compare=False)


def _question(piece: Slice, root: Instruction, launch: Launch, effort: Effort) -> _Question:
    """Its parameters are named by their position in the slice."""
    arguments, result = piece.function.arguments, piece.copies[root]
    assert isinstance(result, Instruction)
    parameters = tuple(
        Parameter(f"arg{argument.index}", argument, signed=argument.type.bits > 1)
        for argument in arguments
        if argument not in piece.unknowns and argument.type.bits in (1, 8, 16, 32, 64)
    )
    # An argument that is itself called `arg1` must not be taken for the second.
    nameless = [replace(argument, name=f"%{argument.index}") for argument in arguments]

    def compile_condition(text: str) -> tuple[Assumption, ...]:
        assumptions = compile_assumption(text, None, nameless)
        for argument in (argument for it in assumptions for argument in it.function.arguments):
            argument.name = arguments[int(argument.name[1:])].name
        return assumptions

    positions = {argument.name: argument.index for argument in arguments}
    key = (
        fingerprint(piece.function),
        replace(launch, assumptions=(), stated=(), place=None),
        *((it.text, *(positions[a.name] for a in it.function.arguments)) for it in launch.assumptions),
        *(parameter.text for parameter in parameters),
    )
    return _Question(
        key, effort, Subject(Program(piece.function, launch), result, parameters, compile_condition)
    )


@lru_cache(maxsize=128)
def _answer(question: _Question) -> Condition:
    subject, effort = question.subject, question.effort
    launch, narrowed = subject.program.launch, subject.launch_assuming(_WHOLE_WAVES)
    every, whole = (sum(len(allowed_shapes(it, size)) for size in it.waves) for it in (launch, narrowed))
    if launch.blocks is None and not _is_provable_at_best(subject, effort, whole_waves=whole > 0):
        return Condition("false", exact=False)
    if not (subject.program.function.arguments or subject.reads.grid_axes) or whole in (0, every):
        return find_condition(subject, effort, QUICK)
    # The grid or an argument matters. What they allow for odd shapes is slow to prove, and seldom of use.
    rest = find_condition(
        replace(subject, program=Program(subject.program.function, narrowed)), effort, QUICK
    )
    if rest.text in ("true", "false"):
        return Condition(_WHOLE_WAVES if rest.text == "true" else "false", exact=False)
    text = f"({rest.text})" if is_disjunction(rest.text) else rest.text
    return Condition(f"{_WHOLE_WAVES} && {text}", exact=False, shapes=rest.shapes)


def _is_provable_at_best(subject: Subject, effort: Effort, *, whole_waves: bool) -> bool:
    """The second filter, for the thresholds that random runs miss. One query costs far less than a search."""
    favours = [
        *([_WHOLE_WAVES, "blockDim.y == 1", "blockDim.z == 1"] if whole_waves else []),
        *(f"gridDim.{'xyz'[axis]} <= 1024" for axis in subject.reads.grid_axes),
        *(f"({parameter.text} & ~0xffc0) == 0" for parameter in subject.reads.parameters),
    ]
    queries = Queries(replace(effort, certificates=False), total=QUICK.each_query, each=QUICK.each_query)
    return sufficiency(subject, " && ".join(favours) or "true", queries, patient=False) is None


def _in_terms_of(kernel: Function, piece: Slice, text: str) -> str:
    originals = {
        f"arg{copy.index}": argument
        for argument in kernel.arguments
        if isinstance(copy := piece.copies.get(argument), Argument)
    }
    return re.sub(r"\barg\d+\b", lambda match: _spelling(originals[match[0]], kernel), text)


def _spelling(argument: Argument, kernel: Function) -> str:
    """Its name in the IR if C can read that, or else its position."""
    name = argument.name.removeprefix("%")
    if name.isidentifier() and not _TAKEN_NAMES.fullmatch(name):
        try:
            [named] = compile_assumption(f"{name} == 0", None, kernel.arguments)
        except InputError:
            pass  # a keyword
        else:
            if [a.name for a in named.function.arguments] == [argument.name]:
                return name
    return f"arg{argument.index}"


def _is_of_use(condition: Condition, launch: Launch) -> bool:
    """Nearly anything is uniform in a block that is one thread wide, and nobody launches those."""
    if condition.text in ("true", "false"):
        return False
    if launch.blocks is not None or not condition.shapes:
        return True
    return any(x % size == 0 for size, shapes in condition.shapes.items() for x, _, _ in shapes)
