"""A kernel of any length in each of four shapes of control flow, with wave ids all through it."""

from __future__ import annotations

from string import Template

# Piece $n starts in the block `piece$n`, with the value `%sum$n`, and leaves `%sum$next` for the next one.
_START = """\
  %id$n = add i32 %thread, $offset
  %wave$n = lshr i32 %id$n, 6
  %cell$n = getelementptr i32, ptr addrspace(1) %table, i32 %wave$n
  %entry$n = load i32, ptr addrspace(1) %cell$n
"""
SHAPES = {
    "straight line": """\
  %scaled$n = mul i32 %entry$n, %thread
  %sum$next = add i32 %sum$n, %scaled$n
""",
    "diamonds": """\
  %low$n = icmp ult i32 %entry$n, %limit
  br i1 %low$n, label %then$n, label %else$n
then$n:
  %more$n = add i32 %sum$n, %thread
  br label %piece$next
else$n:
  %mixed$n = xor i32 %sum$n, %wave$n
  br label %piece$next
piece$next:
  %sum$next = phi i32 [ %more$n, %then$n ], [ %mixed$n, %else$n ]
""",
    "early exits": """\
  %done$n = icmp eq i32 %id$n, %limit
  br i1 %done$n, label %exit, label %piece$next
piece$next:
  %sum$next = add i32 %sum$n, %entry$n
""",
    "loops": """\
  br label %loop$n
loop$n:
  %i$n = phi i32 [ %id$n, %piece$n ], [ %stepped$n, %loop$n ]
  %so_far$n = phi i32 [ %sum$n, %piece$n ], [ %sum$next, %loop$n ]
  %row$n = lshr i32 %i$n, 6
  %sum$next = add i32 %so_far$n, %row$n
  %stepped$n = add i32 %i$n, 256
  %again$n = icmp ult i32 %stepped$n, %limit
  br i1 %again$n, label %loop$n, label %piece$next
piece$next:
""",
}
_MODULE = Template("""\
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @generated(ptr addrspace(1) %table, ptr addrspace(1) %out, i32 %limit) #0 {
piece0:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %sum0 = add i32 %thread, %limit
$pieces  store i32 %sum$count, ptr addrspace(1) %out
  br label %exit
exit:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "target-cpu"="gfx90a" "uniform-work-group-size"="true" }
""")


def kernel(shape: str, count: int) -> str:
    """In a block of one row, each of its `count` values `%wave0`, `%wave1`, ... is uniform."""
    piece = Template(_START + SHAPES[shape])
    pieces = "".join(piece.substitute(n=n, next=n + 1, offset=64 * n) for n in range(count))
    return _MODULE.substitute(pieces=pieces, count=count)
