"""`capd diff` and `capd approve`."""

from pathlib import Path

import click

from ..diffs import api, words
from .common import example, json_option, print_json, printable, warn


@click.command(epilog=example("capd diff baseline new -o report", "capd diff before.png after.png"))
@click.argument("before", type=click.Path(path_type=Path))
@click.argument("after", type=click.Path(path_type=Path))
@click.option("-o", "--output", metavar="DIR", type=click.Path(path_type=Path), help="Write a report here.")
@click.option("--markdown", is_flag=True, help="Print Markdown, for a pull request.")
@json_option
def diff(before: Path, after: Path, output: Path | None, markdown: bool, as_json: bool) -> None:
    """Say what changed between two captures of a site, by element.

    BEFORE and AFTER are two pictures, or two folders: a dataset of `capd bulk`, or a baseline of
    `capd approve`. The exit status is 0 only if every page is the same.
    """
    if markdown and as_json:
        raise click.UsageError("give --json or --markdown, not both")
    comparison = api.compare(before, after, output)
    if as_json:
        print_json(comparison)
    elif markdown:
        click.echo(words.as_markdown(comparison))
    else:
        click.echo("\n".join(map(printable, words.as_lines(comparison))))
    for warning in comparison.warnings:
        warn(warning)
    if output:
        click.echo(f"Report: {printable(str(output / 'index.html'))}", err=True)
    raise SystemExit(0 if comparison.passed else 1)


@click.command(epilog=example("capd approve new baseline", "capd approve new baseline /pricing"))
@click.argument("new", type=click.Path(path_type=Path))
@click.argument("baseline", type=click.Path(path_type=Path))
@click.argument("keys", metavar="[KEY]...", nargs=-1)
@json_option
def approve(new: Path, baseline: Path, keys: tuple[str, ...], as_json: bool) -> None:
    """Make or update a baseline for `capd diff`, from a dataset.

    It adds, replaces and removes the pages that differ, or only those with these keys. A page that cannot
    be judged is not approved, and makes the exit status 1.
    """
    approval = api.approved(new, baseline, keys)
    if as_json:
        print_json(approval)
    else:
        for page in approval.pages:
            if page.verdict not in ("same", "unjudged"):
                click.echo(printable(f"{page.verdict}: {words.title_of(page)}"))
        click.echo(words.headline(approval.pages))
    for page in approval.pages:
        if page.reason:
            click.echo(printable(f"Not approved: {words.title_of(page)}: {page.reason}"), err=True)
    raise SystemExit(0 if approval.passed else 1)
