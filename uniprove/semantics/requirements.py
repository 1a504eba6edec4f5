"""What barriers and cross-lane operations require of the threads that run them. Each is a site of `lint`.

Whatever may synchronise is a site unless an allow-list here says that it does not.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from uniprove.ir.model import DEFINED, MISSING_GROUP, Constant, Instruction, Undefined, Value, number_of
from uniprove.ir.types import SHARED
from uniprove.results import LintRule
from uniprove.semantics.effects import State
from uniprove.semantics.table import is_understood, operation_of, row_of, stem_of


class Kind(Enum):
    ALIGNED_BARRIER = auto()  # the whole block runs this very instruction
    LOOSE_BARRIER = auto()  # the whole block, perhaps at other instructions
    COUNTED_BARRIER = auto()  # its operands are the barrier's number and the count
    ARRIVAL = auto()  # at a counted barrier, without waiting
    MEMBERS = auto()  # its operand is a mask of lanes
    WHOLE_WAVE = auto()  # every lane of the wave runs this very instruction
    LANE_READ = auto()  # its operand is the value that is read
    SCALARS = auto()
    BALLOT = auto()
    NOT_UNDERSTOOD = auto()


BLOCK_BARRIERS = frozenset({Kind.ALIGNED_BARRIER, Kind.LOOSE_BARRIER})
COUNTED = frozenset({Kind.COUNTED_BARRIER, Kind.ARRIVAL})
MAY_WAIT = BLOCK_BARRIERS | {Kind.COUNTED_BARRIER, Kind.MEMBERS, Kind.WHOLE_WAVE, Kind.NOT_UNDERSTOOD}


@dataclass(frozen=True)
class Requirement:
    instruction: Instruction
    rule: LintRule
    kind: Kind
    positions: tuple[int, ...] = ()  # of the operands that it is about

    @property
    def operands(self) -> list[Value]:
        return [self.instruction.operands[position] for position in self.positions]


_stem = lru_cache(maxsize=1024)(stem_of)

HIP_MEMBERS = "__uniprove_members"  # where the stand-in's `_sync` functions leave their mask

_AMD, _NVVM = "llvm.amdgcn.", "llvm.nvvm."
_CTA_BARRIER = re.compile(r"llvm\.nvvm\.barrier\.cta\.(sync|arrive|red\.\w+)(\.aligned)?\.(all|count)")
# HIP's `__syncthreads_count`, `_and` and `_or` call these, with votes of 0 or 1.
_LIBRARY_REDUCTIONS = {
    "__ockl_wgred_add_i32": "popc",
    "__ockl_wgred_and_i32": "and",
    "__ockl_wgred_or_i32": "or",
}
_BARRIERS: dict[str, tuple[Kind, tuple[int, ...]]] = {
    **dict.fromkeys(
        (
            *(f"{_AMD}s.barrier", "_Z7barrierj", "_Z18work_group_barrierj"),
            *("_Z18work_group_barrierj12memory_scope", *_LIBRARY_REDUCTIONS),
            *(f"{_NVVM}barrier0{kind}" for kind in ("", ".popc", ".and", ".or")),
        ),
        (Kind.ALIGNED_BARRIER, ()),
    ),
    **dict.fromkeys((f"{_NVVM}barrier.n", f"{_NVVM}bar.sync"), (Kind.ALIGNED_BARRIER, (0,))),
    f"{_NVVM}barrier.sync": (Kind.LOOSE_BARRIER, (0,)),
    **dict.fromkeys((f"{_NVVM}barrier", f"{_NVVM}barrier.sync.cnt"), (Kind.COUNTED_BARRIER, (0, 1))),
}
_SPLIT_BARRIER = (f"{_AMD}s.barrier.signal", f"{_AMD}s.barrier.wait")  # -1 names the block's own
_WITH_MEMBERS = re.compile(rf"llvm\.nvvm\.(shfl|vote\.\w+|match\.\w+|elect|bar\.warp)\.sync.*|{HIP_MEMBERS}")
_OF_MATRICES = re.compile(r"llvm\.nvvm\.(w?mma|(ld|st|mov)matrix)\..*|llvm\.amdgcn\.(wmma|swmmac)\..*")
_MATRIX_MNEMONIC = re.compile(r"(?=.*\.sync\b)(w?mma|(ld|st|mov)matrix)\.[\w.:]+")
_READ_OPERAND = {
    **{f"{_NVVM}shfl.sync.{mode}": 1 for mode in ("up", "down", "bfly", "idx")},
    **{_AMD + name: 0 for name in ("readlane", "wave.shuffle", "permlane64", "ds.swizzle", "mov.dpp")},
    **{_AMD + name: 1 for name in ("ds.bpermute", "update.dpp", "permlane16", "permlanex16")},
}
_SCALAR_OPERANDS = {
    f"{_AMD}readlane": (1,),
    f"{_AMD}writelane": (0, 1),
    f"{_AMD}inverse.ballot": (0,),
    **dict.fromkeys((f"{_AMD}permlane16", f"{_AMD}permlanex16"), (2, 3)),
    "asm.scalar": (0,),
}
_DIRECT_COPY = re.compile(r"llvm\.amdgcn\.((global|(raw|struct)(\.ptr)?\.buffer)\.load\.lds|load\.to\.lds)")
_BALLOTS = (f"{_AMD}ballot", f"{_AMD}icmp", f"{_AMD}fcmp")

_ABORTS = frozenset({"llvm.trap", "llvm.ubsantrap", "__assertfail", "__assert_fail", "abort"})
_TRAP_STATEMENT = re.compile(r"\s*(trap\s*;|s_trap\s+2)\s*")

# Functions of the vendors' libraries that no other thread takes part in.
_SOLITARY_FUNCTION = re.compile(
    r"v?printf|malloc|free|mem(cpy|set|move)|_Z(n[wa]m|d[la]Pvm?)|__atomic_work_item_fence|__(nv|ocml)_\w+"
    r"|__ockl_(f?printf|hostcall|dm|image)_\w+|cuda(Get|Peek|Launch|Stream|Event|Mem)\w+|__cudaCDP\w+"
)
_SOLITARY_IN_OPENCL = re.compile(
    r"(read_|write_)?mem_fence|(read|write)_image(f|u?i|h)|v(load|store)a?(_half)?\d*(_rt[ezpn])?"
    r"|get_image_(width|height|depth|dim|array_size|channel_data_type|channel_order)"
    r"|atom(ic)?_(fetch_)?(add|sub|xchg|inc|dec|cmpxchg|min|max|and|or|xor|init|load|store|exchange"
    r"|compare_exchange_(weak|strong)|work_item_fence)(_explicit)?"
    r"|(native|half)_(cos|sin|tan|divide|(exp|log)(2|10)?|powr|recip|r?sqrt)"
)
_OF_A_GROUP = re.compile(r"group|shfl|shuffle|ballot|vote|lane|warp|wave|sync|barrier|__ockl_wf")
_SOLITARY_INTRINSIC = re.compile(
    r"llvm\.amdgcn\.(wave\.barrier|s\.(sleep|wait|setprio|nop|[gs]etreg|mem|sendmsg|dcache)|sched|iglp"
    r"|s?mfma|image|(raw|struct)\.).*"
    r"|llvm\.nvvm\.(read\.ptx\.sreg|tex|tld4|txq|su[lsq]|membar|fence|nanosleep|prefetch"
    r"|cp\.async\.(c[ag]|commit|wait)).*"
)
_MAY_CROSS = re.compile(
    r"llvm\.(nvvm|amdgcn)\..*(bar|sync|lane|permute|dpp|swizzle|shfl|vote|gws|mma|endpgm|exit).*"
)
_SOLITARY_MNEMONIC = re.compile(
    r"(mov|ld|ldu|st|cvta?|prefetchu?|tex|tld4|txq|su(ld|st|q|red)|atom|red|membar|fence|nanosleep|add|addc|sub"
    r"|subc|mul|mad|madc|fma|neg|abs|min|max|and|or|xor|not|sh[lrf]|setp?|selp|prmt|lop3|bf[ei]|createpolicy"
    r"|cp\.async\.(c[ag]|commit_group|wait_group|wait_all)|\.reg|\.pragma)(\.[\w.:]+)?"
    r"|(v_(?!\w*(lane|dpp|wmma))|(global|flat|buffer|scratch)_|ds_(read|write|load|store)"
    r"|s_(wait|nop|load|mem|sleep|setprio|getreg))\w*"
    r"|s_(mov|add|addc|sub|mul|and|or|xor|not|lshl|lshr|ashr|min|max|bfe|cselect)_[biu](32|64)"
)
_LANE_MODIFIER = re.compile(r"quad_perm|row_|wave_|dpp|exec|\blds\b")


def requirements(instruction: Instruction, *, wave64: bool) -> Iterator[Requirement]:
    """A call of a function that the module defines has none of its own."""
    if instruction.opcode == "unmodelled":
        if not (instruction.name and instruction.predicate == "irreducible cycle"):
            yield Requirement(instruction, "barrier", Kind.NOT_UNDERSTOOD)
    elif instruction.is_assembly:
        yield from _of_assembly(instruction)
    elif instruction.opcode in ("call", "asm.scalar") and instruction.predicate != DEFINED:
        found = list(_of_call(instruction, wave64))
        if any(position >= len(instruction.operands) for it in found for position in it.positions):
            found = [Requirement(instruction, found[0].rule, Kind.NOT_UNDERSTOOD)]
        yield from found
    elif instruction.opcode == "asm.mask" and wave64:
        yield Requirement(instruction, "narrow-ballot", Kind.BALLOT)


def name_of_operation(instruction: Instruction) -> str:
    return _stem(instruction.callee) if instruction.callee else instruction.opcode


def aborts(instruction: Instruction) -> bool:
    """Whether it ends the whole launch, as a failed assertion does."""
    if instruction.is_assembly:
        return bool(_TRAP_STATEMENT.fullmatch(_template(instruction)))
    return instruction.callee in _ABORTS


def is_solitary(callee: str) -> bool:
    """Whether it is a function of a vendor's library that waits for no other thread."""
    mangled = re.match(r"_Z(\d{1,3})(.*)", callee)
    is_builtin = mangled and _SOLITARY_IN_OPENCL.fullmatch(mangled[2][: int(mangled[1])])
    return callee in _ABORTS or bool(is_builtin or _SOLITARY_FUNCTION.fullmatch(callee))


