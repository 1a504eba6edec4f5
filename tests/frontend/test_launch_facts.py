import pickle

import pytest

from uniprove.errors import InputError, Source
from uniprove.frontend.demangle import demangle, spellings
from uniprove.frontend.facts import check_facts_apply, fact_uses, gather_facts, launch_for
from uniprove.frontend.llvm.module import parse_module
from uniprove.options import Facts

AMD, NVPTX = "amdgcn-amd-amdhsa", "nvptx64-nvidia-cuda"
REQUIRED = "!reqd_work_group_size !{i32 64, i32 4, i32 1}"
MANGLED = "_ZN2ns4scanILi4EEEvPi"


def parse(text, triple=AMD):
    return parse_module(Source("t.ll", f'target triple = "{triple}"\n{text}'))


def launch(attributes="", triple=AMD, convention=None, after="", **facts):
    if convention is None:
        convention = "ptx_kernel" if triple == NVPTX else "amdgpu_kernel"
    module = parse(f"define {convention} void @k(i32 %n) {attributes} {{ ret void }}\n{after}", triple)
    return launch_for(module, module.functions["k"], gather_facts(Facts(**facts)))


@pytest.mark.parametrize(
    ("given", "waves", "in_halves"),
    [
        ({}, (32, 64), None),
        ({"wave": 32}, (32,), None),
        ({"mcpu": "gfx90a"}, (64,), False),
        ({"attributes": '"target-features"="+wavefrontsize32"'}, (32,), None),
        ({"attributes": '"target-cpu"="gfx1100"'}, (32,), True),
        ({"attributes": '"target-cpu"="gfx1100"', "wave": 64}, (64,), True),
        ({"attributes": '"target-cpu"="gfx1100" "target-features"="-wavefrontsize32"'}, (32,), True),
        ({"attributes": '"target-cpu"="gfx1201" "target-features"="+dpp,+wavefrontsize64"'}, (64,), False),
        ({"attributes": '"target-cpu"="gfx11-generic"', "mcpu": "gfx1101"}, (32,), True),
        ({"triple": "amdgpu9.42-amd-amdhsa"}, (64,), False),
        ({"triple": "amdgpu12.50-amd-amdhsa"}, (32,), False),
        ({"triple": "amdgpu11-amd-amdhsa"}, (32,), True),
        ({"triple": NVPTX}, (32,), False),
    ],
)
def test_wave_size(given, waves, in_halves):
    found = launch(**given)
    assert (found.waves, found.permutes_in_halves) == (waves, in_halves)


def test_a_default_wave_size_is_stated_as_assumed():
    assert "wave 32 (assumed: the default of gfx1100)" in launch('"target-cpu"="gfx1100"').stated


@pytest.mark.parametrize(
    ("given", "blocks", "threads"),
    [
        ({}, None, (1, 1024)),
        ({"attributes": REQUIRED}, ((64, 4, 1),), (1, 1024)),
        ({"attributes": REQUIRED, "block": "64x4"}, ((64, 4, 1),), (1, 1024)),
        ({"attributes": REQUIRED, "convention": ""}, None, (1, 1024)),
        ({"attributes": '"amdgpu-flat-work-group-size"="64,256"'}, None, (64, 256)),
        ({"attributes": '"amdgpu-flat-work-group-size"="256,64"'}, None, (1, 1024)),
        ({"attributes": '"amdgpu-flat-work-group-size"="64,64"', "convention": ""}, None, (1, 1024)),
        ({"attributes": '"amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z"'}, None, (1, 1024)),
        ({"attributes": '"nvvm.reqntid"="96,2"', "triple": NVPTX}, ((96, 2, 1),), (1, 1024)),
        ({"attributes": '"nvvm.maxntid"="16,4"', "triple": NVPTX}, None, (1, 64)),
    ],
)
def test_block_shapes(given, blocks, threads):
    found = launch(**given)
    assert (found.blocks, (found.min_threads, found.max_threads)) == (blocks, threads)


@pytest.mark.parametrize(
    ("given", "edges"),
    [
        ({}, "partial"),
        ({"block": "64"}, "partial"),
        ({"attributes": '"uniform-work-group-size"="false" ' + REQUIRED}, "partial"),
        ({"attributes": '"uniform-work-group-size"="true"'}, "none"),
        ({"attributes": '"uniform-work-group-size"'}, "none"),
        ({"partial_blocks": False}, "none"),
        ({"triple": NVPTX}, "none"),
    ],
)
def test_edges(given, edges):
    assert launch(**given).edges == edges


