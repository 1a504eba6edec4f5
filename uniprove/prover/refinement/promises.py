"""Proofs of what only the target promises: the attributes and marks that passes infer.

They may rest on the attributes of the target's calls, since those are held against the source's.
"""

from __future__ import annotations

from functools import cached_property

from uniprove.ir.model import Argument, Attributes, Instruction
from uniprove.ir.types import CONSTANT
from uniprove.prover.aliasing import may_alias
from uniprove.prover.dataflow import Groundwork
from uniprove.prover.poison import may_not_return
from uniprove.prover.proof import Proof
from uniprove.prover.refinement.pointer_uses import Use, accesses_in, accesses_of, uses_of
from uniprove.prover.refinement.rewrite import Rewrite
from uniprove.prover.uniformity import Prover
from uniprove.results import Obligation
from uniprove.semantics.amdgpu.inputs import does_without
from uniprove.semantics.attributes import (
    UNIFORM_MARKS,
    accesses_allowed,
    attribute_named,
    bounds,
    have_unrelated_types,
)
from uniprove.semantics.effects import State
from uniprove.semantics.markers import BARRIER, FENCE
from uniprove.semantics.pointers import LOAD, STORE, base_and_offset
from uniprove.semantics.program import Program

_FORBIDDEN = {"readnone": {"read", "write"}, "readonly": {"write"}, "writeonly": {"read"}}
_KEPT_IF_CALLEES_DO = ("nofree", "nosync", "nocallback")
_MOST_INITIALISED = 4096  # bytes


