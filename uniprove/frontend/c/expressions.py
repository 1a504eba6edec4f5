"""Lowering expressions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tree_sitter import Node

from uniprove.errors import InputError
from uniprove.frontend.c.arithmetic import Arithmetic
from uniprove.frontend.c.builder import Operand, constant
from uniprove.frontend.c.builtins import AXES, VARIABLE_NAMES, VECTORS, Builtins, LaunchValues
from uniprove.frontend.c.literals import literal
from uniprove.frontend.c.snippet import suggestion
from uniprove.frontend.c.syntax import Syntax, child, without_parentheses
from uniprove.frontend.c.tokens import ASSIGNMENTS
from uniprove.frontend.c.types import AUTO, BOOL, INT, LONG, ULONG, CType, common_type
from uniprove.frontend.c.variables import Array, Unusable, Variable, Variables

MAX_DEPTH = 128  # a chain such as `a + b + c` is one level, however long

_NEEDS_BRANCH = {"/", "%", "<<", ">>", "++", "--", *ASSIGNMENTS}


class UnknownName(InputError):
    """The text uses a name that has no value."""


@dataclass(frozen=True)
class Load:
    array: str
    text: str
    index_text: str
    index: Operand
    value: Operand


@dataclass
class Context:
    """The state that all the C of one function shares."""

    arithmetic: Arithmetic
    builtins: Builtins
    variables: Variables
    loads: list[Load] = field(default_factory=list)

    @staticmethod
    def over(launch: LaunchValues, *, guarded: bool) -> Context:
        arithmetic = Arithmetic(launch.builder, guarded=guarded)
        return Context(arithmetic, Builtins(arithmetic, launch), Variables(launch.builder))


class Expressions:
    def __init__(self, syntax: Syntax, context: Context) -> None:
        self.syntax = syntax
        self.context = context
        self.arithmetic, self.variables = context.arithmetic, context.variables
        self.builder = context.arithmetic.builder
        self.reads: list[Variable] = []
        self._writes: list[Variable] = []
        self._depth = 0
        self._lowerings: dict[str, Callable[[Node], Operand]] = {
            "true": self._leaf,
            "field_expression": self._component,
            "unary_expression": self._unary,
            "binary_expression": self._chain,
            "conditional_expression": self._conditional,
            "comma_expression": self._comma,
            "assignment_expression": self._assignment,
            "update_expression": self._update,
            "cast_expression": self._cast,
            "compound_literal_expression": self._cast,
            "sizeof_expression": self._size,
            "call_expression": self._call,
            "subscript_expression": self._load,
            "pointer_expression": self._load,
        }

    def value(self, node: Node) -> Operand:
        node = without_parentheses(node)
        with self.inside(node):
            if node.type not in self._lowerings:
                raise InputError("this kind of expression is not supported")
            return self._lowerings[node.type](node)

    def value_as(self, node: Node, ctype: CType) -> Operand:
        """An expression or a braced initialiser, converted."""
        if node.type in ("initializer_list", "argument_list"):
            if node.named_child_count == 0 and ctype != AUTO:
                return constant(ctype, 0)
            if node.named_child_count != 1:
                raise self.syntax.error(node, "expected one value here")
            node = node.named_children[0]
        value = self.value(node)
        with self._blame(node):
            return value if ctype == AUTO else self.arithmetic.convert(value, ctype)

    @contextmanager
    def inside(self, node: Node) -> Iterator[None]:
        if self._depth >= MAX_DEPTH:
            raise self.syntax.error(node, f"this is nested deeper than the limit of {MAX_DEPTH} levels")
        self._depth += 1
        with self._blame(node):
            yield
        self._depth -= 1

    @contextmanager
    def _blame(self, node: Node) -> Iterator[None]:
        """Point at the node if an error has no place yet."""
        try:
            yield
        except InputError as error:
            if error.place:
                raise
            raise type(error)(error.cause, self.syntax.error(node, "").place) from None

    def _leaf(self, node: Node) -> Operand:
        token = self.syntax.token(node)
        if token.kind == "literal":
            return literal(token.text)
        binding = self.variables.find(token.text)
        if isinstance(binding, Array):
            raise InputError(
                f"`{token.text}` is a pointer; only `{token.text}[i]` and `*{token.text}` are supported"
            )
        if isinstance(binding, Unusable):
            raise UnknownName(binding.cause)
        if binding is None:
            builtin = self.context.builtins.variable(token.text)
            if builtin is None:
                raise self._unknown(token.text)
            return builtin
        if binding not in self.variables.values:
            raise InputError(f"`{token.text}` may be read before it is given a value")
        self.reads.append(binding)
        return self.variables.values[binding]

    def _unknown(self, name: str) -> UnknownName:
        known = (*VARIABLE_NAMES, *(n for scope in self.variables.scopes for n in scope))
        return UnknownName(f"unknown name `{name}`{suggestion(name, known)}")

    def _component(self, node: Node) -> Operand:
        name, axis = self.syntax.text(without_parentheses(child(node, "argument"))), child(node, "field")
        if self.variables.find(name) or name not in VECTORS:
            self.value(child(node, "argument"))
            raise InputError(f"`{name}` has no members")
        if self.syntax.text(axis) not in AXES:
            raise self.syntax.error(axis, f"`{name}` has only the components `x`, `y` and `z`")
        return self.context.builtins.launch.get(name, AXES.index(self.syntax.text(axis)))

    def _unary(self, node: Node) -> Operand:
        return self.arithmetic.unary(self.syntax.token(node).text, self.value(child(node, "argument")))

    def _chain(self, node: Node) -> Operand:
        """Operators that group to the left, in a loop: a long sum is a very deep tree."""
        links = []
        while node.type == "binary_expression":
            links.append(node)
            node = without_parentheses(child(node, "left"))
        start = self._mark()
        left = self.value(node)
        for link in reversed(links):
            operator, middle = child(link, "operator"), self._mark()
            with self._blame(operator):
                if operator.type in ("&&", "||"):
                    left = self._logical(operator.type, left, child(link, "right"))
                    continue
                right = self.value(child(link, "right"))
                self._check_order(start, middle)
                left = self.arithmetic.binary(operator.type, left, right)
        return left

    def _mark(self) -> tuple[int, int]:
        return len(self.reads), len(self._writes)

    def _check_order(self, start: tuple[int, int], middle: tuple[int, int]) -> None:
        """Refuse `i + i++`, in which C++ does not say which side comes first."""
        if len(self._writes) == start[1]:
            return
        first, second = set(self._writes[start[1] : middle[1]]), set(self._writes[middle[1] :])
        clashes = first & {*second, *self.reads[middle[0] :]}
        if second:
            clashes |= second.intersection(self.reads[start[0] : middle[0]])
        if clashes:
            name = min(variable.name for variable in clashes)
            raise InputError(f"`{name}` is changed and used here in no defined order")

    def _needs_branch(self, *nodes: Node) -> bool:
        """Whether it could matter that these are evaluated in a lane that C skips them in."""
        return any(
            token.text in _NEEDS_BRANCH
            or (token.kind == "name" and isinstance(self.variables.find(token.text), Array))
            for node in nodes
            for token in self.syntax.span(node)
        )

    def _logical(self, symbol: str, left: Operand, right: Node) -> Operand:
        left, decided = self.arithmetic.convert(left, BOOL), constant(BOOL, symbol == "||")
        if not self._needs_branch(right):
            return self.arithmetic.apply(symbol[0], left, self.value_as(right, BOOL))
        sides = (lambda: self.value_as(right, BOOL)), (lambda: decided)
        return self._either(left, *(sides if symbol == "&&" else sides[::-1]))

    def _conditional(self, node: Node) -> Operand:
        if node.child_by_field_name("consequence") is None:
            raise InputError("`?:` needs a value between `?` and `:`")
        condition = self.value_as(child(node, "condition"), BOOL)
        if_true, if_false = child(node, "consequence"), child(node, "alternative")
        if self._needs_branch(if_true, if_false):
            return self._either(condition, lambda: self.value(if_true), lambda: self.value(if_false))
        a, b = self.value(if_true), self.value(if_false)
        ctype = _type_of_choice(a, b)
        return self.arithmetic.select(
            condition, self.arithmetic.convert(a, ctype), self.arithmetic.convert(b, ctype)
        )

    def _either(
        self, condition: Operand, if_true: Callable[[], Operand], if_false: Callable[[], Operand]
    ) -> Operand:
        """A choice that evaluates only the side that is chosen."""
        values, ends = [], []
        for path, side in zip(
            self.variables.branch(condition, "cond.true", "cond.false"), (if_true, if_false), strict=True
        ):
            self.variables.resume(path)
            values.append(side())
            ends.append(self.variables.here())
        ctype, incoming = _type_of_choice(*values), []
        for value, end in zip(values, ends, strict=True):
            self.variables.resume(end)
            incoming.append((self.arithmetic.convert(value, ctype), end.block))
        self.variables.join(ends, "cond.end")
        if (
            condition.constant is not None
            and (chosen := incoming[1 - condition.constant][0]).constant is not None
        ):
            return chosen
        return self.builder.phi(incoming, "cond")

    def _comma(self, node: Node) -> Operand:
        while node.type == "comma_expression":
            self.value(child(node, "left"))
            node = child(node, "right")
        return self.value(node)

    def _assignment(self, node: Node) -> Operand:
        target, symbol = child(node, "left"), child(node, "operator").type
        variable = self._assignable(target)
        if symbol == "=":
            return self._store(variable, self.value_as(child(node, "right"), variable.type))
        right = self.value(child(node, "right"))  # C++17 evaluates this side first
        return self._store(variable, self.arithmetic.binary(symbol[:-1], self.value(target), right))

    def _update(self, node: Node) -> Operand:
        target, operator = child(node, "argument"), child(node, "operator")
        variable, old = self._assignable(target), self.value(target)
        new = self._store(variable, self.arithmetic.binary(operator.type[0], old, constant(INT, 1)))
        return new if operator.start_byte < target.start_byte else old

    def _assignable(self, node: Node) -> Variable:
        node = without_parentheses(node)
        binding = self.variables.find(self.syntax.token(node).text) if node.type == "true" else None
        if isinstance(binding, Variable) and not binding.const:
            return binding
        if node.type in ("subscript_expression", "pointer_expression"):
            raise InputError(
                "memory is read-only here; remove the store, and claim its index if that matters"
            )
        self.value(node)
        raise InputError(f"`{self.syntax.text(node)}` cannot be changed; to compare it, write `==`")

    def _store(self, variable: Variable, value: Operand) -> Operand:
        value = self.arithmetic.convert(value, variable.type)
        self._writes.append(variable)
        self.variables.assign(variable, value)
        return value

    def _type(self, node: Node) -> CType:
        tokens = self.syntax.span(node)
        if len(tokens) != 1 or tokens[0].kind != "type" or tokens[0].type in (None, AUTO):
            raise self.syntax.error(node, f"`{self.syntax.text(node)}` is not a supported type here")
        assert tokens[0].type
        return tokens[0].type

    def _cast(self, node: Node) -> Operand:
        return self.value_as(child(node, "value"), self._type(child(node, "type")))

    def _size(self, node: Node) -> Operand:
        operand = without_parentheses(node.named_children[0])
        if operand.type in ("true", "type_descriptor") and self.syntax.token(operand).kind == "type":
            return constant(ULONG, self._type(operand).size)
        path = self.variables.here()
        self.variables.go_nowhere()
        size = self.value(operand).type.size
        self.variables.resume(path)
        return constant(ULONG, size)

    def _call(self, node: Node) -> Operand:
        callee, listed = child(node, "function"), child(node, "arguments")
        if callee.type == "primitive_type":
            return self.value_as(listed, self._type(callee))
        token, builtins = self.syntax.token(without_parentheses(callee)), self.context.builtins
        if (
            without_parentheses(callee).type != "true"
            or token.kind != "name"
            or self.variables.find(token.text)
        ):
            raise InputError(f"`{self.syntax.text(callee)}` is not a function")
        start, arguments = self._mark(), []
        for argument in listed.named_children:
            middle = self._mark()
            arguments.append(self.value(argument))
            self._check_order(start, middle)
        result = builtins.call(token.text, token.type, arguments)
        if result is None:
            raise InputError(f"unknown function `{token.text}`{suggestion(token.text, builtins.functions)}")
        return result

    def _load(self, node: Node) -> Operand:
        if self.syntax.token(node).text == "&":
            raise InputError("taking an address is not supported")
        base = without_parentheses(child(node, "argument"))
        array = self.variables.find(self.syntax.text(base))
        if not isinstance(array, Array):
            self.value(base)
            raise InputError(f"`{self.syntax.text(base)}` is not a pointer from `args`")
        index, index_text = constant(INT, 0), "0"
        if node.type == "subscript_expression":
            indices = child(node, "indices")
            if indices.named_child_count != 1:
                raise self.syntax.error(indices, "expected one index")
            index, index_text = (
                self.value(indices.named_children[0]),
                self.syntax.text(indices.named_children[0]),
            )
        index = self.arithmetic.unary("+", index)
        if index.constant is None:
            index = self.builder.local(index, f"{array.name}.index")
        value = self._element(array, self.arithmetic.convert(index, LONG))
        if self.builder.block.live:
            self.context.loads.append(Load(array.name, self.syntax.text(node), index_text, index, value))
        return self.arithmetic.convert(value, array.element)

    def _element(self, array: Array, index: Operand) -> Operand:
        stored = array.element.in_memory
        step = f"getelementptr {stored.ir}, ptr addrspace(1) {array.register}, {index.typed}"
        address = self.builder.emit(f"{array.name}.address", step)
        self.builder.declarations["!0 = !{}"] = None
        load = f"load {stored.ir}, ptr addrspace(1) {address}, align {stored.size}"
        # The contents are unknown, but they are numbers: never poison.
        return self.builder.compute(stored, f"{load}, !invariant.load !0, !noundef !0")


def _type_of_choice(a: Operand, b: Operand) -> CType:
    return a.type if a.type == b.type else common_type(a.type, b.type)
