"""Rewrites a host side's unoptimised IR, so that each launch is still plain to see after optimisation.

A kernel's stub loses its body, and each launch function of the runtime gets one. Then every launch is a call
of `CONFIGURE` with six sizes, followed by a call of the stub or of `LAUNCH`.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from uniprove.frontend.llvm.names import symbol_name

CONFIGURE, LAUNCH = "uniprove.configure", "uniprove.launch"
STUB = "__device_stub__"

# These take a kernel's address, and neither launch it nor give out a way to.
INSPECTS = re.compile(
    r"(hip|cuda)(Func(GetAttributes|GetName|GetParamInfo|SetAttribute|SetCacheConfig|SetSharedMemConfig)"
    r"|Occupancy\w+)"
)

_PUSHES = re.compile(r"__(hip|cuda)PushCallConfiguration")
_TAKES_SIZES = re.compile(r"(hip|cuda|hipExt)Launch(Cooperative)?Kernel(_ptsz|_spt)?")
_TAKES_CONFIGURATION = re.compile(r"(hip|cuda)LaunchKernelExC(_ptsz)?")  # which starts with both `dim3`s
_TWO_SHAPES = ["i64", "i32", "i64", "i32"]  # how x86-64 passes them

_NAME = r'@([-\w$.]+|"[^"]*")'
_DECLARATION = re.compile(r"^declare [^@\n]*\bi32 @(\w+)\(([^\n]*?)\)(?: [^()\n]*)?$", re.MULTILINE)
_DEFINITION = re.compile(
    rf"^define ([^@\n]*){_NAME}\(([^\n]*)\) [^\n]*\{{\n.*?^\}}$", re.MULTILINE | re.DOTALL
)
_REGISTRATION = re.compile(rf"call i32 @__(?:hip|cuda)RegisterFunction\(ptr %\w+, ptr {_NAME}, ptr {_NAME}")
_STRING = re.compile(rf'^{_NAME} = private [^\n"]*c"([^"]*)\\00"', re.MULTILINE)
_HANDLE = re.compile(rf"^{_NAME} = [a-z_ ]*constant ptr {_NAME}", re.MULTILINE)
_STUB_NAME = rf'@([-\w$.]*{STUB}[-\w$.]*|"[^"]*{STUB}[^"]*")'
_FOREIGN = re.compile(rf"^{_NAME} = external [a-z_ ]*constant ptr\b|^declare [^@\n]*{_STUB_NAME}\(", re.M)
_PARAMETER = re.compile(r' %([-\w$.]+|"[^"]*")(?:,|$)')
_INVOKE = re.compile(r"\binvoke ([^\n]*)\n +to label (%\S+) unwind label ([^\s,]+)([^\n]*)")


@dataclass(frozen=True)
class HostKernel:
    name: str  # on the device
    symbols: tuple[str, ...]  # on the host: its stub and, in HIP, the variable that stands for its address
    parameters: tuple[str, ...]
    is_local: bool


def kernels_in(text: str) -> list[HostKernel]:
    """Those that the file defines, which it registers with the runtime."""
    strings, stubs = dict(_STRING.findall(text)), dict(_HANDLE.findall(text))
    headers = {match[2]: match for match in _DEFINITION.finditer(text) if STUB in match[2]}
    return [
        HostKernel(
            symbol_name(f'@"{strings[name]}"'),
            tuple(dict.fromkeys(each.strip('"') for each in (header[2], symbol))),
            tuple(name.strip('"') for name in _PARAMETER.findall(header[3])),
            header[1].startswith("internal "),
        )
        for symbol, name in _REGISTRATION.findall(text)
        if name in strings and (header := headers.get(stubs.get(symbol, symbol)))
    ]


def foreign_symbols(text: str) -> list[str]:
    """Those that may stand for a kernel of another file."""
    return [(variable or stub).strip('"') for variable, stub in _FOREIGN.findall(text)]


def exposing_launches(text: str) -> str:
    def emptied(function: re.Match[str]) -> str:
        if STUB in function[2] and re.search(r"PopCallConfiguration\(|SetupArgument\(", function[0]):
            return f"declare void @{function[2]}({function[3]}) nounwind"
        if re.fullmatch(r"__(hip|cuda)_register_globals", function[2]):
            return f"define internal void @{function[2]}(ptr) {{\n  ret void\n}}"
        return function[0]

    return "\n".join(
        [
            _DECLARATION.sub(_defined, _DEFINITION.sub(emptied, text)),
            f"declare void @{CONFIGURE}({', '.join(['i32'] * 6)})",
            "  nomerge nounwind memory(inaccessiblemem: readwrite)",
            f"declare i32 @{LAUNCH}(ptr, ptr) nomerge nounwind\n",
        ]
    )


def _defined(declaration: re.Match[str]) -> str:
    """An unfamiliar signature stays a declaration, so a kernel that it launches gets no facts."""
    name, types = declaration[1], [part.split(" ")[0] for part in declaration[2].split(", ")]
    if "(" in declaration[2]:
        return declaration[0]
    if _PUSHES.fullmatch(name) and types[:4] == _TWO_SHAPES:
        lines, ending = _unpacking(0), ["ret i32 0"]
    elif _TAKES_SIZES.fullmatch(name) and types[:6] == ["ptr", *_TWO_SHAPES, "ptr"]:
        lines, ending = _unpacking(1), [f"%r = call i32 @{LAUNCH}(ptr %p0, ptr %p5)", "ret i32 %r"]
    elif _TAKES_CONFIGURATION.fullmatch(name) and types == ["ptr"] * 3:
        lines = [
            f"%a{n} = getelementptr i32, ptr %p0, i64 {n}\n  %s{n} = load i32, ptr %a{n}" for n in range(6)
        ]
        ending = [f"%r = call i32 @{LAUNCH}(ptr %p1, ptr %p2)", "ret i32 %r"]
    else:
        return declaration[0]
    parameters = ", ".join(f"{kind} %p{n}" for n, kind in enumerate(types))
    configuring = f"call void @{CONFIGURE}({', '.join(f'i32 %s{n}' for n in range(6))})"
    body = "\n  ".join([*lines, configuring, *ending])
    return f"define internal i32 @{name}({parameters}) alwaysinline {{\n  {body}\n}}"


def _unpacking(first: int) -> list[str]:
    return [
        line
        for size, at in ((0, first), (3, first + 2))
        for line in (
            f"%s{size} = trunc i64 %p{at} to i32",
            f"%high{size} = lshr i64 %p{at}, 32",
            f"%s{size + 1} = trunc i64 %high{size} to i32",
            f"%s{size + 2} = add i32 %p{at + 1}, 0",
        )
    ]


def without_invokes(text: str) -> str:
    """For the reader, which does not follow them: a call, and then a branch that may go either way."""
    return _INVOKE.sub(r"call \1\4\n  br i1 poison, label \2, label \3", text)
