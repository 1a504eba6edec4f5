from dataclasses import replace

import pytest
from inference.brute_force import reader

import uniprove
from uniprove import Execution, Facts, Source
from uniprove.cli import main
from uniprove.inference.slices import Slicer
from uniprove.prover.conditions import ConditionProver
from uniprove.prover.proof import Failure

HERE = Execution(jobs=0, cache=False)


def module(body, arguments="i32 %n", convention="amdgpu_kernel", uniform_size="true"):
    return Source(
        "kernel.ll",
        f"""target triple = "amdgcn-amd-amdhsa"
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workitem.id.y()
define {convention} void @k(ptr addrspace(1) %p, {arguments}) #0 {{
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
{body}
  ret void
}}
attributes #0 = {{ "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,256"
                  "uniform-work-group-size"="{uniform_size}" }}
""",
    )


def load(index):
    return f"""  %address = getelementptr i32, ptr addrspace(1) %p, i32 {index}
  %loaded = load i32, ptr addrspace(1) %address"""


def conditions(source, **options):
    report = uniprove.analyze(source, infer=True, execution=HERE, **options)
    [function] = report.results
    assert not report.errors and not function.failure
    return {root.site.name: root.condition for root in function.conditional_roots}


def verdict(source, name, facts):
    [function] = uniprove.analyze(source, facts=facts, execution=HERE).results
    return next(value.verdict for value in function.values if value.name == name)


WAVE_ID = module(f"  %wave = lshr i32 %x, 6\n  %twice = shl i32 %wave, 1\n{load('%twice')}")


def test_only_the_root_of_a_chain_gets_a_condition_and_nothing_is_assumed():
    [(name, condition)] = conditions(WAVE_ID).items()
    assert (name, condition.exact) == ("%wave", True)
    assert verdict(WAVE_ID, "%address", Facts()) == "divergent"
    assert verdict(WAVE_ID, "%address", Facts(assume=(condition.text,))) == "uniform"


def test_nothing_is_said_of_what_is_uniform_hopeless_or_unused():
    assert conditions(WAVE_ID, facts=Facts(block="128")) == {}
    assert conditions(module(load("%x"))) == {}
    assert conditions(module(f"  %mixed = add i32 %x, %y\n{load('%mixed')}")) == {}
    assert conditions(module(load("%y"), convention="")) == {}


@pytest.mark.parametrize(
    ("arguments", "divisor", "spelling"),
    [
        ("i32 %n", "%n", "n"),
        ("i32 %0", "%0", "arg1"),
        ("i32 %m, i32 %int", "%int", "arg2"),
        ("i32 %warpSize", "%warpSize", "arg1"),
        ("i32 %INT_MAX", "%INT_MAX", "arg1"),
        ("i32 %arg0, i32 %arg1", "%arg0", "arg0"),
        ("i32 %arg2, i32 %arg1", "%arg1", "arg1"),
    ],
)
def test_an_argument_is_named_so_that_assume_reads_it_back(arguments, divisor, spelling):
    source = module(f"  %group = udiv i32 %x, {divisor}\n{load('%group')}", arguments)
    condition = conditions(source)["%group"]
    assert reader(condition.text)((256, 1, 1), 64, **{spelling: 128})
    assert verdict(source, "%group", Facts(assume=(condition.text,))) == "uniform"


def test_an_argument_that_no_word_reaches_is_not_named():
    source = module(
        f"  %sum = add i32 %x, %0\n  %wave = lshr i32 %sum, 6\n{load('%wave')}", "i32 %0, i32 %arg1"
    )
    assert conditions(source, facts=Facts(block="256")) == {}


@pytest.mark.parametrize(
    ("argument", "to_i32"),
    [("i8", "zext i8 %n to i32"), ("i16", "sext i16 %n to i32"), ("i64", "trunc i64 %n to i32")],
)
def test_a_condition_holds_at_the_arguments_own_width(argument, to_i32):
    body = f"  %bound = {to_i32}\n  %inside = icmp ult i32 %x, %bound\n  %index = zext i1 %inside to i32\n"
    source = module(body + load("%index"), f"{argument} %n")
    condition = conditions(source, facts=Facts(block="256"))["%inside"]
    assert verdict(source, "%inside", Facts(block="256", assume=(condition.text,))) == "uniform"


def test_a_slice_of_another_value_proves_nothing(monkeypatch):
    cut = Slicer.cut

    def miscut(slicer, roots):
        piece = cut(slicer, roots)
        for shift in (i for i in piece.function.instructions() if i.opcode == "lshr"):
            shift.operands[1] = replace(shift.operands[1], elements=(6,))
        return piece

    monkeypatch.setattr(Slicer, "cut", miscut)
    source = module(f"  %half = lshr i32 %x, 5\n{load('%half')}")
    assert conditions(source) == {}


