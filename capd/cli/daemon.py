"""`capd status` and `capd stop`. Neither starts a daemon."""

from contextlib import suppress

import click

from ..client.blocking import Client
from ..wire.errors import CapdError
from ..wire.results import StatusResult
from .common import example, json_option, print_json, printable, socket_option

_EXIT_SECONDS = 30


@click.command(epilog=example("capd status --json | jq .spool"))
@json_option
@socket_option
def status(as_json: bool, socket: str | None) -> None:
    """Describe the daemon, Chrome, the sessions and the spool. Exits 1 if no daemon runs."""
    with Client(socket, start=False) as client:
        state = client.status()
    if as_json:
        print_json(state)
        return
    for topic, text in _rows(state):
        click.echo(f"{topic:<10} {printable(text)}")


def _rows(state: StatusResult) -> list[tuple[str, str]]:
    chrome, spool = state["chrome"], state["spool"]
    fill = f"{spool['bytes'] / 2**20:.1f} of {spool['quotaBytes'] >> 20} MiB"
    return [
        ("daemon", f"capd {state['version']}, pid {state['pid']}"),
        ("chrome", f"{chrome['version']}, pid {chrome['pid']}" if chrome["running"] else "not running"),
        ("spool", f"{fill}, {spool['lastSeq']:,} events, {state['gaps']['events']:,} discarded"),
        *(("session", f"{session['name']}  {session['url'][:200]}") for session in state["sessions"]),
        *(("recording", f"{each['kind']} in {each['session']}") for each in state["recordings"]),
        *([("dashboard", state["dashboardUrl"])] if state["dashboardUrl"] else []),
        *(("warning", warning) for warning in state["warnings"]),
    ]


@click.command(epilog=example("capd stop"))
@socket_option
def stop(socket: str | None) -> None:
    """Finish any recordings, then stop Chrome and the daemon."""
    import psutil

    with Client(socket, start=False) as client:
        try:
            daemon = psutil.Process(client.status()["pid"])
        except CapdError as error:
            if error.code != "DAEMON_UNAVAILABLE":
                raise
            click.echo(str(error), err=True)
            return
        client.shutdown()
    # Its parent may be slow to reap it, and a zombie has let go of everything.
    with suppress(psutil.NoSuchProcess):
        for _ in range(_EXIT_SECONDS * 50):
            if daemon.status() == psutil.STATUS_ZOMBIE:
                break
            with suppress(psutil.TimeoutExpired):
                daemon.wait(0.02)
