"""Running capd's own JavaScript in a page, in a world where the page's globals cannot get in its way."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw, Struct

from ..browser.connection import Call, Channel, Message
from ..browser.refusals import is_about
from ..wire import Json
from ..wire.errors import CapdError

WORLD = "capd"

_SCRIPTS = Path(__file__).with_name("scripts")
_DOCUMENT_CHANGES = {
    "Page.frameStartedLoading",
    "Page.frameStartedNavigating",
    "Page.frameNavigated",
    "Page.domContentEventFired",
    "Page.frameDetached",
}


class Value(Struct, rename="camel"):
    value: Raw = Raw(b"null")
    unserializable_value: str | None = None
    object_id: str | None = None


class _Outcome(Struct, rename="camel"):
    result: Value
    exception_details: Json | None = None


_decode_outcome = msgspec.json.Decoder(_Outcome).decode


@cache
def script(name: str, *libraries: str) -> str:
    """Each script is one function expression. It may use what `prelude.js` and the `libraries` define.

    A script or a library may also name libraries itself, in a line such as `// Uses tree.js, stage.js.`
    """
    sources = {stem: source for each in ("prelude", *libraries, name) for stem, source in _sources(each)}
    *definitions, function = sources.values()
    return f"(...all) => {{\n{''.join(definitions)}\nreturn ({function})(...all)}}"


def _sources(name: str) -> Iterator[tuple[str, str]]:
    source = (_SCRIPTS / f"{name}.js").read_text()
    for line in re.findall(r"^// Uses (.*)", source, re.MULTILINE):
        for library in re.findall(r"(\w+)\.js", line):
            yield from _sources(library)
    yield name, source


def invocation(function: str, *arguments: object) -> str:
    """Arguments go in as JSON, so their text stays text."""
    return f"({function})(...{msgspec.json.encode(arguments).decode()})"


def context_was_lost(error: CapdError) -> bool:
    """Whether the document went away under a script."""
    return is_about(error, "context lost")


@contextmanager
def tolerating_navigation() -> Iterator[None]:
    """End the block quietly if the document goes away under it."""
    try:
        yield
    except CapdError as error:
        if not context_was_lost(error):
            raise


async def value_of(call: Call) -> Value:
    outcome = _decode_outcome(await call.raw())
    if details := outcome.exception_details:
        thrown = details.get("exception", {})
        raise CapdError(
            "JS_ERROR", str(thrown.get("description", thrown.get("value", details["text"])))[:4000]
        )
    return outcome.result


async def own_world(channel: Channel, frame_id: str | None) -> int:
    """Its context's id. Asking again gives the same, for as long as the frame has the same document."""
    frame_id = frame_id or channel.frame_id
    worlds = {} if channel.worlds is None else channel.worlds
    if not (frame_id in worlds and worlds[frame_id].succeeded):
        worlds[frame_id] = channel.send("Page.createIsolatedWorld", frameId=frame_id, worldName=WORLD)
    return int((await worlds[frame_id].result())["executionContextId"])


def keep_worlds(channel: Channel, event: Message) -> None:
    """Listen to a channel, and keep its worlds for as long as none of its frames changes documents."""
    if event.method in _DOCUMENT_CHANGES:
        channel.worlds = {}


async def _in_own_world(channel: Channel, frame_id: str | None, expression: str, **options: bool) -> Value:
    context_id = await own_world(channel, frame_id)
    try:
        return await value_of(
            channel.send("Runtime.evaluate", expression=expression, contextId=context_id, **options)
        )
    except CapdError:
        if channel.worlds:  # Chrome does not tell of every new document
            channel.worlds.clear()
        raise


async def evaluate(channel: Channel, expression: str) -> Any:
    value = await _in_own_world(channel, None, expression, awaitPromise=True, returnByValue=True)
    return msgspec.json.decode(value.value)


class Handle(NamedTuple):
    """An object that lives in the page."""

    channel: Channel
    object_id: str

    async def call(self, function: str, *arguments: object) -> Any:
        """Call a function with this object as its first argument."""
        value = await value_of(self._send(function, arguments, returnByValue=True))
        return msgspec.json.decode(value.value)

    async def derive(self, function: str, *arguments: object) -> "Handle":
        """The same, for a function that returns another object. The `object_id` is empty if it did not."""
        return Handle(self.channel, (await value_of(self._send(function, arguments))).object_id or "")

    async def method(self, name: str, *arguments: object) -> Any:
        """Call one of this object's own functions."""
        return await self.call("(object, name, ...rest) => object[name](...rest)", name, *arguments)

    def __enter__(self) -> "Handle":
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()

    def release(self) -> None:
        if self.object_id:
            self.channel.post("Runtime.releaseObject", objectId=self.object_id)

    def _send(self, function: str, arguments: tuple[object, ...], **options: bool) -> Call:
        return self.channel.send(
            "Runtime.callFunctionOn",
            objectId=self.object_id,
            functionDeclaration=function,
            arguments=[{"objectId": self.object_id}, *({"value": value} for value in arguments)],
            awaitPromise=True,
            **options,
        )


async def handle_of(channel: Channel, expression: str, frame_id: str | None = None) -> Handle | None:
    value = await _in_own_world(channel, frame_id, expression)
    return Handle(channel, value.object_id) if value.object_id else None


async def handle_of_node(channel: Channel, backend_node_id: int, frame_id: str | None) -> Handle:
    world = await own_world(channel, frame_id)
    node = await channel.call("DOM.resolveNode", backendNodeId=backend_node_id, executionContextId=world)
    return Handle(channel, node["object"]["objectId"])


async def next_frames(channel: Channel) -> None:
    """Two animation frames: by then what the page has done is on the screen."""
    await evaluate(channel, invocation(script("painted")))
