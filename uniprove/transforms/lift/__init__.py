"""Lifts machine IR to the IR of every other input. docs/machine-ir.md explains how."""
