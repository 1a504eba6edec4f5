import random

import pytest

from uniprove.errors import InputError, Source
from uniprove.frontend.llvm.module import parse_module
from uniprove.ir.flow import Flow
from uniprove.ir.graph import predecessors_of, reachable
from uniprove.ir.model import Constant, Undefined
from uniprove.transforms.prepare import prepare


def prepared(text, **options):
    """`@f` prepared, once everything that `prepare` promises has been checked."""
    module = parse_module(Source("t.ll", text))
    original = module.functions["f"]
    before = snapshot(module)
    function = prepare(original, module, **options)
    assert snapshot(module) == before
    assert function.arguments == original.arguments
    assert reachable(function) == function.blocks
    Flow(function)  # raises unless it is reducible
    names = [i.name for i in function.instructions() if i.name]
    assert len(names) == len(set(names))
    assert {i.name for block in reachable(original) for i in block.instructions if i.name} <= set(names)
    for block, origins in predecessors_of(function.blocks).items():
        assert all(instruction.block is block for instruction in block.instructions)
        assert all(set(phi.blocks) == set(origins) for phi in block.phis())
    prepare(function, module)  # checks that definitions dominate their uses
    return module, function, {i.name: i for i in function.instructions()}


def snapshot(module):
    return [
        (i, i.name, i.opcode, i.block, i.blocks, tuple(i.operands))
        for function in module.definitions
        for i in function.instructions()
    ]


def test_nothing_to_do_gives_the_same_function():
    module, function, _ = prepared("define i32 @f(i32 %a) { %b = add i32 %a, 1  ret i32 %b }")
    assert function is module.functions["f"]


def test_unreachable_blocks_leave_phis():
    _, function, found = prepared("""define i32 @f() {
        entry: br label %end
        dead:  %d = add i32 %d, 1  br label %end
        end:   %p = phi i32 [1, %entry], [%d, %dead]  ret i32 %p }""")
    assert [block.name for block in function.blocks] == ["entry", "end"]
    assert [value.elements for value in found["%p"].operands] == [(1,)]


@pytest.mark.parametrize(
    "code",
    [
        "%b = add i32 %x, 1  %x = add i32 1, 1  ret i32 %b",
        "br i1 %c, label %l, label %e  l: %x = add i32 1, 1  br label %e  e: ret i32 %x",
        "br label %e  dead: %x = add i32 1, 1  br label %e  e: ret i32 %x",
    ],
)
def test_a_use_needs_a_definition_on_every_path(code):
    with pytest.raises(InputError, match="'%x' is not defined on every path"):
        prepared(f"define i32 @f(i1 %c) {{ {code} }}")


CALLER = "define i32 @f(i32 %a, ptr %p) { %r = call noundef i32 @g(i32 %a, ptr %p), !dbg !1  ret i32 %r }"


def test_an_inlined_call_keeps_its_name_attributes_and_place():
    _, _, found = prepared(
        CALLER + "define i32 @g(i32 range(i32 0, 8) %a, ptr) { %r = add i32 %a, 1 ret i32 %r }"
    )
    call = found["%r"]
    [added] = call.operands
    parameter = added.operands[0]
    assert (call.opcode, call.attributes) == ("copy", {"noundef": ""})
    assert (parameter.opcode, parameter.attributes) == ("copy", {"range": "i32 0, 8"})
    assert (added.opcode, added.span, added.debug) == ("add", call.span, "!1")


@pytest.mark.parametrize(
    "callee",
    [
        "declare i32 @g(i32, ptr)",
        "define weak i32 @g(i32, ptr) { ret i32 0 }",
        "define i32 @g(i32, ptr byval(i32)) { ret i32 0 }",
        "define i32 @g(i32, ptr) { unreachable }",
        "define amdgpu_gfx_whole_wave i32 @g(i32, ptr) { ret i32 0 }",
        "define i32 @g(i32, ptr) { %t = call token @llvm.experimental.convergence.entry()  ret i32 0 }",
        "define i32 @g(i32, ptr) { %r = call i32 @g(i32 %0, ptr %1)  ret i32 %r }",
        "define i32 @g(i32, ptr) { %r = call i32 @f(i32 %0, ptr %1)  ret i32 %r }",
        "define i32 @g(i32, ptr) {" + " store i32 %0, ptr %1" * 200 + " ret i32 0 }",
    ],
)
def test_calls_that_stay(callee):
    assert prepared(CALLER + callee)[2]["%r"].callee == "g"


