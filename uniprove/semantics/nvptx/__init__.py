"""NVPTX's rows of the table."""

from uniprove.semantics.nvptx import floats, hardware, integers, warps

__all__ = ["floats", "hardware", "integers", "warps"]
