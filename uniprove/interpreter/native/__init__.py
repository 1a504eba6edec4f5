"""The interpreter's fast path: the table of meanings, traced into steps for a small vector machine.

It runs thousands of waves for the price of a few in NumPy, and gives the same values for the same sample.
It knows nothing of poison: whatever is poison, undefined or beyond it is in doubt, and shows no difference.
"""