def is_a_library_fence(call: Instruction) -> bool:
    return call.callee == "__atomic_work_item_fence" and call.predicate != DEFINED


def half_counted(call: Instruction) -> int | None:
    """0 or 1, if it adds to its last operand the lanes below the caller in that half of the wave."""
    halves, name = (f"{_AMD}mbcnt.lo", f"{_AMD}mbcnt.hi"), name_of_operation(call)
    is_count = name in halves and len(call.operands) == 2 and number_of(call.operands[0]) == 2**32 - 1
    return halves.index(name) if is_count else None


def may_have_no_source(read: Instruction, waves: Container[int]) -> bool:
    """Even in a whole wave: beyond a row, or in the other half of a wave that has none."""
    name = name_of_operation(read)
    return name.endswith(".dpp") or (name == f"{_AMD}permlane64" and 32 in waves)


def is_a_shuffle_of_members(value: Value) -> bool:
    return isinstance(value, Instruction) and value.callee.startswith(f"{_NVVM}shfl.sync.")


def split_half(barrier: Instruction) -> int | None:
    """0 for the signal of a split barrier, and 1 for its wait."""
    name = name_of_operation(barrier)
    return _SPLIT_BARRIER.index(name) if name in _SPLIT_BARRIER else None


def reduction_of(barrier: Instruction) -> str:
    """`popc`, `and` or `or`, for a barrier that counts the votes in its last operand."""
    match = re.match(r"llvm\.nvvm\.barrier(?:0|\.cta\.red)\.(popc|and|or)", barrier.callee)
    return match[1] if match else _LIBRARY_REDUCTIONS.get(barrier.callee, "")


