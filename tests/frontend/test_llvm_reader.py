import random
import re
import struct
import subprocess
from pathlib import Path

import pytest
from programs import needs

from uniprove.errors import InputError, Source
from uniprove.frontend.llvm.module import parse_module
from uniprove.ir.model import Literal, Undefined
from uniprove.transforms.prepare import prepare

SAMPLE = Path(__file__).with_name("every_construct.ll").read_text()
NEWER = 'target triple = "amdgpu9.42-amd-amdhsa"'


def parse(text):
    return parse_module(Source("t.ll", text))


def values(module):
    return {i.name: i for function in module.definitions for i in function.instructions()}


def body(text, before=""):
    return values(parse(f"{before}\ndefine void @f(i32 %a, ptr %p) {{\n{text}\nret void\n}}"))


def summary(module):
    return [
        (i.name, i.opcode, i.type, i.flags, i.predicate, dict(i.attributes), len(i.operands))
        for function in module.definitions
        for i in function.instructions()
    ]


@needs("opt-22")
def test_the_sample_reads_alike_as_llvm_prints_it():
    printed = subprocess.run(
        ["opt-22", "-S"], input=SAMPLE, capture_output=True, text=True, check=True
    ).stdout
    assert [row[:5] for row in summary(parse(printed))] == [row[:5] for row in summary(parse(SAMPLE))]


def test_headers():
    module = parse(SAMPLE)
    kernel = module.functions["a kernel"]
    assert (kernel.convention, module.functions["helper"].linkage) == ("amdgpu_kernel", "internal")
    assert kernel.attributes["target-cpu"] == "gfx90a"
    assert kernel.attributes["!reqd_work_group_size"] == "i32 64, i32 1, i32 1"
    assert [argument.name for argument in kernel.arguments] == ["%out", "%0", "%v"]
    assert kernel.arguments[0].attributes == {"noalias": "", "align": "4"}
    assert [block.name for block in kernel.blocks] == ["1", "loop", '"the end"']
    assert module.address_taken == {"helper"}


def test_instructions():
    found = values(parse(SAMPLE))
    assert found["%x"].attributes == {"!range": "i32 0, i32 64", "nounwind": "", "memory": "none"}
    assert found["%printed"].operand_attributes == ({"noundef": ""}, {"signext": ""})
    assert found["%2"].flags == {"nuw", "nsw"}
    assert {"nnan", "reassoc"} < found["%sum"].flags
    assert (found["%done"].predicate, found["%done"].flags) == ("uge", {"samesign"})
    assert (found["%old"].predicate, found["%old"].flags) == ("umax", {"atomic", "volatile"})
    assert found["%seen"].attributes == {"syncscope": "agent", "ordering": "acquire", "align": "4"}
    assert (found["%lane"].callee, found["%lane"].attributes["constraints"]) == ("asm", "=v,s")
    assert found["%i"].operands[2] is found["%next"]
    assert found["%mixed"].operands[2].elements == (3, Undefined.POISON, 0)
    assert [found[name].type.text for name in ("%slot", "%less", "%swap", "%won")] == [
        *("ptr addrspace(5)", "<2 x i1>", "{ i32, i1 }", "i1")
    ]
    cast = found["%seen"].operands[0]
    assert (cast.block, cast.opcode, cast.operands[0].operands[0].name) == (None, "addrspacecast", "lds")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_spans_are_exact(ending):
    text = SAMPLE.replace("\n", ending)
    module = parse(text)
    written = {name: text[slice(*i.span)] for name, i in values(module).items()}
    assert written["%x"] == "%x = tail call i32 @llvm.amdgcn.workitem.id.x(), !range !1"
    kernel = module.functions["a kernel"]
    assert re.fullmatch(r"switch .*\]", text[slice(*kernel.blocks[0].terminator.span)], re.DOTALL)
    assert re.fullmatch(r"define protected.*ret void\s+}", text[slice(*kernel.span)], re.DOTALL)


def test_line_breaks_do_not_matter():
    code = re.sub(r"^;.*", "", SAMPLE)
    assert summary(parse(" ".join(code.split()))) == summary(parse(SAMPLE))
    assert summary(parse(code.replace(", ", ",\n"))) == summary(parse(SAMPLE))


