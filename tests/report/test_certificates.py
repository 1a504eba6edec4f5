import importlib.util

import pytest
import z3

import uniprove
from uniprove.api.inputs import read
from uniprove.api.proofs import ProofFolder
from uniprove.output import Outputs
from uniprove.report.certificate import format_certificate
from uniprove.results import Certificate, Obligation

pytest.importorskip("cvc5")


def obligation(formula, width=32):
    declarations = "".join(f"(declare-const {name} (_ BitVec {width}))\n" for name in "ab")
    return Obligation("a lemma", f"(set-logic QF_BV)\n{declarations}(assert {formula})\n(check-sat)\n")


TRUE = obligation("(distinct (bvand a b) (bvand b a))")
FALSE = obligation("(distinct a b)")
FACTORING = obligation(
    f"(and (= (bvmul a b) (_ bv{2**127 - 1} 128)) (bvult (bvor a b) (_ bv{2**64} 128)))", 128
)
DIVISION = obligation("(distinct a (bvadd (bvmul (bvudiv a b) b) (bvurem a b)))")  # too hard for bit-blasting


def write_proofs(folder, content, proofs):
    outputs = Outputs()
    ProofFolder(folder, outputs).write([content], proofs, "uniprove prove")
    outputs.write()


@pytest.fixture
def write(tmp_path):
    """Writes a certificate about spec.yaml, and gives its path."""

    def write(*obligations, claim="x / 64"):
        spec = tmp_path / "spec.yaml"
        spec.write_text("the input")
        certificate = Certificate(claim, ("wave 64",), ("data flow",), obligations)
        write_proofs(tmp_path / "proofs", read(spec), [(claim, certificate)])
        [path] = (tmp_path / "proofs").iterdir()
        return path

    return write


def outcome(path, **options):
    report = uniprove.check(path, **options)
    [result] = report.results
    return result.verdict, report.exit_code


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_header_says_what_was_proved_and_from_what(write):
    path = write(TRUE)
    header = path.read_text().partition("\n\n")[0].splitlines()
    assert path.name.startswith("spec.x-64.")
    assert header[1:4] == ["; claim: x / 64", "; command: uniprove prove", "; assumption: wave 64"]
    assert header[4] == "; trusted: data flow"
    assert header[5].startswith("; proved by: uniprove ")
    assert header[6].startswith('; input: "../spec.yaml" sha256 ')


def test_a_solver_can_run_the_file_as_it_is(write):
    text = write(TRUE, TRUE, claim='x\n(assert false) "|').read_text()
    assert "\n(assert false)" not in text
    assert z3.Z3_eval_smtlib2_string(z3.Context().ref(), text).split() == ["unsat", "unsat"]


def test_a_sound_certificate_is_confirmed_wherever_it_is_moved_with_its_input(write, tmp_path):
    name = write(TRUE, DIVISION).name
    moved = tmp_path.rename(tmp_path.with_name(f"{tmp_path.name}-moved"))
    assert outcome(moved / "proofs" / name) == ("confirmed", 0)


def test_its_line_endings_do_not_matter(write):
    path = write(TRUE, TRUE)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert outcome(path) == ("confirmed", 0)


def test_one_false_obligation_refutes_it(write):
    assert outcome(write(TRUE, FALSE, TRUE)) == ("refuted", 1)


def test_a_changed_or_missing_input_is_reported(write, tmp_path):
    path = write(TRUE)
    (tmp_path / "spec.yaml").write_text("another input")
    assert outcome(path) == ("input changed", 1)
    (tmp_path / "spec.yaml").unlink()
    assert outcome(path) == ("input changed", 1)


def test_running_out_of_time_is_undecided(write):
    assert outcome(write(TRUE, FACTORING), timeout=0.3) == ("timeout", 3)


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("claim: x / 64", "claim: x / 2", "altered"),
        ("; assumption: wave 64\n", "", "altered"),
        ("; input: ", "; ", "altered"),
        ("; digest: ", "; ", "altered"),
        ("(check-sat)", "(assert false)\n(check-sat)", "altered"),
        ("(check-sat)", "", "altered"),
        ("(bvand b a)", "(bvand b", "altered"),
        ("(bvand b a)", "(bvor b a)", "refuted"),
    ],
)
def test_tampering_fails(write, old, new, verdict):
    path = write(TRUE)
    edit(path, old, new)
    assert outcome(path) == (verdict, 1)


def test_dropping_an_obligation_fails(write):
    path = write(TRUE, FALSE)
    path.write_text(path.read_text().partition("(reset)")[0])
    assert outcome(path) == ("altered", 1)


@pytest.mark.parametrize(
    "script", ["", "(set-logic QF_BV)", "(set-option :verbosity 0)(assert false)(check-sat)"]
)
def test_a_file_that_asks_no_plain_question_never_passes(write, script):
    assert outcome(write(Obligation("nothing", script))) == ("altered", 1)


def test_a_header_alone_never_passes():
    text = format_certificate(Certificate("x", (), (), ()), {}, "")
    assert outcome(uniprove.Source("empty.smt2", text)) == ("altered", 1)


def test_other_smt_files_are_bad_input():
    report = uniprove.check(uniprove.Source("other.smt2", TRUE.script))
    assert (report.exit_code, report.errors[0].cause) == (2, "it is not a certificate that `--proofs` wrote")


def test_claims_that_read_alike_get_files_of_their_own(tmp_path):
    proofs = [(claim, Certificate(claim, (), (), (TRUE,))) for claim in ("a / b", "a % b", "a / b", "../..")]
    write_proofs(tmp_path, read(uniprove.Source("s.yaml", "")), proofs)
    assert len(list(tmp_path.glob("s.*.smt2"))) == 4


def test_without_cvc5_the_error_says_what_to_install(write, monkeypatch):
    path = write(TRUE)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert "pip install cvc5" in uniprove.check(path).errors[0].cause
