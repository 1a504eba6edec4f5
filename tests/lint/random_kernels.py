"""Seeded kernels with barriers and shuffles, and a whole-block run that shares no code with uniprove.

A kernel is a tree. It is printed as IR with one site on a line, and run with sets of threads.
"""

import operator
import random
from collections import defaultdict
from itertools import count

WORD = 2**32 - 1
ARITHMETIC = {
    "add": operator.add,
    "and": operator.and_,
    "xor": operator.xor,
    "mul": operator.mul,
    "lshr": operator.rshift,
    "shl": operator.lshift,
    "ult": operator.lt,
    "eq": operator.eq,
    "ne": operator.ne,
}
COMPARISONS = ("ult", "eq", "ne")


class Generator:
    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), count()
        self.is_amd = seed % 3 == 0
        self.size = 64 if self.is_amd else 32
        self.threads = self.random.choice([1, 2, 2, 3]) * self.size - self.random.choice([0, 0, 0, 8])
        self.body = [*self.statements(0, in_loop=False), ("site", next(self.numbers), "barrier")][
            : 3 + seed % 4
        ]
        self.body.append(("store",))

    def value(self):
        pick = self.random.choice
        return pick(
            [
                *("n", "n", "a", "b", "tid", pick([0, 1, 2, 3])),
                ("lshr", "tid", pick([4, 5, 6, 8])),
                ("and", "tid", pick([1, 16, 31, 32, 64])),
                (pick(["add", "xor", "and"]), pick(["a", "n", "b"]), pick(["b", 1, 3, "n"])),
            ]
        )

    def condition(self):
        pick = self.random.choice
        if self.random.random() < 0.3:
            return "ult", "tid", pick([1, 16, 32, 64, 128, 256, ("mul", "n", pick([16, 32, 64, 256]))])
        return pick(COMPARISONS), self.value(), pick([0, 1, 2, "n"])

    def statements(self, depth, *, in_loop):
        return [self.statement(depth, in_loop) for _ in range(self.random.randint(1, 2) + 2 * (not depth))]

    def statement(self, depth, in_loop):
        pick, number = self.random.choice, next(self.numbers)
        kinds = ["set", "barrier", "barrier", "read", "read", "scalar" if self.is_amd else "mask", "store"]
        kinds += ["if", "if", "if", "loop"] * (depth < 2) + ["leave"] + ["share", "vote"] * (not depth)
        masks = [WORD, WORD, WORD, 0xFFFF, ("shl", 0xFFFF, ("and", "tid", 16)), "b"]
        match pick(kinds):
            case "set":
                return "set", pick("ab"), self.value()
            case "if":
                arms = [self.statements(depth + 1, in_loop=in_loop) for _ in range(2)]
                return "if", self.condition(), arms[0], pick([[], [], arms[1]])
            case "loop":
                return "loop", ("and", self.value(), 3), self.statements(depth + 1, in_loop=True)
            case "leave":
                return "if", self.condition(), [(pick(["return", *["break", "continue"] * 2 * in_loop]),)], []
            case "share":
                return "share", number, self.value()
            case "vote":
                return "vote", number, self.condition()
            case "store":
                return "if", pick([self.condition(), ("eq", "tid", 0), ("ult", "tid", 8)]), [("store",)], []
            case "read":
                return "site", number, "read", pick(masks), pick([1, 4, 8, 16])
            case "mask":
                return "site", number, "mask", pick(masks)
            case "scalar":
                return "site", number, "scalar", self.value()
        return "site", number, "barrier"


