"""One answer to each question about a document, for all the other folders."""

from ....browser.connection import Channel
from ...javascript import Handle
from ..loader import entry


@entry("dom/timing.js")
async def next_frames(page: Channel, /) -> None: ...


@entry("dom/tree.js")
async def remember_closed_root(root: Handle, /) -> None: ...
