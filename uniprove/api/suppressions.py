"""Comments that accept a site of `lint`. They are read after the cache, which does not see them."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import get_args

from uniprove.errors import Place
from uniprove.frontend.debug_info import line_of
from uniprove.results import KernelResult, LintRule, Site, SiteResult

_COMMENT = re.compile(r"(?://|/\*|;).*?\buniprove:\s*allow\b(?:\s*\(([^)]*)\))?")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


def with_suppressions(kernel: KernelResult, notes: list[str]) -> KernelResult:
    def allows(place: Place, rule: str) -> bool:
        match = _COMMENT.search(_STRING.sub("", place.line_text))
        named = match[1].replace(",", " ").split() if match and match[1] is not None else [rule]
        notes.extend(f"{place}: `{it}` is not a rule" for it in named if it not in get_args(LintRule))
        return bool(match) and rule in named

    def marked(result: SiteResult) -> SiteResult:
        if result.verdict == "proved":
            return result
        site, callers = _as_now(result.site), tuple(map(_reread, result.called_from))
        steps = tuple(replace(step, site=_as_now(step.site)) for step in result.steps)
        allowed = any(allows(place, result.rule) for place in (site.place, site.source, *callers) if place)
        return replace(result, site=site, called_from=callers, steps=steps, allowed=allowed)

    return replace(kernel, sites=tuple(map(marked, kernel.sites)))


def _as_now(site: Site) -> Site:
    return replace(site, source=site.source and _reread(site.source))


def _reread(place: Place) -> Place:
    return replace(place, line_text=line_of(place.file, place.line))
