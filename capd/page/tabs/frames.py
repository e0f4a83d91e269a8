"""A tab's frames, in whichever process they are, and the closed shadow roots in them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from ...browser.connection import Channel
from ...common.waiting import plain_nursery
from ...wire import Json
from ...wire.errors import CapdError
from ..inpage import dom, read
from ..javascript import Frame, Handle, handle_of_node
from .tab import Tab

_DEPTH = 30  # of the tree in one answer: the protocol refuses what is nested much deeper


async def frames_of(tab: Tab) -> dict[str, Frame]:
    """Every frame by its id, the main one first."""
    frames = list(_flatten(tab.channel, (await tab.channel.call("Page.getFrameTree"))["frameTree"]))
    for channel in frame_channels(tab):
        with suppress(CapdError):  # the frame has just gone
            frames += _flatten(channel, (await channel.call("Page.getFrameTree"))["frameTree"])
    return {frame.id: frame for frame in frames}


def frame_channels(tab: Tab) -> list[Channel]:
    """The channels of the frames that are in other processes."""
    return [child.channel for child in tab.children.values() if child.kind == "iframe"]


async def owners_of(frames: dict[str, Frame], frame_id: str) -> list[Handle]:
    """The <iframe> that holds a frame, then the one that holds that, and so on."""
    owners = []
    while parent_id := frames[frame_id].parent_id:
        channel = frames[parent_id].channel
        owner = await channel.call("DOM.getFrameOwner", frameId=frame_id)
        owners.append(await handle_of_node(channel, owner["backendNodeId"], parent_id))
        frame_id = parent_id
    return owners


async def frame_in(tab: Tab, owner: Handle) -> Frame:
    """The frame that an <iframe> shows."""
    frame_id = (await owner.channel.call("DOM.describeNode", objectId=owner.object_id))["node"]["frameId"]
    # A frame in another process is a target of its own, with the frame's id.
    return Frame(
        next((c.channel for c in tab.children.values() if c.target_id == frame_id), owner.channel), frame_id
    )


async def markup_of(frame: Frame) -> bytes:
    """A document's HTML with every shadow root, as the JSON that Chrome sent."""
    with await read.document_node(frame) as document:
        markup = frame.channel.send("DOM.getOuterHTML", objectId=document.object_id, includeShadowDOM=True)
        return bytes(await markup.raw())


async def reveal_closed_roots(frame: Frame) -> None:
    """Hand a document's closed shadow roots, which only the protocol can reach, to capd's scripts."""

    async def search(**start: object) -> None:
        nodes = [(await frame.channel.call("DOM.describeNode", depth=_DEPTH, pierce=True, **start))["node"]]
        for node in nodes:
            if node.get("childNodeCount") and "children" not in node:
                nursery.start_soon(partial(search, backendNodeId=node["backendNodeId"]))
                continue
            if node.get("shadowRootType") == "closed" and node["backendNodeId"] not in known:
                nursery.start_soon(reveal, node["backendNodeId"])
            nodes += node.get("children", []) + node.get("shadowRoots", [])
            nodes += filter(None, [node.get("templateContent")])

    async def reveal(node_id: int) -> None:
        # It may have just gone.
        with suppress(CapdError), await handle_of_node(frame.channel, node_id, frame.id) as root:
            await dom.remember_closed_root(root)
            known.add(node_id)

    # The markup is a tenth of the tree's cost, and few pages have such a root.
    if rb"shadowrootmode=\"closed\"" in await markup_of(frame):
        with await read.document_node(frame) as document:
            known = document.world.closed_roots
            async with plain_nursery() as nursery:
                await search(objectId=document.object_id)


def _flatten(channel: Channel, tree: Json) -> Iterator[Frame]:
    yield Frame(channel, tree["frame"]["id"], tree["frame"].get("parentId"))
    for child in tree.get("childFrames", ()):
        yield from _flatten(channel, child)
