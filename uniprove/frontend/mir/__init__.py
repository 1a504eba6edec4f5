"""Reads AMDGPU machine IR, and runs `llc` on it."""