def is_a_library_reduction(call: Instruction) -> bool:
    """Whether it is a barrier that gives the whole block one result, and has no row in the table."""
    is_scalar = len(call.operands) == 1 and call.type.kind == call.operands[0].type.kind == "int"
    return call.callee in _LIBRARY_REDUCTIONS and call.predicate != DEFINED and is_scalar


def vote_of(mask: Value) -> Value | None:
    """What each lane has voted, if this is a ballot among all the lanes that run it."""
    if not isinstance(mask, Instruction) or not is_understood(operation_of(mask)):
        return None
    name = name_of_operation(mask)
    if name == f"{_NVVM}vote.ballot.sync" and number_of(mask.operands[0]) == 2**32 - 1:
        return mask.operands[1]
    return mask.operands[0] if name == f"{_AMD}ballot" else None


def vote_among(mask: Value) -> tuple[Value, int] | None:
    """What each lane has voted, and the lanes that count, for a ballot with a constant mask or none."""
    if vote := vote_of(mask):
        return vote, 2**64 - 1
    if not (
        isinstance(mask, Instruction) and mask.callee == f"{_NVVM}vote.ballot.sync" and mask.operands[1:]
    ):
        return None
    return (mask.operands[1], members) if (members := number_of(mask.operands[0])) else None


