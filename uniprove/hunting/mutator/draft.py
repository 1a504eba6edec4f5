"""A module's text, with one function opened into blocks of lines. Its local names must not be quoted."""

from __future__ import annotations

import re
from collections.abc import Callable
from random import Random

VALUE_TYPE = r"(?:\bi\d+\b|\bptr\b(?: addrspace\(\d+\))?|\b(?:half|float|double)\b|<\d+ x \w+>)"
ID_READ = r"@llvm\.\w+\.(mbcnt|workitem\.id|workgroup\.id|read\.ptx\.sreg)"
_SPECULATABLE = re.compile(
    r"%\S+ = (add|sub|mul|and|or|xor|shl|[la]shr|icmp|select|[sz]ext|trunc|bitcast|ptrtoint|getelementptr) "
)

Site = tuple[str, int, str]  # an instruction: its block's label, its row there, and its line
# It changes a draft and says whether the result must refine the original, or does not apply: `None`.
Edit = Callable[["Draft", Random], bool | None]


def matched(pattern: str | re.Pattern[str], text: str) -> re.Match[str]:
    """Where the text is known to hold the pattern."""
    found = re.search(pattern, text)
    assert found, pattern
    return found


def name_of(line: str) -> str:
    """The value that an instruction defines, with its %, or nothing."""
    return line.partition(" = ")[0] if line.startswith("%") else ""


def renamed(line: str, name: str) -> str:
    return name + line.removeprefix(name_of(line)) if name_of(line) else line


def type_of(line: str) -> str:
    """The type of the value that an instruction defines, or nothing if the line does not spell it."""
    types: list[str] = re.findall(VALUE_TYPE, line.partition(" = ")[2].partition("@")[0] or line)
    if not (name_of(line) and types) or re.search(r"= (alloca|cmpxchg|extract|insert|shuffle)", line):
        return ""
    if re.search(r"= [if]cmp ", line):
        return "i1"
    if "= getelementptr " in line:
        return next((type_ for type_ in types if type_.startswith("ptr")), "")
    if re.search(r"= (select|atomicrmw) | to ", line):
        return str(re.findall(VALUE_TYPE, line)[-1])
    return matched(VALUE_TYPE, re.sub(r"range\(.*?\)", "", line.partition(" = ")[2]))[0]


def is_phi(line: str) -> bool:
    return " = phi " in line


def is_speculatable(line: str) -> bool:
    return bool(_SPECULATABLE.match(line))


def callee_of(line: str) -> str:
    call = re.search(r"\bcall [^@]*@([\w.$]+)\(", line)
    return call[1] if call else ""


def word(name: str) -> str:
    """A pattern for the name, and not for a longer one."""
    return rf"(?<![\w.]){re.escape(name)}(?![\w.])"


class Draft:
    def __init__(self, text: str, function: str) -> None:
        text = re.sub(r'(?m)^([^";\n]*);.*', r"\1", text)
        found = matched(
            rf"(?ms)^(define [^@\n]*@\"?{re.escape(function)}\"?\([^\n]*?) *\{{ *\n(.*?)^\}}", text
        )
        self.before, self.after = text[: found.start()].split("\n"), text[found.end() :].split("\n")
        # Numbered values must be defined in order, which no edit should have to mind.
        self.header, body = (re.sub(r"(?m)(%|^(?=\d+:))(\d+)\b", r"\1n.\2", part) for part in found.groups())
        body = re.sub(r"(?m)^ *switch [^\]]*\]", lambda switch: " ".join(switch[0].split()), body)
        self.blocks: dict[str, list[str]] = {}
        self._taken = set(re.findall(r"[\w.]+", self.header + body))
        label = f"n.{len(re.findall(r'%n[.][0-9]+', self.header))}"
        for line in filter(None, map(str.strip, body.split("\n"))):
            if line.endswith(":"):
                label = line[:-1]
            else:
                self.blocks.setdefault(label, []).append(line)

    def text(self) -> str:
        body = "".join(
            f"{label}:\n" + "".join(f"  {line}\n" for line in lines) for label, lines in self.blocks.items()
        )
        return "\n".join(self.before) + f"{self.header} {{\n{body}}}" + "\n".join(self.after)

    def fresh(self, stem: str) -> str:
        """A name for a block or, after a %, for a value."""
        name = next(name for n in range(len(self._taken) + 1) if (name := f"{stem}.{n}") not in self._taken)
        self._taken.add(name)
        return name

    def instructions(self, pattern: str | re.Pattern[str] = "") -> list[Site]:
        """The (label, row, line) of those that match, phis and terminators aside."""
        return [
            (label, row, line)
            for label, lines in self.blocks.items()
            for row, line in enumerate(lines[:-1])
            if not is_phi(line) and re.search(pattern, line)
        ]

    def outside(self, pattern: str) -> list[tuple[list[str], int]]:
        """The (lines, row) of each line outside the function that matches."""
        parts = self.before, self.after
        return [(lines, row) for lines in parts for row, line in enumerate(lines) if re.match(pattern, line)]

    def phi_count(self, label: str) -> int:
        return sum(map(is_phi, self.blocks[label]))

    def successors(self, label: str) -> list[str]:
        return re.findall(r"label %([\w.]+)", self.blocks[label][-1])

    def predecessors(self, label: str) -> list[str]:
        return [other for other in self.blocks if label in self.successors(other)]

    def is_used(self, name: str) -> bool:
        lines = (line.removeprefix(name_of(line)) for lines in self.blocks.values() for line in lines)
        return bool(name) and any(re.search(word(name), line) for line in lines)

    def replace_uses(self, name: str, value: str) -> None:
        for lines in self.blocks.values():
            for row, line in enumerate(lines):
                lines[row] = name_of(line) + re.sub(word(name), value, line.removeprefix(name_of(line)))

    def redirect_phis(self, old: str, new: str) -> None:
        """The terminator of the block `old` now ends `new`."""
        for label in self.successors(new):
            lines = self.blocks[label]
            lines[:] = [re.sub(word(f"%{old}"), f"%{new}", line) if is_phi(line) else line for line in lines]

    def is_convergent(self, line: str) -> bool:
        """Whether it may be. An intrinsic need not be declared, so any counts."""
        callee = callee_of(line)
        if not callee:
            return False
        declared = [lines[row] for lines, row in self.outside(rf"de(clare|fine) .*@{re.escape(callee)}\(")]
        return callee.startswith("llvm.") or "convergent" in self.expanded(" ".join([line, *declared]))

    def expanded(self, line: str) -> str:
        """The line with its attribute groups written out."""
        groups = dict(re.findall(r"(?m)^attributes (#\d+) = \{ *(.*?) *\}", self.text()))
        return re.sub(r"#\d+", lambda group: groups.get(group[0], ""), line)
