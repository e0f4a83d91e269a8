"""The flags that `capd mcp` and `capd browse` share."""

import click

from .common import adding

_OPTIONS = (
    click.option("--logins", is_flag=True, help="Let the agent use the profile's logins."),
    click.option(
        "--allow-files", is_flag=True, help="Let it load and upload files outside the working folder."
    ),
    click.option("--public-only", is_flag=True, help="Reach only public addresses, and load no file."),
    click.option(
        "--allow-host",
        "allow_hosts",
        multiple=True,
        metavar="HOST[:PORT]",
        help="With --public-only, allow this private host too. Repeatable.",
    ),
)
agent_options = adding(_OPTIONS)
