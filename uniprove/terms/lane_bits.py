"""Which bits of a term can depend on the lane. Most wave ids are settled by this, with no solver."""

from __future__ import annotations

from typing import NamedTuple

from uniprove.terms.term import Term, subterms
from uniprove.terms.word import ones


class _Bits(NamedTuple):
    varying: int  # a mask
    zeros: int  # how many of the lowest are surely zero


class LaneBits:
    """Remembers each term, so that all the questions about one function take linear time."""

    def __init__(self) -> None:
        self._known: dict[Term, _Bits] = {}

    def varying(self, root: Term) -> int:
        if not root.varies:
            return 0
        for term in subterms([root], skip=self._known):
            args = [self._known[arg] for arg in term.args]
            zeros = min(_zeros(term, args), term.width)
            possible = ones(term.upper.bit_length()) & ~ones(zeros)
            self._known[term] = _Bits(_varying(term, args) & possible if term.varies else 0, zeros)
        return self._known[root].varying


def _zeros(term: Term, args: list[_Bits]) -> int:
    if term.value is not None:
        return (term.value & -term.value).bit_length() - 1 if term.value else term.width
    match term.op:
        case "add" | "sub" | "or" | "xor" | "ite" | "zext":
            return min(arg.zeros for arg in args[-2:])
        case "mul" | "product":
            return args[0].zeros + args[1].zeros
        case "and":
            return max(arg.zeros for arg in args)
        case "shl":
            return args[0].zeros + (term.args[1].value or 0)
        case "extract" if term.detail == 0:
            return args[0].zeros
    return 0


def _varying(term: Term, args: list[_Bits]) -> int:
    if not args:
        return -1
    if not any(arg.varying for arg in args):
        return 0
    a, b, constant = args[0], args[-1], term.args[-1].value
    either = a.varying | b.varying
    # With these bits zero in one operand, no carry leaves the bits that vary.
    span = either.bit_length()
    match term.op:
        case "zext" | "xor":
            return either
        case "extract" if isinstance(term.detail, int):
            return a.varying >> term.detail
        case "concat":
            return a.varying << term.args[1].width | b.varying
        case "and":
            return either if constant is None else either & constant
        case "or":
            return either if constant is None else either & ~constant
        case "ite" if not a.varying:
            return args[1].varying | b.varying
        case "shl" if constant is not None and constant < term.width:
            return a.varying << constant
        case "lshr" | "ashr" if constant is not None and (term.op == "lshr" or span < term.width):
            return a.varying >> min(constant, term.width)
        case "mul" if constant and constant & (constant - 1) == 0:
            return a.varying * constant
        case "add" if max(a.zeros, b.zeros) >= span:
            return either
        case "sub" if b.zeros >= span:
            return either
        case "udiv" | "ult" if b.zeros >= span:
            return 0
    return -1
