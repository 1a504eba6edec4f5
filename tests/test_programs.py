import re
from pathlib import Path

import pytest
from programs import PACKAGES, installed, needs


def test_ci_installs_the_package_of_each_program():
    script = (Path(__file__).parents[1] / ".ci" / "run").read_text()
    [named] = re.findall(r"^for package in (.*); do$", script, re.MULTILINE)
    assert set(PACKAGES.values()) <= set(named.split())


def test_a_missing_program_skips_and_names_its_package(tmp_path, monkeypatch):
    (tmp_path / "git").touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert needs("git").args == (False,)
    assert installed("git") == str(tmp_path / "git")
    mark = needs("git", "llc-22", "opt-22")
    assert (mark.args, mark.kwargs) == ((True,), {"reason": "needs llc-22, opt-22: apt install llvm-22"})
    with pytest.raises(pytest.skip.Exception, match="apt install clang-tools-22"):
        installed("clang-offload-bundler-22")


def test_a_program_with_no_package_is_an_error_even_if_it_is_installed():
    with pytest.raises(KeyError):
        needs("sh")
