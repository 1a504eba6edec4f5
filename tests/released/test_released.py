"""Programs written against a release keep working, and the files that it stored still open."""

from released.surface import PINNED, STORED, surface

import uniprove


def test_nothing_public_is_gone_or_moved():
    assert sorted(set(PINNED.read_text().splitlines()) - surface()) == []


def test_no_new_parameter_is_required():
    pinned = PINNED.read_text().splitlines()
    released = {line.partition("(")[0] for line in pinned}
    added = surface().difference(pinned)
    assert [line for line in added if line.endswith("required") and line.partition("(")[0] in released] == []


def test_a_stored_spec_gives_its_verdicts():
    report = uniprove.prove(STORED / "rows.yaml")
    assert [result.verdict for result in report.results] == ["uniform", "divergent"]


def test_a_stored_launch_file_gives_its_facts():
    facts = uniprove.Facts(launch_file=str(STORED / "launch.yaml"))
    [kernel] = uniprove.analyze(STORED / "rows.ll", facts=facts).results
    assert [root.site.name for root in kernel.roots] == ["%wave"]


def test_stored_certificates_are_confirmed():
    report = uniprove.check(STORED / "proofs")
    assert [result.verdict for result in report.results] == ["confirmed"] * 3
