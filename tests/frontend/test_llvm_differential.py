"""Damages well-formed modules. What LLVM then rejects, the reader must refuse or leave unmodelled."""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from uniprove.errors import InputError, Source
from uniprove.frontend.llvm.keywords import KEYWORDS
from uniprove.frontend.llvm.module import parse_module
from uniprove.semantics.markers import UNMODELLED, UNMODELLED_INTRINSIC
from uniprove.semantics.table import operation_of
from uniprove.transforms.prepare import prepare

SAMPLES = [
    re.sub(r"^;.*\n", "", Path(__file__).with_name(name).read_text())
    for name in ("every_construct.ll", "every_surrounding.ll")
]
STRAYS = ["oops", "goto next", "0", "3", "-1", "i32", "%x", "@g", '"text"', *",=:()[]{}*!#<>|/"]

WORD = re.compile(r'(?:[%@!c]?"[^"]*":?|[-+\w%@!#$.]+:?|\S)\s*')

# Mistakes that the reader lets pass, since they leave one reading, or one that is not modelled.
HARMLESS = re.compile(
    "floating point constant invalid for type|PHINode should have one entry for each|expected to be numbered"
    "|ordering|failed to parse constraints|inline asm|(domain|scope) must have|swifterror|immarg"
    r"|[iI]ntrinsic|ptr\* is invalid|alignment must be a power of two times|are incompatible"
    "|requires 'noinline'|does not permit calls|naked function|nonnull metadata must be empty"
)

JUDGE = """
import json, sys
from llvmlite import binding
for text in json.load(sys.stdin):
    try:
        binding.parse_assembly(text, binding.create_context()).verify()
        print(flush=True)
    except RuntimeError as error:
        print(str(error).split(" error: ")[-1].splitlines()[0], flush=True)
"""


def damage(generator, text):
    by_line = generator.random() < 0.15
    pieces = text.splitlines(keepends=True) if by_line else WORD.findall(text)
    at = generator.randrange(len(pieces) - 1)
    piece, letter = pieces[at], generator.randrange(len(pieces[at].strip()) or 1)
    other = generator.choice(generator.choice([pieces, STRAYS, sorted(KEYWORDS)]))
    other += generator.choice(" \n")
    misspelt = piece[:letter] + generator.choice(["", "q", "7"]) + piece[letter + 1 :]
    following = pieces[at + 1]
    pieces[at : at + 2] = generator.choice(
        [
            [piece, " ", other, following],
            [piece.rstrip(), " ", other, following],
            [other, following],
            [following],
            [following, " ", piece],
            [misspelt, following],
        ]
    )
    return "".join(pieces)


def complaints_of_llvm(texts):
    """One for each text; empty if it is well formed. LLVM aborts on some, so it runs in a child."""
    found = []
    while len(found) < len(texts):
        rest = json.dumps(texts[len(found) :])
        child = subprocess.run([sys.executable, "-c", JUDGE], input=rest, capture_output=True, text=True)
        assert child.returncode <= 0, child.stderr
        found += child.stdout.split("\n")[:-1] + ["aborted"] * (child.returncode < 0)
    return found


def read(text):
    """None if the text is refused."""
    try:
        module = parse_module(Source("t.ll", text))
        for function in module.definitions:
            prepare(function, module)
    except InputError as error:
        assert error.place.line
        return None
    return module


def is_modelled(instruction):
    is_plain_terminator = instruction.opcode in ("ret", "br", "switch", "unreachable")
    return is_plain_terminator or operation_of(instruction) not in (UNMODELLED, UNMODELLED_INTRINSIC)


def notes_are_true(module):
    """Whether each instruction that a note points into is in fact not modelled."""
    lines = module.source.text.splitlines(keepends=True)
    for note in module.notes:
        line, column = map(int, note.split(":")[1:3])
        offset = len("".join(lines[: line - 1])) + column - 1
        for function in module.definitions:
            if any(i.span[0] <= offset < i.span[1] and is_modelled(i) for i in function.instructions()):
                return False
    return True


def facts(module):
    """What a verdict can rest on. The type in `byval` and the personality are only ever compared."""

    def stated(attributes):
        return sorted(item for item in attributes.items() if item[0] not in ("byval", "personality"))

    found = set()
    for f in module.definitions:
        arguments = [(argument.type, stated(argument.attributes)) for argument in f.arguments]
        found.add(repr((f.convention, f.linkage, stated(f.attributes), f.return_attributes, arguments)))
        found.add(repr([(block, block.successors) for block in f.blocks]))
        for i in filter(is_modelled, f.instructions()):
            details = sorted(i.flags), i.predicate, i.callee, stated(i.attributes), i.operand_attributes
            found.add(repr((i.name, i.opcode, i.type, i.operands, details)))
    return found


each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=["constructs", "surroundings"])


@each_sample
def test_the_samples_are_well_formed(sample):
    assert (complaints_of_llvm([sample]), read(sample).notes) == ([""], [])


@each_sample
@pytest.mark.parametrize("stray", [" oops ", "\noops\n"], ids=["in-line", "alone"])
def test_a_stray_word_never_passes_in_silence(sample, stray):
    for word in WORD.finditer(sample):
        text = sample[: word.end()].rstrip() + stray + sample[word.start() + len(word[0].rstrip()) :]
        module = read(text)
        assert module is None or ("'oops'" in str(module.notes) and notes_are_true(module)), text


@each_sample
def test_damage_that_llvm_rejects_gives_no_new_fact(sample, seed=1, rounds=1000):
    generator, refused, original = random.Random(seed), 0, facts(read(sample))
    texts = [damage(generator, sample) for _ in range(rounds)]
    for text, complaint in zip(texts, complaints_of_llvm(texts), strict=True):
        module = read(text)
        if module is None:
            refused += 1
        elif module.notes:
            assert complaint and notes_are_true(module), text
        elif complaint and not HARMLESS.search(complaint):
            assert facts(module) <= original, f"{complaint}\n{text}"
    assert rounds / 2 < refused < rounds
