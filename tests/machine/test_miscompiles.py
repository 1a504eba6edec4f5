"""Reproducers of reports/miscompiles.md, compiled before and after their pass and then run."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from programs import needs

from machine import GFX90A, PROGRAMS, Launch, compile_module, run_block

pytestmark = needs(*PROGRAMS)

REPRODUCERS = Path(__file__).parents[2] / "reports" / "miscompiles"


def before_and_after(name):
    text = (REPRODUCERS / f"{name}.ll").read_text()
    command = ["opt-22", "-S", re.search(r"-passes=\S+", text)[0]]
    return text, subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(("name", "threads", "right", "wrong"), [("fcmp-of-denormal", 3, [0], [0b111])])
def test_the_pass_changes_what_is_stored(name, threads, right, wrong):
    def stored(text):
        out = np.full(len(right), 99, np.uint64)
        return run_block(compile_module(text, GFX90A)["k"], [out], Launch((threads, 1, 1)))[0].tolist()

    assert list(map(stored, before_and_after(name))) == [right, wrong]
