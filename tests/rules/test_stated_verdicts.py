"""Every file of rules gets the verdicts that it states."""

import pytest
from rules.expectations import RULES, SPECS, surprises

import uniprove

REWRITES = sorted(SPECS.glob("*.ll"))


@pytest.mark.parametrize(
    "path", [*sorted(RULES.glob("*/*.ll")), *REWRITES], ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_verdicts_are_as_stated(path):
    assert surprises(path.read_text()) == []


@pytest.mark.parametrize("path", REWRITES, ids=lambda path: path.stem)
def test_every_function_refines_itself(path):
    report = uniprove.verify(path, path)
    assert len(report.results) == 2 * path.read_text().count("EXPECT")
    assert [(result.name, result.reason) for result in report.results if result.verdict != "valid"] == []
