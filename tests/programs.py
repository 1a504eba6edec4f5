"""The programs that tests run, themselves or through clang, and the Debian package that has each."""

import shutil

import pytest

PACKAGES = {
    "FileCheck-22": "llvm-22-tools",
    "clang++-22": "clang-22",
    "clang-22": "clang-22",
    "clang-offload-bundler-22": "clang-tools-22",
    "g++": "g++",
    "git": "git",
    "ld": "binutils",
    "ld.lld-22": "lld-22",
    "llc-22": "llvm-22",
    "llvm-objdump-22": "llvm-22",
    "opt-22": "llvm-22",
}


def _advice(programs):
    """What to install for these programs, or nothing if all are on PATH."""
    packages = {program: PACKAGES[program] for program in programs}  # an unlisted one fails everywhere
    missing = [program for program in programs if not shutil.which(program)]
    install = " ".join(dict.fromkeys(packages[program] for program in missing))
    return f"needs {', '.join(missing)}: apt install {install}" if missing else ""


def needs(*programs):
    """A mark that skips a test unless these programs are installed."""
    advice = _advice(programs)
    return pytest.mark.skipif(bool(advice), reason=advice)


def installed(program):
    """A program's path. If it is missing, the running test is skipped."""
    if advice := _advice([program]):
        pytest.skip(advice)
    return shutil.which(program)
