"""PTX's instructions among threads. Each becomes a call of the intrinsic that LLVM has for it."""

from __future__ import annotations

from uniprove.assembly.builder import BOOL, I32
from uniprove.assembly.ptx.operands import Reader, Step, bits_of
from uniprove.ir.model import Value
from uniprove.ir.types import VOID, integer

_NVVM = "llvm.nvvm"


def _with_members(step: Step, has_mask: str, *kinds: str) -> list[Value]:
    """The member mask, and then the sources. Before sm_70 an instruction needs no mask."""
    if not has_mask:
        return [step.builder.call(I32, f"{_NVVM}.activemask"), *step.sources(*kinds)]
    *sources, members = step.sources(*kinds, "b32")
    return [members, *sources]


def _shuffle(step: Step, sync: str, mode: str, late_sync: str) -> None:
    callee, operands = f"{_NVVM}.shfl.sync.{mode}.i32", _with_members(step, sync + late_sync, *["b32"] * 3)
    if "|" in step.all_operands[0]:
        step.give(*step.builder.call_for_pair(f"{callee}p", *operands))
    else:
        step.give(step.builder.call(I32, callee, *operands))


def _vote(step: Step, sync: str, mode: str, late_sync: str) -> None:
    operands = _with_members(step, sync + late_sync, "pred")
    step.give(step.builder.call(I32 if mode == "ballot" else BOOL, f"{_NVVM}.vote.{mode}.sync", *operands))


def _match(step: Step, mode: str, kind: str) -> None:
    callee, operands = f"{_NVVM}.match.{mode}.sync.i{bits_of(kind)}", _with_members(step, "sync", kind)
    if mode == "all":
        step.give(*step.builder.call_for_pair(f"{callee}p", *operands))
    else:
        step.give(step.builder.call(I32, callee, *operands))


def _reduce(step: Step, name: str, kind: str) -> None:
    name = f"u{name}" if name in ("min", "max") and kind == "u32" else name
    step.give(step.builder.call(I32, f"{_NVVM}.redux.sync.{name}", *step.sources(kind, "b32")))


def _elect(step: Step) -> None:
    step.give(*step.builder.call_for_pair(f"{_NVVM}.elect.sync", *step.sources("b32")))


def _active_mask(step: Step) -> None:
    step.give(step.builder.call(I32, f"{_NVVM}.activemask", *step.sources()))


def _block_barrier(spelling: str, action: str, aligned: str, counts: list[Value]) -> str:
    """`bar` is always aligned. `counts` are the barrier's number, and perhaps how many threads it awaits."""
    aligned = ".aligned" if spelling == "bar" else aligned
    return f"{_NVVM}.barrier.cta.{action}{aligned}.{'count' if counts[1:] else 'all'}"


def _barrier(step: Step, spelling: str, action: str, aligned: str) -> None:
    counts = [step.read(operand, "u32") for operand in step.operands(2, 1 if action == "sync" else 2)]
    step.builder.call(VOID, _block_barrier(spelling, action, aligned, counts), *counts)


def _reducing_barrier(step: Step, spelling: str, action: str, aligned: str, kind: str) -> None:
    *counts, vote = step.sources(*["u32"] * (len(step.operands(3, 4)) - 2), "pred")
    if (action == "red.popc") != (kind == "u32"):
        raise step.unreadable()
    callee = _block_barrier(spelling, action, aligned, counts)
    step.give(step.builder.call(integer(bits_of(kind)), callee, *counts, vote))


def _warp_barrier(step: Step) -> None:
    step.builder.call(VOID, f"{_NVVM}.bar.warp.sync", step.read(step.operands(1)[0], "b32"))


def _cluster_barrier(step: Step, action: str, aligned: str) -> None:
    step.operands(0)
    action = action.removesuffix(".release").removesuffix(".acquire")  # the defaults
    step.builder.call(VOID, f"{_NVVM}.barrier.cluster.{action}{aligned}")


INSTRUCTIONS: dict[str, Reader] = {
    r"shfl(\.sync)?\.(up|down|bfly|idx)(\.sync)?\.b32": _shuffle,
    r"vote(\.sync)?\.(all|any|uni|ballot)(\.sync)?\.(?:pred|b32)": _vote,
    r"match(?:\.sync)?\.(any|all)(?:\.sync)?\.(b32|b64)": _match,
    r"redux\.sync\.(add|min|max|and|or|xor)\.([bus]32)": _reduce,
    r"elect\.sync": _elect,
    r"activemask\.b32": _active_mask,
    r"(bar|barrier)(?:\.cta)?\.(sync|arrive)(\.aligned)?": _barrier,
    r"(bar|barrier)(?:\.cta)?\.(red\.(?:popc|and|or))(\.aligned)?\.(u32|pred)": _reducing_barrier,
    r"bar\.warp\.sync": _warp_barrier,
    r"barrier\.cluster\.(arrive(?:\.release|\.relaxed)?|wait(?:\.acquire)?)(\.aligned)?": _cluster_barrier,
}
