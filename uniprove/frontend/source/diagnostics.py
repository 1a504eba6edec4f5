"""The errors in what clang prints."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass

from uniprove.errors import Place

# Every error, at its place in the file whatever `#line` says, with columns in bytes.
DIAGNOSTIC_FLAGS = (
    "-ferror-limit=0",
    "-fno-color-diagnostics",
    "-Xclang",
    "-fno-diagnostics-use-presumed-location",
)

_ERROR = re.compile(r"^(?:(\S.*?):([0-9]+):([0-9]+): |[-\w+.]+: )?(?:fatal )?error: (.*)$", re.MULTILINE)
_AFTERWORD = re.compile(r"^(In file included from .*|[0-9]+ errors? generated.*)\n?", re.MULTILINE)


@dataclass(frozen=True)
class Diagnostic:
    place: Place | None
    message: str
    text: str  # as clang printed it, with its source line and notes

    @property
    def is_fatal(self) -> bool:
        """clang stopped here, as it does at a missing header."""
        return "fatal error: " in self.text.partition("\n")[0]

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


def errors_in(stderr: str, directory: str) -> list[Diagnostic]:
    """Each place names its file by a path that holds outside `directory`, where clang ran."""
    matches = list(_ERROR.finditer(stderr))
    ends = [*(match.start() for match in matches[1:]), len(stderr)]
    return [
        Diagnostic(
            Place(os.path.join(directory, match[1]), int(match[2]), int(match[3])) if match[1] else None,
            match[4].strip(),
            _AFTERWORD.sub("", stderr[match.start() : end]).rstrip(),
        )
        for match, end in zip(matches, ends, strict=False)
    ]
