"""`capd dashboard`."""

import click

from ..client.blocking import Client
from .common import example, json_option, print_json, socket_option


@click.command(epilog=example('xdg-open "$(capd dashboard)"'))
@json_option
@socket_option
def dashboard(as_json: bool, socket: str | None) -> None:
    """Have the daemon serve its live dashboard, and print the URL. Keep that secret."""
    with Client(socket) as client:
        result = client.dashboard()
    if as_json:
        print_json(result)
    else:
        click.echo(result["url"])
