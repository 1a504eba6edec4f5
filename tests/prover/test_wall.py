"""Only the prover makes proofs, one module gives verdicts, and the prover calls nothing that searches."""

import ast
import copy
import sys
from pathlib import Path

import pytest
from rules.expectations import RULES, SPECS

import uniprove
from uniprove.prover.proof import Proof

PACKAGE = Path(uniprove.__file__).parent
UNTRUSTED = ("search", "decide", "inference", "rewrite", "api", "cli", "report", "run")
VERDICTS = {"uniform", "safe", "valid", "divergent", "unsafe", "invalid"}


def trees(*packages):
    for path in sorted(path for package in packages for path in (PACKAGE / package).rglob("*.py")):
        yield path.relative_to(PACKAGE).as_posix(), ast.parse(path.read_text())


def test_a_proof_cannot_be_made_or_changed():
    with pytest.raises(TypeError, match="only the prover"):
        Proof()
    blank = object.__new__(Proof)
    with pytest.raises(TypeError, match="cannot be changed"):
        blank.claim = None
    object.__setattr__(blank, "claim", None)
    with pytest.raises(TypeError, match="cannot be changed"):
        copy.copy(blank)


def test_only_the_seal_goes_round_the_constructor():
    found = {
        name
        for name, tree in trees(".")
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and node.attr == "__new__"
    }
    assert found == {"prover/seal.py", "ir/model.py"}  # the IR lies below the prover, and cannot name a proof


def test_one_module_gives_verdicts():
    """Elsewhere their words are only compared with, or are NumPy's."""
    giving = set()
    for name, tree in trees("prover", "interpreter", "search", "decide", "inference", "rewrite"):
        compared = {
            id(part)
            for node in ast.walk(tree)
            if isinstance(node, ast.Compare) or (isinstance(node, ast.keyword) and node.arg == "casting")
            for part in ast.walk(node)
        }
        words = (
            node for node in ast.walk(tree) if isinstance(node, ast.Constant) and id(node) not in compared
        )
        giving |= {name for node in words if node.value in VERDICTS}
    assert giving == {"decide/verdicts.py"}


def test_only_the_table_and_the_reader_test_the_name_of_a_callee():
    def is_name(node):
        return isinstance(node, ast.Attribute) and node.attr == "callee"

    def has_text(node):
        return any(
            isinstance(part, ast.Constant) and part.value and isinstance(part.value, str)
            for part in ast.walk(node)
        )

    def tests_a_name(node):
        if isinstance(node, ast.Compare):
            operands = [node.left, *node.comparators]
            is_table = any(isinstance(it, ast.Name) and it.id.strip("_").isupper() for it in operands)
            return any(map(is_name, operands)) and (has_text(node) or is_table)
        is_method = isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
        is_match = is_method and node.func.attr in ("match", "fullmatch", "search")
        return is_method and (is_name(node.func.value) or (is_match and any(map(is_name, node.args))))

    testing = {name for name, tree in trees(".") if any(map(tests_a_name, ast.walk(tree)))}
    assert "semantics/table.py" in testing
    # Host code has no table. The last two find only the markers that uniprove has itself put in the source.
    others = {
        name for name in testing if not name.startswith(("semantics/", "frontend/llvm/", "frontend/host/"))
    }
    assert others == {"ir/model.py", "decide/compiled_claims.py", "rewrite/source/probes.py"}


def calls_out_of_the_prover(work):
    """The untrusted functions that run while the prover does, and how often the prover was entered."""
    prover, untrusted = str(PACKAGE / "prover"), tuple(str(PACKAGE / name) + "/" for name in UNTRUSTED)
    found, depth, entries = set(), 0, 0

    def watch(frame, event, _):
        nonlocal depth, entries
        file = frame.f_code.co_filename
        if event in ("call", "return") and file.startswith(prover):
            depth += 1 if event == "call" else -1
            entries += event == "call" and depth == 1
        elif event == "call" and depth and file.startswith(untrusted):
            found.add(frame.f_code.co_qualname)

    sys.setprofile(watch)
    try:
        assert not work().errors
    finally:
        sys.setprofile(None)
    return found, entries


SPEC = uniprove.Source(
    "s.yaml", "{wave: 64, blocks: [64x4, 65x2], args: {n: int}, claims: [{uniform: threadIdx.y + n}]}"
)
STORED = RULES.parent / "released" / "stored"


@pytest.mark.parametrize(
    "work",
    [
        lambda: uniprove.prove(SPEC),
        lambda: uniprove.infer(SPEC),
        lambda: uniprove.analyze(STORED / "rows.ll", facts=uniprove.Facts(block="256"), infer=True),
        lambda: uniprove.analyze(RULES / "analyze" / "control-flow.ll"),
        lambda: uniprove.verify(SPECS / "workgroup-ids.ll"),
        lambda: uniprove.verify(RULES / "verify" / "segments.ll"),
    ],
)
def test_the_prover_never_calls_back(work):
    found, entries = calls_out_of_the_prover(work)
    assert entries > 0
    assert found == set()
