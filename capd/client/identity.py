"""What makes a client the same client from one connection to the next."""

import os
import socket
from contextlib import suppress

from ..settings.sockets import has_departed
from ..wire import Json
from ..wire.requests import request_line
from ..wire.wording import FrontEnd

OWN_PREFIX = "client-"

# These need no session. They stay bare, so that a daemon of any version can be asked for it, and stopped.
_OF_THE_DAEMON = ("status", "shutdown")


class Identity:
    """A call is cancelled by dropping its connection. So a second, idle one shows that the client lives."""

    def __init__(self, front_end: FrontEnd = "fields") -> None:
        self.front_end = front_end
        self.owner = OWN_PREFIX + os.urandom(6).hex()  # also the name of its own session
        self.instances: dict[str, str] = {}  # of the sessions that it has opened, by name
        self._anchor: socket.socket | None = None

    def sign(self, request: Json) -> Json:
        if all(
            isinstance(each, dict) and each.get("kind") in _OF_THE_DAEMON for each in request["operations"]
        ):
            return request
        instance = self.instances.get(request["session"])
        return request | {"owner": self.owner, "instance": instance, "frontEnd": self.front_end}

    def learn(self, request: Json, reply: Json) -> None:
        """Take a reply's `instance` out of it, and remember it."""
        if "instance" not in reply:
            return
        if instance := reply.pop("instance"):
            self.instances[request["session"]] = instance
        else:
            self.instances.pop(request["session"], None)

    def needs_anchor(self, request: Json) -> bool:
        return "owner" in request and (self._anchor is None or has_departed(self._anchor))

    def anchor(self, stream: socket.socket) -> None:
        self.leave()
        self._anchor = stream
        with suppress(ConnectionError):  # the call that follows will tell
            self._anchor.sendall(request_line({"owner": self.owner, "operations": []}))

    def leave(self) -> None:
        if self._anchor is not None:
            self._anchor.close()
            self._anchor = None
