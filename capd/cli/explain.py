"""`capd explain`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from ..traces.explanation import explain_file
from ..traces.findings import findings, milliseconds
from ..traces.results import Explanation
from ..wire.errors import CapdError
from .common import example, json_option, print_json, printable, warn

_ROWS = 10
_TOP_FINDINGS = 5


@click.command(epilog=example("capd trace example.com -o load.json.gz", "capd explain load.json.gz"))
@click.argument("trace", type=click.Path(path_type=Path, allow_dash=True))
@json_option
def explain(trace: Path, as_json: bool) -> None:
    """Say what made a traced page slow.

    TRACE is a Chrome trace (.json or .json.gz), from capd or from DevTools, or - for standard input.
    """
    found = explain_file(Path("/dev/stdin") if str(trace) == "-" else trace)
    if as_json:
        print_json(found)
    else:
        click.echo("\n".join(map(printable, _lines(found))))
    for warning in found.warnings:
        warn(warning)


def print_top_findings(trace: str) -> None:
    """Explain a fresh trace on standard error. The capture stands even if that fails."""
    if trace.lower().endswith((".json", ".json.gz")) and Path(trace).is_file():
        try:
            for finding in findings(explain_file(Path(trace)))[:_TOP_FINDINGS]:
                click.echo(printable(finding), err=True)
        except CapdError as error:
            warn(error.message)


def _lines(found: Explanation) -> Iterator[str]:
    if found.url:
        yield from (found.url, "")
    yield from findings(found) or ["Nothing stands out."]
    yield from _table(
        "Long tasks: start, duration, script or work",
        [
            (milliseconds(t.ms), milliseconds(t.duration), f"{t.url or t.kind} {t.function or ''}".rstrip())
            for t in found.tasks or ()
        ],
    )
    yield from _table(
        f"Layout shifts (CLS {found.cls or 0:.3f}): time, score, what moved",
        [
            (
                milliseconds(s.ms),
                f"{s.score:.4f}",
                "(after an input) " * s.after_input
                + ", ".join(s.elements)
                + (f", by {s.came_in}" if s.came_in else ""),
            )
            for s in sorted(found.shifts or (), key=lambda shift: -shift.score)
        ],
    )
    yield from _table(
        "Render-blocking requests: start, duration, URL",
        [(milliseconds(r.ms), milliseconds(r.duration or 0), r.url) for r in found.blocking or ()],
    )
    yield from _table(
        "Heaviest requests: size, duration, URL",
        [(f"{r.bytes / 1000:,.1f} kB", milliseconds(r.duration or 0), r.url) for r in found.heaviest or ()],
    )
    yield from _table(
        "Other navigations: start, LCP, URL",
        [
            (milliseconds(n.ms), milliseconds(n.lcp) if n.lcp else "-", "(soft) " * n.soft + n.url)
            for n in found.navigations
        ],
    )
    if found.missing:
        yield from ("", "Not in this trace")
        yield from (f"  {name}: {reason}" for name, reason in found.missing.items())


def _table(title: str, rows: Sequence[tuple[str, str, str]]) -> Iterator[str]:
    if rows:
        yield from ("", title)
        yield from (f"  {first:>10} {second:>10}  {text}" for first, second, text in rows[:_ROWS])
    if len(rows) > _ROWS:
        yield f"  and {len(rows) - _ROWS:,} more, which --json lists"