def test_inlining_a_tower_of_calls_is_bounded():
    tower = "".join(f"define void @g{n}() {{ {f'call void @g{n + 1}() ' * 20} ret void }}" for n in range(40))
    _, function, _ = prepared(tower + "declare void @g40() define void @f() { call void @g0() ret void }")
    assert sum(1 for _ in function.instructions()) < 200


def test_unoptimised_variables_become_values():
    _, function, found = prepared("""
        define void @set(ptr %p, i32 %v) {
          %p.addr = alloca ptr  store ptr %p, ptr %p.addr
          %q = load ptr, ptr %p.addr  store i32 %v, ptr %q  ret void }
        define i32 @f(i32 %a, i1 %c) {
          %slot = alloca i32, addrspace(5)
          %flat = addrspacecast ptr addrspace(5) %slot to ptr
          call void @llvm.lifetime.start.p5(ptr addrspace(5) %slot)
          %early = load i32, ptr %flat, align 4
          br i1 %c, label %left, label %right
        left:  call void @set(ptr %flat, i32 7)  br label %end
        right: store i32 7, ptr %flat  br label %end
        end:   %late = load i32, ptr %flat  ret i32 %late }""")
    assert found["%early"].operands[0].elements == (Undefined.UNDEF,)
    assert "align" not in found["%early"].attributes
    assert found["%late"].operands[0].opcode == "phi"
    assert not {"load", "store", "call"} & {i.opcode for i in function.instructions()}


@pytest.mark.parametrize(
    "use",
    [
        "store ptr %slot, ptr %p",
        "store i8 1, ptr %slot",
        "store volatile i32 1, ptr %slot",
        "call void @llvm.memset(ptr %slot)",
        "%q = getelementptr i8, ptr %slot, i32 1",
        "%r = frobnicate ptr %slot",
    ],
)
def test_variables_that_stay_in_memory(use):
    text = f"define i32 @f(ptr %p) {{ %slot = alloca i32\n{use}\n%v = load i32, ptr %slot  ret i32 %v }}"
    assert prepared(text)[2]["%v"].opcode == "load"


def test_only_the_irreducible_part_of_a_loop_is_collapsed():
    _, function, found = prepared("""define i32 @f(i32 %n, i1 %c) {
        entry: br label %head
        head:  %i = phi i32 [0, %entry], [%next, %latch]
               %seed = mul i32 %i, 3  br i1 %c, label %a, label %b
        a:     %x = phi i32 [%seed, %head], [%y, %b]  br i1 %c, label %b, label %latch
        b:     %y = add i32 %n, 1  br i1 %c, label %a, label %latch
        latch: %z = phi i32 [1, %a], [2, %b]
               %next = add i32 %i, 1  br i1 %c, label %head, label %end
        end:   ret i32 %z }""")
    assert [found[name].opcode for name in ("%i", "%z", "%x", "%y")] == [
        "phi",
        "phi",
        "unmodelled",
        "unmodelled",
    ]
    assert found["%y"].predicate == "irreducible cycle"
    assert len(set(found["%z"].blocks)) == 2
    effects = [i for i in function.instructions() if i.opcode == "unmodelled" and not i.name]
    assert {"%seed", "%n", "%c"} == {value.name for effect in effects for value in effect.operands}


