"""Inferring the launches under which a value is uniform.

The interpreter labels a table of launches (`table`), conjunctions of generated comparisons are fitted to it
(`atoms`, `cover`), and each is proved before it counts (`fitting`, `proofs`). `search` drives these, for the
claims of `specs` and the `roots` of kernels. What it finds is a guess until `prover.read_back` has proved it.
"""
