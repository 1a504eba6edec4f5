"""Writing reduced `@src`/`@tgt` files into a folder."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from uniprove.api.proofs import slug
from uniprove.output import Outputs, PathName
from uniprove.results import RewriteResult


def with_reduced_files(
    results: Sequence[RewriteResult], folder: PathName, outputs: Outputs
) -> list[RewriteResult]:
    """The results, each naming its file. The files go out with the other `outputs`."""
    named, paths = [], set[Path]()
    for result in results:
        if (blame := result.blame) and blame.reduced_text:
            # With the text's hash in its name, a file replaces no other finding, and equal ones are shared.
            mark = hashlib.sha256(blame.reduced_text.encode()).hexdigest()[:6]
            words = Path(result.file).stem, result.name, blame.pass_name or result.passes
            path = Path(folder, f"{'.'.join(map(slug, words))}.{mark}.ll")
            if path not in paths:
                paths.add(path)
                outputs.reserve("--reduce", path)
                outputs.add(path, blame.reduced_text)
            result = replace(result, blame=replace(blame, reduced_file=str(path)))
        named.append(result)
    return named
