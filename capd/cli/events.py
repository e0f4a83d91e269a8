"""`capd events`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import msgspec

from ..client.blocking import Client, followed_lines
from ..client.core import Following
from ..common.files import rewrite
from ..settings.places import find_places
from ..wire.errors import CapdError
from .common import example, secrets_option, socket_option, warn

_PAGE_EVENTS = 10_000

# Lines to print, and the cursor that stands after them.
_Pages = Iterator[tuple[bytes, str]]


@click.command(
    epilog=example(
        "capd events --from 0 --match 'Network.*' | jq .method",
        "capd events --cursor-file seen.cursor >> events.jsonl",
    )
)
@click.option(
    "--from",
    "cursor",
    metavar="CURSOR",
    help="Print the events after this cursor. [default: the start, or now with --follow]",
)
@click.option("--follow", is_flag=True, help="Go on printing events as they come.")
@click.option(
    "--match", "globs", metavar="GLOB", multiple=True, help="Only events with such names, as in 'Network.*'."
)
@click.option("--session", metavar="NAME", help="Only this session's events.")
@click.option(
    "--cursor-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Go on from the cursor in this file, if it has one, and keep it up to date.",
)
@click.option(
    "--har",
    type=click.Path(dir_okay=False),
    help="Write the requests to this HAR file, and print its path instead of the events.",
)
@secrets_option
@socket_option
def events(
    cursor: str | None,
    follow: bool,
    globs: tuple[str, ...],
    session: str | None,
    cursor_file: Path | None,
    har: str | None,
    secrets: bool,
    socket: str | None,
) -> None:
    """Print the spool's events and gaps as JSON Lines."""
    if har and (follow or globs):
        raise click.UsageError("--har cannot be combined with --follow or --match")
    saved = _saved_cursor(cursor_file) if cursor_file else None
    if har:
        pages = _exported(socket, saved or cursor, har, session, secrets)
    else:
        pages = (_followed if follow else _replayed)(socket, saved or cursor, list(globs) or None, session)
    try:
        for lines, reached in pages:
            click.echo(lines, nl=False)
            if cursor_file:  # only now, so that a reader that is killed repeats events and never skips one
                rewrite(cursor_file, f"{reached}\n".encode())
    except CapdError as error:
        if error.code == "BAD_CURSOR" and saved:
            raise CapdError(error.code, f"{cursor_file}: {error}; remove the file to start again") from None
        raise


def _followed(socket: str | None, cursor: str | None, globs: list[str] | None, session: str | None) -> _Pages:
    following = Following(cursor, globs, session)
    for lines in followed_lines(find_places(socket), following, start=True):
        yield following.text(lines), str(following.cursor)


def _replayed(socket: str | None, cursor: str | None, globs: list[str] | None, session: str | None) -> _Pages:
    with Client(socket) as client:
        end = _seq(client.run([])["cursor"])  # or a page that never rests would keep us here for ever
        while True:
            page = client.replay(cursor or 0, events=globs, session=session, limit=_PAGE_EVENTS)
            items: list[Any] = [*page["events"], *({"gap": gap} for gap in page["gaps"])]
            items.sort(key=lambda item: item.get("seq") or item["gap"]["from"])
            yield msgspec.json.Encoder().encode_lines(items), page["next"]
            cursor = page["next"]
            if not page["more"] or _seq(page["next"]) >= end:
                return


def _exported(
    socket: str | None, cursor: str | None, path: str, session: str | None, secrets: bool
) -> _Pages:
    with Client(socket) as client:
        result = client.har_export(path, replay_from=cursor or 0, session=session, secrets=secrets)
    if result["lost"]:
        warn("some events after the cursor are gone, so requests may be missing")
    yield os.fsencode(result["path"]) + b"\n", result["next"]


def _seq(cursor: str) -> int:
    return int(cursor.partition(":")[2])


def _saved_cursor(path: Path) -> str | None:
    if not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {path.parent}", param_hint="--cursor-file")
    return path.read_text("utf-8-sig", errors="replace").strip() if path.exists() else None
