"""`capd mcp`."""

import signal
from typing import Any

import click

from ..agent.tools import Tools
from ..common.extras import needs_extra
from .agent_options import agent_options
from .common import example, socket_option


@click.command(epilog=example("capd mcp --logins"))
@click.option("--chrome", is_flag=True, help="Also offer chrome_cdp, which is unrestricted.")
@click.option("--rewind/--no-rewind", default=True, help="Keep the last 30 seconds, for browser_rewind.")
@agent_options
@socket_option
def mcp(chrome: bool, socket: str | None, **options: Any) -> None:
    """Serve browser tools to an agent, as an MCP server on stdio."""
    try:
        from ..agent.server import serve
    except ModuleNotFoundError:
        raise click.ClickException(needs_extra("this", "mcp").message) from None
    # A thread that waits for input cannot be interrupted, and the daemon clears up after a client that dies.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with Tools(socket, chrome=chrome, **options) as tools:
        serve(tools)
