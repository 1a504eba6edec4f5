"""Frozen results: plain data that reports render and workers send back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from uniprove.errors import Place

Triple = tuple[int, int, int]
Uniformity = Literal["uniform", "divergent", "unknown"]
Safety = Literal["safe", "unsafe", "unknown"]
Validity = Literal["valid", "invalid", "unknown"]
Rule = Literal["inactive-lane", "poison-by-lane"]  # this project's own, where LLVM says nothing
LintRule = Literal["barrier", "sync-mask", "absent-lane", "scalar-operand", "narrow-ballot", "wave-size"]
Compliance = Literal["proved", "conditional", "violated", "unknown"]
Level = Literal["error", "warning"]

# A number, with its C type's signedness where it has one; or text such as `poison`, `1.5` or `<1, 2>`.
Shown = int | str


@dataclass(frozen=True)
class Obligation:
    """A standalone SMT-LIB 2 script that must be `unsat`."""

    title: str
    script: str


@dataclass(frozen=True)
class Certificate:
    """The evidence for one proof: lemmas, then the queries that rest on them."""

    claim: str
    assumptions: tuple[str, ...]
    trusted: tuple[str, ...]
    obligations: tuple[Obligation, ...]
    premises: tuple[str, ...] = ()  # what the proof takes for granted, beside the facts of the launch
    modules: tuple[tuple[str, str], ...] = ()  # the IR that it is about: each side's name and SHA-256


@dataclass(frozen=True)
class Lane:
    """One lane of a counterexample."""

    lane: int
    thread_idx: Triple
    value: Shown  # of the claim or value; for a rewrite, what the source gives
    varying: Mapping[str, Shown] = field(default_factory=dict)  # inputs that may differ by lane
    named: Mapping[str, Shown] = field(default_factory=dict)  # intermediate values, in program order
    target_value: Shown | None = None  # for a rewrite or an audit, what the changed code gives
    path: tuple[str, ...] = ()  # blocks that the source ran
    target_path: tuple[str, ...] = ()


@dataclass(frozen=True)
class Counterexample:
    """One wave, as the interpreter ran it."""

    wave: int
    block_dim: Triple
    grid_dim: Triple
    block_idx: Triple
    wave_index: int  # within its block
    active: int  # bit n is set if lane n entered
    args: Mapping[str, Shown]
    lanes: tuple[Lane, ...]
    wave_values: tuple[Shown | None, ...] = ()  # by lane; None where a lane does not count
    block_values: tuple[Shown | None, ...] = ()  # the same for the whole block, by linear thread id
    memory: Mapping[str, Shown] = field(default_factory=dict)  # cells that those lanes read: `scales[3]`
    summary: str = ""  # what differs, if it is not simply the lanes' values


@dataclass(frozen=True)
class Condition:
    """A C condition that is proved sufficient for uniformity: `true` for always and `false` for never."""

    text: str
    exact: bool  # also proved necessary
    shapes: Mapping[int, tuple[Triple, ...]] = field(default_factory=dict)  # by wave size: for a map


@dataclass(frozen=True)
class ClaimResult:
    """What `prove` finds for one claim."""

    file: str
    spec: str
    claim: str
    when: str | None
    expected: Literal["uniform", "divergent"]
    verdict: Uniformity
    place: Place
    waves: tuple[int, ...]
    blocks: tuple[Triple, ...] | None  # None for `any`
    assumptions: tuple[str, ...]
    reason: str = ""  # why it is unknown
    leaves_lanes_out: bool = False  # a lane may divide by zero or shift by the width or more
    counterexample: Counterexample | None = None
    would_hold_if: Condition | None = None
    certificate: Certificate | None = None
    premises: tuple[str, ...] = ()  # of its proof
    across: Literal["wave", "block"] = "wave"

    @property
    def holds(self) -> bool:
        return self.verdict == self.expected


@dataclass(frozen=True)
class InferResult:
    """What `infer` finds for one claim."""

    file: str
    spec: str
    claim: str
    when: str | None
    place: Place
    condition: Condition


@dataclass(frozen=True, slots=True)
class ValueResult:
    """The verdict on one value of a function."""

    name: str
    verdict: Uniformity
    reason: str = ""  # why it is unknown; "budget" if the solver's limit ran out
    divergent_uses: tuple[str, ...] = ()
    role: Literal["", "branch", "address"] = ""  # it is a branch condition or a load's address


# A module has a great many values, and most are like one of another function.
shared_value = lru_cache(maxsize=1 << 16)(ValueResult)


@dataclass(frozen=True)
class Site:
    """An instruction, as a report shows it."""

    name: str
    text: str
    place: Place  # in the IR
    source: Place | None = None  # in the kernel's source, from debug information


@dataclass(frozen=True)
class Root:
    """A value that is proved uniform although data flow calls it divergent, and what depends on it."""

    site: Site
    loads: tuple[Site, ...]
    branches: tuple[Site, ...]
    certificate: Certificate | None = None


@dataclass(frozen=True)
class ConditionalRoot:
    """A value that feeds loads or branches, and would be uniform under a condition."""

    site: Site
    condition: Condition


@dataclass(frozen=True)
class LaneRead:
    """The audit of one `readfirstlane`."""

    site: Site
    verdict: Safety
    reason: str = ""
    counterexample: Counterexample | None = None
    certificate: Certificate | None = None
    allowed: bool = False  # an `--allow` pattern or a comment covers it
    inlined: tuple[Place, ...] = ()  # the other lines of source through which it was inlined


@dataclass(frozen=True)
class Step:
    """One instruction on the way to a source of divergence."""

    site: Site
    why: str


@dataclass(frozen=True)
class Explanation:
    """The way from a value back to its source of divergence."""

    name: str
    verdict: Uniformity
    steps: tuple[Step, ...]
    counterexample: Counterexample | None = None


@dataclass(frozen=True)
class LlvmComparison:
    """Where LLVM's uniformity analysis disagrees."""

    missed: tuple[Site, ...]  # proved uniform; LLVM says divergent
    contradicted: tuple[Explanation, ...]  # LLVM says uniform; there is a counterexample