def test_grid_and_code_object():
    assert launch('"amdgpu-max-num-workgroups"="8,2,1"').max_grid == (8, 2, 1)
    flag = '!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"amdhsa_code_object_version", i32 400}'
    typed = "declare i8 addrspace(4)* @llvm.amdgcn.implicitarg.ptr()"
    assert [launch(after=text).code_object for text in (flag, typed, "")] == [4, 4, 5]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"attributes": '"target-cpu"="gfx90a" "target-features"="+wavefrontsize32"'}, "waves of 64"),
        ({"attributes": '"target-features"="+wavefrontsize32"', "wave": 64}, "waves of 32"),
        ({"triple": NVPTX, "wave": 64}, "waves of 32"),
        ({"attributes": '"target-cpu"="gfx90a"', "mcpu": "gfx942"}, "is for gfx90a"),
        ({"mcpu": "sm_90"}, "is for amdgcn"),
        ({"mcpu": "pentium"}, "unknown GPU"),
        ({"assume": ("n >",)}, "<assume>:1"),
        ({"attributes": REQUIRED, "block": "256"}, "whose blocks have 64x4x1"),
        ({"attributes": '"amdgpu-flat-work-group-size"="1,64"', "block": "128"}, "1 to 64 threads"),
        ({"triple": NVPTX, "block": "1x1x128"}, "within 1024x1024x64"),
        ({"attributes": '"uniform-work-group-size"="true"', "partial_blocks": True}, "has none"),
    ],
)
def test_contradictions(given, cause):
    with pytest.raises(InputError, match=cause):
        launch(**given)


@pytest.mark.parametrize(
    ("given", "packed", "all_enter"),
    [
        ({}, True, True),
        ({"triple": NVPTX}, True, True),
        ({"triple": "amdgcn--amdpal"}, False, True),
        ({"convention": "amdgpu_cs"}, False, False),
        ({"convention": ""}, False, False),
    ],
)
def test_packing(given, packed, all_enter):
    found = launch(**given)
    assert (found.packed, found.all_lanes_enter) == (packed, all_enter)


def helper_launch(linkage="internal", extra="", **facts):
    module = parse(f"""
        define {linkage} void @leaf(i32 inreg %n) {{ call void @leaf(i32 %n) ret void }}
        define internal void @middle() {{ call void @leaf(i32 1) ret void }}
        define amdgpu_kernel void @a(i32 %n) "target-cpu"="gfx90a" "uniform-work-group-size" {REQUIRED} {{
          call void @middle() ret void }}
        define amdgpu_kernel void @b(i32 %n) "target-cpu"="gfx1100"
            !reqd_work_group_size !{{i32 8, i32 1, i32 1}} {{
          call void @leaf(i32 2) ret void }}
        {extra}""")
    return launch_for(module, module.functions["leaf"], gather_facts(Facts(**facts)))


def test_a_helper_covers_the_launches_of_its_kernels():
    found = helper_launch(assume=("gridDim.x < 9 && n > 5",))
    assert (found.packed, found.all_lanes_enter, found.edges, found.waves) == (
        True,
        False,
        "partial",
        (32, 64),
    )
    assert set(found.blocks) == {(64, 4, 1), (8, 1, 1)}
    assert found.permutes_in_halves is None
    assert [assumption.text for assumption in found.assumptions] == ["gridDim.x < 9"]
    assert [fact for fact in found.stated if "--assume" in fact] == ["gridDim.x < 9 (--assume)"]


@pytest.mark.parametrize(
    "given",
    [
        {"linkage": "linkonce_odr"},
        {"extra": "@table = global ptr @middle"},
        {"extra": "define amdgpu_kernel void @c(ptr %p) { store ptr @leaf, ptr %p  ret void }"},
        {"extra": "define amdgpu_cs void @shader() { call void @middle()  ret void }"},
    ],
)
def test_a_helper_that_others_may_call_has_no_packing(given):
    found = helper_launch(**given)
    assert (found.packed, found.blocks) == (False, None)


TWO_KERNELS = f"""
    define amdgpu_kernel void @{MANGLED}(ptr %p) {{ ret void }}
    define amdgpu_kernel void @plain(i32 %n) {{ ret void }}
    define void @device(i32 %n) {{ ret void }}"""


def from_file(tmp_path, text):
    path = tmp_path / "launch.yaml"
    path.write_text(text)
    user = gather_facts(Facts(launch_file=str(path)))
    path.unlink()
    return user


