"""A spec as one ordinary IR function, which is what the prover takes."""

from __future__ import annotations

from dataclasses import dataclass, replace

from uniprove.errors import InputError, Source
from uniprove.frontend.c.assumptions import Parameter, compile_conjuncts
from uniprove.frontend.c.builder import Builder, Operand, TextBlock
from uniprove.frontend.c.builtins import LaunchValues
from uniprove.frontend.c.expressions import Context
from uniprove.frontend.c.variables import Unusable, Variable
from uniprove.frontend.llvm.module import parse_module
from uniprove.frontend.llvm.names import local_name
from uniprove.frontend.spec.body import ClaimBody, declare_parameter, lower_body, refused_builtins
from uniprove.frontend.spec.model import Claim, Input, Spec
from uniprove.ir.launch import Assumption, Launch
from uniprove.ir.model import Block, Constant, Function, Value
from uniprove.ir.types import integer

_UNDER_WHEN = "so it cannot be assumed; put the condition under a claim's `when`"


@dataclass(frozen=True)
class Named:
    """An IR value with its C spelling and signedness. A float is an unsigned integer of its bits."""

    text: str
    value: Value
    signed: bool


@dataclass(frozen=True)
class Read:
    array: str
    index: Named
    load: Named


@dataclass(frozen=True)
class LoweredClaim:
    claim: Claim
    result: Named  # an instruction, in a block that exactly the lanes that count reach
    guarded: Block  # reached by the lanes whose `when` holds
    left_out: tuple[Block, ...]  # reached by lanes that would divide by zero or shift too far
    reads: tuple[Read, ...]  # of the code, the `when` and the claim


@dataclass(frozen=True)
class LoweredSpec:
    function: Function
    launch: Launch
    inputs: tuple[Named, ...]  # one for each of the function's arguments
    variables: tuple[Named, ...]  # the code's outermost variables, as they are at its end
    claims: tuple[LoweredClaim, ...]
    # Every lane that leaves the code runs these blocks. Claim n starts in the nth, and ends at the next.
    seams: tuple[Block, ...] = ()


def lower_spec(spec: Spec) -> LoweredSpec:
    """Raises `InputError` for any fault in the spec's C. For a variant, lower `spec.assuming(...)`."""
    if spec.source:
        raise InputError(
            "only `prove` takes a spec with a `source`; give this command the file itself", spec.source.place
        )
    builder = Builder()
    context = Context.over(LaunchValues(builder, refused_builtins(spec)), guarded=True)
    registers = [declare_parameter(context, entry) for entry in spec.inputs]
    assumptions = _assumptions(spec, registers)
    bodies = lower_body(spec, context)
    signature = ", ".join(map(_parameter, spec.inputs, registers))
    [function] = parse_module(Source(spec.file, builder.module(f"void @spec({signature})"))).definitions

    index = _Index(builder, function)
    held = context.variables.values
    return LoweredSpec(
        function=function,
        launch=replace(spec.launch, assumptions=assumptions),
        inputs=tuple(
            Named(entry.name, argument, entry.type.signed and not entry.is_pointer)
            for entry, argument in zip(spec.inputs, function.arguments, strict=True)
        ),
        variables=tuple(
            index.named(name, held[variable])
            for name, variable in context.variables.scopes[-1].items()
            if isinstance(variable, Variable) and variable in held
        ),
        claims=tuple(map(index.claim, spec.claims, bodies)),
        seams=tuple(map(index.block, (bodies[0].extent[0], *(body.extent[1] for body in bodies)))),
    )


def _parameter(entry: Input, register: str) -> str:
    ir_type = "ptr addrspace(1)" if entry.is_pointer else entry.type.ir
    return f"{ir_type} {'' if entry.varying else 'inreg '}noundef {register}"


def assumptions_by_name(spec: Spec) -> tuple[Assumption, ...]:
    """For a kernel whose arguments have the names of the spec's `args`."""
    return _assumptions(spec, [local_name(entry.name) for entry in spec.inputs], "enqueued_local_size")


def _assumptions(spec: Spec, registers: list[str], block_size: str = "local_size") -> tuple[Assumption, ...]:
    names: dict[str, Parameter | Unusable] = {}
    for entry, register in zip(spec.inputs, registers, strict=True):
        if entry.varying or entry.is_pointer:
            kind = "may differ by lane" if entry.varying else "is memory"
            names[entry.name] = Unusable(f"`{entry.name}` {kind}, {_UNDER_WHEN}")
        else:
            names[entry.name] = Parameter(register, entry.type)
    refused = refused_builtins(spec) | dict.fromkeys(
        ("threadIdx", "lane"), f"this differs by lane, {_UNDER_WHEN}"
    )
    return tuple(
        assumption
        for condition in spec.assumptions
        for assumption in compile_conjuncts(condition, names, refused, block_size=block_size)
    )


class _Index:
    """Finds in the parsed function what the builder wrote."""

    def __init__(self, builder: Builder, function: Function) -> None:
        self._builder = builder
        self._values: dict[str, Value] = {argument.name: argument for argument in function.arguments}
        self._values |= {instruction.name: instruction for instruction in function.instructions()}
        self._blocks = {f"%{block.name}": block for block in function.blocks}

    def named(self, text: str, operand: Operand) -> Named:
        ctype = operand.type
        if operand.constant is None:
            return Named(text, self._values[self._builder.name_of(operand)], ctype.signed)
        return Named(
            text, Constant(integer(ctype.bits), (operand.constant % (1 << ctype.bits),)), ctype.signed
        )

    def block(self, written: TextBlock) -> Block:
        return self._blocks[written.label]

    def claim(self, claim: Claim, body: ClaimBody) -> LoweredClaim:
        return LoweredClaim(
            claim=claim,
            result=self.named(claim.text, body.result),
            guarded=self.block(body.guarded),
            left_out=tuple(map(self.block, body.left_out)),
            reads=tuple(
                Read(load.array, self.named(load.index_text, load.index), self.named(load.text, load.value))
                for load in body.loads
            ),
        )
