"""`capd bulk`: a list of URLs in, a dataset out."""

import time
from pathlib import Path
from typing import Any, get_args

import click
import msgspec

from ..client.page_options import PageOptions
from ..jobs.bulk import bulk as run_bulk
from ..jobs.bulk.gallery import GALLERY
from ..jobs.bulk.plan import KINDS, MOST_CHROMES, MOST_TABS, POLITE_PER_HOST
from ..wire.operations.stills import ImageFormat
from .common import example, json_option, print_json, secrets_option, strict_option
from .page_options import page_options, picture_options
from .progress import show_progress


@click.command(
    epilog=example(
        "capd bulk urls.txt -o dataset",
        "capd bulk sites.csv -o dataset --capture screenshot,html --device Desktop --device 'Pixel 7'",
    )
)
@click.argument("urls", metavar="LIST")
@click.option("-o", "--output", required=True, metavar="DIR", help="The dataset's folder, or an fsspec URL.")
@click.option("--url-column", metavar="NAME", help="The column with the URLs, by name or number.")
@click.option("--allow-files", is_flag=True, help="Let the list name local files.")
@click.option(
    "--capture",
    multiple=True,
    default=["screenshot"],
    metavar="KINDS",
    help=f"Any of {','.join(KINDS)}. [default: screenshot]",
)
@click.option("--format", type=click.Choice(get_args(ImageFormat)), default="png", help="[default: png]")
@picture_options
@secrets_option
@page_options(many_devices=True)
@click.option(
    "--tabs",
    type=click.IntRange(1, MOST_TABS),
    metavar="N",
    help="Pages to capture at once. [default: as many as the machine bears]",
)
@click.option(
    "--chromes",
    type=click.IntRange(1, MOST_CHROMES),
    metavar="N",
    help="Browsers that share the tabs. [default: one for every four cores]",
)
@click.option("--isolate", is_flag=True, help="Give each page a fresh HTTP cache too.")
@click.option("--share-state", is_flag=True, help="Let a page see the cookies and storage of earlier ones.")
@click.option(
    "--per-host",
    type=click.IntRange(0),
    metavar="N",
    help=f"Pages of one host at once; 0 is no limit. [default: {POLITE_PER_HOST}, but 0 for loopback]",
)
@click.option(
    "--delay", type=click.FloatRange(0), default=0, metavar="SECONDS", help="Pause between a host's pages."
)
@click.option("--robots", is_flag=True, help="Obey robots.txt.")
@click.option(
    "--retries",
    type=click.IntRange(0),
    default=2,
    metavar="N",
    help="Further tries after a transient fault. [default: 2]",
)
@click.option("--retry-failed", is_flag=True, help="Capture again the rows that failed.")
@click.option("--refresh", is_flag=True, help="Capture every row again, also of a changed list.")
@click.option("--shard", metavar="I/N", help="Capture one of N parts of the list.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on a Dask cluster. `local` starts one.")
@click.option("--webdataset", is_flag=True, help="Also write tar shards.")
@strict_option
@json_option
def bulk(urls: str, output: str, page: PageOptions, as_json: bool, **options: Any) -> None:
    """Capture every URL of LIST into a dataset.

    LIST is text, CSV, TSV, JSON, JSON Lines or a sitemap, or - for standard input. `capd urls` makes
    a site's list. In a shots.toml each page has options of its own.
    The same command resumes a job that was stopped.

    A page of a public host cannot reach private ones, but those of --allow-host.
    """
    began = time.monotonic()
    try:
        with show_progress("pages", refresh=options["refresh"]) as progress:
            options |= msgspec.structs.asdict(page)
            summary = run_bulk(urls, output, progress=progress, on_tabs=progress.show_tabs, **options)
    except OSError as error:
        raise click.ClickException(
            f"{error}. Once that is fixed, the same command resumes the job."
        ) from None
    click.echo(_describe(summary, time.monotonic() - began), err=True)
    if Path(output, GALLERY).is_file():
        click.echo(f"Gallery: {Path(output, GALLERY).resolve().as_uri()}", err=True)
    if as_json:
        print_json(summary)
    else:
        click.echo(f"{output.rstrip('/')}/manifest.jsonl")
    if not summary["passed"]:
        raise click.ClickException(
            "a page failed or has a note (--strict)" if summary["succeeded"] else "every page failed"
        )


def _heading(summary: dict[str, Any]) -> str:
    succeeded, failed, pages = summary["succeeded"], summary["failed"], summary["pages"]
    if summary["reused"] and not summary["new"]:
        return (
            f"Captured none: the folder already has {succeeded:,} of {pages:,} pages, and {failed:,} failed. "
            "--refresh captures every row again"
        )
    heading = f"{succeeded:,} of {pages:,} pages captured, {failed:,} failed"
    if others := pages - succeeded - failed:
        heading += f", {others:,} left to other shards"
    if summary["reused"]:
        heading += f"; {summary['reused']:,} were in the folder already"
    return heading


def _describe(summary: dict[str, Any], seconds: float) -> str:
    counts = {
        **{f"failed: {cause}": count for cause, count in summary["causes"].items()},
        **{f"captured with HTTP {status}": count for status, count in summary["httpErrors"].items()},
        **{f"noted: {code}": count for code, count in summary["notes"].items()},
        **{name: summary[name] for name in ("partial", "blank", "duplicates")},
    }
    ordered = sorted(counts.items(), key=lambda item: (not item[0].startswith("failed"), -item[1]))
    return "\n".join(
        [f"{_heading(summary)} ({seconds:.1f} s)", *(f"{n:>9,}  {what}" for what, n in ordered if n)]
    )