def test_metadata_does_not_depend_on_numbering():
    renumbered = SAMPLE.replace("!2", "!20").replace("!3", "!31")
    assert summary(parse(renumbered)) == summary(parse(SAMPLE))
    assert summary(parse(SAMPLE.replace("mustprogress", "unroll.disable"))) != summary(parse(SAMPLE))


def test_layout():
    pair = values(parse(SAMPLE))["%slot"].element
    assert (pair.offsets, pair.size, pair.members[1].offsets) == ((0, 1), 11, (0, 2))
    mixed = "%s = alloca { i8, ptr addrspace(3), <3 x float>, i128 }"
    assert body(mixed)["%s"].element.offsets == (0, 4, 16, 32)
    assert body(mixed, 'target triple = "nvptx64-nvidia-cuda"')["%s"].element.offsets == (0, 8, 16, 32)
    assert body(mixed, 'target datalayout = "p3:16:16-v96:32"')["%s"].element.offsets == (0, 2, 4, 16)


@pytest.mark.parametrize(
    ("definition", "contents"),
    [
        ("constant [2 x i16] [i16 -1, i16 258]", b"\xff\xff\2\1"),
        ('constant [3 x i8] c"a\\0A\\\\"', b"a\n\\"),
        ("weak_odr constant { i8, i16 } { i8 1, i16 2 }", b"\1\0\2\0"),
        (
            "constant [2 x <2 x half>] [<2 x half> zeroinitializer, <2 x half> splat (half 1.0)]",
            b"\0\0\0\0\0<\0<",
        ),
        ("constant [2 x i8] [i8 1, i8 undef]", None),
        ("constant ptr @g", None),
        ("global i8 1", None),
        ("weak constant i8 1", None),
        ("externally_initialized constant i8 1", None),
        ("external constant i8", None),
    ],
)
def test_contents_of_constants(definition, contents):
    assert body("%v = load i8, ptr @g", f"@g = {definition}")["%v"].operands[0].contents == contents


@pytest.mark.parametrize(
    ("constant", "bits"),
    [
        *[("i8 -1", 255), ("i1 true", 1), ("i16 u0x8001", 0x8001), ("i16 s0x0001", 0xFFFF), ("ptr null", 0)],
        *[("float 1.500000e+00", 0x3FC00000), ("float -0.0", 1 << 31), ("float 0.1", 0x3DCCCCCD)],
        *[
            ("float 0x36A0000000000000", 1),
            ("float 0xFFF8000000000000", 0xFFC00000),
            ("float 1.0e99", 0x7F800000),
        ],
        *[("float f0x00800000", 0x800000), ("float -inf", 0xFF800000), ("float +qnan", 0x7FC00000)],
        *[("float +snan(0x5)", 0x7F800005), ("float 0x1.8p+1", 0x40400000), ("half 0xH3C00", 0x3C00)],
        *[("bfloat 0xR3F80", 0x3F80), ("bfloat 2.0", 0x4000), ("half 0x7FF0000000000000", 0x7C00)],
        ("fp128 0xL00000000000000003FFF000000000000", 0x3FFF << 112),
    ],
)
def test_literals(constant, bits):
    assert body(f"%v = freeze {constant}")["%v"].operands[0].elements == (bits,)


def test_decimal_doubles_round_as_python_does():
    generator = random.Random(1)
    for _ in range(200):
        text = f"{generator.uniform(-10, 10):.20f}e{generator.randint(-325, 306)}"
        [bits] = body(f"%v = freeze double {text}")["%v"].operands[0].elements
        assert bits.to_bytes(8, "little") == struct.pack("<d", float(text))


