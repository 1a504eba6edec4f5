"""Edits of the user's own source: where one is right, whether it pays, and its proof.

Only `checks.py` vouches for an edit. The other steps choose what to try.
"""
