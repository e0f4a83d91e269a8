"""Pairs the pages of two sides, judges each, and says what else differs."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ..secrets.fingerprints import differences
from ..wire.errors import CapdError
from .baseline import HEADER, Baseline
from .datasets import read_dataset
from .judging import judge, judge_or_raise
from .pages import Page, Setting, Side, page_of_picture
from .pictures import size_of
from .results import Cause, Comparison, PageResult
from .words import causes_of, count_of

Pair = tuple[Page | None, Page | None]


def compare_paths(before: Path, after: Path) -> tuple[Comparison, list[Pair]]:
    if before.is_file() and after.is_file():
        size_of(before), size_of(after)  # two equal files may both be something else
        pair = page_of_picture(before, after.name), page_of_picture(after, after.name)
        return summed_up([pair], [judge_or_raise(*pair)]), [pair]
    sides = read_side(before), read_side(after)
    pairs = paired(*sides)
    comparison = summed_up(pairs, [judge(*pair) for pair in pairs])
    if lacks := [side.unfinished for side in sides if side.unfinished]:
        comparison.passed, comparison.warnings = False, [*lacks, *comparison.warnings]
    elif not pairs:
        raise CapdError("BAD_REQUEST", f"neither {before} nor {after} has any page")
    return comparison, pairs


def read_side(folder: Path) -> Side:
    if not folder.exists():
        raise CapdError("BAD_REQUEST", f"{folder} does not exist. `capd approve` makes a first baseline")
    if not folder.is_dir():
        raise CapdError("BAD_REQUEST", f"{folder} is a file, where a dataset or a baseline is needed")
    if (folder / HEADER).exists():
        return Baseline(folder).read()
    if side := read_dataset(folder):
        return side
    raise CapdError("BAD_REQUEST", f"{folder} is no dataset of `capd bulk`, and no baseline")


def paired(before: Side, after: Side) -> list[Pair]:
    """In the order of the new side, and then what it lacks."""
    _name_failed_rows(before, after)
    _name_failed_rows(after, before)
    pairs: list[Pair] = [(before.pages.get(name), page) for name, page in after.pages.items()]
    return pairs + [(page, None) for name, page in before.pages.items() if name not in after.pages]


def _name_failed_rows(side: Side, other: Side) -> None:
    """A row that failed has no file to tell its `output`. It takes its URL's key from the other side."""
    spare: dict[tuple[str | None, str | None], list[Page]] = {}
    for name, page in other.pages.items():
        if name not in side.pages and page.picture:
            spare.setdefault((page.address, page.device), []).append(page)
    for name, page in side.pages.items():
        if not page.picture and name not in other.pages and (alike := spare.get((page.address, page.device))):
            page.key = alike.pop(0).key
    side.pages = {page.name: page for page in side.pages.values()}


def summed_up(pairs: list[Pair], results: list[PageResult]) -> Comparison:
    counts = Counter(cause for result in results for cause in causes_of(result))
    causes = [Cause(text, pages) for text, pages in counts.most_common()]
    passed = all(result.verdict == "same" for result in results)
    return Comparison(passed, results, causes, list(_warnings(pairs, results)))


def _warnings(pairs: list[Pair], results: list[PageResult]) -> Iterator[str]:
    both = [(before, after) for before, after in pairs if before and after]
    yield from dict.fromkeys(each for old, new in both for each in _differences(old.setting, new.setting))
    if moving := sum(bool(result.ignored) for result in results):
        yield f"parts that kept changing by themselves (MOVING) were left out, on {count_of(moving, 'page')}"
    if cut := sum(new.is_cut for _, new in both):
        yield f"what a picture does not show (CUT) was not compared, on {count_of(cut, 'page')}"


def _differences(before: Setting, after: Setting) -> Iterator[str]:
    if before.browsers and after.browsers and {*before.browsers} != {*after.browsers}:
        yield f"the browser differs: it was {', '.join(before.browsers)}, and is {', '.join(after.browsers)}"
    if before.fonts and after.fonts and before.fonts != after.fonts:
        yield "the installed fonts differ, so text may look different: capture both sides in the same image"
    if before.options is not None and after.options is not None:
        for name, old, new in differences(before.options, after.options):
            yield f"the option {name} differs: it was {old}, and is {new}"
