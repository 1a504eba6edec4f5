"""Translates nvcc's flags into clang's."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator

from uniprove.errors import InputError
from uniprove.frontend.source.clang_flags import SortedFlags, sort_host_flags
from uniprove.frontend.source.response_files import expand_response_files


def _short_names(table: str) -> dict[str, str]:
    """From entries such as `define-macro:D`, or `std` where both names are the same."""
    pairs = (entry.split(":") for entry in table.split())
    return {name: f"-{pair[-1]}" for pair in pairs for name in (f"--{pair[0]}", f"-{pair[-1]}")}


_HARMLESS_WITH_VALUE = _short_names("""
    output-file:o output-directory:odir dependency-output:MF dependency-target-name:MT x library:l
    library-path:L compiler-bindir:ccbin archiver-binary:arbin cudart cudadevrt optimize:O machine:m
    linker-options:Xlinker archive-options:Xarchive ptxas-options:Xptxas nvlink-options:Xnvlink Xfatbin
    gpu-code:code maxrregcount threads:t split-compile split-compile-extended keep-dir time Werror
    diag-error diag-suppress diag-warn compress-mode optimization-info:opt-info dopt frandom-seed
    ftemplate-backtrace-limit static-global-template-stub device-entity-has-hidden-visibility
""")
_WITH_VALUE = _HARMLESS_WITH_VALUE | _short_names("""
    define-macro:D undefine-macro:U include-path:I system-include:isystem pre-include:include std
    compiler-options:Xcompiler gpu-architecture:arch generate-code:gencode relocatable-device-code:rdc
    ftz fmad prec-div prec-sqrt default-stream ftemplate-depth Xcudafe Xcicc entries:e
""")
_HARMLESS_SWITCHES = _short_names("""
    compile:c ptx cubin fatbin debug:g generate-line-info:lineinfo source-in-ptx:src-in-ptx keep save-temps
    generate-dependencies-with-compile:MD generate-nonsystem-dependencies-with-compile:MMD verbose:v shared
    disable-warnings:w Wno-deprecated-gpu-targets Wno-deprecated-declarations Wreorder m64 no-compress
    Wext-lambda-captures-this resource-usage:res-usage display-error-number:err-no allow-unsupported-compiler
    forward-unknown-to-host-compiler forward-unknown-to-host-linker forward-unknown-opts use-local-env
    extra-device-vectorization dlink-time-opt:dlto lto objdir-as-tempdir:objtemp
""")
_SWITCHES = _HARMLESS_SWITCHES | _short_names("""
    device-c:dc device-w:dw device-debug:G use_fast_math extended-lambda expt-extended-lambda
    expt-relaxed-constexpr restrict
