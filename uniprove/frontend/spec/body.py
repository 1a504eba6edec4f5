"""The lowering of a spec's code and claims that its proof and its kernels share."""

from __future__ import annotations

from typing import NamedTuple

from uniprove.frontend.c.builder import Operand, TextBlock
from uniprove.frontend.c.expressions import Context, Expressions, Load
from uniprove.frontend.c.statements import Statements
from uniprove.frontend.c.syntax import Syntax
from uniprove.frontend.c.types import BOOL
from uniprove.frontend.c.variables import Array, Path
from uniprove.frontend.spec.model import Claim, Input, Spec


class ClaimBody(NamedTuple):
    result: Operand  # an instruction of `counted`
    counted: TextBlock  # reached by exactly the lanes that count; more may be added to it
    guarded: TextBlock
    left_out: tuple[TextBlock, ...]
    loads: tuple[Load, ...]
    extent: tuple[TextBlock, TextBlock]  # where its lanes part, and where they all meet again


def refused_builtins(spec: Spec) -> dict[str, str]:
    """Under `partial_blocks` a block knows only its real size, and these need the enqueued one."""
    names = ("get_global_id", "get_global_size", "get_enqueued_local_size", "get_local_linear_id")
    advice = "write the enqueued size as a number, as in `get_group_id(0) * 256 + get_local_id(0)`"
    if spec.launch.edges == "none":
        return {}
    return {name: f"`{name}` is not supported with `partial_blocks`; {advice}" for name in names}


def declare_parameter(context: Context, entry: Input) -> str:
    """Bring an input into scope as a parameter, and return its register."""
    register = context.arithmetic.builder.fresh(entry.name)
    if entry.is_pointer:
        context.variables.scopes[-1][entry.name] = Array(entry.name, entry.type, register)
    else:
        context.variables.define(entry.name, Operand(entry.type, register))
    return register


def lower_body(spec: Spec, context: Context) -> list[ClaimBody]:
    """The code, then each claim, then the return. The code's variables are left in the innermost scope."""
    builder = context.arithmetic.builder
    context.variables.scopes.append({})
    if spec.code:
        syntax = Syntax(spec.code, statements=True)
        Statements(syntax, context).run_all(syntax.root)
        if not builder.block.live:
            raise spec.code.error("every lane returns, so none reaches the claims")
    left_out, loads = tuple(context.arithmetic.left_out), tuple(context.loads)
    claims = [
        _lower_claim(claim, f"claim{n}", context, left_out, loads) for n, claim in enumerate(spec.claims, 1)
    ]
    for block in (builder.block, *left_out):
        builder.finish(block, "ret void")
    return claims


def _lower_claim(
    claim: Claim,
    name: str,
    context: Context,
    left_before: tuple[TextBlock, ...],
    loaded_before: tuple[Load, ...],
) -> ClaimBody:
    builder, variables = context.arithmetic.builder, context.variables
    left_out, loads = context.arithmetic.left_out, context.loads
    left_out.clear()
    loads.clear()
    start, values_before = builder.block, dict(variables.values)
    skipped: list[TextBlock] = []
    if claim.guard:
        syntax = Syntax(claim.guard, condition=True)
        holds = Expressions(syntax, context).value_as(syntax.root, BOOL)
        guarded, *skipped = builder.branch(holds, f"{name}.when", f"{name}.skip")
        builder.enter(guarded)
    else:
        builder.merge([builder.block], f"{name}.start")
        guarded = builder.block
    syntax = Syntax(claim.expression)
    result = builder.local(Expressions(syntax, context).value(syntax.root), name)
    counted = builder.block
    builder.merge([counted, *skipped, *left_out], f"{name}.end")
    variables.resume(Path(builder.block, values_before))
    extent = start, builder.block
    return ClaimBody(result, counted, guarded, (*left_before, *left_out), (*loaded_before, *loads), extent)
