"""The reproducers of reports/miscompiles.md get the verdicts that it gives them."""

import re

import pytest
from programs import needs
from rules.expectations import RULES, describe

import uniprove

REPORT = RULES.parents[1] / "reports" / "miscompiles.md"
VERDICTS = {
    "Miscompiles": "invalid",
    "Folds that are wrong if poison and undef are per lane": "invalid",
    "Folds that rest on the inactive-lane rule": "invalid by the inactive-lane rule",
    "Suspected, but not decided": "unknown",
}
LISTED = [
    (name, VERDICTS[section.partition("\n")[0]])
    for section in REPORT.read_text().split("\n## ")
    for name in re.findall(r"\]\((miscompiles/[\w-]+\.ll)\)", section)
]


def test_every_reproducer_is_listed():
    assert {REPORT.parent / name for name, _ in LISTED} == set(REPORT.parent.glob("miscompiles/*.ll"))


@needs("opt-22")
@pytest.mark.parametrize(("name", "verdict"), LISTED)
def test_reproducer(name, verdict):
    path = REPORT.parent / name
    report = uniprove.verify(path, passes=re.search(r"-passes=(\S+)", path.read_text())[1], opt="opt-22")
    assert {describe(result) for result in report.results} == {verdict}
