"""Modules, functions, blocks and values. All of them compare by identity.

Operand order follows LLVM's text. The cases that need saying:

| opcode | operands | other fields |
|---|---|---|
| `phi` | incoming values | `blocks`: where each comes from |
| `br` | none, or the condition | `blocks`: the target, or true then false |
| `switch` | the value, then each case constant | `blocks`: the default, then each case's target |
| `call` | the arguments | `callee`, `operand_attributes`, `token`; `predicate`: `DEFINED`, or a refusal |
| `call` in whole-wave mode | see `semantics/whole_wave.py` | `predicate`, `indices` |
| `call` of assembly | its inputs | `predicate`: what in it is not understood, once it has been tried |
| `icmp`, `fcmp`, `atomicrmw` | as written | `predicate`: `ult`, `oeq`, `add`, ... |
| `getelementptr`, `alloca` | pointer and indices; the count, if any | `element`: the type that is named |
| `address` | as `getelementptr` | not LLVM's: one into a type whose definition is missing; `predicate`: why |
| `extractvalue`, `insertvalue` | as written | `indices` |
| `copy` | one value | not LLVM's: left by a transform where a load or call stood |
| `asm.*`, `ptx.*` | as their rows say | not LLVM's: what inline assembly is read into |
| `machine.*` | see `semantics/machine/rows.py` | `predicate`: the opcode or register that it stands for |
| `unmodelled` | at least its local values and intrinsics | `predicate`: what it is; may have `blocks` |
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from itertools import chain
from types import MappingProxyType

from uniprove.errors import Place, Source
from uniprove.ir.types import Type

# An attribute's name maps to its argument as written, or to "" if it has none: {"noundef": "", "align": "4"}.
Attributes = Mapping[str, str]
NO_ATTRIBUTES: Attributes = MappingProxyType({})

FLOAT_MODES = ("denormal", "amdgpu-ieee", "amdgpu-dx10")  # how these attributes' names start
KERNEL_CONVENTIONS = frozenset({"amdgpu_kernel", "spir_kernel", "ptx_kernel"})
LOCAL_LINKAGES = frozenset({"internal", "private"})
INTERPOSABLE_LINKAGES = frozenset({"weak", "linkonce", "common", "extern_weak"})  # replaceable at link time

MISSING_GROUP = "the missing attribute group"  # the attribute that stands for one, in an excerpt of a module
WRONG_CONVENTION = "declared convention"  # the attribute of a call whose callee has another: it is undefined
DEFINED = "defined"  # of a call: the module defines its callee, whose name then says nothing of what it does


class Undefined(Enum):
    POISON = "poison"
    UNDEF = "undef"


@dataclass(eq=False, slots=True)
class Constant:
    """One entry for each of `type.leaves`: its bits as an unsigned number, or what stands in for them."""

    type: Type
    elements: tuple[int | Undefined, ...]


@dataclass(eq=False, slots=True)
class Global:
    """The address of a variable or function. `contents` holds the bytes of a constant, where known."""

    type: Type
    name: str
    contents: bytes | None = None
    size: int = 0  # in bytes, if no other module can make it larger
    holds_undef: bool = False  # its initialiser has `undef` or poison, or leads to a global's that has


@dataclass(frozen=True)
class Definition:
    """What a module says of a global or a named type, in a form that compares with another module's."""

    meaning: tuple[object, ...]
    names: frozenset[str]  # the globals and types in it, as `@g` and `%t`
    alignment: int = 1


@dataclass(eq=False, slots=True)
class Literal:
    """An operand kept only as text: metadata, `none`, or a constant that the reader does not follow."""

    type: Type
    text: str


def hidden_intrinsic(name: str) -> Literal:
    """The operand by which an `unmodelled` instruction shows that it calls an intrinsic."""
    return Literal(Type("intrinsic", "opaque"), name)


@dataclass(eq=False, slots=True)
class Argument:
    type: Type
    name: str
    index: int
    attributes: Attributes


