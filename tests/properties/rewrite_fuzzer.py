"""Mutates random programs, asks `verify` about each pair, and holds its verdict against the oracle.

faults_of(seed)        # what is wrong with the verdict on that seed's rewrite: usually nothing
rewrite_of(seed)       # the two modules and the edits between them
"""

import random
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass

from oracle.judge import Judge
from oracle.programs import Program, random_program

import uniprove
from uniprove.hunting.mutator import FAMILIES, mutate

OPT = shutil.which("opt-22")
EFFORT = uniprove.Effort(budget=0.1)  # an undecided rewrite is no fault here, so it should cost little

# The edits that a theme gives most to do. Any other is made at times too.
_FAVOURED = {
    "memory": ("effects", "effects", "control flow", "attributes"),
    "calls": ("effects", "control flow", "control flow", "attributes"),
    "globals": ("globals", "globals", "attributes", "effects"),
    "intrinsics": ("attributes", "attributes", "attributes", "effects", "control flow"),
    "lanes": ("lanes", "lanes", "lanes", "control flow"),
    "values": ("attributes", "control flow", "lanes"),
}


@dataclass(frozen=True)
class Rewrite:
    program: Program  # what the source was made from
    source: str
    target: str
    edits: tuple[str, ...]
    refines: bool  # by construction


@dataclass(frozen=True)
class Fault:
    seed: int
    kind: str  # "wrong valid", "wrong valid after opt", "false alarm" or "refused"
    detail: str
    rewrite: Rewrite

    def __str__(self):
        edits, cpu = " and ".join(self.rewrite.edits), self.rewrite.program.target.cpu
        return f"seed {self.seed}, {edits} on {cpu}: {self.kind}: {self.detail}"


def rewrite_of(seed):
    program, rng = random_program(seed), random.Random(f"edits {seed}")

    def mutant_of(text):
        families = _FAVOURED[program.theme] if rng.random() < 0.85 else tuple(FAMILIES)
        return mutate(text, "k", rng, [rng.choice(families)]) or mutate(text, "k", rng)

    # A source that is itself a mutant has attributes to drop and blocks to merge.
    source = mutant_of(program.text).text if rng.random() < 0.25 else program.text
    mutants = [mutant_of(source)]
    if rng.random() < 0.15:
        mutants.append(mutant_of(mutants[0].text))
    edits = tuple(mutant.edit for mutant in mutants)
    return Rewrite(program, source, mutants[-1].text, edits, all(mutant.refines for mutant in mutants))


def faults_of(seed, seen=None, *, opt=OPT):
    """A list of at most one `Fault`. Without `opt`, the target is judged only as it is written.

    `seen`, a `Counter`, gains the verdict and what the oracle could make of it.
    """
    seen = Counter() if seen is None else seen
    rewrite = rewrite_of(seed)
    sources = uniprove.Source("src.ll", rewrite.source), uniprove.Source("tgt.ll", rewrite.target)
    report = uniprove.verify(*sources, effort=EFFORT)
    verdict = "refused" if report.errors else report.results[0].verdict
    seen[verdict] += 1
    seen["right by construction"] += rewrite.refines
    judge = Judge(rewrite.program, rewrite.source, seed)
    if verdict == "refused" and judge.can_judge():
        return [Fault(seed, "refused", f"the source is defined, yet: {report.errors[0].cause}", rewrite)]
    if verdict == "invalid":
        if rewrite.refines:
            return [Fault(seed, "false alarm", "the edits are right by construction", rewrite)]
        seen["invalid, confirmed"] += bool(judge.objection(rewrite.target))
    if verdict != "valid" or not judge.can_judge():
        return []
    seen["valid, judged"] += 1
    if problem := judge.objection(rewrite.target):
        return [Fault(seed, "wrong valid", problem, rewrite)]
    if opt and (problem := objection_after_opt(judge, rewrite.source, rewrite.target, opt, seen)):
        return [Fault(seed, "wrong valid after opt", problem, rewrite)]
    return []


def objection_after_opt(judge, source, target, opt, seen):
    """`opt` believes attributes, so a false one changes what the target does."""
    try:
        problem = judge.objection(_optimised(target, opt))
        if problem and judge.objection(_optimised(source, opt)):
            seen["opt breaks the source too"] += 1
            return ""
    except NotImplementedError:
        seen["opt's output is beyond the oracle"] += 1
        return ""
    seen["valid, judged after opt"] += 1
    return problem


def _optimised(text, opt):
    command = [opt, "-O2", "-S", "-vectorize-slp=false"]  # the oracle has no vector arithmetic
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
