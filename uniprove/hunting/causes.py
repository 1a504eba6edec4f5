"""Groups what goes wrong by its cause, and chooses which suspects are worth reducing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from uniprove.hunting.folds import Fold
from uniprove.hunting.model import Reduced, Suspect
from uniprove.results import HuntFinding

Kind = Literal["miscompiles", "by_own_rules", "crashes"]

# A reduction costs as much as screening a hundred functions, so they are rationed by the functions tried.
_AT_ONCE = 8
_NEW_AT_FIRST, _FUNCTIONS_FOR_A_NEW_ONE = 24, 40
_FUNCTIONS_FOR_A_VARIANT = 200


@dataclass
class Cause:
    kind: Kind
    members: list[Reduced]  # the first stands for all
    hits: int = 1
    file: str = ""

    def finding(self) -> HuntFinding:
        first, *others = self.members
        fold, variants = first.fold, tuple(other.reproducer for other in others)
        removed, added = tuple(sorted(fold.removed)), tuple(sorted(fold.added))
        return HuntFinding(
            self.file, fold.pass_name, removed, added, fold.failure, self.hits, first.reproducer, variants
        )


@dataclass
class Causes:
    """The order of the calls decides the outcome, so it must not depend on which worker ends first."""

    found: list[Cause] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)  # the suspects that are in no cause, by why
    _waiting: list[Suspect] = field(default_factory=list)
    _new: int = 0
    _variants: int = 0

    def suspect(self, suspects: Iterable[Suspect]) -> None:
        self._waiting += suspects
        self._waiting.sort(key=lambda it: (len(it.rests_on), it.size, it.candidate.number))

    def to_examine(self, functions: int) -> list[Suspect]:
        """The smallest of those that may show something new. Once it is empty, no suspect waits."""
        chosen: list[Suspect] = []
        waiting, self._waiting = self._waiting, []
        for suspect in waiting:
            if cause := self._cause_of(suspect, among_the_same=True):
                cause.hits += 1
            elif len(chosen) == _AT_ONCE or any(it.fold.overlaps(suspect.fold) for it in chosen):
                self._waiting.append(suspect)  # one of those may explain it
            elif cause := self._cause_of(suspect, among_the_same=False):
                if not suspect.rests_on and self._variants < functions // _FUNCTIONS_FOR_A_VARIANT:
                    self._variants += 1
                    chosen.append(suspect)
                else:
                    cause.hits += 1
            elif self._new < _NEW_AT_FIRST + functions // _FUNCTIONS_FOR_A_NEW_ONE:
                self._new += 1
                chosen.append(suspect)
            else:
                self.dropped["there were too many to reduce"] += 1
        return chosen

    def add(self, examined: Reduced | str) -> Cause | None:
        """Its cause, if that is new."""
        if isinstance(examined, str):
            self.dropped[examined] += 1
            return None
        fold, kind = examined.fold, _kind(examined.fold, bool(examined.reproducer.rests_on))
        for cause in self._within(kind):
            if any(member.fold.is_akin_to(fold) for member in cause.members):
                cause.hits += 1
                is_known = any(_is_within(member.fold, fold) for member in cause.members)
                if cause.kind == kind and not is_known:
                    cause.members.append(examined)
                return None
        self.found.append(Cause(kind, [examined]))
        return self.found[-1]

    def _cause_of(self, suspect: Suspect, *, among_the_same: bool) -> Cause | None:
        """One whose change it has too and, with `among_the_same`, also the operations around that."""
        explains = _is_within if among_the_same else Fold.is_part_of
        causes = self._within(_kind(suspect.fold, bool(suspect.rests_on)))
        return next((it for it in causes if any(explains(m.fold, suspect.fold) for m in it.members)), None)

    def _within(self, kind: Kind) -> list[Cause]:
        """A fold that is wrong outright is not listed again for being wrong by a rule."""
        return [
            it for it in self.found if it.kind == kind or (it.kind, kind) == ("miscompiles", "by_own_rules")
        ]


def _kind(fold: Fold, rests_on_a_rule: bool) -> Kind:
    return "crashes" if fold.failure else "by_own_rules" if rests_on_a_rule else "miscompiles"


def _is_within(reduced: Fold, other: Fold) -> bool:
    return reduced.is_part_of(other) and reduced.among <= other.among
