"""Attributes mean what LLVM's language reference says."""

import struct
from dataclasses import replace

import pytest
from semantics.spy import Gpu, Spy

from uniprove import Source
from uniprove.frontend.load import read_module
from uniprove.semantics import markers, pointers
from uniprove.semantics.attributes import _TABLE, Kind, attribute_named, of_result, restricted
from uniprove.semantics.effects import ACROSS_LANES, ANY, NONE, TRAPS
from uniprove.semantics.table import TABLE
from uniprove.semantics.wave import Scalar


def _function(text):
    source = Source("f.ll", f'target triple = "amdgcn-amd-amdhsa"\ndefine void @f{text}\nret void\n}}\n')
    return read_module(source).definitions[0]


def _outcome(wave, elements):
    if wave.undefined.any():
        return "undefined"
    return " ".join("poison" if poison and poison.value else "kept" for _, poison in elements)


def passed(parameter, *numbers, exact=True):
    """What becomes of each element of an argument."""
    [argument], wave = _function(f"({parameter} %a) {{").arguments, Spy(Gpu("gfx90a", 64), exact=exact)
    elements = [Scalar(wave.constant(number, argument.type.scalar.bits)) for number in numbers]
    return _outcome(wave, restricted(wave, elements, argument.type, argument.attributes))


def loaded(type_, metadata, number):
    load = next(_function(f"(ptr %p) {{\n%r = load {type_}, ptr %p, {metadata}").instructions())
    wave = Spy(Gpu("gfx90a", 64), exact=True)
    return _outcome(wave, of_result(wave, load, [Scalar(wave.constant(number, load.type.bits))]))


# The name of each bit of a class mask, and the names that stand for several.
CLASSES = ["snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf"]
MASKS = {name: 1 << bit for bit, name in enumerate(CLASSES)}
MASKS |= {"nan": 3, "inf": 516, "norm": 264, "sub": 144, "zero": 96, "all": 1023, "nan pinf nzero": 547}


def _ends_of_classes(width, infinity, least_normal):
    """For each bit of a mask, the lowest and the highest number in its class."""
    sign, quiet = 1 << (width - 1), infinity | least_normal >> 1
    positive = [(0,), (1, least_normal - 1), (least_normal, infinity - 1), (infinity,)]
    negative = [tuple(sign | number for number in ends) for ends in reversed(positive)]
    return [(infinity + 1, sign | quiet - 1), (quiet, 2 * sign - 1), *negative, *positive]


def _bits(code, number):
    return int.from_bytes(struct.pack(f">{code}", number))


FORMATS = {
    "half": (16, _bits("e", float("inf")), _bits("e", 2.0**-14)),
    "bfloat": (16, _bits("f", float("inf")) >> 16, _bits("f", 2.0**-126) >> 16),
    "float": (32, _bits("f", float("inf")), _bits("f", 2.0**-126)),
    "double": (64, _bits("d", float("inf")), _bits("d", 2.0**-1022)),
}


@pytest.mark.parametrize("type_", FORMATS)
@pytest.mark.parametrize("names", MASKS)
def test_nofpclass_poisons_the_classes_that_it_names(type_, names):
    cases = [(bit, number) for bit, ends in enumerate(_ends_of_classes(*FORMATS[type_])) for number in ends]
    expected = " ".join("poison" if MASKS[names] >> bit & 1 else "kept" for bit, _ in cases)
    for mask in (names, MASKS[names]):
        parameter = f"<{len(cases)} x {type_}> nofpclass({mask})"
        assert passed(parameter, *(number for _, number in cases)) == expected


@pytest.mark.parametrize(
    ("parameter", "kept", "poison"),
    [
        ("i8 range(i8 2, 5)", [2, 4], [1, 5]),
        ("i8 range(i8 -2, 2)", [-2, -1, 0, 1], [-3, 2]),
        ("i8 range(i8 1, 0)", [1, -1], [0]),
        ("i8 range(i8 0, -128)", [0, 127], [128, -1]),
        ("i8 range(i8 0, 0)", [], [0, 1, -1]),
        ("i8 range(i8 u0x10, u0x20)", [16, 31], [15, 32]),
        ("i1 range(i1 -1, 0)", [1], [0]),
        ("i128 range(i128 0, 18446744073709551617)", [2**64], [2**64 + 1]),
        ("ptr align 16", [0, 48], [8, 1]),
        ("ptr align(16)", [0, 48], [8]),
        ("ptr align 1", [0, 1], []),
        ("ptr nonnull", [1, 1 << 63], [0]),
        ("ptr addrspace(3) nonnull", [-1], [0]),
        # Only the address counts, and not the rest of a descriptor.
        ("ptr addrspace(7) nonnull", [1 << 31], [0, 1 << 32]),
        ("ptr addrspace(8) nonnull", [1 << 47], [0, 1 << 48]),
    ],
)
def test_a_value_outside_its_attribute_is_poison_and_undefined_only_with_noundef(parameter, kept, poison):
    numbers = kept + poison
    assert [passed(parameter, n) for n in numbers] == ["kept"] * len(kept) + ["poison"] * len(poison)
    firm = [passed(f"{parameter} noundef", n) for n in numbers]
    assert firm == ["kept"] * len(kept) + ["undefined"] * len(poison)


