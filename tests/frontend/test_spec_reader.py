import pickle

import pytest

from uniprove.errors import InputError, Source
from uniprove.frontend.files import decode
from uniprove.frontend.spec import read_specs
from uniprove.frontend.spec.launch_file import read_launch_file
from uniprove.frontend.spec.launch_keys import parse_shape
from uniprove.frontend.spec.lower import lower_spec

CLAIM = "claims:\n  - uniform: threadIdx.y\n"
INPUTS = "args: {n: int, x: int, p: const int*}\n"


def read(text):
    [spec] = read_specs(Source("dir/k.yaml", text))
    return spec


def test_defaults():
    spec = read(CLAIM)
    assert (spec.name, spec.launch.waves, spec.launch.blocks) == ("k", (32, 64), None)
    assert (spec.launch.max_threads, spec.launch.edges, spec.launch.counts_work_items) == (
        1024,
        "none",
        False,
    )
    assert pickle.loads(pickle.dumps(spec)) == spec


@pytest.mark.parametrize(
    "written",
    ["64x4", "64X4x1", "64 x 4", "[64, 4]", "['64', 4, 1]", "'64x4'", "64, 4", "dim3(64, 4)", "\n- 64\n- 4"],
)
def test_spellings_of_a_shape(written):
    assert read(f"block: {written}\n{CLAIM}").launch.blocks == ((64, 4, 1),)


def test_a_shape_as_an_option():
    assert parse_shape("256") == parse_shape("0x100") == (256, 1, 1)
    with pytest.raises(InputError, match="block shape"):
        parse_shape("64x")


def test_launch_keys():
    launch = read(f"blocks: [128, [64, 32]]\nmax_block_threads: 2048\npartial_blocks: yes\n{CLAIM}").launch
    assert (launch.blocks, launch.max_block[0], launch.edges) == (((128, 1, 1), (64, 32, 1)), 2048, "smaller")


def test_a_target_sets_the_wave_and_the_limits():
    amd, nvidia = read(f"target: gfx90a\n{CLAIM}").launch, read(f"target: sm_90\n{CLAIM}").launch
    assert (amd.waves, amd.counts_work_items) == ((64,), True)
    assert (nvidia.waves, nvidia.max_block[2], nvidia.max_grid[1]) == ((32,), 64, 65535)
    assert read(f"target: gfx1100\nwave: 64\n{CLAIM}").launch.waves == (64,)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encodings_and_line_ends(encoding, newline):
    text = "block:\t'256' # é\ncode: |\n  int a = 1; // é\n  int b = c;\n" + CLAIM
    [spec] = read_specs(decode("k.yaml", text.replace("\n", newline).encode(encoding)))
    assert spec.launch.blocks == ((256, 1, 1),)
    with pytest.raises(InputError, match=r"k\.yaml:4:11: error: unknown name `c`"):
        lower_spec(spec)


def test_no_break_spaces_and_empty_keys():
    spec = read(f"name:\nassume:\ncode: |\nblock:\xa064\n{CLAIM}")
    assert (spec.name, spec.assumptions, spec.code, spec.launch.blocks) == ("k", (), None, ((64, 1, 1),))


def test_several_documents():
    specs = read_specs(Source("k.yaml", f"---\nname: a\n{CLAIM}---\n---\nname: b\n{CLAIM}...\n"))
    assert [(spec.name, spec.claims[0].place.line) for spec in specs] == [("a", 4), ("b", 9)]


@pytest.mark.parametrize(
    "text",
    [
        "n",
        "!x",
        "!!x",
        "!(x && n)",
        "! x",
        "~x",
        "010",
        "*p",
        "*p + 1",
        "n ? x : 1",
        "n ? x ? 1 : 2 : 3",
        "n?x: 1",
    ],
)
@pytest.mark.parametrize(
    "layout",
    [
        "assume:\n- {0} # why? x: y\nclaims:\n- uniform: {0}\n  when: {0}",
        "assume: [{0}]\nclaims: [{{uniform: {0}, when: {0}}}]",
    ],
)
def test_c_that_yaml_would_misread(layout, text):
    spec = read(INPUTS + layout.format(text))
    assert (spec.assumptions[0].text, spec.claims[0].text, spec.claims[0].when) == (text, text, text)


