"""Terms as short expressions, from which a certificate's variables take their names."""

from __future__ import annotations

from uniprove.terms.term import Term

_SIGNS = {
    **{"add": "+", "sub": "-", "mul": "*", "product": "*", "udiv": "/", "urem": "%"},
    **{"and": "&", "shl": "<<", "lshr": ">>", "eq": "==", "ult": "<"},
}


def spelled(term: Term, depth: int = 4) -> str:
    """Extensions are left out, and so is whatever lies below `depth`."""
    if term.value is not None:
        return str(term.value)
    if term.op == "zext":
        return spelled(term.args[0], depth)
    name = term.symbol.name if term.op == "apply" else term.op
    if not term.args:
        return name
    if not depth:
        return "..."
    args = [spelled(arg, depth - 1) for arg in term.args]
    if term.op not in _SIGNS:
        return f"{name}({', '.join(args)})"
    flat = term.op if term.op in ("add", "mul") else None
    return f" {_SIGNS[term.op]} ".join(
        f"({text})" if " " in text and arg.op in (*_SIGNS, "zext") and arg.op != flat else text
        for arg, text in zip(term.args, args, strict=True)
    )