@pytest.mark.parametrize("pattern", [MANGLED, "ns::scan", "ns::scan<4>", "void ns::scan<4>(int*)", "*scan<*"])
def test_launch_file_patterns(tmp_path, pattern):
    user = from_file(tmp_path, f"- kernel: '{pattern}'\n  block: 128\n  wave: 64\n  assume: [gridDim.y == 1]")
    copy = pickle.loads(pickle.dumps(user))
    assert repr(copy) == repr(user)
    module = parse(TWO_KERNELS)
    matched, other, _ = (launch_for(module, function, copy) for function in module.definitions)
    assert (matched.blocks, matched.waves, len(matched.assumptions)) == (((128, 1, 1),), (64,), 1)
    assert (other.blocks, other.waves, other.assumptions) == (None, (32, 64), ())


OVERLOADS = {
    "k(int*)": "_Z1kPi",
    "k(int*, int*)": "_Z1kPiS_",
    "k(int const*)": "_Z1kPKi",
    "k(int)": "_Z1ki",
    "t<int*>": "_Z1tIPiEvv",
    "t<int, 4>": "_Z1tIiLi4EEvv",
}


def overloads(names):
    return parse("\n".join(f"define amdgpu_kernel void @{OVERLOADS[n]}() {{ ret void }}" for n in names))


@pytest.mark.parametrize(
    ("pattern", "absent", "matched"),
    [
        ("k(int*)", "", ["k(int*)"]),
        ("k(int *)", "", ["k(int*)"]),
        ("k(int *,int *)", "", ["k(int*, int*)"]),
        ("t<int*>", "", ["t<int*>"]),
        ("k(int*)", "k(int*)", ["k(int const*)"]),
        ("t<int*>", "t<int*>", ["t<int, 4>"]),
        ("k(int*, *)", "", ["k(int*, int*)"]),
        ("k(*)", "", list(OVERLOADS)[:4]),
        ("k(int*", "", list(OVERLOADS)[:4]),
        ("k", "", list(OVERLOADS)[:4]),
    ],
)
def test_an_exact_name_beats_a_pattern(tmp_path, pattern, absent, matched):
    user = from_file(tmp_path, f"- kernel: {pattern}\n  block: 64")
    names = [name for name in OVERLOADS if name != absent]
    module = overloads(names)
    assert [n for n in names if launch_for(module, module.functions[OVERLOADS[n]], user).blocks] == matched
    check_facts_apply(user, [fact_uses(module, user)])


def test_a_name_in_one_module_is_no_pattern_in_another(tmp_path):
    user = from_file(tmp_path, "- kernel: t<int*>\n  block: 64")
    with pytest.raises(InputError, match="mangled name"):
        check_facts_apply(user, [fact_uses(overloads([name]), user) for name in ("t<int*>", "t<int, 4>")])


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("n % 1,024 == 0", "without commas"),
        ("n > 0, n < 9", "discards"),
        ("0 < n < 9", "a < b && b < c"),
        ("n > 0 # && n < 9", "preprocessor"),
    ],
)
def test_slips_in_an_option(condition, cause):
    with pytest.raises(InputError, match=cause):
        fact_uses(parse(TWO_KERNELS), gather_facts(Facts(assume=(condition,))))


def test_a_comment_in_a_condition_ends_with_its_line(tmp_path):
    module = parse(TWO_KERNELS)
    for user in (
        from_file(tmp_path, "- kernel: plain\n  assume:\n  - n > // why\n    0 && n < 9"),
        gather_facts(Facts(assume=("n > // why\r0 && n < 9",))),
    ):
        launch = launch_for(module, module.functions["plain"], user)
        assert [assumption.with_casts for assumption in launch.assumptions] == ["(int)n > 0", "(int)n < 9"]


def test_an_assumption_binds_only_functions_that_share_its_argument():
    module, user = parse(TWO_KERNELS), gather_facts(Facts(assume=("n % 64 == 0",)))
    assert [len(launch_for(module, function, user).assumptions) for function in module.definitions] == [
        0,
        1,
        0,
    ]


def test_facts_that_apply_nowhere_are_refused(tmp_path):
    with_n, without = parse(TWO_KERNELS), parse("define amdgpu_kernel void @k() { ret void }")
    for user, cause in [
        (gather_facts(Facts(assume=("n > 0",))), "`n`"),
        (from_file(tmp_path, "- kernel: plain\n  block: 64"), "no function matches `plain`"),
    ]:
        uses = [pickle.loads(pickle.dumps(fact_uses(module, user))) for module in (without, with_n, without)]
        check_facts_apply(user, uses)
        with pytest.raises(InputError, match=cause):
            check_facts_apply(user, uses[:1])


def test_demangling():
    assert demangle(MANGLED) == "void ns::scan<4>(int*)"
    assert [demangle(name) for name in ("f", "_Zbroken")] == ["f", "_Zbroken"]
    assert "k" in spellings("_ZN12_GLOBAL__N_11kEv")
