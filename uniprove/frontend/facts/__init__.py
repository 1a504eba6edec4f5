"""What is known about a function's launches: from the IR, from the user, and from its callers."""

from uniprove.frontend.facts.launches import launch_for
from uniprove.frontend.facts.user import FactUses, UserFacts, check_facts_apply, fact_uses, gather_facts

__all__ = ["FactUses", "UserFacts", "check_facts_apply", "fact_uses", "gather_facts", "launch_for"]