@dataclass(frozen=True)
class Hazard:
    """A value that LLVM calls uniform because of `reqd_work_group_size`, and lanes that differ in it."""

    site: Site
    counterexample: Counterexample
    optimised: bool = False  # `-O3` makes it; its place is that of its namesake, or else the function's


@dataclass(frozen=True)
class FunctionResult:
    """What `analyze` finds in one function."""

    file: str
    name: str
    demangled: str
    is_kernel: bool
    assumptions: tuple[str, ...]
    values: tuple[ValueResult, ...]
    roots: tuple[Root, ...] = ()
    lane_reads: tuple[LaneRead, ...] = ()
    conditional_roots: tuple[ConditionalRoot, ...] = ()
    explanations: tuple[Explanation, ...] = ()
    llvm: LlvmComparison | None = None
    failure: str = ""  # the crash or hang that left every value unknown
    hazards: tuple[Hazard, ...] = ()
    premises: tuple[str, ...] = ()  # of its proofs
    gpu: str = ""  # the one that its source was compiled for; empty for IR
    entry: int = 0  # its place in a `compile_commands.json`, from 1
    headers: str = ""  # those of HIP or CUDA that it was compiled with


@dataclass(frozen=True)
class Thread:
    """One thread of a block's counterexample."""

    thread_idx: Triple
    wave_index: int
    lane: int
    does: str  # such as `waits here`


@dataclass(frozen=True)
class BlockCounterexample:
    """One block, as the interpreter ran it."""

    wave: int
    block_dim: Triple
    grid_dim: Triple
    block_idx: Triple
    args: Mapping[str, Shown]
    threads: tuple[Thread, ...]
    summary: str


@dataclass(frozen=True)
class SiteResult:
    """One requirement of one barrier or cross-lane operation."""

    site: Site
    rule: LintRule
    verdict: Compliance
    level: Level | None = None  # of a violation
    reason: str = ""  # why it is unknown
    condition: Condition | None = None
    counterexample: BlockCounterexample | None = None
    steps: tuple[Step, ...] = ()  # from where the threads part to the source of divergence
    called_from: tuple[Place, ...] = ()  # innermost first
    allowed: bool = False  # a comment on one of its lines says so


@dataclass(frozen=True)
class KernelResult:
    """What `lint` finds in one kernel."""

    file: str
    name: str
    demangled: str
    assumptions: tuple[str, ...]
    sites: tuple[SiteResult, ...]
    premises: tuple[str, ...] = ()  # of its proofs
    failure: str = ""  # the crash or hang that left its sites unknown
    gpu: str = ""  # these three are as in `FunctionResult`
    entry: int = 0
    headers: str = ""


