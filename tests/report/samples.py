"""A report of each command, built by hand. `text` stands wherever a user's own words can."""

from uniprove import InputError, Place, Report
from uniprove import results as r


def odd_block(text="row"):
    """threadIdx.x / 64 in a 65x2 block."""
    values = tuple(n % 65 // 64 for n in range(130))
    lanes = (
        r.Lane(0, (64, 0, 0), 1, {"key": 2**63}, {text: 0}),
        r.Lane(1, (0, 1, 0), 0, {"key": -1}, {text: 1}),
    )
    return r.Counterexample(
        64, (65, 2, 1), (1, 1, 1), (0, 0, 0), 1, 2**64 - 1, {"n": 0}, lanes, values[64:128], values
    )


def whole_waves(text="blockDim.x % warpSize == 0"):
    shapes = tuple((x, y, 1) for x in range(64, 1025, 64) for y in range(1, 1024 // x + 1))
    return r.Condition(text, True, {64: shapes})


def claim(text="threadIdx.x / 64", **changes):
    fields = {
        "file": "odd.yaml",
        "spec": "odd",
        "claim": text,
        "when": None,
        "expected": "uniform",
        "verdict": "uniform",
        "place": Place("odd.yaml", 4, 14),
        "waves": (64,),
        "blocks": ((65, 2, 1),),
        "assumptions": ("wave 64", "block 65x2"),
    }
    return r.ClaimResult(**fields | changes)


def site(name="%wave", text="%wave = lshr i32 %x, 6"):
    return r.Site(name, text, Place("k.ll", 7, 3), Place("my kernel.hip", 12, 9, "  int wave = x / 64;"))


def function(name="k", **changes):
    values = (
        r.ValueResult("%x", "divergent"),
        r.ValueResult("%wave", "uniform", role="address"),
        r.ValueResult("%c", "unknown", "budget", role="branch"),
    )
    fields = {"demangled": f"{name}(int*)", "is_kernel": True, "assumptions": ("wave 64",), "values": values}
    return r.FunctionResult("k.ll", name, **fields | changes)


def two_paths(text="then"):
    lanes = (
        r.Lane(
            0, (0, 0, 0), 7, {"%v": 7}, target_value=7, path=("entry", "exit"), target_path=("entry", "exit")
        ),
        r.Lane(5, (5, 0, 0), 9, {"%v": 9}, target_value="poison", path=("entry", text, text, "exit")),
    )
    return r.Counterexample(32, (32, 1, 1), (1, 1, 1), (0, 0, 0), 0, 0b100001, {}, lanes)


def rewrite(name="src", verdict="invalid", **changes):
    return r.RewriteResult("fold.ll", name, verdict, Place("fold.ll", 3, 1), ("wave 32",), **changes)


def report(command, *results, **fields):
    return Report(command=command, results=results, exit_code=1, **fields)


def every_report(text):
    here, condition = site(text, text), whole_waves(text)
    explanation = r.Explanation(text, "divergent", (r.Step(here, text),), odd_block(text))
    cost = r.Cost(12, 20, 8, 0, 355, 2, 1, 3)
    kernel = r.KernelPatch(
        text, text, (text,), (r.Edit(text, here, text),), {"original": cost}, text, (text,)
    )
    return [
        report(
            "prove",
            claim(text, spec=text, when=text, verdict="divergent", counterexample=odd_block(text)),
            claim(verdict="divergent", counterexample=odd_block(), would_hold_if=condition),
            claim(text, verdict="unknown", reason=text, assumptions=(text,), file=text),
            errors=(InputError(text, Place(text, 1, 1, text)),),
            notes=(text,),
        ),
        report("infer", r.InferResult(text, text, text, text, Place(text, 1, 1), condition)),
        report(
            "analyze",
            function(
                text,
                roots=(r.Root(here, (here,), (here,)),),
                lane_reads=(
                    r.LaneRead(here, "unsafe", counterexample=two_paths(text)),
                    r.LaneRead(here, "unknown", text, allowed=True),
                    r.LaneRead(here, "safe"),
                ),
                conditional_roots=(r.ConditionalRoot(here, condition),),
                explanations=(explanation,),
                llvm=r.LlvmComparison((here,), (explanation,)),
            ),
        ),
        report("verify", rewrite(text, counterexample=two_paths(text), notes=(text,))),
        report("patch", r.PatchResult(text, "", "", "", (kernel,), notes=(text,))),
        report(
            "check", r.CheckResult(text, text, "refuted", text), r.CheckResult(text, text, "timeout", text)
        ),
    ]
