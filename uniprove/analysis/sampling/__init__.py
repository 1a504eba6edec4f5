"""Inputs for the interpreter: random ones, and ones bred from those that came near a goal."""

from uniprove.analysis.sampling.sampler import Lead, Sampler

__all__ = ["Lead", "Sampler"]