def test_llvm_14():
    module = parse("""
        %node = type { i32, %node*, [1 x %holder]*, void (%node)* }
        %holder = type { %node }
        declare void @llvm.dbg.value(metadata, metadata, metadata)
        define void @k(%holder addrspace(1)* %p, i32 (i32)* %f) {
          call void @llvm.dbg.value(metadata i32 %r, metadata !9, metadata !DIExpression()), !dbg !8
          %q = getelementptr %holder, %holder addrspace(1)* %p, i64 0, i32 0, i32 1
          %r = call i32 %f(i32 1), !dbg !8
          call i32 %f(i32 2)
          ret void
        }
        !nvvm.annotations = !{!0, !1}
        !0 = !{void (%holder addrspace(1)*, i32 (i32)*)* @k, !"kernel", i32 1, !"reqntidx", i32 64}
        !1 = !{void (%holder addrspace(1)*, i32 (i32)*)* @k, !"reqntidz", i32 2}
    """)
    kernel, found = module.functions["k"], values(module)
    assert list(found) == ["%q", "%r", "%1", ""]
    assert (found["%q"].type.text, found["%q"].element.size) == ("ptr addrspace(1)", 32)
    assert (found["%r"].callee, found["%r"].operands[-1], found["%r"].debug) == (
        "",
        kernel.arguments[1],
        "!8",
    )
    assert (kernel.convention, kernel.attributes["nvvm.reqntid"]) == ("ptx_kernel", "64,1,2")
    assert module.triple.startswith("nvptx64")


def test_debug_records_and_tokens():
    found = body("""
        %t = call token @llvm.experimental.convergence.anchor()
          #dbg_value(i32 %a, !5, !DIExpression(DW_OP_deref), !6)
        %r = call i32 @llvm.amdgcn.readfirstlane(i32 %a) [ "convergencectrl"(token %t) ]
    """)
    assert list(found) == ["%t", "%r", ""]
    assert found["%r"].token is found["%t"]


def test_unfamiliar_syntax_from_a_newer_llvm_does_not_stop_the_reader():
    found = body(
        """
        %new = frobnicate wildly i32 %a, { i32 1, i32 %a },
                   ptr %p, !dbg !3
        %used = add shiny nsw i32 %new, 1
        whistle
        %odd = load e5m2, ptr %p, align 1
        %kept = load i32, ptr %p, align 1, cached 3
        %sum = fadd nnan e5m2 %odd, %odd
        %long = freeze <vscale x 2 x i32> zeroinitializer
        %call = call posh(3) i32 @llvm.new(i32 plush %a, i32 strange)
        %grand = call i32 @llvm.new(i32 %a) grand
        call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 16) ]
    """,
        NEWER,
    )
    assert [value.name for value in found["%new"].operands] == ["%a", "%a", "%p"]
    assert (found["%new"].opcode, found["%new"].type.text, found["%new"].debug) == ("unmodelled", "i32", "!3")
    assert (found["%used"].opcode, found["%used"].flags) == ("add", {"shiny", "nsw"})
    assert (found["%odd"].type.kind, found["%kept"].opcode) == ("opaque", "unmodelled")
    assert (found["%sum"].opcode, found["%long"].type.kind) == ("unmodelled", "opaque")
    assert (found["%call"].flags, found["%grand"].opcode) == ({"posh"}, "unmodelled")
    assert isinstance(found["%call"].operands[1], Literal)
    unnamed = [i for i in found["%new"].block.instructions if not i.name]
    assert [i.predicate for i in unnamed] == ["whistle", 'call with a "align" bundle', ""]


def test_unmodelled_terminators_keep_their_edges():
    module = parse("""
        declare i32 @g(i32)
        define i32 @f(i32 %a) personality ptr @g {
          %r = invoke i32 @g(i32 %a)
                 to label %ok unwind label %bad
        ok:
          indirectbr ptr blockaddress(@f, %end), [label %end]
        bad:
          %e = landingpad { ptr, i32 }
                 cleanup
          resume { ptr, i32 } %e
        end:
          ret i32 %r
        }
    """)
    blocks = module.functions["f"].blocks
    assert [[s.name for s in block.successors] for block in blocks] == [["ok", "bad"], ["end"], [], []]


