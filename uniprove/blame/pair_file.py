"""One module that holds a function as `@src`, and what its passes make of it as `@tgt`."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping

from uniprove.blame.judge import Judge
from uniprove.blame.subject import Subject, exported
from uniprove.errors import InputError
from uniprove.frontend.llvm.names import key_of, readable, symbol_name
from uniprove.frontend.llvm.outline import entities
from uniprove.frontend.llvm.tokens import blank_comments
from uniprove.frontend.opt_catalogue import catalogue_of
from uniprove.frontend.pairs import Pair, pair_named, pairs_in_module
from uniprove.ir.model import Module
from uniprove.results import RewriteResult

_REFERENCE = re.compile(r'@(?:[-\w$.]+|"[^"]*")|"[^"]*"|[#!][0-9]+\b')
_CLUTTER = re.compile(
    r"^(?:; ModuleID|source_filename|; Function Attrs).*\n|(?<=:) +; preds = .*", re.MULTILINE
)
_NUMBER_OF_THE_TARGET = 10**6  # added to those of its attribute groups and metadata; `opt` numbers them anew


def pair_file(subject: Subject, judge: Judge) -> str:
    """With a heading for a bug report. Empty unless the text, read back, is invalid again."""
    pair = subject.pair
    source = _renamed(pair.source_module.source.text, {pair.name: "src"}, 0)
    merged = subject.with_text("\n".join([source, *_of_target(pair)]), "strip-dead-prototypes").module
    written = next(each for each in pairs_in_module(merged) if each.name == "src")
    if not (result := judge.refutation(written)):
        return ""
    return commented(_heading(subject, result), merged.source.text)


def _of_target(pair: Pair) -> Iterator[str]:
    """The target, and all that it needs and the source's module lacks."""
    before, after = pair.source_module, pair.target_module
    helpers = [function.name for function in after.definitions if function.name != pair.name]
    # One helper may call another, so the target shares all of them with the source or none.
    own = helpers if any(_is_changed(before, name, after) for name in helpers) else []
    names = {pair.name: "tgt", **{name: f"after.{name}" for name in own}}
    text = after.source.text
    parts = [
        exported(text[slice(*function.span)]) if name in names else text[slice(*function.span)]
        for name, function in after.functions.items()
        if name in names or name not in before.functions
    ]
    for entity in entities(after.source, blank_comments(text)):
        is_new = entity.kind in ("@", "%") and key_of(entity.name) not in before.named
        if is_new or entity.kind == "attributes" or (entity.kind == "!" and entity.name[1:].isdigit()):
            parts.append(text[entity.start : entity.stop])
    return (_renamed(part, names, _NUMBER_OF_THE_TARGET) for part in parts)


def _is_changed(before: Module, name: str, after: Module) -> bool:
    try:
        return pair_named(before, name, after).is_changed
    except InputError:
        return True


def _renamed(text: str, names: Mapping[str, str], offset: int) -> str:
    def replacement(found: re.Match[str]) -> str:
        word = found[0]
        if word[0] in "#!":
            return f"{word[0]}{int(word[1:]) + offset}"
        return f'@"{names[symbol_name(word)]}"' if word[0] == "@" and symbol_name(word) in names else word

    return _REFERENCE.sub(replacement, text)


def _heading(subject: Subject, result: RewriteResult) -> Iterator[str]:
    pipeline = subject.pipeline
    yield f"RUN: opt {shlex.join(pipeline.words)} -S %s"
    yield ""
    yield f"In {catalogue_of(pipeline.program).version}, this turns @src into @tgt, which does not refine it."
    yield "`uniprove verify` on this file shows the whole counterexample."
    yield ""
    yield from counterexample_lines(result, "@src", "@tgt")


def counterexample_lines(result: RewriteResult, source: str, target: str) -> Iterator[str]:
    """For a comment, in which the two sides have these names."""
    example = result.counterexample
    assert example
    yield f"Wave{example.wave}, with the active mask {example.active:#x}: {example.summary}."
    if inputs := {**example.args, **example.memory}:
        yield f"  all lanes: {_bindings(inputs)}"
    for lane in example.lanes:
        own = _bindings({"thread": str(lane.thread_idx), **lane.varying})
        yield f"  lane {lane.lane}: {own}; {source} gives {lane.value}, and {target} {lane.target_value}"
    yield f"Of uniprove's own rules, this rests on: {', '.join(result.rests_on) or 'none'}."


def commented(heading: Iterable[str], module: str) -> str:
    """A module as `opt` prints it, without its clutter and under a comment."""
    comment = "".join(f"; {line}".rstrip() + "\n" for text in heading for line in text.splitlines() or [""])
    return f"{comment}\n{readable(_CLUTTER.sub('', module))}"


def _bindings(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())
