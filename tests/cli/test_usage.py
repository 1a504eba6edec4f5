import subprocess
import sys

import pytest

import uniprove
from uniprove.cli import main

COMMANDS = ["prove", "analyze", "lint", "verify", "check"]


def exits_with(*words):
    with pytest.raises(SystemExit) as stop:
        main(words)
    return stop.value.code


@pytest.mark.parametrize("command", [*COMMANDS, "hunt"])
def test_each_command_has_help_with_examples(command, capsys):
    assert exits_with(command, "--help") == 0
    assert f"  uniprove {command} " in capsys.readouterr().out.partition("examples:")[2]


def test_version(capsys):
    assert exits_with("--version") == 0
    assert capsys.readouterr().out.startswith("uniprove 0.")


@pytest.mark.parametrize(
    "words",
    [
        "",
        "disprove a",
        "prove",
        "prove a --format xml",
        "prove a --timeout 0",
        "prove a --budget nan",
        "prove a --jobs -1",
        "analyze a --wave 16",
        "hunt",
        "hunt --passes sink --count many",
    ],
)
def test_bad_usage(words, capsys):
    assert exits_with(*words.split()) == 2
    assert "error: " in capsys.readouterr().err


@pytest.mark.parametrize("words", [["--help"], *([command, "missing"] for command in (*COMMANDS, "patch"))])
def test_help_and_errors_load_no_heavy_library(words):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "uniprove", *words], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"z3", "numpy", "sympy", "llvmlite", "distributed", "cvc5", "tqdm"}


def test_every_exported_name_exists():
    assert all(getattr(uniprove, name).__name__ == name for name in uniprove.__all__)
    assert set(uniprove.__all__) <= set(dir(uniprove))
    assert not hasattr(uniprove, "disprove")


def test_a_lone_string_is_one_condition():
    assert uniprove.Facts(assume="n > 0").assume == ("n > 0",)


@pytest.mark.parametrize("command", ["analyze", "patch", "verify"])
def test_a_lone_string_is_one_clang_flag(command, tmp_path, monkeypatch):
    def show_flags(path, compiler):
        raise uniprove.InputError(repr(compiler.flags))

    monkeypatch.setattr("uniprove.api.modules.compile_source", show_flags)
    (tmp_path / "k.hip").touch()
    [error] = getattr(uniprove, command)(tmp_path / "k.hip", clang_flags="-DN=1").errors
    assert error.cause == "('-DN=1',)"
