"""Prove that a GPU value is the same in every lane of a wavefront, or see two lanes that differ."""
