"""Programs that stand in for `opt`, and go wrong in a chosen way when they run one harmless pass."""

import sys

from programs import installed

PASS = "lower-switch"

_SCRIPT = """#!{python} -IS
import os, sys
command = [{opt!r}, *sys.argv[1:]]
if not any({word!r} in word for word in command):
    os.execv(command[0], command)
import re, signal, subprocess, time
text = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
{fault}
print(text, end="")
"""


def faulty_opt(folder, fault):
    """`fault` is a line of Python, which may look at the output, `text`, or change it."""
    path = folder / "faulty-opt"
    path.write_text(_SCRIPT.format(python=sys.executable, opt=installed("opt-22"), word=PASS, fault=fault))
    path.chmod(0o755)
    return str(path)
