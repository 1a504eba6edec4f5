from functools import cache

import pytest

import uniprove
from uniprove.rewrite.backend import Backend

_KERNEL = """\
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) noalias noundef %table, ptr addrspace(1) noundef %out, \
i32 noundef %n) #0 {{
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
{body}
  ret void
}}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = {{ "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,256" {more}}}
"""


_backend = cache(Backend)


@pytest.fixture(autouse=True)
def one_backend(monkeypatch):
    """Starting LLVM takes longer than most of these tests do."""
    monkeypatch.setattr("uniprove.api.patch.Backend", _backend)


@pytest.fixture
def kernel():
    """Wraps instructions in a kernel. `LOOK UP %i` stands for `out[x] = table[i]`."""

    def kernel(body, *, whole_blocks=False):
        lines = []
        for line in map(str.strip, body.strip().splitlines()):
            if line.startswith("LOOK UP "):
                lines += (
                    f"  %p = getelementptr i32, ptr addrspace(1) %table, i32 {line.split()[-1]}",
                    "  %v = load i32, ptr addrspace(1) %p, align 4",
                    "  store i32 %v, ptr addrspace(1) %own",
                )
            else:
                lines.append(line if line.endswith(":") else f"  {line}")
        more = '"uniform-work-group-size"="true" ' if whole_blocks else ""
        return _KERNEL.format(body="\n".join(lines), more=more)

    return kernel


@pytest.fixture
def patch():
    """Patches a text. `verify` must accept the result, and a second patch must change nothing."""

    def patch(text, *, everything=False, llc=None, **facts):
        options = {"facts": uniprove.Facts(**facts), "everything": everything, "llc": llc}
        report = uniprove.patch(uniprove.Source("k.ll", text), **options)
        assert not report.errors
        assert not any("no answer" in note for note in report.notes), report.notes
        [result] = report.results
        if result.diff:
            patched = uniprove.Source("patched.ll", result.patched)
            assert (
                uniprove.verify(uniprove.Source("k.ll", text), patched, facts=options["facts"]).exit_code == 0
            )
            assert uniprove.patch(patched, **options).results[0].diff == ""
        return result

    return patch
