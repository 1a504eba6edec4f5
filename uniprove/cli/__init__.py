"""The command line: arguments in, a report and an exit code out."""

from __future__ import annotations

import argparse
import atexit
import gc
import sys
from collections.abc import Sequence

from uniprove.cli import analyze, check, hunt, infer, lint, patch, prove, verify
from uniprove.cli.interrupts import INTERRUPTED, ctrl_c_deadline
from uniprove.cli.streams import write_errors, write_out
from uniprove.errors import InputError

# Each has SUMMARY, EXAMPLES, `configure(parser)` and `run(arguments)`, which returns the exit code.
_COMMANDS = {
    "prove": prove,
    "infer": infer,
    "analyze": analyze,
    "lint": lint,
    "patch": patch,
    "verify": verify,
    "hunt": hunt,
    "check": check,
}

_RARELY = 500_000  # allocations between two runs of the garbage collector

_DESCRIPTION = (
    "Prove that a GPU value is the same in every lane of a wavefront, or see two lanes that differ."
)
_EPILOG = """\
`uniprove COMMAND --help` has each command's options and examples.

exit codes (where several apply: 2, then 1, then 3):
  0  everything holds
  1  a claim, rewrite or certificate is refuted, lint finds an error, or hunt a miscompile
  2  bad input or usage
  3  something is undecided
"""


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # the process is ours, and nearly all that it makes lives until its end
        gc.set_threshold(_RARELY)
        atexit.register(gc.freeze)
    try:
        arguments = _parse(list(sys.argv[1:] if argv is None else argv))
        with ctrl_c_deadline():
            exit_code: int = arguments.run(arguments)
        return exit_code
    except KeyboardInterrupt:
        return INTERRUPTED
    except InputError as error:
        write_errors([error])
    except Exception as error:
        from uniprove.run.task import describe_fault

        write_errors([InputError(describe_fault(error))])
    return 2


def _parse(words: list[str]) -> argparse.Namespace:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        "uniprove", description=_DESCRIPTION, epilog=_EPILOG, formatter_class=layout
    )
    parser.add_argument(
        "--version", action=_ShowVersion, nargs=0, help="show the versions of uniprove and Z3"
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    is_chosen = bool(words) and words[0] in _COMMANDS
    for name in words[:1] if is_chosen else _COMMANDS:
        command = _COMMANDS[name]
        child = commands.add_parser(
            name,
            help=command.SUMMARY,
            description=f"{command.SUMMARY[0].upper()}{command.SUMMARY[1:]}.",
            epilog=f"examples:\n{command.EXAMPLES}",
            formatter_class=layout,
            allow_abbrev=False,  # a new option must not change the meaning of someone's script
        )
        command.configure(child)
        child.set_defaults(run=command.run)
    if not is_chosen:
        return parser.parse_args(words)
    # The command's own parser, because only that can take options between the paths.
    child = commands.choices[words[0]]
    if "--" in words and child.get_default("clang_flags") is not None:
        split = words.index("--")
        child.set_defaults(clang_flags=tuple(words[split + 1 :]))
        words = words[:split]
    return child.parse_args(words[1:]) if "--" in words else child.parse_intermixed_args(words[1:])


class _ShowVersion(argparse.Action):
    """Unlike argparse's own, it looks the versions up only when asked."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from uniprove.versions import version

        write_out(f"uniprove {version()} (Z3 {version('z3-solver')}, llvmlite {version('llvmlite')})\n")
        parser.exit()