def test_a_vector_is_restricted_element_by_element():
    assert passed("<2 x i8> range(i8 0, 4)", 3, 4) == "kept poison"
    assert passed("<2 x ptr> align 4", 2, 4) == "poison kept"


def test_where_integers_wrap_only_a_noundef_range_counts():
    assert passed("i8 range(i8 0, 4)", 4, exact=False) == "kept"
    assert passed("i8 noundef range(i8 0, 4)", 4, exact=False) == "undefined"


@pytest.mark.parametrize(
    ("type_", "metadata", "outcomes"),
    [
        ("i8", "!range !{i8 -2, i8 0, i8 3, i8 6}", {-2: "kept", 0: "poison", 5: "kept", 6: "poison"}),
        ("i8", "!range !{i8 0, i8 2}, !noundef !{}", {1: "kept", 2: "undefined"}),
        ("ptr", "!align !{i64 8}", {8: "kept", 4: "poison"}),
        ("ptr", "align 8", {4: "kept"}),  # of the access, and not of what it finds
        ("ptr", "!nonnull !{}", {1: "kept", 0: "poison"}),
        ("float", "!nofpclass !{i32 64}", {0: "poison", 1 << 31: "kept"}),
    ],
)
def test_metadata_restricts_what_a_load_finds(type_, metadata, outcomes):
    assert {number: loaded(type_, metadata, number) for number in outcomes} == outcomes


EFFECTS = {
    "pure": ACROSS_LANES,
    "load": pointers.LOAD.effects,
    "store": pointers.STORE.effects,
    "volatile": pointers.ORDERED_ACCESSES[pointers.LOAD].effects,
    "shuffle": TABLE["llvm.nvvm.shfl.sync.up"].effects,
    "texel": TABLE["llvm.amdgcn.image.load.*"].effects,
    "call": markers.PLAIN_CALL.effects,
}
EVERYTHING = " ".join(EFFECTS)


@pytest.mark.parametrize(
    ("attribute", "keepers"),
    [
        ("memory(none)", "pure"),
        ("readnone", "pure"),
        ("memory(read)", "pure load texel"),
        ("readonly", "pure load texel"),
        ("memory(write)", "pure store"),
        ("writeonly", "pure store"),
        ("memory(readwrite)", EVERYTHING),
        ("memory(argmem: read)", "pure load"),
        ("argmemonly", "pure load store"),
        ("inaccessiblememonly", "pure shuffle"),
        ("inaccessiblemem_or_argmemonly", "pure load store shuffle"),
        ("memory(argmem: read, inaccessiblemem: write)", "pure load"),
        ("memory(read, argmem: readwrite)", "pure load store texel"),
        ("memory(readwrite, argmem: none)", "pure shuffle"),
        ("memory(readwrite, errnomem: none)", "pure load store shuffle"),
        ("memory(readwrite, target_mem1: read)", "pure load store shuffle texel"),
        ("nosync", "pure load store texel"),
        *((name, "pure load store volatile shuffle texel") for name in ("nounwind", "willreturn", "nofree")),
        ("speculatable", "pure"),
        ("noreturn", ""),
    ],
)
def test_a_promise_holds_of_the_effects_that_keep_it(attribute, keepers):
    [(key, text)] = _function(f"() {attribute} {{").attributes.items()
    assert attribute_named(key).kind is Kind.PROMISE
    assert [name for name, e in EFFECTS.items() if attribute_named(key).holds(text, e)] == keepers.split()


def test_what_may_be_undefined_is_not_speculatable():
    assert not attribute_named("speculatable").holds("", TRAPS)


def test_only_what_is_not_convergent_may_lose_the_attribute():
    holds = attribute_named("convergent").holds
    assert [holds("", e) for e in (NONE, replace(ANY, convergent=False), ACROSS_LANES)] == [True, True, False]


# Those whose breach is poison or undefined, or that change a value, how it is passed, or what may be done.
WITH_A_MEANING = """
    align alignstack allocalign allockind allocptr allocsize builtin byref byval captures convergent
    dead_on_return dead_on_unwind denormal-fp-math dereferenceable dereferenceable_or_null initializes inreg
    memory mustprogress naked nest noalias nobuiltin nocallback nocreateundeforpoison nodivergencesource
    nofpclass nofree nonnull norecurse noreturn nosync noundef nounwind null_pointer_is_valid range readnone
    readonly returned returns_twice signext speculatable sret strictfp willreturn writable writeonly zeroext
    !alias.scope !align !callees !dereferenceable !fpmath !invariant.group !invariant.load !llvm.access.group
    !llvm.loop !mmra !noalias !noalias.addrspace !nonnull !noundef !range !tbaa !tbaa.struct
"""


def test_no_attribute_with_a_meaning_is_taken_for_a_hint():
    hints = {key for key, attribute in _TABLE.items() if attribute.kind is Kind.HINT}
    assert {"noinline", "cold", "!prof"} <= hints
    assert hints & set(WITH_A_MEANING.split()) == set()
