"""What attributes and metadata mean. One that is not in this table is not understood."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import lru_cache, reduce
from operator import or_
from typing import Any, NamedTuple

from uniprove.ir.model import Attributes, Instruction
from uniprove.ir.types import Type
from uniprove.semantics.effects import Effects, State
from uniprove.semantics.floats import classes_of
from uniprove.semantics.geometry import W
from uniprove.semantics.wave import Elements, Scalar, Wave, either


class Kind(Enum):
    HINT = auto()  # it changes no behaviour
    LAUNCH = auto()  # it is read into the `Launch`
    VALUE = auto()  # it changes a value or makes it undefined, and the terms show how
    ACCURACY = auto()  # it loosens a float operation, and the terms of those show how
    ACCESS = auto()  # it makes an access to some addresses undefined
    PROMISE = auto()  # breaking it is undefined, so it may be dropped, and added where it `holds`
    PERMISSION = auto()  # it may be added, and dropped where the promise of its absence `holds`
    IDENTITY = auto()  # it is part of what an operation is, or of how a value is passed


class Attribute(NamedTuple):
    kind: Kind
    # Given its argument: whether code with these effects keeps the promise; which bits break it.
    holds: Callable[[str, Effects], bool] = lambda text, effects: False
    breaks: Callable[[str, Any, Type], Any] | None = None


# Values.


def _out_of_range(text: str, bits: W, leaf: Type) -> W:
    inside = [(bits - low).ult(high - low) for low, high in bounds(text)]
    return ~reduce(or_, inside, bits.constant(0, 1))


def _is_null(text: str, bits: W, leaf: Type) -> W:
    """Only its address counts: the offset of a buffer pointer, or the base of a descriptor."""
    return bits.low(32 if bits.width > 128 else 48 if bits.width == 128 else bits.width).eq(0)


def _is_misaligned(text: str, bits: W, leaf: Type) -> W:
    return (bits & _numbers(text)[0] - 1).ne(0) if leaf.kind == "pointer" else bits.constant(0, 1)


_FLOAT_CLASSES = {
    **{
        name: 1 << bit
        for bit, name in enumerate(
            ["snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf"]
        )
    },
    **{"nan": 0x003, "inf": 0x204, "norm": 0x108, "sub": 0x090, "zero": 0x060, "all": 0x3FF},
}


def _is_in_a_class(text: str, bits: W, leaf: Type) -> W:
    mask = reduce(or_, [*_numbers(text), *(_FLOAT_CLASSES.get(word, 0) for word in text.split())])
    classes = classes_of(bits, leaf) if leaf.kind == "float" else ()
    return reduce(or_, (within for bit, within in enumerate(classes) if mask >> bit & 1), bits.constant(0, 1))


@lru_cache(maxsize=256)
def bounds(text: str) -> tuple[tuple[int, int], ...]:
    numbers = _numbers(text)
    return tuple(zip(numbers[::2], numbers[1::2], strict=False))


def _numbers(text: str) -> list[int]:
    return list(map(_number, re.findall(r"(?<![\w-])(?:-?\d+|[us]0x[0-9A-Fa-f]+|true|false)", text)))


def _number(text: str) -> int:
    if text[1:3] != "0x":
        return int({"true": "1", "false": "0"}.get(text, text))
    value = int(text[3:], 16)  # after `s`, LLVM takes the highest set bit for the sign
    return value - (1 << value.bit_length()) if text[0] == "s" and value else value


def is_noundef(attributes: Attributes) -> bool:
    return "noundef" in attributes or "!noundef" in attributes


def passes_a_scalar(call: Instruction) -> bool:
    """Whether the lanes that run it together must agree on an operand."""
    return any("inreg" in stated for stated in call.operand_attributes)


def restricts(instruction: Instruction) -> bool:
    """Whether its attributes may make its value poison."""
    return not _RESTRICTIONS.keys().isdisjoint(instruction.attributes)


def restricted(wave: Wave[W], elements: Elements[W], of: Type, attributes: Attributes) -> Elements[W]:
    """A value under its attributes. Where integers wrap, only those that are `noundef` count."""
    noundef = is_noundef(attributes)
    if not wave.exact:
        counted = _RESTRICTIONS if wave.checks_every_fault else ("range", "!range")
        for key in filter(counted.__contains__, attributes if noundef else ()):
            cause = "a value is out of range" if "range" in key else f"a value breaks its {key}"
            for (bits, poison), leaf in zip(elements, of.leaves or (), strict=False):
                broken = _RESTRICTIONS[key](attributes[key], bits, leaf)
                wave.undefined_if(broken if poison is None else broken & ~poison, cause)
        return elements
    for key, text in attributes.items():
        if breaks := _RESTRICTIONS.get(key):
            leaves = zip(elements, of.leaves or (), strict=False)
            elements = [Scalar(e.bits, either(e.poison, breaks(text, e.bits, leaf))) for e, leaf in leaves]
    for element in elements if noundef else ():
        wave.must_be_defined(element, "a noundef value is poison")
    return [Scalar(element.bits) for element in elements] if noundef else elements


def of_operands(wave: Wave[W], call: Instruction, operands: Sequence[Elements[W]]) -> list[Elements[W]]:
    passed = zip(operands, call.operands, call.operand_attributes, strict=False)
    found = [restricted(wave, elements, value.type, attributes) for elements, value, attributes in passed]
    return [*found, *operands[len(found) :]]


def of_result(wave: Wave[W], instruction: Instruction, elements: Elements[W]) -> Elements[W]:
    attributes = instruction.attributes
    if "align" in attributes and instruction.opcode not in ("call", "copy"):
        attributes = {key: text for key, text in attributes.items() if key != "align"}  # it is the access's
    return restricted(wave, elements, instruction.type, attributes)


# Effects.

ANYWHERE = ("argmem", "inaccessiblemem", "errnomem", "target_mem0", "target_mem1", "other")
_LOCATIONS = {
    State.MEMORY: ("argmem",),
    State.PARTNERS: ("inaccessiblemem",),
    State.REGISTERS: ("inaccessiblemem",),
    State.WORLD: ANYWHERE,
    State.ORDER: ANYWHERE,
}

Access = tuple[str, str]  # `read` or `write`, and a location


def accesses_allowed(text: str) -> set[Access]:
    """For the argument of `memory`, such as `read, argmem: readwrite`."""
    allowed = {}
    for part in text.split(","):
        location, _, access = part.rpartition(":")
        allowed[location.strip()] = access
    return {
        (access, location)
        for access in ("read", "write")
        for location in ANYWHERE
        if access in allowed.get(location, allowed.get("", ""))
    }


def accesses_made(effects: Effects) -> set[Access]:
    return {
        (access, location)
        for access, touched in (("read", effects.reads), ("write", effects.writes))
        for state, locations in _LOCATIONS.items()
        if state in touched
        for location in locations
    }


def _touches_only(text: str, effects: Effects) -> bool:
    return accesses_made(effects) <= accesses_allowed(text)


def _promise(holds: Callable[[Effects], bool]) -> Attribute:
    return Attribute(Kind.PROMISE, lambda text, effects: holds(effects))


def _memory(text: str) -> Attribute:
    return _promise(lambda effects: _touches_only(text, effects))


def _each(names: str, attribute: Attribute) -> dict[str, Attribute]:
    return dict.fromkeys(names.split(), attribute)


_TABLE: dict[str, Attribute] = {
    **_each(
        """alwaysinline noinline inlinehint optnone optsize minsize optdebug cold hot immarg nomerge
        noduplicate uwtable unnamed_addr local_unnamed_addr dso_local frame-pointer
        stack-protector-buffer-size min-legal-vector-width amdgpu-waves-per-eu amdgpu-num-vgpr
        amdgpu-num-sgpr amdgpu-memory-bound amdgpu-wave-limiter !prof !annotation !srcloc !nontemporal
        !unpredictable !kernel_arg_access_qual !kernel_arg_addr_space !kernel_arg_base_type
        !kernel_arg_name !kernel_arg_type !kernel_arg_type_qual !work_group_size_hint !vec_type_hint""",
        Attribute(Kind.HINT),
    ),
    **_each(
        """!reqd_work_group_size amdgpu-flat-work-group-size uniform-work-group-size
        amdgpu-max-num-workgroups nvvm.reqntid nvvm.maxntid""",
        Attribute(Kind.LAUNCH),
    ),
    **_each("noundef !noundef", Attribute(Kind.VALUE)),
    "!fpmath": Attribute(Kind.ACCURACY),
    **_each("range !range", Attribute(Kind.VALUE, breaks=_out_of_range)),
    **_each("nonnull !nonnull", Attribute(Kind.VALUE, breaks=_is_null)),
    **_each("align !align", Attribute(Kind.VALUE, breaks=_is_misaligned)),
    **_each("nofpclass !nofpclass", Attribute(Kind.VALUE, breaks=_is_in_a_class)),
    **_each("!tbaa !alias.scope !noalias !invariant.load", Attribute(Kind.ACCESS)),
    "memory": Attribute(Kind.PROMISE, _touches_only),
    "readnone": _memory("none"),
    "readonly": _memory("read"),
    "writeonly": _memory("write"),
    "argmemonly": _memory("argmem: readwrite"),
    "inaccessiblememonly": _memory("inaccessiblemem: readwrite"),
    "inaccessiblemem_or_argmemonly": _memory("argmem: readwrite, inaccessiblemem: readwrite"),
    "nounwind": _promise(lambda effects: not effects.may_unwind),
    **_each("willreturn mustprogress !llvm.loop", _promise(lambda effects: not effects.may_not_return)),
    **_each("nofree norecurse nocallback", _promise(lambda effects: State.CODE not in effects.writes)),
    "nosync": _promise(lambda effects: not effects.writes & (State.ORDER | State.PARTNERS)),
    "speculatable": _promise(lambda effects: not (effects.is_ordered or effects.may_be_undefined)),
    **_each(
        """noalias nocapture captures dereferenceable dereferenceable_or_null returned writable initializes
        dead_on_unwind dead_on_return noreturn nocreateundeforpoison nodivergencesource tail no-trapping-math
        amdgpu-agpr-alloc amdgpu-no-* !tbaa.struct !dereferenceable !dereferenceable_or_null
        !noalias.addrspace !amdgpu.noclobber !amdgpu.uniform !structurizecfg.uniform
        !amdgpu.no.fine.grained.memory !amdgpu.no.remote.memory !amdgpu.ignore.denormal.mode""",
        Attribute(Kind.PROMISE),
    ),
    "convergent": Attribute(Kind.PERMISSION, lambda text, effects: not effects.convergent),
    "null_pointer_is_valid": Attribute(Kind.PERMISSION),
    **_each(
        """zeroext signext inreg byval byref sret inalloca preallocated nest elementtype asm constraints
        sideeffect ordering syncscope strictfp target-cpu target-features denormal-fp-math
        denormal-fp-math-f32 amdgpu-ieee amdgpu-dx10-clamp fastcc coldcc amdgpu_gfx spir_func
        ptx_device ...""",
        Attribute(Kind.IDENTITY),
    ),
}
_RESTRICTIONS = {key: attribute.breaks for key, attribute in _TABLE.items() if attribute.breaks}

UNIFORM_MARKS = "!amdgpu.uniform", "!structurizecfg.uniform"
OF_AN_ACCESS = tuple(key for key, attribute in _TABLE.items() if attribute.kind is Kind.ACCESS)


MUST_PROGRESS = '!"llvm.loop.mustprogress"'
_LOOP_HINT = re.compile(
    r'[!\d, ]*|!"llvm\.loop\.(unroll|vectorize\.(width|followup)|isvectorized|peeled|licm)[\w.]*".*'
)


def loop_promises(text: str) -> set[str]:
    """The nodes of a `!llvm.loop` that are more than hints. One given by its digest is a single promise."""
    return {node for node in text.split("; ") if not _LOOP_HINT.fullmatch(node)}


def attribute_named(key: str) -> Attribute | None:
    return _TABLE.get("amdgpu-no-*" if key.startswith("amdgpu-no-") else key)


def kind_of(key: str) -> Kind | None:
    attribute = attribute_named(key)
    return attribute.kind if attribute else None


def have_unrelated_types(one: Instruction, other: Instruction) -> bool:
    """Whether `!tbaa` says that two accesses never overlap: neither's scalar type is above the other's."""
    ours, theirs = (_scalar_types(it.attributes.get("!tbaa", "")) for it in (one, other))
    return bool(ours and theirs) and ours[0] == theirs[0] and any(map(str.__ne__, ours, theirs))


@lru_cache(maxsize=256)
def _scalar_types(tag: str) -> tuple[str, ...]:
    """From the root down. Empty unless the tag is of a whole scalar."""
    first, *nodes = tag.split("; ")
    found = [re.fullmatch(rf'(!"[^"]*"), !{n}, i64 0', node) for n, node in enumerate(nodes[:-1], 2)]
    if first != "!1, !1, i64 0" or not (nodes and all(found) and re.fullmatch('!"[^"]*"', nodes[-1])):
        return ()
    return nodes[-1], *(match[1] for match in reversed(found) if match)
