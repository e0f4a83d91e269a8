"""`capd run`."""

import sys
from contextlib import closing
from typing import TextIO

import click
import msgspec

from ..client.blocking import Connection
from ..client.core import with_absolute_paths
from ..settings.places import find_places
from . import exit_code
from .common import TEXT_FILE, example, print_json, printable, socket_option


@click.command(epilog=example("""echo '[{"kind": "navigate", "url": "example.com"}]' | capd run -"""))
@click.argument("file", type=TEXT_FILE)
@click.option("--session", metavar="NAME", help="The session, unless the request names one.")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
@socket_option
def run(file: TextIO, session: str | None, socket: str | None) -> None:
    """Send a request, or a bare list of operations, from FILE or -. Prints the reply."""
    try:
        request = msgspec.json.decode(file.read())
    except (ValueError, RecursionError) as error:
        raise click.UsageError(f"{file.name} is not JSON: {error}") from None
    if not isinstance(request, dict):
        request = {"operations": request}
    elif "kind" in request:
        request = {"operations": [request]}
    if "follow" in request:
        raise click.UsageError("to follow events, use `capd events --follow`")
    if isinstance(operations := request.get("operations"), list):
        request["operations"] = list(map(with_absolute_paths, operations))
    with closing(Connection(find_places(socket), start=True)) as connection:
        reply = connection.exchange(({"session": session} if session else {}) | request)
    print_json(reply)
    if reply["status"] == "error":
        click.echo(f"Error: {printable(reply['error'])} [{reply['code']}]", err=True)
        sys.exit(exit_code(reply["code"]))
