"""A comparison in sentences, for a terminal, a pull request and the report."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import get_args

from ..common.markdown import code_in_cell, code_span
from .boxes import PixelBox
from .results import Change, Comparison, PageResult, Verdict

_QUOTE_CHARS = 80
_MOST_CAUSES, _MOST_PAGES, _MOST_CHANGES = 10, 30, 5


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def headline(pages: list[PageResult]) -> str:
    counts = Counter(page.verdict for page in pages)
    found = (f"{counts[each]:,} {each}" for each in get_args(Verdict) if counts[each])
    return f"{count_of(len(pages), 'page')}: {', '.join(found)}"


def title_of(page: PageResult) -> str:
    return f"{page.key} ({page.device})" if page.device else page.key


def causes_of(page: PageResult) -> list[str]:
    """Worded alike on every page that has the same change."""
    return list(dict.fromkeys(_cause(change) for change in page.changes if not change.pushed))


def _cause(change: Change) -> str:
    subject, before, after = change.selector or "a part of the picture", change.before, change.after
    if isinstance(before, dict):
        return f"{subject} changed its {', '.join(before)}"
    if isinstance(before, str) and isinstance(after, str):
        return f"{subject} changed its text from {_quoted(before, after)} to {_quoted(after, before)}"
    if isinstance(words := before or after, str) and words:
        return f"{_quoted(words)} was {change.kind} at {subject}"
    if change.kind in ("added", "removed"):
        return f"{subject} was {change.kind}"
    if change.kind == "resized":
        return f"{change.selector or 'the picture'} changed its size"
    return f"{subject} {'moved' if change.kind == 'moved' else 'changed its pixels'}"


def sentence(change: Change) -> str:
    """A change's cause, with the figures that it has on its own page."""
    cause, before, after = _cause(change), change.before, change.after
    if isinstance(before, dict) and isinstance(after, dict):
        values = (f"{name} from {before[name] or 'unset'} to {after[name] or 'unset'}" for name in before)
        return f"{change.selector} changed its {', '.join(values)}"
    if isinstance(before, PixelBox) and isinstance(after, PixelBox):
        if change.kind == "resized":
            return f"{cause} from {before.width} x {before.height} to {after.width} x {after.height}"
        ways = (after.x - before.x, "right", "left"), (after.y - before.y, "down", "up")
        way = " and ".join(f"{abs(far)} px {on if far > 0 else back}" for far, on, back in ways if far)
        return (
            f"{change.selector or 'the rest'} and what follows were pushed {way}"
            if change.pushed
            else f"{cause} {way}"
        )
    box = change.box
    return f"{cause}, in {box.width} x {box.height} at {box.x}, {box.y}" if change.kind == "pixels" else cause


def excerpt(text: str, most: int, other: str = "") -> str:
    """A long text is cut down to where it begins to differ from the other."""
    is_long = max(len(text), len(other)) > most
    alike = sum(takewhile(bool, map(str.__eq__, text, other)))
    start = max(0, alike - most // 4) if is_long else 0
    return "…" * (start > 0) + text[start : start + most] + "…" * (start + most < len(text))


def _quoted(text: str, other: str = "") -> str:
    return f'"{excerpt(text, _QUOTE_CHARS, other)}"'


def details(page: PageResult) -> Iterator[str]:
    if page.reason:
        yield page.reason
    yield from map(sentence, page.changes[:_MOST_CHANGES])
    if (more := len(page.changes) + page.more_changes - _MOST_CHANGES) > 0:
        yield f"and {more:,} more"


def _notable(comparison: Comparison) -> list[PageResult]:
    return [page for page in comparison.pages if page.verdict != "same"]


def as_lines(comparison: Comparison) -> Iterator[str]:
    """For a terminal. The warnings are not among them."""
    yield headline(comparison.pages)
    pages = _notable(comparison)
    if len(pages) > 1 and comparison.causes:
        yield ""
        yield from (
            f"{each.text}, on {count_of(each.pages, 'page')}" for each in comparison.causes[:_MOST_CAUSES]
        )
    for page in pages[:_MOST_PAGES]:
        yield from ("", f"{page.verdict}: {title_of(page)}")
        yield from (f"  {line}" for line in details(page))
    if len(pages) > _MOST_PAGES:
        yield from ("", f"and {len(pages) - _MOST_PAGES:,} more, which --json and the report list")


def as_markdown(comparison: Comparison) -> str:
    lines = [f"### capd diff {'passed' if comparison.passed else 'failed'}", "", headline(comparison.pages)]
    for warning in comparison.warnings[:_MOST_CAUSES]:
        lines += ["", f"> Warning: {code_span(warning)}"]
    if comparison.causes:
        lines += ["", "| Cause | Pages |", "|---|---:|"]
        lines += [
            f"| {code_in_cell(each.text)} | {each.pages:,} |" for each in comparison.causes[:_MOST_CAUSES]
        ]
    if pages := _notable(comparison):
        lines += ["", "| Page | Verdict | Changes |", "|---|---|---|"]
        for page in pages[:_MOST_PAGES]:
            changes = "<br>".join(map(code_in_cell, details(page)))
            lines.append(f"| {code_in_cell(title_of(page))} | {page.verdict} | {changes} |")
    if len(pages) > _MOST_PAGES:
        lines += ["", f"And {len(pages) - _MOST_PAGES:,} more, which the report lists."]
    return "\n".join(lines)
