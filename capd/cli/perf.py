"""`capd perf` and `capd compare`."""

import re
from pathlib import Path
from typing import Any

import click
import msgspec

from ..client.page_options import PageOptions
from ..jobs.perf import collect, comparison
from ..jobs.perf.conditions import PRESETS
from ..jobs.perf.records import REPORT
from ..jobs.perf.summary import Summary
from . import perf_tables
from .common import example, json_option, print_json, printable, strict_option, warn
from .page_options import page_options
from .progress import show_progress


def _limits(_ctx: click.Context, _option: click.Parameter, typed: tuple[str, ...]) -> dict[str, str]:
    limits: dict[str, str] = {}
    for pair in (pair for text in typed for pair in re.split(r",(?=[^,]*=)", text)):
        name, equals, amount = pair.rpartition("=")
        if not equals:
            raise click.BadParameter(f"{pair!r} is not METRIC=LIMIT")
        if limits.setdefault(name.strip(), amount) != amount:
            raise click.BadParameter(f"{name} has two limits")
    return limits


@click.command(
    epilog=example(
        "capd perf example.com -o before --preset mobile --budget lcp=2500",
        "capd perf example.com -o flow --steps buy.json --budget checkout.inp=200",
        "capd perf pages.csv -o before --runs 9 --cache warm",
    )
)
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="DIR", help="A new folder, or one to resume in.")
@click.option(
    "--runs",
    type=click.IntRange(1, collect.MAX_RUNS),
    default=collect.DEFAULT_RUNS,
    metavar="N",
    help=f"Measured loads of each page. [default: {collect.DEFAULT_RUNS}]",
)
@click.option(
    "--label",
    "labels",
    multiple=True,
    metavar="NAME",
    help="A name for each URL, by which `capd compare` pairs pages. [default: the URL]",
)
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS), case_sensitive=False),
    help="Lighthouse's screen and throttling.",
)
@click.option(
    "--cache",
    type=click.Choice(["cold", "warm"], case_sensitive=False),
    default="cold",
    help="`warm` loads the page once before each run. [default: cold]",
)
@click.option(
    "--settle",
    type=click.FloatRange(0, 600),
    metavar="SECONDS",
    help="How long a page must be quiet. [default: 2, or 5 with a preset or throttling]",
)
@click.option(
    "--budget",
    multiple=True,
    callback=_limits,
    metavar="METRIC=LIMIT",
    help="Exit 1 if a page's median is over this limit.",
)
@click.option("--refresh", is_flag=True, help="Make every run again, also of changed pages.")
@page_options()
@strict_option
@json_option
def perf(urls: tuple[str, ...], output: str, page: PageOptions, as_json: bool, **options: Any) -> None:
    """Trace repeated loads of pages, and report their Web Vitals.

    In place of a URL, give a list of them: a .txt, .csv, .tsv or .jsonl file, or - for standard input.
    """
    with show_progress("runs", refresh=options["refresh"]) as progress:
        result = collect.perf(urls, output, progress=progress, **options, **msgspec.structs.asdict(page))
    summary = msgspec.convert(result, Summary)
    if as_json:
        print_json(result)
    else:
        perf_tables.print_summary(summary)
    for warning in summary.warnings:
        warn(warning)
    for budget in summary.budgets:
        if budget.broken:
            click.echo(f"Budget broken: {printable(str(budget))}", err=True)
    if summary.budgets and summary.passed:
        click.echo("All budgets passed.", err=True)
    click.echo(f"Report: {Path(output, REPORT)}", err=True)
    raise SystemExit(0 if summary.passed else 1)


@click.command(epilog=example("capd compare before after --fail-on lcp=10% --fail-on cls=0.02"))
@click.argument("before", metavar="DIR_A")
@click.argument("after", metavar="DIR_B")
@click.option(
    "--fail-on",
    multiple=True,
    callback=_limits,
    metavar="METRIC=CHANGE",
    help="Exit 1 if the metric is significantly worse, and by at least this much, or cannot be judged.",
)
@click.option("--markdown", is_flag=True, help="Print Markdown, for a pull request.")
@json_option
def compare(before: str, after: str, fail_on: dict[str, str], markdown: bool, as_json: bool) -> None:
    """Say what changed from one `capd perf` folder to another."""
    if markdown and as_json:
        raise click.UsageError("give --json or --markdown, not both")
    result = comparison.compare(before, after, fail_on=fail_on)
    compared = msgspec.convert(result, comparison.Comparison)
    if as_json:
        print_json(result)
    elif markdown:
        click.echo(perf_tables.as_markdown(compared))
    else:
        perf_tables.print_comparison(compared)
    for warning in compared.warnings:
        if warning not in compared.unjudged:
            warn(warning)
    for failure in perf_tables.failures(compared):
        click.echo(f"Regression: {printable(failure)}", err=True)
    for reason in compared.unjudged:
        click.echo(f"Could not judge: {printable(reason)}", err=True)
    raise SystemExit(0 if compared.passed else 1)
