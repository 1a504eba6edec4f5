"""Finds the launches that host code makes, in the IR of a file's host side."""
