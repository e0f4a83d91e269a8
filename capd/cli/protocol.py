"""`capd protocol`."""

import click
import msgspec

from ..client.blocking import Client
from .common import example, socket_option


@click.command(epilog=example("capd protocol Page.navigate", "capd protocol | jq -r '.domains[].domain'"))
@click.argument("name", default="*", metavar="[Domain[.method]]")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
@socket_option
def protocol(name: str, socket: str | None) -> None:
    """Print the browser's own schema of a CDP command, event, type or domain, or of everything."""
    with Client(socket) as client:
        click.echo(msgspec.json.format(msgspec.json.encode(client.help(name))))
