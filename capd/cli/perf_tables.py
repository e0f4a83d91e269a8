"""A summary and a comparison as tables: for the terminal, and in Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..jobs.perf.comparison import Change, Comparison
from ..jobs.perf.metrics import ABSENT, shown
from ..jobs.perf.summary import Summary
from .common import printable

_SUMMARY_COLUMNS = ("metric", "median", "p75", "IQR", "min", "max")
_CHANGE_COLUMNS = ("metric", "before", "after", "change", "95% interval", "p", "verdict")
_STYLES = {"worse": "red", "better": "green"}
_LOG_WIDTH = 200  # a pipe has none of its own

Row = tuple[Sequence[str], str | None]  # the cells, and their style


def print_summary(summary: Summary) -> None:
    broken = {(budget.label, budget.metric) for budget in summary.budgets if budget.broken}
    for page in summary.pages:
        rows: list[Row] = []
        for name, stats in page.metrics.items():
            if stats or name != "inp":
                figures = (stats.median, stats.p75, stats.iqr, stats.min, stats.max) if stats else [None] * 5
                cells = [name, *(shown(name, figure) for figure in figures)]
                rows.append((cells, "red" if (page.label, name) in broken else None))
        failed = f", {page.failed} failed" if page.failed else ""
        title = f"{page.label} ({page.runs} good run{'s' * (page.runs != 1)}{failed})"
        _print(title, _SUMMARY_COLUMNS, rows if page.runs else [])


def print_comparison(comparison: Comparison) -> None:
    for page in comparison.pages:
        rows = [(_cells(name, change), _STYLES.get(change.verdict)) for name, change in page.metrics.items()]
        _print(page.label, _CHANGE_COLUMNS, rows)


def as_markdown(comparison: Comparison) -> str:
    lines = [f"### Page performance: {'no gate failed' if comparison.passed else 'a gate failed'}"]
    for page in comparison.pages:
        lines += ["", _literal(page.label), "", _line(_CHANGE_COLUMNS), "|:--|--:|--:|--:|--:|--:|:--|"]
        for name, change in page.metrics.items():
            *cells, verdict = _cells(name, change)
            lines.append(_line([*cells, f"**{verdict}**" if change.verdict in _STYLES else verdict]))
    if comparison.warnings:
        lines += ["", *(f"- Warning: {_literal(warning)}" for warning in comparison.warnings)]
    return "\n".join(lines)


def failures(comparison: Comparison) -> Iterator[str]:
    for page in comparison.pages:
        for name, change in page.metrics.items():
            if change.failed:
                before, after = shown(name, change.before), shown(name, change.after)
                yield f"{page.label}: {name} went from {before} to {after}"


def _cells(name: str, change: Change) -> list[str]:
    percent = f" ({change.percent:+z.1f}%)" if change.change and change.percent is not None else ""
    p = change.adjusted_p
    return [
        name,
        shown(name, change.before),
        shown(name, change.after),
        shown(name, change.change, signed=True) + percent,
        " to ".join(shown(name, end, signed=True) for end in change.interval) if change.interval else ABSENT,
        ABSENT if p is None else "<0.001" if p < 0.001 else f"{p:.3f}",
        "worse: fails" if change.failed else change.verdict,
    ]


def _print(title: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _LOG_WIDTH
    console.print(Text(printable(title), "bold"), soft_wrap=True)
    table = Table(box=None, header_style="dim")
    for column in columns:
        table.add_column(
            column, justify="left" if column in ("metric", "verdict") else "right", overflow="fold"
        )
    for cells, style in rows:
        table.add_row(*cells, style=style)
    console.print(table if rows else "", "")


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _literal(text: str) -> str:
    """A code span, the one place where GitHub makes no link, mention or markup of a text."""
    fence = "`" * (max(map(len, re.findall(r"`+", text)), default=0) + 1)
    return f"{fence} {printable(text)} {fence}"
