"""Which code gives the answers."""

from __future__ import annotations

import hashlib
from functools import cache
from pathlib import Path


@cache
def version(distribution: str = "uniprove") -> str:
    """An installed package's version, found without importing it."""
    from importlib import metadata  # slow to import

    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "unknown"


@cache
def build_digest() -> str:
    """Changes with any edit to uniprove's own files, and with each library that a verdict depends on."""
    libraries = ("uniprove", "z3-solver", "llvmlite", "numpy", "sympy", "PyYAML", "tree-sitter-cpp")
    digest = hashlib.sha256(repr([version(name) for name in libraries]).encode())
    package = Path(__file__).parent
    for file in sorted([*package.rglob("*.py"), *package.rglob("*.h"), *package.rglob("*.ll")]):
        digest.update(file.relative_to(package).as_posix().encode())
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()
