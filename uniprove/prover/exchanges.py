"""Values that are uniform because a whole wave has exchanged them, as after a butterfly of shuffles.

No two lanes can show that alone. So a value is worked out for each lane by its number, which makes every
shuffle's source a constant, and in a form that forgets the order in which the lane has met the others.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from enum import Flag, auto
from functools import cached_property

from uniprove.interpreter.shapes import Case, cases, has_whole_waves
from uniprove.ir.model import Block, Instruction, Value
from uniprove.ir.types import Type
from uniprove.prover.dataflow import Dataflow
from uniprove.prover.lint.convergence import Convergence, Regions
from uniprove.prover.recursion import Recursion, Resolver
from uniprove.prover.unrolling import UnrolledEncoding
from uniprove.semantics.effects import Scope
from uniprove.semantics.float_laws import Law, law_of
from uniprove.semantics.program import has_undef
from uniprove.terms.arrays import Array
from uniprove.terms.bit_forms import Form, Forms, constant, value_of
from uniprove.terms.term import Symbol, Term, TooManyTermsError

_ARITHMETIC = frozenset({"add", "sub", "mul", "udiv", "urem", "apply"})
_LARGEST_EXPONENT = 127
_NEVER = constant(0, 1)


class Exchanges:
    TRUSTED = (
        "each lane's value has the same normal form, in which sums, extremes and bitwise folds have no order"
    )

    def __init__(self, settled: Dataflow, most_terms: int) -> None:
        self._settled, self._most_terms = settled, most_terms

    def agree(self, instruction: Instruction) -> bool:
        if not self._waves:
            return False
        # Terms make poison of `undef`, and a fold would spread that evenly over lanes that differ.
        plain_only = instruction in self._possibly_undef
        try:
            return all(wave.agrees_on(instruction, plain_only=plain_only) for wave in self._waves)
        except TooManyTermsError:
            return False

    @property
    def has_swapped_floats(self) -> bool:
        """Whether two lanes were found to give a float operation the same operands, in different orders."""
        return any(wave.has_swapped_floats for wave in self._waves)

    @cached_property
    def _possibly_undef(self) -> set[Value]:
        program, poison = self._settled.groundwork.program, self._settled.groundwork.poison

        def makes_no_undef(instruction: Instruction) -> bool:
            is_shared_memory = instruction.opcode == "load" and program.follows(instruction) is not None
            return is_shared_memory or program.operations[instruction].effects.pure

        sources = (i for i in program.operations if i in poison and not makes_no_undef(i))
        return program.downstream([*sources, *filter(has_undef, program.flow.users)], poison.__contains__)

    @cached_property
    def _waves(self) -> list[_EachLane]:
        settled, program = self._settled, self._settled.groundwork.program
        if settled.groundwork.exact or settled.groundwork.scope is not Scope.WAVE:
            return []
        if not has_whole_waves(program.launch):
            return []
        apart = Convergence(settled, Regions(program.flow)).apart
        encodings = [
            _WholeWave(settled, it, apart) for it in cases(program.launch, permutes=program.permutes)
        ]
        for encoding in encodings:
            encoding.terms.limit = self._most_terms
        return [_EachLane(encoding) for encoding in encodings]


class _WholeWave(UnrolledEncoding):
    """A read of another lane stays as it is written, so these terms are not for a solver."""

    def __init__(self, settled: Dataflow, case: Case, apart: Container[Block]) -> None:
        self._apart = apart
        self.lane_reads: set[Symbol] = set()
        self.operations: dict[Symbol, Instruction] = {}  # what each unknown function stands for
        super().__init__(settled, case)
        self.entered = self.terms.true

    def running(self, block: Block) -> Term:
        # Where no lane runs a block, nothing uses what it computes.
        return super().running(block) if block in self._apart else self.terms.true

    def at(self, word: Term, lane: Term) -> Term:
        if not word.varies:
            return word
        symbol = self.symbol(("at", word.width), "at", word.width)
        self.lane_reads.add(symbol)
        return self.terms.apply(symbol, word, lane)

    def function(
        self, name: str, width: int, operands: Sequence[Term], compute: Callable[..., Array] | None
    ) -> Term:
        result = super().function(name, width, operands, compute)
        # A constant expression among the operands is run in the instruction's place too.
        given = self._current.operands
        if operands and given and not any(isinstance(it, Instruction) and not it.block for it in given):
            self.operations[result.symbol] = self._current
        return result


class _Holds(Flag):
    NOTHING = 0
    OWN_UNKNOWN = auto()
    LANE_READ = auto()


class _EachLane:
    def __init__(self, encoding: _WholeWave) -> None:
        self._encoding, self._forms, self._resolve = encoding, Forms(), Resolver()
        self._laws: dict[Symbol, Law | None] = {}
        # Floats of one type that map to the same form are equal, or are both NaNs.
        self._but_for_nans: dict[tuple[Type, Form], Form] = {}
        self._exponents: dict[Form, int] = {}  # whole numbers, each at most two to this power in size
        self._ordered: set[tuple[Symbol, Form, Form]] = set()
        self.has_swapped_floats = False

    def agrees_on(self, instruction: Instruction, *, plain_only: bool) -> bool:
        assert instruction.block
        for bits, poison in self._encoding.on_some_trip(instruction, instruction.block):
            if self._common(bits) is None:
                return False
            spoilt = self._common(poison) if poison else _NEVER
            if spoilt is None or (plain_only and spoilt != _NEVER):
                return False
        return True

    def _common(self, term: Term) -> Form | None:
        last, *others = reversed(range(self._encoding.geometry.size))
        form: Form = self._resolve(self._form, term, last)
        return form if all(self._resolve(self._form, term, lane) == form for lane in others[::-1]) else None

    def _holds(self, term: Term) -> Recursion:
        found = _Holds.NOTHING
        if term.op == "apply":
            found = _Holds.LANE_READ if term.symbol in self._encoding.lane_reads else _Holds.OWN_UNKNOWN
        for arg in term.args:
            if arg.varies:
                found |= yield self._holds, arg
        return found

    def _form(self, term: Term, lane: int) -> Recursion:
        if term is self._encoding.terms.lane:
            return constant(lane, term.width)
        if term.op == "apply" and term.symbol in self._encoding.lane_reads:
            word, source = term.args[0], (yield self._form, term.args[1], lane)
            if (number := value_of(source)) is None:
                return self._forms.named((word, source), term.width)
            return (yield self._form, word, number)
        if term.varies and term.op in _ARITHMETIC and (yield self._holds, term) is _Holds.OWN_UNKNOWN:
            # What a lane has worked out alone may be large, and how it did so does not matter.
            return self._noting_its_size(term, self._forms.named((term, lane), term.width))
        args = []
        for arg in term.args:
            if arg.value is None:
                args.append((yield self._form, arg, lane if arg.varies else 0))
            else:
                args.append(constant(arg.value, arg.width))
        return self._application(term, args) if term.op == "apply" else self._forms.of(term, args)

    # Floats.

    def _law(self, symbol: Symbol) -> Law | None:
        if symbol not in self._laws:
            instruction = self._encoding.operations.get(symbol)
            self._laws[symbol] = law_of(self._encoding.program, instruction) if instruction else None
        return self._laws[symbol]

    def _noting_its_size(self, term: Term, form: Form) -> Form:
        if term.op == "apply" and self._law(term.symbol) is Law.GIVES_A_WHOLE_NUMBER:
            self._exponents[form] = 64
        return form

    def _application(self, term: Term, args: list[Form]) -> Form:
        instruction, law = self._encoding.operations.get(term.symbol), self._law(term.symbol)
        if not instruction or len(args) < 2 or law is Law.GIVES_A_WHOLE_NUMBER:
            return self._noting_its_size(term, self._forms.of(term, args))
        *trips, a, b = args
        kind = instruction.operands[0].type.scalar
        plain = [self._but_for_nans.get((kind, it), it) for it in (a, b)]
        if law is Law.IGNORES_PAYLOADS:
            return self._forms.of(term, [*trips, *plain])
        unordered = self._forms.named((term.symbol, *trips, frozenset(plain)), term.width)
        exponent = max(self._exponents.get(it, _LARGEST_EXPONENT) for it in (a, b))
        if law in (Law.ADDS, Law.PICKS, Law.PICKS_LOOSELY) and exponent < _LARGEST_EXPONENT:
            self._exponents[unordered] = exponent + 1
            return unordered
        result = self._forms.of(term, args)
        if law in (Law.ADDS, Law.MULTIPLIES, Law.PICKS):
            self._but_for_nans[kind, result] = unordered
        self.has_swapped_floats |= (term.symbol, b, a) in self._ordered
        self._ordered.add((term.symbol, a, b))
        return result
