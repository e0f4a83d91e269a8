"""`capd serve`: the one place where the clients' side reaches the daemon's."""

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
    from ..serve import serve

    flags = {
        "profile": profile,
        "headless": False if headed else None,
        "debugPort": debug_port or None,
        "endpoint": endpoint,
        "provider": None if endpoint is None else "remote",
        "flags": job_flags or None,
    }
    given = {key: value for key, value in flags.items() if value is not None}
    serve(find_places(socket), given, idle_seconds=idle_exit, job_folder=job_folder)
