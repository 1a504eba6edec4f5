import pytest
from programs import needs

TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'
DECLARATION = "declare i32 @llvm.amdgcn.readfirstlane.i32(i32)\n"


def function(name, reads):
    """Returns its argument, through some calls of readfirstlane."""
    calls = "".join(
        f"  %v{n + 1} = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v{n})\n" for n in range(reads)
    )
    return f"define i32 @{name}(i32 %v0) convergent {{\n{calls}  ret i32 %v{reads}\n}}\n"


def module(**reads):
    return TRIPLE + DECLARATION + "".join(function(name, count) for name, count in reads.items())


def verdicts(done):
    return {result["name"]: result["verdict"] for result in done.json["results"]}


def test_pairs_in_one_file(cli, write):
    write("fold.ll", module(src_twice=2, tgt_twice=1, src_drop=1, tgt_drop=0))
    done = cli("verify", "fold.ll", "--format", "json")
    assert (done.code, verdicts(done)) == (1, {"src_twice": "valid", "src_drop": "invalid"})
    assert "Active mask 0x" in cli("verify", "fold.ll").out


def test_two_modules_are_both_part_of_the_cache_key_and_of_the_certificate(cli, write):
    pytest.importorskip("cvc5")
    words = "verify", write("a.ll", module(f=2)), write("b.ll", module(f=1)), "--proofs", "proofs"
    assert (cli(*words).code, cli("check", "proofs").code) == (0, 0)
    write("b.ll", module(f=0))
    assert cli(*words).code == 1
    assert "b.ll has changed" in cli("check", "proofs").out


@needs("opt-22")
def test_passes_check_only_what_changed(cli, write):
    write("test.ll", module(changed=2, same=0).removeprefix(TRIPLE))
    words = "verify", "test.ll", "--mtriple", "amdgcn-amd-amdhsa", "--format", "json"
    assert verdicts(cli(*words, "--passes=instcombine")) == {"changed": "valid"}
    done = cli(*words, "--passes=dce")
    assert (done.code, done.err) == (0, "note: dce changes no function of test.ll\n")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["a.ll"], "no @src and @tgt"),
        (["a.ll", "missing.ll"], "missing.ll: error: cannot read it"),
        (["a.ll", "b.ll", "--passes=dce"], "not both"),
        ([".", "a.ll"], "one module each"),
    ],
)
def test_bad_input(cli, write, words, cause):
    write("a.ll", module(f=1)), write("b.ll", module(f=1))
    done = cli("verify", *words)
    assert done.code == 2
    assert cause in done.err
