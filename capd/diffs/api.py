"""`capd.diff` and `capd.approve`. What needs the extra is imported once it is known to be there."""

import os
from pathlib import Path
from typing import Any

import msgspec

from ..common.extras import require_extra
from .results import Approval, Comparison

PathLike = str | os.PathLike[str]


def diff(a: PathLike, b: PathLike, output: PathLike | None = None) -> dict[str, Any]:
    """Say what changed from `a` to `b`: two pictures, or two folders that are each a dataset or a baseline.

    Returns what `capd diff --json` prints. With `output`, it also writes the report into that folder.
    """
    return _plain(compare(a, b, output))


def compare(a: PathLike, b: PathLike, output: PathLike | None) -> Comparison:
    require_extra("comparing pictures", "diff")
    from .comparison import compare_paths
    from .report import Report

    report = None if output is None else Report(Path(output))
    comparison, pairs = compare_paths(Path(a), Path(b))
    if report:
        report.write(comparison, pairs)
    return comparison


def approve(new: PathLike, baseline: PathLike, *keys: str) -> dict[str, Any]:
    """Make or update a baseline from the dataset `new`: all pages that differ, or those with these keys.

    Returns what `capd approve --json` prints. A page that cannot be judged is left as it was.
    """
    return _plain(approved(new, baseline, keys))


def approved(new: PathLike, baseline: PathLike, keys: tuple[str, ...]) -> Approval:
    require_extra("comparing pictures", "diff")
    from .approval import approve_pages

    return approve_pages(Path(new), Path(baseline), keys)


def _plain(result: msgspec.Struct) -> dict[str, Any]:
    plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(result))
    return plain
