"""Reads the text of inline assembly into instructions that the table of meanings has."""