def random_function(generator, name, callee, size):
    """Unoptimised code with any control flow, over three variables."""
    lines = [f"define i32 @{name}(i32 %a) {{"]
    lines += [f"%v{v} = alloca i32  store i32 {'%a' if v else 5}, ptr %v{v}" for v in range(3)]
    lines.append("br label %b0")
    for n in range(size):
        lines.append(f"b{n}: %x{n} = load i32, ptr %v{generator.randrange(3)}")
        calls = callee and generator.random() < 0.3
        lines.append(f"%y{n} = " + (f"call i32 @{callee}(i32 %x{n})" if calls else f"add i32 %x{n}, {n + 1}"))
        if generator.random() < 0.7:
            lines.append(f"store i32 %y{n}, ptr %v{generator.randrange(3)}")
        if n == size - 1 or generator.random() < 0.1:
            lines.append(f"ret i32 %y{n}")
        else:
            taken, other = generator.randrange(size), generator.randrange(n + 1, size)
            lines.append(f"%c{n} = trunc i32 %y{n} to i1  br i1 %c{n}, label %b{taken}, label %b{other}")
    return "\n".join([*lines, "}"])


def run(module, function, argument, limit=300):
    """The result, or None if it takes too long."""
    known, memory, previous, block = {function.arguments[0]: argument}, {}, None, function.blocks[0]

    def value(operand):
        return operand.elements[0] if isinstance(operand, Constant) else known[operand]

    for _ in range(limit):
        known |= {phi: value(phi.operands[phi.blocks.index(previous)]) for phi in block.phis()}
        for i in block.instructions:
            match i.opcode, [] if i.opcode == "phi" else [value(operand) for operand in i.operands]:
                case "alloca", _:
                    known[i] = i
                case "store", [stored, address]:
                    memory[address] = stored
                case "load", [address]:
                    known[i] = memory[address]
                case "add" | "copy", terms:
                    known[i] = sum(terms)
                case "trunc", [number]:
                    known[i] = number & 1
                case "call", [given]:
                    known[i] = run(module, module.functions[i.callee], given)
                    if known[i] is None:
                        return None
                case "br", condition:
                    previous, block = block, i.blocks[condition == [0]]
                case "switch", [chosen, *cases]:
                    previous, block = block, i.blocks[cases.index(chosen) + 1 if chosen in cases else 0]
                case "ret", [result]:
                    return result
    return None


def test_random_functions_keep_their_results():
    generator, compared, collapsed = random.Random(7), 0, 0
    for _ in range(300):
        text = random_function(generator, "g", None, 3) + random_function(
            generator, "f", "g", generator.randint(2, 12)
        )
        module, function, _ = prepared(text)
        if any(i.opcode == "unmodelled" for i in function.instructions()):
            collapsed += 1
            continue
        assert not {"load", "store"} & {i.opcode for i in function.instructions()}
        assert all(len(set(phi.operands) - {phi}) > 1 for block in function.blocks for phi in block.phis())
        for argument in range(3):
            if (expected := run(module, module.functions["f"], argument)) is not None:
                assert run(module, function, argument) == expected
                compared += 1
    assert compared > 200 and collapsed > 20


def test_dispatched_cycles_keep_their_results():
    generator, compared = random.Random(11), 0
    for _ in range(300):
        text = random_function(generator, "f", None, generator.randint(4, 12))
        module, function, _ = prepared(text, dispatched=lambda key: True)
        assert not any(i.opcode == "unmodelled" for i in function.instructions())
        for argument in range(3) if any(i.opcode == "switch" for i in function.instructions()) else ():
            if (expected := run(module, module.functions["f"], argument)) is not None:
                assert run(module, function, argument, limit=5000) == expected
                compared += 1
    assert compared > 50


@pytest.mark.parametrize("back_edge", ["", "%b1"])
def test_five_thousand_blocks(back_edge):
    blocks = "".join(
        f"b{n}: %x{n} = load i32, ptr %v  %y{n} = add i32 %x{n}, 1  store i32 %y{n}, ptr %v"
        f"  br i1 %c, label %b{n + 1}, label %b{min(n + 2, 5000)}\n"
        for n in range(5000)
    )
    ending = f"br label {back_edge}" if back_edge else "ret void"
    _, _, found = prepared(
        f"define void @f(i1 %c) {{ %v = alloca i32  br label %b0\n{blocks} b5000: {ending} }}"
    )
    assert found["%x4999"].opcode == ("unmodelled" if back_edge else "copy")
