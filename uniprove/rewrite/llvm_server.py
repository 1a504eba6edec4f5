"""The child process in which llvmlite runs, since LLVM aborts on what it cannot compile.

It is run as a script. Each request and each reply is one line of JSON.
"""

from __future__ import annotations

import json
import signal
import sys
from functools import cache
from typing import Any

from llvmlite import binding


def _answer(text: str, triple: str, cpu: str, features: str, generate: bool) -> str:
    with binding.create_context() as context, binding.parse_assembly(text, context) as module:
        module.verify()
        if not generate:
            return ""
        machine = _machine(triple, cpu, features)
        module.triple, module.data_layout = triple, str(machine.target_data)
        return str(machine.emit_assembly(module))


@cache  # building its tables takes a seventh of the time that a small kernel does
def _machine(triple: str, cpu: str, features: str) -> Any:
    target = binding.Target.from_triple(triple)
    machine = target.create_target_machine(cpu, features, opt=3, reloc="pic", codemodel="small")
    machine.set_asm_verbosity(True)  # the register counts are in comments
    return machine


def _serve(time_limit: int) -> None:
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    for line in sys.stdin:
        signal.alarm(time_limit)
        try:
            reply = {"assembly": _answer(**json.loads(line))}
        except RuntimeError as error:
            reply = {"error": str(error)}
        signal.alarm(0)
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
