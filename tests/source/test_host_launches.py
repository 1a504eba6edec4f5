"""The facts that host code gives, beside the nearest code that must give none."""

import json
import os

import pytest
from programs import needs

import uniprove

pytestmark = needs("clang-22")

LAUNCHES = """\
struct Big { long a, b, c; };
struct Guard { ~Guard(); };
void work();
void keep(void *);
#define KERNEL(name) extern "C" __global__ void name(int *out, Big big, int n) { *out = n + big.a; }
KERNEL(fixed) KERNEL(twice) KERNEL(multiple) KERNEL(guarded) KERNEL(first) KERNEL(second) KERNEL(doubled)
KERNEL(passed) KERNEL(by_call) KERNEL(escaped) KERNEL(stored) KERNEL(idle) KERNEL(handled) KERNEL(unchecked)
KERNEL(too_large) KERNEL(stale) KERNEL(paired) KERNEL(by_power) KERNEL(no_power)
KERNEL(by_multiple) KERNEL(rest) auto *table = stored;
template <class K> __attribute__((noinline)) void start(K kernel, int size, Big big) {
  kernel<<<1, size>>>(nullptr, big, 7);
}
void run(int *out, Big big, int n, bool flag) {
  fixed<<<(n + 255) / 256, 256>>>(out, big, 5);
  twice<<<n, dim3(64, 4)>>>(out, big, n);
  twice<<<n, 128>>>(out, big, n);
  multiple<<<n, n * 64>>>(out, big, n * 64);
  if (n % 32 == 0 && n <= 512) guarded<<<1, n>>>(out, big, 0);
  (flag ? first : second)<<<1, 192>>>(out, big, n);
  int size = 64;
  while (size < n && size < 512) size *= 2;
  doubled<<<1, size>>>(out, big, n);
  start(passed, 320, big);
  void *arguments[] = {&out, &big, &n};
  API(LaunchKernel)((const void *)by_call, dim3(1), dim3(32, 2), arguments);
  escaped<<<1, 64>>>(out, big, n);
  keep((void *)escaped);
  stored<<<1, 64>>>(out, big, n);
  too_large<<<1, 2048>>>(out, big, n);
}
void throwing(int *out, Big big, int n) {
  Guard guard;
  try { work(); handled<<<1, 64>>>(out, big, n); } catch (...) { handled<<<1, 48>>>(out, big, n); }
  if (n == 64) work();
  unchecked<<<1, n>>>(out, big, 0);
}
void looping(int *out, Big big, int *sizes, bool flag) {
  for (int last = 1; *sizes; last = *sizes++) stale<<<1, *sizes>>>(out, big, last);
  if (flag) paired<<<1, 64>>>(out, big, 1); else paired<<<1, 96>>>(out, big, 2);
}
#define CASE(size) case size: work(); rest<<<size, 1>>>(out, big, 0); break;
void choosing(int *out, Big big, int n) {
  switch (n) {
  CASE(1) CASE(2) CASE(4) CASE(8) CASE(32) CASE(64) CASE(256)
  case 16: case 512: by_power<<<1, n>>>(out, big, 0); break;
  default: no_power<<<1, n>>>(out, big, 0);
  }
}
void stepping(int *out, Big big, int n) {
  switch (n) {
  CASE(64) CASE(128) CASE(256) CASE(320) CASE(448)
  case 192: case 384: by_multiple<<<1, n>>>(out, big, 0);
  }
}
"""


def facts_in(report):
    assert not report.errors
    return {
        kernel.name: [
            fact.partition(" (launched at")[0]
            for fact in kernel.assumptions
            if "launch" in fact or "host" in fact
        ]
        for kernel in report.results
    }


@pytest.fixture(scope="module", params=["hip", "cuda"])
def report(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("host") / f"é k.{request.param.removesuffix('da')}"
    text = f"#define API(name) {request.param}##name\n{LAUNCHES}"
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UNIPROVE_HEADERS", "stand-in")
        return uniprove.analyze(path, host_launches=True)


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        ("fixed", ["block 256x1x1", "gridDim.x <= 8388607", "gridDim.y == 1", "n == 5"]),
        ("twice", ["block 64x4x1 or 128x1x1", "n == gridDim.x"]),
        ("multiple", ["blockDim.x % 64 == 0", "blockDim.y == 1", "n == blockDim.x"]),
        ("guarded", ["blockDim.x % 32 == 0", "blockDim.x <= 512"]),
        ("first", ["block 192x1x1"]),
        ("second", ["block 192x1x1"]),
        ("doubled", ["block 64x1x1 or 128x1x1 or 256x1x1 or 512x1x1"]),
        ("passed", ["block 320x1x1", "n == 7"]),
        ("by_call", ["block 32x2x1"]),
        ("handled", ["block 48x1x1 or 64x1x1"]),
        ("paired", ["block 64x1x1 or 96x1x1", "n == 1 || n == 2"]),
        ("by_power", ["block 16x1x1 or 512x1x1"]),
        ("by_multiple", ["block 192x1x1 or 384x1x1"]),
    ],
)
def test_facts_are_found(report, kernel, expected):
    assert set(expected) <= set(facts_in(report)[kernel])


@pytest.mark.parametrize(
    ("kernel", "reason"),
    [
        ("escaped", "escapes at"),
        ("stored", "a variable holds"),
        ("idle", "no launch"),
        ("too_large", "beyond"),
    ],
)
def test_a_kernel_gets_no_facts(report, kernel, reason):
    [fact] = facts_in(report)[kernel]
    assert fact.startswith("no facts from host code") and reason in fact


