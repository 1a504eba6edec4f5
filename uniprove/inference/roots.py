"""Conditions for the values of a kernel that, if they were uniform, would make loads or branches so."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, partial

import numpy as np

from uniprove.decide.explanations import site_of
from uniprove.frontend.c.assumptions import Parameter as Named
from uniprove.frontend.c.assumptions import argument_spellings, compile_conjuncts
from uniprove.frontend.c.snippet import Snippet
from uniprove.frontend.c.types import BOOL, SIGNED
from uniprove.inference.proofs import sufficiency
from uniprove.inference.search import QUICK, Guess, find_guess, settle
from uniprove.inference.slices import Slice, Slicer, fingerprint
from uniprove.inference.spelling import is_disjunction
from uniprove.inference.subject import Parameter, Subject
from uniprove.interpreter.batch import PLACE_NAMES
from uniprove.interpreter.samples import Sample
from uniprove.interpreter.shapes import allowed_shapes
from uniprove.ir.graph import closure
from uniprove.ir.launch import Launch
from uniprove.ir.model import Argument, Function, Instruction, Module
from uniprove.options import Effort
from uniprove.prover.conditions import ConditionProver
from uniprove.prover.dataflow import Dataflow, Groundwork
from uniprove.prover.enumeration import blank_waves
from uniprove.prover.read_back import ReadBack
from uniprove.results import Condition, ConditionalRoot, ValueResult
from uniprove.search.evidence import Evidence
from uniprove.semantics.program import Program
from uniprove.transforms.prepare import prepare

_MAX_SEARCHES = 12  # for one kernel
_TRIALS = 96
_WHOLE_WAVES = "blockDim.x % warpSize == 0"
_C_TYPES = {1: BOOL, **SIGNED}


def conditional_roots(
    module: Module, kernel: Function, launch: Launch, verdicts: Sequence[ValueResult], effort: Effort
) -> tuple[ConditionalRoot, ...]:
    """`verdicts` are those of `analyze`. Only a kernel has a launch of its own to restrict."""
    if not (kernel.is_kernel and launch.packed):
        return ()
    program = Program(prepare(kernel, module), launch)
    if program.refusal or program.whole_wave.switches:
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
        for root, condition in _conditions(kernel, program, slicer, roots, effort)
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
    users = settled.groundwork.program.flow.users

    def gains(value: Instruction) -> Iterator[Instruction]:
        return (
            user for user in users.get(value, ()) if user in settled.divergent and user not in hoped.divergent
        )

    return any(user.opcode in ("load", "br", "switch") for user in closure(gains(root), gains))


def _conditions(
    kernel: Function, program: Program, slicer: Slicer, roots: Sequence[Instruction], effort: Effort
) -> Iterator[tuple[Instruction, Condition]]:
    asked, queries = set[_Question](), QUICK.queries(effort, QUICK.for_shapes + QUICK.for_launches)
    for root in roots:
        piece = slicer.cut([root])
        question = _question(piece, root, program.launch, effort)
        if question in asked or len(asked) < _MAX_SEARCHES * effort.budget:
            asked.add(question)
            if guess := _answer(question):
                reader = ReadBack(kernel, ConditionProver(program, root))
                condition = settle(reader, _in_terms_of(kernel, piece, guess), queries)
                if _is_of_use(Subject(reader.prover, reader.read), condition.text):
                    yield root, condition


@dataclass(frozen=True)
class _Question:
    """Kernels repeat the same few expressions, so questions that are equal share a guess."""

    key: tuple[object, ...]
    effort: Effort
    subject: Subject = field(compare=False)


def _question(piece: Slice, root: Instruction, launch: Launch, effort: Effort) -> _Question:
    """Its parameters are named by their position in the slice."""
    arguments, result = piece.function.arguments, piece.copies[root]
    assert isinstance(result, Instruction)
    named = {f"arg{a.index}": a for a in arguments if a not in piece.unknowns and a.type.bits in _C_TYPES}
    names = {text: Named(a.name, _C_TYPES[a.type.bits]) for text, a in named.items()}
    compiled = partial(compile_conjuncts, names=names, refused={}, block_size="enqueued_local_size")
    read = cache(lambda text: compiled(Snippet.at(text, None)))
    positions = {argument.name: argument.index for argument in arguments}
    key = (
        fingerprint(piece.function),
        replace(launch, assumptions=(), stated=(), place=None),
        *((it.text, *(positions[a.name] for a in it.function.arguments)) for it in launch.assumptions),
        *named,
    )
    parameters = tuple(Parameter(text, a, signed=a.type.bits > 1) for text, a in named.items())
    prover = ConditionProver(Program(piece.function, launch), result)
    return _Question(key, effort, Subject(prover, read, *parameters))


@lru_cache(maxsize=128)
def _answer(question: _Question) -> Guess | None:
    subject, effort = question.subject, question.effort
    launch, narrowed = subject.program.launch, subject.launch_assuming(_WHOLE_WAVES)
    every, whole = (sum(len(allowed_shapes(it, size)) for size in it.waves) for it in (launch, narrowed))
    if launch.blocks is None and not _is_provable_at_best(subject, effort, whole_waves=whole > 0):
        return None
    if not (subject.program.function.arguments or subject.prover.reads.grid_axes) or whole in (0, every):
        guess = find_guess(subject, effort, QUICK)
        return guess if _is_of_use(subject, guess.text) else None
    # The grid or an argument matters. What they allow for odd shapes is slow to prove, and seldom of use.
    prover = ConditionProver(Program(subject.program.function, narrowed), subject.prover.instruction)
    rest = find_guess(Subject(prover, subject.read, *subject.parameters), effort, QUICK)
    text, *cases = (
        _WHOLE_WAVES if it == "true" else f"{_WHOLE_WAVES} && " + (f"({it})" if is_disjunction(it) else it)
        for it in (rest.text, *rest.cases)
    )
    return Guess(text, tuple(cases), rest.lemmas) if cases else None


def _is_provable_at_best(subject: Subject, effort: Effort, *, whole_waves: bool) -> bool:
    """The second filter, for the thresholds that random runs miss. One query costs far less than a search."""
    favours = [
        *([_WHOLE_WAVES, "blockDim.y == 1", "blockDim.z == 1"] if whole_waves else []),
        *(f"gridDim.{'xyz'[axis]} <= 1024" for axis in subject.prover.reads.grid_axes),
        *(f"({parameter.text} & ~0xffc0) == 0" for parameter in subject.used),
    ]
    queries = QUICK.queries(effort, QUICK.each_query)
    return sufficiency(subject, " && ".join(favours) or "true", queries, patient=False) is None


def _in_terms_of(kernel: Function, piece: Slice, guess: Guess) -> Guess:
    copies = zip(map(piece.copies.get, kernel.arguments), argument_spellings(kernel.arguments), strict=True)
    # "?" is for an argument that no word reaches: a text with it is not read back, and so not proved.
    words = {f"arg{copy.index}": word for copy, word in copies if word and isinstance(copy, Argument)}
    respelled = partial(re.compile(r"\barg\d+\b").sub, lambda name: words.get(name[0], "?"))
    witnesses, places = None, ["size", *PLACE_NAMES]
    if guess.witnesses is not None:
        witnesses = blank_waves(kernel, len(guess.witnesses))
        witnesses[places] = guess.witnesses[places]
    return Guess(respelled(guess.text), tuple(map(respelled, guess.cases)), guess.lemmas, witnesses)


def _is_of_use(subject: Subject, text: str) -> bool:
    """Nearly anything is uniform in a block that is one thread wide, and nobody launches those."""
    launch = subject.launch_assuming(text)
    is_usual = any((allowed_shapes(launch, size)[:, 0] % size == 0).any() for size in launch.waves)
    return text not in ("true", "false") and (launch.blocks is not None or is_usual)
