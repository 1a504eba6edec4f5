import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from uniprove.cli import main


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Runs a command line in an empty folder, with no workers unless it asks for them."""
    monkeypatch.chdir(tmp_path)

    def run(command, *words):
        return Done(main([command, "--jobs", "0", *words]), *capfd.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = Path(tmp_path, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return name

    return write
