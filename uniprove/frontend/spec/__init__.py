"""YAML specs and launch files."""

from uniprove.frontend.spec.model import Claim, Input, Spec
from uniprove.frontend.spec.reader import read_specs

__all__ = ["Claim", "Input", "Spec", "read_specs"]
