"""Finding an element, in whichever frame and process it is."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from typing import NamedTuple

import trio

from ..browser.connection import Channel
from ..common.waiting import on_timeout
from ..wire import Json
from ..wire.errors import CapdError
from .javascript import Handle, context_was_lost, handle_of, invocation, own_world, script
from .tab import Tab

POLL_SECONDS = 0.025

# An element, then the <iframe> that it is in, and so on up to the main frame.
Element = list[Handle]


class _Frame(NamedTuple):
    channel: Channel
    parent_id: str | None


@asynccontextmanager
async def visible_element(tab: Tab, selector: str) -> AsyncIterator[Element]:
    """Wait for the first visible match."""
    problem = "nothing matches"
    with on_timeout(lambda: CapdError("NOT_FOUND", f"{problem} `selector` {selector!r}")):
        while not (element := await _find(tab, selector, visible=True)):
            if await exists(tab, selector, visible=False):
                problem = "only hidden elements match"
            await trio.sleep(POLL_SECONDS)
    try:
        yield element
    finally:
        _release(element)


async def wait_for_selector(tab: Tab, selector: str, state: str) -> None:
    message = f"`selector` {selector!r} did not become {state} in time; check it, or raise `timeoutMs`"
    with on_timeout(lambda: CapdError("TIMEOUT", message)):
        while await exists(tab, selector, visible=state != "attached") == (state == "hidden"):  # noqa: ASYNC110
            await trio.sleep(POLL_SECONDS)


async def exists(tab: Tab, selector: str, *, visible: bool) -> bool:
    element = await _find(tab, selector, visible=visible)
    _release(element)
    return bool(element)


def _release(element: Element) -> None:
    for handle in element:
        handle.release()


async def _find(tab: Tab, selector: str, *, visible: bool) -> Element:
    search = invocation(script("find"), selector, visible)
    while True:
        try:
            if handle := await handle_of(tab.channel, search):
                return [handle]
            return await _find_in_frames(tab, search)
        except CapdError as error:
            if error.code == "JS_ERROR" and "valid selector" in error.message:
                raise CapdError("BAD_REQUEST", f"`selector` {selector!r} is not valid CSS") from None
            if not context_was_lost(error):
                raise


async def _find_in_frames(tab: Tab, search: str) -> Element:
    frames = await _frames(tab)
    for frame_id, frame in frames.items():
        if frame.parent_id is None:
            continue
        try:
            if handle := await handle_of(frame.channel, search, frame_id):
                return [handle, *await _owners(frames, frame_id)]
        except (CapdError, KeyError):
            continue  # the frame has just gone
    return []


async def _frames(tab: Tab) -> dict[str, _Frame]:
    frames = dict(_flatten(tab.channel, (await tab.channel.call("Page.getFrameTree"))["frameTree"]))
    for child in list(tab.children.values()):
        if child.kind == "iframe" and not child.in_popup:
            try:
                frames.update(
                    _flatten(child.channel, (await child.channel.call("Page.getFrameTree"))["frameTree"])
                )
            except CapdError:
                continue
    return frames


def _flatten(channel: Channel, tree: Json) -> Iterator[tuple[str, _Frame]]:
    yield tree["frame"]["id"], _Frame(channel, tree["frame"].get("parentId"))
    for child in tree.get("childFrames", ()):
        yield from _flatten(channel, child)


async def _owners(frames: dict[str, _Frame], frame_id: str) -> list[Handle]:
    owners = []
    while parent_id := frames[frame_id].parent_id:
        channel = frames[parent_id].channel
        owner = await channel.call("DOM.getFrameOwner", frameId=frame_id)
        world = await own_world(channel, parent_id)
        node = await channel.call(
            "DOM.resolveNode", backendNodeId=owner["backendNodeId"], executionContextId=world
        )
        owners.append(Handle(channel, node["object"]["objectId"]))
        frame_id = parent_id
    return owners
