"""What a pass does to a function, told by the operations that it changes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from uniprove.frontend.pairs import Pair
from uniprove.ir.graph import closure
from uniprove.ir.model import Constant, Function, Instruction, is_local, name_of
from uniprove.semantics.table import row_of, stem_of

Names = frozenset[str]


@dataclass(frozen=True)
class Fold:
    """For a crash, nothing is removed or added."""

    pass_name: str
    among: Names  # all the operations of the source
    removed: Names = frozenset()
    added: Names = frozenset()
    failure: str = ""

    def is_part_of(self, other: Fold) -> bool:
        """Whether the other, which may be a whole function's, makes this change too."""
        return self._is_by_pass_of(other) and self.removed <= other.removed and self.added <= other.added

    def is_akin_to(self, other: Fold) -> bool:
        """For two that are reduced. A pass may change more on its way to the fault, or after it."""
        sides = (self.removed, other.removed), (self.added, other.added)
        removed_alike, added_alike = (_calls(ours) == _calls(theirs) for ours, theirs in sides)
        if _calls(self.removed) and removed_alike and added_alike:
            return True  # in whichever pass: many share one constant folder, or one analysis
        if not self._is_by_pass_of(other):
            return False
        if self.added == other.added and (self.added or self.removed == other.removed):
            return True
        is_nested = any(ours and theirs and (ours <= theirs or theirs <= ours) for ours, theirs in sides)
        return is_nested and removed_alike

    def overlaps(self, other: Fold) -> bool:
        """For two that are not reduced: whether they might have one cause."""
        is_alike = _calls(self.removed & other.removed) or self.added & other.added or self.is_part_of(other)
        return self._is_by_pass_of(other) and bool(is_alike)

    def _is_by_pass_of(self, other: Fold) -> bool:
        return (self.pass_name, self.failure) == (other.pass_name, other.failure)


def operations_in(function: Function) -> Names:
    return frozenset(map(_operation, function.instructions()))


def essential_fold(pass_name: str, pair: Pair) -> Fold:
    """By the coarsest view in which the two sides differ."""
    folds = (_fold(pass_name, pair, view) for view in (_kind, _place, _everything))
    return next(
        (fold for fold in folds if fold.removed or fold.added), Fold(pass_name, operations_in(pair.source))
    )


def whole_fold(pass_name: str, pair: Pair) -> Fold:
    """With each operation that changes in any way."""
    return _fold(pass_name, pair, _everything)


def rows_folded(pair: Pair) -> Names:
    """Those that lose a call on computed values. A pass can do that to constants with little thought."""
    old, new = (
        Counter(_operation(i) for i in _live(f) if i.is_intrinsic and any(map(is_local, i.operands)))
        for f in (pair.source, pair.target)
    )
    return frozenset(old - new)


def _fold(pass_name: str, pair: Pair, view: Callable[[Instruction], object]) -> Fold:
    old, new = (Counter((_operation(i), view(i)) for i in _live(f)) for f in (pair.source, pair.target))
    removed, added = (frozenset(name for name, _ in change) for change in (old - new, new - old))
    return Fold(pass_name, operations_in(pair.source), removed, added)


def _live(function: Function) -> list[Instruction]:
    """A pass may leave what it has replaced for the next one to delete."""
    roots = (i for i in function.instructions() if not i.name or row_of(i).effects.is_ordered)
    return list(closure(roots, lambda i: (it for it in i.operands if isinstance(it, Instruction))))


def _operation(instruction: Instruction) -> str:
    return stem_of(instruction.callee) if instruction.is_intrinsic else instruction.opcode


def _calls(names: Names) -> Names:
    return frozenset(name for name in names if name.startswith("llvm."))


def _kind(instruction: Instruction) -> object:
    return instruction.predicate, instruction.flags, instruction.type.text


def _place(instruction: Instruction) -> object:
    return _kind(instruction), instruction.block and instruction.block.name


def _everything(instruction: Instruction) -> object:
    operands = (v.elements if isinstance(v, Constant) else name_of(v) for v in instruction.operands)
    targets = (block.name for block in instruction.blocks)
    return _place(instruction), *operands, *targets, frozenset(instruction.attributes.items())
