"""What a program can rely on, as lines of text: names, parameters, fields, flags and JSON keys.

After a release, run this file to add what is new to `surface.txt`.
"""

import argparse
import dataclasses
import importlib
import inspect
import json
from pathlib import Path

import uniprove
from uniprove import results

STORED = Path(__file__).parent / "stored"
PINNED = Path(__file__).with_name("surface.txt")
COMMANDS = ("prove", "infer", "analyze", "patch", "verify", "check")


def _parameters(name, callable_):
    for position, parameter in enumerate(inspect.signature(callable_).parameters.values()):
        place = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {position}"
        default = parameter.default
        plain = default is None or isinstance(default, (str, int, float, tuple))
        need = "required" if default is parameter.empty else f"= {default!r}" if plain else "optional"
        yield f"python {name}({parameter.name}{place}) {need}"


def python_names():
    public = {name: getattr(uniprove, name) for name in uniprove.__all__}
    for name, item in vars(results).items():
        if getattr(item, "__module__", "") == results.__name__ and dataclasses.is_dataclass(item):
            public[f"results.{name}"] = item
    for name, item in public.items():
        yield from _parameters(name, item)
        members = vars(item).items() if inspect.isclass(item) else ()
        yield from (f"python {name}.{key}" for key, member in members if isinstance(member, property))


def flags():
    for command in COMMANDS:
        parser = argparse.ArgumentParser()
        importlib.import_module(f"uniprove.cli.{command}").configure(parser)
        for action in parser._actions:
            for flag in action.option_strings:
                yield f"flag {command} {flag}{'' if action.nargs == 0 else ' VALUE'}"
                yield from (f"flag {command} {flag} {choice}" for choice in action.choices or ())


def _keys(path, item):
    if isinstance(item, list):
        for element in item:
            yield from _keys(f"{path}[]", element)
    elif isinstance(item, dict) and not path.endswith((".args", ".varying", ".named", ".memory")):
        for key, value in item.items():
            yield from _keys(f"{path}.{key}", value)
    else:
        yield path


def reports():
    facts, spec = uniprove.Facts(launch_file=str(STORED / "launch.yaml")), STORED / "rows.yaml"
    return [
        uniprove.prove(spec),
        uniprove.infer(spec),
        uniprove.analyze(STORED / "rows.ll", facts=facts, infer=True, explain=["more"]),
        uniprove.patch(STORED / "rows.ll", facts=facts),
        uniprove.patch(spec),  # its edits have no site
        uniprove.verify(STORED / "fold.ll"),
        uniprove.check(STORED / "proofs"),
        uniprove.prove(uniprove.Source("bad.yaml", "claims: 1")),
    ]


def json_keys():
    for report in reports():
        yield from _keys(f"json {report.command} ", json.loads(uniprove.render(report, "json")))


def surface():
    return {*python_names(), *flags(), *json_keys()}


if __name__ == "__main__":
    pinned = PINNED.read_text().splitlines() if PINNED.exists() else ()
    PINNED.write_text("".join(f"{line}\n" for line in sorted({*pinned, *surface()})))