def is_active_mask(mask: Value) -> bool:
    if isinstance(mask, Instruction) and mask.callee == f"{_AMD}ballot.i64":
        return number_of(mask.operands[0]) == 1
    return isinstance(mask, Instruction) and mask.callee == f"{_NVVM}activemask"


def _of_call(call: Instruction, wave64: bool) -> Iterator[Requirement]:
    if call.is_intrinsic and not row_of(call).effects.convergent:
        return
    name, operation = name_of_operation(call), operation_of(call)
    if barrier := _barrier(call, name):
        yield Requirement(call, "barrier", *barrier)
        return
    understood, found = is_understood(operation), []
    if _WITH_MEMBERS.fullmatch(name):
        found.append(Requirement(call, "sync-mask", Kind.MEMBERS, (0,)))
    elif name.startswith(f"{_NVVM}redux.sync."):
        found.append(Requirement(call, "sync-mask", Kind.MEMBERS, (1,)))
    elif _OF_MATRICES.fullmatch(name):
        found.append(Requirement(call, "sync-mask", Kind.WHOLE_WAVE))
    if name in _READ_OPERAND and not _has_a_fallback(call, name):
        kind = Kind.LANE_READ if understood else Kind.NOT_UNDERSTOOD
        found.append(Requirement(call, "absent-lane", kind, (_READ_OPERAND[name],)))
    if name in _SCALAR_OPERANDS:
        found.append(Requirement(call, "scalar-operand", Kind.SCALARS, _SCALAR_OPERANDS[name]))
    if _DIRECT_COPY.fullmatch(name):
        addresses = tuple(n for n, it in enumerate(call.operands) if it.type.space == SHARED)
        found.append(Requirement(call, "scalar-operand", Kind.SCALARS, addresses))
    if name in _BALLOTS and wave64:
        found.append(Requirement(call, "narrow-ballot", Kind.BALLOT))
    yield from found
    if not found and _may_synchronise(call, name):
        yield Requirement(call, _likely_rule(name), Kind.NOT_UNDERSTOOD)


def _barrier(call: Instruction, name: str) -> tuple[Kind, tuple[int, ...]] | None:
    if match := _CTA_BARRIER.fullmatch(name):
        if match[3] == "count":
            return Kind.ARRIVAL if match[1] == "arrive" else Kind.COUNTED_BARRIER, (0, 1)
        return Kind.ALIGNED_BARRIER if match[2] else Kind.LOOSE_BARRIER, (0,)
    if name in _SPLIT_BARRIER and any(number_of(it) == 2**it.type.bits - 1 for it in call.operands[:1]):
        return Kind.ALIGNED_BARRIER, ()
    return None if name in _LIBRARY_REDUCTIONS and not is_a_library_reduction(call) else _BARRIERS.get(name)