class Printer:
    """`lines` maps each site's line to its number."""

    def __init__(self, kernel):
        self.kernel, self.text, self.lines, self.names = kernel, [], {}, count()
        triple, kind, cpu = ("nvptx64-nvidia-cuda", "ptx_kernel", "sm_80")
        if kernel.is_amd:
            triple, kind, cpu = "amdgcn-amd-amdhsa", "amdgpu_kernel", "gfx90a"
        self.local = "ptr addrspace(5)" if kernel.is_amd else "ptr"
        self.text += [f'target triple = "{triple}"', "@s = addrspace(3) global i32 undef"]
        self.text.append(f"define {kind} void @k(ptr addrspace(1) %out, i32 %n) #0 {{")
        tid = "amdgcn.workitem.id.x" if kernel.is_amd else "nvvm.read.ptx.sreg.tid.x"
        self.text.append(f"%tid = call i32 @llvm.{tid}()")
        for name, start in (("a", "%tid"), ("b", "%n"), ("i0", 0), ("i1", 0), ("sum", 0)):
            self.text.append(f"%{name} = alloca i32" + ", addrspace(5)" * kernel.is_amd)
            self.put(name, start)
        self.statements(kernel.body, [])
        self.text += [
            "ret void",
            "}",
            f'attributes #0 = {{ "target-cpu"="{cpu}" "uniform-work-group-size"="true" }}',
        ]

    def emit(self, text, site=None):
        name = f"%v{next(self.names)}"
        self.text.append(text if text.startswith("call void") else f"{name} = {text}")
        if site is not None:
            self.lines[len(self.text)] = site
        return name

    def put(self, name, value):
        self.text.append(f"store i32 {value}, {self.local} %{name}")

    def value(self, tree):
        if isinstance(tree, tuple):
            name, a, b = tree[0], self.value(tree[1]), self.value(tree[2])
            return self.emit(f"{'icmp ' * (name in COMPARISONS)}{name} i32 {a}, {b}")
        if isinstance(tree, int):
            return tree - (tree >> 31 << 32)
        return f"%{tree}" if tree in ("tid", "n") else self.emit(f"load i32, {self.local} %{tree}")

    def barrier(self, site):
        name = "amdgcn.s.barrier()" if self.kernel.is_amd else "nvvm.barrier.cta.sync.aligned.all(i32 0)"
        self.emit(f"call void @llvm.{name}", site)

    def statements(self, body, loops):
        for kind, *parts in body:
            label = f"L{next(self.names)}"
            if kind == "if":
                self.text.append(f"br i1 {self.value(parts[0])}, label %{label}.0, label %{label}.1")
                for n in range(2):
                    self.text.append(f"{label}.{n}:")
                    self.statements(parts[1 + n], loops)
                    self.text.append(f"br label %{label}")
                self.text.append(f"{label}:")
            elif kind == "loop":
                counter = f"i{len(loops)}"
                self.put(counter, self.value(parts[0]))
                self.text += [f"br label %{label}.continue", f"{label}.continue:"]
                self.text.append(
                    f"br i1 {self.value(('ne', counter, 0))}, label %{label}, label %{label}.break"
                )
                self.text.append(f"{label}:")
                self.put(counter, self.value(("add", counter, WORD)))
                self.statements(parts[1], [*loops, label])
                self.text += [f"br label %{label}.continue", f"{label}.break:"]
            elif kind in ("return", "break", "continue"):
                self.text += [
                    "ret void" if kind == "return" else f"br label %{loops[-1]}.{kind}",
                    f"{label}:",
                ]
            else:
                getattr(self, f"_{kind}")(*parts)

    def _set(self, name, tree):
        self.put(name, self.value(tree))

    def _store(self):
        place = self.emit("getelementptr i32, ptr addrspace(1) %out, i32 %tid")
        self.text.append(f"store i32 {self.value('sum')}, ptr addrspace(1) {place}")

    def _write(self, tree):
        self.text.append(f"store i32 {self.value(tree)}, ptr addrspace(3) @s")

    def _share(self, site, tree):
        self.barrier((site, 0))
        self.statements([("if", ("eq", "tid", 0), [("write", tree)], [])], [])
        self.barrier((site, 1))
        self.put("a", self.emit("load i32, ptr addrspace(3) @s"))

    def _vote(self, site, tree):
        vote = self.value(tree)
        if self.kernel.is_amd:
            self.put(
                "b",
                self.emit(f"trunc i64 {self.emit(f'call i64 @llvm.amdgcn.ballot.i64(i1 {vote})')} to i32"),
            )
        else:
            self.put("b", self.emit(f"call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 {vote})", site))

    def _site(self, site, kind, operand=0, step=0):
        if kind == "barrier":
            self.barrier(site)
        elif kind == "mask":
            self.emit(f"call void @llvm.nvvm.bar.warp.sync(i32 {self.value(operand)})", site)
        elif kind == "scalar":
            self.emit(f"call i32 @llvm.amdgcn.readlane.i32(i32 %tid, i32 {self.value(operand)})", site)
        else:
            own = self.value(("add", "sum", "tid"))
            if self.kernel.is_amd:
                call = f"amdgcn.ds.bpermute(i32 {self.value(('shl', ('add', 'tid', step), 2))}, i32 {own})"
            else:
                call = f"nvvm.shfl.sync.down.i32(i32 {self.value(operand)}, i32 {own}, i32 {step}, i32 31)"
            self.put("sum", self.emit(f"call i32 @llvm.{call}", site))


