"""Lowering statements."""

from __future__ import annotations

from tree_sitter import Node

from uniprove.errors import InputError
from uniprove.frontend.c.expressions import Expressions
from uniprove.frontend.c.syntax import child
from uniprove.frontend.c.types import AUTO, BOOL
from uniprove.frontend.c.variables import Variable


class Statements(Expressions):
    def run_all(self, block: Node) -> None:
        """The statements of a block, in the current scope."""
        for statement in block.named_children:
            self._run(statement)

    def _run(self, node: Node) -> None:
        with self.inside(node):
            if node.type == "declaration":
                self._declare(node)
            elif node.type == "expression_statement":
                for expression in node.named_children:
                    self.value(expression)
            elif node.type == "compound_statement":
                with self.variables.scope():
                    self.run_all(node)
            elif node.type == "if_statement":
                self._choose(node)
            elif node.type == "return_statement":
                if node.named_children:
                    raise InputError("a kernel returns no value; write `return;`")
                self.builder.block.terminator = "ret void"
                self.variables.go_nowhere()
            else:
                raise InputError("this kind of statement is not supported")

    def _declare(self, node: Node) -> None:
        token = self.syntax.token(node)
        assert token.type
        for declarator in node.children_by_field_name("declarator"):
            initial = (
                declarator.child_by_field_name("value") if declarator.type == "init_declarator" else None
            )
            named = child(declarator, "declarator") if initial else declarator
            name = self.syntax.token(named).text
            if named.type != "identifier" or "::" in name:
                raise self.syntax.error(named, "only plain variables can be declared; arrays go under `args`")
            if name in self.variables.scopes[-1]:
                raise self.syntax.error(named, f"`{name}` is already declared in this scope")
            variable = self.variables.scopes[-1][name] = Variable(name, token.type, token.const)
            if initial:
                value = self.value_as(initial, token.type)
                variable.type = value.type
                self.variables.assign(variable, value)
            elif token.const or token.type == AUTO:
                raise self.syntax.error(named, f"`{name}` needs an initial value")

    def _choose(self, first: Node) -> None:
        """An `if` with all its `else if`s."""
        ends = []
        node: Node | None = first
        while node and node.type == "if_statement":
            clause = child(node, "condition")
            if clause.named_child_count != 1 or clause.named_children[0].type == "declaration":
                raise self.syntax.error(clause, "an `if` takes one condition; declare variables before it")
            condition = self.value_as(clause.named_children[0], BOOL)
            taken, not_taken = self.variables.branch(condition, "if.then", "if.else")
            self.variables.resume(taken)
            with self.variables.scope():
                self._run(child(node, "consequence"))
            ends.append(self.variables.here())
            self.variables.resume(not_taken)
            otherwise = node.child_by_field_name("alternative")
            node = otherwise.named_children[0] if otherwise else None
        if node:
            with self.variables.scope():
                self._run(node)
        self.variables.join([*ends, self.variables.here()], "if.end")
