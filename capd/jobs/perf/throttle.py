"""Slows a tab's CPU and network, and those of each frame and worker that it starts."""

from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager, suppress
from pathlib import Path

import trio

from ...client.asynchronous import AsyncClient
from ...client.methods import operation
from ...wire import Json
from ...wire.errors import CapdError, ungrouped
from .conditions import Conditions

Call = tuple[str, Json]

_BYTES_A_KBIT = 1024 / 8
_SEND_MS = 30
_HOLD_CHILDREN = "Target.setAutoAttach", {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}


@asynccontextmanager
async def throttled(socket: Path, tab: Json, conditions: Conditions) -> AsyncIterator[None]:
    """`tab` is the result of `open`."""
    if conditions.network is None and conditions.cpu_slowdown == 1:
        yield
        return
    async with AsyncClient(socket, start=False) as client:
        # On a CDP session of our own, a new frame waits for us as well as for the daemon.
        own = await client.command("Target.attachToTarget", {"targetId": tab["targetId"], "flatten": True})
        slowing = [_command(tab["sessionId"], call) for call in _slowing(conditions, "page")]
        reply = await client.run([*slowing, _command(own["sessionId"], _HOLD_CHILDREN)])

    async def throttle_children() -> None:
        ours = {own["sessionId"]}
        async with aclosing(client.follow(reply["cursor"], events=["Target.attachedToTarget"])) as events:
            async for event in events:
                if event.get("sessionId") in ours:
                    ours.add(event["params"]["sessionId"])
                    nursery.start_soon(_throttle_child, socket, event["params"], conditions)

    with ungrouped():
        async with trio.open_nursery() as nursery:
            nursery.start_soon(throttle_children)
            yield
            nursery.cancel_scope.cancel()


async def _throttle_child(socket: Path, attached: Json, conditions: Conditions) -> None:
    kind = attached["targetInfo"]["type"]
    calls: list[Call] = [("Network.enable", {}), *_slowing(conditions, kind), _HOLD_CHILDREN]
    # A service worker takes commands in order, but answers none until it may run.
    patience = {"timeoutMs": _SEND_MS} if kind == "service_worker" else {}
    commands = [_command(attached["sessionId"], call) | patience for call in calls]
    commands.append(_command(attached["sessionId"], ("Runtime.runIfWaitingForDebugger", {})))
    async with AsyncClient(socket, start=False) as client:
        for command in commands:
            with suppress(CapdError):  # it has gone already, or is of a kind that refuses this
                await client.run([command])


def _slowing(conditions: Conditions, kind: str) -> Iterator[Call]:
    if network := conditions.network:
        rates = {
            "downloadThroughput": int(network.down_kbps * _BYTES_A_KBIT),
            "uploadThroughput": int(network.up_kbps * _BYTES_A_KBIT),
        }
        yield "Network.emulateNetworkConditions", {"offline": False, "latency": network.latency_ms, **rates}
    if conditions.cpu_slowdown != 1 and kind in ("page", "iframe"):
        yield "Emulation.setCPUThrottlingRate", {"rate": conditions.cpu_slowdown}


def _command(session_id: str, call: Call) -> Json:
    return operation("command", method=call[0], params=call[1], session_id=session_id)
