"""Readers that turn specs, C, LLVM text and kernel source into `ir`."""