class Run:
    """`broken` gets each site and rule that does not hold. `junk` has the reads that spoil each `sum`."""

    def __init__(self, kernel, n):
        self.kernel, self.broken, self.shared = kernel, set(), 0
        self.everyone = set(range(kernel.threads))
        self.state = [{"tid": t, "n": n, "a": t, "b": n} for t in self.everyone]
        self.junk = dict.fromkeys(self.everyone, frozenset())
        self.left = defaultdict(set)
        self.waits, self.awaited = [], []
        self.statements(kernel.body, self.everyone, 0)
        for site, moment, caller, lane in self.awaited:
            if any(lane in there for there in self.waits[moment:]) and not self.meet(moment, caller, lane):
                self.broken.add((site, "sync-mask"))

    def meet(self, moment, caller, lane):
        """From sm_70: whether two threads that have parted make the same calls, up to the caller's."""
        together = [n for n, there in enumerate(self.waits[:moment]) if caller in there and lane in there]
        start = together[-1] + 1 if together else 0
        ours = [there[caller] for there in self.waits[start : moment + 1] if caller in there]
        theirs = [there[lane] for there in self.waits[start:] if lane in there and caller not in there]
        return ours == theirs[: len(ours)]

    def value(self, tree, thread):
        if isinstance(tree, tuple):
            return ARITHMETIC[tree[0]](self.value(tree[1], thread), self.value(tree[2], thread)) & WORD
        return tree if isinstance(tree, int) else self.state[thread][tree]

    def statements(self, body, active, depth):
        """Gives the threads that come to the end."""
        for kind, *parts in body:
            if not active:
                break
            if kind == "if":
                taken = {t for t in active if self.value(parts[0], t)}
                active = self.statements(parts[1], taken, depth) | self.statements(
                    parts[2], active - taken, depth
                )
            elif kind == "loop":
                active = self.loop(*parts, active, depth + 1)
            elif kind in ("return", "break", "continue"):
                self.left[kind, depth] |= active
                active = set()
            else:
                getattr(self, f"_{kind}")(active, *parts)
        return active

    def loop(self, trips, body, active, depth):
        remaining, done = {t: self.value(trips, t) for t in active}, set()
        for trip in count():
            done |= {t for t in active if remaining[t] == trip}
            if not (active := active - done):
                return done
            active = self.statements(body, active, depth) | self.left.pop(("continue", depth), set())
            done |= self.left.pop(("break", depth), set())
        raise AssertionError

    def wave(self, thread):
        first = thread - thread % self.kernel.size
        return self.everyone.intersection(range(first, first + self.kernel.size))

    def _set(self, active, name, tree):
        for thread in active:
            self.state[thread][name] = self.value(tree, thread)

    def _store(self, active):
        self.broken |= {(site, "absent-lane") for thread in active for site in self.junk[thread]}

    def _share(self, active, site, tree):
        for n in range(2):
            self._site(active, (site, n), "barrier")
        self.shared = self.value(tree, 0) if 0 in active else self.shared
        self._set(active, "a", self.shared)

    def _vote(self, active, site, tree):
        if not self.kernel.is_amd:
            self._site(active, site, "vote", WORD)
        ayes = {t for t in active if self.value(tree, t)}
        for thread in active:
            self.state[thread]["b"] = sum(1 << t % self.kernel.size for t in ayes & self.wave(thread)) & WORD

    def _site(self, active, site, kind, operand=0, step=0):
        size, passed = self.kernel.size, {t: self.value(operand, t) for t in active}
        if kind == "barrier" and active != self.everyone:
            self.broken.add((site, "barrier"))
        if kind == "scalar":
            if any(passed[t] != passed[min(self.wave(t) & active)] for t in active):
                self.broken.add((site, "scalar-operand"))
            return
        if kind != "barrier" and not self.kernel.is_amd:
            for thread, mask in {(t // size, mask): (t, mask) for t, mask in passed.items()}.values():
                named = (t for t in self.wave(thread) if mask >> t % size & 1)
                self.awaited += ((site, len(self.waits), thread, t) for t in named if passed.get(t) != mask)
            if any(not mask >> t % size & 1 for t, mask in passed.items()):
                self.broken.add((site, "sync-mask"))
        self.waits.append({t: (kind, passed[t]) for t in active})
        if kind == "read":
            before = dict(self.junk)
            for thread in active:
                lane = thread % size + step
                source = thread - thread % size + lane % size if self.kernel.is_amd or lane < size else thread
                is_there = source in active and (self.kernel.is_amd or passed[thread] >> source % size & 1)
                self.junk[thread] = before[source] if is_there else frozenset({site})
