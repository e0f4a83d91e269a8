"""A summary and a comparison as tables: for the terminal, and in Markdown."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..common.markdown import code_in_cell, code_span
from ..jobs.perf.comparison import Change, Comparison, PagePair
from ..jobs.perf.metrics import ABSENT, limit_name, shown, shown_apart
from ..jobs.perf.summary import Summary
from ..traces.findings import PART_NAMES
from .common import printable

_SUMMARY_COLUMNS = ("metric", "median", "p75", "IQR", "min", "max")
_CHANGE_COLUMNS = ("metric", "before", "after", "change", "95% interval", "p", "verdict")
_STYLES = {"worse": "red", "better": "green"}
_FINDINGS = 2  # the report has the rest
_LOG_WIDTH = 200  # a pipe has none of its own

Row = tuple[Sequence[str], str | None]  # the cells, and their style


def print_summary(summary: Summary) -> None:
    broken = {(budget.label, budget.step, budget.metric) for budget in summary.budgets if budget.broken}
    for page in summary.pages:
        lines = [(None, name, stats) for name, stats in page.metrics.items() if stats or name != "inp"]
        of_steps = [(s.label, name, stats) for s in page.steps for name, stats in s.metrics.items() if stats]
        rows: list[Row] = []
        for step, name, stats in [*lines, *of_steps]:
            figures = (stats.median, stats.p75, stats.iqr, stats.min, stats.max) if stats else [None] * 5
            cells = [limit_name(step, name), *(shown(name, figure) for figure in figures)]
            rows.append((cells, "red" if (page.label, step, name) in broken else None))
        failed = f", {page.failed} failed" if page.failed else ""
        title = f"{page.label} ({page.runs} good run{'s' * (page.runs != 1)}{failed})"
        _print(title, _SUMMARY_COLUMNS, rows if page.runs else [], page.findings[:_FINDINGS])


def print_comparison(comparison: Comparison) -> None:
    for page in comparison.pages:
        rows = [
            ([limit_name(step, name), *_cells(name, change)], _STYLES.get(change.verdict))
            for step, name, change in page.changes()
        ]
        _print(page.label, _CHANGE_COLUMNS, rows, _moved_parts(page, str))


def as_markdown(comparison: Comparison) -> str:
    lines = [f"### Page performance: {'no gate failed' if comparison.passed else 'a gate failed'}"]
    for page in comparison.pages:
        lines += ["", code_span(page.label), "", _line(_CHANGE_COLUMNS), "|:--|--:|--:|--:|--:|--:|:--|"]
        for step, name, change in page.changes():
            *cells, verdict = _cells(name, change)
            title = name if step is None else code_in_cell(limit_name(step, name))
            lines.append(_line([title, *cells, f"**{verdict}**" if change.verdict in _STYLES else verdict]))
        if moved := _moved_parts(page, code_span):
            lines += ["", *(f"- {sentence}" for sentence in moved)]
    if comparison.warnings:
        lines.append("")
    for warning in comparison.warnings:
        kind = "**Could not judge**" if warning in comparison.unjudged else "Warning"
        lines.append(f"- {kind}: {code_span(warning)}")
    return "\n".join(lines)


def failures(comparison: Comparison) -> Iterator[str]:
    for page in comparison.pages:
        for step, name, change in page.changes():
            if change.failed:
                before, after = shown_apart(name, change.before or 0, change.after or 0)
                cause = f", mostly in {PART_NAMES.get(change.moved, change.moved)}" if change.moved else ""
                yield f"{page.label}: {limit_name(step, name)} went from {before} to {after}{cause}"


def _moved_parts(page: PagePair, quoted: Callable[[str], str]) -> list[str]:
    """Say which part of each changed metric moved. `quoted` is for the names that users and pages chose."""
    sentences = []
    for step, name, change in page.changes():
        if change.moved and change.parts:
            part = change.parts[change.moved]
            what = name if step is None else quoted(limit_name(step, name))
            where = PART_NAMES.get(change.moved) or quoted(change.moved)
            before, after = shown_apart(name, part.before, part.after)
            sentences.append(f"{what} is {change.verdict} mostly in {where}: {before}, then {after}.")
    return sentences


def _cells(name: str, change: Change) -> list[str]:
    percent = f" ({change.percent:+z.1f}%)" if change.change and change.percent is not None else ""
    p = change.adjusted_p
    return [
        shown(name, change.before),
        shown(name, change.after),
        shown(name, change.change, signed=True) + percent,
        " to ".join(shown(name, end, signed=True) for end in change.interval) if change.interval else ABSENT,
        ABSENT if p is None else "<0.001" if p < 0.001 else f"{p:.3f}",
        "worse: fails" if change.failed else change.verdict,
    ]


def _print(title: str, columns: Sequence[str], rows: Sequence[Row], remarks: Sequence[str]) -> None:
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
        table.add_row(*(Text(printable(cell)) for cell in cells), style=style)
    if rows:
        console.print(table)
    for remark in remarks:
        console.print(Text(printable(remark)), soft_wrap=True)
    console.print()


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
