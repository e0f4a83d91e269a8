"""`capd rewind`."""

import click

from ..client.blocking import Client
from ..client.identity import OWN_PREFIX
from .common import example, json_option, print_json, secrets_option, socket_option, warn


def _latest_unnamed(client: Client) -> str:
    names = [each["session"] for each in reversed(client.status()["rewinds"])]
    return next((name for name in names if name == "default" or name.startswith(OWN_PREFIX)), "default")


@click.command(epilog=example("capd rewind checkout -o what-happened"))
@click.argument("session", required=False)
@click.option("-o", "--output", type=click.Path(file_okay=False), metavar="DIR", help="The folder to write.")
@click.option(
    "--seconds", type=click.FloatRange(0, min_open=True), metavar="N", help="Only the last N seconds."
)
@secrets_option
@json_option
@socket_option
def rewind(
    session: str | None,
    output: str | None,
    seconds: float | None,
    secrets: bool,
    as_json: bool,
    socket: str | None,
) -> None:
    """Save a session's last seconds as a page, with video, steps, requests and console.

    Without SESSION, it is the latest among `default` and the Python clients' own tabs.
    """
    with Client(socket, start=False) as client:
        client.session = session or _latest_unnamed(client)
        saved = client.rewind_save(output, seconds=seconds, secrets=secrets)
    for lack in saved["missing"]:
        warn(f"missing: {lack}")
    click.echo(saved["privacy"], err=True)
    if as_json:
        print_json(saved)
    else:
        click.echo(saved["path"])