@dataclass(frozen=True)
class Blame:
    """The first pass of a pipeline whose own output does not refine its input."""

    pass_name: str  # "" if none was found, and the whole pipeline was reduced
    reduced_file: str = ""  # where the reduced `@src` and `@tgt` were written
    reduced_text: str = ""


@dataclass(frozen=True)
class RewriteResult:
    """What `verify` finds for one pair of functions."""

    file: str
    name: str
    verdict: Validity
    place: Place
    assumptions: tuple[str, ...]
    reason: str = ""  # why it is unknown
    reads_inactive_lane: bool = False  # the verdict rests on this project's inactive-lane rule
    counterexample: Counterexample | None = None
    notes: tuple[str, ...] = ()
    certificate: Certificate | None = None
    premises: tuple[str, ...] = ()  # of its proof
    rests_on: tuple[Rule, ...] = ()
    passes: str = ""  # the pipeline that made the target, if one did
    gpu: str = ""  # that the passes saw, or that its source was compiled for
    run_line: int = 0  # the number of the RUN line that asked for them
    blame: Blame | None = None
    entry: int = 0  # these two are as in `FunctionResult`
    headers: str = ""

    @property
    def miscompile(self) -> bool:
        return self.verdict == "invalid" and not self.reads_inactive_lane


@dataclass(frozen=True)
class Reproducer:
    """A reduced module that a pipeline gets wrong, or on which `opt` fails."""

    text: str
    origin: str  # the function that it was reduced from: its number, and its seed file if it has one
    gpu: str
    operations: tuple[str, ...]  # all that it has
    rests_on: tuple[Rule, ...] = ()
    counterexample: Counterexample | None = None


@dataclass(frozen=True)
class HuntFinding:
    """One cause: a pass and the operations that it changes, or how it fails."""

    file: str  # "" if no folder was given
    pass_name: str  # "" if no single pass was shown to be at fault
    removed: tuple[str, ...]
    added: tuple[str, ...]  # an operation in both lists was moved or altered
    failure: str  # what `opt` said as it crashed
    hits: int  # the functions that were put down to it
    reproducer: Reproducer
    variants: tuple[
        Reproducer, ...
    ] = ()  # the same change among other operations, perhaps for another reason


@dataclass(frozen=True)
class HuntResult:
    """What `hunt` finds for one pipeline."""

    passes: str
    seed: int
    functions: int  # that `opt` was run on
    changed: int
    suspects: int  # of those: the ones that a run or the solver refuted, or on which `opt` failed
    miscompiles: tuple[HuntFinding, ...]
    by_own_rules: tuple[HuntFinding, ...]
    crashes: tuple[HuntFinding, ...]


@dataclass(frozen=True)
class Cost:
    """Static counts from the generated code of one kernel."""

    vgprs: int
    sgprs: int
    occupancy: int
    spills: int
    valu: int
    vector_loads: int
    scalar_loads: int
    exec_branches: int
    salu: int = 0
    weighted: int = 0  # every instruction, by its kind and its loop depth


@dataclass(frozen=True)
class Edit:
    """One change that `patch` makes."""

    description: str
    site: Site | None = None
    source_edit: str = ""  # the same change, as one would write it in the kernel's source


@dataclass(frozen=True)
class KernelPatch:
    """The edits to one kernel, and what they gain."""

    name: str
    demangled: str
    assumptions: tuple[str, ...]
    edits: tuple[Edit, ...]
    costs: Mapping[str, Cost]  # under "original", "metadata" and "patch", where each exists
    host_check: str = ""  # C code that guards the facts that IR cannot state
    notes: tuple[str, ...] = ()
    certificate: Certificate | None = None
    hazards: tuple[Hazard, ...] = ()  # of the function as it was given
    premises: tuple[str, ...] = ()  # of the proof that it refines the original


@dataclass(frozen=True)
class PatchResult:
    """What `patch` makes of one input."""

    file: str
    original: str  # the module that `diff` applies to
    patched: str
    diff: str
    kernels: tuple[KernelPatch, ...]
    lit_test: str = ""
    notes: tuple[str, ...] = ()

    @property
    def premises(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(premise for kernel in self.kernels for premise in kernel.premises))


@dataclass(frozen=True)
class CheckResult:
    """What `check` finds for one certificate."""

    file: str
    claim: str
    verdict: Literal["confirmed", "refuted", "altered", "input changed", "timeout"]
    detail: str = ""
    command: str = ""  # the one that wrote the certificate, where that is recorded