def _has_a_fallback(call: Instruction, name: str) -> bool:
    """For an absent lane these give zero, or the old value that the caller has chosen."""
    if not name.endswith(("dpp", "16")) or not call.operands:
        return False
    old = call.operands[0]
    is_unset = isinstance(old, Constant) and any(isinstance(it, Undefined) for it in old.elements)
    if name.endswith("16") and len(call.operands) == 6 and number_of(call.operands[4]) != 0:
        return False  # it fetches from inactive lanes too
    return number_of(call.operands[-1]) == 1 or not (is_unset or name == f"{_AMD}mov.dpp")


def _may_synchronise(call: Instruction, name: str) -> bool:
    operation, is_convergent = row_of(call), "convergent" in call.attributes
    if not call.callee:
        return is_convergent
    if not call.is_intrinsic:
        is_pure = call.attributes.get("memory") == "none" and not _OF_A_GROUP.search(name)
        return is_convergent and not (is_understood(operation) or is_pure or is_solitary(name))
    if _SOLITARY_INTRINSIC.fullmatch(name) or aborts(call):
        return False
    if is_understood(operation_of(call)):
        return operation.effects.convergent and State.ORDER in operation.effects.writes
    # In an excerpt, the declaration that would say `convergent` may be missing.
    is_unstated = MISSING_GROUP in call.attributes or not call.declared
    is_convergent |= is_unstated and name.startswith((_AMD, _NVVM)) and not is_understood(operation)
    return is_convergent or State.LANES in operation.effects.writes or bool(_MAY_CROSS.fullmatch(name))


def _likely_rule(text: str) -> LintRule:
    if re.search(r"shfl|vote|match|redux|mma|matrix", text):
        return "sync-mask"
    return "absent-lane" if re.search(r"lane|permute|swizzle|dpp|row_|quad_perm", text) else "barrier"


def _template(statement: Instruction) -> str:
    return re.sub(r"\\0[9AD]", "\n", statement.attributes.get("asm", ""))


def _of_assembly(statement: Instruction) -> Iterator[Requirement]:
    """For one that is not read."""
    constraints = statement.attributes.get("constraints", "").split(",")
    inputs = [it for it in constraints if it and it[0] != "~" and (it[0] != "=" or "*" in it)]
    codes = [constraints[int(it)] if it.isdecimal() and int(it) < len(constraints) else it for it in inputs]
    scalars = tuple(
        n
        for n, (code, value) in enumerate(zip(codes, statement.operands, strict=False))
        if re.fullmatch(r"=?&?(s|\{(m0|s[\d\[].*)\})", code) and value.type.bits != 1  # an `i1` is a mask
    )
    if scalars:
        yield Requirement(statement, "scalar-operand", Kind.SCALARS, scalars)
    text = _template(statement)
    is_ptx = ";" in text and not re.match(r"\s*([sv]|ds|global|flat|buffer|scratch)_\w+\s", text)
    lines = (re.sub(r"//[^\n]*|/\*.*?\*/", " ", text, flags=re.DOTALL)).split(";" if is_ptx else "\n")
    words = (re.sub(r"^[\s{}]*(@!?[\w$%]+\s+)?", "", line).split()[:1] for line in lines)
    others = [word for first in words for word in first if not _SOLITARY_MNEMONIC.fullmatch(word)]
    if aborts(statement) or not (others or _LANE_MODIFIER.search(text)):
        return
    # Under a guard, only some of the lanes that run the statement may run the instruction.
    if others and "@" not in text and all(map(_MATRIX_MNEMONIC.fullmatch, others)):
        yield Requirement(statement, "sync-mask", Kind.WHOLE_WAVE)
    else:
        yield Requirement(statement, _likely_rule(text), Kind.NOT_UNDERSTOOD)