@pytest.mark.parametrize(
    ("code", "cause", "culprit"),
    [
        ("%b = add i32 %missing, 1 ret void }", "undefined value", "%missing"),
        ("br label %nowhere }", "undefined label", "%nowhere"),
        ("call void @absent() ret void }", "undefined function", "@absent"),
        ("%b = load i8, ptr @absent ret void }", "undefined global", "@absent"),
        ("%b = load i8, ptr null, !range !7 ret void }", "undefined metadata", "!7"),
        ("%a = add i32 1, 1 ret void }", "defined twice", "%a ="),
        ("br label %x x: br label %x x: ret void }", "defined twice", "x: ret"),
        ("%b = add i32 1, 1 next: ret void }", "terminator", "1 next"),
        ("%b = add i64 %a, 1 ret void }", "has type i32, but i64", "%a,"),
        ("%b = add i32 %c, 1 %c = add i64 1, 1 ret void }", "has type i64, but i32", "%c,"),
        ("%b = add i32 %a, 1.5 ret void }", "a value of type i32", "1.5"),
        ("%b = fadd i32 %a, %a ret void }", "does not work on i32", "fadd"),
        ("%b = zext i32 %a to i8 ret void }", "does not work on i32, i8", "zext"),
        ("%b = store i32 %a, ptr null ret void }", "no result", "%b"),
        ("ret i32 %a }", "returns void", "i32 %a }"),
        ("br label %x x: %p = phi i32 [0, %x] ret void }", "does not branch here", "%p"),
        ("br label %x x: %p = phi i32 [0, %0] br label %x }", "no value for its predecessor '%x'", "%p"),
        (
            "switch i32 %a, label %x [i32 1, label %x i32 1, label %x] x: ret void }",
            "twice",
            "i32 1, label %x]",
        ),
        ("%b = add i32 %a,", "never closed", "{"),
        ("ret void } defin void @g() { ret void }", "expected a function", "defin "),
        ("%b = alloca " + "[1 x " * 200 + "i8" + "]" * 200 + " ret void }", "nested more than", "[1 x"),
    ],
)
def test_errors_point_at_their_cause(code, cause, culprit):
    with pytest.raises(InputError, match=re.escape(cause)) as raised:
        parse("; a comment\ndefine void @f(i32 %a) { " + code)
    place = raised.value.place
    assert place.line == 2
    assert place.line_text[place.column - 1 :].startswith(culprit)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("int main() { return 0; }", "not LLVM IR"),
        ("%t = type { %t } @g = constant %t zeroinitializer", "contains itself"),
        ("declare void @f() declare void @f()", "defined twice"),
        ("@g = global i8 0\ndefin void @f() { ret void }", "expected 'define'"),
        ("%x = add i32 1, 2", "outside any function"),
        ("!0 = ", "not a complete node"),
    ],
)
def test_errors_outside_functions(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


def test_an_impossibly_large_array_is_opaque():
    assert body(f"%v = freeze [{2**64 - 1} x {{}}] zeroinitializer")["%v"].type.kind == "opaque"


def test_a_long_chain_of_named_types_does_not_recurse():
    types = "%t0 = type { i8 }\n" + "".join(f"%t{n + 1} = type {{ %t{n} }}\n" for n in range(2000))
    found = body("\n".join(f"%v{n} = freeze %t{n} undef" for n in range(2001)), types)
    assert found["%v2000"].operands[0].elements == (Undefined.UNDEF,)


def mutate(generator, text):
    pieces = re.findall(r"[-\w%@!#.]+|\s+|.", text)
    for _ in range(generator.choice([1, 1, 2, 4])):
        at, other = generator.randrange(len(pieces)), generator.choice(pieces)
        odd = generator.choice(
            ["", "void", "label", "i0", "9" * 30, "<0 x i8>", "²", '"', "%", "@", "*", "{}", "\n"]
        )
        pieces[at] = generator.choice(["", other, other, odd, f"{pieces[at]} {other}", pieces[at][:-1]])
    return "".join(pieces[: generator.randrange(len(pieces))] if generator.random() < 0.05 else pieces)


def fuzz(seed, rounds):
    """How many mutants were read. Any exception but InputError escapes."""
    generator, read = random.Random(seed), 0
    for _ in range(rounds):
        try:
            module = parse(mutate(generator, SAMPLE))
            for function in module.definitions:
                prepare(function, module)
            read += 1
        except InputError as error:
            assert error.place.line
    return read


def test_mutated_text_gives_a_module_or_an_input_error():
    assert 10 < fuzz(seed=1, rounds=400) < 360
