"""What most commands share: the socket, and how to print."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import click
import msgspec

from ..common.terminal import printable as printable

Decorator = Callable[[Any], Any]

TEXT_FILE = click.File(encoding="utf-8-sig")


def _root_socket(ctx: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    return value or ctx.find_root().params.get("socket")


socket_option = click.option(
    "--socket", metavar="PATH", callback=_root_socket, help="The daemon's socket. Also CAPD_SOCKET."
)
secrets_option = click.option(
    "--secrets", is_flag=True, help="Keep typed passwords, cookies, credential headers and posted text."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
strict_option = click.option(
    "--strict", is_flag=True, help="Exit with 1 if there is any note or failure. The files are still written."
)


def adding(options: Sequence[Decorator]) -> Decorator:
    """Join the decorators of several options into one."""
    return lambda command: reduce(lambda inner, add: add(inner), reversed(options), command)


def example(*lines: str) -> str:
    """A command's `epilog`."""
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def print_json(value: object) -> None:
    click.echo(msgspec.json.encode(value))


def warn(message: str) -> None:
    click.echo(f"Warning: {printable(message)}", err=True)