class Promises:
    """Each method gives the target's attributes, but with the source's in place of those that are proved."""

    def __init__(self, rewrite: Rewrite, *, loops_end: bool) -> None:
        self._rewrite, self._target, self._loops_end = rewrite, rewrite.target, loops_end
        self._flow = rewrite.target.flow
        self.obligations: list[Obligation] = []

    def of_function(self) -> Attributes:
        new, old = self._target.function.attributes, self._rewrite.source.function.attributes
        return _settled(new, old, [key for key, text in _added(new, old) if self._function_keeps(key, text)])

    def of_argument(self, new: Argument, old: Argument) -> Attributes:
        added = _added(new.attributes, old.attributes)
        kept = [key for key, text in added if self._argument_keeps(new, key, text)]
        return _settled(new.attributes, old.attributes, kept)

    def of_instruction(self, new: Instruction, old: Attributes) -> Attributes:
        kept = [key for key, _ in _added(new.attributes, old) if self._instruction_keeps(new, key)]
        return _settled(new.attributes, old, kept)

    # The function.

    def _function_keeps(self, key: str, text: str) -> bool:
        target, given = self._target, self._rewrite.source.function.attributes
        if key == "memory":
            return accesses_in(target) <= accesses_allowed(text)
        if key.startswith("amdgpu-"):
            return does_without(target, key)
        if key == "noreturn":
            return not self._returns
        if key in ("willreturn", "mustprogress"):
            is_quiet = "mustprogress" in given and not target.effects.writes
            return "willreturn" in given or is_quiet or self._always_returns()
        if key == "norecurse":
            return self._each_keeps(key, "nocallback")
        return key in _KEPT_IF_CALLEES_DO and self._each_keeps(key, key)

    def _always_returns(self) -> bool:
        return self._loops_end and not any(
            i.opcode == "unmodelled" or may_not_return(self._target, i) for i in self._flow.position
        )

    def _each_keeps(self, key: str, of_a_call: str) -> bool:
        attribute, operations = attribute_named(key), self._target.operations
        assert attribute
        return all(
            i.opcode != "unmodelled"
            and (
                i not in operations
                or attribute.holds("", operations[i].effects)
                or (of_a_call in i.attributes and not i.is_intrinsic)
            )
            for i in self._flow.position
        )

    @cached_property
    def _returns(self) -> list[Instruction]:
        return [it for block in self._flow.order if (it := block.terminator).opcode in ("ret", "unmodelled")]

    # Its arguments.

    def _argument_keeps(self, argument: Argument, key: str, text: str) -> bool:
        if key == "returned":
            return all(it.opcode == "ret" and it.operands == [argument] for it in self._returns)
        if argument.type.kind != "pointer" or "byval" in argument.attributes:
            return False
        uses = list(uses_of(self._target, argument))
        if key in ("nocapture", "captures"):
            return {use.captures for use in uses} <= _captures_allowed(text)
        if key in _FORBIDDEN:
            return not any(use.accesses & _FORBIDDEN[key] for use in uses)
        return key == "initializes" and all(self._initialises(argument, uses, *it) for it in bounds(text))

    def _initialises(self, argument: Argument, uses: list[Use], start: int, stop: int) -> bool:
        """Whether a plain store of each byte comes before each return, and each other access to it."""
        if stop - start > _MOST_INITIALISED:
            return False
        stores = [use for use in uses if self._target.operations.get(use.user) is STORE and not use.captures]
        others = [use for use in uses if use.accesses and use not in stores]
        left = set(range(start, stop))
        for store in stores:
            if written := self._bytes_of(argument, store):
                later = [
                    use.user
                    for use in others
                    if (read := self._bytes_of(argument, use)) is None or set(read) & set(written)
                ]
                if all(self._dominates(store.user, it) for it in (*later, *self._returns)):
                    left -= set(written)
        return not left

    def _bytes_of(self, argument: Argument, use: Use) -> range | None:
        base, offset = base_and_offset(use.pointer)
        operation = self._target.operations.get(use.user)
        kind = use.user.operands[0].type if operation is STORE else use.user.type
        if base is not argument or operation not in (LOAD, STORE) or use.captures or kind.has_padding:
            return None
        return range(offset, offset + sum(leaf.bits for leaf in kind.leaves or ()) // 8)

    def _dominates(self, above: Instruction, below: Instruction) -> bool:
        assert above.block and below.block
        flow = self._flow
        return flow.dominates(above.block, below.block) and flow.position[above] < flow.position[below]

    # Its instructions.

    def _instruction_keeps(self, new: Instruction, key: str) -> bool:
        if key in UNIFORM_MARKS:
            return self._is_uniform(new)
        return key == "!amdgpu.noclobber" and self._is_unclobbered(new)

    @cached_property
    def _prover(self) -> Prover:
        return Prover(Groundwork(self._target, exact=True), self._rewrite.queries)

    def _is_uniform(self, new: Instruction) -> bool:
        prover = self._prover
        proof = prover.by_data_flow(new) or prover.by_bits(new) or prover.by_solver(new)
        if isinstance(proof, Proof):
            self.obligations += proof.obligations
        return isinstance(proof, Proof)

    def _is_unclobbered(self, load: Instruction) -> bool:
        """Whether the kernel writes nothing that a load reads: before it, or in a wave that it waits for."""
        target = self._target
        if not target.function.is_kernel or target.operations.get(load) is not LOAD:
            return False
        syncs = [i for i, row in target.operations.items() if State.ORDER in row.effects.writes]
        points = [load, *(syncs if any(self._may_precede(it, load) for it in syncs) else ())]
        return not any(
            _may_write(target, writer, load) and any(self._may_precede(writer, it) for it in points)
            for writer in self._flow.position
        )

    def _may_precede(self, one: Instruction, other: Instruction) -> bool:
        assert one.block and other.block
        flow = self._flow
        if any(flow.contains(loop, one.block) for loop in flow.enclosing(other.block)):
            return True
        outermost = [loop.header for loop in flow.enclosing(one.block)][-1:] or [one.block]
        return flow.position[one] <= flow.position[other] and flow.leads(outermost[0], other.block)


def _may_write(program: Program, writer: Instruction, load: Instruction) -> bool:
    operation = program.operations.get(writer)
    if operation in (BARRIER, FENCE) or load.operands[0].type.space == CONSTANT:
        return False
    if operation is STORE and have_unrelated_types(writer, load):
        return False
    return any(
        may_alias(place, load.operands[0]) if not isinstance(place, str) else place != "inaccessiblemem"
        for access, place in accesses_of(program, writer)
        if access == "write"
    )


def _captures_allowed(text: str) -> set[str]:
    """For the argument of `captures`, such as `address, ret: address, provenance`."""
    anywhere, _, returned = ({word.strip() for word in part.split(",")} for part in text.partition("ret:"))
    allowed = {""} | anywhere & {"address", "address_is_null"}
    allowed |= {"address_is_null"} if "address" in anywhere else set()
    return allowed | ({"ret"} if {"address", "provenance"} <= returned else set())


def _added(new: Attributes, old: Attributes) -> list[tuple[str, str]]:
    return [(key, text) for key, text in new.items() if old.get(key) != text]


def _settled(new: Attributes, old: Attributes, kept: list[str]) -> Attributes:
    if not kept:
        return new
    return {
        key: old[key] if key in kept else text for key, text in new.items() if key not in kept or key in old
    }
