"""The pages of the manual, and their fenced blocks."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

_FENCED = re.compile(r"^ *(`{3,}|~{3,})(.*)\n((?:.*\n)*?) *\1$", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    page: str
    language: str
    text: str


BLOCKS = [
    Block(page.name, language, textwrap.dedent(text))
    for page in PAGES
    for _, language, text in _FENCED.findall(page.read_text())
]


@dataclass(frozen=True)
class Example:
    """The one block of a page that holds a phrase."""

    page: str
    phrase: str

    @property
    def block(self):
        found = [block for block in BLOCKS if block.page == self.page and self.phrase in block.text]
        assert len(found) == 1, f"{len(found)} blocks of {self.page} hold {self.phrase!r}"
        return found[0]

    @property
    def text(self):
        return self.block.text
