"""Noticing a daemon that is older than its client, as after an upgrade."""

import re

from .. import __version__


def why_outdated(daemon_version: str) -> str | None:
    """Say how to replace a daemon of this version, if it is older than this client."""
    if _numbers(daemon_version) >= _numbers(__version__):
        return None
    return (
        f"the running daemon is capd {daemon_version}, older than this client's {__version__}: "
        "run `capd stop`, which closes its sessions, and the next command starts a new one"
    )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
