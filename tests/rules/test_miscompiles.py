"""The reproducers of reports/miscompiles.md get the verdicts that it gives them."""

import re
import subprocess

import pytest
from programs import needs
from rules.expectations import RULES, describe

import uniprove

REPORT = RULES.parents[1] / "reports" / "miscompiles.md"
BROKEN = "broken"
VERDICTS = {
    "Miscompiles": "invalid",
    "Faults that one thread shows": "invalid",
    "Broken modules": BROKEN,
    "Folds that are wrong if poison and undef are per lane": "invalid",
    "Folds that rest on the inactive-lane rule": "invalid by the inactive-lane rule",
    "Suspected, but not decided": "unknown",
}
LISTED = [
    (name, VERDICTS[section.partition("\n")[0]])
    for section in REPORT.read_text().split("\n## ")
    for name in re.findall(r"\]\((miscompiles/[\w-]+\.ll)\)", section)
]


def passes_of(path):
    return re.search(r"-passes=(\S+)", path.read_text())[1]


def test_every_reproducer_is_listed():
    assert {REPORT.parent / name for name, _ in LISTED} == set(REPORT.parent.glob("miscompiles/*.ll"))


@needs("opt-22")
@pytest.mark.parametrize(("name", "verdict"), [it for it in LISTED if it[1] != BROKEN])
def test_reproducer(name, verdict):
    path = REPORT.parent / name
    report = uniprove.verify(path, passes=passes_of(path), opt="opt-22")
    assert {describe(result) for result in report.results} == {verdict}


@needs("opt-22")
@pytest.mark.parametrize("name", [name for name, verdict in LISTED if verdict == BROKEN])
def test_a_well_formed_module_is_broken_by_its_pass(name):
    def complaints(passes):
        command = ["opt-22", "-disable-output", f"-passes={passes}", REPORT.parent / name]
        return subprocess.run(command, capture_output=True, text=True, check=False).stderr

    assert complaints("verify") == ""
    assert "Broken module found" in complaints(passes_of(REPORT.parent / name))
