"""Who asks."""

from collections.abc import Hashable


class Caller:
    """One connection, or one embedding program."""

    def __init__(self) -> None:
        self.owner: Hashable = (
            self  # of its ephemeral sessions. Connections that name the same one share them
        )
        self.opened: dict[str, str] = {}  # which instance of each session it has opened, by name
