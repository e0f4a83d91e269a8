"""The `snapshot` operation: the page and its frames as text, with a selector for each control."""

from contextlib import suppress
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import trio

from ..browser.connection import Channel
from ..wire import Json
from ..wire.errors import CapdError
from .elements import visible_element
from .javascript import Handle, context_was_lost, evaluate, handle_of, script
from .tab import Tab

_CHARACTERS = 2_000_000


@dataclass
class _Numbering:
    """A tab never gives a number twice, so an earlier page's selector cannot hit anything on this one."""

    next: int = 1
    turn: trio.Lock = field(default_factory=trio.Lock)


_numberings: WeakKeyDictionary[Tab, _Numbering] = WeakKeyDictionary()


async def snapshot(tab: Tab, selector: str | None) -> Json:
    async with _numberings.setdefault(tab, _Numbering()).turn:
        while True:
            try:
                if selector is None:
                    lines = await _describe_document(tab, tab.channel)
                else:
                    async with visible_element(tab, selector) as element:
                        lines = await _describe(tab, element[0])
                url, title = await evaluate(tab.channel, "[location.href, String(document.title)]")
                break
            except CapdError as error:
                if not context_was_lost(error):
                    raise
    text = "\n".join(lines)
    return {"url": url, "title": title, "text": text[:_CHARACTERS], "truncated": len(text) > _CHARACTERS}


async def _describe_document(tab: Tab, channel: Channel, frame_id: str | None = None) -> list[str]:
    if not (root := await handle_of(channel, "document.documentElement", frame_id)):
        return []
    try:
        return await _describe(tab, root)
    finally:
        root.release()


async def _describe(tab: Tab, root: Handle) -> list[str]:
    walk = await root.derive(script("snapshot"), _numberings[tab].next, _CHARACTERS)
    try:
        items, _numberings[tab].next = await walk.call("walk => [walk.lines, walk.next]")
        lines = []
        for item in items:
            if isinstance(item, str):
                lines.append(item)
            else:
                with suppress(CapdError, KeyError):  # the frame has just gone
                    lines += [f"  {line}" for line in await _describe_frame(tab, walk, item)]
        return lines
    finally:
        walk.release()


async def _describe_frame(tab: Tab, walk: Handle, index: int) -> list[str]:
    owner = await walk.derive("(walk, index) => walk.frames[index]", index)
    try:
        frame_id = (await owner.channel.call("DOM.describeNode", objectId=owner.object_id))["node"]["frameId"]
    finally:
        owner.release()
    # A frame in another process is a target of its own, with the frame's id.
    channel = next((c.channel for c in tab.children.values() if c.target_id == frame_id), owner.channel)
    return await _describe_document(tab, channel, frame_id)
