"""A reader for LLVM's textual IR that keeps the position of every instruction."""
