"""`capd trust` and `capd chrome`, the commands that change what the settings say."""

from pathlib import Path

import click

from ..client.blocking import Client
from ..settings.editing import set_enable
from ..settings.places import Places, find_places
from ..settings.programs import find_chrome, why_no_chrome
from ..settings.trust import PROJECT_FILE, approve, nearest_project_file
from ..settings.values import resolve
from ..wire.errors import CapdError
from .common import example, printable, socket_option, warn


@click.command(epilog=example("cat capd.toml && capd trust"))
@click.option("--revoke", is_flag=True, help="Ignore the file again.")
def trust(revoke: bool) -> None:
    """Trust the nearest capd.toml, until it changes. It can name a program to run, so read it first."""
    if not (file := nearest_project_file()):
        raise click.ClickException(f"there is no {PROJECT_FILE} in {Path.cwd()} or a folder above it")
    content = file.read_bytes()
    approve(find_places().trust, file, None if revoke else content)
    if revoke:
        click.echo(f"{printable(str(file))} is no longer trusted.")
        return
    click.echo(f"Trusted {printable(str(file))}. It applies from Chrome's next launch:")
    for line in content.decode("utf-8-sig", "replace").splitlines():
        click.echo(f"  {printable(line.expandtabs())}")
    for warning in resolve(find_places(), {}).warnings:
        warn(warning)


@click.command(epilog=example("capd chrome", "capd chrome close"))
@click.argument("action", type=click.Choice(["close"]), required=False, metavar="[close]")
@socket_option
def chrome(action: str | None, socket: str | None) -> None:
    """Turn agents' unrestricted chrome_cdp tool on or off. `close` turns it off and stops Chrome."""
    places = find_places(socket)
    settings = resolve(places, {})
    if action == "close":
        try:
            if settings.values.enable:
                _switch(places, False)
        finally:
            _close_browser(places)
    elif settings.values.enable:
        _switch(places, False)
    else:
        values = settings.for_launch()
        remote = values.endpoint is not None and values.provider != "local"
        if not (browser := "the one at `endpoint`" if remote else find_chrome(values)):
            raise CapdError("BROWSER_PROVIDER_UNAVAILABLE", f"chrome_cdp stays off: {why_no_chrome(values)}")
        _switch(places, True)
        click.echo(f"The browser is {printable(browser)}.")


def _switch(places: Places, enable: bool) -> None:
    file = set_enable(places, enable)
    click.echo(f"chrome_cdp is {'on' if enable else 'off'}, in {printable(str(file))}.")


def _close_browser(places: Places) -> None:
    try:
        with Client(places.socket, start=False) as client:
            client.close_browser()
    except CapdError as error:
        if error.code != "DAEMON_UNAVAILABLE":
            raise
    click.echo("Chrome is closed.")
