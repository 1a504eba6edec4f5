"""A second opinion on uniprove: a lane-by-lane evaluator, and generators of programs to run on it.

Nothing here imports uniprove, so that one misreading of LLVM or of the hardware cannot be on both sides.

    kernel = random_kernel(seed)
    function = parse(kernel.text)["k"]
    for wave, arguments in kernel.launches(random.Random(seed), 8):
        before, after = run(function, wave, arguments), run(changed, wave, arguments)
        assert not violation(before, after)
"""

from oracle.evaluator import run
from oracle.kernels import Kernel, random_kernel
from oracle.runs import Run, violation
from oracle.text import Function, parse
from oracle.waves import Wave

__all__ = ["Function", "Kernel", "Run", "Wave", "parse", "random_kernel", "run", "violation"]
