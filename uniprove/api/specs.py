"""Specs as the inputs of a command."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from uniprove.frontend.files import decode

if TYPE_CHECKING:
    from uniprove.frontend.spec import Spec

SPEC_SUFFIXES = (".yaml", ".yml")


def one_spec_for_each_claim(name: str, data: bytes) -> list[Spec]:
    """Claims stand alone, so that a fault in one costs no other, and so that workers can share them."""
    from uniprove.frontend.spec import read_specs

    return [
        replace(spec, claims=(claim,)) for spec in read_specs(decode(name, data)) for claim in spec.claims
    ]
