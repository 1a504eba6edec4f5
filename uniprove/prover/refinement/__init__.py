"""Whether one function refines another for a whole wave, by simulation.

An `alignment` cuts both functions into segments. `simulation` shows that each segment of the target, from a
state that refines the source's, does nothing that the source's cannot, and ends in such a state again. A pair
of segments is matched by form (`lockstep`) or, failing that, run and compared (`symbolic_run`, `segments`).
"""
