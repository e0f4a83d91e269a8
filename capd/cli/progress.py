"""Shows a job's progress on stderr: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

import click

_LOG_SECONDS = 10
_INTERRUPTED = 130


@contextmanager
def show_progress(unit: str, *, refresh: bool = False) -> Iterator["Meter"]:
    """Yield a job's `progress` callback. `unit` is what it counts, such as `pages`."""
    meter = Meter(unit)
    try:
        with (_bar if sys.stderr.isatty() else _log)(meter) as meter.draw:
            yield meter
    except KeyboardInterrupt:
        command = "The same command without --refresh" if refresh else "The same command"
        click.echo(f"Stopped. {command} goes on from here.", err=True)
        raise SystemExit(_INTERRUPTED) from None


class Meter:
    """The rate counts this run's work only, not what an earlier run had done."""

    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._start: tuple[float, int] | None = None
        self._tabs = 0
        self.done = self.failed = self.total = 0
        self.draw: Callable[[], None] = lambda: None

    def __call__(self, done: int, failed: int, total: int) -> None:
        self._start = self._start or (time.monotonic(), done)
        self.done, self.failed, self.total = done, failed, total
        self.draw()

    def show_tabs(self, tabs: int) -> None:
        self._tabs = tabs

    def __str__(self) -> str:
        if self._start is None:
            return "starting"
        text = f"{self.done:,}/{self.total:,} {self._unit}, {self.failed:,} failed"
        if self._tabs:
            text += f", {self._tabs} {'tab' if self._tabs == 1 else 'tabs'}"
        since, done_before = self._start
        if self.done <= done_before:
            return text
        rate = (self.done - done_before) / (time.monotonic() - since)
        pace = f"{rate:.1f} a second" if rate >= 1 else f"{rate * 60:.1f} a minute"
        return f"{text}, {pace}, {timedelta(seconds=round((self.total - self.done) / rate))} left"


@contextmanager
def _bar(meter: Meter) -> Iterator[Callable[[], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = BarColumn(bar_width=20), TextColumn("{task.fields[meter]}")
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=4, transient=True) as bar:
        task = bar.add_task("", total=None, meter=meter)
        yield lambda: bar.update(task, completed=meter.done, total=meter.total)


@contextmanager
def _log(meter: Meter) -> Iterator[Callable[[], None]]:
    due = 0.0

    def draw() -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _LOG_SECONDS
            click.echo(str(meter), err=True)

    yield draw
