"""A module's text, with one function opened into blocks of lines. Its local names must not be quoted."""

import re

VALUE_TYPE = r"(?:\bi\d+\b|\bptr\b(?: addrspace\(\d+\))?|\b(?:half|float|double)\b|<\d+ x \w+>)"
ID_READ = r"@llvm\.\w+\.(mbcnt|workitem\.id|workgroup\.id|read\.ptx\.sreg)"
_SPECULATABLE = re.compile(
    r"%\S+ = (add|sub|mul|and|or|xor|shl|[la]shr|icmp|select|[sz]ext|trunc|bitcast|ptrtoint|getelementptr) "
)


def name_of(line):
    """The value that an instruction defines, with its %, or nothing."""
    return line.partition(" = ")[0] if line.startswith("%") else ""


def renamed(line, name):
    return name + line.removeprefix(name_of(line)) if name_of(line) else line


def type_of(line):
    """The type of the value that an instruction defines, where the line spells it."""
    types = re.findall(VALUE_TYPE, line.partition(" = ")[2].partition("@")[0] or line)
    if not (name_of(line) and types) or re.search(r"= (alloca|cmpxchg|extract|insert|shuffle)", line):
        return None
    if re.search(r"= [if]cmp ", line):
        return "i1"
    if "= getelementptr " in line:
        return next(type_ for type_ in types if type_.startswith("ptr"))
    if re.search(r"= (select|atomicrmw) | to ", line):
        return re.findall(VALUE_TYPE, line)[-1]
    return re.findall(VALUE_TYPE, re.sub(r"range\(.*?\)", "", line.partition(" = ")[2]))[0]


def is_phi(line):
    return " = phi " in line


def is_speculatable(line):
    return bool(_SPECULATABLE.match(line))


def callee_of(line):
    call = re.search(r"\bcall [^@]*@([\w.$]+)\(", line)
    return call and call[1]


def word(name):
    """A pattern for the name, and not for a longer one."""
    return rf"(?<![\w.]){re.escape(name)}(?![\w.])"


class Draft:
    def __init__(self, text, function):
        text = re.sub(r'(?m)^([^";\n]*);.*', r"\1", text)
        found = re.search(rf"(?ms)^(define [^@\n]*@\"?{re.escape(function)}\"?\([^\n]*?) *\{{ *\n(.*?)^\}}", text)
        self.before, self.after = text[: found.start()].split("\n"), text[found.end() :].split("\n")
        # Numbered values must be defined in order, which no edit should have to mind.
        self.header, body = (re.sub(r"(?m)(%|^(?=\d+:))(\d+)\b", r"\1n.\2", part) for part in found.groups())
        body = re.sub(r"(?m)^ *switch [^\]]*\]", lambda switch: " ".join(switch[0].split()), body)
        self.blocks, self._taken = {}, set(re.findall(r"[\w.]+", self.header + body))
        label = f"n.{len(re.findall(r'%n[.][0-9]+', self.header))}"
        for line in filter(None, map(str.strip, body.split("\n"))):
            if line.endswith(":"):
                label = line[:-1]
            else:
                self.blocks.setdefault(label, []).append(line)

    def text(self):
        body = "".join(
            f"{label}:\n" + "".join(f"  {line}\n" for line in lines) for label, lines in self.blocks.items()
        )
        return "\n".join(self.before) + f"{self.header} {{\n{body}}}" + "\n".join(self.after)

    def fresh(self, stem):
        """A name for a block or, after a %, for a value."""
        name = next(name for n in range(len(self._taken) + 1) if (name := f"{stem}.{n}") not in self._taken)
        self._taken.add(name)
        return name

    def instructions(self, pattern=""):
        """The (label, row, line) of those that match, phis and terminators aside."""
        return [
            (label, row, line)
            for label, lines in self.blocks.items()
            for row, line in enumerate(lines[:-1])
            if not is_phi(line) and re.search(pattern, line)
        ]

    def outside(self, pattern):
        """The (lines, row) of each line outside the function that matches."""
        parts = self.before, self.after
        return [(lines, row) for lines in parts for row, line in enumerate(lines) if re.match(pattern, line)]

    def phi_count(self, label):
        return sum(map(is_phi, self.blocks[label]))

    def successors(self, label):
        return re.findall(r"label %([\w.]+)", self.blocks[label][-1])

    def predecessors(self, label):
        return [other for other in self.blocks if label in self.successors(other)]

    def is_used(self, name):
        lines = (line.removeprefix(name_of(line)) for lines in self.blocks.values() for line in lines)
        return bool(name) and any(re.search(word(name), line) for line in lines)

    def replace_uses(self, name, value):
        for lines in self.blocks.values():
            for row, line in enumerate(lines):
                lines[row] = name_of(line) + re.sub(word(name), value, line.removeprefix(name_of(line)))

    def redirect_phis(self, old, new):
        """The terminator of the block `old` now ends `new`."""
        for label in self.successors(new):
            lines = self.blocks[label]
            lines[:] = [re.sub(word(f"%{old}"), f"%{new}", line) if is_phi(line) else line for line in lines]

    def is_convergent(self, line):
        """Whether it may be. An intrinsic need not be declared, so any counts."""
        callee = callee_of(line)
        if not callee:
            return False
        declared = [lines[row] for lines, row in self.outside(rf"de(clare|fine) .*@{re.escape(callee)}\(")]
        return callee.startswith("llvm.") or "convergent" in self.expanded(" ".join([line, *declared]))

    def expanded(self, line):
        """The line with its attribute groups written out."""
        groups = dict(re.findall(r"(?m)^attributes (#\d+) = \{ *(.*?) *\}", self.text()))
        return re.sub(r"#\d+", lambda group: groups.get(group[0], ""), line)
