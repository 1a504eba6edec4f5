"""A small vector machine that runs one wave at a time, compiled for this computer when it is first needed.

Its memory is one array of 64-bit words, each with a flag of doubt. A register is eight words in each of
eight planes, and is named by its place in the first. A thin wave of eight lanes uses only that plane.
Tables follow the planes. A routine is a list of steps, and a program is a list of calls of routines.
"""

from __future__ import annotations

import ctypes
import mmap
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from string import Template

import numpy as np

from uniprove.interpreter.native.operations import CODES, OF_A_WAVE, ON_LANES, ON_VECTORS
from uniprove.terms.arrays import Data

LANES_IN_A_PLANE = WORDS_IN_A_REGISTER = 8
_PLANES = 8


class Space:
    """Hands out consecutive words."""

    def __init__(self, start: int, stop: int) -> None:
        self.start, self.next, self.stop = start, start, stop

    def take(self, words: int = WORDS_IN_A_REGISTER) -> int:
        self.next += words
        if self.next > self.stop:
            raise UntraceableError
        return self.next - words

    def part(self, words: int) -> Space:
        return Space(start := self.take(words), start + words)

    def fresh(self) -> Space:
        return Space(self.start, self.stop)


class UntraceableError(Exception):
    """Something is beyond the machine: too wide, too long, or written for arrays alone."""


PLANE = (1 << 20) + 72  # not a power of two, so that the planes do not compete for cache lines
_registers = Space(0, PLANE)
FIXED = _registers.part(64 * WORDS_IN_A_REGISTER)
TEMPORARIES = _registers.part(4096 * WORDS_IN_A_REGISTER)
_CONSTANTS = _registers.part(32768 * WORDS_IN_A_REGISTER)
OF_A_FUNCTION = _registers.part(PLANE - _registers.next)
ZERO, DOUBTFUL, ACTIVE = FIXED.take(), FIXED.take(), FIXED.take()

MAX_ROWS = 1024
TABLES = Space(_PLANES * PLANE, _PLANES * PLANE + (1 << 22))
_MAX_ENTRIES = 1 << 21  # of a table. This many words follow the last, for lanes that stray
FAULTED = TABLES.take(1)  # some wave has met undefined behaviour
REJECTED = TABLES.take(MAX_ROWS + 2) + 1  # by row: -1 always is, and `MAX_ROWS` never

Step = tuple[int, int, int, int, int, int]  # the operation, its result, three operands, and a width


class Machine:
    def __init__(self) -> None:
        size = TABLES.stop + _MAX_ENTRIES
        self.words, self.doubts = _sparse(size, np.uint64), _sparse(size, np.uint8)
        self.planes = self.words[: TABLES.start].reshape(_PLANES, PLANE)
        self.doubt_planes = self.doubts[: TABLES.start].reshape(_PLANES, PLANE)
        self.doubt_planes[:, DOUBTFUL : DOUBTFUL + WORDS_IN_A_REGISTER] = 1
        self._steps, self._step_count = _sparse(6 << 20, np.int32).reshape(-1, 6), 0
        self._constants, self._room = {0: ZERO}, _CONSTANTS.fresh()

    @property
    def is_half_full(self) -> bool:
        return (
            2 * self._step_count > len(self._steps)
            or 2 * self._room.next > self._room.start + self._room.stop
        )

    def constant(self, value: int) -> int:
        register = self._constants.get(value)
        if register is None:
            register = self._constants[value] = self._room.take()
            self.planes[:, register : register + WORDS_IN_A_REGISTER] = value
        return register

    def routine(self, steps: Sequence[Step]) -> tuple[int, int]:
        """Where it starts and stops."""
        start, self._step_count = self._step_count, self._step_count + len(steps)
        if self._step_count > len(self._steps):
            raise UntraceableError
        self._steps[start : self._step_count] = np.reshape(steps, (-1, 6))
        return start, self._step_count

    def run(self, calls: Data, rows: Data, fuels: Data, *, lanes: int, cleared: int) -> None:
        """Each wave starts with zeros in the first `cleared` words of a function's registers."""
        arrays = self._steps, calls, self.words, self.doubts, rows.astype(np.int64), fuels.astype(np.int64)
        if len(rows):
            end = lanes // LANES_IN_A_PLANE * PLANE
            _compiled()[1](*(array.ctypes.data for array in arrays), len(rows), end, cleared)


def _sparse(count: int, of: type[np.integer]) -> np.ndarray:
    """Zeros, of which few are ever touched. NumPy would ask for huge pages, and each is cleared whole."""
    return np.frombuffer(mmap.mmap(-1, count * np.dtype(of).itemsize, mmap.MAP_PRIVATE), of)


@cache
def _compiled() -> tuple[object, Callable[..., None]]:
    """What owns the code, and its entry."""
    from llvmlite import binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    features = llvm.get_host_cpu_features().flatten()
    target = llvm.Target.from_default_triple().create_target_machine(features=features, opt=1, jit=True)
    module, passes = llvm.parse_assembly(_source()), llvm.create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    passes.run(module, llvm.create_pass_builder(target, llvm.create_pipeline_tuning_options()))
    engine = llvm.create_mcjit_compiler(module, target)
    engine.finalize_object()
    signature = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 6, *[ctypes.c_int64] * 3)
    return engine, signature(engine.get_function_address("run"))


def _source() -> str:
    def joined(pattern: str, names: Iterable[str], separator: str = ", ") -> str:
        return separator.join(pattern.format(name=name, code=CODES[name]) for name in names)

    def bodies(table: Mapping[str, str], then: str) -> str:
        return "\n".join(f"do.{it}:\n{table[it].replace('%.', f'%{it}.')}\nbr label %{then}" for it in table)

    case, result = "i64 {code}, label %do.{name}", "[ %{name}.r, %do.{name} ]"
    own_doubt = [name for name, lines in ON_VECTORS.items() if "%.doubt" in lines]
    vector_doubts = (
        joined("[ %{name}.doubt, %do.{name} ]", own_doubt),
        joined("[ %either, %do.{name} ]", (name for name in ON_VECTORS if name not in own_doubt)),
    )
    sizes = {"PLANE": PLANE, "LAST_ENTRY": _MAX_ENTRIES - 1}
    return Template(files(__package__).joinpath("machine.ll").read_text()).substitute(
        CODES | sizes,
        ACTIVE=ACTIVE,
        FIRST_OF_A_FUNCTION=OF_A_FUNCTION.start,
        REJECTED=REJECTED,
        FAULTED=FAULTED,
        FIRST_BY_LANE=len(ON_VECTORS),
        FIRST_OF_A_WAVE=CODES[OF_A_WAVE[0]],
        VECTOR_CASES=joined(case, ON_VECTORS, " "),
        VECTOR_BODIES=Template(bodies(ON_VECTORS, "vector.done")).substitute(sizes),
        VECTOR_RESULTS=joined(result, ON_VECTORS),
        VECTOR_DOUBTS=", ".join(vector_doubts),
        LANE_CASES=joined(case, ON_LANES, " "),
        LANE_BODIES=bodies(ON_LANES, "lane.result"),
        LANE_RESULTS=joined(result, ON_LANES),
    )
