"""`capd events`."""

from collections.abc import Iterator

import click

from ..client.blocking import Client
from ..client.core import Json
from .common import example, print_json, socket_option


@click.command(epilog=example("capd events --from 0 --match 'Network.*' | jq .method"))
@click.option("--from", "cursor", metavar="CURSOR", help="[default: the start, or now with --follow]")
@click.option("--follow", is_flag=True, help="Go on printing events as they come.")
@click.option("--match", "globs", metavar="GLOB", multiple=True, help="Only these methods.")
@click.option("--session", metavar="NAME", help="Only this session's events.")
@socket_option
def events(
    cursor: str | None, follow: bool, globs: tuple[str, ...], session: str | None, socket: str | None
) -> None:
    """Print the spool's events and gaps as JSON Lines."""
    with Client(socket) as client:
        filters = {"events": list(globs) or None, "session": session}
        for item in client.follow(cursor, **filters) if follow else _replayed(client, cursor or 0, filters):  # type: ignore[arg-type]
            print_json(item)


def _replayed(client: Client, cursor: str | int, filters: Json) -> Iterator[Json]:
    while True:
        page = client.replay(cursor, **filters)
        items = page["events"] + [{"gap": gap} for gap in page["gaps"]]
        yield from sorted(items, key=lambda item: item.get("seq") or item["gap"]["from"])
        cursor = page["next"]
        if not page["more"]:
            return
