"""The `capd` command. A subcommand's module is imported only when it runs."""

import atexit
import gc
from importlib import import_module
from typing import Any

import click

from .. import __version__
from ..settings.places import user_places
from ..settings.trust import nearest_project_file, notice_about
from ..wire.errors import CapdError
from .common import printable, warn

# Under each heading of `capd --help`: a command's name, and the module here that defines it.
_GROUPS = {
    "Capture a page": {"shot": "captures", "record": "captures", "trace": "captures", "auth": "captures"},
    "Make a dataset": {"bulk": "bulk", "urls": "urls"},
    "Compare pictures": {"diff": "diff", "approve": "diff"},
    "Measure performance": {"perf": "perf", "compare": "perf", "explain": "explain"},
    "Drive the browser": {
        "browse": "browse",
        "mcp": "mcp",
        "run": "run",
        "protocol": "protocol",
        "chrome": "settings",
    },
    "See what happened": {"rewind": "rewind", "events": "events", "dashboard": "dashboard"},
    "Set up and manage": {
        "demo": "demo",
        "doctor": "doctor",
        "trust": "settings",
        "start": "daemon",
        "status": "daemon",
        "stop": "daemon",
        "serve": "serve",
    },
}
_COMMANDS = {name: module for group in _GROUPS.values() for name, module in group.items()}

_WRONG_CALLS = ("BAD_REQUEST", "BAD_REFERENCE", "BAD_CURSOR")


class _Capd(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f".{_COMMANDS[cmd_name]}", __name__), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands in their groups, each with the whole of its first sentence."""
        width = max(map(len, _COMMANDS))
        for heading, names in _GROUPS.items():
            commands = [(name, command) for name in names if (command := self.get_command(ctx, name))]
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), c.get_short_help_str(500)) for name, c in commands])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.ClickException as error:
            failure = error
        except CapdError as error:
            failure = click.ClickException(f"{error} [{error.code}]")
            failure.exit_code = exit_code(error.code)  # type: ignore[misc]
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            failure = click.ClickException(str(error))
        # Any error may quote a page, a file or a server.
        failure.message = "\n".join(map(printable, failure.message.split("\n")))  # type: ignore[misc]
        raise failure from None


def exit_code(code: str) -> int:
    return 2 if code in _WRONG_CALLS else 1


@click.group(cls=_Capd, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="capd", message="%(prog)s %(version)s")
@click.option("--socket", metavar="PATH", help="The daemon's socket. Also CAPD_SOCKET.")
def capd(socket: str | None) -> None:
    """Screenshots, video, traces and a replayable log of events, from one shared Chrome."""
    if click.get_current_context().invoked_subcommand in ("trust", "doctor"):
        return  # they say it themselves
    if (file := nearest_project_file()) and (notice := notice_about(user_places().trust, file)):
        warn(notice)


def main() -> None:
    atexit.register(gc.freeze)  # spares a short command the collection at exit
    capd(prog_name="capd")
