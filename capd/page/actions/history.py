"""`back` and `reload`."""

import math

import trio

from ...browser.connection import Message
from ...wire.errors import CapdError
from ...wire.excerpts import excerpt
from ...wire.operations.actions import Back, Reload
from ..tabs.tab import Tab
from ..tabs.targets import STEPPING_STONE

# An entry of the history may belong to a frame, or to the same document.
_ARRIVALS = ("Page.frameNavigated", "Page.navigatedWithinDocument")


async def go_back(tab: Tab, _: Back) -> None:
    history = await tab.channel.call("Page.getNavigationHistory")
    earlier = [
        each for each in history["entries"][: history["currentIndex"]] if each["url"] != STEPPING_STONE
    ]
    if [entry["url"] for entry in earlier] in ([], ["about:blank"]):  # every tab begins on a blank page
        raise CapdError("NAVIGATION_FAILED", "cannot go back: this is the tab's first page")
    await _travel(tab, "Page.navigateToHistoryEntry", entryId=earlier[-1]["id"])


async def reload(tab: Tab, _: Reload) -> None:
    await _travel(tab, "Page.reload")


async def _travel(tab: Tab, method: str, **params: int) -> None:
    """Send a command that navigates, and wait until that has committed."""
    loading, before = tab.loading, tab.loading.document
    send, events = trio.open_memory_channel[Message](math.inf)
    began = False
    with tab.listeners.listening(send.send_nowait):
        await tab.channel.call(method, **params)
        async for event in events:
            began |= event.method == "Page.frameStartedNavigating"
            if loading.document is not before or (
                params and event.method in _ARRIVALS and not loading.leaving
            ):
                return
            if event.method == "Page.javascriptDialogClosed" and not event.decoded()["result"]:
                problem = "the page asked to confirm leaving, and that dialog was dismissed"
            elif began and event.method == "Page.frameStoppedLoading" and not loading.leaving:
                problem = "no other document came"
            else:
                continue
            raise CapdError("NAVIGATION_FAILED", f"the tab is still on {excerpt(before.url)}: {problem}")
