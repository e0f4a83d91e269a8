"""A `Transport` with no Chrome behind it, for orders of events that a real one gives only by chance."""

import json
import math
from contextlib import asynccontextmanager

import trio
import trio.testing

from capd.browser.connection import Connection
from capd.page.tabs.registry import Tabs
from capd.wire.operations.opening import Open

NO_ANSWER = object()


class FakeChrome:
    """Answers every command at once: with `{}`, or with what `answers[method]` is or returns for its params.

    `commands` lists what was sent. The command whose number, from 0, is `fail_at` is refused.
    """

    def __init__(self):
        self.commands = []
        self.recorded = []
        self.fail_at = None
        self.answers = {
            "Browser.getVersion": {"product": "Chrome/156.0.0.0"},
            "Target.attachToBrowserTarget": {"sessionId": "browser"},
            "Target.createBrowserContext": lambda _: {"browserContextId": f"context-{len(self.commands)}"},
            "Target.createTarget": lambda _: {"targetId": f"target-{len(self.commands)}"},
            "Target.attachToTarget": lambda _: {"sessionId": f"session-{len(self.commands)}"},
            "Page.createIsolatedWorld": {"executionContextId": 1},
            "Page.addScriptToEvaluateOnNewDocument": lambda _: {"identifier": str(len(self.commands))},
            "Runtime.evaluate": {"result": {"value": None}},
        }
        self._outgoing, self._incoming = trio.open_memory_channel(math.inf)

    def send(self, message):
        command = json.loads(message)
        self.commands.append(command)
        answer = self.answers.get(command["method"], {})
        if len(self.commands) - 1 == self.fail_at:
            self.write({"id": command["id"], "error": {"code": -32602, "message": "Invalid parameters"}})
        elif answer is not NO_ANSWER:
            self.write(
                {"id": command["id"], "result": answer(command["params"]) if callable(answer) else answer}
            )

    async def receive(self):
        return await self._incoming.receive()

    def write(self, *messages):
        """Have the messages arrive in one read."""
        self._outgoing.send_nowait([m if isinstance(m, bytes) else json.dumps(m).encode() for m in messages])

    async def emit(self, channel, method, /, **params):
        """Send an event on a channel, and let everything that it sets off run."""
        self.write({"method": method, "params": params, "sessionId": channel.id})
        await trio.testing.wait_all_tasks_blocked()

    def exit(self):
        self._outgoing.close()

    def sent(self, method, channel=None):
        """The params of each such command so far."""
        return [
            command["params"]
            for command in self.commands
            if command["method"] == method and (channel is None or command.get("sessionId") == channel.id)
        ]


@asynccontextmanager
async def connected():
    """Yields the fake and a connection to it."""
    chrome = FakeChrome()
    connection = Connection(chrome, chrome.recorded.extend)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(connection.read)
        yield chrome, connection
        nursery.cancel_scope.cancel()


@asynccontextmanager
async def fake_tab(downloads, **options):
    """Yields the fake and a tab on it, which was opened with these options."""
    async with connected() as (chrome, connection):
        tabs = Tabs(connection, downloads)
        await tabs.start()
        tab = await tabs.new_tab("test", None)
        await tab.group.targets.apply(Open(**options))
        yield chrome, tab
