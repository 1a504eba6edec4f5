"""The search for miscompiles: writing functions, trying a pipeline on them, and sorting what goes wrong.

Nothing here is trusted. A finding is a file that `verify --passes` has refuted.
"""
