"""What the functions of a module share while they are read."""

from __future__ import annotations

from uniprove.frontend.llvm.attributes import AttributeReader
from uniprove.frontend.llvm.constants import ConstantReader
from uniprove.frontend.llvm.metadata import MetadataReader
from uniprove.frontend.llvm.types import TypeReader
from uniprove.ir.model import Attributes, Module


class Context:
    def __init__(self, module: Module, types: TypeReader) -> None:
        self.module = module
        self.types = types
        self.omissions = types.omissions
        self.constants = ConstantReader(types)
        self.attributes = AttributeReader(types)
        self.metadata = MetadataReader(module.metadata, self.omissions)
        self.declared: set[str] = set()  # the functions that have no body
        # Calls of one function with the same words before and after them share their attributes.
        self.call_attributes: dict[tuple[str, str, str], Attributes] = {}


class UnfamiliarError(Exception):
    """An instruction has a form that the reader does not follow, so it is read again as `unmodelled`."""
