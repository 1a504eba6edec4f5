"""Specs as the inputs of a command."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from uniprove.frontend.files import decode

if TYPE_CHECKING:
    from uniprove.frontend.spec import Spec

SPEC_SUFFIXES = (".yaml", ".yml")


def specs_in(name: str, data: bytes) -> list[Spec]:
    from uniprove.frontend.spec import read_specs

    return read_specs(decode(name, data))


def each_claim_alone(spec: Spec) -> list[Spec]:
    """Claims stand alone, so that a fault in one costs no other, and so that workers can share them."""
    return [replace(spec, claims=(claim,)) for claim in spec.claims]


def one_spec_for_each_claim(name: str, data: bytes) -> list[Spec]:
    return [alone for spec in specs_in(name, data) for alone in each_claim_alone(spec)]
