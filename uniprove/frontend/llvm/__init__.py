"""A reader for LLVM's textual IR that keeps the position of every instruction."""

from uniprove.frontend.llvm.module import parse_module

__all__ = ["parse_module"]
