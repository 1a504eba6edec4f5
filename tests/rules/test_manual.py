"""The examples of docs/verify.md get the verdicts that it claims."""

import re
import shutil
import textwrap

import pytest
from rules.expectations import RULES

import uniprove

PAGE = (RULES.parents[1] / "docs" / "verify.md").read_text()
FOLD, LIT_TEST = map(textwrap.dedent, re.findall(r"```llvm\n(.*?)```", PAGE, re.DOTALL))


def verdicts(text, **options):
    return {r.name: r.verdict for r in uniprove.verify(uniprove.Source("test.ll", text), **options).results}


def test_the_fold_needs_a_uniform_addend():
    assert verdicts(FOLD) == {"src": "invalid"}
    assert verdicts(FOLD.replace("noundef %w", "inreg noundef %w")) == {"src": "valid"}


@pytest.mark.skipif(not shutil.which("opt-22"), reason="older versions lack the fold")
def test_only_the_first_function_of_the_lit_test_folds():
    assert verdicts(LIT_TEST, passes="instcombine", opt="opt-22") == {"uniform_addend": "valid"}
