"""Checks the verdicts that an .ll file states about itself.

`; EXPECT: uniform` ends the line that defines a value, and `safe` or `unsafe` that of a readfirstlane. On a
line of its own, it is about the rewrite whose source comes next. `not uniform` accepts any other verdict.
"""

import re
from pathlib import Path

import uniprove

RULES = Path(__file__).parent
SPECS = RULES.parents[1] / "specs" / "rewrites"


def stated(text):
    """Maps `@function %value`, or a rewrite's `@source`, to the verdict that is expected."""
    found, function = {}, None
    pattern = r"^(?:; EXPECT: (.+)\n)?define [^@\n]*(@[\w.]+)|^ +(%[\w.]+) = .*; EXPECT: (.+)"
    for of_rewrite, name, value, of_value in re.findall(pattern, text, re.MULTILINE):
        function = name or function
        if of_rewrite or of_value:
            found[f"{function} {value}".strip()] = of_rewrite or of_value
    assert 0 < len(found) == text.count("EXPECT"), "an expectation is misplaced"
    return found


def describe(rewrite):
    by_rule = rewrite.verdict == "invalid" and rewrite.reads_inactive_lane
    return "invalid by the inactive-lane rule" if by_rule else rewrite.verdict


def surprises(text, facts=None):
    """Each expectation that uniprove does not meet."""
    expected, source = stated(text), uniprove.Source("rule.ll", text)
    command = uniprove.verify if "@src" in text else uniprove.analyze
    report = command(source, facts=facts or uniprove.Facts())
    assert [error.cause for error in report.errors] == []
    found = {}
    for result in report.results:
        if command is uniprove.verify:
            found[f"@{result.name}"] = describe(result), result.reason
            continue
        assert not result.failure
        found.update({f"@{result.name} {v.name}": (v.verdict, v.reason) for v in result.values})
        for read in result.lane_reads:
            if expected.get(key := f"@{result.name} {read.site.name}", "").endswith("safe"):
                found[key] = read.verdict, read.reason
    return [
        f"{key}: expected {verdict}, found {' '.join(found[key]).strip()}"
        for key, verdict in expected.items()
        if not _meets(found[key][0], verdict)
    ]


def machine_surprises(path):
    """The same for rewrites of machine IR, each of which has `# EXPECT:` above it."""
    expected, report = re.findall(r"^# EXPECT: (.+)", path.read_text(), re.MULTILINE), uniprove.verify(path)
    assert [error.cause for error in report.errors] == []
    return [
        f"{result.name}: expected {verdict}, found {result.verdict} {result.reason}"
        for result, verdict in zip(report.results, expected, strict=True)
        if not _meets(result.verdict, verdict)
    ]


def _meets(found, expected):
    if expected.startswith("not "):
        assert expected in ("not uniform", "not divergent", "not safe", "not valid", "not invalid")
        return found.split()[0] != expected.removeprefix("not ")
    return found == expected
