"""Random machine IR with divergent branches and loops, and random moves and merges of its instructions.

Scalar registers and lane masks are used wherever their definitions dominate, so they flow through joins and
out of loops in ways that no selector would write.
"""

import re
from dataclasses import dataclass, field, replace

from machine import mir

SIZE = 64 * 64  # dwords of output
_STEERS = "implicit-def dead $exec, implicit-def dead $scc, implicit $exec"
_SCC, _EXEC = "implicit-def dead $scc", "implicit $exec"
_REGISTER = re.compile(r"%(?!bb\.|subreg\.)\w+")


@dataclass
class Block:
    number: int
    dominators: tuple[int, ...]  # outermost first
    head: list[str] = field(default_factory=list)  # phis and SI_END_CF
    body: list[str] = field(default_factory=list)  # an entry may hold two instructions that SCC ties
    tail: list[str] = field(default_factory=list)


def lines_of(blocks):
    lines = []
    for block in blocks:
        entries = (*block.head, *block.body, *block.tail)
        lines += [f"bb.{block.number}:"] * bool(block.number) + [it for e in entries for it in e.split("\n")]
    return lines


class Generator:
    def __init__(self, random, gpu):
        self._random, self._bits, self._count = random, f"B{gpu.wave}", 0
        self._exec = "$exec" if gpu.wave == 64 else "$exec_lo"
        self._classes = {"v": "vgpr_32", "s": "sreg_32_xm0", "m": mir.mask_class(gpu)}
        self.blocks, self._known = [Block(0, ())], ["%id", "%n"]
        self._block, self._rows = self.blocks[0], 0
        self._define("v", f"GLOBAL_LOAD_DWORD_SADDR %table, %at, 0, 0, {_EXEC}")
        self._compare()
        self._sequence(2, 2)

    def _name(self, kind):
        self._count += 1
        return f"%{kind}{self._count}"

    def _typed(self, name):
        return f"{name}:{self._classes[name[1]]}"

    def _define(self, kind, text, before=""):
        self._known.append(name := self._name(kind))
        self._block.body.append(f"{before}{self._typed(name)} = {text}")
        return name

    def _pick(self, kind):
        names = [it for it in self._known if {"%id": "v", "%n": "s"}.get(it, it[1]) == kind]
        return names[max(-len(names), -1 - int(self._random.expovariate(0.6)))]

    def _compare(self):
        test = self._random.choice(["LT_U32", "GT_U32", "LT_I32", "NE_U32"])
        low = self._define("v", f"V_AND_B32_e64 7, {self._pick('v')}, {_EXEC}")
        other = self._random.choice(
            [self._random.randrange(1, 8), self._random.randrange(1, 8), self._pick("s")]
        )
        return self._define("m", f"V_CMP_{test}_e64 {low}, {other}, {_EXEC}")

    def _merge_masks(self, old):
        """As llc lowers a phi of `i1`."""
        new = self._define("m", f"S_AND_{self._bits} {self._compare()}, {self._exec}, {_SCC}")
        kept = self._define("m", f"S_ANDN2_{self._bits} {old}, {self._exec}, {_SCC}")
        return self._define("m", f"S_OR_{self._bits} {kept}, {new}, {_SCC}")

    def _instruction(self):
        choose, v, s, m, bits = self._random.choice, *map(self._pick, "vsm"), self._bits
        other_mask = choose([self._pick("m"), self._exec])
        kind, text = choose(
            [
                ("v", f"V_XOR_B32_e64 {s}, {v}, {_EXEC}"),
                ("v", f"V_ADD_U32_e64 {self._pick('v')}, {v}, 0, {_EXEC}"),
                ("v", f"V_CNDMASK_B32_e64 0, {v}, 0, 9, {m}, {_EXEC}"),
                ("v", f"COPY {s}"),
                ("s", f"V_READFIRSTLANE_B32 {v}, {_EXEC}"),
                ("s", f"V_READFIRSTLANE_B32 {self._pick('v')}, {_EXEC}"),
                ("s", f"S_ADD_I32 {s}, {choose([3, self._pick('s')])}, {_SCC}"),
                ("s", f"S_BCNT1_I32_{bits} {m}, {_SCC}"),
                ("m", f"S_{choose(['AND', 'OR', 'XOR', 'ANDN2', 'ORN2'])}_{bits} {m}, {other_mask}, {_SCC}"),
                ("m", f"S_MOV_{bits} {choose([0, -1, 37, self._exec])}"),
                ("m", f"S_CSELECT_{bits} {m}, {choose([0, -1])}, implicit $scc"),
                ("m", f"V_CMP_LT_U32_e64 {v}, {s}, {_EXEC}"),
            ]
        )
        earlier = [
            e for b in self.blocks for e in b.body if e.partition(":")[0] in self._known and "\n" not in e
        ]
        if self._random.random() < 0.25:
            again = choose(earlier)
            kind, text = again[1], again.partition(" = ")[2]
        self._define(kind, text, f"S_BITCMP1_B32 {s}, 0, implicit-def $scc\n" * ("CSELECT" in text))

    def _store(self, kind):
        value = self._pick(kind)
        if kind == "m":
            value = self._define("v", f"V_CNDMASK_B32_e64 0, 1, 0, 2, {value}, {_EXEC}")
        elif kind == "s":
            value = self._define("v", f"COPY {value}")
        self._rows += 1
        address = self._name("v")
        self._block.body.append(
            f"{self._typed(address)} = V_OR_B32_e32 {self._rows * 256 % (4 * SIZE)}, %at, {_EXEC}\n"
            f"GLOBAL_STORE_DWORD_SADDR {address}, {value}, %out, 0, 0, {_EXEC}"
        )

    def _sequence(self, depth, regions):
        for step in range(regions + 1):
            for _ in range(self._random.randrange(1, 4)):
                self._instruction()
            if self._random.random() < 0.4:
                self._store(self._random.choice("vsm"))
            if step < regions:
                self._random.choice([self._if, self._if, self._loop, self._loop])(depth - 1)
                for kind in "vsm":
                    self._store(kind)

    def _inside(self, depth):
        self._sequence(depth, int(depth > 0 and self._random.random() < 0.5))

    def _start(self, dominator):
        self._block = Block(len(self.blocks), (*dominator.dominators, dominator.number))
        self.blocks.append(self._block)
        return self._block

    def _arm(self, depth, *, is_divergent):
        """Gives its join. Most scalar phis at a divergent one are merges, or little could be proved."""
        head, known, olds = self._block, list(self._known), [self._pick(kind) for kind in "vsm"]
        self._start(head)
        self._inside(depth)
        news, last = [self._pick(kind) for kind in "vsm"], self._block
        if self._random.random() < (0.9 if is_divergent else 0.3):
            news[1:] = olds[1], self._merge_masks(olds[2])
        join, self._known = self._start(head), known
        for kind, old, new in zip("vsm", olds, news, strict=True):
            known.append(name := self._name(kind))
            join.head.append(f"{self._typed(name)} = PHI {old}, %bb.{head.number}, {new}, %bb.{last.number}")
        return join

    def _if(self, depth):
        style, head = self._random.choice(["if", "if", "else", "scc", "vcc"]), self._block
        mask = self._random.choice([self._compare(), self._pick("m")])
        test, saved = self._pick("s"), self._name("m")
        join = self._arm(depth, is_divergent=style in ("if", "else"))
        if style == "scc":
            head.tail = [
                f"S_BITCMP1_B32 {test}, 1, implicit-def $scc",
                f"S_CBRANCH_SCC1 %bb.{join.number}, implicit $scc",
            ]
        elif style == "vcc":
            vcc = self._exec.replace("exec", "vcc")
            head.tail = [f"{vcc} = COPY {mask}", f"S_CBRANCH_VCCZ %bb.{join.number}, implicit $vcc"]
        else:
            head.tail = [f"{self._typed(saved)} = SI_IF {mask}, %bb.{join.number}, {_STEERS}"]
        head.tail.append(f"S_BRANCH %bb.{head.number + 1}")
        if style == "else":
            self._instruction()
            flow, first, saved = join, saved, self._name("m")
            join = self._arm(depth, is_divergent=True)
            flow.tail = [f"{self._typed(saved)} = SI_ELSE {first}, %bb.{join.number}, {_STEERS}"]
            flow.tail.append(f"S_BRANCH %bb.{flow.number + 1}")
        if style in ("if", "else"):
            join.head.append(f"SI_END_CF {saved}, {_STEERS}")

    def _loop(self, depth):
        before, is_divergent = self._block, self._random.random() < 0.8
        zero, none, count, more, left, leaving, done = map(self._name, "smssmmm")
        before.tail = [f"{self._typed(zero)} = S_MOV_B32 0", f"{self._typed(none)} = S_MOV_{self._bits} 0"]
        trips = self._define("v", f"V_AND_B32_e64 3, {self._pick('v')}, {_EXEC}")
        olds, phis = [self._pick(kind) for kind in "vsm"], [self._name(kind) for kind in "vsm"]
        header = self._start(before)
        self._known += [*phis, count]
        self._inside(depth)
        if self._random.random() < 0.7:
            self._merge_masks(phis[2])
        news, latch = [self._pick(kind) for kind in "vsm"], self._block
        carried = [
            *zip(phis, olds, news, strict=True),
            (count, zero, more),
            *[(left, none, leaving)] * is_divergent,
        ]
        for phi, old, new in carried:
            header.head.append(
                f"{self._typed(phi)} = PHI {old}, %bb.{before.number}, {new}, %bb.{latch.number}"
            )
        if self._random.random() < 0.3:
            self._instruction()
        after = self._start(latch)
        latch.tail = [f"{self._typed(more)} = S_ADD_I32 {count}, 1, {_SCC}"]
        if is_divergent:
            latch.tail += [
                f"{self._typed(done)} = V_CMP_GT_U32_e64 {more}, {trips}, {_EXEC}",
                f"{self._typed(leaving)} = SI_IF_BREAK {done}, {left}, {_SCC}",
                f"SI_LOOP {leaving}, %bb.{header.number}, {_STEERS}",
            ]
            after.head.append(f"SI_END_CF {leaving}, {_STEERS}")
        else:
            latch.tail += [
                f"S_CMP_LT_U32 {more}, 2, implicit-def $scc",
                f"S_CBRANCH_SCC1 %bb.{header.number}, implicit $scc",
            ]
        latch.tail.append(f"S_BRANCH %bb.{after.number}")


