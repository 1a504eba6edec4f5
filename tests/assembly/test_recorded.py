"""Each statement of PTX gives the bits that a GPU gave."""

import re

import numpy as np
import pytest
from assembly.ptx_cases import CASES, RECORDED, WARPS, WIDTHS
from assembly.statements import NVPTX, program_of

from uniprove.interpreter.runs import Run
from uniprove.interpreter.samples import Sample


def as_function(case):
    result, *types = (f"i{WIDTHS[code]}" for code in case.codes)
    inputs = ", ".join(f"{type_} %a{n}" for n, type_ in enumerate(types))
    text = re.sub(r"%(?=\d)", "$", case.text)
    return f"""{NVPTX}
    define {result} @f({inputs}) convergent "target-cpu"="sm_90" {{
      %r = call {result} asm sideeffect "{text}", "={",".join(case.codes)}"({inputs}) convergent
      ret {result} %r
    }}"""


def interpreted(case):
    """By warp and lane. No result may be poison, and just those that are not specified are in doubt."""
    samples = [Sample(32, (32, 1, 1), own) for own in case.inputs.swapaxes(0, 1)]
    run = Run(program_of(as_function(case)), samples)
    assert run.finished.all()
    [(word, poison)] = run.returned
    assert (case.specified != (False if word.doubt is None else word.doubt)).all()
    assert not (poison and np.any(poison.data))
    return np.broadcast_to(word.data, (WARPS, 32))


def recorded():
    return dict(line.split(" ", 1)[::-1] for line in RECORDED.read_text().splitlines()[1:])


def test_each_case_has_a_record_of_its_own():
    assert list(recorded()) == [case.text for case in CASES]


def _mnemonics(case):
    return "+".join(dict.fromkeys(re.findall(r"(?<![%\w])[a-z]\w*\.[\w.]+", case.text)))


@pytest.mark.parametrize("case", CASES, ids=_mnemonics)
def test_a_statement_gives_what_the_gpu_gave(case):
    assert case.digest(interpreted(case)) == recorded()[case.text], case.text
