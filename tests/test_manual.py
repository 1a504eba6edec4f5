"""Each `console` example in the README and the manual runs, and prints the lines that it shows."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"```console\n\$ uniprove ([^\n]*examples/[^\n]*)\n(.*?)```", re.S)


@pytest.mark.parametrize(
    ("command", "shown"), [e for page in PAGES for e in EXAMPLE.findall(page.read_text())]
)
def test_an_example_prints_what_it_shows(command, shown):
    if ".hip" in command and not shutil.which("clang-22"):
        pytest.skip("needs clang-22")
    words = [sys.executable, "-m", "uniprove", *shlex.split(command)]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, check=False)
    assert set(shown.splitlines()) <= set((done.stdout + done.stderr).splitlines())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
