"""LLVM's instructions by the shape of their syntax, and the types that they accept."""

from __future__ import annotations

from collections.abc import Sequence

from uniprove.frontend.llvm.layout import Layout
from uniprove.ir.model import Constant, Value
from uniprove.ir.types import Type


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


INTEGER_OPERATORS = words("add sub mul udiv sdiv urem srem shl lshr ashr and or xor")
FLOAT_OPERATORS = words("fadd fsub fmul fdiv frem")
TERMINATORS = words("ret br switch unreachable")
UNMODELLED_TERMINATORS = words("invoke callbr indirectbr resume catchswitch catchret cleanupret")
CALL_MARKERS = words("tail musttail notail")
PREDICATES = {
    "icmp": words("eq ne ugt uge ult ule sgt sge slt sle"),
    "fcmp": words("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"),
}
FAST_MATH = words("nnan ninf nsz arcp contract afn reassoc")
FLAGS_OF = {
    **dict.fromkeys(words("add sub mul shl trunc"), words("nuw nsw")),
    **dict.fromkeys(words("udiv sdiv lshr ashr"), words("exact")),
    **dict.fromkeys(FLOAT_OPERATORS | words("fneg fptrunc fpext select phi call"), FAST_MATH | {"fast"}),
    **{"icmp": PREDICATES["icmp"] | {"samesign"}, "fcmp": PREDICATES["fcmp"] | FAST_MATH | {"fast"}},
    **{"zext": words("nneg"), "uitofp": words("nneg"), "cmpxchg": words("weak volatile")},
    **dict.fromkeys(("load", "store"), words("atomic volatile")),
    **{"getelementptr": words("inbounds nusw nuw"), "alloca": words("inalloca swifterror")},
    "or": words("disjoint"),
    "atomicrmw": words("""volatile xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin
        fmaximum fminimum uinc_wrap udec_wrap usub_cond usub_sat"""),
}
FLAGS = frozenset().union(*FLAGS_OF.values())
ORDERINGS = words("unordered monotonic acquire release acq_rel seq_cst")

# The kinds that a cast converts between, and the sign of its change in width if that is fixed.
CASTS: dict[str, tuple[str, str, int]] = {
    "trunc": ("int", "int", -1),
    "zext": ("int", "int", 1),
    "sext": ("int", "int", 1),
    "fptrunc": ("float", "float", -1),
    "fpext": ("float", "float", 1),
    "fptoui": ("float", "int", 0),
    "fptosi": ("float", "int", 0),
    "uitofp": ("int", "float", 0),
    "sitofp": ("int", "float", 0),
    "ptrtoint": ("pointer", "int", 0),
    "ptrtoaddr": ("pointer", "int", 0),
    "inttoptr": ("int", "pointer", 0),
    "addrspacecast": ("pointer", "pointer", 0),
    "bitcast": ("pointer", "pointer", 0),
}

OPCODES = words("""fneg freeze select phi call alloca load store getelementptr fence cmpxchg atomicrmw va_arg
    extractelement insertelement shufflevector extractvalue insertvalue landingpad catchpad cleanuppad""")
OPCODES |= {*INTEGER_OPERATORS, *FLOAT_OPERATORS, *PREDICATES, *CASTS}
OPCODES |= TERMINATORS | UNMODELLED_TERMINATORS | CALL_MARKERS
PLAIN_CONSTANTS = words("true false null none undef poison zeroinitializer")
CONSTANT_WORDS = OPCODES | PLAIN_CONSTANTS | words("splat blockaddress dso_local_equivalent no_cfi ptrauth")


def can_cast(opcode: str, source: Type, result: Type) -> bool:
    before, after = source.scalar, result.scalar
    if opcode == "bitcast" and "pointer" not in (before.kind, after.kind):
        return 0 < before.bits * _lanes(source) == after.bits * _lanes(result)
    kind_before, kind_after, growth = CASTS[opcode]
    return (
        (before.kind, after.kind, _lanes(source)) == (kind_before, kind_after, _lanes(result))
        and (not growth or (after.bits - before.bits) * growth > 0)
        and (kind_before != kind_after or (before.space != after.space) == (opcode == "addrspacecast"))
    )


def address_type(layout: Layout, element: Type, operands: Sequence[Value]) -> Type | None:
    """The type of a `getelementptr`, or None if its operands do not fit."""
    pointer = operands[0].type.scalar
    if pointer.kind != "pointer" or element.kind in ("opaque", "void"):
        return None
    if any(index.type.scalar.kind != "int" for index in operands[1:]):
        return None
    for index in operands[2:]:
        if element.kind != "struct":
            field: object = 0
        else:
            field = index.elements[0] if isinstance(index, Constant) else None
        if not isinstance(field, int) or field >= len(element.members):
            return None
        element = element.members[field]
    counts = {operand.type.count for operand in operands} - {0}
    if len(counts) > 1:
        return None
    return layout.vector(counts.pop(), pointer) if counts else pointer


def member_type(aggregate: Type, indices: Sequence[int]) -> Type | None:
    """The type that `extractvalue` reaches, or None if there is no such member."""
    for index in indices:
        if aggregate.kind == "struct" and index < len(aggregate.members):
            aggregate = aggregate.members[index]
        elif aggregate.kind == "array" and index < aggregate.count:
            aggregate = aggregate.members[0]
        else:
            return None
    return aggregate if indices else None


def _lanes(of: Type) -> int:
    return of.count if of.kind == "vector" else 1
