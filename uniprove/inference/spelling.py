"""A cover as a short C expression."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from uniprove.inference.atoms import Atom
from uniprove.inference.cover import Conjunction

_MAX_MINIMISED_ATOMS = 7  # Quine-McCluskey is exponential


def spell(conjunctions: Sequence[Conjunction]) -> str:
    """Their disjunction, with common atoms factored out."""
    return _factored([[atom.text for atom in sorted(it, key=_place)] for it in _ordered(conjunctions)])


def minimised(conjunctions: Sequence[Conjunction]) -> str:
    """The shortest spelling that sympy finds. It may differ from `spell` where the table has no row."""
    atoms = list(dict.fromkeys(atom for it in _ordered(conjunctions) for atom in sorted(it, key=_place)))
    # An irredundant cover with no more than one `&&` is as short as it gets, and sympy is slow to import.
    if sum(len(it) - 1 for it in conjunctions) < 2 or len(atoms) > _MAX_MINIMISED_ATOMS:
        return spell(conjunctions)
    return min([spell(conjunctions), *_normal_forms(conjunctions, atoms)], key=len)


def _place(atom: Atom) -> tuple[bool, int, str]:
    return atom.left != "warpSize", atom.cost, atom.text


def _ordered(conjunctions: Sequence[Conjunction]) -> list[Conjunction]:
    return sorted(conjunctions, key=lambda it: (len(it), sorted(map(_place, it))))


def _factored(conjunctions: list[list[str]]) -> str:
    if not conjunctions or not all(conjunctions):
        return "true" if conjunctions else "false"
    parts = []
    while conjunctions:
        uses = Counter(text for conjunction in conjunctions for text in conjunction)
        common = max(conjunctions[0], key=uses.__getitem__)
        rests = [[text for text in it if text != common] for it in conjunctions if common in it]
        conjunctions = [it for it in conjunctions if common not in it]
        if all(rests):
            rest = _factored(rests)
            parts.append([common, f"({rest})" if is_disjunction(rest) else rest])
        else:
            parts.append([common])
    # C does not need these parentheses, but compilers warn without them.
    return " || ".join(
        f"({' && '.join(part)})" if len(part) > 1 and len(parts) > 1 else " && ".join(part) for part in parts
    )


def is_disjunction(text: str) -> bool:
    starts = (n for n in range(len(text)) if text.startswith("||", n))
    return any(text.count("(", 0, n) == text.count(")", 0, n) for n in starts)


def _normal_forms(conjunctions: Sequence[Conjunction], atoms: Sequence[Atom]) -> Iterator[str]:
    """Combinations of atoms that no row shows are don't-cares."""
    import sympy
    from sympy.logic import POSform, SOPform

    weights = {atom: 1 << position for position, atom in enumerate(reversed(atoms))}
    seen = set(np.unique(sum(atom.flags * weight for atom, weight in weights.items())).tolist())
    true = [code for code in sorted(seen) if any(all(code & weights[a] for a in it) for it in conjunctions)]
    unseen = [code for code in range(1 << len(atoms)) if code not in seen]
    symbols = sympy.symbols(f"a:{len(atoms)}")
    texts = {
        literal: text
        for symbol, atom in zip(symbols, atoms, strict=True)
        for literal, text in ((symbol, atom.text), (~symbol, atom.negated_text))
    }

    def groups(form: Any, outer: Any, inner: Any) -> list[list[str]]:
        found = [[texts[it] for it in texts if it in inner.make_args(part)] for part in outer.make_args(form)]
        return sorted(found, key=lambda group: (len(group), group))

    yield _factored(groups(SOPform(symbols, true, unseen), sympy.Or, sympy.And))
    clauses = groups(POSform(symbols, true, unseen), sympy.And, sympy.Or)
    yield " && ".join(
        f"({' || '.join(it)})" if len(it) > 1 < len(clauses) else " || ".join(it) for it in clauses
    )
