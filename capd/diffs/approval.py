"""`capd approve`: brings a baseline up to date, and touches only the pages that differ."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from ..wire.errors import CapdError
from .baseline import Baseline
from .comparison import Pair, paired, read_side
from .judging import fault_of, judge
from .pages import Page
from .results import Approval, PageResult


def approve_pages(new: Path, folder: Path, keys: Sequence[str]) -> Approval:
    side, baseline = read_side(new), Baseline(folder)
    if side.unfinished:
        raise CapdError("BAD_REQUEST", side.unfinished)
    pairs = paired(baseline.read(), side)
    results = [approve_page(baseline, *pair) for pair in (_chosen(pairs, keys) if keys else pairs)]
    return Approval(all(result.verdict != "unjudged" for result in results), results)


def approve_page(baseline: Baseline, before: Page | None, after: Page | None) -> PageResult:
    """The verdict says what was done: `unjudged` and `same` pages are left as they are."""
    result = judge(before, after)
    if after is None:
        baseline.remove((result.key, result.device))
    elif result.verdict != "same":
        try:
            if not fault_of(after):  # what is wrong with the old picture is no reason to keep it
                baseline.store(after)
                return PageResult(after.key, after.device, "changed" if before else "added")
        except CapdError as error:
            return PageResult(after.key, after.device, "unjudged", reason=str(error))
    return result


def _chosen(pairs: list[Pair], keys: Sequence[str]) -> list[Pair]:
    """A key chooses its page on every device. That of an `output` may lack its suffix."""
    by_key: dict[str, list[Pair]] = {}
    for pair in pairs:
        by_key.setdefault(next(page.key for page in pair if page), []).append(pair)
    chosen: dict[str, list[Pair]] = {}
    for key in keys:
        spellings = (key + suffix for suffix in ("", ".png", ".jpg", ".webp"))
        if (found := next((each for each in spellings if each in by_key), None)) is None:
            advice = "".join(f"; did you mean {each!r}?" for each in get_close_matches(key, by_key, 1))
            raise CapdError("BAD_REQUEST", f"no page has the key {key!r}{advice}")
        chosen[found] = by_key[found]
    return [pair for each in chosen.values() for pair in each]
