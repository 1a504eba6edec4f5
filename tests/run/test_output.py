import io
import os
import stat
from pathlib import Path

import pytest

from uniprove import InputError
from uniprove.output import write_file
from uniprove.run import progress


def test_a_file_keeps_its_mode_its_links_and_the_given_line_endings(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    write_file(link, "a\r\nb\n")
    assert link.is_symlink()
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (b"a\r\nb\n", 0o600)


@pytest.mark.parametrize(
    ("fault", "raised"), [(OSError(28, "No space"), InputError), (KeyboardInterrupt, KeyboardInterrupt)]
)
def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path, monkeypatch, fault, raised):
    def write_half(path, data):
        path.write_text("ne")
        raise fault

    (tmp_path / "file").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(raised):
        write_file(tmp_path / "file", "new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_file(tmp_path / "pipe", "text")
        assert reader.read() == "text"


@pytest.mark.parametrize("terminal", [True, False])
def test_the_progress_bar_is_for_terminals(monkeypatch, terminal):
    stderr = io.StringIO()
    stderr.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", stderr)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    with progress.progress_bar(2, wanted=True) as advance:
        advance(0.5)
    assert ("of 2 inputs" in stderr.getvalue()) == terminal
