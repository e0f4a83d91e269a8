"""Waiting, within a bound, until a page is worth a picture."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio

from ...common.waiting import time_left
from ...page.inpage import picture
from ...page.inpage.settle import shows_any_of
from ...page.tabs.tab import Tab
from ...page.waiting.navigation import require_loaded
from ...wire import Json

T = TypeVar("T")

_PATIENCE_SECONDS = 5
_PAINTED = ("Font", "Image", "Stylesheet")


def patience() -> float:
    return min(_PATIENCE_SECONDS, time_left() / 3)


async def of_one_document(tab: Tab, capture: Callable[[], Awaitable[T]]) -> T:
    """Run a capture, and run it again if the page navigates meanwhile: Chrome would never answer it."""
    loading = tab.loading

    async def attempt() -> T:
        require_loaded(loading.document)
        with trio.move_on_at(loading.document.committed_at + patience()):
            await loading.until_time(loading.document.loaded_at)
        return await capture()

    return await loading.of_one_document(attempt)


async def fonts_and_images(tab: Tab) -> bool:
    """Returns whether all the images came that the page has a place for."""
    complete = False
    bound = patience()
    with trio.move_on_after(bound + 0.1):
        complete = await picture.images_arrive(tab.channel, bound * 1000)
        await tab.loading.until_time(lambda: tab.loading.document.traffic.busy_until(_PAINTED))
    if late := _open_images(tab):
        return not await shows_any_of(tab.channel, late)
    return complete


def _open_images(tab: Tab) -> list[str]:
    """Not a camera's stream, which has no end, nor what an earlier document has left."""
    return [
        exchange.url
        for exchange in tab.network.open
        if exchange.kind == "Image"
        and (exchange.frame_id != tab.target_id or exchange.loader_id == tab.loading.document.loader_id)
        and not (exchange.response or {}).get("mimeType", "").startswith("multipart/")
    ][:100]


async def title_if_ready(tab: Tab) -> Json | None:
    """The title and type of a page whose viewport needs no preparation and gets no note, all in one call."""

    def is_loading() -> bool:
        is_awaited = tab.loading.document.traffic.busy_until(_PAINTED) > trio.current_time()
        return is_awaited or bool(_open_images(tab))

    if len(tab.frame_ids) > 1 or tab.loading.document.moving or is_loading():
        return None
    facts = await picture.title_if_ready(tab.channel)
    return None if is_loading() else facts
