"""Inputs of any size that grow in one way each, other than in the length of a function."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from string import Template
from typing import Literal

_HEAD = """\
target triple = "amdgcn-amd-amdhsa"
attributes #0 = { "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
"""
_KERNEL = Template("""\
define amdgpu_kernel void @$name(ptr addrspace(1) %out, i32 %limit$more) #0 {
start:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %thread, 6
$body  store i32 $result, ptr addrspace(1) %out
  ret void
}
""")


def _repeated(count: int, text: str) -> str:
    return "".join(Template(text).substitute(n=n, next=n + 1) for n in range(count))


def _kernel(body: str, result: str, name: str = "k", more: str = "") -> str:
    return _KERNEL.substitute(name=name, more=more, body=body, result=result)


def _chain(count: int, step: str, more: str = "") -> str:
    """Each step makes `%v$next` of `%v$n`."""
    return _HEAD + _kernel(
        "  %v0 = add i32 %wave, %limit\n" + _repeated(count, step), f"%v{count}", more=more
    )


def claims(count: int) -> str:
    code = _repeated(count, "  unsigned row$n = threadIdx.x / 64 * $next + base;\n")
    listed = _repeated(count, "  - uniform: row$n\n")
    return f"wave: 64\nblock: 128\nargs: {{base: unsigned}}\ncode: |\n{code}claims:\n{listed}"


def spec_lists(count: int) -> str:
    arguments, assumed = _repeated(count, "  a$n: int\n"), _repeated(count, "  - a$n > $n\n")
    return (
        f"wave: 64\nblock: 128\nargs:\n{arguments}assume:\n{assumed}claims:\n  - uniform: threadIdx.x / 64\n"
    )


def lane_reads(count: int) -> str:
    return _chain(
        count, "  %x$n = xor i32 %v$n, %wave\n  %v$next = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x$n)\n"
    )


def selects(count: int) -> str:
    return _chain(count, "  %c$n = icmp eq i32 %thread, $n\n  %v$next = select i1 %c$n, i32 $n, i32 %v$n\n")


def arguments(count: int) -> str:
    return _chain(count, "  %v$next = add i32 %v$n, %a$n\n", more=_repeated(count, ", i32 %a$n"))


def variables(count: int) -> str:
    """All are alive from the start to the end, and each is changed under a branch of its own."""
    start = """\
  %cell$n = alloca i32, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %cell$n)
  store i32 %limit, ptr addrspace(5) %cell$n
"""
    change = """\
  %c$n = icmp ugt i32 %limit, $n
  br i1 %c$n, label %set$n, label %after$n
set$n:
  store i32 %wave, ptr addrspace(5) %cell$n
  br label %after$n
after$n:
"""
    end = "  %held$n = load i32, ptr addrspace(5) %cell$n\n  %v$next = add i32 %v$n, %held$n\n"
    parts = (_repeated(count, text) for text in (start, change, end))
    return _HEAD + _kernel("  %v0 = add i32 %wave, 1\n" + "".join(parts), f"%v{count}")


def cases(count: int) -> str:
    switch = "  switch i32 %wave, label %join [\n" + _repeated(count, "    i32 $n, label %case$n\n") + "  ]\n"
    phi = "join:\n  %picked = phi i32 [ %limit, %start ]" + _repeated(count, ", [ $next, %case$n ]") + "\n"
    return _HEAD + _kernel(switch + _repeated(count, "case$n:\n  br label %join\n") + phi, "%picked")


def phis(count: int) -> str:
    """A loop that passes a value from each of its phis to the next."""
    heads = _repeated(count, "  %v$next = phi i32 [ %wave, %start ], [ %v$n, %loop ]\n")
    test = f"  %v0 = add i32 %v{count}, 1\n  %again = icmp ult i32 %v0, %limit\n"
    body = f"  br label %loop\nloop:\n{heads}{test}  br i1 %again, label %loop, label %end\nend:\n"
    return _HEAD + _kernel(body, "%v0")


def nest(depth: int) -> str:
    down = """\
  br label %head$n
head$n:
  %i$n = phi i32 [ 0, %before$n ], [ %stepped$n, %after$next ]
  br label %before$next
before$next:
"""
    up = Template("""\
  br label %after$next
after$next:
  %stepped$n = add i32 %i$n, 1
  %again$n = icmp ult i32 %stepped$n, %wave
  br i1 %again$n, label %head$n, label %left$n
left$n:
""")
    ups = "".join(up.substitute(n=n, next=n + 1) for n in reversed(range(depth)))
    return _HEAD + _kernel(f"  br label %before0\nbefore0:\n{_repeated(depth, down)}{ups}", "%stepped0")


def calls(depth: int) -> str:
    helper = "define internal i32 @f$n(i32 %x) {\n  %y = add i32 %x, $n\n  %z = call i32 @f$next(i32 %y)\n"
    helpers = _repeated(depth, helper + "  ret i32 %z\n}\n")
    last = f"define internal i32 @f{depth}(i32 %x) {{\n  ret i32 %x\n}}\n"
    return _HEAD + _kernel("  %z = call i32 @f0(i32 %wave)\n", "%z") + helpers + last


def kernels(count: int) -> str:
    return _HEAD + "".join(_kernel(f"  %v = add i32 %wave, {n}\n", "%v", f"k{n}") for n in range(count))


def table(count: int) -> str:
    entries = ", ".join(f"i32 {n}" for n in range(count))
    body = "  %at = getelementptr i32, ptr addrspace(4) @table, i32 %wave\n"
    body += "  %v = load i32, ptr addrspace(4) %at\n"
    return f"{_HEAD}@table = addrspace(4) constant [{count} x i32] [{entries}]\n{_kernel(body, '%v')}"


def width(bits: int) -> str:
    side = Template("define i$bits @$name(i$bits noundef %a) {\n  %r = $step\n  ret i$bits %r\n}\n")
    steps = {"src": f"mul i{bits} %a, 4", "tgt": f"shl i{bits} %a, 2"}
    return _HEAD + "".join(side.substitute(bits=bits, name=name, step=step) for name, step in steps.items())


@dataclass(frozen=True)
class Kind:
    generate: Callable[[int], str]
    size: int  # the smaller of the two that are compared
    command: Literal["analyze", "prove", "verify"] = "analyze"


KINDS = {
    "claims": Kind(claims, 30, "prove"),
    "arguments and assumptions of a spec": Kind(spec_lists, 30, "prove"),
    "readfirstlane calls": Kind(lane_reads, 100),
    "selects": Kind(selects, 300),
    "arguments": Kind(arguments, 300),
    "local variables": Kind(variables, 300),
    "cases of a switch": Kind(cases, 1000),
    "phis": Kind(phis, 300),
    "nested loops": Kind(nest, 3),
    "nested calls": Kind(calls, 100),
    "kernels": Kind(kernels, 30),
    "entries of a table": Kind(table, 10_000),
    "bits of an integer": Kind(width, 100, "verify"),
}
