"""The user's launch facts, across all the modules of a run."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace

from uniprove.api.inputs import Content, read
from uniprove.frontend.facts import UserFacts, check_facts_apply, fact_uses
from uniprove.frontend.facts.user import Condition, Promise
from uniprove.ir.model import Module
from uniprove.options import Facts
from uniprove.run.task import Remarks


def launch_file(facts: Facts) -> list[Content]:
    """As an input of a certificate."""
    return [read(facts.launch_file)] if facts.launch_file and os.path.isfile(facts.launch_file) else []


def remarks_on_facts(module: Module, user: UserFacts) -> Remarks:
    """Which of the user's facts apply to a module, each by its position."""
    uses = fact_uses(module, user)
    return {position: uses[fact] for position, fact in enumerate(_facts(user)) if fact in uses}


def refuse_unused_facts(user: UserFacts, remarks: Iterable[Remarks]) -> None:
    """Only the whole run shows that a fact applies to nothing."""
    facts = _facts(user)
    check_facts_apply(user, ({facts[position]: use for position, use in uses.items()} for uses in remarks))


def _facts(user: UserFacts) -> list[Promise | Condition]:
    exact = (replace(promise, is_exact=True) for promise in user.promises)
    conditions = (condition for promise in user.promises for condition in promise.conditions)
    return [*user.promises, *exact, *conditions]
