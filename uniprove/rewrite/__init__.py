"""Choosing edits, applying them to the user's text, and measuring the code that comes of them."""
