"""Lifts one machine function: its blocks in order, their phis, and their branches."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from functools import partial

from uniprove.errors import InputError, Source
from uniprove.ir.graph import closure
from uniprove.ir.machine import Label, MachineFunction, MachineInstruction, Operand, Register, UnliftableError
from uniprove.ir.model import Argument, Block, Function, Instruction, Value
from uniprove.ir.types import CONSTANT, VOID, vector
from uniprove.semantics.machine.accesses import access_of
from uniprove.semantics.machine.arithmetic import EXACT
from uniprove.semantics.machine.builder import DWORD, HELPER, Bits, Builder, Emitter, constant
from uniprove.semantics.machine.opaque import RETURNS, STACK_MARKERS, kind_of, may_read_inactive_lanes
from uniprove.transforms.lift.inputs import Inputs
from uniprove.transforms.lift.instructions import Instructions, misshapen, results_of
from uniprove.transforms.lift.memory import Memory
from uniprove.transforms.lift.regions import TERMINATORS, DivergentLoop, Regions
from uniprove.transforms.lift.registers import STACK_POINTERS, MalformedError, Registers
from uniprove.transforms.lift.scalars import Definition, Scalars

_READ_FIRST_LANE = "V_READFIRSTLANE_B32"
_MOVES = {
    "COPY": Instructions.copy,
    "IMPLICIT_DEF": Instructions.implicit_def,
    "REG_SEQUENCE": Instructions.assemble,
    "INSERT_SUBREG": Instructions.assemble,
}
_STRUCTURE = frozenset({*TERMINATORS, *STACK_MARKERS, "PHI", "SI_END_CF", "SI_IF_BREAK", _READ_FIRST_LANE})


class Purpose(Enum):
    PROOF = auto()  # only what has an effect is kept
    DISPLAY = auto()  # each register is a value of its own name
    ANALYSIS = auto()  # so too, and each V_READFIRSTLANE_B32 is a plain `readfirstlane`


def lift_function(
    source: Source,
    machine: MachineFunction,
    function: Function,
    declared: Sequence[Argument] | None,
    wave: int,
    purpose: Purpose,
) -> None:
    """Gives `function` its arguments and body."""
    emitter = Emitter()
    emitter.span = machine.span[0], machine.span[0]
    try:
        _check_opcodes(machine, function)
        _Lifter(source.digest, machine, function, declared, wave, emitter, purpose).run()
    except MalformedError as error:
        raise InputError(str(error), source.place(emitter.span[0])) from None
    except (UnliftableError, RecursionError) as error:
        function.refusal = (
            str(error) if isinstance(error, UnliftableError) else "too long a chain of lane masks"
        )
        function.arguments, function.blocks = [], [Block(machine.blocks[0].name)]
        builder = Emitter().at(function.blocks[0])
        Inputs(MachineFunction(machine.name, machine.span), function, declared, builder)
        for instruction in machine.instructions() if purpose is Purpose.ANALYSIS else ():
            _list_results(instruction, builder)
        builder.emit(VOID, "ret", [])


def _check_opcodes(machine: MachineFunction, function: Function) -> None:
    """Any other might change exec, or read a lane that is not active."""
    if machine.info.get("isWholeWaveFunction") == "true" or machine.info.get("hasInitWholeWave") == "true":
        raise UnliftableError("a whole-wave function runs its inactive lanes")
    calls = any(instruction.opcode == "SI_CALL" for instruction in machine.instructions())
    for instruction in machine.instructions():
        opcode = instruction.opcode
        if (
            calls
            and opcode not in STACK_MARKERS
            and any(it.name in STACK_POINTERS for it in results_of(instruction))
        ):
            raise UnliftableError("a write of the stack pointer, in a function that calls")
        is_structure = opcode in _STRUCTURE
        if not is_structure and any(it.name.startswith("$exec") for it in results_of(instruction)):
            raise UnliftableError("a write of exec, as in a waterfall loop")
        if not (is_structure or opcode in _MOVES or opcode in EXACT or kind_of(opcode) or access_of(opcode)):
            raise UnliftableError(f"the opcode {opcode}")
        if kind_of(opcode) == "image.sample" and function.convention == "amdgpu_ps":
            raise UnliftableError(f"{opcode} puts a pixel shader in whole-quad mode")
        if may_read_inactive_lanes(opcode, instruction.operands):
            raise UnliftableError(f"{opcode} may fetch from inactive lanes")


def _list_results(instruction: MachineInstruction, builder: Builder) -> None:
    """For a function that is not lifted or a block that is not reached, so that reports still name them."""
    builder.emitter.span = instruction.span
    for result in instruction.results:
        if result.is_virtual and instruction.opcode == _READ_FIRST_LANE:
            _first_lane(builder, constant(0)).name = result.name
        elif result.is_virtual:
            builder.emit(DWORD, "machine.undefined.vector", [], predicate=result.name).name = result.name


def _first_lane(builder: Builder, value: Value) -> Instruction:
    return builder.emit(DWORD, "call", [value], callee="llvm.amdgcn.readfirstlane.i32")


class _Lifter:
    def __init__(
        self,
        digest: str,
        machine: MachineFunction,
        function: Function,
        declared: Sequence[Argument] | None,
        wave: int,
        emitter: Emitter,
        purpose: Purpose,
    ) -> None:
        self._function, self._emitter, self._purpose = function, emitter, purpose
        self._every_register = purpose is not Purpose.PROOF
        self._regions = regions = Regions(machine)
        self._flow = regions.flow
        self._branches = {block: block.instructions.pop() for block in regions.written}
        self._scalars = Scalars(regions, emitter, wave)
        inputs = Inputs(machine, function, declared, emitter.at(self._flow.order[0]))
        self._registers = Registers(machine, regions, self._scalars, inputs, emitter)
        self._instructions = Instructions(self._registers, self._scalars, emitter, machine.info.get("mode"))
        self._memory = Memory(
            self._instructions, inputs, self._flow, function.attributes.get("target-cpu", "")
        )
        self._at_latch: dict[Block, list[partial[None]]] = {}
        self._named: list[Instruction] = []
        self._digest, self._stale_reads = digest, dict[Operand, int]()

    def run(self) -> None:
        for block in self._flow.order:
            self._lift_block(block)
        while self._scalars.deferred:
            self._scalars.deferred.pop()()
        for block in self._flow.order:
            block.instructions.append(self._branches[block])
        self._function.blocks = list(self._flow.order)
        self._function.idle_blocks = frozenset(block.name for block in self._regions.idle)
        self._drop_unused()
        for block, written in self._regions.written.items() if self._purpose is Purpose.ANALYSIS else ():
            if block not in self._flow.index:
                for instruction in written.instructions:
                    _list_results(instruction, self._emitter.at(block))
                self._emitter.at(block).emit(VOID, "unreachable", [])
                self._function.blocks.append(block)

    def _lift_block(self, block: Block) -> None:
        registers, emitter, written = (
            self._registers,
            self._emitter,
            self._regions.written[block].instructions,
        )
        registers.enter(block)
        registers.exec_is_known = block not in self._regions.idle and all(
            i.opcode != "SI_END_CF" for i in written
        )
        for instruction in written:
            named = [result for result in instruction.results if result.is_virtual]
            emitter.stem, emitter.span = named[0].name if named else f"%{block.name}", instruction.span
            self._lift(instruction, block)
            for result in named:
                self._name(result, block)
        self._branches[block].span = emitter.span
        for complete in self._at_latch.pop(block, ()):
            complete()

    def _lift(self, instruction: MachineInstruction, block: Block) -> None:
        opcode, instructions = instruction.opcode, self._instructions
        kind = kind_of(opcode)
        if opcode in _MOVES:
            _MOVES[opcode](instructions, instruction)
        elif opcode in EXACT or kind in ("function", "crossing"):
            instructions.compute(instruction)
        elif access := access_of(opcode):
            self._memory.access(instruction, access)
        elif kind or opcode in RETURNS:
            if kind in ("output", None) and results_of(instruction):
                instructions.outside(instruction, "effect")
            elif (
                opcode not in ("S_ENDPGM", "S_NOP") or instruction.implicit_uses
            ):  # as tests keep values live
                instructions.outside(instruction, kind or "output")
        elif opcode == "PHI":
            self._phi(instruction, block)
        elif opcode == _READ_FIRST_LANE:
            self._read_first_lane(instruction, block)
        else:
            self._steer(instruction, block)

    def _name(self, register: Register, block: Block) -> None:
        """The instruction that was made for it takes its name. If there is none, a copy may."""
        builder, registers = self._emitter.at(block), self._registers
        if not (self._every_register or len(registers.held(register)) == 1):
            return
        words = [
            builder.pure(DWORD, "machine.function", predicate=f"saved mask {register.name}")
            if isinstance(dword, tuple) and dword.definition.saved
            else registers.value(dword)
            for dword in registers.held(register)
        ]
        value = words[0]
        if len(words) > 1:
            value = builder.emit(vector(DWORD, len(words)), "machine.tuple", words)
        is_own = isinstance(value, Instruction) and value.block is block
        if isinstance(value, Instruction) and is_own and value.name.startswith(self._emitter.stem + HELPER):
            named = value
        elif self._every_register:
            named = builder.emit(value.type, "copy", [value])
        else:
            return
        named.name = register.name
        self._named.append(named)

    def _drop_unused(self) -> None:
        def inputs(instruction: Instruction) -> list[Instruction]:
            return [operand for operand in instruction.operands if isinstance(operand, Instruction)]

        roots = [
            instruction
            for instruction in self._function.instructions()
            if not instruction.name
            or instruction.opcode == "machine.effect"
            or (
                instruction.opcode == "load" and instruction.operands[0].type.space != CONSTANT
            )  # it may fault
        ]
        used = set(closure([*roots, *(self._named if self._every_register else ())], inputs))
        for block in self._function.blocks:
            block.instructions = [instruction for instruction in block.instructions if instruction in used]

    # Phis.

    def _phi(self, instruction: MachineInstruction, block: Block) -> None:
        registers, origins, operands = self._registers, self._flow.predecessors[block], instruction.operands
        incoming = {
            self._regions.named[label.block]: register
            for register, label in zip(operands[::2], operands[1::2], strict=False)
            if isinstance(register, Register) and register.is_virtual and isinstance(label, Label)
        }
        if len(results_of(instruction)) != 1 or not origins or not incoming.keys() >= set(origins):
            raise MalformedError("a PHI needs a virtual register for each predecessor of its block")
        [result], entering = results_of(instruction), self._flow.entering(block)
        kind, latches = registers.class_of(result), [it for it in origins if it not in entering]
        if any(registers.class_of(it).dwords != kind.dwords for it in incoming.values()):
            raise MalformedError("the operands of this PHI differ in size")
        if result.name in self._regions.saved:
            return self._save(result, block)
        if kind.is_scalar:
            label = f"PHI({result.name}) {self._digest} {instruction.span[0]}"
            pieces = self._scalars.phi(
                block, {it: registers.pieces(incoming[it], it) for it in entering}, label
            )
            registers.write(result, pieces)

            def complete(latch: Block) -> None:
                self._scalars.complete(pieces, latch, registers.pieces(incoming[latch], latch))
        elif len(origins) == 1:
            return registers.write(result, registers.words(incoming[origins[0]], origins[0]))
        else:
            phis = [
                self._emitter.at(block).phi(DWORD, origins, [constant(0)] * len(origins))
                for _ in range(kind.dwords)
            ]
            registers.write(result, phis)

            def complete(latch: Block) -> None:
                for phi, word in zip(phis, registers.words(incoming[latch], latch), strict=True):
                    phi.operands[origins.index(latch)] = word

            for origin in entering:
                complete(origin)
        for latch in latches:
            self._at_latch.setdefault(latch, []).append(partial(complete, latch))
        return None

    # Exec.

    def _save(self, register: Register, block: Block) -> None:
        kind = self._registers.class_of(register)
        self._registers.need_mask(kind.bits)
        self._registers.write(register, self._scalars.define(Definition(block, [], saved=register.name)))

    def _read_first_lane(self, instruction: MachineInstruction, block: Block) -> None:
        registers, builder = self._registers, self._emitter.at(block)
        if len(instruction.operands) != 1 or [
            registers.class_of(it).is_scalar for it in results_of(instruction)
        ] != [True]:
            raise misshapen(instruction)
        value: Value = _first_lane(builder, registers.number(instruction.operands[0], 32))
        if (
            block in self._regions.idle
            and not self._regions.around[block]
            and self._purpose is not Purpose.ANALYSIS
        ):
            # With exec = 0 it reads lane 0, which has written the register just if it entered the function.
            number = self._stale_reads.setdefault(instruction.operands[0], len(self._stale_reads) + 1)
            stale = builder.pure(DWORD, "machine.stale", predicate=f"stale lane {number}")
            entered = Bits(builder, builder.ballot(constant(1, 1), self._scalars.wave)).resize(1)
            value = builder.select(entered.value, value, stale)
        else:
            registers.need_exec(instruction.opcode)
        registers.write_values(instruction.results[0], [value])

    def _steer(self, instruction: MachineInstruction, block: Block) -> None:
        opcode, registers, regions = instruction.opcode, self._registers, self._regions
        builder, branch = self._emitter.at(block), self._branches[block]
        if opcode in ("SI_END_CF", "SI_ELSE", "SI_LOOP"):
            registers.pieces(instruction.operands[0])  # which must be defined here
        goes: Value | None = None  # whether a lane takes the label
        if opcode == "SI_END_CF":
            registers.exec_is_known = True
        elif opcode == "SI_IF_BREAK":
            self._break(instruction, block)
        elif opcode in ("SI_IF", "SI_ELSE"):
            stays = (
                self._scalars.skipped(regions.joins[block])
                if opcode == "SI_ELSE"
                else registers.bit(instruction.operands[0])
            )
            goes = (~Bits(builder, stays)).value
            self._save(instruction.results[0], block)
        elif opcode == "SI_LOOP":
            goes = (~Bits(builder, self._scalars.leaving[regions.loop_at(block)])).value
        elif opcode.startswith("S_CBRANCH_SCC"):
            scc = Bits(builder, registers.number(Register("$scc"), 32))
            goes = (scc if opcode.endswith("1") else ~scc).value
        elif opcode.startswith("S_CBRANCH_VCC"):
            vcc = Bits(builder, registers.number(Register("$vcc"), self._scalars.wave))
            goes = vcc.compare("ne" if opcode.endswith("NZ") else "eq", 0).value
        if goes:
            branch.operands = [goes]
        registers.clobber(instruction)
        if opcode.startswith("SI_"):
            registers.forget("$scc")

    def _break(self, instruction: MachineInstruction, block: Block) -> None:
        loop = next(reversed(self._regions.around[block]), None)
        names = [result.name for result in instruction.results]
        if not (
            isinstance(loop, DivergentLoop)
            and names == [loop.mask]
            and self._flow.loop_of[block] is loop.loop
        ):
            raise UnliftableError(f"the SI_IF_BREAK of {block.name} is not run by just the lanes of its loop")
        self._registers.need_exec(instruction.opcode)
        self._scalars.leaving[loop] = self._registers.bit(instruction.operands[0])
        self._save(instruction.results[0], block)