""")
_HARMLESS = {*_HARMLESS_WITH_VALUE.values(), *_HARMLESS_SWITCHES.values()}

# Several spellings set one thing, and the last of them wins.
_SAME_AS = {
    "-dc": ("-rdc", "true"),
    "-dw": ("-rdc", "false"),
    "-expt-extended-lambda": ("-extended-lambda", ""),
}
_SETTINGS: dict[tuple[str, str], tuple[str, ...]] = {
    ("-rdc", "true"): ("-fgpu-rdc", "-D__CUDACC_RDC__"),
    ("-G", ""): ("-D__CUDACC_DEBUG__",),
    ("-extended-lambda", ""): ("-D__CUDACC_EXTENDED_LAMBDA__",),
    ("-expt-relaxed-constexpr", ""): ("-D__CUDACC_RELAXED_CONSTEXPR__",),
    ("-default-stream", "per-thread"): ("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1",),
    # Not `-ffast-math`, which also promises that there are no NaNs.
    ("-use_fast_math", ""): (
        "-fgpu-approx-transcendentals",
        "-fapprox-func",
        "-fgpu-flush-denormals-to-zero",
    ),
    ("-ftz", "true"): ("-fgpu-flush-denormals-to-zero",),
    ("-ftz", "false"): ("-fno-gpu-flush-denormals-to-zero",),
    ("-fmad", "false"): ("-ffp-contract=off",),
    **dict.fromkeys(
        [("-rdc", "false"), ("-fmad", "true"), ("-prec-div", "true"), ("-prec-sqrt", "true")], ()
    ),
    **dict.fromkeys([("-default-stream", "legacy"), ("-default-stream", "null")], ()),
}
_LISTS = ("-D", "-U", "-I", "-isystem", "-include")
_JOINED = re.compile(r"(-[DUIlLOtm])(.+)", re.DOTALL)
_LIST_ITEM = re.compile(r'(?:\\.|"(?:\\.|[^"\\])*"|[^,])+', re.DOTALL)
_ARCHITECTURE = re.compile(r"(?:sm|compute|lto)_([0-9]+[af]?)")
_ONLY_DIAGNOSTICS = re.compile(r"(\s*,?--(diag_\w+[= ]\w+(,\w+)*|display_error_number))+")


def translate_nvcc_flags(words: Iterable[str], directory: str) -> SortedFlags:
    """`words` holds no response files, and neither the compiler nor its input."""
    host: list[str] = []
    own = SortedFlags()
    settings: dict[str, str] = {}
    gpus: list[str] = []
    last_arch: list[str] = []
    for name, value in _options(words):
        name, value = _SAME_AS.get(name, (name, value))
        if name in _LISTS:
            own.kept += _list_flags(name, value)
        elif name in ("-std", "-ftemplate-depth"):
            own.kept.append(f"{name}={value}")
        elif name == "-Xcompiler":
            host += expand_response_files(_host_words(value), directory)
        elif name == "-gencode":
            gpus.append(_gpu(match[1] if (match := re.search(r'arch="?([^,"]*)', value)) else value))
        elif name == "-arch":  # `sm_90a` also compiles the file for any GPU from sm_90 on
            last_arch = [_gpu(value), *([value[:-1]] if re.fullmatch(r"sm_[0-9]+[af]", value) else [])]
        elif (name, value) in _SETTINGS:
            settings[name] = value
        elif not name:
            host.append(value)
        elif not (name in _HARMLESS or (name == "-Xcudafe" and _ONLY_DIAGNOSTICS.fullmatch(value))):
            own.dropped.append(shlex.join(filter(None, (name, value))))
    # nvcc puts the host compiler's flags before its own, wherever they stand.
    flags = sort_host_flags(host)
    in_order = sorted(settings.items(), key=lambda setting: setting[0] != "-use_fast_math")
    flags.kept += [flag for setting in in_order for flag in _SETTINGS[setting]]
    flags.kept += [*own.kept, *(f"--offload-arch={gpu}" for gpu in (*last_arch, *gpus))]
    flags.dropped += own.dropped
    return flags


def _options(words: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each option's short name and its value. A word that nvcc would forward to the host has no name."""
    rest = iter(words)
    for word in rest:
        name, equals, value = word.partition("=")
        if word in _SWITCHES:
            yield _SWITCHES[word], ""
        elif name in _WITH_VALUE:
            yield _WITH_VALUE[name], value if equals else next(rest, "")
        elif (match := _JOINED.fullmatch(word)) and (match[1] not in ("-t", "-m") or match[2].isdecimal()):
            yield match[1], match[2]
        else:
            yield "", word


def _items(value: str) -> list[str]:
    return [item.replace("\\,", ",") for item in _LIST_ITEM.findall(value)]


def _list_flags(name: str, value: str) -> Iterator[str]:
    for item in _items(value):
        if item.startswith("@"):  # clang would read more flags from such a file
            raise InputError(f"cannot pass `{name} {item}` to clang")
        yield from (name, item)


def _host_words(value: str) -> list[str]:
    try:
        return [word for item in _items(value) for word in shlex.split(item)]
    except ValueError as error:
        raise InputError(f"cannot split `-Xcompiler {value}`: {str(error).lower()}") from None


def _gpu(architecture: str) -> str:
    """The virtual architecture sets `__CUDA_ARCH__`, so it names the GPU. Other words are refused later."""
    match = _ARCHITECTURE.fullmatch(architecture)
    return f"sm_{match[1]}" if match else architecture
