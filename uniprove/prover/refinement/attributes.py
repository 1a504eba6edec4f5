"""What the attributes of two sides ask of a proof. One that only the target has is an obligation."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest

from uniprove.ir.flow import Loop
from uniprove.ir.model import NO_ATTRIBUTES, Attributes, Instruction
from uniprove.prover.refinement.promises import Promises
from uniprove.prover.refinement.rewrite import Rewrite, Undecided
from uniprove.prover.undef_in_memory import used_allocas
from uniprove.semantics.attributes import MUST_PROGRESS, UNIFORM_MARKS, Kind, attribute_named, loop_promises
from uniprove.semantics.effects import Effects, State
from uniprove.semantics.program import Program
from uniprove.semantics.table import is_understood

# The kinds that terms show, and so the solver checks, for code that is run.
IN_TERMS = Kind.VALUE, Kind.ACCURACY
IN_TERMS_OF_AN_ACCESS = *IN_TERMS, Kind.ACCESS


def unmet(
    new: Attributes, old: Attributes, effects: Effects | None, excused: Container[Kind]
) -> Iterator[str]:
    """Why `new` may not stand for `old`, on code with these effects. With none, no promise holds."""
    for key in sorted(new.keys() | old.keys()) if new is not old and new != old else ():
        text, attribute = new.get(key), attribute_named(key)
        if text == old.get(key) or (attribute and attribute.kind in (Kind.HINT, Kind.LAUNCH)):
            continue
        if attribute is None:
            yield f"the two sides differ in {key}, which is not understood"
        elif attribute.kind in excused and not (key == "align" and "byval" in new):
            continue
        elif attribute.kind is Kind.IDENTITY or (key == "align" and "byval" in new):
            yield f"the two sides differ in {key}"
        elif attribute.kind is Kind.PERMISSION:
            if text is None and not (effects and attribute.holds("", effects)):
                yield f"only the target states that it is not {key}"
        elif (
            text is not None
            and not (effects and attribute.holds(text, effects))
            and not _is_weaker(key, text, old)
        ):
            yield "only the target states " + (f"{key}({text})" if text and key[0] != "!" else key)


def _is_weaker(key: str, text: str, old: Attributes) -> bool:
    return key == "align" and text.isdecimal() and int(text) <= int(old.get(key, "1"))


def require_none(unmet: Iterator[str]) -> None:
    if reason := next(unmet, None):
        raise Undecided(reason)


class Obligations:
    """`loops_end` says that each loop of the target is shown to."""

    def __init__(self, rewrite: Rewrite, *, loops_end: bool) -> None:
        self._source, self._target, self._loops_end = rewrite.source, rewrite.target, loops_end
        self.promises = Promises(rewrite, loops_end=loops_end)

    def of_heading(self) -> Iterator[str]:
        """All but what it says of the values of arguments and of the result, which segments check."""
        old, new = self._source.function, self._target.function
        if new.convention != old.convention:
            yield "the two sides have different calling conventions"
        yield from unmet(self.promises.of_function(), old.attributes, self._effects, ())
        yield from unmet(new.return_attributes, old.return_attributes, None, IN_TERMS)
        for after, before in zip(new.arguments, old.arguments, strict=True):
            stated = self.promises.of_argument(after, before)
            yield from (f"{it} on {after.name}" for it in unmet(stated, before.attributes, None, IN_TERMS))
        ours, theirs = _not_understood(self._source), _not_understood(self._target)
        for key, _ in (ours - theirs) + (theirs - ours):
            yield f"the two sides differ in {key}, which is not understood"

    def adds_to_arguments(self) -> bool:
        pairs = zip(self._target.function.arguments, self._source.function.arguments, strict=True)
        return any(any(unmet(new.attributes, old.attributes, None, ())) for new, old in pairs)

    def adds_to_result(self) -> bool:
        return any(
            unmet(self._target.function.return_attributes, self._source.function.return_attributes, None, ())
        )

    def of_instruction(
        self, new: Instruction, old: Instruction | None, excused: Container[Kind] = ()
    ) -> Iterator[str]:
        # The source's row, where there is one: the target's may be what its own attributes claim.
        operation = self._source.operations.get(old) if old else self._target.operations.get(new)
        # An inlined call's body, and a branch's loop, are somewhere in the function.
        effects = self._effects if operation is None or new.opcode == "copy" else operation.effects
        before = old.attributes if old else NO_ATTRIBUTES
        after = dict(self.promises.of_instruction(new, before))
        if after != before:
            is_computed = new.is_intrinsic and operation and operation.effects.pure
            inherent = {key for key, text in new.declared.items() if after.get(key) == text}
            inherent |= (
                {"convergent"} if new.is_intrinsic and operation and is_understood(operation) else set()
            )
            inherent |= set() if self._has_stack and not is_computed else {"tail"}
            inherent |= {"fastcc"} if is_computed else set()  # no call is made
            after, before = ({k: v for k, v in it.items() if k not in inherent} for it in (after, before))
        if new.opcode == "copy":  # nothing is passed any more
            excused = [kind for kind in Kind if kind in excused or kind is Kind.IDENTITY]
        if new.opcode == "alloca":  # its alignment is a guarantee, where an access's is a demand
            after.pop("align", None)
            if old and new.alignment < old.alignment:
                yield f"only the target states that {new.name} may be less aligned"
        yield from unmet(after, before, effects, excused)
        for pair in zip_longest(
            new.operand_attributes, old.operand_attributes if old else (), fillvalue=NO_ATTRIBUTES
        ):
            yield from unmet(*pair, None, excused)

    def of_branch(self, new: Instruction, old: Instruction | None) -> Iterator[str]:
        """`old` parts the same lanes in the same way. What a branch says of its loop is for `of_loop`."""
        marks = {key: text for key, text in old.attributes.items() if key in UNIFORM_MARKS} if old else {}
        stated = {k: v for k, v in self.promises.of_instruction(new, marks).items() if k != "!llvm.loop"}
        return unmet(stated, marks, self._effects, ())

    def of_loop(self, new: Loop, old: Loop) -> Iterator[str]:
        """LLVM takes a loop's properties from its latches, if they all agree."""
        ours, theirs = (
            {it.terminator.attributes.get("!llvm.loop", "") for it in loop.latches} for loop in (old, new)
        )
        if ours == theirs:
            return
        kept = loop_promises(ours.pop()) if len(ours) == 1 else set()
        kept |= {MUST_PROGRESS} if "mustprogress" in self._source.function.attributes else set()
        for promise in sorted({it for text in theirs for it in loop_promises(text)} - kept):
            yield f"only the target states {promise} of the loop at %{new.header.name}"

    @cached_property
    def _effects(self) -> Effects:
        effects, operations = self._target.effects, self._target.operations

        def widened(state: State) -> State:
            return state | State.WORLD if State.MEMORY in state else state  # its pointers come from anywhere

        return replace(
            effects,
            reads=widened(effects.reads),
            writes=widened(effects.writes),
            may_be_undefined=True,
            may_not_return=effects.may_not_return or not self._loops_end,
            may_unwind=any(
                "nounwind" not in i.attributes
                for i in self._target.flow.position
                if i.opcode == "unmodelled" or (i in operations and operations[i].effects.may_unwind)
            ),
        )

    @cached_property
    def _has_stack(self) -> bool:
        copied = any("byval" in argument.attributes for argument in self._target.function.arguments)
        return copied or any(used_allocas(self._target))


def _not_understood(program: Program) -> Counter[tuple[str, str]]:
    return Counter(
        (key, text)
        for instruction in program.flow.position
        for attributes in (instruction.attributes, *instruction.operand_attributes)
        for key, text in attributes.items()
        if attribute_named(key) is None and key not in instruction.declared
    )
