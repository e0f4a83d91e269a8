"""`capd start`, and `capd status` and `capd stop`, which start no daemon."""

import time
from contextlib import suppress

import click

from ..client.blocking import Client
from ..client.deadlines import went_unanswered
from ..client.start import connect
from ..client.versions import why_outdated
from ..settings.places import find_places
from ..settings.sockets import peer_pid
from ..wire.errors import CapdError
from ..wire.results import StatusResult
from .common import example, json_option, print_json, printable, socket_option, warn

_EXIT_SECONDS = 30


@click.command(epilog=example('socat - UNIX-CONNECT:"$(capd start)"'))
@socket_option
def start(socket: str | None) -> None:
    """Start the daemon unless it runs, and print its socket. It exits after 30 idle minutes."""
    places = find_places(socket)
    with connect(places, start=True):
        click.echo(places.socket if places.socket_is_named else places.linked_socket() or places.socket)


@click.command(epilog=example("capd status --json | jq .spool"))
@json_option
@socket_option
def status(as_json: bool, socket: str | None) -> None:
    """Describe the daemon, Chrome, the sessions and the spool. Exits 1 if no daemon runs."""
    with Client(socket, start=False) as client:
        state = client.status()
    if outdated := why_outdated(state["version"]):
        state["warnings"].append(outdated)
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

    try:
        with connect(find_places(socket), start=False) as stream:
            pid = peer_pid(stream)
    except CapdError as error:
        click.echo(str(error), err=True)
        return
    with suppress(psutil.NoSuchProcess):
        daemon = psutil.Process(pid) if pid else None
        if daemon:
            daemon.resume()  # it may have been suspended
        if not _shut_down(socket) and daemon:
            warn("the daemon did not answer, so it was killed; recordings under way are cut short")
            daemon.kill()
        # Its parent may be slow to reap it, and a zombie has let go of everything.
        deadline = time.monotonic() + _EXIT_SECONDS
        while daemon and daemon.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
            with suppress(psutil.TimeoutExpired):
                daemon.wait(0.02)


def _shut_down(socket: str | None) -> bool:
    """Ask the daemon to stop. False if it does not answer."""
    try:
        with Client(socket, start=False) as client:
            client.run([])  # which has the shortest deadline
            client.shutdown()
    except CapdError as error:
        if error.code not in ("DAEMON_UNAVAILABLE", "TIMEOUT"):  # after either, it is gone or going
            raise
        return not went_unanswered(error)
    return True
