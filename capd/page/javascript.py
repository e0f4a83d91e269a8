"""capd's own world in a document, where the page's globals cannot get in its way, and the objects in it."""

import logging
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw, Struct

from ..browser.connection import Call, Channel, Message
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.excerpts import excerpt

WORLD = "capd"
MODULES = "capd:///"  # where a stack says that they are

_METHOD = "(object, name, ...rest) => object[name](...rest)"
_DOCUMENT_CHANGES = {
    "Page.frameStartedLoading",
    "Page.frameStartedNavigating",
    "Page.frameNavigated",
    "Page.domContentEventFired",
    "Page.frameDetached",
}

# Whether this task has paused the page. No promise is resolved then, so its calls await none.
is_paused = ContextVar("is_paused", default=False)

_log = logging.getLogger(__name__)


class Value(Struct, rename="camel"):
    value: Raw = Raw(b"null")
    unserializable_value: str | None = None
    object_id: str | None = None


class _Outcome(Struct, rename="camel"):
    result: Value
    exception_details: Json | None = None


_decode_outcome = msgspec.json.Decoder(_Outcome).decode


class Refusal(CapdError):
    """A module found fault with the user's input. The message is for the caller to complete."""


class ScriptError(CapdError):
    """A module is at fault."""

    @classmethod
    def logged(cls, problem: str) -> "ScriptError":
        """Logged at once, since a caller that can do without a frame passes over that frame's errors."""
        _log.error("Traceback of a script in a page:\n%s", problem)
        return cls("JS_ERROR", f"capd's own script failed in the page: {problem}")


def _thrown(details: Json) -> str:
    thrown = details.get("exception", {})
    return excerpt(str(thrown.get("description", thrown.get("value", details["text"]))), 4000)


class UncaughtErrors:
    """Logs what a module throws where no call awaits it: in a callback, or at the start of a document."""

    def __init__(self) -> None:
        self._has_logged = False  # only the first, since a page can give its own script any name

    def take(self, event: Message) -> None:
        if event.method != "Runtime.exceptionThrown" or self._has_logged:
            return
        details = event.decoded()["exceptionDetails"]
        stack = [frame["url"] for frame in details.get("stackTrace", {}).get("callFrames", ())]
        # What stands in for a built-in function throws for the page, if the page calls it wrongly.
        blamed = stack if stack and stack[0].startswith(f"{MODULES}main_world/") else stack[:1]
        if blamed and all(url.startswith(MODULES) for url in blamed):
            self._has_logged = True
            ScriptError.logged(_thrown(details))


async def value_of(call: Call) -> Value:
    """The value of a user's code, in the page's own world."""
    outcome = _decode_outcome(await call.raw())
    if details := outcome.exception_details:
        raise CapdError("JS_ERROR", _thrown(details))
    return outcome.result


class Frame(NamedTuple):
    channel: Channel
    id: str
    parent_id: str | None = None


@dataclass(eq=False)
class World:
    channel: Channel
    id: int
    modules: set[str] = field(default_factory=set)  # those that it has been sent
    closed_roots: set[int] = field(default_factory=set)  # the nodes that it has been handed

    async def value(self, call: Call) -> Value:
        try:
            outcome = _decode_outcome(await call.raw())
        except CapdError:
            if self.channel.worlds:  # Chrome does not tell of every new document
                self.channel.worlds.clear()
            raise
        if details := outcome.exception_details:
            thrown = _thrown(details)
            if details.get("exception", {}).get("className") == "Refusal":
                raise Refusal("BAD_REQUEST", thrown.partition("\n")[0].partition(": ")[2])
            raise ScriptError.logged(thrown)
        return outcome.result

    async def handle(self, call: Call) -> "Handle | None":
        object_id = (await self.value(call)).object_id
        return Handle(self, object_id) if object_id else None


async def own_world(where: Channel | Frame) -> World:
    """Asking again gives the same, for as long as the frame has the same document."""
    channel, frame_id = (where.channel, where.id) if isinstance(where, Frame) else (where, where.frame_id)
    worlds = {} if channel.worlds is None else channel.worlds
    if frame_id not in worlds:
        made = await channel.call("Page.createIsolatedWorld", frameId=frame_id, worldName=WORLD)
        worlds.setdefault(frame_id, World(channel, made["executionContextId"]))
    world: World = worlds[frame_id]
    return world


def keep_worlds(channel: Channel, event: Message) -> None:
    """Listen to a channel, and keep the world of each of its frames until that may change documents."""
    if event.method in _DOCUMENT_CHANGES:
        params = event.decoded()
        changed = params.get("frameId") or params.get("frame", {}).get("id", channel.frame_id)
        # A new table, so that a world which is being asked for right now is not kept.
        channel.worlds = {frame: world for frame, world in (channel.worlds or {}).items() if frame != changed}


class Handle(NamedTuple):
    """An object that lives in capd's world."""

    world: World
    object_id: str

    @property
    def channel(self) -> Channel:
        return self.world.channel

    async def method(self, name: str, *arguments: object) -> Any:
        """Call one of this object's own functions."""
        call = self.send(_METHOD, (name, *arguments), awaitPromise=not is_paused.get(), returnByValue=True)
        return msgspec.json.decode((await self.world.value(call)).value)

    def tell(self, name: str) -> None:
        """Call one without waiting, as a task that is cancelled must."""
        self.send(_METHOD, (name,))

    async def part(self, name: str, *arguments: object, **options: str) -> "Handle | None":
        """The same, for a function that returns another object, or nothing."""
        return await self.world.handle(self.send(_METHOD, (name, *arguments), **options))

    def __enter__(self) -> "Handle":
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()

    def release(self) -> None:
        self.channel.post("Runtime.releaseObject", objectId=self.object_id)

    def send(self, function: str, arguments: tuple[object, ...], **options: object) -> Call:
        """Call a function with this object as its first argument."""
        return self.channel.send(
            "Runtime.callFunctionOn",
            objectId=self.object_id,
            functionDeclaration=function,
            arguments=[{"objectId": self.object_id}, *({"value": value} for value in arguments)],
            **options,
        )


async def handle_of_node(channel: Channel, backend_node_id: int, frame_id: str) -> Handle:
    world = await own_world(Frame(channel, frame_id))
    node = await channel.call("DOM.resolveNode", backendNodeId=backend_node_id, executionContextId=world.id)
    return Handle(world, node["object"]["objectId"])
