"""The subset of C++ that index expressions are written in, lowered to LLVM IR text."""
