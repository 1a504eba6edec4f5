"""Inferring the launches under which a value is uniform.

Runs of the interpreter label a table of launches (`table`), conjunctions of generated comparisons are fitted to
it (`atoms`, `cover`), and each is proved before it counts (`proofs`). `search` drives these.
"""
