"""Host code whose launches are known only in part proves nothing, but can put a violation in doubt."""

from __future__ import annotations

from dataclasses import replace

from uniprove.frontend.facts import UserFacts
from uniprove.ir.model import Function
from uniprove.results import KernelResult, SiteResult

_NOT_CONFIRMED = (
    "some launch violates it, but none that the host code is seen to make has, and there may be others"
)


def taking_glimpses(user: UserFacts, function: Function) -> UserFacts | None:
    """As if the launches that were found were all."""
    kernel = next((it for it in user.host if it.name == function.name and it.glimpsed), None)
    if kernel is None:
        return None
    # A helper may launch in several ways, of which only `<<<...>>>` shows the arguments.
    told = {it.place for it in kernel.glimpsed if it.arguments}
    launches = tuple(it for it in kernel.glimpsed if it.arguments or it.place not in told)
    return replace(user, host=(replace(kernel, launches=launches, refusal=""),))


def confirmed(result: KernelResult, glimpsed: KernelResult) -> KernelResult:
    """Keeps the violations that the launches in sight show too."""

    def judged(site: SiteResult, seen: SiteResult) -> SiteResult:
        if not site.level:
            return site
        if seen.level:
            return seen
        return SiteResult(
            site.site, site.rule, "unknown", reason=_NOT_CONFIRMED, called_from=site.called_from
        )

    return replace(result, sites=tuple(map(judged, result.sites, glimpsed.sites)))
