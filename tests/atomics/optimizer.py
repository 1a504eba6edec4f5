"""Sources with an atomic, and what LLVM's atomic optimizer makes of them."""

import subprocess
from functools import cache

import uniprove

OPERATIONS = ("add", "sub", "and", "or", "xor", "min", "max", "umin", "umax")
STRATEGIES = ("dpp", "iterative")
TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'

# The first has row_bcast. The others scan with permlanex16, and reduce with permlane64 or readlane.
GPUS = {
    "gfx90a": '"target-cpu"="gfx90a"',
    "gfx1100-wave32": '"target-cpu"="gfx1100"',
    "gfx1100-wave64": '"target-cpu"="gfx1100" "target-features"="+wavefrontsize64"',
    "gfx1030-wave64": '"target-cpu"="gfx1030" "target-features"="+wavefrontsize64"',
}


def one_atomic(gpu, operation="add", *, type_="i32", operand="", space=1, used=True):
    """`operand` has the attributes of the value that each lane passes."""
    return f"""{TRIPLE}
define {type_} @f(ptr addrspace({space}) inreg %cell, {type_} {operand} %v) {GPUS[gpu]} {{
  %old = atomicrmw {operation} ptr addrspace({space}) %cell, {type_} %v syncscope("agent") monotonic
  ret {type_} {"%old" if used else "zeroinitializer"}
}}
"""


@cache
def optimised(source, strategy, then="verify"):
    command = ["opt-22", "-S", f"-passes=function(amdgpu-atomic-optimizer<strategy={strategy}>,{then})"]
    target = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout
    assert "ballot" in target
    return target


def verified(source, target):
    report = uniprove.verify(uniprove.Source("source.ll", source), uniprove.Source("target.ll", target))
    assert [error.cause for error in report.errors] == []
    [result] = report.results
    return result


def edited(text, *edits):
    """Each edit is a text that must be there, and what takes the place of its first occurrence."""
    for old, new in edits:
        assert old in text
        text = text.replace(old, new, 1)
    return text