def test_the_run_of_a_slice_spares_the_kernel_a_query(monkeypatch):
    expected = conditions(WAVE_ID)  # the slice's guess is now remembered
    monkeypatch.setattr(ConditionProver, "by_solver", lambda *_: Failure("budget"))
    assert conditions(Source("other.ll", WAVE_ID.text.replace("%x", "%id"))) == expected != {}


def test_a_promise_that_rules_out_the_witnesses_is_not_ignored():
    body = "  %flat = icmp eq i32 %y, 0\n  call void @llvm.assume(i1 %flat)"
    source = module(f"  %wave = lshr i32 %x, 6\n{load('%wave')}\n  call void @elsewhere()\n{body}")
    declared = Source(source.name, f"{source.text}declare void @llvm.assume(i1)\ndeclare void @elsewhere()\n")
    assert not conditions(declared)["%wave"].exact


def test_a_guarded_root_is_not_called_exact():
    body = f"""  %first = icmp eq i32 %y, 0
  br i1 %first, label %then, label %done
then:
  %wave = lshr i32 %x, 6
{load("%wave")}
  br label %done
done:"""
    found = conditions(module(body))
    assert found["%y"].exact and not found["%wave"].exact


def test_a_value_from_a_loop_that_lanes_leave_apart_is_no_shared_input():
    body = f"""  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %x
  br i1 %again, label %loop, label %done
done:
  %index = add i32 %next, %y
{load("%index")}"""
    assert conditions(module(body)) == {}


def test_whole_waves_are_not_offered_where_an_edge_block_breaks_them():
    source = module(load("%y"), uniform_size="false")
    condition = conditions(source)["%y"]
    assert not reader(condition.text)((64, 2, 1), 64)
    assert verdict(source, "%y", Facts(assume=(condition.text,))) == "uniform"


def test_the_launch_file_is_read_back(tmp_path, capfd):
    kernel, launch = tmp_path / "kernel.ll", tmp_path / "launch.yaml"
    kernel.write_text(WAVE_ID.text.replace("@k(", '@"odd: [name] #1"('))
    assert main(["analyze", str(kernel), "--write-launch", str(launch), "--jobs", "0"]) == 0
    assert "would be uniform" in capfd.readouterr().out
    assert verdict(str(kernel), "%address", Facts(launch_file=str(launch))) == "uniform"

    written = launch.read_text()
    assert main(["analyze", str(kernel), "--launch", str(launch), "--write-launch", str(launch)]) == 2
    assert "would replace" in capfd.readouterr().err and launch.read_text() == written


def test_no_launch_file_is_written_without_a_condition(tmp_path):
    report = uniprove.analyze(module(load("%x")), write_launch=tmp_path / "launch.yaml", execution=HERE)
    assert "was not written" in report.notes[0] and not (tmp_path / "launch.yaml").exists()


def write_and_read(tmp_path, *texts):
    """The launch file for some modules, and their functions as they are analysed with it."""
    sources, launch = [Source(f"{n}.ll", text) for n, text in enumerate(texts)], tmp_path / "launch.yaml"
    uniprove.analyze(*sources, write_launch=launch, execution=HERE)
    report = uniprove.analyze(*sources, facts=Facts(launch_file=str(launch)), execution=HERE)
    assert not report.errors
    return launch.read_text(), report.results


def named(name, source=WAVE_ID):
    return source.text.replace("@k(", f'@"{name}"(')


def is_restricted(function):
    return any("launch.yaml" in fact for fact in function.assumptions)


@pytest.mark.parametrize("name", ["k*", "k?", "[k]x", "k\\7F\\22"])
def test_a_written_name_is_no_pattern_for_another_kernel(tmp_path, name):
    _, functions = write_and_read(tmp_path, named(name), named("kx", module(load("%x"))))
    assert list(map(is_restricted, functions)) == [True, False]


def test_an_overload_gets_only_its_own_conditions(tmp_path):
    _, functions = write_and_read(tmp_path, named("_Z1kPii"), named("_Z1kPfi", module(load("%x"))))
    assert list(map(is_restricted, functions)) == [True, False]


def test_the_launch_file_says_when_a_name_covers_other_functions(tmp_path):
    rows = module(load("%y"))
    text, functions = write_and_read(tmp_path, WAVE_ID.text, rows.text, named("_Z1kPfi", module(load("%x"))))
    assert all(part in text for part in ("%wave in 0.ll", "%y in 1.ll", "k(float*, int) in 2.ll"))
    verdicts = [v.verdict for function in functions for v in function.values if v.name == "%address"]
    assert verdicts == ["uniform", "uniform", "divergent"]
