"""Inputs for the interpreter: random ones, and ones bred from those that came near a goal."""

from uniprove.search.sampling.sampler import Sampler, Seed

__all__ = ["Sampler", "Seed"]
