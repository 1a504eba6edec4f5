"""Reads the `RUN:` lines of an LLVM test, and finds what they ask of `opt`. No line is ever run."""

from uniprove.frontend.lit.commands import OptRun, opt_runs
from uniprove.frontend.lit.script import Skipped

__all__ = ["OptRun", "Skipped", "opt_runs"]
