"""Sorts the flags of a listed command: kept, harmless, or dropped and named.

The kept flags are an allow-list, so that none runs a program, loads a plugin or writes a file. They keep
their order and spelling, and clang's driver decides what they mean together.
"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from uniprove.errors import InputError, Place
from uniprove.frontend.source.gpus import is_gpu_flag

Option = tuple[str, ...]  # a flag, and its value if that is a word of its own

_PREPROCESSING = r"""
    -[DUI] | -i(system|quote|dirafter|nclude|macros|prefix|withprefix|withprefixbefore|sysroot|system-after)
  | -(cxx-|stdlib\+\+-)isystem | --(define|undefine)-macro | --include(-directory(-after)?)? | --imacros
  | --sysroot
"""
_KEPT_WITH_VALUE = re.compile(rf"{_PREPROCESSING} | --std | -target-feature", re.VERBOSE)
_OTHER_WITH_VALUE = re.compile(
    r"""-[oxLlBzT] | -M[FTQJ] | -X[\w-]+ | -mllvm | -target | -arch | -include-pch | -ivfsoverlay
      | -load | -(add-)?plugin | -plugin-arg-.+ | -rpath | -dependency-file | -resource-dir
      | --(output|language|param|config|serialize-diagnostics)
    """,
    re.VERBOSE,
)
_PREPROCESSOR_FLAG = re.compile(
    rf"(?!-include-pch)({_PREPROCESSING}).* | --?std(=.+)? | -f(no-)?(un)?signed-char", re.VERBOSE | re.DOTALL
)
_KEPT = re.compile(
    r"""-O([0-4szg]|fast)? | -ansi | -undef | -trigraphs | -pthread | -nostdinc(\+\+)? | -nostdlibinc
      | -stdlib=.+ | --gcc-(toolchain|install-dir)=.+ | -cl-[-\w=.+,]+ | -target-feature
      | -no(gpu|cuda)(inc|lib) | --no-offload(-inc|lib)
      | --gpu-max-threads-per-block=.+ | --cuda-feature=.+
      | --(rocm|hip|cuda|(rocm|hip)-device-lib)-path=.+
      | -m(no-)?(wavefrontsize64|cumode|tgsplit|xnack|sram-ecc|unsafe-fp-atomics|amdgpu-ieee|ms-bitfields)
      | -m(code-object-version|printf-kind)=\w+
      | -f(no-)?(
            fast-math | finite-math-only | unsafe-math-optimizations | associative-math | reciprocal-math
          | approx-func | signed-zeros | honor-(nans|infinities) | math-errno | rounding-math | trapping-math
          | (gpu|cuda)-(rdc|flush-denormals-to-zero|approx-transcendentals) | cuda-short-ptr
          | gpu-(defer-diag|allow-device-init|exclude-wrong-side-overloads)
          | offload-(uniform-block|implicit-host-device-templates) | cuda-host-device-constexpr
          | hip-(fp32-correctly-rounded-divide-sqrt|new-launch-api|kernel-arg-name)
          | atomic-(remote-memory|fine-grained-memory|ignore-denormal-mode)
          | (cxx-)?exceptions | rtti | strict-(aliasing|overflow|enums|return) | wrapv(-pointer)? | trapv
          | short-(enums|wchar) | char8_t | pack-struct | delete-null-pointer-checks | finite-loops
          | builtin(-\w+)? | inline(-functions)? | unroll-loops | (slp-|tree-)?vectorize | jump-tables
          | ms-(extensions|compatibility) | declspec | delayed-template-parsing | operator-names
          | gnu-keywords | access-control | elide-constructors | sized-deallocation | aligned-(allocation|new)
          | threadsafe-statics | dollars-in-identifiers | permissive
        )
      | -ffreestanding | -f(native-half-type|include-default-header)
      | -f(fp-(contract|model|eval-method)|denormal-fp-math(-f32)?|pack-struct|trivial-auto-var-init
          |(template|constexpr|bracket)-depth|constexpr-steps|gpu-default-stream|clang-abi-compat
          |gnuc-version|lax-vector-conversions)=[-\w.,]+
    """,
    re.VERBOSE,
)
_HARMLESS = re.compile(
    r"""-[cSvws] | -o(?!penmp).* | -[xL].* | -l(?!oad\b).*
      | --(output|language)(=.*)? | -M[DMPG]* | -M[FTQJ].* | -pipe | -emit-llvm | -m64
      | -W(?!p,).* | -R.+ | -pedantic(-errors)? | -Qunused-arguments | --serialize-diagnostics
      | -g([0-3]|gdb[0-3]?|dwarf.*|line-.+|split-dwarf|z(=.+)?|(no-)?column-info)?
      | -shared | -static(-lib.+)? | -rdynamic | -rpath | -z | -X(linker|assembler|cuda-ptxas|offload-linker)
      | --hip-link | --driver-mode=g(cc|\+\+) | --?save-temps(=.+)? | -mtune=.+ | -parallel-jobs=.+
      | --(no-)?(offload-(compress|new-driver)|gpu-bundle-output) | --offload-(jobs|compression-level)=.+
      | --(cuda|offload)-(device-only|host-device) | --(no-)?cuda-include-ptx=.+ | --genco
      | -(-target=|target\ )x86_64-[-\w]*linux[-\w]*
      | -f(no-)?(
            pic | PIC | pie | PIE | plt | common | (function|data)-sections | omit-frame-pointer | lto(=\w+)?
          | visibility[-=].+ | semantic-interposition | stack-(protector.*|clash-protection) | cf-protection.*
          | (asynchronous-)?unwind-tables | (color|caret)-diagnostics | diagnostics-.+ | crash-diagnostics
          | message-length=.+ | (error|[-\w]+-backtrace)-limit=.+ | debug-.+
          | (standalone|limit)-debug(-info)? | (file|macro)-prefix-map=.+ | pch-.+
          | time-(trace.*|report) | use-ld=.+
        )
    """,
    re.VERBOSE,
)
_JOINED_RESPONSE_FILE = re.compile(rf"({_PREPROCESSING})=?@", re.VERBOSE)
_FORWARDING = re.compile(r"-Xclang|-Xpreprocessor|-Xarch_.+")
_DEPENDENCY_OUTPUT = re.compile(r",-MM?D,[^,]*")
_PRECOMPILED = re.compile(r"\.[gp]ch$")


@dataclass
class SortedFlags:
    kept: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)  # those not known to be harmless, each with its value


def sort_clang_flags(words: Iterable[str], directory: str) -> SortedFlags:
    """`words` holds no response files, and neither the compiler nor its input."""
    flags = SortedFlags()
    options = list(_forwarded_options(words))
    included = {option[-1] for _, option in options if option[0] == "-include"}
    for forwarder, option in options:
        if option[0] == "-include-pch":
            if _PRECOMPILED.sub("", option[-1]) in included:  # as CMake writes it
                continue
            option = _header_of(option[-1], directory)
        spelt = _spelt(forwarder, option)
        if not forwarder and is_gpu_flag(option[0]):
            flags.kept += option
        elif _is_preprocessor_flag(option) or (_is_whole(option) and _KEPT.fullmatch(option[0])):
            flags.kept += spelt
        elif not (forwarder == "-Xarch_host" or _is_harmless(option)):
            flags.dropped.append(shlex.join(spelt))
    return flags


def sort_host_flags(words: Iterable[str]) -> SortedFlags:
    """For those that nvcc hands to its host compiler, which only preprocesses device code."""
    flags = SortedFlags()
    for forwarder, option in _forwarded_options(words):
        spelt = _spelt(forwarder, option)
        if _is_preprocessor_flag(option) or option == ("-pthread",):
            flags.kept += spelt
        elif not (_is_harmless(option) or option[0].startswith("-O")):
            flags.dropped.append(shlex.join(spelt))
    return flags


def _forwarded_options(words: Iterable[str]) -> Iterator[tuple[str, Option]]:
    """Each option, after the flag such as `-Xclang` that forwards it, if one does."""
    rest = _forwarded_words(words)
    for forwarder, word in rest:
        if _KEPT_WITH_VALUE.fullmatch(word) or _OTHER_WITH_VALUE.fullmatch(word):
            yield forwarder, (word, *(value for _, value in islice(rest, 1)))
        else:
            yield forwarder, (word,)


def _forwarded_words(words: Iterable[str]) -> Iterator[tuple[str, str]]:
    rest = iter(words)
    for word in rest:
        if _FORWARDING.fullmatch(word):
            yield word, next(rest, "")
        elif word.startswith("-Xclang="):
            yield "-Xclang", word.removeprefix("-Xclang=")
        elif word.startswith("-Wp,"):
            parts = _DEPENDENCY_OUTPUT.sub("", word).split(",")[1:]
            yield from (("-Xpreprocessor", part) for part in parts)
        else:
            yield "", word


def _spelt(forwarder: str, option: Option) -> list[str]:
    return [part for word in option for part in ([forwarder, word] if forwarder else [word])]


def _is_whole(option: Option) -> bool:
    """A flag with no value would take the next one for it, and clang reads more flags from an `@` word."""
    lacks_value = len(option) == 1 and _KEPT_WITH_VALUE.fullmatch(option[0])
    return not (lacks_value or option[-1].startswith("@") or _JOINED_RESPONSE_FILE.match(option[0]))


def _is_preprocessor_flag(option: Option) -> bool:
    return _is_whole(option) and bool(_PREPROCESSOR_FLAG.fullmatch(option[0]))


def _is_harmless(option: Option) -> bool:
    return any(_HARMLESS.fullmatch(text) for text in (option[0], " ".join(option)))


def _header_of(precompiled: str, directory: str) -> Option:
    """Another clang made it, from a header that as a rule lies beside it."""
    header = _PRECOMPILED.sub("", precompiled)
    if header == precompiled or not os.path.isfile(os.path.join(directory, header)):
        cause = "cannot use this precompiled header, and its source is not beside it"
        raise InputError(cause, Place(os.path.join(directory, precompiled)))
    return "-include", header
