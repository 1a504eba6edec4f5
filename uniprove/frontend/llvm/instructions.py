"""Reads one instruction, from its opcode to its last operand."""

from __future__ import annotations

from collections.abc import Callable

from uniprove.frontend.llvm import opcodes
from uniprove.frontend.llvm.attributes import flag_set
from uniprove.frontend.llvm.calls import read_call
from uniprove.frontend.llvm.context import Context, UnfamiliarError
from uniprove.frontend.llvm.scope import Scope
from uniprove.ir.model import Block, Constant, Instruction
from uniprove.ir.types import VOID, Type


class InstructionReader:
    def __init__(self, context: Context, scope: Scope, return_type: Type) -> None:
        self.context = context
        self.scope = scope
        self.tokens = scope.tokens
        self.types = context.types
        self.layout = context.types.layout
        self.return_type = return_type
        self._start = 0

    def read(self) -> Instruction:
        tokens = self.tokens
        marker = tokens.items[tokens.at]
        self._start = start = tokens.at + (marker in opcodes.CALL_MARKERS)
        opcode = tokens.items[start]
        tokens.at = start + 1
        if marker != opcode != "call":
            raise tokens.error(f"expected 'call' after '{marker}'", start)
        if opcode == "call":
            instruction = read_call(self.context, self.scope, marker)
        elif opcode in _SYNTAX:
            _SYNTAX[opcode](self, instruction := Instruction(VOID, "", opcode, []))
        else:
            if opcode in ("invoke", "callbr"):
                read_call(self.context, self.scope, marker)
            elif opcode in ("indirectbr", "resume", "va_arg"):
                self.scope.typed()
            raise UnfamiliarError(opcode)
        if instruction.flags and opcode in opcodes.TERMINATORS:
            raise UnfamiliarError(f"{opcode} with an unfamiliar flag")
        has_floats = opcode == "fcmp" or instruction.type.scalar.kind not in ("int", "pointer", "void")
        if instruction.flags & opcodes.FAST_MATH and not has_floats:
            raise tokens.error(f"fast-math flags do not apply to {instruction.type}", start)
        return instruction

    def _type(self, instruction: Instruction) -> Type:
        """Read flags and the type after them. An unfamiliar flag leaves its instruction unmodelled."""
        if self.tokens.peek() not in self.types.known:
            allowed, what = opcodes.FLAGS_OF.get(instruction.opcode, ()), f"flag of '{instruction.opcode}'"
            words = self.context.attributes.before_type(self.tokens, allowed, what, lax=True)
            instruction.flags = flag_set(tuple(words))
        return self.types.read(self.tokens)

    def _operands(self, instruction: Instruction, count: int) -> list[Type]:
        """Read flags and operands that each have their type before them, and give those types."""
        types: list[Type] = []
        while True:
            types.append(of := self.types.read(self.tokens) if types else self._type(instruction))
            instruction.operands.append(self.scope.value(of))
            if len(types) == count:
                return types
            self.tokens.expect(",")

    def _pair(self, instruction: Instruction) -> Type:
        [of] = self._operands(instruction, 1)
        self.tokens.expect(",")
        instruction.operands.append(self.scope.value(of))
        return of

    def _label(self) -> Block:
        self.tokens.expect("label")
        return self.scope.block()

    def _more(self) -> bool:
        """Step over a comma that leads to another operand, not to `align` or metadata."""
        tokens = self.tokens
        if tokens.peek() != ",":
            return False
        following = tokens.peek(1)
        more = following == "[" or following.isdigit() or self.types.starts(tokens, tokens.at + 1)
        tokens.at += more
        return more

    def _misfit(self, *types: Type) -> Exception:
        opcode = self.tokens.items[self._start]
        for of in types:
            if of.kind == "opaque":
                return UnfamiliarError(f"{opcode} of type {of}")
        return self.tokens.error(f"'{opcode}' does not work on {', '.join(map(str, types))}", self._start)

    def _binary(self, instruction: Instruction) -> None:
        instruction.type = of = self._pair(instruction)
        if of.scalar.kind != ("float" if instruction.opcode in opcodes.FLOAT_OPERATORS else "int"):
            raise self._misfit(of)

    def _unary(self, instruction: Instruction) -> None:
        [instruction.type] = self._operands(instruction, 1)
        if instruction.opcode == "fneg" and instruction.type.scalar.kind != "float":
            raise self._misfit(instruction.type)

    def _compare(self, instruction: Instruction) -> None:
        of = self._pair(instruction)
        self._predicate(instruction, opcodes.PREDICATES[instruction.opcode])
        if of.scalar.kind not in (("int", "pointer") if instruction.opcode == "icmp" else ("float",)):
            raise self._misfit(of)
        instruction.type = self._condition_for(of)

    def _predicate(self, instruction: Instruction, known: frozenset[str]) -> None:
        predicates = instruction.flags & known
        if not (predicates or instruction.flags <= opcodes.FLAGS):
            raise UnfamiliarError(f"{instruction.opcode} with an unfamiliar predicate")
        if len(predicates) != 1:
            raise self.tokens.error(f"'{instruction.opcode}' needs exactly one operation", self._start)
        [instruction.predicate], instruction.flags = predicates, flag_set(tuple(instruction.flags - known))

    def _condition_for(self, of: Type) -> Type:
        return self.layout.vector(of.count, self.types.boolean) if of.kind == "vector" else self.types.boolean

    def _cast(self, instruction: Instruction) -> None:
        [source] = self._operands(instruction, 1)
        self.tokens.expect("to")
        instruction.type = self.types.read(self.tokens)
        if not opcodes.can_cast(instruction.opcode, source, instruction.type):
            raise self._misfit(source, instruction.type)

    def _select(self, instruction: Instruction) -> None:
        condition, instruction.type, other = types = self._operands(instruction, 3)
        if other != instruction.type or condition not in (self.types.boolean, self._condition_for(other)):
            raise self._misfit(*types)

    def _phi(self, instruction: Instruction) -> None:
        tokens = self.tokens
        instruction.type = self._type(instruction)
        blocks: list[Block] = []
        while self._more() if blocks else tokens.peek() == "[":
            tokens.expect("[")
            instruction.operands.append(self.scope.value(instruction.type))
            tokens.expect(",")
            blocks.append(self.scope.block())
            tokens.expect("]")
        instruction.blocks = tuple(blocks)

    def _extract_element(self, instruction: Instruction) -> None:
        vector, index = self._operands(instruction, 2)
        if vector.kind != "vector" or index.kind != "int":
            raise self._misfit(vector, index)
        instruction.type = vector.scalar

    def _insert_element(self, instruction: Instruction) -> None:
        vector, element, index = self._operands(instruction, 3)
        if vector.kind != "vector" or element != vector.scalar or index.kind != "int":
            raise self._misfit(vector, element, index)
        instruction.type = vector

    def _shuffle(self, instruction: Instruction) -> None:
        first, second, mask = self._operands(instruction, 3)
        if first.kind != "vector" or first != second or mask.kind != "vector" or mask.scalar.text != "i32":
            raise self._misfit(first, second, mask)
        chosen = instruction.operands[2]
        if not isinstance(chosen, Constant):
            raise UnfamiliarError("shufflevector with this mask")
        if any(isinstance(index, int) and index >= 2 * first.count for index in chosen.elements):
            raise self.tokens.error("this shuffle picks an element that does not exist", self._start)
        instruction.type = self.layout.vector(mask.count, first.scalar)

    def _member(self, instruction: Instruction) -> None:
        types = self._operands(instruction, 2 if instruction.opcode == "insertvalue" else 1)
        indices = []
        while self._more():
            indices.append(self.tokens.number())
        member = opcodes.member_type(types[0], indices)
        if member is None or types[1:] not in ([], [member]):
            raise self._misfit(*types)
        instruction.indices = tuple(indices)
        instruction.type = types[0] if types[1:] else member

    def _address(self, instruction: Instruction) -> None:
        instruction.element = element = self._type(instruction)
        self.tokens.expect(",")
        instruction.operands.append(self.scope.typed())
        while self._more():
            instruction.operands.append(self.scope.typed())
        if element.kind == "opaque" and "%" in element.text:  # its layout is missing, so any index may fit
            instruction.opcode, instruction.predicate = (
                "address",
                f"an address in {element}, which is not defined",
            )
            found = opcodes.address_type(self.layout, self.types.boolean, instruction.operands[:2])
            found = None if any(index.type.kind != "int" for index in instruction.operands[2:]) else found
        else:
            found = opcodes.address_type(self.layout, element, instruction.operands)
        if found is None:
            raise self._misfit(element, *(operand.type for operand in instruction.operands))
        instruction.type = found

    def _alloca(self, instruction: Instruction) -> None:
        instruction.element = self._type(instruction)
        instruction.operands += [self.scope.typed()] if self._more() else []
        self._alignment(instruction, instruction.element)
        has_space = self.tokens.peek(1) == "addrspace" and self.tokens.accept(",")
        instruction.type = self.layout.pointer(self.types.address_space(self.tokens) if has_space else 0)

    def _load(self, instruction: Instruction) -> None:
        instruction.type = self._type(instruction)
        self.tokens.expect(",")
        instruction.operands.append(pointer := self.scope.typed())
        self._access(instruction, instruction.type, pointer.type)

    def _store(self, instruction: Instruction) -> None:
        self._access(instruction, *self._operands(instruction, 2))

    def _compare_exchange(self, instruction: Instruction) -> None:
        pointer, old, new = self._operands(instruction, 3)
        if old != new:
            raise self._misfit(pointer, old, new)
        instruction.type = self.layout.struct([old, self.types.boolean])
        self._access(instruction, old, pointer)

    def _read_modify_write(self, instruction: Instruction) -> None:
        pointer, instruction.type = self._operands(instruction, 2)
        self._access(instruction, instruction.type, pointer)
        self._predicate(instruction, opcodes.FLAGS_OF["atomicrmw"] - {"volatile"})

    def _access(self, instruction: Instruction, accessed: Type, pointer: Type) -> None:
        if pointer.kind != "pointer" or accessed is VOID:
            raise self._misfit(accessed, pointer)
        if "atomic" in instruction.flags or instruction.opcode not in ("load", "store"):
            self._ordering(instruction)
        self._alignment(instruction, accessed)

    def _alignment(self, instruction: Instruction, of: Type) -> None:
        is_stated = self.tokens.peek(1) == "align" and self.tokens.accept(",")
        text = self.context.attributes.one(self.tokens, ("align",), "word")[1] if is_stated else str(of.align)
        instruction.attributes = {**instruction.attributes, "align": text}

    def _ordering(self, instruction: Instruction) -> None:
        tokens, opcode, attributes, orderings = self.tokens, instruction.opcode, {}, []
        if tokens.peek() == "syncscope":
            attributes["syncscope"] = self.context.attributes.one(tokens, ("syncscope",), "word")[1][1:-1]
        for _ in range(2 if opcode == "cmpxchg" else 1):
            orderings.append(tokens.take())
            if orderings[-1] not in opcodes.ORDERINGS:
                tokens.unfamiliar(f"ordering of '{opcode}'", tokens.at - 1)
                raise UnfamiliarError(f"{opcode} with an unfamiliar ordering")
        instruction.flags |= {"atomic"}
        instruction.attributes = {**attributes, "ordering": " ".join(orderings)}

    def _return(self, instruction: Instruction) -> None:
        start = self.tokens.at
        of = self.types.read(self.tokens)
        if of != self.return_type:
            raise self.tokens.error(f"this returns {of}, but the function returns {self.return_type}", start)
        if of is not VOID:
            instruction.operands.append(self.scope.value(of))

    def _branch(self, instruction: Instruction) -> None:
        if self.tokens.peek() == "label":
            instruction.blocks = (self._label(),)
            return
        [condition] = self._operands(instruction, 1)
        if condition != self.types.boolean:
            raise self._misfit(condition)
        self.tokens.expect(",")
        taken = self._label()
        self.tokens.expect(",")
        instruction.blocks = taken, self._label()

    def _switch(self, instruction: Instruction) -> None:
        tokens = self.tokens
        [of] = self._operands(instruction, 1)
        if of.kind != "int":
            raise self._misfit(of)
        tokens.expect(",")
        blocks, seen = [self._label()], set()
        tokens.expect("[")
        while not tokens.accept("]"):
            start, case = tokens.at, self.scope.typed()
            if not isinstance(case, Constant) or case.type != of or not isinstance(case.elements[0], int):
                raise tokens.error(f"a case must be a number of type {of}", start)
            if case.elements in seen:
                raise tokens.error("this case appears twice", start)
            seen.add(case.elements)
            instruction.operands.append(case)
            tokens.expect(",")
            blocks.append(self._label())
        instruction.blocks = tuple(blocks)


