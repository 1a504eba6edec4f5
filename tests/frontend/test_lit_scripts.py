"""What the RUN lines of a test ask of `opt`, and which of them are skipped."""

import pytest
from programs import installed

from uniprove.errors import InputError, Source
from uniprove.frontend.lit import OptRun, Skipped, opt_runs
from uniprove.frontend.opt_catalogue import catalogue_of

AMD = "-mtriple=amdgcn-amd-amdhsa"


def read(text, **target):
    return list(opt_runs(Source("t.ll", text), catalogue_of(installed("opt-22")), **target))


def script(*lines):
    return "".join(f"; RUN: {line}\n" for line in lines)


def commands(text, **target):
    """Each line's number, with the words for `opt`, or with why it gets none."""

    def describe(found):
        if isinstance(found, OptRun):
            return " ".join(found.pipeline.words)
        return found.reason if isinstance(found, Skipped) else f"error: {found.cause}"

    return [(found.place.line, describe(found)) for found in read(text, **target)]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"opt -S {AMD} -passes=dce < %s | FileCheck %s", f"{AMD} -passes=dce"),
        ("opt --mtriple amdgcn --mcpu gfx90a -p dce %s -o -", "-mtriple=amdgcn -mcpu=gfx90a -passes=dce"),
        ("opt -mattr=+wavefrontsize64 -passes=dce %s 2>&1", "-mattr=+wavefrontsize64 -passes=dce"),
        ("opt-22 -passes='function(sroa<modify-cfg>,dce)' %s", "-passes=function(sroa<modify-cfg>,dce)"),
        ("opt -passes=loop-unroll -unroll-threshold 9 %s", "-unroll-threshold=9 -passes=loop-unroll"),
        ("opt -passes=licm -disable-licm-promotion %s", "-disable-licm-promotion -passes=licm"),
        ("opt -passes=dce -stats -debug-only=x -print-after-all -verify-each %s", "-passes=dce"),
        ("opt -passes=dce -pass-remarks-output=%t.yaml %s -o %t", "-passes=dce"),
        ("opt -O2 %s", "-passes=default<O2>"),
        ("opt -structurizecfg -si-annotate-control-flow %s", "-structurizecfg -si-annotate-control-flow"),
        ("opt -instcombine -gvn %s", "-passes=instcombine,gvn"),
        ("opt -amdgpu-codegenprepare -verify %s", "-amdgpu-codegenprepare -verify"),
        ("llvm-as < %s | opt -passes=dce | llvm-dis | FileCheck %s", "-passes=dce"),
    ],
)
def test_a_line_is_honoured(line, words):
    assert commands(script(line)) == [(1, words)]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("llc < %s | FileCheck %s", "it runs llc, not opt"),
        ("llc -run-pass=machine-cse %s", "only in a .mir file"),
        ("FileCheck %s < %t", "it runs FileCheck, not opt"),
        ("not opt -passes=dce %s", "expects opt to fail"),
        ("env A=1 opt -passes=dce %s", "environment"),
        ("opt -passes='print<uniformity>' %s", "no pass that changes the IR"),
        ("opt -mtriple=x86_64-- -passes=dce %s", "not AMDGPU or NVPTX"),
        ("sed s/a/b/ %s | opt -passes=dce", "comes from sed"),
        ("opt -passes=dce %S/Inputs/other.ll", "no part of this file"),
        ("opt -passes=dce $(cat %s)", "no part of this file"),
        ("opt -mcpu=%gpu -passes=dce %s", "substitution"),
        ("opt -no-such-option -passes=dce %s", "not among the options"),
        ("opt -load=mine.so -passes=dce %s", "-load is not allowed"),
        ("opt -load-pass-plugin mine.so -passes=dce %s", "-load-pass-plugin is not allowed"),
        ("opt -internalize-public-api-file=names -passes=dce %s", "not allowed"),
        ("opt @more -passes=dce %s", "response file"),
        ("opt -passes=dot-cfg %s", "not allowed"),
        ("opt -passes='sample-profile<a/b>' %s", "not allowed"),
    ],
)
def test_a_line_is_skipped_with_its_reason(line, reason):
    [found] = read(script(line))
    assert isinstance(found, Skipped) and reason in found.reason


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (script("opt -passes='dce %s"), "no closing quotation"),
        (script("opt -passes=dce \\"), "backslash"),
        (script("opt %s -mcpu"), "-mcpu needs a value"),
        (script("opt -O2 -passes=dce %s"), "not both"),
        (script("%if asserts opt"), "%if"),
        ("; DEFINE: gpu\n", "expected '%{name} = value'"),
    ],
)
def test_a_malformed_line_is_an_error_and_the_next_is_still_read(text, cause):
    error, *_, last = read(text + "; XFAIL: no-such-feature\n" + script("opt -passes=dce %s"))
    assert isinstance(error, InputError) and cause in error.cause and error.place.line == 1
    assert isinstance(last, OptRun)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_continuations_definitions_and_conditions(ending):
    text = f"""\
; DEFINE: %{{gpu}} = gfx90a
; DEFINE: %{{run}} = opt {AMD} -mcpu=%{{gpu}}
; RUN: %{{run}} \\
; RUN:   -passes=dce %s
; REDEFINE: %{{gpu}} = gfx1100
; RUN: %{{run}} -passes=%if no-such-feature %{{gvn%}} %else %{{sink%}} %s
; END.
; RUN: opt -passes=gvn %s
"""
    assert commands(text.replace("\n", ending)) == [
        (3, f"{AMD} -mcpu=gfx90a -passes=dce"),
        (6, f"{AMD} -mcpu=gfx1100 -passes=sink"),
    ]


