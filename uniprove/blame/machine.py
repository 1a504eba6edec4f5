"""The first of several machine passes whose output is shown not to refine its input."""

from __future__ import annotations

from dataclasses import replace

from uniprove.decide.rewrites import verify_pair
from uniprove.errors import InputError, Source
from uniprove.frontend.facts import UserFacts
from uniprove.frontend.mir.llc import MachinePasses
from uniprove.frontend.mir.reader import read_mir
from uniprove.options import Effort
from uniprove.transforms.lift.pairs import MachinePair


def first_machine_pass_at_fault(
    written: Source, whole: MachinePair, passes: MachinePasses, user: UserFacts, effort: Effort
) -> str:
    """`whole` is what all of them do, and is invalid. Empty if no one step is."""
    if len(passes.passes) == 1:
        return passes.passes[0]
    step = whole
    for count, name in enumerate(passes.passes, 1):
        try:
            after = read_mir(passes.first(count).apply(written))
            step = replace(step, target_module=after, target=after.functions[whole.source.name])
            if (
                step.is_changed
                and verify_pair(step.lifted(user), user, effort, passes=name).verdict == "invalid"
            ):
                return name
        except InputError:
            break
        step = replace(step, source_module=after, source=step.target)
    return ""