@dataclass(eq=False, slots=True)
class Instruction:
    """An instruction or, with no `block`, a constant expression."""

    type: Type
    name: str  # as in the input, with its `%`; "" if there is no result
    opcode: str
    operands: list[Value]
    block: Block | None = None
    flags: frozenset[str] = frozenset()  # nsw, exact, inbounds, volatile, nnan, ...; `fast` is expanded
    predicate: str = ""
    blocks: tuple[Block, ...] = ()
    element: Type | None = None
    indices: tuple[int, ...] = ()
    callee: str = ""  # without `@`; `asm` for inline assembly; "" if indirect, with the target last
    # Of the result, the call site and its declaration; `align`; and metadata such as `!noundef`, by content.
    attributes: Attributes = field(default_factory=lambda: NO_ATTRIBUTES)
    operand_attributes: tuple[Attributes, ...] = ()  # empty, or one for each argument
    token: Instruction | None = None  # from a "convergencectrl" bundle
    debug: str = ""  # its `!dbg` node, such as `!12`
    span: tuple[int, int] = (0, 0)  # in the module's text
    # Those of `attributes` that only an intrinsic's declaration gives. LLVM replaces them by the true ones.
    declared: Attributes = field(default_factory=lambda: NO_ATTRIBUTES)

    @property
    def is_intrinsic(self) -> bool:
        """Whether it calls a name that LLVM reserves."""
        return self.callee.startswith("llvm.")

    @property
    def is_assembly(self) -> bool:
        return self.callee == "asm"

    @property
    def alignment(self) -> int:
        """Of a load, a store or an alloca."""
        return max(int(self.attributes.get("align", "1")), 1)

    def copy(self, block: Block) -> Instruction:
        """One for another block, with a list of operands of its own. The reader makes most of them so."""
        copy = object.__new__(Instruction)  # `__init__` takes three times as long as the lines below
        copy.type, copy.name, copy.opcode = self.type, self.name, self.opcode
        copy.operands, copy.block, copy.blocks = self.operands.copy(), block, self.blocks
        copy.flags, copy.predicate = self.flags, self.predicate
        copy.element, copy.indices = self.element, self.indices
        copy.callee, copy.token, copy.declared = self.callee, self.token, self.declared
        copy.attributes, copy.operand_attributes = self.attributes, self.operand_attributes
        copy.debug, copy.span = self.debug, self.span
        return copy

    def __repr__(self) -> str:
        return f"<{self.name or self.opcode}>"


Value = Constant | Global | Literal | Argument | Instruction


def is_local(value: Value) -> bool:
    return isinstance(value, Argument) or (isinstance(value, Instruction) and value.block is not None)


def number_of(value: Value) -> int | None:
    """The bits of a scalar constant."""
    [element, *others] = value.elements if isinstance(value, Constant) and value.elements else [None]
    return element if isinstance(element, int) and not others else None


def name_of(value: Value) -> str:
    """Empty for a constant."""
    return value.name if isinstance(value, Argument | Instruction) else ""


def plain_name(name: str) -> str:
    """A value's name as source code has it: without `%` and quotes."""
    return name.removeprefix("%").strip('"')


@dataclass(eq=False, slots=True)
class Block:
    name: str  # without `%`
    instructions: list[Instruction] = field(default_factory=list)

    @property
    def terminator(self) -> Instruction:
        return self.instructions[-1]

    @property
    def successors(self) -> tuple[Block, ...]:
        return self.instructions[-1].blocks

    def phis(self) -> Iterator[Instruction]:
        for instruction in self.instructions:
            if instruction.opcode != "phi":
                return
            yield instruction

    def __repr__(self) -> str:
        return f"<{self.name}:>"


@dataclass(eq=False)
class Function:
    """A definition or, with no blocks, a declaration."""

    name: str  # without `@`
    return_type: Type
    arguments: list[Argument]
    blocks: list[Block] = field(default_factory=list)
    convention: str = ""
    linkage: str = ""
    attributes: Attributes = field(default_factory=dict)  # groups resolved; attached metadata by content
    return_attributes: Attributes = field(default_factory=dict)
    debug: str = ""
    span: tuple[int, int] = (0, 0)  # from `define` to the closing brace
    is_called: bool = False  # set for a kernel, whose lanes then need not enter as a launch has them
    refusal: str = ""  # why machine IR could not be lifted; its body then means nothing
    idle_blocks: frozenset[str] = frozenset()  # of machine IR: those that run with exec = 0, for reports

    @property
    def is_kernel(self) -> bool:
        return self.convention in KERNEL_CONVENTIONS and not self.is_called

    @property
    def size(self) -> int:
        """In instructions."""
        return sum(len(block.instructions) for block in self.blocks)

    def instructions(self) -> Iterator[Instruction]:
        return chain.from_iterable(block.instructions for block in self.blocks)

    def calls(self) -> list[Instruction]:
        """Those that name their callee, or are inline assembly."""
        return [i for block in self.blocks for i in block.instructions if i.callee]

    def intrinsics(self) -> set[str]:
        """The names of those that it calls."""
        return {name for name in {call.callee for call in self.calls()} if name.startswith("llvm.")}

    def shares(self, argument: Argument) -> bool:
        """Whether every lane receives the same value for an argument."""
        return self.is_kernel or "inreg" in argument.attributes


@dataclass(eq=False)
class Module:
    source: Source
    triple: str = ""
    states_triple: bool = False
    functions: dict[str, Function] = field(default_factory=dict)
    metadata: dict[str, str] = field(default_factory=dict)  # `!12` or `!llvm.module.flags` to its text
    named: dict[str, Definition] = field(default_factory=dict)  # by `@g` or `%t`
    notes: list[str] = field(default_factory=list)
    address_taken: frozenset[str] = frozenset()  # the functions that are named other than by a plain call
    pointers: dict[int, Type] = field(default_factory=dict)  # for the address spaces that both targets have
    is_machine: bool = False  # lifted from machine IR
    is_excerpt: bool = False  # its text is not a whole module, so LLVM's tools cannot read it

    @property
    def definitions(self) -> list[Function]:
        return [function for function in self.functions.values() if function.blocks]

    @cached_property
    def size(self) -> int:
        """In instructions."""
        return sum(function.size for function in self.functions.values())

    def place(self, item: Instruction | Function) -> Place:
        return self.source.place(item.span[0])