@pytest.mark.parametrize(
    ("directive", "runs"),
    [
        ("REQUIRES: amdgpu-registered-target", True),
        ("REQUIRES: shell && !no-such-feature", True),
        ("REQUIRES: shell, no-such-feature", False),
        ("UNSUPPORTED: target={{.*}}", False),
        ("XFAIL: *", False),
    ],
)
def test_a_file_that_lit_would_not_pass_is_skipped(directive, runs):
    [found] = read(script("opt -passes=dce %s") + f"; {directive}\n")
    assert isinstance(found, OptRun) == runs


def test_ir_is_followed_through_pipes_and_temporary_files():
    lines = f"opt {AMD} -passes=sroa %s -o %t.bc", "opt -passes=gvn %t.bc | opt -passes=dce"
    assert [([p.passes for p in r.earlier], r.pipeline.passes, r.triple) for r in read(script(*lines))] == [
        ([], "sroa", "amdgcn-amd-amdhsa"),
        (["sroa"], "gvn", "amdgcn-amd-amdhsa"),
        (["sroa", "gvn"], "dce", "amdgcn-amd-amdhsa"),
    ]


@pytest.mark.parametrize("line", ["sed -i s/a/b/ %t", "opt -load=mine.so %s -o %t", "cat %s >> %t"])
def test_a_file_that_an_unrun_command_changes_is_not_used(line):
    assert isinstance(read(script("opt -passes=sroa %s > %t", line, "opt -passes=dce %t"))[-1], Skipped)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_part_of_a_split_file_keeps_its_line_numbers(ending):
    text = script("split-file %s %t", "opt -passes=dce %t/b.ll") + ";--- a.ll\nfirst\n;--- b.ll\nsecond\n"
    assert read(text.replace("\n", ending))[-1].source.text.splitlines() == [*[""] * 5, "second"]


def test_the_users_target_fills_in_and_never_overrides():
    text = script("opt -passes=dce %s", "opt -mtriple=nvptx64 -mcpu=sm_90 -passes=dce %s")
    assert commands(text, triple="amdgcn", mcpu="gfx90a") == [
        (1, "-mtriple=amdgcn -mcpu=gfx90a -passes=dce"),
        (2, "it is for sm_90, and --mcpu asks for gfx90a"),
    ]
