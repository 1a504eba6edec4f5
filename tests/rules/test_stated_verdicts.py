"""Every file of rules gets the verdicts that it states."""

import subprocess

import pytest
from programs import needs
from rules.expectations import RULES, SPECS, machine_surprises, surprises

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


MACHINE_RULES = [*sorted(RULES.glob("*/*.mir")), *sorted(SPECS.glob("*.mir"))]


@pytest.mark.parametrize("path", MACHINE_RULES, ids=lambda path: path.stem)
def test_verdicts_in_machine_ir_are_as_stated(path):
    assert machine_surprises(path) == []


@needs("llc-22")
@pytest.mark.parametrize("path", MACHINE_RULES, ids=lambda path: path.stem)
def test_llc_accepts_the_machine_ir(path):
    options = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-run-pass=none", "-verify-machineinstrs"]
    subprocess.run(["llc-22", *options, "-o", "-", path], check=True, stdout=subprocess.DEVNULL)