@pytest.mark.parametrize("kernel", ["unchecked", "stale", "no_power"])
def test_what_only_seems_to_hold_is_no_fact(report, kernel):
    assert not [fact for fact in facts_in(report)[kernel] if "blockDim.x" in fact or "block " in fact]


def test_a_fact_names_its_line_and_the_premise_is_stated(report):
    [kernel] = [kernel for kernel in report.results if kernel.name == "fixed"]
    assert any(fact.startswith("block 256") and fact.endswith(":15)") for fact in kernel.assumptions)
    assert any("other files could launch it" in fact for fact in kernel.assumptions)


def test_a_build_gives_the_launches_of_all_its_files(tmp_path):
    files = {
        "k.h": 'extern "C" { __global__ void shared(int *); __global__ void in_cpp(int *); }',
        "a.hip": '#include "k.h"\n__global__ void shared(int *) {}\n__global__ void in_cpp(int *) {}\n'
        "static __global__ void own() {}\n"
        "void a() { shared<<<1, 64>>>(0); in_cpp<<<1, 64>>>(0); own<<<1, 64>>>(); }",
        "b.hip": '#include "k.h"\nstatic __global__ void own() {}\n'
        "void b() { shared<<<1, 48>>>(0); own<<<1, 32>>>(); }",
        "c.cpp": 'extern "C" void in_cpp(int *); void *address = (void *)in_cpp;',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    entries = [{"directory": ".", "file": name, "command": f"c++ -c {name}"} for name in list(files)[1:]]
    (tmp_path / "compile_commands.json").write_text(json.dumps(entries))
    report = uniprove.analyze(tmp_path / "compile_commands.json", host_launches=True)
    facts = facts_in(report)
    assert "block 48x1x1 or 64x1x1" in facts["shared"]
    assert "c.cpp names it" in facts["in_cpp"][0]
    own = {os.path.basename(k.file): " ".join(k.assumptions) for k in report.results if "own" in k.name}
    assert "block 64x1x1 (" in own["a.hip"] and "block 32x1x1 (" in own["b.hip"]


def test_verify_takes_the_launches_of_its_source(tmp_path):
    for name, value in (("a.hip", "threadIdx.x / 64"), ("b.hip", "0")):
        text = (
            f"__global__ void k(int *out) {{ out[threadIdx.x] = {value}; }} void run() {{ k<<<1, 64>>>(0); }}"
        )
        (tmp_path / name).write_text(text)
    [result] = uniprove.verify(tmp_path / "a.hip", tmp_path / "b.hip", host_launches=True).results
    assert result.verdict == "valid"


def test_the_users_facts_replace_the_hosts_and_broken_host_code_gives_none(tmp_path):
    (path := tmp_path / "k.hip").write_text("__global__ void k() {}\nvoid run() { k<<<1, 64>>>(); }")
    [kernel] = uniprove.analyze(path, host_launches=True, facts=uniprove.Facts(block="32")).results
    assert "block 32x1x1 (--block)" in kernel.assumptions and "launched" not in str(kernel.assumptions)
    path.write_text("__global__ void k() {}\nvoid run() { k<<<1, 64>>>(); missing(k); }")
    report = uniprove.analyze(path, host_launches=True)
    assert not any(facts_in(report).values()) and "no launches are read" in str(report.notes)


def facts_of_a_build(folder, files, flags=""):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    sources = (name for name in files if not name.endswith(".h"))
    entries = [{"directory": ".", "file": name, "command": f"c++ {flags} -c {name}"} for name in sources]
    (folder / "compile_commands.json").write_text(json.dumps(entries))
    report = uniprove.analyze(folder / "compile_commands.json", host_launches=True)
    return [" ".join(kernel.assumptions) for kernel in report.results]


def test_a_header_may_launch_for_a_file_that_is_not_read(tmp_path):
    files = {
        "api.h": "__global__ void k();\ninline void go(int size) { k<<<1, size>>>(); }",
        "a.hip": '#include "api.h"\n__global__ void k() {}\nvoid a() { go(64); }',
        "b.cpp": '#include "api.h"\nvoid b() { go(48); }',
    }
    [facts] = facts_of_a_build(tmp_path, files)
    assert "a header may launch it" in facts


@pytest.mark.parametrize("name", ["a$b", "größe"])
def test_a_name_that_llvm_quotes_is_found_in_another_file(tmp_path, name):
    files = {
        "a.hip": f"__global__ void {name}() {{}}\nvoid a() {{ {name}<<<1, 64>>>(); }}",
        "b.hip": f"__global__ void {name}();\nvoid b() {{ {name}<<<1, 48>>>(); }}",
    }
    [facts] = facts_of_a_build(tmp_path, files)
    assert "block 48x1x1 or 64x1x1" in facts


@pytest.mark.parametrize(("flag", "test"), [("-fopenmp", "ifdef _OPENMP"), ("-O0", "ifndef __OPTIMIZE__")])
def test_no_launch_is_lost_under_a_macro_that_a_flag_sets(tmp_path, flag, test):
    text = f"__global__ void k() {{}}\nvoid a() {{\nk<<<1, 64>>>();\n#{test}\nk<<<1, 48>>>();\n#endif\n}}"
    [facts] = facts_of_a_build(tmp_path, {"a.hip": text}, flag)
    assert "block 64x1x1" not in facts