def test_aliases_still_work():
    spec = read("claims:\n- {uniform: threadIdx.x, when: &low threadIdx.x < 1}\n- {uniform: 1, when: *low}")
    assert spec.claims[1].when == "threadIdx.x < 1"


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("# nothing", "", "empty"),
        ("- 1", ":1:1", "expected a spec"),
        ("block: 64", ":1:1", "no `claims`"),
        ("blok: 64", ":1:1", "unknown key `blok`; did you mean `block`?"),
        ("block: 64\nblock: 65", ":2:1", "`block` is repeated"),
        ("novelty: 1\nversion: 2", ":2:10", "only version 1"),
        ("block: [32, 32, 2]", ":1:8", "limit of 1024"),
        ("block: [64, 0]", ":1:8", "no threads"),
        ("block: 1,024", ":1:8", "block shape"),
        ("block: [1, 2, 3, 4]", ":1:8", "block shape"),
        ("block: [[64], [128]]", ":1:9", "`blocks`"),
        ("block: 64\nblocks: [64]", ":2:9", "not both"),
        ("target: sm_90\nblock: 1x1x128", ":2:8", "at most 64"),
        ("target: gfx90a\nwave: 32", ":2:7", "cannot run"),
        ("target: mi300", ":1:9", "unknown target"),
        ("wave: [32, 16]", ":1:12", "wave size"),
        ("max_block_threads: 8193", ":1:20", "8192"),
        ("partial_blocks: maybe", ":1:17", "true or false"),
        (f"args: {{n: unsinged}}\n{CLAIM}", ":1:11", "did you mean `unsigned`?"),
        (f"args: {{int: int}}\n{CLAIM}", ":1:8", "cannot be the name"),
        (f"args: {{n: int}}\nvarying: {{n: int}}\n{CLAIM}", ":2:11", "both"),
        (f"varying: {{p: int*}}\n{CLAIM}", ":1:14", "pointer"),
        ("claims:\n- threadIdx.x", ":2:3", "expected a claim"),
        ("claims:\n- unifrom: 1", ":2:3", "did you mean `uniform`?"),
        ("claims:\n- uniform: 1\n  divergent: 2", ":3:14", "start each claim"),
        ("claims:\n- uniform: 1\n  when:", ":3:8", "expected a C condition"),
        ("claims:\n- uniform: &x", ":2:12", "quotes"),
        ("claims:\n- uniform: 'a' + 1", ":2:16", "quotes"),
        ("claims:\n\t- uniform: 1", ":2:1", "tab"),
        ("block: [64, 4\n", ":1:8", "invalid YAML"),
        ("block: !!python/object/apply:os.getcwd []", ":1:8", "block shape"),
        ("block: " + "[" * 5000, ":1:27", "limit of 20"),
        ("name: &a b\nassume: [" + "*a," * 1001 + "]", ":2:3010", "limit of 1000 aliases"),
        (f"name: &a {'1+' * 5000}1\nassume: [{'*a,' * 200}]\n{CLAIM}", ":1:1", "aliases expand"),
        ("#" * 1_000_001, "", "limit of 1,000,000"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_specs(text, place, cause):
    with pytest.raises(InputError) as caught:
        read(text)
    assert str(caught.value.place) == f"dir/k.yaml{place}"
    assert cause in caught.value.cause


@pytest.mark.parametrize(
    "written",
    [
        "x + oops",
        "x +\n      oops",
        "'x + ''a'' + oops'",
        '"x\\t+ \\x31 +\\n n +\\\n      oops"',
        ">-  # oops\n      x +\n\n      oops",
        "&anchor |\n      x /* é */ +\n        oops",
    ],
)
def test_places_inside_every_kind_of_scalar(written):
    text = f"{INPUTS}claims:\n  - uniform: {written}\n"
    with pytest.raises(InputError) as caught:
        lower_spec(read(text))
    assert caught.value.place == Source("dir/k.yaml", text).place(text.rindex("oops"))


@pytest.mark.parametrize("opening", ["", "version: 1\nkernels:\n"])
def test_launch_files(opening):
    text = f"{opening}- kernel: *gemm*\n  block: 64x4\n  assume: n > 0\n- {{kernel: 'scan<?>', wave: 32}}\n"
    first, second = pickle.loads(pickle.dumps(read_launch_file(Source("launch.yaml", text))))
    assert (first.pattern, first.blocks, first.waves, first.partial_blocks) == (
        "*gemm*",
        ((64, 4, 1),),
        None,
        None,
    )
    assert [condition.text for condition in first.conditions] == ["n > 0"]
    assert (second.pattern, second.waves, second.conditions) == ("scan<?>", (32,), ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("- block: 64", "`kernel` is missing"),
        ("- kernal: k", "did you mean"),
        ("version: 2", "version 1"),
    ],
)
def test_bad_launch_files(text, cause):
    with pytest.raises(InputError, match=cause):
        read_launch_file(Source("launch.yaml", text))
