"""`capd serve`: the one place where the clients' side reaches the daemon's."""

import gc
from contextlib import nullcontext
from pathlib import Path

import click

from ..settings.places import find_places
from .common import example, socket_option


@click.command(epilog=example("capd serve --profile work --headed"))
@click.option("--profile", metavar="NAME", help="Keep logins in this named profile.")
@click.option("--headed", is_flag=True, help="Show Chrome's window, to log in by hand.")
@click.option("--debug-port", is_flag=True, help="Open Chrome's debugging port to this machine's users.")
@click.option("--endpoint", metavar="URL", help="Attach to a running Chrome instead of launching one.")
@click.option(
    "--idle-exit",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="Exit after being idle for this long.",
)
@click.option("--job-folder", type=click.Path(path_type=Path), hidden=True)
@click.option("--job-flag", "job_flags", multiple=True, hidden=True)
@socket_option
def serve(
    profile: str | None,
    headed: bool,
    debug_port: bool,
    endpoint: str | None,
    idle_exit: float | None,
    job_folder: Path | None,
    job_flags: tuple[str, ...],
    socket: str | None,
) -> None:
    """Run the daemon in the foreground. Other commands start it by themselves."""
    from ..browser.process import started_early

    flags = {
        "profile": profile,
        "headless": False if headed else None,
        "debugPort": debug_port or None,
        "endpoint": endpoint,
        "provider": None if endpoint is None else "remote",
        "flags": job_flags or None,
    }
    given: dict[str, object] = {key: value for key, value in flags.items() if value is not None}
    if job_folder:
        # Its tabs are isolated, and the user's daemon may hold the profile. Nobody could save a rewind.
        given |= {"profile": None, "rewind": 0}
    places = find_places(socket)
    # A job is sure to need Chrome, which takes about as long to start as the daemon does to load.
    with started_early(places, given) if job_folder else nullcontext() as early:
        gc.disable()  # loading makes no garbage, and nothing that later collections need look at
        from ..serve import serve

        gc.freeze()
        gc.enable()
        serve(places, given, idle_seconds=idle_exit, job_folder=job_folder, early=early)
