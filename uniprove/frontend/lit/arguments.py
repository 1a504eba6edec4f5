"""The arguments of one `opt` command. Only those that are known to be harmless are handed on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from uniprove.errors import InputError, Source
from uniprove.frontend.opt import Pipeline, pass_elements
from uniprove.frontend.opt_catalogue import Catalogue

# The options whose text is known to be no file's name.
_TEXT_OPTIONS = frozenset(
    [
        "mtriple",
        "march",
        "mcpu",
        "mattr",
        "data-layout",
        "target-abi",
        "aa-pipeline",
        "amdgpu-use-native",
        "force-attribute",
        "force-remove-attribute",
        "disable-builtin",
        "enable-builtin",
        "internalize-public-api-list",
        "nvvm-reflect-add",
    ]
)
_PLAIN_KINDS = frozenset({"", "int", "uint", "long", "ulong", "number", "value", "N"})
_PLAIN_VALUE = re.compile(r"[-+]?\w+(\.\d+)?")
# The GPU targets keep some of their switches and limits even out of `--help-hidden`.
_UNLISTED = re.compile(r"(amdgpu|nvptx)-[\w-]+")
_UNLISTED_VALUE = re.compile(r"(?i)true|false|[0-9]+")

# These change only what `opt` reports or checks, so the line is run without them.
_REPORTING = re.compile(
    r"""S|f|q|color|disable-output|disable-verify|stats(-json)?|save-stats|info-output-file|ir-dump-directory
    |debug(-only|-pass|-pass-manager)?|(enable-)?debugify.*|(lto-)?pass-remarks.*|print-.*|filter-print-funcs
    |time-(passes|trace).*|verify-.*|preserve-(bc|ll)-uselistorder""",
    re.VERBOSE,
)
# A switch or a pass with one of these words in its name may write a file, start a viewer or end the run.
_OUTWARD = re.compile(
    r"""(?<![a-z])(dot|view\w*|dump\w*|export|save|gcov|polly|jscop|plugin|file(name)?|crash|bisect
    |help|version|thinlto-bc)(?![a-z])""",
    re.VERBOSE,
)
_PIPELINE = re.compile(r"[\w<>(),;=.\[\]|+ -]*")
_LEVEL = re.compile(r"O[0-3sz]")
_ONLY_PRINTS = re.compile(r"(print|require|invalidate)\b.*|verify\b.*|aa-eval|lint\b.*")


class Skip(Exception):
    """A command is not run, for the reason given."""


@dataclass
class Arguments:
    inputs: list[str] = field(default_factory=list)
    passes: str | None = None
    flagged_passes: list[str] = field(default_factory=list)  # `-O2` and old-style names, in order
    options: list[str] = field(default_factory=list)  # each one word, so that none can take the next

    def value_of(self, name: str) -> str:
        values = (
            option.partition("=")[2] for option in reversed(self.options) if option.startswith(f"-{name}=")
        )
        return next(values, "")


def read_arguments(words: Sequence[str], catalogue: Catalogue) -> Arguments:
    found, rest = Arguments(), iter(words)
    for word in rest:
        if word.startswith("@"):
            raise Skip(f"{word} is a response file, which may hold any option")
        if word == "-" or not word.startswith("-"):
            found.inputs.append(word)
            continue
        name, value = _name_and_value(word, rest, catalogue)
        if name in ("passes", "p"):
            found.passes = value
        elif _LEVEL.fullmatch(name) or (value is None and _is_pass(name, catalogue)):
            found.flagged_passes.append(name)
        elif not _REPORTING.fullmatch(name):
            found.options.append(_allowed(name, value, catalogue))
    return found


def _name_and_value(word: str, rest: Iterator[str], catalogue: Catalogue) -> tuple[str, str | None]:
    name, equals, value = word.removeprefix("-").removeprefix("-").partition("=")
    if equals:
        return name, value
    # Only a build with assertions lists `-debug-only`.
    if name in ("p", "debug-only") or "" not in catalogue.options.get(name, {""}):
        if (following := next(rest, None)) is None:
            raise InputError(f"-{name} needs a value")
        return name, following
    return name, None


def _is_pass(name: str, catalogue: Catalogue) -> bool:
    known = catalogue.passes, catalogue.legacy_passes, catalogue.analyses
    return name not in catalogue.options and any(name in names for names in known)


def _allowed(name: str, value: str | None, catalogue: Catalogue) -> str:
    if name in _TEXT_OPTIONS:
        if "%" in (value or ""):
            raise Skip(f"-{name}={value} has a substitution that the file does not define")
        return f"-{name}={value or ''}"
    if not _OUTWARD.search(name):
        if name in catalogue.options:
            if catalogue.options[name] <= _PLAIN_KINDS and _PLAIN_VALUE.fullmatch(value or "true"):
                return f"-{name}" if value is None else f"-{name}={value}"
        elif _UNLISTED.fullmatch(name) and _UNLISTED_VALUE.fullmatch(value or "true"):
            return f"-{name}={value or 'true'}"
        else:
            raise Skip(f"-{name} is not among the options and passes that this opt lists")
    raise Skip(f"-{name} is not allowed: it might load code, or read or write a file")


def check_pipeline(passes: str) -> None:
    if not _PIPELINE.fullmatch(passes) or _OUTWARD.search(passes):
        raise Skip(f"the pipeline '{passes}' is not allowed: it might read or write a file")


def pipeline_of(arguments: Arguments, catalogue: Catalogue) -> Pipeline | None:
    """None if the command would leave the IR as it is."""
    if arguments.passes is not None and arguments.flagged_passes:
        raise InputError(f"opt takes -passes or -{arguments.flagged_passes[0]}, not both")
    passes = arguments.passes or ",".join(arguments.flagged_passes)
    check_pipeline(passes)
    if all(map(_ONLY_PRINTS.fullmatch, pass_elements(passes))):
        return None
    as_written = Pipeline(catalogue.program, passes, tuple(arguments.options), in_scratch_folder=True)
    return (
        _old_style(as_written, arguments.flagged_passes, catalogue)
        if arguments.flagged_passes
        else as_written
    )


def _old_style(pipeline: Pipeline, names: Sequence[str], catalogue: Catalogue) -> Pipeline:
    """`opt` still takes the code generator's passes in this way. The others need the new spelling."""
    if all(name in catalogue.legacy_passes for name in names):
        legacy = replace(pipeline, is_legacy=True)
        with suppress(InputError):
            replace(legacy, options=("-mtriple=amdgcn",)).run(Source("", ""))
            return legacy
    names = [f"default<{name}>" if _LEVEL.fullmatch(name) else name for name in names]
    names = [name for name in names if name in catalogue.passes or name not in catalogue.analyses]
    units = {catalogue.passes.get(name, "Module") for name in names}
    is_flat = units in ({"Module"}, {"Function"})
    return replace(pipeline, passes=",".join(names if is_flat else map(catalogue.on_module, names)))