def _defined(entry):
    return re.findall(r"(%\w+):", entry)


def _is_in_ssa_form(blocks):
    made = {
        block.number: {it for e in (*block.head, *block.body, *block.tail) for it in _defined(e)}
        for block in blocks
    }
    made[0] |= {"%id", "%n", "%at", "%out", "%table"}
    for block in blocks:
        known = {"%id", "%n", "%at", "%out", "%table"}.union(*(made[it] for it in block.dominators))
        for entry in (*block.head, *block.body, *block.tail):
            if " PHI " in entry:
                for name, origin in re.findall(r"(%\w+), %bb\.(\d+)", entry):
                    if not any(name in made[it] for it in (int(origin), *blocks[int(origin)].dominators)):
                        return False
            elif not set(_REGISTER.findall(entry)) - set(_defined(entry)) <= known:
                return False
            known.update(_defined(entry))
    return True


def _live(blocks):
    entries = [e for block in blocks for e in (*block.head, *block.body, *block.tail)]
    live, pending = set(), [e for e in entries if "SI_" in e or "STORE" in e or not _defined(e)]
    while pending:
        names = set(_REGISTER.findall(pending.pop())) - live
        live |= names
        pending += [e for e in entries if names.intersection(_defined(e))]
    return live


def mutated(random, blocks):
    """With one live instruction moved to another block, or merged with its twin, or its copy folded."""
    live = _live(blocks)
    while True:
        edited = [replace(it, head=list(it.head), body=list(it.body), tail=list(it.tail)) for it in blocks]
        block = random.choice([it for it in edited if it.body])
        entry = block.body.pop(random.randrange(len(block.body)))
        names, is_lane_wise = (
            _defined(entry),
            not re.search(r"READFIRSTLANE|V_CMP|, \$exec|B\d\d \$exec", entry),
        )
        if "STORE" in entry or not live.intersection(names) or (is_lane_wise and random.random() < 0.8):
            continue
        name, text = names[0], entry.partition(" = ")[2]
        twins = [
            _defined(e)[0] for it in edited for e in it.body if e.endswith(f" = {text}") and "\n" not in e
        ]
        if text.startswith("COPY") and random.random() < 0.5:
            block.body = list(blocks[block.number].body)
            for it in edited:
                it.body = [re.sub(rf"(V_ADD_U32_e64) {name}\b", rf"\1 {text[5:]}", e) for e in it.body]
        elif twins and random.random() < 0.8:
            for lines in (part for it in edited for part in (it.head, it.body, it.tail)):
                lines[:] = [re.sub(rf"{name}\b", twins[0], e) for e in lines]
        else:
            other = random.choice([it for it in edited if it is not block])
            other.body.insert(random.randint(0, len(other.body)), entry)
        if edited != blocks and _is_in_ssa_form(edited):
            return edited