_SYNTAX: dict[str, Callable[[InstructionReader, Instruction], None]] = {
    **dict.fromkeys(opcodes.INTEGER_OPERATORS | opcodes.FLOAT_OPERATORS, InstructionReader._binary),
    **dict.fromkeys(opcodes.PREDICATES, InstructionReader._compare),
    **dict.fromkeys(opcodes.CASTS, InstructionReader._cast),
    **dict.fromkeys(("fneg", "freeze"), InstructionReader._unary),
    "select": InstructionReader._select,
    "phi": InstructionReader._phi,
    "extractelement": InstructionReader._extract_element,
    "insertelement": InstructionReader._insert_element,
    "shufflevector": InstructionReader._shuffle,
    **dict.fromkeys(("extractvalue", "insertvalue"), InstructionReader._member),
    "getelementptr": InstructionReader._address,
    "alloca": InstructionReader._alloca,
    "load": InstructionReader._load,
    "store": InstructionReader._store,
    "cmpxchg": InstructionReader._compare_exchange,
    "atomicrmw": InstructionReader._read_modify_write,
    "fence": InstructionReader._ordering,
    "ret": InstructionReader._return,
    "br": InstructionReader._branch,
    "switch": InstructionReader._switch,
    "unreachable": lambda reader, instruction: None,
}
