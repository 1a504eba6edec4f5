"""For a pipeline that gets a function wrong: the first pass at fault, and a small file that shows it.

Nothing here is trusted. Each finding is a counterexample that the interpreter has run.
"""

from uniprove.blame.culprit import Culprit, first_at_fault
from uniprove.blame.investigation import verify_and_blame
from uniprove.blame.judge import Judge
from uniprove.blame.pair_file import pair_file
from uniprove.blame.reducer import reduce
from uniprove.blame.subject import Subject

__all__ = ["Culprit", "Judge", "Subject", "first_at_fault", "pair_file", "reduce", "verify_and_blame"]
