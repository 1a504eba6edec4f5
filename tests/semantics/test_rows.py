"""Each row of the table of meanings declares what it computes, and no less than LLVM says of it."""

import re
import sys

import pytest
from programs import needs
from semantics.declarations import NEVER_RUNS, faults
from semantics.examples import AMDGPU, EXAMPLES, GENERIC, NVPTX, read
from semantics.llvm_attributes import as_llvm_prints, understated

from uniprove.semantics.machine.rows import OPERATIONS as MACHINE_ROWS
from uniprove.semantics.operation import Operation
from uniprove.semantics.table import TABLE, operation_of, row_of
from uniprove.semantics.whole_wave import MOVE_IN_WHOLE_WAVE

# Uses of which only the effects and the scope are known.
WITHOUT_A_MEANING = r"wave\.reduce\.f|alloca i32, i32 %a|icmp eq ptr addrspace\(7\)"

# These count the votes of other waves too. Each wave runs alone here, and draws those for itself.
ACROSS_THE_BLOCK = r"barrier0\.|barrier\.cta\.red\..*\.all"

# Where a row says less than LLVM, by a pattern for its example.
LESS_THAN_LLVM = {
    # LLVM has it write only so that it stays where it is. The row keeps it there by being undefined.
    r"@llvm\.assume": {"write inaccessiblemem"},
    # It is a ballot: InstCombine makes one of a comparison, in a function that touches no memory.
    r'read_register.*"exec"': {"read argmem", "read inaccessiblemem", "read other"},
    # They hang only in a deadlock, which is not checked.
    r"@llvm\.nvvm\.(shfl|vote|match|redux|bar|activemask)": {"may not return"},
    # They wait only for the thread's own accesses, as `fence` does.
    r"@llvm\.nvvm\.(membar|fence)": {"may not return"},
}


def _is_named(example, row):
    if row.endswith(".*"):
        return f"{example.name}.".startswith(row[:-1])
    return re.fullmatch(rf"{re.escape(row)}(\.[if]32p?)?", example.name)


def without_an_example(table):
    tried = {}
    for example in EXAMPLES:
        tried.setdefault(row_of(example.instruction), []).append(example)
    return [name for name, row in table.items() if not any(_is_named(e, name) for e in tried.get(row, ()))]


def test_every_row_has_an_example():
    assert without_an_example(TABLE) == []


def test_a_new_name_for_an_old_row_needs_an_example_too():
    name = "llvm.amdgcn.s.barrier.leave"
    assert without_an_example({name: TABLE["llvm.amdgcn.s.barrier"]}) == [name]


def test_every_variant_of_a_row_has_an_example():
    used = {operation_of(example.instruction) for example in EXAMPLES}
    used.add(MOVE_IN_WHOLE_WAVE)  # it only runs other rows, and the machine checks the whole
    used.update(MACHINE_ROWS.values())  # IR cannot spell them, so only machine code checks them
    unused = [
        f"{module}.{name}"
        for module in list(sys.modules)
        if module.startswith("uniprove.semantics.")
        for name, value in vars(sys.modules[module]).items()
        for row in (value.values() if isinstance(value, dict) else [value])
        if isinstance(row, Operation) and row not in used
    ]
    assert unused == []


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_declarations_are_true(example):
    expected = [NEVER_RUNS] if re.search(WITHOUT_A_MEANING, example.text) else []
    excused = {"it differs within a block"} if re.search(ACROSS_THE_BLOCK, example.text) else set()
    # An address in a missing type runs as unknown code does, but is a `getelementptr`.
    excused |= {"it must not be pure"} if example.text == "address" else set()
    assert [fault for fault in faults(example) if fault not in excused] == expected, example.text


@needs("opt-22")
def test_rows_say_no_less_than_llvm():
    printed = as_llvm_prints([*GENERIC, *AMDGPU, *NVPTX])
    assert all(example.instruction.declared for example in printed)
    found = {e.text: missing for e in printed if (missing := understated(e.instruction))}
    excused = {
        example.text: missing
        for example in printed
        for pattern, missing in LESS_THAN_LLVM.items()
        if re.search(pattern, example.text)
    }
    assert found == excused


@needs("opt-22")
def test_types_in_a_name_lead_to_the_same_row():
    bodies = [*GENERIC, *AMDGPU, *NVPTX]
    moved = [
        typed.name
        for bare, typed in zip(read(bodies), as_llvm_prints(bodies), strict=True)
        if operation_of(bare.instruction) is not operation_of(typed.instruction)
    ]
    assert moved == ["llvm.ldexp.f32.i32"]  # LLVM renames AMD's own
