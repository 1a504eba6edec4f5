"""Shared bit-vector terms and the lemmas that simplify them, with no solver."""
