"""Holds what a row declares against the attributes that LLVM gives its intrinsic."""

import subprocess

from semantics.examples import module_of, read

from uniprove.semantics.attributes import attribute_named
from uniprove.semantics.table import operation_of

_NAMED = ("argmem", "inaccessiblemem", "errnomem", "target_mem0", "target_mem1")


def as_llvm_prints(bodies):
    """Examples whose callees have their types in their names, and their true attributes."""
    done = subprocess.run(["opt-22", "-S"], input=module_of(bodies), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return read(bodies, done.stdout)


def understated(call):
    """What LLVM says that an intrinsic may do, and its row would let a rewrite promise that it does not."""
    stated, effects = call.declared, operation_of(call).effects
    parts = (part.rpartition(":") for part in stated.get("memory", "readwrite").split(","))
    accesses = {location.strip(): access for location, _, access in parts}
    found = {
        f"{access} {location or 'other'}"
        for location in ("argmem", "inaccessiblemem", "")
        for access in ("read", "write")
        if access in accesses.get(location, accesses.get("", ""))
        and attribute_named("memory").holds(_all_but(access, location), effects)
    }
    others = {
        "convergent": "convergent" in stated and not effects.convergent,
        "may not return": "willreturn" not in stated and not effects.may_not_return,
        "may unwind": "nounwind" not in stated and not effects.may_unwind,
    }
    return found | {name for name, is_missing in others.items() if is_missing}


def _all_but(access, location):
    rest = "write" if access == "read" else "read"
    if location:
        return f"readwrite, {location}: {rest}"
    return ", ".join([rest, *(f"{name}: readwrite" for name in _NAMED)])
